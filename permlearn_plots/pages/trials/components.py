"""The leading Birkhoff components of a trial as small pictures, the one drawn, and a bar of their weights."""

from itertools import pairwise

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import Draw
from permlearn_plots.drawing.matrices import boxes
from permlearn_plots.drawing.style import FAINT, GREEN, GREY, figure, tint
from permlearn_plots.player import Panel

LEADING = 5

_INK = "#2f86c0"
_MOST_PIXELS = 30
_BAR_TOP, _BAR_HEIGHT = 1.55, 0.25


class _Strip:
    """Pictures one unit square, side by side in one heatmap: far quicker to draw than a marker an item."""

    def __init__(self, items: int, places: int) -> None:
        self.n, self.places = max(items, places), places
        n = self.n
        self.scale = -(-8 // n)  # Pixels an item, so that the gaps can be narrower than a picture.
        self.pixels = min(n * self.scale, _MOST_PIXELS)
        gap = max(1, round(self.pixels / 7))
        self.starts = np.arange(LEADING + 1) * (self.pixels + gap)
        self.starts[-1] += gap
        self.lefts = self.starts / self.pixels
        self.width = self.lefts[-1] + 1

    def image(self, leading: Ints, drawn: Ints | None) -> Floats:
        """0 where a leading component has an item, 1 where the drawn one has, and NaN elsewhere."""
        image = np.full((self.pixels, self.starts[-1] + self.pixels), np.nan)
        pictures = [(start, positions, 0) for start, positions in zip(self.starts, leading, strict=False)]
        for start, positions, ink in pictures + ([] if drawn is None else [(self.starts[-1], drawn, 1)]):
            # Where only the leading items are shown, a position can lie outside the picture.
            items = np.flatnonzero(positions < self.places)
            rows, columns = np.array([items, positions[items]])[
                ..., None
            ] * self.pixels // self.n + np.arange(self.scale)
            image[rows[:, :, None], start + columns[:, None, :]] = ink
        return image


def components_panel(items: int, places: int, height: int, comparator: str) -> Panel:
    def outline(colour: str, width: float, fill: str) -> dict[str, object]:
        style = {"line": {"color": colour, "width": width}, "fill": "toself", "fillcolor": fill}
        return {"type": "scatter", "mode": "lines", "x": [], "y": [], **style}

    strip = _Strip(items, places)
    pixel = 1 / strip.pixels
    grid = {
        "x0": pixel / 2,
        "dx": pixel,
        "y0": pixel / 2,
        "dy": pixel,
        "zmin": 0,
        "zmax": 1,
        "showscale": False,
    }
    traces: list[dict[str, object]] = [
        {"type": "heatmap", "z": [[None]], "colorscale": [[0, _INK], [1, GREEN]], **grid},
        outline(GREY, 1, FAINT) | dict(zip("xy", boxes(0, _BAR_TOP, strip.width, _BAR_HEIGHT), strict=True)),
        outline(GREY, 1, tint(_INK, 0.16)),
        outline(GREEN, 2, tint(GREEN, 0.14)),
        {"type": "scatter", "mode": "text", "x": [], "y": [], "name": "labels"},
    ]
    drawn = figure(
        *(trace | {"hoverinfo": "skip"} for trace in traces),
        xaxis={"visible": False, "type": "linear", "range": [-0.08, strip.width + 0.15]},
        yaxis={"visible": False, "type": "linear", "range": [2.2, -0.36]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )
    return Panel("components", f"W before, as a mixture of {comparator}s", drawn, height, least_width=340)


def components_changes(draw: Draw, rows: Ints, places: int, reveal: bool = True) -> dict[str, object]:
    """`rows` are the items to show. Without `reveal`, the draw is still to come."""
    strip, count = _Strip(len(rows), places), len(draw.weights)
    lefts, last = strip.lefts[:count], strip.lefts[-1]
    edges = strip.width * np.concatenate([[0], draw.weights.cumsum()])
    pictures = [(left, 0.0, 1.0, 1.0) for left in lefts]
    segments = [(left, _BAR_TOP, right - left, _BAR_HEIGHT) for left, right in pairwise(edges)]
    labels = [(left + 0.5, 1.2, f"{weight:.1%}") for left, weight in zip(lefts, draw.weights, strict=True)]
    labels += [(left + 0.5, -0.17, f"no. {place + 1}") for place, left in enumerate(lefts)]
    labels.append((strip.width / 2, 2.0, f"These hold {1 - draw.rest:.1%}; the rest hold {draw.rest:.1%}"))

    chosen = []
    if reveal:
        chosen.append((last, 0.0, 1.0, 1.0))
        labels.append((last + 0.5, -0.17, "<b>drawn</b>"))
    if reveal and draw.index is not None:
        labels.append((last + 0.5, 1.2, f"no. {draw.index + 1}"))
        if draw.index < count:
            chosen += [pictures[draw.index], segments[draw.index]]

    image = strip.image(draw.permutations[:, rows], draw.permutation[rows] if reveal else None)
    changes: dict[str, object] = {"data[0].z": image}
    for trace, rectangles in ((2, pictures + segments), (3, chosen)):
        x, y = boxes(*np.reshape(rectangles, (-1, 4)).T)
        changes |= {f"data[{trace}].x": x, f"data[{trace}].y": y}
    across, down, texts = zip(*labels, strict=True)
    return changes | {"data[4].x": np.array(across), "data[4].y": np.array(down), "data[4].text": texts}
