"""The SVD method against the convex relaxation."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

import pandas as pd

from permlearn_core.progress import Report, reported
from permlearn_core.spectral import experiments
from permlearn_core.spectral.experiments import Comparison, Setup, in_hindsight, on_validation
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_core.spectral.experiments.judges import TruthJudge
from permlearn_core.spectral.experiments.sweeps import Contest, contest
from permlearn_plots.drawing.spelling import spell_ranks
from permlearn_plots.glossary import explain
from permlearn_plots.pages.svd_vs_convex import contests as figures
from permlearn_plots.pages.svd_vs_convex.contests import NAMES
from permlearn_plots.pages.svd_vs_convex.problems import choose_problem, choose_setup, limited, memory_for
from permlearn_plots.pages.svd_vs_convex.tau_path import tau_movie
from permlearn_plots.views import (
    Derived,
    Figures,
    Listing,
    Page,
    Part,
    Player,
    Settings,
    Shown,
    View,
    Words,
    derive,
    finished,
    growing,
)

_REPEATS_HELP = explain("Sample", "Errors are means over this many samples.")

_TAU_CODE = """
for points in (list(comparison.svd_points()), list(comparison.convex_points())):
    best = experiments.in_hindsight(points)
    print(f"{best.score.error:.4g} at rank {best.rank}")
"""
_LOSS_CODE = """
for points in (comparison.svd_points(), comparison.descent_points(), comparison.convex_points()):
    print(f"{experiments.in_hindsight(points).score.error:.4g}")
"""
_BASELINE_CODE = """
for method in experiments.ENTRANTS:
    print(f"{experiments.enter(comparison, method).error:.4g}")
