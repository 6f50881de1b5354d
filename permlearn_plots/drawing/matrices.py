"""Heatmaps of item-by-position matrices."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_plots.drawing.style import axis
from permlearn_plots.text import for_plotly, short_names

MOST_DRAWN = 200
"""A heatmap shows this many items; of more, it shows the leading ones."""

_BLUES = ("#f1f5f9", "#c9dff0", "#7db8dc", "#2f86c0", "#0a5596", "#062a57")
_ORANGES = ("#fbf6ef", "#fcdcb4", "#f7ad62", "#e2711d", "#a83e05", "#612103")
MOST_ROW_NAMES = 16
_MOST_COLUMN_NAMES = 10
_LONGEST_NAME, _LONGEST_PLACE = 16, 10


def weight_colours(n: int) -> dict[str, Any]:
    """A fixed scale from 0 to 1, stretched at the low end so that the uniform 1/n stays visible."""
    power = max(1.0, math.log(n) / math.log(4))
    scale = [[(place / (len(_BLUES) - 1)) ** power, colour] for place, colour in enumerate(_BLUES)]
    return {"colorscale": scale, "zmin": 0, "zmax": 1}


def loss_colours() -> dict[str, Any]:
    scale = [[place / (len(_ORANGES) - 1), colour] for place, colour in enumerate(_ORANGES)]
    return {"colorscale": scale, "zmin": 0, "zmax": 1}


def heatmap(colours: dict[str, Any], z: Any = ((0,),), **more: Any) -> dict[str, Any]:
    """Rows and columns count from 1."""
    return {"type": "heatmap", "z": z, "x0": 1, "y0": 1, "showscale": False, **colours, **more}


def position_axis(n: int, title: str = "Position", **more: Any) -> dict[str, Any]:
    step = next(step for step in (1, 2, 5, 10, 20, 50, 100, n) if n <= 8 * step)
    ticks = range(1, n + 1, 2) if step == 2 else sorted({1, *range(step, n + 1, step)})
    return axis(title, **{**_grid_axis(ticks), "range": [0.5, n + 0.5], "tickangle": 0, **more})


def are_numbered(names: Sequence[object]) -> bool:
    """Whether the names only count, as "Position 1", "Position 2" or a DataFrame's 0, 1 do."""
    return all(
        name in (place, f"Position {place + 1}", f"Item {place + 1}") for place, name in enumerate(names)
    )


def place_axis(places: Sequence[object], title: str = "Position", **more: Any) -> dict[str, Any]:
    """Columns by name, if they have names. Where there is no room for them all, hover has the rest."""
    if are_numbered(places):
        return position_axis(len(places), title, **more)
    columns = range(0, len(places), math.ceil(len(places) / _MOST_COLUMN_NAMES))
    names = short_names((str(places[each]).removeprefix("Position ") for each in columns), _LONGEST_PLACE)
    ticks = {**_grid_axis([column + 1 for column in columns]), "ticktext": list(map(for_plotly, names))}
    return {**ticks, "range": [0.5, len(places) + 0.5], **more}


def item_axis(items: Sequence[str], **more: Any) -> dict[str, Any]:
    """Named rows, the first on top. Where there is no room for every name, hover has the rest."""
    rows = range(0, len(items), math.ceil(len(items) / MOST_ROW_NAMES))
    names = list(map(for_plotly, short_names((items[row] for row in rows), _LONGEST_NAME)))
    return {
        **_grid_axis([row + 1 for row in rows]),
        "ticktext": names,
        "range": [len(items) + 0.5, 0.5],
        **more,
    }


def _grid_axis(ticks: Sequence[int]) -> dict[str, Any]:
    return {"type": "linear", "tickvals": list(ticks), "showgrid": False, "zeroline": False}


def colour_bar() -> dict[str, Any]:
    return {
        "showscale": True,
        "colorbar": {
            "thickness": 8,
            "outlinewidth": 0,
            "xpad": 4,
            "ypad": 0,
            "tickvals": [0, 0.5, 1],
            "ticklabeloverflow": "allow",
        },
    }


def leading_items(best_permutation: Ints) -> Ints:
    """The rows to draw. Where not all can be named, the best order gives the picture a shape: a diagonal."""
    n = len(best_permutation)
    return np.arange(n) if n <= MOST_ROW_NAMES else np.argsort(best_permutation)[:MOST_DRAWN]


def name_column(items: Sequence[str]) -> np.ndarray:
    """A layer for `HoverLayers` that gives each row its item's name."""
    return np.array([[for_plotly(item)] for item in items], dtype=object)


def boxes(lefts: Any, tops: Any, widths: Any, heights: Any) -> tuple[Floats, Floats]:
    """x and y of rectangles' outlines, for one line trace. The arguments broadcast."""
    left, top, width, height = (
        np.ravel(side)[:, None] for side in np.broadcast_arrays(lefts, tops, widths, heights)
    )
    across, down = np.array([0, 1, 1, 0, 0, np.nan]), np.array([0, 0, 1, 1, 0, np.nan])
    return (left + width * across).ravel(), (top + height * down).ravel()
