"""How the online learners fare on a data set, against the best fixed order in hindsight."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import one_of
from permlearn_core.permutations.game.runs import play
from permlearn_core.permutations.learners import LEARNERS
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.names import place_names
from permlearn_core.permutations.rankings.ballots import check_rankings, shuffled
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

if TYPE_CHECKING:
    import pandas as pd

BEST_ORDER = "Best fixed order"
MEAN_RANK_ORDER = "Mean-rank order"

_QUICK_ITEMS, _QUICK_WORK = 40, 1_800
_MOST_WORK = {
    "permelearn": np.inf,
    "tracking": 5_000,
    "self_tuning": 10_000,
    "fixed_share": 10_000,
    "leader": 60_000,
    "perturbed_leader": 1_000,
    "hedge": 1_000,
    "uniform": 60_000,
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """A learner's expected loss over all trials, and its `weights` after the last."""

    total_loss: float
    weights: Floats
    estimated: bool
    converged: bool


@dataclass(frozen=True, eq=False, repr=False)
class Contest:
    """The `outcomes` of the learners on the `losses`, by name, and the total loss of some `fixed` orders.

    `left_out` says in words what was cut from the data to make the contest quick, and is empty if nothing.
    """

    losses: Losses
    fixed: Mapping[str, float]
    outcomes: Mapping[str, Outcome]
    left_out: str

    def __repr__(self) -> str:
        return f"<Contest: {len(self.outcomes)} learners, won by {LEARNERS[self.winner].label}>"

    @property
    def winner(self) -> str:
        return min(self.outcomes, key=lambda name: self.outcomes[name].total_loss)

    @property
    def summary(self) -> str:
        regret = self.outcomes[self.winner].total_loss - self.fixed[BEST_ORDER]
        words = [
            f"{LEARNERS[self.winner].label} lost least: {abs(regret):,.1f} "
            f"{'less' if regret < 0 else 'more'} than the best fixed order, which is chosen in hindsight.",
            self.left_out,
        ]
        if "mapelearn" in self.outcomes:
            words.append("MapELearn may put two items in one position, so its loss is not that of an order.")
        for name, outcome in self.outcomes.items():
            if outcome.estimated:
                words.append(f"{LEARNERS[name].label}'s loss is a Monte Carlo estimate.")
            if not outcome.converged:
                words.append(f"{LEARNERS[name].label}'s balancing did not converge in every trial.")
        return " ".join(filter(None, words))

    def to_frame(self) -> "pd.DataFrame":
        """The fixed orders and then the learners, each with its total loss and its regret."""
        import pandas as pd

        totals = {
            **self.fixed,
            **{LEARNERS[name].label: each.total_loss for name, each in self.outcomes.items()},
        }
        table = pd.DataFrame({"total loss": totals}).rename_axis("method")
        return table.assign(regret=table["total loss"] - self.fixed[BEST_ORDER])

    def bet(self, learner: str) -> "pd.DataFrame":
        """Items, in the best fixed order, by places: the learner's chance of next putting each there."""
        import pandas as pd

        weights = self.outcomes[one_of(learner, "learner", self.outcomes)].weights
        m = len(self.losses.places)
        places = range(1, m + 1) if self.losses.places == place_names(None, m) else list(self.losses.places)
        table = pd.DataFrame(weights, pd.Index(self.losses.items, name="item"), places)
        return table.iloc[np.argsort(self.losses.best_permutation(), kind="stable")]


def contest(
    data: Rankings | Losses,
    motif: Motif = "distance",
    learners: Iterable[str] = (),
    *,
    whole: bool = False,
    seed: int = 0,
    progress: Report | None = None,
) -> Contest:
    """Play `learners`, or else those that are quick at this size. `motif` turns rankings into losses.

    Large rankings are cut down to the items seen most and the latest trials, unless `whole` or the motif is
    a matrix. Trials with no time order are shuffled.

    >>> from permlearn_core.permutations import switching_rankings
    >>> contest(switching_rankings(5, 120), learners=["permelearn", "tracking"])
    <Contest: 2 learners, won by Tracking>
    """
    seed, left_out = check_seed(seed), ""
    if isinstance(data, Losses):
        losses, fixed = data, {BEST_ORDER: data.best_loss()}
    else:
        rankings = check_rankings(data)
        if not rankings.timed:
            rankings = rankings.take(shuffled(rankings, np.random.default_rng(seed)))
        if not whole and isinstance(motif, str | Mapping):
            rankings, left_out = _cut_down(rankings)
        losses = rankings.losses(motif)
        fixed = {
            BEST_ORDER: losses.best_loss(),
            MEAN_RANK_ORDER: cost_of(rankings.mean_rank_order(), losses.total()),
        }
    names, outcomes = [one_of(name, "learner", LEARNERS) for name in learners] or _quick_learners(losses), {}
    with Meter(progress, len(names)) as meter:
        for name in names:
            run = play(LEARNERS[name].make(losses), losses, seed)
            total = float(run.expected_loss.sum())
            outcomes[name] = Outcome(total, run.weights(len(run)), run.estimated, run.convergence.converged)
            meter.advance()
    return Contest(losses, fixed, outcomes, left_out)


def _work_a_trial(n: int) -> float:
    return 1 + (n / 30) ** 2


def _quick_learners(losses: Losses) -> list[str]:
    work = len(losses) * _work_a_trial(losses.n)
    return [name for name, most in _MOST_WORK.items() if work <= most and LEARNERS[name].plays(losses.shape)]


def _cut_down(rankings: Rankings) -> tuple[Rankings, str]:
    """The latest trials that a contest can play in a second or two, among the items most often ranked."""
    most = int(_QUICK_WORK / _work_a_trial(min(rankings.n, _QUICK_ITEMS)))
    kept, cuts = rankings, []
    if len(rankings) > most and rankings.weights[-most:].any():
        kept = rankings.take(slice(-most, None))
        cuts.append(
            f"{'the latest' if rankings.timed else 'a random'} {most:,} of the {len(rankings):,} trials"
        )
    if rankings.n > _QUICK_ITEMS:
        ranked = (kept.stop < kept.field_sizes[:, None]).sum(axis=0)
        places = kept.start.sum(axis=0)
        kept = kept.among(np.sort(np.lexsort((np.array(kept.items), places, -ranked))[:_QUICK_ITEMS]))
        cuts.append(f"the {_QUICK_ITEMS} of the {rankings.n:,} items that were most often ranked")
    return kept, f"To be quick, the contest uses {', and '.join(cuts)}." if cuts else ""
