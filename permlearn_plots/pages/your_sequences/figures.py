"""Figures of a sample of sequences, and of the models fitted to it."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from permlearn_core.spectral import METHODS, Curve, Fit, Sample, symbol_counts
from permlearn_plots.drawing.style import GREY, axis, colour_of, figure, line, tint
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, shortened

_MOST_SYMBOLS = 25
_MOST_PREDICTED = 8
_MOST_BINS = 40
_MOST_VALUES = 100
_SETTINGS = {
    "rank": axis("Rank", type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200]),
    "tau": axis("Tau", type="log"),
    "states": axis("States", type="log", tickvals=[2**power for power in range(9)]),
    "order": axis("Order", tickformat="d", dtick=1),
}
_MOST_ABOVE_BEST = 1.5


def sample_panels(sample: Sample) -> list[Panel]:
    counts = symbol_counts(sample).head(_MOST_SYMBOLS)
    leading = f"; the {len(counts)} most frequent" if len(counts) < len(sample.alphabet) else ""
    symbols = figure(
        _bars(counts, GREY, "%{customdata}: %{y:,}"),
        xaxis=_named_axis(counts),
        yaxis=axis("Count", tickformat=",d"),
        margin={"b": 20},
    )
    shortest, longest = int(sample.lengths.min()), int(sample.lengths.max())
    width = (longest - shortest) // _MOST_BINS + 1
    heights = np.bincount((sample.lengths - shortest) // width)
    middles = shortest + width * np.arange(len(heights)) + (width - 1) / 2
    lengths = figure(
        {"type": "bar", "x": middles, "y": heights, "marker": {"color": GREY}, "width": 0.9 * width},
        xaxis=axis("Length", range=[shortest - 2 * width, longest + 2 * width], tickformat=",d"),
        yaxis=axis("Sequences", tickformat=",d"),
    )
    span = f"{shortest:,} to {longest:,}" if shortest < longest else f"all {longest:,}"
    return [
        Panel("alphabet", f"Alphabet of {len(sample.alphabet):,}{leading}", symbols, 130, share=3),
        Panel("lengths", f"Lengths: {span}", lengths, 130, share=2),
    ]


def next_symbol_panel(probabilities: "pd.Series[float]", method: str, by: str) -> Panel:
    likeliest = probabilities.sort_values(ascending=False, kind="stable").head(_MOST_PREDICTED)
    drawn = figure(
        _bars(likeliest, colour_of(method), "%{customdata}: %{y:.3f}"),
        xaxis=_named_axis(likeliest),
        yaxis=axis("Probability", rangemode="tozero"),
        margin={"b": 20},
    )
    return Panel("next", f"{by}: what comes next", drawn, 150)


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
    drawn = figure(
        *traces,
        xaxis=xaxis,
        yaxis=axis("Validation perplexity", range=[least - margin, most + margin], hoverformat=".3f"),
        showlegend=len(curves) > 1,
        legend={"font": {"size": 10}, "title": {"text": "Basis", "side": "left"}},
    )
    return Panel(f"curves-{method}", f"{METHODS[method].label}: best at {setting} = {chosen:.3g}", drawn, 210)


def _bars(values: "pd.Series[int] | pd.Series[float]", colour: str, hover: str) -> dict[str, object]:
    return {
        "type": "bar",
        "y": values.to_numpy(dtype=float),
        "customdata": [for_plotly(shortened(symbol, 60)) for symbol in values.index],
        "marker": {"color": colour},
        "hovertemplate": f"{hover}<extra></extra>",
    }


def _named_axis(values: "pd.Series[int] | pd.Series[float]") -> dict[str, object]:
    """Ticks by place, since Plotly would take a symbol such as 007 for a number."""
    names = [for_plotly(shortened(symbol, 12)) for symbol in values.index]
    return {"type": "linear", "tickvals": list(range(len(names))), "ticktext": names, "zeroline": False}
