"""The orders that hold most of W, as a strip over the trials and as a list that reads like rankings."""

import textwrap
from collections.abc import Sequence
from itertools import pairwise, takewhile

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import LeadingTerms, Shape
from permlearn_plots.drawing.regret import trial_axis
from permlearn_plots.drawing.style import FAINT, OLIVE, ORANGE, PINK, PURPLE, RED, SKY, axis, figure
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_names, shortened

_COLOURS = (ORANGE, SKY, PINK, OLIVE, PURPLE, RED)
_LINE_CHARACTERS, _LONGEST_ABBREVIATION = 48, 10
_HOVER_CHARACTERS, _HOVER_LINES = 60, 6


class OrderStrip:
    def __init__(self, terms: LeadingTerms, shape: Shape) -> None:
        self.terms, self._shape = terms, shape
        self._noun = "order" if shape.is_square else "assignment"
        self._colours = [*_COLOURS[: len(terms.permutations)], FAINT]
        self._lines = [*map(self._in_brief, terms.permutations), f"all other {self._noun}s"]

    def panels(self, trials: int, height: int) -> list[Panel]:
        terms = self.terms
        names = short_names(self._shape.items, _HOVER_CHARACTERS)
        in_full = [*(self._in_full(places, names) for places in terms.permutations), self._lines[-1]]
        shares = [*terms.weights.T, _rest(terms.weights)]
        band = {"type": "scatter", "mode": "none", "stackgroup": "W", "x": terms.trials + 1}
        strip = figure(
            *(
                band | {"y": y, "fillcolor": colour, "text": text, "hoveron": "fills", "hoverinfo": "text"}
                for y, colour, text in zip(shares, self._colours, in_full, strict=True)
            ),
            xaxis=trial_axis(trials) | {"range": [1, trials], "showgrid": False},
            yaxis=axis("Share of W", range=[0, 1], tickformat=".0%", dtick=0.5, showgrid=False),
            margin={"b": 36},
            showlegend=False,
        )
        count = len(in_full)
        key = figure(
            {"type": "scatter", "mode": "markers+text", "x": [0] * count, "y": list(range(count))}
            | {"marker": {"symbol": "square", "size": 14, "color": self._colours}}
            | {"text": self._lines, "textposition": "middle right"}
            | {"hovertext": in_full, "hoverinfo": "text"},
            xaxis={"visible": False, "type": "linear", "range": [-0.03, 1], "fixedrange": True},
            yaxis={
                "visible": False,
                "type": "linear",
                "range": [len(_COLOURS) + 0.7, -0.6],
                "fixedrange": True,
            },
            margin={"l": 0, "r": 0, "t": 0, "b": 0},
            hovermode="y",
        )
        reading = "first to last" if self._shape.is_square else "place by place"
        return [
            Panel("components", f"W as a mixture of {self._noun}s", strip, height, least_width=260),
            Panel("orders", f"Those {self._noun}s now, {reading}", key, height, 1.15, least_width=370),
        ]

    def changes(self, t: int, matrix: Floats) -> dict[str, dict[str, object]]:
        weights = self.terms.weights_in(matrix)
        pairs = zip([*weights, _rest(weights)], self._lines, strict=True)
        # Figure spaces are as wide as digits, so the orders stay in line.
        texts = [f"<b>{weight:\u2007>4.0%}</b>  {line}" for weight, line in pairs]
        return {"components": {"cursor": t + 1}, "orders": {"data[0].text": texts}}

    def _by_place(self, places: Ints, names: Sequence[str]) -> list[list[str]]:
        return [
            [names[item] for item in np.flatnonzero(places == place).tolist()]
            for place in range(self._shape.m)
        ]

    def _in_brief(self, places: Ints) -> str:
        """With whole names if they fit on the line, and else with their beginnings."""
        between = " › " if self._shape.is_square else " | "
        for names in (self._shape.items, _abbreviated(self._shape.items)):
            line = between.join(", ".join(group) or "–" for group in self._by_place(places, names))
            if len(line) <= _LINE_CHARACTERS:
                return for_plotly(line)
        mark = between.strip()
        tight = shortened(line.replace(between, mark), _LINE_CHARACTERS)
        return for_plotly(tight.replace(mark, f"\N{THIN SPACE}{mark}\N{THIN SPACE}"))

    def _in_full(self, places: Ints, names: Sequence[str]) -> str:
        groups = [", ".join(group) for group in self._by_place(places, names)]
        named = [
            f"{place}: {group}" for place, group in zip(self._shape.places, groups, strict=True) if group
        ]
        text = " › ".join(groups) if self._shape.is_square else "; ".join(named)
        lines = textwrap.wrap(text, _HOVER_CHARACTERS, max_lines=_HOVER_LINES, placeholder=" …")
        return "<br>".join(map(for_plotly, lines))


def _rest(weights: Floats) -> Floats:
    return np.asarray(np.maximum(1 - weights.sum(axis=-1), 0))


def _abbreviated(names: Sequence[str]) -> list[str]:
    """Without the words that all begin with, and cut as short as still tells each from the others.

    >>> _abbreviated(["Item 1", "Item 12"]), _abbreviated(["Delta", "US Airways", "Usain", "Usable"])
    (['1', '12'], ['Del', 'US', 'Usai', 'Usab'])
    >>> _abbreviated(["/shop/products/a", "/shop/products/b"])
    ['a', 'b']
    """
    shared = max(map(_shared_start(names).rfind, " /_")) + 1
    rests = [name[shared:] for name in names]
    lengths = dict.fromkeys(rests, 3)
    for pair in pairwise(sorted(lengths)):  # The name most like another is next to it.
        lengths |= {name: max(lengths[name], len(_shared_start(pair)) + 1) for name in pair}
    return short_names((name[: lengths[name]].strip() for name in rests), _LONGEST_ABBREVIATION)


def _shared_start(names: Sequence[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in alike)
