"""Learners side by side, the learning rate, the proof of the bound, and Hedge."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.permutations import LEARNERS, Heat, Standing
from permlearn_core.permutations.game.races import RateCurve
from permlearn_core.permutations.learners.bounds import initial_divergence
from permlearn_core.permutations.learners.products import MOST_ITEMS_LISTED, Products
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.progress import Report
from permlearn_plots.drawing.spelling import spell_log, spell_permutation
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.learners import ENROLLED, OFFERED, entries_code
from permlearn_plots.inputs.matrices import TO_BALANCE, balancing_of, choose_matrix, matrix_table
from permlearn_plots.pages.regret import leaderboard
from permlearn_plots.pages.regret.hedge import hedge_panels
from permlearn_plots.pages.regret.proof import proof_movie
from permlearn_plots.pages.regret.races import learner_label, race_panel, rate_panel
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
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
)

_RACERS = ("permelearn", "self_tuning", "tracking", "leader", "perturbed_leader")
_MOST_SEEDS = 50
_MOST_PERMUTATIONS_SHOWN = 6

_RACE_CODE = """
standings = permutations.race({names}, lambda seed: {source}, seeds={seeds})
for name, standing in standings.items():
    regret, loss = standing.mean_regret[-1], standing.total_loss.mean()
    print(f"{{name}}: regret {{regret:z,.2f}}, total loss {{loss:,.2f}}")
