"""Permutations drawn from W, whose mean closes in on W."""

from bisect import bisect
from collections.abc import Hashable, Iterator, Sequence

import numpy as np

from permlearn_core.permutations import Draws
from permlearn_plots.drawing.grid import CellOutline, Grid
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.drawing.style import BLUE, GREEN, GREY, axis, figure, line
from permlearn_plots.player import Frame, Movie, Panel

_HEIGHT = 340
_OPENING_COUNT = 100


def draws_movie(key: Hashable, draws: Draws, counts: Sequence[int]) -> Movie:
    """A frame for the mean of the first draws, at each of `counts`."""
    target = draws.matrix
    grid = Grid.of(draws.axes, 350, _HEIGHT, outlines=[CellOutline("The latest draw", GREEN)])
    errors = [draws.error(count) for count in counts]

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for count, error in zip(counts[first:stop], errors[first:stop], strict=True):
            mean, noun = draws.mean(count), counted(count, "draw")
            story = f"chosen in {{0}} of {noun}<br>= <b>{{1}}</b>, where W has {{2}}"
            shared = grid.hover(story, np.rint(mean * count), mean, target)
            shared |= grid.outline(0, draws.permutations[count - 1])
            changes = {
                "target": grid.entries(target) | shared,
                "mean": grid.entries(mean) | shared | {"title": f"The mean of {noun}"},
                "errors": {"cursor": count},
            }
            readouts = {
                "Draws": f"{count:,}",
                "Different permutations": f"{len(np.unique(draws.permutations[:count], axis=0)):,}",
                "Largest difference from W": f"{error:.3g}",
            }
            caption = (
                "Each draw is one whole assignment, a matrix of zeros and ones. Item i takes position j "
                f"with chance W[i, j], so the mean of {noun} is a Monte Carlo estimate of W."
            )
            yield Frame(noun, changes, caption, readouts)

    chart = figure(
        line(counts, errors, "Largest difference", BLUE, mode="lines+markers"),
        line(counts, np.power(counts, -0.5), "1 / √draws", GREY, "dash"),
        xaxis=axis("Draws", type="log", dtick=1, exponentformat="none"),
        yaxis=axis("Largest difference from W", type="log", dtick=1),
        hovermode="x unified",
        showlegend=True,
    )
    panels = [
        grid.panel("target", "W"),
        grid.panel("mean", ""),
        Panel("errors", "Error of the mean", chart, _HEIGHT),
    ]
    return Movie(key, [panels], len(counts), frames, "Draws", bisect(counts, _OPENING_COUNT) - 1, speed=2)
