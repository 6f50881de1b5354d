"""Uniform guessing."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.permutations.birkhoff.prediction import Draw, drawn_otherwise
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.matrices import loss_matrix


class Uniform(Learner):
    """Predicts any permutation with equal chance, or draws from a shape's even weights. Learns nothing."""

    any_shape = True

    def predict(self) -> Floats:
        return self.shape.even_weights()[: self.n]

    def update(self, loss: ArrayLike) -> None:
        loss_matrix(loss, self.shape.size)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        if not self.shape.is_square:
            return super().draw(rng, leading)
        return drawn_otherwise(rng.permutation(self.n), self.predict(), leading)
