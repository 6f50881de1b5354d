"""One matrix, with its entries written in, its sums in the margins and permutations outlined on it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.names import Axes
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.spelling import spell_sum
from permlearn_plots.drawing.style import figure
from permlearn_plots.player import HoverLayers, Logs, Panel

_MOST_BOXED = 12
_CHARACTER_WIDTH = 0.56
_PLAIN_CHARACTERS = 6
# Steep about 1, so that a sum that is nearly right still shows on which side it lies.
_SUM_COLOURS = [[0, "#8a5fc4"], [0.45, "#d9cbee"], [0.5, "#f3f3f3"], [0.55, "#fcdcb4"], [1, "#e2711d"]]


@dataclass(frozen=True)
class CellOutline:
    """A set of cells to mark. Outlines with different `inset` can share a cell and both be seen."""

    name: str
    colour: str
    dash: str = "solid"
    inset: float = 0.04


@dataclass(frozen=True)
class Grid:
    """A matrix of `n` rows, in a panel about `width` by `height` pixels. Its darkest colour stands for `top`.

    It is square and numbered, unless there are names for its `items` or its `places`.
    """

    n: int
    width: int
    height: int
    top: float = 1
    with_sums: bool = False
    outlines: Sequence[CellOutline] = ()
    items: Sequence[object] = ()
    places: Sequence[object] = ()

    @classmethod
    def of(cls, axes: Axes, width: int, height: int, **more: Any) -> "Grid":
        return cls(axes.size[0], width, height, items=axes.items, places=axes.places, **more)

    @property
    def _m(self) -> int:
        return len(self.places) or self.n

    @property
    def _boxed(self) -> bool:
        return max(self.n, self._m) <= _MOST_BOXED

    @cached_property
    def _names(self) -> list[list[str] | None]:
        """Of the rows drawn and of the columns, or None for a side that is only numbered."""
        sides = (self.items[: matrices.MOST_DRAWN], self.places[: matrices.MOST_DRAWN])
        return [None if matrices.are_numbered(side) else list(map(str, side)) for side in sides]

    @cached_property
    def _left(self) -> int:
        """The pixels that the rows' labels take."""
        return 50 if self._names[0] is None else 20 + 7 * min(max(map(len, self._names[0])), 16)

    @property
    def _cell(self) -> tuple[float, float]:
        """Roughly a cell's width and height in pixels."""
        across = self.width - self._left - 60 * self.with_sums
        return across / self._m, (self.height - 60) / (self.n + self.with_sums)

    @property
    def _font_size(self) -> float:
        width, height = self._cell
        return min(width / (_PLAIN_CHARACTERS * _CHARACTER_WIDTH) - 1, height / 1.5, 19)

    @property
    def _numbered(self) -> bool:
        return self._font_size >= 9

    def panel(self, name: str, title: str, **still: Any) -> Panel:
        """`still` holds the heatmap's attributes, for a figure that no frame will fill."""
        n, m = min(self.n, matrices.MOST_DRAWN), min(self._m, matrices.MOST_DRAWN)
        items, places = self._names
        text = {"texttemplate": "%{text}", "textfont": {"size": self._font_size}} if self._numbered else {}
        colours = matrices.weight_colours(self._m)
        gaps = {"xgap": 2, "ygap": 2} if self._boxed else {}
        traces = [matrices.heatmap(colours, hoverongaps=False, **gaps, **text, **still)]
        traces += [self._outline_trace(outline) for outline in self.outlines]
        layout = {
            "xaxis": matrices.place_axis(places or range(m), "Column (position)"),
            "yaxis": matrices.item_axis(items)
            if items
            else matrices.position_axis(n, "Row (item)", range=[n + 0.5, 0.5]),
        }
        if self.with_sums:
            sums = matrices.heatmap({"colorscale": _SUM_COLOURS, "zmin": 0, "zmax": 2}, **gaps)
            if self._numbered:
                sums |= text | {"textfont": {"size": min(self._font_size, 13), "color": "#23272f"}}
            hover = "sums to %{text}<extra></extra>"
            traces.append(sums | {"xaxis": "x2", "hovertemplate": "Row %{y} " + hover})
            traces.append(sums | {"yaxis": "y2", "hovertemplate": "Column %{x} " + hover})
            across, down = (66 if self._numbered else 36) / (self.width - self._left), 28 / (self.height - 60)
            layout["xaxis"] |= {"domain": [0, 0.985 - across], "anchor": "y2"}
            layout["yaxis"] |= {"domain": [down + 0.025, 1]}
            label = {"tickvals": [1], "ticktext": ["sum"], "showgrid": False, "fixedrange": True}
            layout["xaxis2"] = label | {"domain": [1 - across, 1], "anchor": "y"}
            layout["yaxis2"] = label | {"domain": [0, down], "anchor": "x"}
        drawn = figure(*traces, **layout, showlegend=bool(self.outlines), margin={"l": 42, "r": 4, "t": 6})
        # On a narrow screen the panel scrolls, rather than let the entries run into each other.
        written = self._numbered * m * self._font_size * _PLAIN_CHARACTERS * _CHARACTER_WIDTH
        least = round(max(260, min(written + self._left + 60 * self.with_sums, 0.85 * self.width)))
        return Panel(name, title, drawn, self.height, share=self.width / 340, least_width=least)

    def _outline_trace(self, outline: CellOutline) -> dict[str, Any]:
        trace = {"type": "scatter", "name": outline.name, "x": [], "y": [], "hoverinfo": "skip"}
        if self._boxed:
            style = {"color": outline.colour, "dash": outline.dash, "width": 3}
            return trace | {"mode": "lines", "line": style}
        dot = max(2.5, 0.7 * min(self._cell))
        symbol, size = ("square", dot) if outline.dash == "solid" else ("circle-open", dot + 6)
        return trace | {
            "mode": "markers",
            "marker": {
                "color": outline.colour,
                "symbol": symbol,
                "size": size,
                "line": {"width": 2 * (symbol != "square")},
            },
        }

    def crop(self, matrix: Any) -> Any:
        return matrix[: matrices.MOST_DRAWN, : matrices.MOST_DRAWN]

    def still(
        self, name: str, title: str, values: Floats, hover: Sequence[Sequence[str]], *outlined: Ints
    ) -> Panel:
        """`outlined` has a permutation for each of the outlines."""
        text = {"text": self._texts(values, None)} if self._numbered else {}
        panel = self.panel(name, title, z=self._shades(values), hovertext=hover, hoverinfo="text", **text)
        for place, permutation in enumerate(outlined):
            trace = panel.figure.data[place + 1]
            trace.x, trace.y = self.outline(place, permutation).values()
        return panel

    def entries(self, values: Floats, exact: Sequence[Sequence[Fraction]] | None = None) -> dict[str, Any]:
        """Cells that hold NaN are left empty."""
        changes: dict[str, Any] = {"data[0].z": self._shades(values)}
        return changes | {"data[0].text": self._texts(values, exact)} if self._numbered else changes

    def _shades(self, values: Floats) -> Any:
        return np.minimum(self.crop(values), self.top) / self.top

    def _texts(self, values: Floats, exact: Sequence[Sequence[Fraction]] | None) -> list[list[str]]:
        width, height = self._cell
        room = width / (self._font_size * _CHARACTER_WIDTH)
        decimals = [[_spell_entry(value, room) for value in row] for row in values]
        if exact is None or max(len(str(entry)) for row in exact for entry in row) > room:
            return decimals
        both = height >= 2.8 * self._font_size
        return [
            [
                f"<b>{entry}</b><br>{decimal}" if both and entry.denominator > 1 else f"<b>{entry}</b>"
                for entry, decimal in zip(*rows, strict=True)
            ]
            for rows in zip(exact, decimals, strict=True)
        ]

    def hover(self, story: str, *layers: Any) -> dict[str, Any]:
        """`story` names each layer by its place: `{0}`, `{1}`. A layer is an array or `Logs`, 2-D."""
        cropped = [
            Logs(self.crop(layer.values)) if isinstance(layer, Logs) else self.crop(layer) for layer in layers
        ]
        filled = story.format(*(f"%{{customdata[{place}]}}" for place in range(len(layers))))
        cell = ["Row %{y}", "column %{x}"]
        for side, names in enumerate(self._names):
            if names:
                cell[side] = f"%{{customdata[{len(cropped)}]}}"
                cropped.append(matrices.name_column(names).T if side else matrices.name_column(names))
        return {
            "data[0].hovertemplate": f"{', '.join(cell)}<br>{filled}<extra></extra>",
            "data[0].customdata": HoverLayers(cropped),
        }

    def sums(self, rows: Floats, columns: Floats, targets: tuple[Any, Any] = (1, 1)) -> dict[str, Any]:
        """A sum's colour says how it stands to its target."""
        changes: dict[str, Any] = {}
        for side, (sums, wanted) in enumerate(zip((rows, columns), targets, strict=True)):
            trace, shape = 1 + len(self.outlines) + side, (1, -1) if side else (-1, 1)
            sums, wanted = (each[: matrices.MOST_DRAWN] for each in np.broadcast_arrays(sums, wanted))
            changes[f"data[{trace}].z"] = np.minimum(sums / wanted, 2).reshape(shape)
            changes[f"data[{trace}].text"] = np.reshape(list(map(spell_sum, sums, wanted)), shape).tolist()
        return changes

    def outline(self, place: int, columns: Any, rows: Any = None) -> dict[str, Any]:
        """Mark cells, counted from 0. Without `rows`, `columns` is a permutation."""
        x, y = np.asarray(columns) + 1, (np.arange(len(columns)) if rows is None else np.asarray(rows)) + 1
        if self._boxed:
            side = 1 - 2 * self.outlines[place].inset
            x, y = matrices.boxes(x - side / 2, y - side / 2, side, side)
        return {f"data[{place + 1}].x": x, f"data[{place + 1}].y": y}


def _spell_entry(value: float, room: float) -> str:
    if math.isnan(value):
        return ""
    for digits in (4, 3, 2):
        if len(text := f"{value:.{digits}g}") <= room:
            return text
    return f"{value:.0e}"
