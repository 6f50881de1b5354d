"""The proof of the regret bound as a movie: relative entropy is a budget that each trial draws on."""

import math
from collections.abc import Hashable, Iterator
from typing import Any

import numpy as np

from permlearn_core.permutations import EntropyProgress
from permlearn_core.permutations.matrices import cost_of
from permlearn_plots.drawing.regret import trial_axis
from permlearn_plots.drawing.style import BLUE, GREEN, GREY, ORANGE, SKY, axis, figure, line, thinned
from permlearn_plots.player import Frame, Movie, Panel, stoppable

_OPENING_TRIAL = 4
_HEIGHT = 190


def proof_movie(key: Hashable, progress: EntropyProgress) -> Movie:
    run, eta = progress.run, progress.run.learner.eta or 0.0

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for trial in run.trials(first, stop):
            t = trial.t
            promised, multiplied, balanced = parts = [
                float(part[t]) for part in (progress.lower_bound, progress.multiplication, progress.balancing)
            ]
            readouts = {
                "D(U, W) before": f"{progress.divergence[t]:.4f}",
                "− multiplication's part": f"{multiplied:z.4f}",
                "− balancing's part": f"{balanced:z.4f}",
                "= D(U, W) after": f"{progress.divergence[t + 1]:z.4f}",
            }
            caption = (
                "D(U, W) is how far the learner's W is from U, the best permutation. At the rate η, the "
                "lemma promises that it falls by at least "
                f"(1 − exp(−η)) W·L − η U·L = {-math.expm1(-eta):.4g} × {trial.expected_loss:.4g} "
                f"− {eta:.4g} × {cost_of(run.best_permutation, trial.loss):.4g} = {promised:z.4f}. "
                f"Multiplying makes {multiplied:z.4f}; balancing, which never loses, adds {balanced:z.4f}."
            )
            bars = [*parts, multiplied + balanced]
            changes: dict[str, dict[str, Any]] = {
                "divergence": {"cursor": t + 1},
                "parts": {"cursor": t + 1},
                "trial": {"data[0].x": np.array(bars), "data[0].text": [f"{bar:z.4f}" for bar in bars]},
            }
            yield Frame(f"Trial {t + 1:,} of {len(run):,}", changes, caption, readouts)

    rows = [[_divergence_panel(progress), _trial_panel(progress)], [_parts_panel(progress)]]
    return Movie(key, rows, len(run), stoppable(frames), "Trial", _OPENING_TRIAL)


def _divergence_panel(progress: EntropyProgress) -> Panel:
    shown = thinned(len(progress.divergence))
    drawn = figure(
        line(shown, progress.divergence[shown], "D(U, W)", BLUE),
        xaxis=trial_axis(len(progress.total), 0),
        yaxis=axis("D(U, W)", rangemode="tozero", hoverformat=".4f"),
        hovermode="x unified",
    )
    title = f"Relative entropy starts at n ln n = {progress.divergence[0]:.4g} and cannot go below 0"
    return Panel("divergence", title, drawn, _HEIGHT, share=1.2)


def _trial_panel(progress: EntropyProgress) -> Panel:
    every = np.concatenate(
        [[0], progress.lower_bound, progress.multiplication, progress.balancing, progress.total]
    )
    room = 0.25 * max(float(np.ptp(every)), 1e-3)
    bars = {
        "type": "bar",
        "orientation": "h",
        "y": ["Promised", "Multiplication", "Balancing", "Both"],
        "x": [],
        "marker": {"color": [GREY, SKY, ORANGE, GREEN]},
        "textposition": "outside",
        "hoverinfo": "skip",
    }
    drawn = figure(
        bars,
        xaxis=axis("Fall in D(U, W)", range=[every.min() - room, every.max() + room], zerolinecolor=GREY),
        yaxis={"type": "category", "range": [3.5, -0.5]},
    )
    return Panel("trial", "This trial's progress", drawn, _HEIGHT)


def _parts_panel(progress: EntropyProgress) -> Panel:
    trials = len(progress.total)
    shown = thinned(trials)
    bar = {"type": "bar", "x": shown + 1}
    promise = {"color": GREY, "symbol": "diamond", "size": 6 if trials <= 200 else 3}
    drawn = figure(
        bar | {"y": progress.multiplication[shown], "name": "Multiplication", "marker": {"color": SKY}},
        bar | {"y": progress.balancing[shown], "name": "Balancing", "marker": {"color": ORANGE}},
        line(
            shown + 1,
            progress.lower_bound[shown],
            "Promised by the lemma",
            GREY,
            mode="markers",
            marker=promise,
        ),
        xaxis=trial_axis(trials),
        yaxis=axis("Fall in D(U, W)", hoverformat=".4f"),
        barmode="relative",
        legend={"traceorder": "normal"},
        hovermode="x unified",
        showlegend=True,
    )
    title = (
        "Each trial's progress"
        if len(shown) == trials
        else f"Progress in {len(shown):,} evenly spaced trials"
    )
    return Panel("parts", title, drawn, _HEIGHT + 10)
