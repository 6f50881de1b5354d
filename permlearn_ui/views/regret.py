"""The views of the regret page."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache, partial
from itertools import product

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS, Heat, RateCurve, Standing
from permlearn_core.permutations.learners.bounds import initial_divergence
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures.hedge import hedge_panels
from permlearn_ui.figures.proof import proof_movie
from permlearn_ui.figures.races import learner_label, race_panel, rate_panel
from permlearn_ui.figures.spelling import spell_log, spell_permutation
from permlearn_ui.glossary import explain
from permlearn_ui.inputs import games
from permlearn_ui.inputs.games import LearnerChoice, SourceChoice
from permlearn_ui.inputs.matrix_choice import TO_BALANCE, choose_matrix, matrix_table
from permlearn_ui.takeaway import take_away
from permlearn_ui.work import Report, cached, filling

_RACERS = ("permelearn", "self_tuning", "leader", "perturbed_leader")
_MOST_SEEDS = 50
_MOST_PERMUTATIONS_SHOWN = 6

_RACE_CODE = """{imports}

standings = permutations.race({names}, lambda seed: {source}, seeds={seeds})
for name, standing in standings.items():
    regret, loss = standing.mean_regret[-1], standing.total_loss.mean()
    print(f"{{name}}: regret {{regret:z,.2f}}, total loss {{loss:,.2f}}")
"""
_RATE_CODE = """{imports}

seed = {seed}
curve = permutations.regret_against_eta({source}, learner={name!r})
print(f"tuned eta {{curve.tuned_eta:.3g}}: regret {{curve.tuned_regret:z,.2f}}")
print(f"best eta tried {{curve.etas[curve.regret.argmin()]:.3g}}: regret {{curve.regret.min():z,.2f}}")
"""
_PROOF_CODE = """
progress = permutations.entropy_progress(run)
print(f"promised {progress.lower_bound.sum():z,.2f}, made {progress.total.sum():z,.2f}")
print(f"total expected loss {run.expected_loss.sum():,.2f}")
"""
_HEDGE_CODE = """
print(f"PermELearn {permutations.balance(matrix).matrix[0, 0]:.4g}")
print(f"Hedge {permutations.hedge_marginals(matrix)[0, 0]:.4g}")
"""


def race(controls: Controls) -> None:
    with st.sidebar:
        source = games.choose_source(controls)
        labels = {name: entry.label for name, entry in LEARNERS.items()}
        chosen = controls.choices("learners", "Learners", labels, _RACERS, help=games.LEARNER_HELP)
        seeds = _choose_seeds(controls) if source.seeded else range(1)
    losses = cached(("losses", source.key), lambda _: source.make(0), private=source.private)
    n = losses.n
    names = [name for name in chosen if n <= LEARNERS[name].most_items]
    for entry in (LEARNERS[name] for name in chosen if name not in names):
        st.warning(
            f"{entry.label} sits this race out: it takes at most {entry.most_items:,} items, not {n:,}."
        )
    if not names:
        st.info("No learner is racing. Choose one or more under Learners.")
        return

    key = ("race", source.key, tuple(names), seeds)
    total = len(names) * len(seeds)
    heats = filling(key, lambda: _heats(source, names, seeds), total, "Runs", private=source.private)
    # Learners are compared on the same losses, so a seed counts only once all have played it.
    heats = heats[: max(len(names), len(heats) - len(heats) % len(names))]
    by_learner = {name: [heat for heat in heats if heat.name == name] for name in names}
    standings = {name: Standing.of(own) for name, own in by_learner.items() if own}
    played = list(dict.fromkeys(heat.seed for heat in heats))
    player.show("race", [race_panel(standings)])
    st.table(_standings_table(standings), border="horizontal", hide_index=True)
    spread = (
        f"Lines are means over {len(played)} seeds, and bands run from the least to the most."
        if len(played) > 1
        else "One run of each learner" + ("." if source.seeded else ", as no seed changes these losses.")
    )
    reacts = isinstance(losses, permutations.Adversary)
    tuning = "the worst case, as this adversary's losses are not known ahead" if reacts else "the losses"
    st.caption(
        f"{spread} Fixed rates are tuned to {tuning}. A bound far above the curves is left to the table. "
        f"For scale, n ln n = {initial_divergence(n):,.2f}."
    )
    if isinstance(losses, permutations.KnockOut):
        st.caption(f"This adversary takes at least {losses.toll:,.2f} from any learner of permutations.")
    for name in (name for name, standing in standings.items() if not standing.converged):
        st.warning(f"In at least one trial of {LEARNERS[name].label}, balancing did not converge.")
    code = _RACE_CODE.format(imports=games.IMPORTS, names=list(standings), source=source.code, seeds=played)
    take_away(code, {"Runs": lambda: _heats_table(heats), "Mean regret": lambda: _curves_table(standings)})


def _choose_seeds(controls: Controls) -> range:
    left, right = st.columns(2, gap="xsmall")
    with left:
        meaning = explain("Seed", "The race is run once for each of this many.")
        count = controls.integer("seeds", "Seeds", 3, 1, _MOST_SEEDS, help=meaning)
    with right:
        first = controls.seed()
    return range(first, first + count)


def _heats(source: SourceChoice, names: Sequence[str], seeds: range) -> Iterator[Heat]:
    """One at a time, so that the picture can fill in. A seed's learners share its losses."""
    make = lru_cache(maxsize=1)(source.make)

    def play(name: str, seed: int, report: Report) -> Heat:
        return Heat.play(name, LEARNERS[name].make(make(seed)), make(seed), seed, report)

    for seed, name in product(seeds, names):
        key, label = ("heat", source.key, name, seed), f"Playing {LEARNERS[name].label}"
        yield cached(key, partial(play, name, seed), label, private=source.private)


