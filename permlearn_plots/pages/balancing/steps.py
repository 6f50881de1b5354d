"""Balancing as movies: the steps with their sums, and two permutations' products along the way."""

from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import Balanced, BalancingHistory, BalancingStep, product_ratio
from permlearn_plots.drawing.grid import CellOutline, Grid
from permlearn_plots.drawing.spelling import spell_log, spell_sum
from permlearn_plots.drawing.style import BLUE, GREEN, ORANGE, PINK, axis, figure, line
from permlearn_plots.player import Frame, Logs, Movie, Panel

METHODS = {"plain": "Plain half-steps", "newton": "Newton steps"}

_LOOKS = {"plain": (BLUE, "circle"), "newton": (PINK, "diamond")}
_HEIGHT = 360
_OPENING_STEP = 2
_LEAST_ERROR = 1e-16
_ROUNDING = 1e-13
_MOST_FACTORS_SPELLED = 4


def steps_movie(
    key: Hashable, histories: Mapping[str, BalancingHistory], method: str, limit: Balanced | None
) -> Movie:
    """`limit` is None if the matrix cannot be balanced."""
    history = histories[method]
    most = min(history.targets.rows.max(), history.targets.columns.max())
    grid = Grid.of(history.axes, 520, _HEIGHT, top=float(most), with_sums=True)

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for t in range(first, stop):
            step = history.step(t)
            readouts = {
                "Worst sum is off by": f"{history.errors[t]:.3g}",
                "Row sums": _span(step.row_sums),
                "Column sums": _span(step.column_sums),
                "Top left entry": _top_left(step),
                "Its limit": f"{limit.matrix[0, 0]:.6g}" if limit else "no balanced limit",
            }
            changes = {"matrix": _matrix_changes(grid, history, t), "errors": {"cursor": t}}
            yield Frame(_position(history, method, t), changes, _step_caption(history, t), readouts)

    panels = [grid.panel("matrix", "The matrix and its sums"), _errors_panel(histories)]
    return Movie((key, method), [panels], len(history), frames, "Step", _OPENING_STEP, speed=2)


def _position(history: BalancingHistory, method: str, t: int) -> str:
    noun = "Half-step" if method == "plain" else "Step"
    return f"{noun} {t:,} of {len(history) - 1:,}" if t else "The start"


def _span(sums: Floats) -> str:
    least, most = spell_sum(sums.min()), spell_sum(sums.max())
    return f"all {least}" if least == most else f"{least} to {most}"


def _top_left(step: BalancingStep) -> str:
    decimal = f"{step.matrix[0, 0]:.6g}"
    exact = step.fractions[0][0] if step.fractions else None
    return f"{decimal} ({exact})" if exact is not None and 1 < exact.denominator < 10**5 else decimal


def _step_caption(history: BalancingHistory, t: int) -> str:
    step, error = history.step(t), history.errors[t]
    ones = history.targets.all_ones
    scaled, goal = ("divided by its sum", "1") if ones else ("scaled", "their targets")
    done = {
        "start": "The matrix as given.",
        "rows": f"Each row was {scaled}, so the rows now sum to {goal}.",
        "columns": f"Each column was {scaled}, so the columns now sum to {goal}.",
        "newton": f"All columns were scaled together by Newton's method, then each row {scaled}.",
    }[step.kind]
    if error <= (tolerance := history.convergence.tolerance):
        inexact = ", though not all are exact" if error > _ROUNDING else ""
        return f"{done} The steps stop here: the sums are within {tolerance:g} of {goal}{inexact}."
    others = {"start": "The sums", "columns": "But the rows"}.get(step.kind, "But the columns")
    outgrown = t and history.step(0).fractions and not step.fractions and step.kind != "newton"
    off = f"{error:.3g}" if ones else f"{100 * error:.3g}% of a target"
    return f"{done} {others} are off by up to {off}." + (
        " The exact fractions have grown too long to show." if outgrown else ""
    )


