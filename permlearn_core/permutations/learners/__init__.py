"""The learners, one to a file, and their registry."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from numpy.typing import ArrayLike

from permlearn_core.errors import InputError
from permlearn_core.permutations.learners.bandits.bandit import Bandit
from permlearn_core.permutations.learners.bandits.rivals import CombUCB1, ThompsonSampling
from permlearn_core.permutations.learners.base import Feedback, Learner
from permlearn_core.permutations.learners.bounds import loss_estimate, paper_eta, tuned_eta
from permlearn_core.permutations.learners.hedge import MOST_HEDGE_ITEMS, Hedge, hedge_eta
from permlearn_core.permutations.learners.leader import FollowTheLeader
from permlearn_core.permutations.learners.mapelearn import MapELearn
from permlearn_core.permutations.learners.permelearn import PermELearn
from permlearn_core.permutations.learners.perturbed_leader import PerturbedLeader
from permlearn_core.permutations.learners.tracking import Tracking
from permlearn_core.permutations.learners.uniform import Uniform
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.losses.streams import Source, as_source
from permlearn_core.permutations.shapes import Shape


@dataclass(frozen=True)
class LearnerEntry:
    """`build(n, **settings)` makes the learner; `tuned` maps each setting it reads to its value for a source.

    >>> LEARNERS["permelearn"].make([[[0, 1], [1, 0]]], eta=0.5).eta
    0.5
    """

    label: str
    description: str
    build: Callable[..., Learner]
    tuned: Mapping[str, Callable[[Source], float]]
    most_items: int = MOST_ITEMS

    @property
    def uses(self) -> frozenset[str]:
        return frozenset(self.tuned)

    @property
    def feedback(self) -> Feedback:
        """What the learner is shown: "full" losses, or the "chosen" cells only."""
        return getattr(self.build, "feedback", "full")

    def plays(self, shape: Shape) -> bool:
        """Whether the learner can play that many items, with those capacities and forbidden pairs."""
        return shape.n <= self.most_items and (shape.is_square or getattr(self.build, "any_shape", False))

    def make(
        self, source: Source | ArrayLike, eta: float | None = None, share: float | None = None
    ) -> Learner:
        """A fresh learner for `source`. A setting left as None is tuned; one it does not use is ignored."""
        source, given = as_source(source), {"eta": eta, "share": share}
        any_shape = getattr(self.build, "any_shape", False)
        if not (any_shape or source.shape.is_square):
            raise InputError(f"{self.label} plays only permutations, not the assignments of {source.shape}.")
        settings = {
            name: tune(source) if given.get(name) is None else given[name]
            for name, tune in self.tuned.items()
        }
        return self.build(source.shape if any_shape else source.n, **settings)


def _hedge_eta(source: Source) -> float:
    return hedge_eta(source.n, loss_estimate(source))


def _mapping_eta(source: Source) -> float:
    return tuned_eta(source.n, loss_estimate(source, "mapping"))


def _tracking_share(source: Source) -> float:
    """Expects about three changes of target in the run."""
    return min(3 / len(source), 0.05)


def _tracking_eta(source: Source) -> float:
    """The paper's rate for each of the four stretches between those changes."""
    return tuned_eta(source.shape, loss_estimate(source) / 4)


LEARNERS: Mapping[str, LearnerEntry] = {
    "permelearn": LearnerEntry(
        "PermELearn",
        "The paper's algorithm: multiply, then balance, at a fixed rate.",
        PermELearn,
        {"eta": paper_eta},
    ),
    "self_tuning": LearnerEntry(
        "Self-tuning PermELearn", "Sets its own rate as it goes, and certifies its regret.", PermELearn, {}
    ),
    "fixed_share": LearnerEntry(
        "Fixed-share PermELearn",
        "Mixes in a little of the uniform matrix, so that it can follow a target that moves.",
        PermELearn,
        {"eta": _tracking_eta, "share": _tracking_share},
    ),
    "tracking": LearnerEntry(
        "Tracking",
        "Hedges among leaders of long and short memory, so it tunes both its rate and how fast it forgets.",
        Tracking,
        {},
    ),
    "leader": LearnerEntry(
        "Follow the leader", "Predicts the permutation with the least loss so far.", FollowTheLeader, {}
    ),
    "perturbed_leader": LearnerEntry(
        "Perturbed leader",
        "Follows the leader after adding noise. Its expected loss is a Monte Carlo estimate.",
        PerturbedLeader,
        {"eta": paper_eta},
    ),
    "hedge": LearnerEntry(
        "Hedge",
        f"Exponential weights on all n! permutations, for n up to {MOST_HEDGE_ITEMS}.",
        Hedge,
        {"eta": _hedge_eta},
        MOST_HEDGE_ITEMS,
    ),
    "mapelearn": LearnerEntry(
        "MapELearn",
        "Normalises rows only, so items can collide. Its regret is against the best mapping.",
        MapELearn,
        {"eta": _mapping_eta},
    ),
    "bandit": LearnerEntry(
        "Bandit PermELearn",
        "Sees only the cells that it chose, estimates the rest, and sets its own rate.",
        Bandit,
        {},
    ),
    "thompson": LearnerEntry(
        "Thompson sampling",
        "Sees only the cells that it chose, and follows a random guess at their means.",
        ThompsonSampling,
        {},
    ),
    "comb_ucb": LearnerEntry(
        "CombUCB1",
        "Sees only the cells that it chose, and assumes the best of those that it has tried least.",
        CombUCB1,
        {},
    ),
    "uniform": LearnerEntry("Uniform guessing", "Predicts at random and learns nothing.", Uniform, {}),
}