def _standings_table(standings: Mapping[str, Standing]) -> pd.DataFrame:
    def row(name: str, standing: Standing) -> dict[str, str]:
        least, most = standing.regret_range
        spread = {"Over the seeds": f"{least[-1]:z,.2f} to {most[-1]:z,.2f}"}
        return {
            "Learner": learner_label(name, standing),
            "Final regret": f"{standing.mean_regret[-1]:z,.2f}",
            **(spread if len(standing.regret) > 1 else {}),
            "Bound": "none" if standing.mean_bound is None else f"{standing.mean_bound[-1]:,.2f}",
            "Total loss": f"{standing.total_loss.mean():,.2f}",
            "Time a trial": f"{1000 * standing.seconds_per_trial:.2g} ms",
        }

    return pd.DataFrame([row(name, standing) for name, standing in standings.items()])


def _heats_table(heats: Sequence[Heat]) -> pd.DataFrame:
    rows = [(h.name, h.seed, h.regret[-1], h.total_loss, h.seconds_per_trial, h.estimated) for h in heats]
    columns = ["learner", "seed", "final regret", "total loss", "seconds a trial", "Monte Carlo estimate"]
    return pd.DataFrame(rows, columns=columns)


def _curves_table(standings: Mapping[str, Standing]) -> pd.DataFrame:
    table = pd.DataFrame({learner_label(name, one): one.mean_regret for name, one in standings.items()})
    return table.set_axis(table.index + 1).reset_index(names="trial")


def rates(controls: Controls) -> None:
    with st.sidebar:
        source = games.choose_source(controls)
        with_rate = {name: entry.label for name, entry in LEARNERS.items() if "eta" in entry.uses}
        name = controls.choice("learner", "Learner", with_rate, help=games.LEARNER_HELP)
        seed = controls.seed() if source.seeded else 0

    def sweep(report: Report) -> RateCurve:
        return permutations.regret_against_eta(source.make(seed), learner=name, progress=report)

    curve = cached(("rates", source.key, name, seed), sweep, "Trying each rate", private=source.private)
    self_tuned = games.played(source, LearnerChoice("self_tuning", ()), seed, regret=False).run.final_regret
    player.show("rates", [rate_panel(curve, name, self_tuned)])
    best = curve.regret.argmin()
    st.markdown(
        f"The tuned rate, {curve.tuned_eta:.3g}, has regret **{curve.tuned_regret:z,.2f}**. Of the "
        f"{len(curve.etas)} rates tried, {curve.etas[best]:.3g} does best on these losses, with "
        f"**{curve.regret[best]:z,.2f}**. Self-tuning, given no rate, has **{self_tuned:z,.2f}**."
    )
    st.caption(
        "The tuned rate is chosen with the worst losses in mind, so on others it need not be the best."
    )
    code = _RATE_CODE.format(imports=games.IMPORTS, seed=seed, source=source.code, name=name)
    table = {"eta": curve.etas, "regret": curve.regret, "bound": curve.bound}
    take_away(code, {"Rates": lambda: pd.DataFrame(table)})