def _matrix_changes(grid: Grid, history: BalancingHistory, t: int) -> dict[str, Any]:
    step, before = history.step(t), history.step(max(t - 1, 0))
    story = {
        "start": "weight <b>{0}</b>",
        "rows": "{1} ÷ row sum {2}<br>= <b>{0}</b>",
        "columns": "{1} ÷ column sum {3}<br>= <b>{0}</b>",
        "newton": "{1} × column factor {4} ÷ new row sum {2}<br>= <b>{0}</b>",
    }[step.kind]
    targets = history.targets
    if not targets.all_ones:
        story = story.replace("row sum {2}", "(row sum ÷ target) {2}")
        story = story.replace("column sum {3}", "(column sum ÷ target) {3}")
    logs = (step.log_matrix, before.log_matrix, -step.log_row[:, None], -step.log_column[None])
    layers: list[Any] = [*map(Logs, logs), Logs(step.log_column[None])]
    if step.fractions:
        story += "<br>exactly {5}"
        layers.append(np.array(step.fractions).astype(str))
    return (
        grid.entries(step.matrix, step.fractions)
        | grid.sums(step.row_sums, step.column_sums, (targets.rows, targets.columns))
        | grid.hover(story, *layers)
    )


def _step_axis(count: int) -> dict[str, Any]:
    room = 0.02 * count
    return axis("Step", range=[-room, max(count - 1, 1) + room], **({"dtick": 1} if count <= 12 else {}))


def _errors_panel(histories: Mapping[str, BalancingHistory]) -> Panel:
    traces = []
    for method, history in histories.items():
        colour, symbol = _LOOKS[method]
        marks: dict[str, Any] = {
            "mode": "lines+markers",
            "marker": {"symbol": symbol, "size": 7, "maxdisplayed": 40},
        }
        errors = np.maximum(history.errors, _LEAST_ERROR)
        traces.append(line(np.arange(len(history)), errors, METHODS[method], colour, **marks))
    drawn = figure(
        *traces,
        xaxis=_step_axis(max(map(len, histories.values()))),
        yaxis=axis("How far off the worst sum is", type="log"),
        hovermode="x unified",
        showlegend=True,
    )
    return Panel("errors", "Error against step", drawn, _HEIGHT, share=1.4)


def ratio_movie(key: Hashable, history: BalancingHistory, method: str, first: Ints, second: Ints) -> Movie:
    outlines = (CellOutline("First permutation", GREEN), CellOutline("Second", ORANGE, "dot", inset=0.09))
    grid = Grid.of(history.axes, 520, _HEIGHT, with_sums=True, outlines=outlines)
    above, below = history.log_products(first), history.log_products(second)
    marks = grid.outline(0, first) | grid.outline(1, second)

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for t in range(start, stop):
            step = history.step(t)
            readouts = {
                "Product on the first": spell_log(above[t]),
                "Product on the second": spell_log(below[t]),
                "First ÷ second": f"{product_ratio(step.log_matrix, first, second, log=True):.6g}",
            }
            caption = (
                "A permutation meets each row and each column once, so a step multiplies every permutation's "
                "product by the same factor"
                + (f": this one by {spell_log(step.log_row.sum() + step.log_column.sum())}." if t else ".")
            )
            if history.n <= _MOST_FACTORS_SPELLED:
                quotient = f"({_factors(step, first)}) ÷ ({_factors(step, second)})"
                caption = f"{quotient} = {readouts['First ÷ second']}. {caption}"
            changes = {"matrix": _matrix_changes(grid, history, t) | marks, "products": {"cursor": t}}
            yield Frame(_position(history, method, t), changes, caption, readouts)

    panels = [grid.panel("matrix", "Two permutations on the matrix"), _products_panel(above, below)]
    key = (key, method, first.tolist(), second.tolist())
    return Movie(key, [panels], len(history), frames, "Step", _OPENING_STEP, speed=2)


def _factors(step: BalancingStep, permutation: Ints) -> str:
    exact = step.fractions
    short = exact and all(entry.denominator < 10**4 for row in exact for entry in row)
    return " × ".join(
        str(exact[row][column]) if exact and short else spell_log(step.log_matrix[row, column])
        for row, column in enumerate(permutation)
    )


def _products_panel(above: Floats, below: Floats) -> Panel:
    logs = np.array([above, below, above - below])
    in_range = np.abs(logs[np.isfinite(logs)]).max() < 600
    values, steps = np.exp(logs) if in_range else logs, np.arange(len(above))
    marks: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 6, "maxdisplayed": 40}}
    title = "Product of weights" if in_range else "Natural log of the product"
    drawn = figure(
        line(steps, values[0], "First", GREEN, **marks),
        line(steps, values[1], "Second", ORANGE, "dot", **marks),
        line(steps, values[2], "First ÷ second", BLUE),
        xaxis=_step_axis(len(steps)),
        yaxis=axis(title, type="log" if in_range else "linear", minorloglabels="complete"),
        hovermode="x unified",
        showlegend=True,
    )
    return Panel("products", "The two products and their ratio", drawn, _HEIGHT, share=1.4)