"""


def tau_path(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    points = {"svd": list(_path(problem, "svd").value), "convex": growing(_path(problem, "convex"))}
    choices = [
        f"**{name}:** "
        + "; ".join(
            f"{NAMES[best.method]} {best.score.error:.4g} at rank {best.rank}"
            for best in map(choose, points.values())
        )
        + "."
        for name, choose in (
            ("Best in hindsight", in_hindsight),
            ("Chosen on validation data", on_validation),
        )
    ]
    movie = tau_movie(problem.key, problem.value, points["svd"], points["convex"])
    player = Player(movie, "tau")
    parts: list[Part] = [player, Words(" ".join(choices)), _explain_measure(problem.value)]
    readouts = _tau_readouts(points, movie.count - 1 - settings.frame(player))
    return Shown(parts, problem.code + _TAU_CODE, {"Models": partial(_points_table, points)}, readouts)


def _tau_readouts(points: dict[str, list[Point]], place: int) -> dict[str, str]:
    """`place` is that of the tau on screen, on a path that may not have reached it yet."""
    readouts: dict[str, str] = {}
    for method, path in points.items():
        best = in_hindsight(path)
        readouts |= {f"Best {method} error": f"{best.score.error:.4g}", f"Best {method} rank": str(best.rank)}
    for point in points["convex"][place : place + 1]:
        readouts["Tau"] = f"{point.setting:.3g}"
        readouts |= {"Convex error": f"{point.score.error:.4g}", "Convex rank": str(point.rank)}
    return readouts


def local_loss(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    points = {method: list(_path(problem, method).value) for method in ("svd", "convex")}
    points["descent"] = growing(_path(problem, "descent"))
    pairs = list(zip(points["svd"], points["descent"], strict=False))
    moved = [(before, after) for before, after in pairs if after.convergence and after.convergence.steps]
    lower_loss = sum(after.local_loss < before.local_loss for before, after in moved)
    lower_error = sum(after.score.error < before.score.error for before, after in moved)
    least = ", ".join(
        f"{NAMES[method]} {in_hindsight(path).score.error:.4g}" for method, path in points.items()
    )
    finding = (
        f"Descending from the SVD solution lowered the local loss at {lower_loss} of {len(pairs)} ranks, and "
        f"the error at {lower_error or 'none'} of them. The least errors are: {least}."
    )
    caption = (
        "SVD and descent are measured on their own V, a column for each state; the relaxation takes V = I."
    )
    if stopped := [
        point.rank for point in points["descent"] if point.convergence and not point.convergence.converged
    ]:
        caption = f"Joint descent had not converged when it stopped at {spell_ranks(stopped)}. {caption}"
    panels = figures.loss_panels(points, problem.value.judge.measure)
    parts: list[Part] = [Figures("losses", [panels]), Words(finding), Words(caption, "caption")]
    return Shown(parts, problem.code + _LOSS_CODE, {"Models": partial(_points_table, points)})


def _path(problem: Derived[Comparison], method: str) -> Derived[Iterator[Point]]:
    return derive(_learn_path, problem, method, label=f"Learning by {NAMES[method]}")


def _learn_path(comparison: Comparison, method: str, progress: Report | None) -> Iterator[Point]:
    paths = {
        "svd": comparison.svd_points,
        "convex": comparison.convex_points,
        "descent": comparison.descent_points,
    }
    return reported(
        paths[method](), len(comparison.taus if method == "convex" else comparison.ranks), progress
    )


def baselines(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    entries = finished(
        [derive(experiments.enter, problem, method) for method in experiments.ENTRANTS], "Methods"
    )
    measure = problem.value.judge.measure
    table = pd.DataFrame(
        {
            "Method": NAMES[entry.method],
            measure: f"{entry.error:.4g}",
            "Seconds": f"{entry.seconds:.2f}",
            "Chosen on held-out data": ", ".join(
                f"{name} {value:.3g}" if isinstance(value, float) else f"{name} {value}"
                for name, value in entry.settings.items()
            ),
            "Its last solver run": str(entry.convergence or "direct"),
        }
        for entry in entries
    )
    panels = figures.baseline_panels(entries, measure)
    parts: list[Part] = [
        Figures("baselines", [panels]),
        Listing(table, brief=True),
        _explain_measure(problem.value),
    ]
    return Shown(parts, problem.code + _BASELINE_CODE, {"Methods": lambda: table})


def targets(settings: Settings) -> Shown:
    shapes = {"varied": "Varied, as in 2012", "same": "All the same"}
    meaning = explain("Target", "Varied ones have 2 to 10 states and 2 to 10 symbols.")
    varied = settings.choice("shapes", "Targets' shapes", shapes, help=meaning) == "varied"
    # Opening a target sets "seed", which must leave the sweep as it is.
    setup = choose_setup(settings, shape=not varied, seed="first")
    count = settings.integer("targets", "Targets", 40, 1, 200, 10, help=explain("Target"))
    draws = settings.integer("repeats", "Samples a target", 1, 1, 10, help=_REPEATS_HELP)
    results, warnings = _contests(experiments.many_targets(setup, count, varied), draws, "Targets")
    clicks = [
        {name: str(getattr(result.setup, name)) for name in ("states", "symbols", "seed")}
        | {"basis": result.setup.basis.kind, "view": None, "tau": None}
        for result in results
    ]
    wins = sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results)
    validated = sum(each.validation["convex"] < each.validation["svd"] for each in results)
    finding = (
        f"Convex has the lower error on **{wins} of {len(results)}** targets when rank and tau are chosen in "
        f"hindsight, as in the paper, and on **{validated}** when they are chosen on validation data."
    )
    code = (
        f"setups = experiments.many_targets({setup!r}, {count}, {varied})\n"
        f"results = experiments.contests(setups, draws={draws})\n"
        'print(sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results), "of", len(results))'
    )
    parts: list[Part] = [
        Figures("targets", [figures.target_panels(results)], clicks),
        Words(finding),
        *warnings,
    ]
    counts = {"Targets": len(results), "Convex wins": wins, "Convex wins on validation": validated}
    readouts = {name: str(count) for name, count in counts.items()}
    return Shown(parts, code, {"Targets": partial(_contests_table, results)}, readouts)


def sizes(settings: Settings) -> Shown:
    setup = choose_setup(settings)
    draws = settings.integer("samples", "Samples at each size", 5, 1, 20, help=_REPEATS_HELP)
    results, warnings = _contests(experiments.many_sizes(setup, draws), 1, "Samples")
    largest = max(each.setup.size for each in results)
    means = pd.DataFrame(each.hindsight for each in results if each.setup.size == largest).mean()
    finding = (
        f"With {largest:,} strings, the mean errors in hindsight are {means['svd']:.4g} for SVD "
        f"and {means['convex']:.4g} for convex."
    )
    code = (
        f"setups = experiments.many_sizes({setup!r}, {draws})\n"
        "results = experiments.contests(setups)\n"
        f'errors = [each.hindsight["convex"] for each in results if each.setup.size == {setup.size}]\n'
        'print(f"{sum(errors) / len(errors):.4g}")'
    )
    parts: list[Part] = [Figures("sizes", [[figures.size_panel(results)]]), Words(finding), *warnings]
    return Shown(parts, code, {"Samples": partial(_contests_table, results)})


def _contests(setups: Sequence[Setup], draws: int, label: str) -> tuple[list[Contest], list[Words]]:
    sweep = [derive(contest, limited(setup), draws, memory=memory_for(setup)) for setup in setups]
    results = finished(sweep, label)
    failures = sum(not result.converged for result in results)
    warning = Words(
        f"The convex solver had not converged at the chosen tau in {failures} of these.", "warning"
    )
    return results, [warning] if failures else []


def _explain_measure(comparison: Comparison) -> Words:
    judge = comparison.judge
    if isinstance(judge, TruthJudge):
        return Words(
            f"The L1 error sums |learned − true| over all strings up to length {judge.l1.length}, which hold "
            f"{judge.l1.mass:.1%} of the probability. Validation is on a second sample, 1/4 the size.",
            "caption",
        )
    return Words(
        f"Learned from {len(comparison.training):,} sequences. Perplexity is per symbol, the end "
        "included, on sequences that neither learning nor validation saw.",
        "caption",
    )


def _points_table(points: dict[str, list[Point]]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": point.method,
            "tau": point.setting if point.method == "convex" else None,
            "rank": point.rank,
            "error": point.score.error,
            "next-symbol error": point.score.next_symbol_error,
            "validation score": point.score.validation,
            "local loss": point.local_loss,
            "solver": point.convergence,
        }
        for point in chain.from_iterable(points.values())
    ).dropna(axis="columns", how="all")


def _contests_table(results: Sequence[Contest]) -> pd.DataFrame:
    return pd.DataFrame(
        {name: getattr(result.setup, name) for name in ("seed", "states", "symbols", "size", "draw")}
        | {"smallest singular value": result.least_singular_value}
        | {f"{method} in hindsight": error for method, error in result.hindsight.items()}
        | {f"{method} on validation": error for method, error in result.validation.items()}
        for result in results
    )


PAGE = Page(
    "SVD or convex?",
    {
        "tau": View(
            "Drag tau",
            tau_path,
            "drag Tau to the right, and watch the singular values of B drop out one by one.",
        ),
        "targets": View("Many targets", targets, "click a point to open that target."),
        "sizes": View(
            "Sample size",
            sizes,
            "change the basis to single symbols, and compare the errors at the largest sample.",
        ),
        "loss": View(
            "Local loss",
            local_loss,
            "compare the two charts: a lower local loss need not mean a lower error.",
        ),
        "baselines": View(
            "EM and n-grams",
            baselines,
            "change the target to English phonemes, where simple baselines are strong.",
        ),
    },
)