def proof(controls: Controls) -> None:
    with st.sidebar:
        source = games.choose_source(controls, trials=50)
        learner = games.choose_settings(controls, "permelearn")
        seed = controls.seed() if source.seeded else 0
    game = games.played(source, learner, seed)
    run = game.run
    eta = run.trial(0).eta or 0.0
    prove = partial(permutations.entropy_progress, run, None)
    progress = cached((game.key, "proof"), prove, "Following the proof", private=game.private)
    movie = proof_movie(game.key, run, eta, progress)
    player.play(controls, movie, "trial")
    paid = f"{run.expected_loss.sum():,.2f}"
    conclusion = (
        f"At this rate nothing is promised, so nothing bounds the total expected loss, {paid}."
        if run.bound is None
        else f"So the total expected loss, {paid}, is at most (n ln n + eta × {run.best_loss:,.2f}) / "
        f"(1 − e^−eta) = {run.best_loss + run.bound[-1]:,.2f}."
    )
    st.markdown(
        f"Over all trials: promised {progress.lower_bound.sum():z,.2f} ≤ made {progress.total.sum():z,.2f} "
        f"≤ n ln n = {progress.divergence[0]:,.2f}. {conclusion}"
    )
    if not run.convergence.converged:
        st.warning(f"In at least one trial, balancing {run.convergence}.")
    table = {
        "trial": np.arange(len(run)) + 1,
        "divergence before": progress.divergence[:-1],
        "multiplication": progress.multiplication,
        "balancing": progress.balancing,
        "promised": progress.lower_bound,
    }
    take_away(game.code + _PROOF_CODE, {"Progress": lambda: pd.DataFrame(table)}, movie)


def hedge(controls: Controls) -> None:
    with st.sidebar:
        matrix = choose_matrix(controls, TO_BALANCE)
    marginals = permutations.hedge_marginals(matrix.values)
    balanced = matrix.balanced()
    listed = matrix.n <= permutations.MOST_ITEMS_LISTED
    products = permutations.permutation_products(matrix.values) if listed else None
    st.markdown(
        "Both learners hold these weights, which stand for a multiple of exp(−eta × loss so far). Item 1 "
        "then takes position 1 with "
        f"chance **{balanced.matrix[0, 0]:.4g}** under PermELearn and **{marginals[0, 0]:.4g}** under Hedge. "
        f"The largest difference in any entry is {np.abs(balanced.matrix - marginals).max():z.4f}."
    )
    player.show("hedge", hedge_panels(matrix.values, balanced, marginals, products))
    if products:
        heaviest = zip(products.permutations, products.log_products, products.chances, strict=True)
        rows = [
            (spell_permutation(permutation), spell_log(log_product), f"{chance:.4g}")
            for (permutation, log_product, chance), _ in zip(
                heaviest, range(_MOST_PERMUTATIONS_SHOWN), strict=False
            )
        ]
        everything = len(rows) == len(products.chances)
        heading = (
            "Permutation"
            if everything
            else f"The {len(rows)} heaviest of {len(products.chances):,} permutations"
        )
        columns = [
            heading,
            "Product of its weights",
            f"Hedge's chance: product ÷ {spell_log(products.log_permanent)}",
        ]
        st.table(pd.DataFrame(rows, columns=columns), border="horizontal", hide_index=True)
    if not balanced.convergence.converged:
        st.warning(f"Balancing {balanced.convergence}.")
    tables = {"PermELearn": lambda: matrix_table(balanced.matrix), "Hedge": lambda: matrix_table(marginals)}
    take_away(matrix.code + _HEDGE_CODE, tables)
