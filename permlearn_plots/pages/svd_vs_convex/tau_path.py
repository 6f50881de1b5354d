"""The tau path as a movie: error against tau, the singular values of B, and learned against true values."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.spectral import spell
from permlearn_core.spectral.experiments.comparison import Comparison, Point, in_hindsight, on_validation
from permlearn_plots.drawing.spelling import spell_ranks
from permlearn_plots.drawing.style import GREY, RED, axis, colour_of, dots, figure, line, log_axis, tint
from permlearn_plots.player import Frame, Movie, Panel
from permlearn_plots.text import for_plotly

SVD, CONVEX = colour_of("svd"), colour_of("convex")
_NO_POINTS = np.array([np.nan])


def tau_movie(key: Hashable, comparison: Comparison, svd: Sequence[Point], convex: Sequence[Point]) -> Movie:
    """Frames run from small tau to large. `convex` runs the other way, and may be unfinished."""
    taus, best_svd, measure = comparison.taus, in_hindsight(svd), comparison.judge.measure

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for place in range(len(taus) - 1 - start, len(taus) - 1 - stop, -1):
            point = convex[place] if place < len(convex) else None
            yield Frame(
                f"Tau = {taus[place]:.3g}",
                _changes(taus[place], point),
                "",
                _readouts(measure, point, best_svd),
            )

    rows = [
        [_error_panel(comparison, svd, convex)],
        [_spectrum_panel(convex), _values_panel(comparison, best_svd)],
    ]
    chosen = len(taus) - 1 - convex.index(on_validation(convex))
    return Movie(key, rows, len(taus), frames, "Tau", chosen)


def _changes(tau: float, point: Point | None) -> dict[str, dict[str, object]]:
    spectrum = (
        _NO_POINTS
        if point is None or point.singular_values is None
        else np.append(point.singular_values, np.nan)
    )
    learned = _NO_POINTS if point is None else point.score.learned
    return {
        "error": {"cursor": tau},
        "spectrum": {"data[0].x": np.arange(1, len(spectrum) + 1), "data[0].y": spectrum},
        "values": {
            "data[2].y": np.where(learned > 0, learned, np.nan),
            "data[3].y": np.where(learned < 0, -learned, np.nan),
        },
    }


def _readouts(measure: str, point: Point | None, best_svd: Point) -> dict[str, str]:
    if point is None or point.convergence is None:
        return {"Convex, at this tau": "not computed yet"}
    readouts = {
        f"{measure}: convex": f"{point.score.error:.4g}",
        f"Best SVD, rank {best_svd.rank}": f"{best_svd.score.error:.4g}",
    }
    if point.score.next_symbol_error is not None:
        readouts["Next-symbol error"] = (
            f"{point.score.next_symbol_error:.1%} (SVD {best_svd.score.next_symbol_error:.1%})"
        )
    verdict = "" if point.convergence.converged else ", not converged"
    return readouts | {"Rank of B": str(point.rank), "Duality gap": f"{point.convergence.error:.1e}{verdict}"}


def _error_panel(comparison: Comparison, svd: Sequence[Point], convex: Sequence[Point]) -> Panel:
    taus, best = comparison.taus, in_hindsight(svd)
    errors = [point.score.error for point in convex]
    # A rank far too high can be wrong by any amount; the chart ends at the error of learning nothing.
    top = 1.2 * max(errors[0], svd[0].score.error)
    bottom = max(min(best.score.error, *errors), 1e-6 * top)
    bottom /= max(top / bottom, 1.2) ** 0.08
    traces = []
    for place, point in enumerate(svd):
        # Each label has a place of its own along its line, since good ranks lie close together.
        xs = [taus[-1], float(taus[0] * (taus[-1] / taus[0]) ** (0.04 + 0.85 * place / len(svd))), taus[0]]
        style = {"color": SVD, "width": 2.5} if point is best else {"color": tint(SVD, 0.55), "width": 1}
        traces.append(
            line(xs, [point.score.error] * 3, "SVD, at each numbered rank", SVD, legendgroup="svd")
            | {"line": style, "showlegend": point is best, "mode": "lines+markers+text"}
            | {
                "text": ["", str(point.rank), ""],
                "textfont": {"color": "black", "size": 11},
                "marker": {"color": SVD, "size": [0, 16, 0], "opacity": 1, "line": {"width": 0}},
                "hovertemplate": f"SVD rank {point.rank}: %{{y:.4g}}<extra></extra>",
            }
        )
    hover = "tau %{x:.3g}: %{y:.4g}, rank %{text}<extra></extra>"
    ranks = [point.rank for point in convex]
    traces.append(line(taus[: len(convex)], errors, "Convex", CONVEX, text=ranks, hovertemplate=hover))
    for name, choose, symbol in (
        ("Best in hindsight", in_hindsight, "star"),
        ("Chosen on validation data", on_validation, "circle-open"),
    ):
        chosen = [choose(convex), choose(svd)]
        marker = {
            "symbol": symbol,
            "size": 11 if symbol == "star" else 17,
            "color": [CONVEX, SVD],
            "line": {"width": 2 * (symbol != "star")},
        }
        traces.append(
            dots([chosen[0].setting, taus[-2]], [point.score.error for point in chosen], name, marker)
            | {
                "text": [f"tau {chosen[0].setting:.3g}", f"rank {chosen[1].rank}"],
                "hovertemplate": "%{text}: %{y:.4g}",
                "cliponaxis": False,
            }
        )
    drawn = figure(
        *traces,
        xaxis=log_axis("Tau (larger regularises more)", taus[-1], taus[0]),
        yaxis=log_axis(comparison.judge.measure, bottom, top) | {"showgrid": False},
    )
    hidden = [point.rank for point in svd if point.score.error > top]
    note = f" (above the chart: SVD at {spell_ranks(hidden)})" if hidden else ""
    return Panel("error", f"{comparison.judge.measure} against tau{note}", drawn, height=265)


def _spectrum_panel(convex: Sequence[Point]) -> Panel:
    spectra = [point.singular_values for point in convex if point.singular_values is not None]
    values = np.concatenate([[1.0], *spectra])
    most = max(point.rank for point in convex) or 1
    drawn = figure(
        dots([1], [None], "B", {"color": CONVEX, "size": 8 if most < 30 else 5})
        | {"hovertemplate": "no. %{x}: %{y:.3g}<extra></extra>"},
        xaxis=axis(
            "Place; those not shown are exactly 0",
            type="linear",
            range=[0.5, most + 0.5],
            dtick=-(-most // 10),
        ),
        yaxis=log_axis("Singular value", values.min() / 1.5, values.max() * 1.5),
        showlegend=False,
    )
    return Panel("spectrum", "Singular values of B", drawn, height=200)


def _values_panel(comparison: Comparison, best_svd: Point) -> Panel:
    truth = comparison.judge.truth
    known = "True" if comparison.judge.measure == "L1 error" else "Observed"
    shown = truth[truth > 0] if truth.any() else np.ones(1)
    low, high = shown.min() / 1.5, shown.max() * 1.5
    names = [for_plotly(spell(string)) for string in comparison.judge.strings]

    def values(y: Floats, name: str, marker: dict[str, Any], sign: str = "") -> dict[str, Any]:
        hover = f"<b>%{{text}}</b><br>{known.lower()} %{{x:.3g}}<br>learned {sign}%{{y:.3g}}"
        return dots(truth, y, name, marker) | {"text": names, "hovertemplate": hover}

    drawn = figure(
        line([low, high], [low, high], "Equal", GREY, "dot", showlegend=False, hoverinfo="skip"),
        values(best_svd.score.learned, "Best SVD", {"color": SVD, "size": 6, "symbol": "diamond-open"}),
        values(truth * np.nan, "Convex", {"color": CONVEX, "size": 5}),
        values(truth * np.nan, "Convex, negative", {"color": RED, "size": 7, "symbol": "x"}, "−"),
        xaxis=log_axis(f"{known} probability", low, high),
        yaxis=log_axis("Learned", low / 10, high),
    )
    subject = "likeliest strings" if known == "True" else "commonest beginnings of held-out sequences"
    return Panel("values", f"The {len(truth)} {subject}", drawn, height=200)
