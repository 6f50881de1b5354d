"""One frame of some panels as one ordinary Plotly figure, with a subplot for each panel."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from permlearn_plots.drawing.spelling import spell_log
from permlearn_plots.drawing.style import GREY, figure
from permlearn_plots.player import HoverLayers, Logs, Panel
from permlearn_plots.text import for_plotly

Nested = dict[str, Any]

_WIDTH, _WIDTH_OF_ONE = 1100, 700
_TITLE, _PANEL_TITLE, _LEGEND_LINE = 40, 26, 22
_CHARACTER, _LEGEND_KEY, _COLOUR_BAR_ROOM = 7, 45, 50
"""All in pixels."""
_AXIS = re.compile(r"([xy])(?:axis)?(\d*)( domain)?")


class Still(NamedTuple):
    """A panel, and what a frame changes in it."""

    panel: Panel
    changes: Mapping[str, object]


def composed(title: str, moment: str, stills: Sequence[Sequence[Still]]) -> go.Figure:
    rows = [[each.panel for each in row] for row in stills]
    drawn = [[_changed(*each) for each in row] for row in stills]
    width = (
        _WIDTH if any(len(row) > 1 or row[0].least_width > _WIDTH_OF_ONE for row in rows) else _WIDTH_OF_ONE
    )
    heights = [max(panel.height for panel in row) + _PANEL_TITLE + _LEGEND_LINE for row in rows]
    sheet, top = _Sheet(width, sum(heights)), 0
    for row, parts, height in zip(rows, drawn, heights, strict=True):
        edges = np.cumsum([0, *(panel.share for panel in row)])
        for part, left, right in zip(parts, edges[:-1] / edges[-1], edges[1:] / edges[-1], strict=True):
            sheet.add(part, left * width, right * width, top, top + height)
        top += height
    heading = {
        "text": for_plotly(" · ".join(filter(None, [title, moment]))),
        "x": 0.005,
        "font": {"size": 15},
    }
    margin = {"l": 0, "r": 0, "t": _TITLE, "b": 0, "autoexpand": False}
    whole = figure().layout.to_plotly_json() | sheet.layout
    whole |= {"title": heading, "width": width, "height": top + _TITLE, "margin": margin}
    return go.Figure(sheet.traces, whole | {"paper_bgcolor": "white", "showlegend": True})


def _changed(panel: Panel, changes: Mapping[str, object]) -> Nested:
    """The panel's title, data, layout and any cursor, as the player would show them."""
    traces = [trace.to_plotly_json() for trace in panel.figure.data]
    drawn: Nested = {"title": panel.title, "data": traces, "layout": panel.figure.layout.to_plotly_json()}
    for path, value in changes.items():
        *steps, last = re.findall(r"\w+", path)
        holder: Any = drawn
        for step in steps:
            holder = holder[int(step)] if step.isdigit() else holder.setdefault(step, {})
        holder[last] = _plain(value)
    if (x := drawn.get("cursor")) is not None:
        cursor = {"type": "line", "x0": x, "x1": x, "y0": 0, "y1": 1, "xref": "x", "yref": "y domain"}
        drawn["layout"].setdefault("shapes", []).append(cursor | {"line": {"color": GREY}})
    return drawn


def _plain(value: object) -> object:
    if isinstance(value, Logs):
        with np.errstate(over="ignore"):
            return np.exp(value.values)
    if isinstance(value, HoverLayers):
        return np.stack(np.broadcast_arrays(*map(_spelled, value.layers)), axis=-1)
    return value


def _spelled(layer: Any) -> np.ndarray:
    def spell(cell: Any) -> str:
        if isinstance(cell, str):
            return cell
        return f"{cell:.0f}" if cell % 1 == 0 and abs(cell) < 1e7 else f"{cell:.4g}"

    cells, speller = (layer.values, spell_log) if isinstance(layer, Logs) else (layer, spell)
    with np.errstate(invalid="ignore"):
        return np.asarray(np.vectorize(speller, otypes=[object])(np.asarray(cells)))


@dataclass(frozen=True)
class _Place:
    """Where a panel's plotting area lies on the sheet, from 0 to 1, and the axes that came before its own."""

    spans: Mapping[str, tuple[float, float]]
    earlier: Mapping[str, int]

    def at(self, letter: str, share: float) -> float:
        low, high = self.spans[letter]
        return low + share * (high - low)

    def length(self, letter: str) -> float:
        return self.at(letter, 1) - self.at(letter, 0)

    def renamed(self, name: Any) -> Any:
        """An axis, such as "x2", "xaxis" or "y domain", as the sheet numbers it. Anything else is kept."""
        if not (isinstance(name, str) and (found := _AXIS.fullmatch(name))):
            return name
        number = int(found[2] or 1) + self.earlier[found[1]]
        return f"{found[1]}{'axis' if 'axis' in name else ''}{number if number > 1 else ''}{found[3] or ''}"

    def mark(self, mark: Nested) -> Nested:
        """An annotation or a shape."""
        moved = dict(mark)
        for letter in "xy":
            reference = mark.get(f"{letter}ref", letter)
            moved[f"{letter}ref"] = self.renamed(reference)
            if f"a{letter}ref" in mark:
                moved[f"a{letter}ref"] = self.renamed(mark[f"a{letter}ref"])
            if reference == "paper":
                ends = {letter, f"{letter}0", f"{letter}1"} & mark.keys()
                moved |= {end: self.at(letter, mark[end]) for end in ends}
        return moved


