"""Follow the perturbed leader (Kalai and Vempala)."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.permutations.birkhoff.prediction import Draw, drawn_otherwise
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.learners.lucky_cells import perturbed_leaders
from permlearn_core.permutations.matrices import loss_matrix, mixture
from permlearn_core.permutations.seeds import Purpose, check_seed, stream
from permlearn_core.permutations.shapes import Shape
from permlearn_core.pulse import pulse

# A compromise at the paper's tuned eta: less noise does better on steady data, more on alternating losses.
_NOISE_SCALE = 0.75
_CELLS_A_CALL = 2**16
_SHORTLIST_PAYS_FROM = 400


class RandomLeader(Learner):
    """Predicts the cheapest assignment under random costs. `predict` is the mean of `draws` of those."""

    any_shape = True
    estimated = True

    @abstractmethod
    def _random_costs(self, rng: np.random.Generator, rows: slice, size: tuple[int, ...]) -> Floats:
        """Some rows of each of several fresh matrices of costs, as an array of that `size`."""

    def predict(self) -> Floats:
        return self._estimate

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        return drawn_otherwise(next(self._leaders(rng, 1)), self._estimate, leading, self.shape.capacities)

    def _begin(self, draws: int, seed: int) -> None:
        self.draws, self._seed = whole_number(draws, "draws", 1, 10_000), check_seed(seed)
        self._estimates_made = 0
        if self.shape.is_square:
            self._estimate = self.shape.even_weights()  # Exact at the start, by symmetry.
        else:
            self._estimate_again()

    def _estimate_again(self) -> None:
        self._estimates_made += 1
        rng = stream(self._seed, Purpose.ESTIMATE, self._estimates_made)
        leaders = np.array(list(self._leaders(rng, self.draws)))
        self._estimate = mixture(np.full(self.draws, 1 / self.draws), leaders, self.shape.m)

    def _leaders(self, rng: np.random.Generator, count: int) -> Iterator[Ints]:
        """Small matrices of costs are made several to a call, and large ones some rows at a time."""
        n, m = self.shape.size
        rows_a_call, matrices_a_call = _CELLS_A_CALL // m, max(_CELLS_A_CALL // (n * m), 1)
        for made in range(0, count, matrices_a_call):
            costs = np.empty((min(matrices_a_call, count - made), n, m))
            for first in range(0, n, rows_a_call):
                rows = slice(first, first + rows_a_call)
                costs[:, rows] = self._random_costs(rng, rows, costs[:, rows].shape)
                pulse()
            for matrix in costs:
                yield self.shape.cheapest(matrix)


class PerturbedLeader(RandomLeader):
    """Predicts the leader of eta * (loss so far) + fresh two-sided exponential noise in every cell.

    Its expectation has no closed form, so `predict` is the mean of `draws` leaders, drawn from `seed`.
    An adversary that reacts to that mean exploits its errors too, so there it overstates the loss.
    It claims no bound: the known one needs noise so large that nothing would be learned.
    """

    eta: float

    def __init__(self, n: int | Shape, eta: float, draws: int = 16, seed: int = 0) -> None:
        super().__init__(n)
        self.eta = check_eta(eta)
        self._total = np.zeros(self.shape.size)
        self._begin(draws, seed)

    def update(self, loss: ArrayLike) -> None:
        self._total += loss_matrix(loss, self.shape.size)
        self._estimate_again()

    def _leaders(self, rng: np.random.Generator, count: int) -> Iterator[Ints]:
        if self.shape.is_square and self.n >= _SHORTLIST_PAYS_FROM:
            return islice(perturbed_leaders(self.eta / _NOISE_SCALE * self._total, rng), count)
        return super()._leaders(rng, count)

    def _random_costs(self, rng: np.random.Generator, rows: slice, size: tuple[int, ...]) -> Floats:
        return rng.laplace(self.eta * self._total[rows], _NOISE_SCALE, size)
