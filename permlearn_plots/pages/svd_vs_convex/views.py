"""The SVD method against the convex relaxation."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import pandas as pd

from permlearn_core.spectral import experiments
from permlearn_core.spectral.experiments import Setup, in_hindsight
from permlearn_core.spectral.experiments.sweeps import BestErrors, contest
from permlearn_core.spectral.fitting.selection import spell_settings
from permlearn_plots.drawing.spelling import spell_ranks
from permlearn_plots.glossary import explain
from permlearn_plots.pages.svd_vs_convex import contests as figures
from permlearn_plots.pages.svd_vs_convex import paper
from permlearn_plots.pages.svd_vs_convex.dials import points_table, side_by_side
from permlearn_plots.pages.svd_vs_convex.live import live
from permlearn_plots.pages.svd_vs_convex.problems import (
    choose_family,
    choose_problem,
    choose_setup,
    describe_measure,
    learn_path,
    limited,
    memory_for,
)
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, verdict
from permlearn_plots.views import (
    Figures,
    Listing,
    Page,
    Part,
    Settings,
    Shown,
    View,
    Words,
    code_of,
    derive,
    finished,
    growing,
)

_REPEATS_HELP = explain("Sample", "Errors are means over this many samples.")

_LOSS_CODE = """
for points in (svd, convex, descent):
    print(f"{experiments.in_hindsight(points).score.error:.4g}")
"""
_BASELINE_CODE = """
for method in experiments.ENTRANTS:
    print(f"{experiments.enter(comparison, method).error:.4g}")
