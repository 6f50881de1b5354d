"""One look for every figure. It suits light and dark themes alike; the player supplies the text colour."""

import math
import zlib
from typing import Any

import numpy as np
import plotly.graph_objects as go

from permlearn_core.arrays import Ints

# Okabe and Ito's palette, which colour-blind readers can tell apart, and three after Paul Tol's.
BLUE = "#0072b2"
SKY = "#56b4e9"
GREEN = "#009e73"
ORANGE = "#e69f00"
RED = "#d55e00"
PINK = "#cc79a7"
PURPLE = "#8a5fc4"
OLIVE = "#999933"
WINE = "#b5446e"
GREY = "#868b94"
FAINT = "rgba(134,139,148,0.22)"

_METHOD_COLOURS = {
    "permelearn": BLUE,
    "self_tuning": GREEN,
    "fixed_share": SKY,
    "tracking": WINE,
    "leader": RED,
    "perturbed_leader": ORANGE,
    "hedge": PINK,
    "mapelearn": PURPLE,
    "uniform": GREY,
    "bandit": "#4466dd",
    "thompson": OLIVE,
    "comb_ucb": "#a6611a",
    "convex": BLUE,
    "svd": ORANGE,
    "descent": RED,
    "em": GREEN,
    "ngram": PINK,
    "auto": PURPLE,
    "truth": GREY,
}

_AXIS = {
    "gridcolor": FAINT,
    "zerolinecolor": FAINT,
    "linecolor": GREY,
    "automargin": True,
    "title": {"standoff": 6},
    "exponentformat": "power",
    "separatethousands": True,
}
_TEMPLATE = {
    "layout": {
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "colorway": [BLUE, ORANGE, GREEN, RED, PINK, SKY, PURPLE, OLIVE],
        "margin": {"l": 50, "r": 10, "t": 8, "b": 40},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"},
        "hoverlabel": {
            "bgcolor": "#23272f",
            "bordercolor": GREY,
            "font": {"color": "white"},
            "align": "left",
        },
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": GREY, "activecolor": BLUE},
        "hovermode": "closest",
        "xaxis": _AXIS,
        "yaxis": _AXIS,
    }
}

_MOST_POINTS = 1_500


def figure(*traces: dict[str, Any], **layout: Any) -> go.Figure:
    """A figure from plain nested dicts. Plotly's checks are skipped: they cost more than the drawing."""
    return go.Figure({"data": list(traces), "layout": {"template": _TEMPLATE, **layout}}, _validate=False)


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def line(x: Any, y: Any, name: str, colour: str, dash: str = "solid", **more: Any) -> dict[str, Any]:
    style = {"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 1.5}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def log_axis(title: str, low: float, high: float) -> dict[str, Any]:
    """Fixed from `low` to `high`, with few enough ticks to write each in full."""
    ends = [math.log10(low), math.log10(high)]
    decades = ends[1] - ends[0]
    powers = range(math.floor(ends[0]), math.ceil(ends[1]) + 1, max(math.ceil(decades / 8), 1))
    digits = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.9 else (1, 1.5, 2, 3, 4, 5, 7)
    ticks = [float(f"{digit}e{power}") for power in powers for digit in digits]
    texts = [f"{tick:,.10g}" if 1e-3 <= tick <= 1e6 else _as_power(tick) for tick in ticks]
    written = {"tickvals": ticks, "ticktext": texts} if decades > 0.4 else {"minorloglabels": "complete"}
    return axis(title, type="log", range=ends, **written)


def _as_power(value: float) -> str:
    """
    >>> _as_power(1e7), _as_power(2e-5)
    ('10<sup>7</sup>', '2×10<sup>−5</sup>')
    """
    digits, power = f"{value:.1e}".split("e")
    return f"{float(digits):g}×10<sup>{int(power)}</sup>".removeprefix("1×").replace("-", "−")


def dots(x: Any, y: Any, name: str, marker: dict[str, Any], **more: Any) -> dict[str, Any]:
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": name, "marker": marker, **more}


def band(x: Any, low: Any, high: Any, colour: str, **more: Any) -> dict[str, Any]:
    """The spread around a line."""
    outline = {"x": np.concatenate([x, x[::-1]]), "y": np.concatenate([low, high[::-1]])}
    fill = {"mode": "none", "fill": "toself", "fillcolor": tint(colour, 0.16)}
    return {"type": "scatter", "hoverinfo": "skip", "showlegend": False, **outline, **fill, **more}


def colour_of(method: str) -> str:
    """A method has the same colour on every page."""
    spare = (OLIVE, SKY, PINK, PURPLE)
    return _METHOD_COLOURS.get(method, spare[zlib.crc32(method.encode()) % len(spare)])


def tint(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def thinned(count: int) -> Ints:
    """Which of `count` points to draw: more than a screen can show would only slow it down."""
    return np.linspace(0, count - 1, min(count, _MOST_POINTS)).round().astype(np.intp)
