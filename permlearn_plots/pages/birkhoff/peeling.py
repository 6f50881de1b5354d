"""Birkhoff's peeling as a movie, and the rules for choosing a matching side by side."""

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from permlearn_core.permutations import RULES, Decomposition, permutation_matrix
from permlearn_plots.drawing.grid import CellOutline, Grid
from permlearn_plots.drawing.matrices import boxes
from permlearn_plots.drawing.spelling import counted, spell_cell
from permlearn_plots.drawing.style import BLUE, GREEN, GREY, ORANGE, PURPLE, axis, figure, line, thinned, tint
from permlearn_plots.player import Frame, Movie, Panel

_LOOKS = dict(zip(RULES, [(BLUE, "solid"), (ORANGE, "dash"), (PURPLE, "dot")] * len(RULES), strict=False))
_HEIGHT = 270
_OPENING_TERM = 1
_MOST_PICTURED = 10
_PITCH = 1.3
_MOST_LINEAR_TERMS = 20
_MOST_HEADROOM = 5
_FINISHED = 1e-9


def peeling_movie(key: Hashable, terms: Decomposition) -> Movie:
    """A frame for each term as it is chosen, and one for what is left at the end."""
    (n, m), count = terms.matrix.shape, len(terms)
    outlines = (CellOutline("Matching", GREEN), CellOutline("Bottleneck", ORANGE, "dot", inset=0.12))
    left_grid = Grid.of(terms.axes, 370, _HEIGHT, top=terms.scale, outlines=outlines)
    sum_grid = Grid.of(terms.axes, 370, _HEIGHT, top=terms.scale, outlines=[CellOutline("Just added", GREEN)])

    limits = {"At most": f"{terms.term_limit:,}"}
    if is_square(terms):
        limits = {
            "At most, n² − 2n + 2": f"{terms.term_limit:,}",
            "Permutations in all, n!": _spell_factorial(n),
        }

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for k in range(first, stop):
            taken = min(k + 1, count)
            remainder, rebuilt, after = terms.remainder(k), terms.rebuilt(taken), terms.remainder(taken)
            matching, cells = terms.permutations[k : k + 1].ravel(), terms.bottlenecks[k : k + 1]
            cells = cells[cells[:, 0] < n]  # An empty seat has no cell.
            removed = terms.weights[k] * permutation_matrix(matching, m) if k < count else np.zeros((1, 1))
            changes = {
                "remainder": left_grid.entries(np.where(remainder > 0, remainder, np.nan))
                | left_grid.hover("{0} left − {1} for this term<br>= <b>{2}</b>", remainder, removed, after)
                | left_grid.outline(0, matching)
                | left_grid.outline(1, cells[:, 1], cells[:, 0]),
                "rebuilt": sum_grid.entries(rebuilt)
                | sum_grid.outline(0, matching)
                | sum_grid.hover(
                    "<b>{0}</b> so far + {1} left<br>= {2} in the matrix", rebuilt, after, terms.matrix
                ),
                "left": {"cursor": taken},
                "terms": _strip_changes(terms, taken, current=k < count),
            }
            changes["remainder"]["title"] = "The remainder" if remainder.any() else "Nothing remains"
            readouts = {
                "Terms so far": f"{taken:,}",
                **limits,
                "Weight peeled": f"{terms.weights[:taken].sum():.6g} of {terms.scale:.6g}",
            }
            position = f"Term {taken:,} of {count:,}" if k < count else "The end"
            yield Frame(position, changes, _caption(terms, k), readouts)

    rows = [
        [
            left_grid.panel("remainder", "The remainder"),
            sum_grid.panel("rebuilt", "The terms so far, added up"),
            weight_left_panel({terms.rule: terms}, _HEIGHT),
        ],
        [_strip_panel(max(n, m))],
    ]
    return Movie(key, rows, count + 1, frames, "Term", _OPENING_TERM, speed=1)


def is_square(terms: Decomposition) -> bool:
    """Whether its terms are permutations."""
    return len(terms.capacities) == len(terms.matrix) and bool((terms.capacities == 1).all())


def _spell_factorial(n: int) -> str:
    return f"{math.factorial(n):,}" if n <= 12 else f"about 10^{math.lgamma(n + 1) / math.log(10):.0f}"


def _caption(terms: Decomposition, k: int) -> str:
    if k == len(terms):
        return (
            f"Peeling stopped after {counted(k, 'term')}. Their weighted sum differs from the matrix "
            f"by at most {terms.residual:.2g} in any entry."
        )
    row, column = terms.bottlenecks[k]
    where = spell_cell(terms.axes, row, column) if row < len(terms.matrix) else "a seat left empty"
    takes = (
        "each row and column" if is_square(terms) else "each row, and no more from a column than its seats"
    )
    emptied = np.count_nonzero(terms.remainder(k)) - np.count_nonzero(terms.remainder(k + 1))
    return (
        f"The matching takes one positive cell from {takes}. Its smallest, the bottleneck, is "
        f"{terms.weights[k]:.4g} at {where}. That becomes the term's weight and is taken "
        f"from every cell of the matching, which empties {counted(int(emptied), 'cell')}."
    )


