"""SVD against the convex relaxation over many targets, sample sizes and ranks, and beside the baselines."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from permlearn_core.spectral.experiments.baselines import Entry
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_core.spectral.experiments.sweeps import BestErrors
from permlearn_plots.drawing.style import BLUE, GREY, axis, band, colour_of, dots, figure, line, log_axis
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, spell_point
from permlearn_plots.player import Panel

_SYMBOLS = {"svd": "diamond", "convex": "circle", "descent": "square", "em": "square"}


def target_panels(results: Sequence[BestErrors]) -> list[Panel]:
    """Each point's `customdata` is its place in `results`."""
    x = [result.least_singular_value for result in results]
    about = [
        f"seed {each.setup.seed}: {each.setup.states} states, {each.setup.symbols} symbols"
        for each in results
    ]
    shared = {
        "customdata": list(range(len(results))),
        "text": about,
        "hovertemplate": "%{text}<br>%{y:.4f}<br>Click to open this target",
    }
    x_axis = log_axis("The target's faintest state (least singular value of H)", min(x) / 1.5, max(x) * 1.5)
    errors = [
        dots(x, [each.hindsight[method] for each in results], NAMES[method], marker_of(method), **shared)
        for method in ("svd", "convex")
    ]
    blue = {"color": BLUE, "size": 9}
    leads = [
        dots(
            x,
            [each.hindsight["svd"] - each.hindsight["convex"] for each in results],
            "Chosen in hindsight",
            blue,
            **shared,
        ),
        dots(
            x,
            [each.validation["svd"] - each.validation["convex"] for each in results],
            "Chosen on validation data",
            blue | {"symbol": "circle-open"},
            **shared,
        ),
    ]
    lead_axis = axis("SVD error − convex error", zerolinecolor=GREY, rangemode="tozero")
    return [
        Panel(
            "errors",
            "Each target's least error",
            figure(*errors, xaxis=x_axis, yaxis=axis("L1 error", rangemode="tozero")),
            420,
        ),
        Panel(
            "leads",
            "The difference: above 0, convex wins",
            figure(*leads, xaxis=x_axis, yaxis=lead_axis),
            420,
        ),
    ]


def size_panel(results: Sequence[BestErrors]) -> Panel:
    sizes = sorted({result.setup.size for result in results})
    groups = [[result for result in results if result.setup.size == size] for size in sizes]
    errors = [
        max(error, 1e-9)
        for each in results
        for error in (*each.hindsight.values(), *each.validation.values())
    ]
    traces = []
    for method in ("svd", "convex"):
        colour = colour_of(method)
        best = [[result.hindsight[method] for result in group] for group in groups]
        chosen = [np.mean([result.validation[method] for result in group]) for group in groups]
        traces += [
            band(sizes, list(map(min, best)), list(map(max, best)), colour),
            line(
                sizes,
                list(map(np.mean, best)),
                f"{NAMES[method]}, in hindsight",
                colour,
                mode="lines+markers",
                marker=marker_of(method),
            ),
            line(sizes, chosen, f"{NAMES[method]}, on validation data", colour, "dash"),
        ]
    drawn = figure(
        *traces,
        xaxis=log_axis("Strings in the sample", sizes[0] / 1.2, sizes[-1] * 1.2),
        yaxis=log_axis("L1 error", min(errors) / 1.2, max(errors) * 1.2) | {"hoverformat": ".4f"},
        hovermode="x unified",
    )
    return Panel("sizes", "Error against sample size: the mean, and the range over the samples", drawn, 440)


def loss_panels(points: Mapping[str, Sequence[Point]], measure: str) -> list[Panel]:
    """The same models twice, by what they minimise and by what matters."""

    def curves(values: Mapping[str, list[float]]) -> list[dict[str, Any]]:
        return [
            line(
                [point.rank for point in points[method]],
                y,
                NAMES[method],
                colour_of(method),
                mode="lines+markers",
            )
            | {
                "marker": marker_of(method),
                "text": [spell_point(point) for point in points[method]],
                "hovertemplate": "%{text}: %{y:.4g}",
            }
            for method, y in values.items()
        ]

    losses = {method: [point.local_loss for point in path] for method, path in points.items()}
    errors = {method: [point.score.error for point in path] for method, path in points.items()}
    every_loss = np.concatenate(list(losses.values()))
    largest = every_loss.max() or 1.0
    # At full rank the loss is 0 but for rounding, which would stretch the axis over thirty decades.
    loss_axis = log_axis(
        "Local loss", every_loss.min(where=every_loss > 1e-12 * largest, initial=largest) / 2, 2 * largest
    )
    least = max(min(map(min, errors.values())), 1e-9)
    error_axis = log_axis(measure, least / 1.2, 3 * max(errors["svd"][0], least))
    rank_axis = axis("States (for convex, the rank of B as τ falls)")
    return [
        Panel(
            "losses",
            "What the methods minimise",
            figure(*curves(losses), xaxis=rank_axis, yaxis=loss_axis),
            420,
        ),
        Panel("errors", "What matters", figure(*curves(errors), xaxis=rank_axis, yaxis=error_axis), 420),
    ]


def baseline_panels(entries: Sequence[Entry], measure: str) -> list[Panel]:
    def bars(name: str, title: str, values: list[float], unit: str) -> Panel:
        trace = {
            "type": "bar",
            "x": [NAMES[entry.method] for entry in entries],
            "y": values,
            "marker": {"color": [colour_of(entry.method) for entry in entries]},
            "texttemplate": "%{y:.3~g}",
            "textposition": "outside",
            "hovertemplate": "%{x}: %{y:.4g}<extra></extra>",
        }
        return Panel(
            name,
            title,
            figure(trace, xaxis=axis("Method"), yaxis=axis(unit, range=[0, 1.12 * max(values)])),
            340,
        )

    return [
        bars("errors", "Error: lower is better", [entry.error for entry in entries], measure),
        bars(
            "seconds",
            "Run time here, choice of settings included",
            [entry.seconds for entry in entries],
            "Seconds",
        ),
    ]


def marker_of(method: str) -> dict[str, Any]:
    return {"color": colour_of(method), "symbol": _SYMBOLS[method], "size": 8}
