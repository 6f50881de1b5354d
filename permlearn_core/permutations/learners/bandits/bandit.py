"""PermELearn on estimated losses. The methods page derives its rate and its bound."""

import math

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.balancing.scaling import Weights, centred, solve
from permlearn_core.permutations.birkhoff.prediction import Draw, draw_component
from permlearn_core.permutations.learners.bandits.chosen_only import ChosenOnly
from permlearn_core.permutations.learners.bounds import initial_divergence
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.shapes import Shape

# The bound holds for any values of these three. They were chosen on made-up coin streams.
_RATE = 2 / 3
_EVEN_SHARE = 0.1
_BASELINE_STEP = 0.1

_TOLERANCE = 1e-9
# It draws in every trial, and beyond this size halving is quicker than peeling.
_MOST_ITEMS_DECOMPOSED = 24


class Bandit(ChosenOnly):
    """Estimate every cell's loss without bias from the chosen ones, multiply, and balance.

    A cell's estimate is b + (loss - b) / W if it was chosen, and b if not. The baseline b is the recent mean
    loss, capped at W / eta so that no weight grows more than e-fold. The rate falls as the estimates show
    their variance. The mean regret is of order sqrt(n^3 T ln n) on any losses: see `bound`.

    >>> learner = Bandit(Shape(["Ann", "Bo"], ["Day", "Night"], forbidden=[("Ann", "Night")]))
    >>> learner.choose(np.random.default_rng(0))
    {'Ann': 'Day', 'Bo': 'Night'}
    >>> learner.observe({"Ann": 0.2, "Bo": 0.7})
    """

    eta: float

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self.eta, self.convergence = _RATE, Convergence(0, 0.0, _TOLERANCE)
        self._divergence = self._gaps = max(initial_divergence(self.shape), 1.0)
        self._recent_loss = 0.5
        self._weights = Weights(self.shape.even_weights())
        self._matrix = self._weights.kernel

    def predict(self) -> Floats:
        return self._matrix[: self.n]

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        return draw_component(self.predict(), rng, leading, self.shape.capacities, _MOST_ITEMS_DECOMPOSED)

    def learn(self, assignment: Ints, paid: Floats) -> Update:
        chosen, expected, old = (np.arange(self.n), assignment), self.predict(), self._weights
        estimate = np.minimum(self._recent_loss, expected / self.eta) * self.unknown
        estimate[chosen] += (paid - estimate[chosen]) / np.maximum(expected[chosen], 1e-100)
        if (informative := self.unknown[chosen]).any():
            self._recent_loss += _BASELINE_STEP * (float(paid[informative].mean()) - self._recent_loss)

        step = self.eta * estimate
        self._gaps += float(np.vdot(expected, np.expm1(-step) + step)) / self.eta
        old_eta, self.eta = self.eta, _RATE * self._divergence / self._gaps
        exponent = self.eta / old_eta
        # A falling rate keeps its guarantee only if the weights are drawn towards some that favour nothing
        # too much. The even ones would do, but would undo more of what has been learned.
        anchor = (1 - _EVEN_SHARE) * self._matrix + _EVEN_SHARE * self.shape.even_weights()
        log_anchor = np.log(np.where(anchor > 0, anchor, 1.0))
        logs = exponent * old.log_matrix + (1 - exponent) * log_anchor
        logs[: self.n] -= self.eta * estimate
        scaling, self.convergence = solve(logs, _TOLERANCE, targets=self.shape.targets)
        self._weights, self._matrix = scaling.weights, scaling.weights.matrix()
        factors = centred(scaling.log_row[: self.n], scaling.log_column)
        return Update(old, estimate, self.eta, *factors, exponent, log_anchor=log_anchor[: self.n])

    def bound(self, best_losses: Floats) -> Floats:
        """(T,): the most that the mean regret can be, over the draws, against any one assignment."""
        n, divergence, trials = self.n, self._divergence, np.arange(1, len(best_losses) + 1)
        variance = 2 * (math.e - 2) * _RATE * divergence * self.unknown.sum() * trials
        gaps = n + np.sqrt(n**2 + divergence**2 + variance)
        to_anchor = divergence - self.shape.targets.total * math.log(_EVEN_SHARE)
        return np.asarray(gaps * (1 + to_anchor / (_RATE * divergence)))
