"""One picture for each of the two ideas."""

import numpy as np

from permlearn_core.permutations import Run
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.style import axis, colour_of, figure, line, log_axis
from permlearn_plots.player import Panel

_HEIGHT = 270


def weights_panel(run: Run, trials: int) -> Panel:
    rows = np.argsort(run.best_permutation)
    colours = matrices.weight_colours(run.n) | matrices.colour_bar()
    drawn = figure(
        matrices.heatmap(
            colours, run.weights(trials)[rows], hovertemplate="%{y} at position %{x}: %{z:.3f}<extra></extra>"
        ),
        xaxis=matrices.position_axis(run.n, "Predicted place for punctuality"),
        yaxis=matrices.item_axis([run.items[row] for row in rows]),
    )
    return Panel(
        "weights", f"PermELearn's matrix for New York's airlines, after {trials} days", drawn, _HEIGHT
    )


def spectrum_panel(path: list[Point]) -> Panel:
    taus, most = [point.setting for point in path], max(point.rank for point in path)
    values = np.zeros((len(path), most))
    for row, point in zip(values, path, strict=True):
        row[: point.rank] = point.singular_values
    hover = "tau %{x:.2g}: %{y:.3f}"
    drawn = figure(
        *(
            line(taus, values[:, place], f"no. {place + 1}", colour_of("convex"), hovertemplate=hover)
            for place in range(most)
        ),
        xaxis=log_axis("Tau, the price of a state", taus[-1], taus[0]),
        yaxis=axis("Singular value of B", rangemode="tozero"),
        showlegend=False,
    )
    return Panel("spectrum", "Each line is a hidden state; as tau grows, they fade out", drawn, _HEIGHT)
