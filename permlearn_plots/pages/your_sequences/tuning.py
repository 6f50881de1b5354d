"""Figures of how each method's settings were chosen."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from permlearn_core.spectral import METHODS, Curve, Fit
from permlearn_plots.drawing.style import GREY, axis, colour_of, figure, line, tint
from permlearn_plots.player import Panel

_MOST_VALUES = 100
_SETTINGS = {
    "rank": axis("Rank", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200]),
    "tau": axis("Tau", type="log"),
    "states": axis("States", type="log", tickvals=[2**power for power in range(9)]),
    "order": axis("Order", tickformat="d", dtick=1),
}
_MOST_ABOVE_BEST = 1.5


def selection_rows(fits: Mapping[str, Fit]) -> list[list[Panel]]:
    """The spectrum, and each method's curve for the setting that matters most."""
    parts = {part.method: part for fitted in fits.values() for part in fitted.parts}
    single = {method: fitted for method, fitted in (parts | dict(fits)).items() if not fitted.parts}
    panels = [_spectrum_panel(fitted) for fitted in single.values() if fitted.spectrum is not None][:1]
    for method, fitted in single.items():
        if curves := [curve for curve in fitted.curves if curve.setting in _SETTINGS]:
            panels.append(_curves_panel(method, curves))
    return [row for row in (panels[:3], panels[3:]) if row]


def _spectrum_panel(fitted: Fit) -> Panel:
    values = np.asarray(fitted.spectrum)[:_MOST_VALUES]
    values = values[values > 1e-12 * values.max()]
    trace = line(
        np.arange(len(values)) + 1, values, "Singular value", GREY, mode="markers", marker={"size": 4}
    )
    ticks = {"dtick": "D2", "minorloglabels": "complete"} if values.max() < 1e3 * values.min() else {}
    drawn = figure(trace, xaxis=axis("Index"), yaxis=axis("Singular value", type="log", **ticks))
    return Panel("spectrum", "Spectrum of the Hankel block", drawn, 210)


def _curves_panel(method: str, curves: Sequence[Curve]) -> Panel:
    colour, setting = colour_of(method), curves[0].setting
    traces = [
        line(
            curve.values,
            curve.perplexities,
            curve.label.removeprefix("basis of "),
            tint(colour, 0.3 + 0.7 * place / len(curves)),
            mode="lines+markers",
        )
        for place, curve in enumerate(curves, 1)
    ]
    scores = np.concatenate([curve.perplexities for curve in curves])
    # Hopeless settings would flatten the part of the curve where the choice is made.
    least, most = scores.min(), min(scores.max(), _MOST_ABOVE_BEST * scores.min())
    margin = 0.08 * (most - least) + 1e-3
    values = np.concatenate([curve.values for curve in curves])
    chosen, xaxis = values[scores.argmin()], _SETTINGS[setting]
    if setting == "tau":
        # The path spans many decades, most of them above the chart.
        shown = values[scores <= most]
        low, high = np.log10([shown.min() / 4, shown.max() * 4])
        xaxis = xaxis | {"range": [low, high], "dtick": math.ceil((high - low) / 5)}
    by_basis = curves[0].label.startswith("basis of ")
    drawn = figure(
        *traces,
        xaxis=xaxis,
        yaxis=axis("Validation perplexity", range=[least - margin, most + margin], hoverformat=".3f"),
        showlegend=len(curves) > 1,
        legend={"font": {"size": 10}, "title": {"text": "Basis" if by_basis else "", "side": "left"}},
    )
    return Panel(f"curves-{method}", f"{METHODS[method].label}: best at {setting} = {chosen:.3g}", drawn, 210)
