"""Sweeps over bases: how often random cuts are complete, and the error against the size of the basis."""

from collections.abc import Sequence

import numpy as np

from permlearn_core.spectral.experiments.basis_size import TRADEOFF_BASES, TRADEOFF_SAMPLES, BasisTried
from permlearn_core.spectral.experiments.completeness import CUTS, CutsTried
from permlearn_plots.drawing.style import BLUE, GREEN, PURPLE, SKY, axis, band, figure, line, log_axis
from permlearn_plots.player import Panel

_HEIGHT = 400
_DRAWN_ERRORS = (1e-6, 10)


def cuts_panel(results: Sequence[CutsTried]) -> Panel:
    cuts = np.array([result.cuts for result in results])
    low, high = np.array([result.interval for result in results]).T
    hovers = [
        f"{result.cuts} cuts: {result.complete} of {result.tries} complete"
        f"<br>mean rank {result.mean_rank:.2f}"
        for result in results
    ]
    drawn = figure(
        band(cuts, low, high, BLUE),
        line(cuts, [result.chance for result in results], "Complete", BLUE, text=hovers)
        | {"mode": "lines+markers", "hovertemplate": "%{text}<extra></extra>"},
        xaxis=axis("Random cuts", range=[-0.5, CUTS[-1] + 0.5]),
        yaxis=axis("Share of bases that are complete", range=[-0.03, 1.03], tickformat=".0%"),
        showlegend=False,
    )
    return Panel("cuts", "The chance of a complete basis, with its 95% interval", drawn, _HEIGHT)


def tradeoff_panel(results: Sequence[BasisTried]) -> Panel:
    strings = np.array([result.strings for result in results])
    symbols = ["circle" if result.complete else "circle-open" for result in results]
    traces, drawn_errors = [], []
    for size, colour in zip(TRADEOFF_SAMPLES, (SKY, GREEN, PURPLE), strict=True):
        errors = np.clip([result.errors[size] for result in results], *_DRAWN_ERRORS)
        medians = np.clip([result.median(size) for result in results], *_DRAWN_ERRORS)
        hovers = [
            f"basis of {result.strings}, {'complete' if result.complete else 'incomplete'}<br>"
            f"median error {result.median(size):.3g}"
            for result in results
        ]
        traces += [
            band(strings, errors.min(axis=1), errors.max(axis=1), colour),
            line(strings, medians, f"A sample of {size:,}", colour, text=hovers, hovertemplate="%{text}")
            | {"mode": "lines+markers", "marker": {"symbol": symbols, "size": 9}},
        ]
        drawn_errors.append(errors)
    drawn = figure(
        *traces,
        xaxis=log_axis(
            "Strings in the basis; a hollow point is an incomplete one", 0.9, TRADEOFF_BASES[-1] * 1.1
        ),
        yaxis=log_axis("L1 error", np.min(drawn_errors) / 1.3, np.max(drawn_errors) * 1.3),
    )
    return Panel("tradeoff", f"Median and range of the error, drawn up to {_DRAWN_ERRORS[1]}", drawn, _HEIGHT)
