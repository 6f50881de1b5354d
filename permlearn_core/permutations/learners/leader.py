"""Follow the leader."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.uniform import Uniform
from permlearn_core.permutations.matrices import loss_matrix, permutation_matrix


class FollowTheLeader(Learner):
    """Predicts the permutation with the least loss so far. Its regret can grow linearly.

    The first prediction is uniform: a file may well list its items in the order of its first trial.

    >>> learner = FollowTheLeader(2)
    >>> learner.update([[1, 0], [0, 1]])
    >>> learner.predict().tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """

    def __init__(self, n: int) -> None:
        super().__init__(n)
        self._total = np.zeros((self.n, self.n))
        self._leader: Ints | None = None

    def predict(self) -> Floats:
        return Uniform(self.n).predict() if self._leader is None else permutation_matrix(self._leader)

    def update(self, loss: ArrayLike) -> None:
        self._total += loss_matrix(loss, self.n)
        self._leader = least_loss_permutation(self._total)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        if self._leader is None:
            return Uniform(self.n).draw(rng, leading)
        return Draw(self._leader, np.ones(1)[:leading], self._leader[None][:leading], index=0, weight=1.0)
