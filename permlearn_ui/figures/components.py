"""The leading Birkhoff components of a trial as small pictures, the one drawn, and a bar of their weights."""

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.permutations import Draw
from permlearn_ui.figures.matrices import boxes, permutation_dots
from permlearn_ui.figures.style import BLUE, FAINT, GREEN, GREY, figure, tint
from permlearn_ui.player import Panel

LEADING = 5

_PITCH = 1.15
_LEFTS = [_PITCH * place for place in range(LEADING)]
_DRAWN_LEFT = _PITCH * LEADING + 0.2
_WIDTH = _DRAWN_LEFT + 1
_BAR_TOP, _BAR_HEIGHT = 1.55, 0.25


def components_panel(n: int, height: int) -> Panel:
    def dots(colour: str) -> dict[str, object]:
        return {
            "mode": "markers",
            "marker": {"color": colour, "symbol": "square", "size": max(2, min(56 / n, 20))},
        }

    def outline(colour: str, width: float, fill: str) -> dict[str, object]:
        return {
            "mode": "lines",
            "line": {"color": colour, "width": width},
            "fill": "toself",
            "fillcolor": fill,
        }

    x, y = boxes(0, _BAR_TOP, _WIDTH, _BAR_HEIGHT)
    traces: list[dict[str, object]] = [
        outline(GREY, 1, FAINT) | {"name": "all", "x": x, "y": y},
        outline(GREY, 1, tint(BLUE, 0.16)) | {"name": "leading outlines"},
        outline(GREEN, 2, tint(GREEN, 0.2)) | {"name": "drawn outlines"},
        dots("#2f86c0") | {"name": "leading"},
        dots(GREEN) | {"name": "drawn"},
        {"mode": "text", "name": "weights"},
    ]
    drawn = figure(
        *({"type": "scatter", "x": [], "y": [], "hoverinfo": "skip"} | trace for trace in traces),
        xaxis={"visible": False, "range": [-0.08, _WIDTH + 0.15]},
        yaxis={"visible": False, "range": [2.2, -0.32]},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        showlegend=False,
    )
    return Panel("components", "W before, as a mixture of permutations", drawn, height, least_width=340)


def components_changes(draw: Draw, rows: Ints, reveal: bool = True) -> dict[str, object]:
    """`rows` are the items to show. Without `reveal`, the draw is still to come."""
    count = len(draw.weights)
    lefts = _LEFTS[:count]
    edges = _WIDTH * np.concatenate([[0], draw.weights.cumsum()])
    pictures = np.array([[left, 0, 1, 1] for left in lefts]).reshape(-1, 4)
    segments = np.column_stack([edges[:-1], [_BAR_TOP] * count, np.diff(edges), [_BAR_HEIGHT] * count])
    labels = [(left + 0.5, 1.2, _percent(weight)) for left, weight in zip(lefts, draw.weights, strict=True)]
    labels += [(left + 0.5, -0.17, f"no. {place + 1}") for place, left in enumerate(lefts)]
    labels.append(
        (_WIDTH / 2, 2.0, f"These hold {_percent(1 - draw.rest)}; the rest hold {_percent(draw.rest)}")
    )

    chosen = []
    if reveal:
        chosen.append([_DRAWN_LEFT, 0, 1, 1])
        labels.append((_DRAWN_LEFT + 0.5, -0.17, "<b>drawn</b>"))
    if reveal and draw.index is not None:
        labels.append((_DRAWN_LEFT + 0.5, 1.2, f"no. {draw.index + 1}"))
        if draw.index < count:
            chosen += [pictures[draw.index], segments[draw.index]]

    shapes = [
        boxes(*np.vstack([pictures, segments]).T),
        boxes(*np.reshape(chosen, (-1, 4)).T),
        permutation_dots(draw.permutations[:, rows], lefts),
        permutation_dots(draw.permutation[None, rows][: int(reveal)], [_DRAWN_LEFT] * reveal),
    ]
    changes: dict[str, object] = {}
    for trace, (x, y) in enumerate(shapes, start=1):
        changes |= {f"data[{trace}].x": x, f"data[{trace}].y": y}
    across, down, texts = zip(*labels, strict=True)
    return changes | {"data[5].x": np.array(across), "data[5].y": np.array(down), "data[5].text": texts}


def _percent(weight: float) -> str:
    return f"{weight:.1%}"
