"""Learners side by side, the learning rate, the proof of the bound, and Hedge."""

from itertools import islice

import numpy as np
import pandas as pd

from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS
from permlearn_core.permutations.game.races import RateCurve
from permlearn_core.permutations.learners.products import MOST_ITEMS_LISTED, Products
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.progress import Report
from permlearn_plots.drawing.spelling import spell_log, spell_permutation
from permlearn_plots.inputs import games
from permlearn_plots.inputs.matrices import Matrix, balancing_of, choose_square, matrix_table
from permlearn_plots.pages.regret import leaderboard
from permlearn_plots.pages.regret.bounds import three_bounds
from permlearn_plots.pages.regret.contrasts import easy_and_hostile, seeing_less
from permlearn_plots.pages.regret.hedge import hedge_panels
from permlearn_plots.pages.regret.proof import proof_movie
from permlearn_plots.pages.regret.races import rate_panel
from permlearn_plots.pages.regret.standings import race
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
)

_MOST_PERMUTATIONS_SHOWN = 6

_RATE_CODE = """
self_tuned = permutations.play(permutations.LEARNERS["self_tuning"].make(losses), losses).final_regret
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
        f"The learning rate $\\eta$ is how hard each loss pushes the weights. The tuned one, "
        f"{curve.tuned_eta:.3g}, has regret **{curve.tuned_regret:z,.2f}**. Of the "
        f"{len(curve.etas)} rates tried, {curve.etas[best]:.3g} does best on these losses, with "
        f"**{curve.regret[best]:z,.2f}**. Self-tuning, given no rate, has **{self_tuned:z,.2f}**."
    )
    caption = "The tuned rate is chosen with the worst losses in mind, so on others it need not be the best."
    parts: list[Part] = [Figures("rates", [[rate_panel(curve, self_tuned)]]), Words(caption, "caption")]
    table = {"eta": curve.etas, "regret": curve.regret, "bound": curve.bound}
    tables, plot = {"Rates": lambda: pd.DataFrame(table)}, "curve, self_tuned=self_tuned"
    readouts = {
        "Tuned rate": f"{curve.tuned_eta:.3g}",
        "Regret at the tuned rate": f"{curve.tuned_regret:z,.2f}",
        "Best rate": f"{curve.etas[best]:.3g}",
        "Regret at the best rate": f"{curve.regret[best]:z,.2f}",
    }
    return Shown(parts, swept.code + _RATE_CODE, tables, readouts, finding, plot=plot)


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
        else f"So the total expected loss, {paid}, is at most "
        rf"$(n \ln n + \eta L_\text{{best}}) / (1 - e^{{-\eta}})$ = {run.best_loss + run.bound[-1]:,.2f}."
    )
    totals = (
        f"Over all trials: promised {progress.lower_bound.sum():z,.2f} ≤ made {progress.total.sum():z,.2f} "
        rf"≤ $n \ln n$ = {progress.divergence[0]:,.2f}. {conclusion}"
    )
    table = {
        "trial": np.arange(len(run)) + 1,
        "divergence before": progress.divergence[:-1],
        "multiplication": progress.multiplication,
        "balancing": progress.balancing,
        "promised": progress.lower_bound,
    }
    player = Player(proof_movie(game.key, progress), "trial", _LEMMA_CODE)
    parts: list[Part] = [Words(totals), player, *games.unconverged(run)]
    readouts = {
        "Promised": f"{progress.lower_bound[settings.frame(player)]:z.4f}",
        "Least part of balancing": f"{progress.balancing.min():z.4f}",
        "n ln n": f"{progress.divergence[0]:,.2f}",
        "Total loss": paid,
        "Best total loss": f"{run.best_loss:,.2f}",
        "Bound on total loss": "none" if run.bound is None else f"{run.best_loss + run.bound[-1]:,.2f}",
    }
    return Shown(
        parts, proved.code + _PROOF_CODE, {"Progress": lambda: pd.DataFrame(table)}, readouts, plot="progress"
    )


def hedge(settings: Settings) -> Shown:
    return show_hedge(choose_square(settings))


def show_hedge(matrix: Derived[Matrix]) -> Shown:
    marginals, balanced = derive(permutations.hedge_marginals, matrix).value, balancing_of(matrix).value
    listed = len(matrix.value) <= MOST_ITEMS_LISTED
    products = derive(permutations.permutation_products, matrix).value if listed else None
    caption = (
        "Both learners hold these weights, which stand for a multiple of $e^{-\\eta L}$ after losses $L$. "
        "Item 1 then takes position 1 with "
        f"chance **{balanced.matrix[0, 0]:.4g}** under PermELearn and **{marginals[0, 0]:.4g}** under Hedge. "
        f"The largest difference in any entry is {np.abs(balanced.matrix - marginals).max():z.4f}."
    )
    parts: list[Part] = [
        Figures("hedge", [hedge_panels(np.asarray(matrix.value), balanced, marginals, products)])
    ]
    if products:
        parts.append(Listing(_heaviest(products), brief=True))
    if not balanced.convergence.converged:
        parts.append(Words(f"Balancing {balanced.convergence}.", "warning"))
    tables = {
        "PermELearn": lambda: matrix_table(balanced.matrix, balanced.axes),
        "Hedge": lambda: matrix_table(marginals, balanced.axes),
    }
    readouts = {
        "Chance under PermELearn": f"{balanced.matrix[0, 0]:.4g}",
        "Chance under Hedge": f"{marginals[0, 0]:.4g}",
    }
    return Shown(parts, matrix.code + _HEDGE_CODE, tables, readouts, caption, "matrix, 'hedge'")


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
        "both": View(
            "Easy and hostile", easy_and_hostile, "raise the number of trials. Whose regret levels off?"
        ),
        "race": View(
            "A race", race, "change the data to the trap for the leader, and see who still keeps up."
        ),
        "bandit": View("Seeing less", seeing_less, "add items: the price grows with the cells left unseen."),
        "eta": View(
            "The learning rate",
            rates,
            "change the data to the trap for the leader, where a large rate is punished.",
        ),
        "proof": View(
            "The proof", proof, "step through the trials: the progress made never falls short of the promise."
        ),
        "bounds": View("Three bounds", three_bounds, "change the number of items, and watch the gaps widen."),
        "hedge": View(
            "Not Hedge",
            hedge,
            "point at a cell of each matrix, to see how the same weights give two answers.",
        ),
        "leaderboard": leaderboard.VIEW,
    },
    opening={"view": "both"},
    default_view="race",
)
