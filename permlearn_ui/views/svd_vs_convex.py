"""The views of /svd_vs_convex."""

from collections.abc import Sequence
from functools import partial
from itertools import chain

import pandas as pd
import streamlit as st

from permlearn_core.spectral import experiments
from permlearn_core.spectral.experiments import Contest, Point, Setup, TruthJudge, in_hindsight, on_validation
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures import contests as figures
from permlearn_ui.figures.contests import NAMES
from permlearn_ui.figures.spelling import spell_ranks
from permlearn_ui.figures.tau_path import tau_movie
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.spectral_problems import IMPORTS, Problem, choose_problem, choose_setup, limited
from permlearn_ui.takeaway import take_away
from permlearn_ui.work import cached, filling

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


def tau_path(controls: Controls) -> None:
    problem = choose_problem(controls)
    comparison = problem.comparison
    points = _points(problem, with_descent=False)
    if not points["convex"]:
        return
    movie = tau_movie(problem.key, comparison, points["svd"], points["convex"])
    player.play(controls, movie, "tau")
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
    st.markdown(" ".join(choices))
    _explain_measure(problem)
    take_away(problem.code + _TAU_CODE, {"Models": partial(_points_table, points)}, movie)


def local_loss(controls: Controls) -> None:
    problem = choose_problem(controls)
    points = _points(problem, with_descent=True)
    if not points["descent"]:
        return
    player.show("losses", figures.loss_panels(points, problem.comparison.judge.measure))
    pairs = list(zip(points["svd"], points["descent"], strict=False))
    moved = [(before, after) for before, after in pairs if after.convergence and after.convergence.steps]
    lower_loss = sum(after.local_loss < before.local_loss for before, after in moved)
    lower_error = sum(after.score.error < before.score.error for before, after in moved)
    least = ", ".join(
        f"{NAMES[method]} {in_hindsight(path).score.error:.4g}" for method, path in points.items()
    )
    st.markdown(
        f"Descending from the SVD solution lowered the local loss at {lower_loss} of {len(pairs)} ranks, and "
        f"the error at {lower_error or 'none'} of them. The least errors are: {least}."
    )
    if stopped := [
        point.rank for point in points["descent"] if point.convergence and not point.convergence.converged
    ]:
        st.caption(f"Joint descent had not converged when it stopped at {spell_ranks(stopped)}.")
    st.caption(
        "SVD and descent are measured on their own V, a column for each state; the relaxation takes V = I."
    )
    take_away(problem.code + _LOSS_CODE, {"Models": partial(_points_table, points)})


def baselines(controls: Controls) -> None:
    problem = choose_problem(controls)
    entries = [
        cached(
            ("entry", problem.key, method),
            partial(experiments.enter, problem.comparison, method),
            f"Fitting {NAMES[method]}",
            private=problem.private,
        )
        for method in experiments.ENTRANTS
    ]
    measure = problem.comparison.judge.measure
    player.show("baselines", figures.baseline_panels(entries, measure))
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
    st.table(table, hide_index=True)
    _explain_measure(problem)
    take_away(problem.code + _BASELINE_CODE, {"Methods": lambda: table})