def _strip_panel(n: int) -> Panel:
    def frame(colour: str, width: float) -> dict[str, Any]:
        style = {"color": colour, "width": width}
        return {"mode": "lines", "line": style, "fill": "toself", "fillcolor": tint(colour, 0.12)}

    dots = {
        "mode": "markers",
        "marker": {"color": "#2f86c0", "symbol": "square", "size": max(1.5, min(56 / n, 24))},
    }
    traces = (frame(GREY, 1), frame(GREEN, 3), dots, {"mode": "text", "textfont": {"size": 14}})
    drawn = figure(
        *({"type": "scatter", "x": [], "y": [], "hoverinfo": "skip"} | trace for trace in traces),
        xaxis={"visible": False, "range": [-0.1, _PITCH * _MOST_PICTURED]},
        yaxis={"visible": False, "range": [1.05, -0.36]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )
    return Panel("terms", "The terms so far", drawn, 105, least_width=640)


def _strip_changes(terms: Decomposition, taken: int, current: bool) -> dict[str, Any]:
    first = max(0, taken - _MOST_PICTURED)
    lefts = _PITCH * np.arange(taken - first)
    n, m = terms.matrix.shape
    across = lefts[:, None] + (terms.permutations[first:taken] + 0.5) / m
    shapes = [
        boxes(lefts, 0, 1, 1),
        boxes(lefts[-1:] if current else [], 0, 1, 1),
        (across.ravel(), np.tile((np.arange(n) + 0.5) / n, len(lefts))),
        (lefts + 0.5, np.full(len(lefts), -0.18)),
    ]
    changes: dict[str, Any] = {"title": f"Terms {first + 1:,} to {taken:,}" if first else "The terms so far"}
    for trace, (x, y) in enumerate(shapes):
        changes |= {f"data[{trace}].x": x, f"data[{trace}].y": y}
    weights = enumerate(terms.weights[first:taken], start=first)
    return changes | {"data[3].text": [f"{'+ ' * (k > 0)}{weight:.3g} ×" for k, weight in weights]}


def weight_left_panel(peelings: Mapping[str, Decomposition], height: int) -> Panel:
    """The limit on the number of terms is drawn unless it would squeeze the curves into a corner."""
    longest, limit = max(map(len, peelings.values())), next(iter(peelings.values())).term_limit
    few, near = longest <= _MOST_LINEAR_TERMS, limit <= _MOST_HEADROOM * longest
    traces = []
    for rule, terms in peelings.items():
        left = 1 - np.concatenate([[0], terms.weights.cumsum()]) / terms.scale
        shown = thinned(len(left))
        shares = np.maximum(left[shown], 0 if few else 1e-10)
        mode = "lines+markers" if few else "lines"
        traces.append(line(shown, shares, RULES[rule].label, *_LOOKS[rule], mode=mode))
    end = limit if near else longest
    drawn = figure(
        *traces,
        xaxis=axis(
            "Terms peeled",
            exponentformat="none",
            range=[-0.03 * end, 1.04 * end],
            **({"dtick": 1} if end <= 6 else {}),
        ),
        yaxis=axis("Share of the weight left", type="linear" if few else "log"),
        shapes=[_limit_line(limit)] if near else [],
        hovermode="x unified",
        showlegend=len(peelings) > 1,
    )
    return Panel("left", "Weight still to peel", drawn, height, least_width=260)


def _limit_line(limit: int) -> dict[str, Any]:
    label = {
        "text": f"At most {limit:,}",
        "textposition": "middle",
        "textangle": -90,
        "yanchor": "bottom",
    }
    place = {"x0": limit, "x1": limit, "y0": 0, "y1": 1, "yref": "paper"}
    return {"type": "line", "line": {"color": GREY, "dash": "dash", "width": 1.5}, "label": label, **place}


def is_unfinished(terms: Decomposition) -> bool:
    return bool(terms.weights.sum() < (1 - _FINISHED) * terms.scale)


def counts_panel(peelings: Mapping[str, Decomposition], height: int) -> Panel:
    limit = next(iter(peelings.values())).term_limit
    bars = [
        (
            RULES[rule].label.replace(" ", "<br>"),
            len(terms),
            " so far" * is_unfinished(terms),
            _LOOKS[rule][0],
        )
        for rule, terms in peelings.items()
    ]
    title = "Number of terms"
    if limit <= _MOST_HEADROOM * max(map(len, peelings.values())):
        bars.append(("The most<br>possible", limit, "", GREY))
    else:
        title += f" (the limit, {limit:,}, is off the chart)"
    names, counts, notes, colours = zip(*bars, strict=True)
    texts = [f"{count:,}{note}" for count, note in zip(counts, notes, strict=True)]
    drawn = figure(
        {"type": "bar", "x": names, "y": counts, "text": texts, "marker": {"color": colours}}
        | {"textposition": "outside", "hoverinfo": "skip"},
        xaxis=axis("Rule"),
        yaxis=axis("Terms", exponentformat="none", range=[0, 1.1 * max(counts)]),
    )
    return Panel("counts", title, drawn, height, share=0.8)