"""
_RATE_CODE = """
print(f"tuned eta {curve.tuned_eta:.3g}: regret {curve.tuned_regret:z,.2f}")
print(f"best eta tried {curve.etas[curve.regret.argmin()]:.3g}: regret {curve.regret.min():z,.2f}")
"""
_PROOF_CODE = """
print(f"promised {progress.lower_bound.sum():z,.2f}, made {progress.total.sum():z,.2f}")
print(f"total expected loss {run.expected_loss.sum():,.2f}")
"""
_LEMMA_CODE = (
    'print(f"promised {progress.lower_bound[frame]:z.4f}, made {progress.multiplication[frame]:z.4f}")'
)
_HEDGE_CODE = """
print(f"PermELearn {permutations.balance(matrix).matrix[0, 0]:.4g}")
print(f"Hedge {permutations.hedge_marginals(matrix)[0, 0]:.4g}")
"""


def race(settings: Settings) -> Shown:
    stream = games.choose_source(settings)
    labels = {name: entry.label for name, entry in OFFERED.items()}
    chosen = settings.choices("learners", "Learners", labels, _RACERS, help=games.LEARNER_HELP)
    seeds, n = _choose_seeds(settings) if stream.seeded else range(1), stream.n
    names = [name for name in chosen if n <= OFFERED[name].most_items]
    parts: list[Part] = [
        Words(
            f"{entry.label} sits this race out: it takes at most {entry.most_items:,} items, not {n:,}.",
            "warning",
        )
        for entry in (OFFERED[name] for name in chosen if name not in names)
    ]
    if not names:
        return Shown([*parts, Words("No learner is racing. Choose one or more under Learners.", "info")])

    losses = stream.losses(seeds[0]).value
    heats, failures = _heats(stream, names, seeds)
    parts += [Words(for_markdown(why), "warning") for why in failures.values()]
    if not heats:
        return Shown(parts)
    names = [name for name in names if name not in failures]
    # Learners are compared on the same losses, so a seed counts only once all have played it.
    heats = heats[: max(len(names), len(heats) - len(heats) % len(names))]
    by_learner = {name: [heat for heat in heats if heat.name == name] for name in names}
    standings = {name: Standing.of(own) for name, own in by_learner.items() if own}
    played = list(dict.fromkeys(heat.seed for heat in heats))
    spread = (
        f"Lines are means over {len(played)} seeds, and bands run from the least to the most."
        if len(played) > 1
        else "One run of each learner" + ("." if stream.seeded else ", as no seed changes these losses.")
    )
    reacts = isinstance(losses, permutations.Adversary)
    tuning = "the worst case, as this adversary's losses are not known ahead" if reacts else "the losses"
    caption = (
        f"{spread} Fixed rates are tuned to {tuning}. A bound far above the curves is left to the table. "
        f"For scale, n ln n = {initial_divergence(n):,.2f}."
    )
    if isinstance(losses, permutations.KnockOut):
        caption += f" This adversary takes at least {losses.toll:,.2f} from any learner of permutations."
    parts += [Figures("race", [[race_panel(standings)]]), Listing(_standings_table(standings), brief=True)]
    parts.append(Words(caption, "caption"))
    parts += [
        Words(
            f"In at least one trial of {for_markdown(OFFERED[name].label)}, balancing did not converge.",
            "warning",
        )
        for name, standing in standings.items()
        if not standing.converged
    ]
    racers = entries_code(list(standings), ".make") if ENROLLED.keys() & standings else list(standings)
    code = _RACE_CODE.format(names=racers, source=stream.expression, seeds=played)
    tables = {"Runs": lambda: _heats_table(heats), "Mean regret": lambda: _curves_table(standings)}
    readouts = _race_readouts(standings, losses)
    return Shown(parts, stream.data.code + code if stream.data else code, tables, readouts)


def _race_readouts(standings: Mapping[str, Standing], losses: Source) -> dict[str, str]:
    readouts = {"n ln n": f"{initial_divergence(losses.n):,.2f}"}
    if isinstance(losses, permutations.KnockOut):
        readouts["Least loss of any learner"] = f"{losses.toll:,.2f}"
    for name, standing in standings.items():
        bound = standing.mean_bound
        readouts[f"Regret of {name}"] = f"{standing.mean_regret[-1]:z,.2f}"
        readouts[f"Bound of {name}"] = "none" if bound is None else f"{bound[-1]:,.2f}"
        readouts[f"Total loss of {name}"] = f"{standing.total_loss.mean():,.2f}"
    return readouts


def _choose_seeds(settings: Settings) -> range:
    meaning = explain("Seed", "The race is run once for each of this many.")
    count = settings.integer("seeds", "Seeds", 3, 1, _MOST_SEEDS, help=meaning, place="half")
    first = settings.seed(place="half")
    return range(first, first + count)


def _heats(stream: games.Stream, names: Sequence[str], seeds: range) -> tuple[list[Heat], dict[str, str]]:
    """A learner that fails on any seed leaves the race, with the reason, and the others go on."""
    games_due = [(name, seed) for seed in seeds for name in names]
    ends = finished([derive(_heat, stream.losses(seed), name, seed) for name, seed in games_due], "Runs")
    failures = {name: end for (name, _), end in zip(games_due, ends, strict=False) if isinstance(end, str)}
    return [end for end in ends if isinstance(end, Heat) and end.name not in failures], failures


def _heat(losses: Source, name: str, seed: int, progress: Report | None) -> Heat | str:
    try:
        return Heat.play(name, OFFERED[name].make(losses), losses, seed, progress)
    except InputError as error:
        return f"{OFFERED[name].label} is out of this race. {error.on_screen}"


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


def rates(settings: Settings) -> Shown:
    stream = games.choose_source(settings)
    with_rate = {name: entry.label for name, entry in LEARNERS.items() if "eta" in entry.uses}
    name = settings.choice("learner", "Learner", with_rate, help=games.LEARNER_HELP)
    seed = settings.seed() if stream.seeded else 0
    code = f"curve = permutations.regret_against_eta(losses, learner={name!r})"
    swept = derive(_sweep_rates, stream.losses(seed), name, code=code, label="Trying each rate")
    curve = swept.value
    self_tuned = games.played(
        stream, games.LearnerChoice("self_tuning", {}), seed, regret=False
    ).value.final_regret
    best = curve.regret.argmin()
    finding = (
        f"The tuned rate, {curve.tuned_eta:.3g}, has regret **{curve.tuned_regret:z,.2f}**. Of the "
        f"{len(curve.etas)} rates tried, {curve.etas[best]:.3g} does best on these losses, with "
        f"**{curve.regret[best]:z,.2f}**. Self-tuning, given no rate, has **{self_tuned:z,.2f}**."
    )
    caption = "The tuned rate is chosen with the worst losses in mind, so on others it need not be the best."
    parts: list[Part] = [
        Figures("rates", [[rate_panel(curve, name, self_tuned)]]),
        Words(finding),
        Words(caption, "caption"),
    ]
    table = {"eta": curve.etas, "regret": curve.regret, "bound": curve.bound}
    return Shown(parts, swept.code + _RATE_CODE, {"Rates": lambda: pd.DataFrame(table)})


def _sweep_rates(losses: Source, name: str, progress: Report | None) -> RateCurve:
    return permutations.regret_against_eta(losses, learner=name, within=progress)


def proof(settings: Settings) -> Shown:
    stream, learner = games.choose_source(settings, trials=50), games.choose_rates(settings, "permelearn")
    game = games.played(stream, learner, settings.seed() if stream.seeded else 0)
    code = "progress = permutations.entropy_progress(run)"
    proved = derive(permutations.entropy_progress, game, code=code, label="Following the proof")
    run, progress = game.value, proved.value
    paid = f"{run.expected_loss.sum():,.2f}"
    conclusion = (
        f"At this rate nothing is promised, so nothing bounds the total expected loss, {paid}."
        if run.bound is None
        else f"So the total expected loss, {paid}, is at most (n ln n + eta × {run.best_loss:,.2f}) / "
        f"(1 − e^−eta) = {run.best_loss + run.bound[-1]:,.2f}."
    )
    totals = (
        f"Over all trials: promised {progress.lower_bound.sum():z,.2f} ≤ made {progress.total.sum():z,.2f} "
        f"≤ n ln n = {progress.divergence[0]:,.2f}. {conclusion}"
    )
    table = {
        "trial": np.arange(len(run)) + 1,
        "divergence before": progress.divergence[:-1],
        "multiplication": progress.multiplication,
        "balancing": progress.balancing,
        "promised": progress.lower_bound,
    }
    player = Player(proof_movie(game.key, run, run.trial(0).eta or 0.0, progress), "trial", _LEMMA_CODE)
    parts: list[Part] = [player, Words(totals), *games.unconverged(run)]
    readouts = {
        "Promised": f"{progress.lower_bound[settings.frame(player)]:z.4f}",
        "Least part of balancing": f"{progress.balancing.min():z.4f}",
        "n ln n": f"{progress.divergence[0]:,.2f}",
        "Total loss": paid,
        "Best total loss": f"{run.best_loss:,.2f}",
        "Bound on total loss": "none" if run.bound is None else f"{run.best_loss + run.bound[-1]:,.2f}",
    }
    return Shown(parts, proved.code + _PROOF_CODE, {"Progress": lambda: pd.DataFrame(table)}, readouts)


def hedge(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_BALANCE)
    marginals, balanced = derive(permutations.hedge_marginals, matrix).value, balancing_of(matrix).value
    listed = len(matrix.value) <= MOST_ITEMS_LISTED
    products = derive(permutations.permutation_products, matrix).value if listed else None
    caption = (
        "Both learners hold these weights, which stand for a multiple of exp(−eta × loss so far). Item 1 "
        "then takes position 1 with "
        f"chance **{balanced.matrix[0, 0]:.4g}** under PermELearn and **{marginals[0, 0]:.4g}** under Hedge. "
        f"The largest difference in any entry is {np.abs(balanced.matrix - marginals).max():z.4f}."
    )
    parts: list[Part] = [Figures("hedge", [hedge_panels(matrix.value, balanced, marginals, products)])]
    if products:
        parts.append(Listing(_heaviest(products), brief=True))
    if not balanced.convergence.converged:
        parts.append(Words(f"Balancing {balanced.convergence}.", "warning"))
    tables = {"PermELearn": lambda: matrix_table(balanced.matrix), "Hedge": lambda: matrix_table(marginals)}
    readouts = {
        "Chance under PermELearn": f"{balanced.matrix[0, 0]:.4g}",
        "Chance under Hedge": f"{marginals[0, 0]:.4g}",
    }
    return Shown(parts, matrix.code + _HEDGE_CODE, tables, readouts, caption)


def _heaviest(products: Products) -> pd.DataFrame:
    every = zip(products.permutations, products.log_products, products.chances, strict=True)
    rows = [
        (spell_permutation(permutation), spell_log(log_product), f"{chance:.4g}")
        for permutation, log_product, chance in islice(every, _MOST_PERMUTATIONS_SHOWN)
    ]
    count = len(products.chances)
    heading = "Permutation" if len(rows) == count else f"The {len(rows)} heaviest of {count:,} permutations"
    share = f"Hedge's chance: product ÷ {spell_log(products.log_permanent)}"
    return pd.DataFrame(rows, columns=[heading, "Product of its weights", share])


PAGE = Page(
    "Regret",
    {
        "race": View(
            "A race", race, "change the data to the trap for the leader, and see who still keeps up."
        ),
        "eta": View(
            "The learning rate",
            rates,
            "change the data to the trap for the leader, where a large rate is punished.",
        ),
        "proof": View(
            "The proof", proof, "step through the trials: the progress made never falls short of the promise."
        ),
        "hedge": View(
            "Not Hedge",
            hedge,
            "point at a cell of each matrix, to see how the same weights give two answers.",
        ),
        "leaderboard": leaderboard.VIEW,
    },
)
