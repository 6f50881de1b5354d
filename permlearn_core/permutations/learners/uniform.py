"""Uniform guessing."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.permutations.birkhoff.prediction import Draw, drawn_otherwise
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.matrices import loss_matrix


class Uniform(Learner):
    """Predicts any of the n! permutations with equal chance, and learns nothing."""

    def predict(self) -> Floats:
        return np.full((self.n, self.n), 1 / self.n)

    def update(self, loss: ArrayLike) -> None:
        loss_matrix(loss, self.n)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        return drawn_otherwise(rng.permutation(self.n), self.predict(), leading)
