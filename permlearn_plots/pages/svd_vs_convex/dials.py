"""The two methods side by side on one error scale, each with its own dial."""

import math
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.spectral import spell
from permlearn_core.spectral.experiments import Comparison, in_hindsight, on_validation
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_core.spectral.experiments.judges import TruthJudge
from permlearn_plots.drawing.spelling import counted, spell_ranks
from permlearn_plots.drawing.style import GREY, RED, axis, colour_of, dots, figure, line, log_axis
from permlearn_plots.pages.svd_vs_convex.problems import choose_problem, describe_measure, learn_path
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, spell_point, spell_power, spell_tau, verdict
from permlearn_plots.player import Frame, Movie, Panel
from permlearn_plots.text import for_plotly
from permlearn_plots.views import Columns, Part, Player, Settings, Shown, Words, code_of, growing

_UPPER, _LOWER = 205, 170
_NO_POINTS = np.array([np.nan])
_SVD = (
    "**SVD** keeps the strongest singular values of the Hankel block $H$, the table of how often each string "
    "occurs. Its dial is the rank: a whole number of states."
)
_CONVEX = (
    r"**Convex** finds the model's matrices $B$ that minimise $\lVert HB - H_\Sigma \rVert^2 + \tau \lVert B "
    r"\rVert_*$: the misfit, plus a price on states. Its dial is the price $\tau$."
)
_CODE = """
for points in (svd, convex):
    best = experiments.in_hindsight(points)
    print(f"Least error {best.score.error:.4g} at rank {best.rank}")
"""


