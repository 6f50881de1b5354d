"""Follow the leader."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.uniform import Uniform
from permlearn_core.permutations.matrices import loss_matrix, permutation_matrix
from permlearn_core.permutations.shapes import Shape


class FollowTheLeader(Learner):
    """Predicts the permutation with the least loss so far. Its regret can grow linearly.

    The first prediction is uniform: a file may well list its items in the order of its first trial.

    >>> learner = FollowTheLeader(2)
    >>> learner.update([[1, 0], [0, 1]])
    >>> learner.predict().tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """

    any_shape = True

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self._total = np.zeros(self.shape.size)
        self._leader: Ints | None = None

    def predict(self) -> Floats:
        if self._leader is None:
            return Uniform(self.shape).predict()
        return permutation_matrix(self._leader, self.shape.m)

    def update(self, loss: ArrayLike) -> None:
        self._total += loss_matrix(loss, self.shape.size)
        self._leader = self.shape.cheapest(self._total)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        if self._leader is None:
            return Uniform(self.shape).draw(rng, leading)
        return Draw.certain(self._leader, leading)
