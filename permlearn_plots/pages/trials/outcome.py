"""The ranking that was predicted, beside the one that happened."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import Rankings
from permlearn_plots.drawing.style import GREEN, RED, figure, line, tint
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_names

_MOST_LISTED = 12
_LONGEST_NAME = 14
_LEFT, _RIGHT = 0.39, 0.61


@dataclass(frozen=True)
class Showdown:
    """Of the `items` that took part, each one's `predicted` place among them and the real places that it
    shares with those it tied, `first` to `last`. All count from 0.
    """

    items: Ints
    predicted: Ints
    first: Ints
    last: Ints

    @classmethod
    def of(cls, rankings: Rankings, t: int, prediction: Ints) -> "Showdown":
        start, stop = rankings.start[t].astype(np.intp), rankings.stop[t].astype(np.intp)
        items = np.flatnonzero(stop > start)
        return cls(items, prediction[items].argsort().argsort(), start[items], stop[items] - 1)

    @property
    def misses(self) -> Ints:
        """By how many places."""
        return np.asarray(np.abs(self.predicted - self.predicted.clip(self.first, self.last)))


def ranking_panel(n: int, height: int) -> Panel:
    rows = min(n, _MOST_LISTED)
    names = {"type": "scatter", "mode": "text", "x": [], "y": [], "hoverinfo": "skip"}
    fixed = {"type": "linear", "showgrid": False, "zeroline": False, "automargin": False, "fixedrange": True}
    heads = {"tickvals": [0.22, 0.75], "ticktext": ["<b>Predicted</b>", "<b>Real</b>"]}
    drawn = figure(
        names | {"textposition": "middle left"},
        names | {"textposition": "middle right"},
        line([], [], "Items", GREEN, hoverinfo="skip", line={"color": tint(GREEN, 0.7), "width": 1.5}),
        line([], [], "The worst miss", RED, hoverinfo="skip"),
        xaxis=fixed | heads | {"range": [0, 1]},
        yaxis=fixed | {"range": [rows + 0.5, 0.5], "tickvals": list(range(1, rows + 1))},
        margin={"l": 20, "r": 0, "t": 9, "b": 42},
        showlegend=False,
    )
    title = "The ranking" if rows == n else f"The ranking's top {rows}"
    return Panel("ranking", title, drawn, height, share=1.25, least_width=265)


def ranking_changes(showdown: Showdown, names: tuple[str, ...]) -> dict[str, Any]:
    # Items that tied are listed in the order predicted, so that no line crosses for nothing.
    predicted, real = showdown.predicted, np.lexsort((showdown.predicted, showdown.first)).argsort()
    tied = showdown.last > showdown.first
    short = dict(
        zip(showdown.items, short_names((names[item] for item in showdown.items), _LONGEST_NAME), strict=True)
    )
    changes: dict[str, Any] = {}
    for trace, (x, places) in enumerate([(_LEFT - 0.01, predicted), (_RIGHT + 0.01, real)]):
        listed = places.argsort()[:_MOST_LISTED]
        marks = ["= " if trace and tied[each] else "" for each in listed]
        texts = map(for_plotly, (short[item] for item in showdown.items[listed]))
        changes |= {
            f"data[{trace}].x": np.full(len(listed), x),
            f"data[{trace}].y": np.arange(len(listed)) + 1,
            f"data[{trace}].text": [mark + text for mark, text in zip(marks, texts, strict=True)],
        }
    in_view = np.minimum(predicted, real) < _MOST_LISTED
    worst = np.zeros_like(in_view)
    if showdown.misses.any():
        worst[showdown.misses.argmax()] = True
    for trace, chosen in ((2, in_view & ~worst), (3, in_view & worst)):
        changes[f"data[{trace}].x"], changes[f"data[{trace}].y"] = _links(predicted[chosen], real[chosen])
    return changes


def _links(lefts: Ints, rights: Ints) -> tuple[Floats, Floats]:
    """One line trace. It has a point even with no link, since an empty trace is slow to bring back."""
    y = np.column_stack([lefts + 1, rights + 1, np.full(len(lefts), np.nan)]).ravel()
    return np.append(np.tile([_LEFT, _RIGHT, np.nan], len(lefts)), _LEFT), np.append(y, 0)
