"""Regret so far, against its bound."""

from collections.abc import Iterable

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations import Run
from permlearn_plots.drawing.style import axis, figure, line, thinned
from permlearn_plots.player import Panel

_MOST_HEADROOM = 5


def regret_range(regrets: Iterable[Floats], bounds: Iterable[Floats]) -> tuple[float, float]:
    """A y range that takes in each bound unless it is so far above the data as to flatten it."""
    values = np.concatenate([[0.0], *regrets])
    low, high = float(values.min()), float(values.max())
    span = max(high - low, 0.5)
    near = [float(bound.max()) for bound in bounds if bound.max() <= high + (_MOST_HEADROOM - 1) * span]
    top = max(low + 1.15 * span, *near, high)
    return low - 0.03 * (top - low), top + 0.04 * (top - low)


def trial_axis(trials: int, first: float = 0.5) -> dict[str, object]:
    every = {"dtick": 1} if trials <= 10 else {}
    return axis("Trial", range=[first, trials + 0.5], exponentformat="none", **every)


def regret_panel(run: Run, colour: str, height: int) -> Panel:
    shown = thinned(len(run))
    few = {"mode": "lines+markers"} if len(run) <= 20 else {}
    name = "Regret (estimate)" if run.estimated else "Regret"
    traces = [line(shown + 1, run.regret[shown], name, colour, **few)]
    low, high = regret_range([run.regret], [] if run.bound is None else [run.bound])
    if run.bound is not None:
        label = "Bound" if run.bound[-1] <= high else "Bound (off the chart)"
        traces.append(line(shown + 1, run.bound[shown], label, colour, "dash", **few))
    drawn = figure(
        *traces,
        xaxis=trial_axis(len(run)),
        yaxis=axis("Regret", range=[low, high], hoverformat=".2f"),
        hovermode="x unified",
        showlegend=True,
        margin={"t": 22, "b": 36},
    )
    rival = {"permutation": "order" if run.shape.is_square else "assignment", "mapping": "mapping"}
    return Panel("regret", f"Regret: loss beyond the best {rival[run.comparator]}", drawn, height)