def side_by_side(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    paths = [learn_path(problem, method) for method in ("svd", "convex")]
    comparison, svd, convex = problem.value, list(paths[0].value), growing(paths[1])
    key = (problem.key, len(convex))
    left = Player(
        rank_movie(key, comparison, svd, convex), "rank", 'print(f"SVD: {svd[frame].score.error:.4g}")'
    )
    right = Player(
        tau_movie(problem.key, comparison, svd, convex),
        "tau",
        'print(f"Convex: {convex[-1 - frame].score.error:.4g}")',
    )
    best, chosen = ([choose(svd), choose(convex)] for choose in (in_hindsight, on_validation))
    caption = f"Both learn an automaton from the same {counted(len(comparison.training), 'string')}. "
    if len(convex) == len(comparison.taus):
        caption += f"With each dial at its best, {_outcome(*best)}."
    fair = (
        "Stars mark the best settings in hindsight, which takes knowing the errors. With the settings chosen "
        f"on validation data instead (the rings, where the dials start), {_outcome(*chosen)}."
    )
    parts: list[Part] = [
        Columns([[Words(_SVD, "caption"), left], [Words(_CONVEX, "caption"), right]]),
        Words(fair),
        describe_measure(comparison),
    ]
    readouts = {}
    for point in best:
        readouts[f"Best {point.method} error"] = f"{point.score.error:.4g}"
        readouts[f"Best {point.method} rank"] = str(point.rank)
    place = right.movie.count - 1 - settings.frame(right)
    for point in convex[place : place + 1]:  # The path may not have reached the tau on screen yet.
        readouts["Tau"] = f"{point.setting:.3g}"
        readouts |= {"Convex error": f"{point.score.error:.4g}", "Convex rank": str(point.rank)}
    tables = {"Models": lambda: points_table([*svd, *convex])}
    return Shown(parts, code_of(*paths) + _CODE, tables, readouts, caption, "comparison")


def points_table(points: Sequence[Point]) -> pd.DataFrame:
    return pd.DataFrame(map(Point.row, points)).dropna(axis="columns", how="all")


def _outcome(svd: Point, convex: Point) -> str:
    said = verdict(svd.score.error, convex.score.error)
    errors = ", ".join(
        f"{NAMES[own.method]} {own.score.error:.4g} at rank {own.rank}" for own in (svd, convex)
    )
    return f"**{said if said.startswith('SVD') else said.lower()}**. Their errors: {errors}"


def rank_movie(key: Hashable, comparison: Comparison, svd: Sequence[Point], convex: Sequence[Point]) -> Movie:
    """A frame for each of `svd`. `convex` may be unfinished."""
    spectrum, best = comparison.hankel.singular_values[: svd[-1].rank], in_hindsight(convex)
    places = np.arange(1, len(spectrum) + 1)

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for point in svd[start:stop]:
            kept = {
                f"data[{trace}].y": np.where(own, spectrum, np.nan)
                for trace, own in enumerate((places <= point.rank, places > point.rank))
            }
            share = (spectrum[: point.rank] ** 2).sum() / ((comparison.hankel.H**2).sum() or 1)
            yield Frame(
                f"Rank {point.rank}",
                {"svd error": {"cursor": point.rank}, "svd spectrum": kept, "svd values": _values(point)},
                readouts=_readouts(comparison, point, best)
                | {"States kept": str(point.rank), "Share of H kept": f"{share:.3%}"},
            )

    ranks = [point.rank for point in svd]
    by_rank = axis(
        "Rank (more states →)", type="linear", range=[0.5, ranks[-1] + 0.5], dtick=-(-ranks[-1] // 13)
    )
    dropped = dots(places, spectrum, "Dropped", {"color": GREY, "size": 7, "symbol": "circle-open"})
    rows = [
        [_error_panel("svd error", comparison, svd, convex, by_rank)],
        [
            spectrum_panel("svd spectrum", "svd", "Singular values of H", [spectrum], dropped),
            _values_panel("svd values", "svd", comparison),
        ],
    ]
    return Movie(key, rows, len(svd), frames, "Rank", svd.index(on_validation(svd)), speed=2)


def tau_movie(key: Hashable, comparison: Comparison, svd: Sequence[Point], convex: Sequence[Point]) -> Movie:
    """Frames run from small tau to large. `convex` runs the other way, and may be unfinished."""
    taus, best = comparison.taus, in_hindsight(svd)

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for place in range(len(taus) - 1 - start, len(taus) - 1 - stop, -1):
            point = convex[place] if place < len(convex) else None
            spectrum = np.append(_spectrum(point), np.nan)
            readouts = {"Convex, at this τ": "not computed yet"}
            if point and point.convergence:
                gap = (
                    f"{point.convergence.error:.1e}{'' if point.convergence.converged else ', not converged'}"
                )
                readouts = _readouts(comparison, point, best) | {
                    "Rank of B": str(point.rank),
                    "Duality gap": gap,
                }
            changes = {
                "error": {"cursor": taus[place]},
                "spectrum": {"data[0].x": np.arange(1, len(spectrum) + 1), "data[0].y": spectrum},
                "values": _values(point),
            }
            yield Frame(spell_tau(taus[place]), changes, readouts=readouts)

    rows = [
        [
            _error_panel(
                "error",
                comparison,
                convex,
                svd,
                tau_axis("τ, the price of a state (fewer states →)", taus[-1], taus[0]),
            )
        ],
        [
            spectrum_panel("spectrum", "convex", "Singular values of B", list(map(_spectrum, convex))),
            _values_panel("values", "convex", comparison),
        ],
    ]
    return Movie(key, rows, len(taus), frames, "Tau", len(taus) - 1 - convex.index(on_validation(convex)))


def tau_axis(title: str, low: float, high: float) -> dict[str, Any]:
    ends = math.ceil(math.log10(low)), math.floor(math.log10(high))
    powers = range(ends[0], ends[1] + 1, max((ends[1] - ends[0]) // 5, 1))
    return log_axis(title, low, high) | {
        "tickvals": [10.0**power for power in powers],
        "ticktext": list(map(spell_power, powers)),
    }


def _spectrum(point: Point | None) -> Floats:
    return np.zeros(0) if point is None or point.singular_values is None else point.singular_values


def _values(point: Point | None) -> dict[str, object]:
    learned = _NO_POINTS if point is None else point.score.learned
    return {
        "data[1].y": np.where(learned > 0, learned, np.nan),
        "data[2].y": np.where(learned < 0, -learned, np.nan),
    }


def _readouts(comparison: Comparison, point: Point, rival: Point) -> dict[str, str]:
    name, best = (
        ("SVD", "Best convex") if point.method == "svd" else ("convex", f"Best SVD, rank {rival.rank}")
    )
    readouts = {
        f"{comparison.judge.measure}: {name}": f"{point.score.error:.4g}",
        best: f"{rival.score.error:.4g}",
    }
    wrong = point.score.next_symbol_error
    return readouts if wrong is None else readouts | {"Next-symbol error": f"{wrong:.1%}"}


def _error_panel(
    name: str, comparison: Comparison, own: Sequence[Point], other: Sequence[Point], across: dict[str, Any]
) -> Panel:
    """Both methods' panels get the same scale, and each has the other's best as a level line."""
    method, rival, best = own[0].method, in_hindsight(other), in_hindsight(own)
    # A rank far too high can be wrong by any amount; the chart ends at the error of learning nothing.
    top = 1.2 * max(own[0].score.error, other[0].score.error, 1e-9)
    bottom = max(min(best.score.error, rival.score.error), 1e-6 * top)
    bottom /= max(top / bottom, 1.2) ** 0.1
    colour, ends = (
        colour_of(method),
        10 ** np.array(across["range"]) if across["type"] == "log" else across["range"],
    )

    def marked(points: Sequence[Point], label: str, marker: dict[str, Any]) -> dict[str, Any]:
        x, y = [point.setting for point in points], [point.score.error for point in points]
        hover = {"text": list(map(spell_point, points)), "hovertemplate": "%{text}: %{y:.4g}<extra></extra>"}
        return dots(x, y, label, {"color": colour} | marker, **hover)

    drawn = figure(
        marked(own, NAMES[method], {"size": 7 if method == "svd" else 4})
        | {"mode": "lines+markers", "line": {"color": colour, "width": 2.5}, "showlegend": False},
        marked([best], "Its best", {"symbol": "star", "size": 14}),
        marked(
            [on_validation(own)],
            "Chosen on validation data",
            {"symbol": "circle-open", "size": 19, "line": {"width": 2}},
        ),
        line(
            ends,
            [rival.score.error] * 2,
            f"{NAMES[rival.method]}'s best",
            colour_of(rival.method),
            "dash",
            hoverinfo="skip",
        ),
        xaxis=across,
        yaxis=log_axis(comparison.judge.measure, bottom, top),
    )
    hidden = [point.rank for point in own if point.score.error > top and method == "svd"]
    note = f"; above the chart: {spell_ranks(hidden)}" if hidden else ""
    return Panel(name, f"{NAMES[method]}'s error: lower is better{note}", drawn, _UPPER)


def spectrum_panel(
    name: str, method: str, title: str, spectra: Sequence[Floats], *more: dict[str, Any]
) -> Panel:
    values, most = np.concatenate(spectra), max(*map(len, spectra), 1)
    values = values[values > 0] if values.any() else np.ones(1)
    kept = dots(
        np.arange(1, most + 1),
        [None] * most,
        "Kept",
        {"color": colour_of(method), "size": 8 if most < 30 else 4},
    )
    drawn = figure(
        *(
            trace | {"hovertemplate": "no. %{x}: %{y:.3g}<extra>%{fullData.name}</extra>"}
            for trace in (kept, *more)
        ),
        xaxis=axis("A filled dot is a state", type="linear", range=[0.3, most + 0.7], dtick=-(-most // 5)),
        yaxis=log_axis("", values.min() / 1.5, values.max() * 1.5),
        showlegend=False,
    )
    return Panel(name, title, drawn, _LOWER, least_width=190)


def _values_panel(name: str, method: str, comparison: Comparison) -> Panel:
    truth = comparison.judge.truth
    known, subject = (
        ("True", "string") if isinstance(comparison.judge, TruthJudge) else ("Observed", "beginning")
    )
    shown = truth[truth > 0] if truth.any() else np.ones(1)
    low, high = shown.min() / 1.5, shown.max() * 1.5
    names = [for_plotly(spell(string)) for string in comparison.judge.strings]

    def values(label: str, marker: dict[str, Any], sign: str = "") -> dict[str, Any]:
        hover = f"<b>%{{text}}</b><br>{known.lower()} %{{x:.3g}}<br>learned {sign}%{{y:.3g}}<extra></extra>"
        return dots(truth, truth * np.nan, label, marker) | {"text": names, "hovertemplate": hover}

    drawn = figure(
        line([low, high], [low, high], "Equal", GREY, "dot", hoverinfo="skip"),
        values("Learned", {"color": colour_of(method), "size": 4}),
        values("Negative", {"color": RED, "size": 7, "symbol": "x"}, "−"),
        xaxis=log_axis(f"{known} probability", low, high),
        yaxis=log_axis("Learned", low / 10, high),
        showlegend=False,
    )
    return Panel(name, f"Each dot is a {subject}", drawn, _LOWER, least_width=190)
