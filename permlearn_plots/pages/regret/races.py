"""Learners' regrets side by side, and one learner's regret against its rate."""

import zlib
from collections.abc import Mapping
from typing import Any

import numpy as np

from permlearn_core.permutations import RateCurve, Standing
from permlearn_plots.drawing.regret import regret_range, trial_axis
from permlearn_plots.drawing.style import GREY, axis, band, colour_of, figure, line, thinned
from permlearn_plots.inputs.learners import OFFERED, label_of
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly

_SHAPES = ("circle", "square", "triangle-up", "x", "diamond", "star", "triangle-down", "cross")


def learner_label(name: str, standing: Standing, label: str | None = None) -> str:
    notes = ["Monte Carlo estimate"] * standing.estimated
    notes += [f"against the best {standing.comparator}"] * (standing.comparator != "permutation")
    return (label or label_of(name)) + "".join(f" ({note})" for note in notes)


def marked(name: str, most: int = 0) -> dict[str, Any]:
    """Dashes stand for bounds, so it is the markers that tell learners apart without colour."""
    place = list(OFFERED).index(name) if name in OFFERED else zlib.crc32(name.encode())
    symbol = _SHAPES[place % len(_SHAPES)]
    return {"mode": "lines+markers", "marker": {"symbol": symbol, "size": 9, "maxdisplayed": most}}


def race_panel(
    standings: Mapping[str, Standing],
    panel: str = "race",
    title: str = "Regret against the best in hindsight",
    labels: Mapping[str, str] | None = None,
) -> Panel:
    """`labels` stand in for the learners' own."""
    bounds = {
        name: bound for name, standing in standings.items() if (bound := standing.mean_bound) is not None
    }
    edges = [edge for standing in standings.values() for edge in standing.regret_range]
    low, high = regret_range(edges, bounds.values())
    trials = len(edges[0])
    shown = thinned(trials)
    x = shown + 1
    bands, lines = [], []
    for name, standing in standings.items():
        colour, group = colour_of(name), {"legendgroup": name}
        least, most = (edge[shown] for edge in standing.regret_range)
        bands.append(band(x, least, most, colour, **group))
        label = for_plotly(learner_label(name, standing, (labels or {}).get(name)))
        lines.append(line(x, standing.mean_regret[shown], label, colour, **marked(name, 10), **group))
        if name in bounds and bounds[name].min() < high:
            lines.append(
                line(
                    x,
                    bounds[name][shown],
                    f"Bound on {for_plotly(label_of(name))}",
                    colour,
                    "dash",
                    showlegend=False,
                    **group,
                )
            )
    if len(lines) > len(standings):
        lines.append(line([None], [None], "Bound, in the same colour", GREY, "dash"))
    drawn = figure(
        *bands,
        *lines,
        xaxis=trial_axis(trials),
        yaxis=axis("Regret so far", range=[low, high], hoverformat=".2f"),
        legend={"traceorder": "normal"},
        hoverlabel={"namelength": -1},
        hovermode="x unified",
        showlegend=True,
    )
    return Panel(panel, title, drawn, 330)


def rate_panel(curve: RateCurve, self_tuned: float | None) -> Panel:
    """`self_tuned` is the final regret of the learner that needs no rate."""
    name, colour = curve.learner, colour_of(curve.learner)
    bounded = curve.bound[np.isfinite(curve.bound)]
    lowest = [np.array([1.3 * bounded.min()])] if bounded.size else []
    low, high = regret_range([curve.regret, np.array([self_tuned or 0])], lowest)
    label = OFFERED[name].label + " (Monte Carlo estimate)" * (name == "perturbed_leader")
    traces = [line(curve.etas, curve.regret, label, colour, **marked(name))]
    if bounded.size:
        label = "Its bound" + f" (off the chart, {bounded.min():,.4g} at least)" * bool(bounded.min() > high)
        traces.append(line(curve.etas, curve.bound, label, colour, "dash"))
    if self_tuned is not None:
        level = [self_tuned] * len(curve.etas)
        traces.append(line(curve.etas, level, OFFERED["self_tuning"].label, colour_of("self_tuning"), "dot"))
    quiet: dict[str, Any] = {"showlegend": False, "hoverinfo": "skip"}
    words = {"text": ["", f" tuned: η = {curve.tuned_eta:.3g}"], "textposition": "bottom right"}
    traces.append(line([curve.tuned_eta] * 2, [low, high], "Tuned", GREY, mode="lines+text", **quiet) | words)
    drawn = figure(
        *traces,
        xaxis=axis("Learning rate, η", type="log", dtick="D2", minorloglabels="complete"),
        yaxis=axis("Regret after the last trial", range=[low, high], hoverformat=".2f"),
        hoverlabel={"namelength": -1},
        hovermode="x unified",
        showlegend=True,
    )
    return Panel("rates", "Final regret against the learning rate", drawn, 400)
