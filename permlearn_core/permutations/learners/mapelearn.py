"""MapELearn: PermELearn without the constraint on columns."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.permutations.balancing.scaling import Scaling, Weights
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.learners.bounds import fixed_rate_bound, initial_divergence
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import loss_matrix


class MapELearn(Learner):
    """Normalises rows only. Each item draws its position alone, so items can collide.

    It predicts mappings, and its regret is against the best fixed mapping.

    >>> learner = MapELearn(2, eta=np.log(3))
    >>> _ = learner.update([[0, 1], [0, 1]])
    >>> learner.predict().round(4).tolist()
    [[0.75, 0.25], [0.75, 0.25]]
    """

    comparator = "mapping"
    eta: float

    def __init__(self, n: int, eta: float) -> None:
        super().__init__(n)
        self.eta = check_eta(eta)
        self._weights = Weights(np.full((self.n, self.n), 1 / self.n))

    def predict(self) -> Floats:
        return self._weights.matrix()

    def update(self, loss: ArrayLike) -> Update:
        loss, old = loss_matrix(loss, self.n), self._weights
        rows_only = Scaling.of(old.log_matrix - self.eta * loss)
        self._weights = rows_only.weights
        return Update(old, loss, self.eta, rows_only.log_row, rows_only.log_column)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        prediction = (self._weights.log_matrix + rng.gumbel(size=self.shape.size)).argmax(axis=1)
        remainder, rows = self.predict().copy(), np.arange(self.n)
        weights: list[float] = []
        mappings = []
        while len(weights) < leading and (weight := remainder.max(axis=1).min()) > 1e-15:
            mappings.append(remainder.argmax(axis=1))
            weights.append(weight)
            remainder[rows, mappings[-1]] -= weight
        return Draw(prediction, np.array(weights), np.array(mappings, dtype=np.intp).reshape(-1, self.n))

    def bound(self, best_losses: Floats) -> Floats | None:
        return fixed_rate_bound(initial_divergence(self.n), self.eta, best_losses)