def targets(controls: Controls) -> None:
    with st.sidebar:
        meaning = explain("Target", "Varied ones have 2 to 10 states and 2 to 10 symbols.")
        varied = (
            controls.choice(
                "shapes",
                "Targets' shapes",
                {"varied": "Varied, as in 2012", "same": "All the same"},
                help=meaning,
            )
            == "varied"
        )
    # Opening a target sets "seed", which must leave the sweep as it is.
    setup = choose_setup(controls, shape=not varied, seed="first")
    with st.sidebar:
        count = controls.integer("targets", "Targets", 40, 1, 200, step=10, help=explain("Target"))
        draws = controls.integer("repeats", "Samples a target", 1, 1, 10, help=_REPEATS_HELP)
    results = _contests(experiments.many_targets(setup, count, varied), draws, "Targets")

    def open_target(place: object) -> None:
        if isinstance(place, int) and 0 <= place < len(results):
            chosen = results[place].setup
            shape = {
                "states": chosen.states,
                "symbols": chosen.symbols,
                "seed": chosen.seed,
                "basis": chosen.basis.kind,
            }
            controls.settings.update(
                {name: str(value) for name, value in shape.items()} | {"view": None, "tau": None}
            )

    player.show("targets", figures.target_panels(results), on_click=open_target)
    wins = sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results)
    validated = sum(each.validation["convex"] < each.validation["svd"] for each in results)
    st.markdown(
        f"Convex has the lower error on **{wins} of {len(results)}** targets when rank and tau are chosen in "
        f"hindsight, as in the paper, and on **{validated}** when they are chosen on validation data."
    )
    code = (
        f"{IMPORTS}\n\nsetups = experiments.many_targets({setup!r}, {count}, {varied})\n"
        f"results = experiments.contests(setups, draws={draws})\n"
        'print(sum(each.hindsight["convex"] < each.hindsight["svd"] for each in results), "of", len(results))'
    )
    take_away(code, {"Targets": partial(_contests_table, results)})


def sizes(controls: Controls) -> None:
    setup = choose_setup(controls)
    with st.sidebar:
        draws = controls.integer("samples", "Samples at each size", 5, 1, 20, help=_REPEATS_HELP)
    results = _contests(experiments.many_sizes(setup, draws), 1, "Samples")
    player.show("sizes", [figures.size_panel(results)])
    largest = max(each.setup.size for each in results)
    means = pd.DataFrame(each.hindsight for each in results if each.setup.size == largest).mean()
    st.markdown(
        f"With {largest:,} strings, the mean errors in hindsight are {means['svd']:.4g} for SVD "
        f"and {means['convex']:.4g} for convex."
    )
    code = (
        f"{IMPORTS}\n\nsetups = experiments.many_sizes({setup!r}, {draws})\n"
        "results = experiments.contests(setups)\n"
        f'errors = [each.hindsight["convex"] for each in results if each.setup.size == {setup.size}]\n'
        'print(f"{sum(errors) / len(errors):.4g}")'
    )
    take_away(code, {"Samples": partial(_contests_table, results)})


def _points(problem: Problem, with_descent: bool) -> dict[str, list[Point]]:
    """Each method's models so far."""
    comparison = problem.comparison
    paths = {"svd": comparison.svd_points, "convex": comparison.convex_points}
    total = len(comparison.ranks) + len(comparison.taus)
    if with_descent:
        paths["descent"] = comparison.descent_points
        total += len(comparison.ranks)
    found = filling(
        ("points", problem.key, with_descent),
        lambda: chain.from_iterable(path() for path in paths.values()),
        total,
        "Models learned",
        private=problem.private,
    )
    return {method: [point for point in found if point.method == method] for method in paths}


def _contests(setups: Sequence[Setup], draws: int, label: str) -> list[Contest]:
    jobs = tuple(map(limited, setups))
    results = filling(
        ("contests", jobs, draws), lambda: (experiments.contest(job, draws) for job in jobs), len(jobs), label
    )
    if failures := sum(not result.converged for result in results):
        st.warning(f"The convex solver had not converged at the chosen tau in {failures} of these.")
    return results


def _explain_measure(problem: Problem) -> None:
    judge = problem.comparison.judge
    if isinstance(judge, TruthJudge):
        st.caption(
            f"The L1 error sums |learned − true| over all strings up to length {judge.l1.length}, which hold "
            f"{judge.l1.mass:.1%} of the probability. Validation is on a second sample, 1/4 the size."
        )
    else:
        st.caption(
            f"Learned from {len(problem.comparison.training):,} sequences. Perplexity is per symbol, the end "
            "included, on sequences that neither learning nor validation saw."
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
