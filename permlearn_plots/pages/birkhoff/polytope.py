"""A run with three items, as a path inside the hexagon of their six permutations."""

from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations import PolytopePath, Run, decompose
from permlearn_plots.drawing.grid import Grid
from permlearn_plots.drawing.spelling import spell_permutation
from permlearn_plots.drawing.style import GREEN, GREY, colour_of, figure, line, thinned, tint
from permlearn_plots.inputs.learners import name_of
from permlearn_plots.player import Frame, Movie, Panel

_HEIGHT = 440
_OPENING_TRIAL = 30


def polytope_movie(key: Hashable, shadow: PolytopePath) -> Movie:
    """Frame t is W after t trials."""
    run, colour = shadow.run, colour_of(name_of(shadow.run.learner))
    grid = Grid(3, 400, _HEIGHT, with_sums=True)
    shown = thinned(len(shadow.path))
    names = [spell_permutation(corner) for corner in shadow.permutations]

    def frames(first: int, stop: int) -> Iterator[Frame]:
        afters = (trial.after for trial in run.trials(max(first - 1, 0), stop - 1))
        for t in range(first, stop):
            weights = next(afters) if t else run.weights(0)
            shares = _corner_shares(run, shadow, weights)
            so_far = shadow.path[[*shown[shown < t], t]]
            changes = {
                "hexagon": {
                    "data[2].marker.size": 50 * np.sqrt(shares),
                    "data[3].x": so_far[:, 0],
                    "data[3].y": so_far[:, 1],
                    "data[4].x": so_far[-1:, 0],
                    "data[4].y": so_far[-1:, 1],
                },
                "weights": grid.entries(weights)
                | grid.sums(weights.sum(axis=1).round(6), weights.sum(axis=0).round(6))
                | grid.hover("weight <b>{0}</b>", weights),
            }
            position = f"After trial {t:,} of {len(run):,}" if t else "The start"
            yield Frame(position, changes, _caption(run, names, shares))

    title = "W (Monte Carlo estimate)" if run.estimated else "W"
    panels = [_hexagon_panel(run, shadow, colour), grid.panel("weights", title)]
    return Movie(key, [panels], len(run) + 1, frames, "Trial", _OPENING_TRIAL)


def _corner_shares(run: Run, shadow: PolytopePath, weights: Floats) -> Floats:
    if run.comparator != "permutation":
        return np.zeros(len(shadow.corners))
    terms = decompose(weights)
    return np.asarray((shadow.permutations[:, None] == terms.permutations).all(axis=2) @ terms.weights)


def _caption(run: Run, names: list[str], shares: Floats) -> str:
    if run.comparator != "permutation":
        return "This learner balances rows only, so W need not be a mixture of the corners at all."
    parts = [f"{shares[k]:.3f} × ({names[k]})" for k in np.argsort(-shares) if shares[k] >= 5e-4]
    return f"W = {' + '.join(parts)}, to three decimals. The point is the same mixture of the corners."


def _hexagon_panel(run: Run, shadow: PolytopePath, colour: str) -> Panel:
    x, y = shadow.corners.T
    labels = [
        spell_permutation(corner)
        + "<br><b>best in hindsight</b>" * bool((corner == run.best_permutation).all())
        for corner in shadow.permutations
    ]
    losses = [
        f"({spell_permutation(corner)}) loses {run.loss_of(corner):,.4g} in all"
        for corner in shadow.permutations
    ]
    whole = shadow.path[thinned(len(shadow.path))]
    quiet: dict[str, Any] = {"hoverinfo": "skip", "showlegend": False}
    discs = {"color": tint(GREEN, 0.45), "line": {"color": GREEN, "width": 1}}
    point = {"color": colour, "size": 13, "symbol": "diamond", "line": {"color": "white", "width": 1.5}}
    drawn = figure(
        line([*x, x[0]], [*y, y[0]], "Edge", GREY, fill="toself", fillcolor=tint(GREY, 0.08), **quiet),
        line(whole[:, 0], whole[:, 1], "The whole path", tint(GREY, 0.45), **quiet),
        {"type": "scatter", "mode": "markers", "x": x, "y": y, "name": "Share of W", "marker": discs}
        | {"hovertext": losses, "hoverinfo": "text"},
        line([], [], "Path so far", colour, hoverinfo="skip"),
        {
            "type": "scatter",
            "mode": "markers",
            "x": [],
            "y": [],
            "name": "W",
            "marker": point,
            "hoverinfo": "skip",
        },
        {
            "type": "scatter",
            "mode": "text",
            "x": 1.55 * x,
            "y": 1.33 * y,
            "text": labels,
            "textfont": {"size": 15},
        }
        | quiet,
        xaxis={"visible": False, "range": [-1.8, 1.8]},
        yaxis={"visible": False, "range": [-1.5, 1.5], "scaleanchor": "x"},
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend={"orientation": "v", "yanchor": "top", "itemsizing": "constant"},
        showlegend=True,
    )
    return Panel("hexagon", "The polytope, seen flat", drawn, _HEIGHT, share=1.8, least_width=340)
