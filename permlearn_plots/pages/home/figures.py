"""One picture for each of the two ideas."""

import numpy as np

from permlearn_core.permutations import Run
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.style import axis, colour_of, figure, line, log_axis
from permlearn_plots.player import Panel

_HEIGHT = 225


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
        "weights", f"An order: New York's airlines after {trials} days; darker is likelier", drawn, _HEIGHT
    )


def spectrum_panel(path: list[Point]) -> Panel:
    taus, most = [point.setting for point in path], max(point.rank for point in path)
    values = np.zeros((len(path), most))
    for row, point in zip(values, path, strict=True):
        row[: point.rank] = point.singular_values
    hover = "τ = %{x:.2g}: %{y:.3f}"
    drawn = figure(
        *(
            line(taus, values[:, place], f"no. {place + 1}", colour_of("convex"), hovertemplate=hover)
            for place in range(most)
        ),
        xaxis=log_axis("The price of a state, τ", taus[-1], taus[0]),
        yaxis=axis("Strength of the state", rangemode="tozero"),
        showlegend=False,
    )
    return Panel("spectrum", "Hidden states: each line is one, and fades as the price rises", drawn, _HEIGHT)