"""


def local_loss(settings: Settings) -> Shown:
    problem = choose_problem(settings)
    paths = {method: learn_path(problem, method) for method in ("svd", "convex", "descent")}
    points = {
        method: growing(path) if method == "descent" else list(path.value) for method, path in paths.items()
    }
    pairs = list(zip(points["svd"], points["descent"], strict=False))
    moved = [(before, after) for before, after in pairs if after.convergence and after.convergence.steps]
    lower_loss = sum(after.local_loss < before.local_loss for before, after in moved)
    lower_error = sum(after.score.error < before.score.error for before, after in moved)
    least = ", ".join(
        f"{NAMES[method]} {in_hindsight(path).score.error:.4g}" for method, path in points.items()
    )
    finding = (
        "The local loss is a model's misfit on the Hankel block. Descending on it from the SVD solution "
        f"lowered it at **{lower_loss} of {len(pairs)}** ranks, and the error at **{lower_error or 'none'}** "
        f"of them. The least errors are: {least}."
    )
    caption = (
        r"The local loss is $\sum_x \lVert HVB_x - H_xV \rVert^2$, plus a like term for stopping. $B_x$ is "
        "the model's matrix for the symbol $x$, and $V$ has a column for each state; the convex method takes "
        "$V = I$."
    )
    if stopped := [
        point.rank for point in points["descent"] if point.convergence and not point.convergence.converged
    ]:
        caption = f"Joint descent had not converged when it stopped at {spell_ranks(stopped)}. {caption}"
    panels = figures.loss_panels(points, problem.value.judge.measure)
    parts: list[Part] = [Figures("losses", [panels]), Words(caption, "caption")]
    tables = {"Models": lambda: points_table(list(chain(*points.values())))}
    code = code_of(*paths.values()) + _LOSS_CODE
    return Shown(parts, code, tables, caption=finding, plot="comparison, 'loss'")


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
            "Chosen on held-out data": spell_settings(entry.settings).replace("tau", "τ"),
            "Its last solver run": str(entry.convergence or "direct"),
        }
        for entry in entries
    )
    panels = figures.baseline_panels(entries, measure)
    parts: list[Part] = [
        Figures("baselines", [panels]),
        Listing(table, brief=True),
        describe_measure(problem.value),
    ]
    best = min(entries, key=lambda entry: entry.error)
    caption = (
        "Every method learns from the same strings, and tunes all its settings on the same held-out part of "
        f"them. **{NAMES[best.method]}** has the lowest error, {best.error:.4g}."
    )
    readouts = {NAMES[entry.method]: f"{entry.error:.4g}" for entry in entries}
    code = problem.code + _BASELINE_CODE
    return Shown(parts, code, {"Methods": lambda: table}, readouts, caption, "comparison, 'baselines'")


def targets(settings: Settings) -> Shown:
    family, notices = choose_family(settings)
    shapes = {"varied": "Varied, as in 2012", "same": "All the same"}
    meaning = explain("Target", "Varied ones have 2 to 10 states and 2 to 10 symbols.")
    varied = settings.choice("shapes", "Targets' shapes", shapes, help=meaning) == "varied"
    # Opening a target sets "seed", which must leave the sweep as it is.
    setup = choose_setup(settings, family, shape=not varied, seed="first")
    count = settings.integer("targets", "Targets", 40, 1, 200, 10, help=explain("Target"))
    draws = settings.integer("repeats", "Samples a target", 1, 1, 10, help=_REPEATS_HELP)
    results, warnings = _contests(experiments.many_targets(setup, count, varied), draws, "Targets")
    clicks = [
        {name: str(getattr(result.setup, name)) for name in ("states", "symbols", "seed")}
        | {"basis": result.setup.basis.kind, "target": family, "view": None, "tau": None, "rank": None}
        for result in results
    ]
    wins = sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results)
    validated = sum(each.validation["convex"] < each.validation["svd"] for each in results)
    finding = (
        f"Each point is a random target. Convex has the lower error on **{wins} of {len(results)}** when "
        f"rank and τ are chosen in hindsight, as in the paper, and on **{validated}** when they are chosen "
        "on validation data."
    )
    code = (
        f"setups = experiments.many_targets({setup!r}, {count}, {varied})\n"
        f"results = experiments.contests(setups, draws={draws})\n"
        'print(sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results), "of", len(results))'
    )
    parts: list[Part] = [
        *notices,
        Figures("targets", [figures.target_panels(results)], clicks),
        *warnings,
    ]
    counts = {"Targets": len(results), "Convex wins": wins, "Convex wins on validation": validated}
    readouts = {name: str(count) for name, count in counts.items()}
    return Shown(parts, code, {"Targets": partial(_contests_table, results)}, readouts, finding, "results")


def sizes(settings: Settings) -> Shown:
    family, notices = choose_family(settings)
    setup = choose_setup(settings, family)
    draws = settings.integer("samples", "Samples at each size", 5, 1, 20, help=_REPEATS_HELP)
    results, warnings = _contests(experiments.many_sizes(setup, draws), 1, "Samples")
    largest = max(each.setup.size for each in results)
    means = pd.DataFrame(each.hindsight for each in results if each.setup.size == largest).mean()
    finding = (
        f"One target is learned from several samples of each size. With {largest:,} strings, the mean errors "
        f"in hindsight are {means['svd']:.4g} for SVD and {means['convex']:.4g} for convex. "
        f"**{verdict(means['svd'], means['convex'])}**."
    )
    code = (
        f"setups = experiments.many_sizes({setup!r}, {draws})\n"
        "results = experiments.contests(setups)\n"
        f'errors = [each.hindsight["convex"] for each in results if each.setup.size == {setup.size}]\n'
        'print(f"{sum(errors) / len(errors):.4g}")'
    )
    parts: list[Part] = [*notices, Figures("sizes", [[figures.size_panel(results)]]), *warnings]
    return Shown(
        parts, code, {"Samples": partial(_contests_table, results)}, caption=finding, plot="results, 'sizes'"
    )


def _contests(setups: Sequence[Setup], draws: int, label: str) -> tuple[list[BestErrors], list[Words]]:
    sweep = [derive(contest, limited(setup), draws, memory=memory_for(setup)) for setup in setups]
    results = finished(sweep, label)
    failures = sum(not result.converged for result in results)
    warning = Words(f"The convex solver had not converged at the chosen τ in {failures} of these.", "warning")
    return results, [warning] if failures else []


def _contests_table(results: Sequence[BestErrors]) -> pd.DataFrame:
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
            "Side by side", side_by_side, "drag each dial. SVD drops a state whole, where τ lets it fade."
        ),
        "live": View("Live", live, "press play, and see who leads as the sample grows."),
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
        "norms": View("Model size", paper.norms, "point at a dot to see which model it is."),
        "bases": View(
            "Basis size", paper.bases, "lower the sample size, and see whether a large basis still pays."
        ),
        "limit": View(
            "τ → 0", paper.limit, "change the basis to single symbols, which reach the limit at a larger τ."
        ),
    },
)
