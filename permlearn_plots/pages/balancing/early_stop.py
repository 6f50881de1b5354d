"""What it costs to stop balancing early, with a frame for each eps."""

from collections.abc import Hashable, Iterator, Mapping

import numpy as np

from permlearn_core.permutations import EarlyStop
from permlearn_core.permutations.names import Axes
from permlearn_plots.drawing.grid import Grid
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.drawing.style import BLUE, RED, axis, figure, line
from permlearn_plots.player import Frame, Movie, Panel

_OPENING_STOP = 2
_ROUNDING = 1e-13
_GRID_HEIGHT, _CHART_HEIGHT = 215, 185


def early_stop_movie(key: Hashable, stops: Mapping[float, EarlyStop], axes: Axes) -> Movie:
    """`stops` maps each eps asked for to its result, the largest first."""
    ladder = list(stops.items())
    grid = Grid.of(axes, 520, _GRID_HEIGHT, with_sums=True)

    def frames(first: int, last: int) -> Iterator[Frame]:
        for eps, stop in ladder[first:last]:
            prediction = stop.prediction
            matrix, expected = prediction.matrix, prediction.expected
            story = "draws average {1} − stopped weight {0}<br>= <b>{2}</b><br>fully balanced: {3}"
            hover = grid.hover(story, matrix, expected, expected - matrix, stop.limit)
            changes = {
                name: grid.entries(values) | grid.sums(values.sum(axis=1), values.sum(axis=0)) | hover
                for name, values in (("stopped", matrix), ("averaged", expected))
            }
            readouts = {
                "Half-steps taken": f"{stop.steps:,}",
                "Worst sum is off by": f"{prediction.eps:.3g}",
                "Extra loss a trial, at worst": f"{prediction.extra_loss():.3g}",
                "Bound, 3 n³ × that error": f"{prediction.bound:.3g}",
            }
            cursors = {"cost": {"cursor": eps}, "work": {"cursor": eps}}
            yield Frame(f"ε = {eps:.3g}", changes | cursors, _caption(eps, stop), readouts)

    rows = [
        [
            grid.panel("stopped", "W where balancing stopped"),
            grid.panel("averaged", "Average draw from it"),
        ],
        _charts(stops),
    ]
    return Movie(key, rows, len(ladder), frames, "Eps", _OPENING_STOP, speed=1)


def _caption(eps: float, stop: EarlyStop) -> str:
    prediction = stop.prediction
    reached = (
        f"Balancing stopped once every sum was within ε = {eps:.3g} of 1."
        if stop.reached
        else f"Balancing did not converge: the steps ran out before the sums came within {eps:.3g} of 1."
    )
    left = (
        f", with {prediction.residual:.3g} of the weight missing" if prediction.residual > _ROUNDING else ""
    )
    terms = counted(len(prediction.weights), "permutation")
    return (
        f"{reached} Divided by its smallest sum, W peels into {terms}{left}. Draws from them average to a "
        "balanced matrix, which W is not quite. The worst loss charges 1 wherever that average exceeds W."
    )


def _charts(stops: Mapping[float, EarlyStop]) -> list[Panel]:
    asked = list(stops)
    predictions = [stop.prediction for stop in stops.values()]
    extra = np.array([prediction.extra_loss() for prediction in predictions])
    bounds = np.array([prediction.bound for prediction in predictions])
    dots = {"mode": "lines+markers"}
    ends = [np.log10(asked[0]) + 0.15, np.log10(asked[-1]) - 0.15]
    eps_axis = axis("ε, tighter to the right", type="log", range=ends, dtick=1)
    # A logarithmic axis cannot show the exact zeros of a matrix that is balanced already.
    scale = "log" if extra.max() > _ROUNDING else "linear"
    cost = figure(
        line(asked, extra, "Extra loss", RED, **dots),
        line(asked, bounds, "Bound", RED, "dash"),
        xaxis=eps_axis,
        yaxis=axis("Loss a trial", type=scale),
        hovermode="x unified",
        showlegend=True,
    )
    work = figure(
        line(asked, [stop.steps for stop in stops.values()], "Half-steps", BLUE, **dots),
        xaxis=eps_axis,
        yaxis=axis("Half-steps", rangemode="tozero"),
        hovermode="x unified",
    )
    return [
        Panel("cost", "What stopping early costs", cost, _CHART_HEIGHT),
        Panel("work", "What going on takes", work, _CHART_HEIGHT),
    ]
