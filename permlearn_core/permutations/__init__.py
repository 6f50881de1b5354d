"""Online learning of permutations: balancing, decomposition, losses, learners and the game.

A permutation is an integer array `p` in which `p[i]` is the position of item `i`, from 0.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from permlearn_core.permutations.balancing.balanced import Balanced, balance, product_ratio
from permlearn_core.permutations.balancing.history import BalancingHistory, balancing_history
from permlearn_core.permutations.balancing.seating import balance_to_seats
from permlearn_core.permutations.balancing.stepping import BalancingStep, balancing_steps
from permlearn_core.permutations.birkhoff.approximate import (
    EarlyStop,
    approximate_prediction,
    safe_eps,
    stop_early,
)
from permlearn_core.permutations.birkhoff.decomposition import Decomposition, Term, decompose, peel
from permlearn_core.permutations.birkhoff.matchings import RULES, Rule
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.birkhoff.sampling import Draws, RepairWarning, sample, sample_many
from permlearn_core.permutations.classroom.files import load_learner
from permlearn_core.permutations.classroom.ranking import Leaderboard, leaderboard
from permlearn_core.permutations.game.contract import check_learner
from permlearn_core.permutations.game.guarantees import compare_bounds
from permlearn_core.permutations.game.mixtures import LeadingTerms, leading_terms
from permlearn_core.permutations.game.polytope import PolytopePath, polytope_path
from permlearn_core.permutations.game.proof import EntropyProgress, entropy_progress
from permlearn_core.permutations.game.races import Heat, RateCurve, Standing, race, regret_against_eta
from permlearn_core.permutations.game.runs import Run, play
from permlearn_core.permutations.game.trial import Trial
from permlearn_core.permutations.learners import LEARNERS, LearnerEntry
from permlearn_core.permutations.learners.bandits.bandit import Bandit
from permlearn_core.permutations.learners.bandits.chosen_only import ChosenOnly
from permlearn_core.permutations.learners.bandits.rivals import CombUCB1, ThompsonSampling
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.bounds import paper_eta, tuned_eta
from permlearn_core.permutations.learners.hedge import Hedge, hedge_marginals
from permlearn_core.permutations.learners.leader import FollowTheLeader
from permlearn_core.permutations.learners.mapelearn import MapELearn
from permlearn_core.permutations.learners.permelearn import PermELearn
from permlearn_core.permutations.learners.perturbed_leader import PerturbedLeader
from permlearn_core.permutations.learners.products import Products, permutation_products
from permlearn_core.permutations.learners.tracking import Tracking
from permlearn_core.permutations.learners.uniform import Uniform
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.losses.adversaries import CoinFlips, KnockOut, LeaderTrap, Spoiler
from permlearn_core.permutations.losses.motifs import MOTIFS, Motif, motif
from permlearn_core.permutations.losses.sources import SOURCES
from permlearn_core.permutations.losses.streams import Adversary, Losses, Source
from permlearn_core.permutations.losses.synthetic import (
    CellCoins,
    RandomLosses,
    Tides,
    drifting_rankings,
    noisy_rankings,
    switching_rankings,
)
from permlearn_core.permutations.matrices import permutation_matrix
from permlearn_core.permutations.rankings.camps.groups import Groups, compare_groups
from permlearn_core.permutations.rankings.camps.search import Camps, find_camps
from permlearn_core.permutations.rankings.changes.periods import Changes, find_changes
from permlearn_core.permutations.rankings.contests import Contest, contest
from permlearn_core.permutations.rankings.forecasts.chances import Forecast, forecast
from permlearn_core.permutations.rankings.order.recommended import Consensus, consensus
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.shapes import Shape

if TYPE_CHECKING:
    from permlearn_core.permutations.losses.moves import read_move
    from permlearn_core.permutations.readers.losses import inspect_losses, read_losses
    from permlearn_core.permutations.readers.matrices import inspect_matrix, read_matrix
    from permlearn_core.permutations.readers.rankings import inspect_rankings, read_rankings
else:

    def __getattr__(name):
        """The readers bring pandas and more, so each is imported when first used."""
        homes = {
            "losses.moves": ["read_move"],
            "readers.losses": ["inspect_losses", "read_losses"],
            "readers.matrices": ["inspect_matrix", "read_matrix"],
            "readers.rankings": ["inspect_rankings", "read_rankings"],
        }
        for module, names in homes.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


__all__ = [
    "LEARNERS",
    "MOTIFS",
    "RULES",
    "SOURCES",
    "Adversary",
    "Balanced",
    "BalancingHistory",
    "BalancingStep",
    "Bandit",
    "Camps",
    "CellCoins",
    "Changes",
    "ChosenOnly",
    "CoinFlips",
    "CombUCB1",
    "Consensus",
    "Contest",
    "Decomposition",
    "Draw",
    "Draws",
    "EarlyStop",
    "EntropyProgress",
    "FollowTheLeader",
    "Forecast",
    "Groups",
    "Heat",
    "Hedge",
    "KnockOut",
    "LeaderTrap",
    "Leaderboard",
    "LeadingTerms",
    "Learner",
    "LearnerEntry",
    "Losses",
    "MapELearn",
    "Motif",
    "PermELearn",
    "PerturbedLeader",
    "PolytopePath",
    "Products",
    "RandomLosses",
    "Rankings",
    "RateCurve",
    "RepairWarning",
    "Rule",
    "Run",
    "Shape",
    "Source",
    "Spoiler",
    "Standing",
    "Term",
    "ThompsonSampling",
    "Tides",
    "Tracking",
    "Trial",
    "Uniform",
    "Update",
    "approximate_prediction",
    "balance",
    "balance_to_seats",
    "balancing_history",
    "balancing_steps",
    "check_learner",
    "compare_bounds",
    "compare_groups",
    "consensus",
    "contest",
    "decompose",
    "drifting_rankings",
    "entropy_progress",
    "find_camps",
    "find_changes",
    "forecast",
    "hedge_marginals",
    "inspect_losses",
    "inspect_matrix",
    "inspect_rankings",
    "leaderboard",
    "leading_terms",
    "load_learner",
    "motif",
    "noisy_rankings",
    "paper_eta",
    "peel",
    "permutation_matrix",
    "permutation_products",
    "play",
    "polytope_path",
    "product_ratio",
    "race",
    "read_losses",
    "read_matrix",
    "read_move",
    "read_rankings",
    "regret_against_eta",
    "safe_eps",
    "sample",
    "sample_many",
    "stop_early",
    "switching_rankings",
    "tuned_eta",
]
