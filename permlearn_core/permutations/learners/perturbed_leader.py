"""Follow the perturbed leader (Kalai and Vempala)."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.permutations.birkhoff.prediction import Draw, drawn_otherwise
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.matrices import loss_matrix, mixture
from permlearn_core.permutations.seeds import Purpose, check_seed, stream
from permlearn_core.permutations.shapes import Shape

# A compromise at the paper's tuned eta: less noise does better on steady data, more on alternating losses.
_NOISE_SCALE = 0.75


class PerturbedLeader(Learner):
    """Predicts the leader of eta * (loss so far) + fresh two-sided exponential noise in every cell.

    Its expectation has no closed form, so `predict` is the mean of `draws` leaders, drawn from `seed`.
    An adversary that reacts to that mean exploits its errors too, so there it overstates the loss.
    It claims no bound: the known one needs noise so large that nothing would be learned.
    """

    any_shape = True
    estimated = True
    eta: float

    def __init__(self, n: int | Shape, eta: float, draws: int = 16, seed: int = 0) -> None:
        super().__init__(n)
        self.eta = check_eta(eta)
        self.draws = whole_number(draws, "draws", 1, 10_000)
        self._seed, self._trials = check_seed(seed), 0
        self._total = np.zeros(self.shape.size)
        # Among permutations the start is exact, by symmetry.
        self._estimate = self.shape.even_weights() if self.shape.is_square else self._mean_leader()

    def predict(self) -> Floats:
        return self._estimate

    def update(self, loss: ArrayLike) -> None:
        self._total += loss_matrix(loss, self.shape.size)
        self._trials += 1
        self._estimate = self._mean_leader()

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        return drawn_otherwise(self._leaders(rng, 1)[0], self._estimate, leading, self.shape.capacities)

    def _mean_leader(self) -> Floats:
        leaders = self._leaders(stream(self._seed, Purpose.ESTIMATE, self._trials), self.draws)
        return mixture(np.full(self.draws, 1 / self.draws), leaders, self.shape.m)

    def _leaders(self, rng: np.random.Generator, count: int) -> Ints:
        cost = self.eta * self._total
        noises = (rng.laplace(scale=_NOISE_SCALE, size=cost.shape) for _ in range(count))
        return np.array([self.shape.cheapest(cost + noise) for noise in noises])