class _Sheet:
    def __init__(self, width: int, height: int) -> None:
        self.traces: list[Nested] = []
        self.layout: Nested = {"annotations": [], "shapes": []}
        self._width, self._height = width, height
        self._axes, self._panels = {"x": 0, "y": 0}, 0

    def add(self, drawn: Nested, left: float, right: float, top: float, bottom: float) -> None:
        """Into that box, in pixels from the top left."""
        layout, traces = drawn["layout"], drawn["data"]
        listed = [each["name"] for each in traces if _is_in_legend(each, layout, len(traces))]
        margin = _margins(layout, traces, listed, right - left)
        across = ((left + margin["l"]) / self._width, (right - margin["r"]) / self._width)
        up = (1 - (bottom - margin["b"]) / self._height, 1 - (top + margin["t"]) / self._height)
        place = _Place({"x": across, "y": up}, dict(self._axes))
        self._panels += 1
        legend = f"legend{self._panels if self._panels > 1 else ''}"
        # A legend that lies in a line wraps only at the sheet's edge, so a long one is stacked instead.
        lying = _legend_width(listed) <= right - left - margin["l"]
        spot = {"x": across[0], "y": up[1], "yanchor": "bottom", "orientation": "h" if lying else "v"}
        self.layout[legend] = (
            layout.get("legend", {}) | spot | {"bgcolor": "rgba(0,0,0,0)", "tracegroupgap": 0}
        )
        for trace in traces:
            shown = {"legend": legend, "showlegend": _is_in_legend(trace, layout, len(traces))}
            self.traces.append(_placed_trace(trace, place) | shown)
        self._add_axes(layout, traces, place)
        for marks in ("annotations", "shapes"):
            self.layout[marks] += map(place.mark, layout.get(marks, ()))
        self.layout |= {name: layout[name] for name in ("barmode", "bargap") if name in layout}
        corner = {"x": left / self._width, "y": 1 - top / self._height, "xanchor": "left", "yanchor": "top"}
        words = {"text": f"<b>{for_plotly(drawn['title'])}</b>", "showarrow": False, "xshift": 4}
        self.layout["annotations"].append(corner | words | {"xref": "paper", "yref": "paper"})

    def _add_axes(self, layout: Nested, traces: list[Nested], place: _Place) -> None:
        used = {trace.get(f"{letter}axis", letter) for trace in traces for letter in "xy"}
        for name in {"xaxis", "yaxis", *(f"{each[0]}axis{each[1:]}" for each in used), *layout}:
            if found := _AXIS.fullmatch(name):
                letter, axis = found[1], {"anchor": "y" if found[1] == "x" else "x"} | layout.get(name, {})
                links = {"anchor", "overlaying", "scaleanchor", "matches"} & axis.keys()
                axis |= {link: place.renamed(axis[link]) for link in links}
                domain = [place.at(letter, end) for end in axis.get("domain", (0, 1))]
                self.layout[place.renamed(name)] = axis | {"domain": domain, "automargin": False}
                self._axes[letter] = max(self._axes[letter], place.earlier[letter] + int(found[2] or 1))


def _is_in_legend(trace: Nested, layout: Nested, count: int) -> bool:
    is_listed = trace.get("showlegend", trace.get("type") != "heatmap") and "name" in trace
    return bool(is_listed and layout.get("showlegend", count > 1))


def _placed_trace(trace: Nested, place: _Place) -> Nested:
    placed = trace | {f"{letter}axis": place.renamed(trace.get(f"{letter}axis", letter)) for letter in "xy"}
    if trace.get("showscale"):
        bar = {"x": place.at("x", 1), "y": place.at("y", 0.5), "len": place.length("y"), "xanchor": "left"}
        placed["colorbar"] = trace.get("colorbar", {}) | bar
    return placed


def _legend_width(names: list[str]) -> int:
    return sum(_CHARACTER * len(name) + _LEGEND_KEY for name in names)


def _margins(layout: Nested, traces: list[Nested], listed: list[str], width: float) -> dict[str, float]:
    """Plotly makes room for labels only at a figure's edge, so between subplots the room is estimated."""
    margin: dict[str, float] = layout["template"]["layout"]["margin"] | layout.get("margin", {})
    if margin.pop("autoexpand", True):
        across, up = layout.get("xaxis", {}), layout.get("yaxis", {})
        if up.get("visible", True):
            names = up.get(
                "ticktext", [y for trace in traces for y in trace.get("y", ()) if isinstance(y, str)]
            )
            longest = max(map(len, map(str, names)), default=5)
            margin["l"] = max(
                margin["l"], min(_CHARACTER * longest + (34 if "title" in up else 10), width / 2)
            )
        if across.get("visible", True):
            lengths = [_CHARACTER * len(str(name)) for name in across.get("ticktext", ())]
            slanted = max(lengths) * 0.6 if lengths and max(lengths) * len(lengths) > width else 0
            side = "t" if across.get("side") == "top" else "b"
            margin[side] = max(margin[side], 48 if side == "b" else 0, 24 + slanted)
        if any(trace.get("showscale") for trace in traces):
            margin["r"] = max(margin["r"], _COLOUR_BAR_ROOM)
    lines = len(listed) if _legend_width(listed) > width - margin["l"] else bool(listed)
    return margin | {"t": _PANEL_TITLE + max(margin["t"], _LEGEND_LINE * lines + 6)}
