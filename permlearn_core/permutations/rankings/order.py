"""The order that suits a whole data set best, and how learners fare against it."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import one_of
from permlearn_core.permutations.assignment import cheapest_permutation
from permlearn_core.permutations.game.runs import play
from permlearn_core.permutations.learners import LEARNERS
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.progress import Report

BEST_ORDER = "Best order"
MEAN_RANK_ORDER = "Mean-rank order"


@dataclass(frozen=True, eq=False)
class Outcome:
    """A learner's expected loss over all trials, and its `weights` (n, n) after the last."""

    total_loss: float
    weights: Floats
    estimated: bool
    converged: bool


@dataclass(frozen=True, eq=False)
class Consensus:
    """`best` and `mean_rank` are permutations (n,). For losses, `rankings` has each trial's best."""

    rankings: Rankings
    losses: Losses
    best: Ints
    mean_rank: Ints

    @property
    def order(self) -> list[str]:
        """The items' names in the best order."""
        return [self.losses.items[item] for item in np.argsort(self.best).tolist()]

    def to_frame(self) -> pd.DataFrame:
        items = np.argsort(self.best)
        return pd.DataFrame(
            {
                "position": self.best[items] + 1,
                "item": self.order,
                "mean rank": mean_positions(self.rankings)[items],
                "position by mean rank": self.mean_rank[items] + 1,
            }
        )

    def outcome(self, learner: str, seed: int = 0, progress: Report | None = None) -> Outcome:
        """Play a learner from `LEARNERS`, tuned to these losses."""
        run = play(
            LEARNERS[one_of(learner, "learner", LEARNERS)].make(self.losses), self.losses, seed, progress
        )
        return Outcome(
            float(run.expected_loss.sum()), run.weights(len(run)), run.estimated, run.convergence.converged
        )

    def standings(self, outcomes: Mapping[str, Outcome]) -> pd.DataFrame:
        """The two fixed orders, then the learners, each with its loss and how far that is above theirs."""
        best, mean_rank = (cost_of(order, self.losses.total()) for order in (self.best, self.mean_rank))
        totals = np.array([best, mean_rank, *(outcome.total_loss for outcome in outcomes.values())])
        return pd.DataFrame(
            {
                "method": [BEST_ORDER, MEAN_RANK_ORDER, *(LEARNERS[name].label for name in outcomes)],
                "total loss": totals,
                "above best order": totals - best,
                "above mean-rank order": totals - mean_rank,
            }
        )

    def affordable_learners(self) -> list[str]:
        """The learners of permutations that finish in seconds on data of this size, and always PermELearn."""
        n, trials = self.losses.n, len(self.losses)
        work = trials * (1 + (n / 40) ** 2)
        names = ["permelearn"]
        names += ["self_tuning", "fixed_share"] if work <= 10_000 else []
        names += ["leader"] if work <= 60_000 else []
        names += ["perturbed_leader"] if work <= 3_000 else []
        names += ["hedge"] if work <= 3_000 and n <= 12 else []
        return names + (["uniform"] if work <= 60_000 else [])


def consensus(data: Rankings | Losses, motif: Motif = "distance") -> Consensus:
    """`motif` turns rankings into losses.

    >>> rankings = Rankings.from_positions([[1, 2, 3], [2, 1, 3], [3, 1, 2]], items=["Tea", "Milk", "Soda"])
    >>> consensus(rankings).order
    ['Milk', 'Tea', 'Soda']
    """
    if isinstance(data, Rankings):
        rankings, losses = data, data.losses(motif)
    else:
        bests = [cheapest_permutation(loss) for loss in data]
        rankings, losses = Rankings.from_positions(bests, data.items, data.labels), data
    return Consensus(rankings, losses, losses.best_permutation(), rankings.mean_rank_order())


def mean_positions(rankings: Rankings, trials: slice = slice(None)) -> Floats:
    """(n,), counted from 1."""
    return np.asarray((rankings.start[trials].mean(axis=0) + rankings.stop[trials].mean(axis=0) + 1) / 2)
