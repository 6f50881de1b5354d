"""A string's probability as a movie: a row vector times one matrix after another."""

from collections.abc import Hashable, Iterator

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.spectral import Automaton, spell
from permlearn_core.spectral.sample import String
from permlearn_plots.drawing.matrices import heatmap, weight_colours
from permlearn_plots.drawing.style import axis, figure
from permlearn_plots.pages.hankel.states import StateDiagram
from permlearn_plots.player import Frame, Movie, Panel

_GAPS = {"xgap": 2, "ygap": 2, "hoverongaps": False}


def product_movie(key: Hashable, model: Automaton, string: String) -> Movie:
    """A frame for each symbol, and a last one for the end."""
    diagram, vectors, n = StateDiagram(model), model.forward(string), model.states
    end = "ones" if model.endless else "stop"
    names = [*(f"A[{symbol}]" for symbol in string), end]
    factors = [*(model.operators[model.alphabet.index(symbol)] for symbol in string), model.final[:, None]]
    results = [*vectors[1:], np.array([model.value(string)])]
    value = f"P({spell(string)}{'…' if model.endless else ''})"

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for step in range(start, stop):
            reading = step < len(string)
            x, y = diagram.arrows(factors[step] > 0 if reading else np.zeros((n, n), dtype=np.bool_))
            before = f"after {spell(string[:step])}" if step else "start"
            after = f"(after {spell(string[: step + 1])})" if reading else value
            yield Frame(
                f"Symbol {step + 1} of {len(string)}: {string[step]}" if reading else "The end of the string",
                {
                    "states": {"data[1].x": x, "data[1].y": y},
                    "product": _product(vectors[step], factors[step], results[step])
                    | {"title": f"({before}) × {names[step]} = {after}"},
                },
                _caption(model, string, step),
                {
                    "The product so far": " × ".join(["start", *names[: step + 1]]),
                    f"Chance of starting with {spell(string[: step + 1])}": (
                        f"{vectors[min(step + 1, len(string))].sum():.4g}"
                    ),
                    value: f"{results[-1][0]:.4g}",
                },
            )

    plain = {"showgrid": False, "zeroline": False, "fixedrange": True}
    rows = ["before", *(f"from {state + 1}" for state in range(n)), "after"]
    product = figure(
        heatmap(
            weight_colours(n), texttemplate="%{text}", hovertemplate="%{customdata}<extra></extra>", **_GAPS
        ),
        {"type": "scatter", "mode": "text", "x": [(n + 1) / 2] * 2, "y": [2, n + 3], "text": ["×", "="]}
        | {"textfont": {"size": 24}, "hoverinfo": "skip"},
        xaxis=axis("State", range=[0.5, n + 0.5], dtick=1, **plain),
        yaxis={"range": [n + 4.5, 0.5], "tickvals": [1, *range(3, n + 3), n + 4], "ticktext": rows, **plain},
    )
    row = [
        Panel("states", diagram.title, diagram.figure(), 380, 1, 380),
        Panel("product", "", product, 380, 1, 380),
    ]
    return Movie(key, [row], len(factors), frames, "Symbol", min(1, len(string)), speed=1)


def _product(vector: Floats, factor: Floats, result: Floats) -> dict[str, object]:
    """Vector, matrix and result one below another, with an empty row for each sign."""
    n, width = factor.shape
    grid = np.full((n + 4, n), np.nan)
    grid[0], grid[2 : 2 + n, :width], grid[-1, :width] = vector, factor, result
    hovers = np.full(grid.shape, "", dtype=object)
    for i in range(n):
        hovers[0, i] = f"State {i + 1}, before: {vector[i]:.4g}"
        for j in range(width):
            move = f" to state {j + 1}" if width == n else ", at the end"
            hovers[2 + i, j] = f"From state {i + 1}{move}: {factor[i, j]:.4g}"
    for j in range(width):
        terms = "<br>+ ".join(
            f"{left:.4g} × {right:.4g}" for left, right in zip(vector, factor[:, j], strict=True)
        )
        hovers[-1, j] = f"{terms}<br>= {result[j]:.4g}"
    texts = [["" if np.isnan(cell) else f"{cell:.3g}" for cell in row] for row in grid]
    return {"data[0].z": grid, "data[0].text": texts, "data[0].customdata": hovers.tolist()}


def _caption(model: Automaton, string: String, step: int) -> str:
    if step < len(string):
        return (
            f"A[{string[step]}] holds the weights of the red arrows, from the row's state to the column's. "
            f"Each entry of the result is the chance of writing {spell(string[: step + 1])} and being in "
            "that state, summed over every path."
        )
    if model.endless:
        return "This model never stops, so the entries are just added: the chance of starting this way."
    return "Each entry is multiplied by its state's chance of stopping. The sum is the string's probability."
