"""Figures of a data set's best order: the final weights, the learners' losses, and drift."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.permutations import Consensus, Drift
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.style import GREY, OLIVE, axis, colour_of, figure
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, shortened

_MOST_LINES = 6


def weights_panel(found: Consensus, weights: Floats, learner: str) -> Panel:
    rows = np.argsort(found.best)[: matrices.MOST_DRAWN]
    names, shown = found.order[: len(rows)], weights[rows, : len(rows)]
    trace = matrices.heatmap(
        matrices.weight_colours(len(weights)),
        shown,
        text=[[for_plotly(shortened(name, 40))] * len(rows) for name in names],
        hovertemplate="%{text} at position %{x}: %{z:.3f}<extra></extra>",
        **matrices.colour_bar(),
    )
    drawn = figure(trace, xaxis=matrices.position_axis(len(rows)), yaxis=matrices.item_axis(names))
    cropped = f" (the leading {len(rows)} items and positions)" if len(rows) < len(weights) else ""
    return Panel("weights", f"{learner}: final position weights{cropped}", drawn, 330)


def standings_panel(standings: pd.DataFrame, learners: Sequence[str]) -> Panel:
    """`standings` starts with the best order and the mean-rank order."""
    excess = standings["above best order"].to_numpy()[1:]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": excess,
        "y": standings["method"].tolist()[1:],
        "marker": {"color": [OLIVE, *map(colour_of, learners)]},
        "hovertemplate": "%{y}: %{x:,.2f}<extra></extra>",
    }
    mean_rank = {"type": "line", "x0": excess[0], "x1": excess[0], "yref": "paper", "y0": 0, "y1": 1}
    drawn = figure(
        bars,
        xaxis=axis("Total expected loss, less the best order's"),
        yaxis={"autorange": "reversed"},
        shapes=[{**mean_rank, "line": {"color": GREY, "dash": "dot", "width": 1}}],
    )
    return Panel("standings", "Loss above the best order", drawn, 250)


def drift_panel(drift: Drift) -> Panel:
    middles = [(first + 1 + last) / 2 for first, last in pairwise(drift.edges)]
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "x": middles,
            "y": drift.positions[:, item],
            "name": for_plotly(shortened(drift.items[item], 24)),
        }
        for item in drift.movers[:_MOST_LINES].tolist()
    ]
    drawn = figure(
        *lines,
        xaxis=axis("Trial at the middle of the period", range=[0, int(drift.edges[-1]) + 1]),
        yaxis=axis("Mean position", autorange="reversed", hoverformat=".1f"),
        legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top"},
        hovermode="x unified",
    )
    some = f" of the {_MOST_LINES} items that moved most" if len(drift.items) > _MOST_LINES else ""
    return Panel("drift", f"Mean position{some}, by period", drawn, 250)
