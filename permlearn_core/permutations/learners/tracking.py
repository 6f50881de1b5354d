"""A learner that tunes both its rate and its memory, by hedging among learners of different memories."""

import math

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.permelearn import PermELearn
from permlearn_core.permutations.matrices import loss_matrix, mixture
from permlearn_core.permutations.shapes import Shape
from permlearn_core.pulse import pulse

DISCOUNTS = (1.0, 0.99, 0.97, 0.93, 0.85, 0.7)


class Tracking(Learner):
    """Mixes self-tuning PermELearn with leaders that shrink their totals by one of `DISCOUNTS` each trial.

    The mix is AdaHedge: an adviser's trust is proportional to exp(-rate * its loss so far), at the rate
    ln 7 / D, where D sums the gaps between the mix's expected loss and its mix loss. The mix loses at most
    2 D more than any adviser, so its regret is at most 2 D plus PermELearn's certificate.

    >>> from permlearn_core.permutations import play, switching_rankings
    >>> run = play(Tracking(6), switching_rankings(6, 200).losses("distance"))
    >>> bool(run.final_regret < 0), bool((run.regret <= run.bound).all())
    (True, True)
    """

    any_shape = True

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self._steady = PermELearn(self.shape)
        self.convergence = self._steady.convergence
        self._totals = [np.zeros(self.shape.size)] * len(DISCOUNTS)  # Updates replace them, one by one.
        self._leaders: Ints | None = None  # Until there is a loss, every adviser predicts as PermELearn.
        self._behind, self._gaps = np.zeros(len(DISCOUNTS) + 1), 0.0

    @property
    def trust(self) -> Floats:
        """(7,): the weight of each leader, and then of PermELearn, in the next prediction."""
        weights = np.exp(-self._rate * self._behind)
        return np.asarray(weights / weights.sum())

    def predict(self) -> Floats:
        if self._leaders is None:
            return self._steady.predict()
        trust = self.trust
        mixed = mixture(trust[:-1], self._leaders, self.shape.m)
        mixed += trust[-1] * self._steady.predict()
        mixed /= mixed.sum(axis=1, keepdims=True)  # The trust sums to 1 only to rounding.
        return mixed

    def update(self, loss: ArrayLike) -> None:
        loss = loss_matrix(loss, self.shape.size)
        paid, rate = np.full(len(self._behind), np.vdot(self._steady.predict(), loss)), self._rate
        if self._leaders is not None:
            paid[:-1] = loss[np.arange(self.n), self._leaders].sum(axis=1)
        behind = self._behind + paid
        least = float(behind.min())
        before, after = (np.exp(-rate * each).sum() for each in (self._behind, behind - least))
        mix_loss = least - math.log(after / before) / rate
        self._gaps += max(0.0, float(self.trust @ paid) - mix_loss)
        self._behind = behind - least
        self._steady.update(loss)
        self.convergence = self._steady.convergence
        for leader, discount in enumerate(DISCOUNTS):
            self._totals[leader] = discount * self._totals[leader] + loss
            pulse()
        self._leaders = np.array([self.shape.cheapest(total) for total in self._totals])

    def certificate(self) -> float:
        return 2 * self._gaps + (self._steady.certificate() or 0.0)

    @property
    def _rate(self) -> float:
        """Before the first gap it is as good as infinite."""
        return math.log(len(self._behind)) / max(self._gaps, 1e-12)
