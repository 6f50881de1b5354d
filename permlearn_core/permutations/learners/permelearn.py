"""PermELearn (Helmbold and Warmuth, 2009), with a self-tuning rate and fixed share as options."""

import math

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.balancing.scaling import (
    LOG_FLOOR,
    MOST_STEPS,
    Scaling,
    Weights,
    centred,
    solve,
    solve_weights,
)
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.learners.bounds import fixed_rate_bound, initial_divergence
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import cost_of, loss_matrix
from permlearn_core.permutations.shapes import Shape


class PermELearn(Learner):
    """Multiply the weights by exp(-eta * loss), then balance them to within `tolerance`.

    With `eta=None` the rate is n ln n / G, where G sums the gaps between each trial's expected loss and
    its mix loss, and regret is at most 2 G. With `share`, W becomes (1 - share) W + share / n after each
    update, so that it can follow a target that moves. Given a `Shape`, it starts from that shape's even
    weights in place of 1 / n, and balances to its capacities.

    >>> learner = PermELearn(2, eta=math.log(2))
    >>> _ = learner.update([[1, 1], [1, 0]])
    >>> learner.predict().round(4).tolist()
    [[0.5858, 0.4142], [0.4142, 0.5858]]
    """

    any_shape = True
    eta: float

    def __init__(
        self, n: int | Shape, eta: float | None = None, share: float = 0.0, tolerance: float = 1e-9
    ) -> None:
        super().__init__(n)
        self.self_tuning = eta is None
        self.eta = math.inf if eta is None else check_eta(eta)
        self.share = number(share, "share", most=1)
        self.tolerance = number(tolerance, "tolerance", most=1e-3, above_least=True)
        self.convergence = Convergence(0, 0.0, self.tolerance)
        self._divergence = initial_divergence(self.shape)
        self._gaps = 0.0
        # With empty seats the weights have one more row, which holds those and never pays.
        self._weights = Weights(self.shape.even_weights())
        self._expected = self._weights.kernel[: self.n]

    def predict(self) -> Floats:
        return self._expected

    def update(self, loss: ArrayLike) -> Update:
        loss = loss_matrix(loss, self.shape.size)
        if math.isinf(self.eta):
            return self._start(loss)
        old, targets = self._weights, self.shape.targets
        scaling, self.convergence = self._multiplied(loss)
        log_row, log_column, exponent = scaling.log_row, scaling.log_column, 1.0
        if self.self_tuning:
            mix_loss = float(targets.rows.dot(log_row) + targets.columns.dot(log_column)) / self.eta
            # Raising the weights to new rate / old rate applies the new rate to all losses so far.
            exponent = self._lower_rate(float(np.vdot(self._expected, loss)) - mix_loss)
            scaling, again = solve(exponent * scaling.weights.log_matrix, self.tolerance, targets=targets)
            self.convergence = Convergence(
                self.convergence.steps + again.steps, max(self.convergence.error, again.error), self.tolerance
            )
            log_row = exponent * log_row + scaling.log_row
            log_column = exponent * log_column + scaling.log_column
        self._keep(scaling.weights)
        return Update(old, loss, self.eta, *centred(log_row[: self.n], log_column), exponent, self.share)

    def _lower_rate(self, gap: float) -> float:
        """Add a gap to G, and return the new rate over the old."""
        self._gaps += max(0.0, gap)
        old, self.eta = self.eta, self._divergence / self._gaps
        return self.eta / old

    def bound(self, best_losses: Floats) -> Floats | None:
        if self.self_tuning or self.share == 1:
            return None
        # Each sharing can move W away from a comparator by ln(1 / (1 - share)) for each seat.
        shared = -self.shape.targets.total * math.log1p(-self.share) * np.arange(len(best_losses))
        return fixed_rate_bound(self._divergence + shared, self.eta, best_losses)

    def certificate(self) -> float | None:
        return 2 * self._gaps if self.self_tuning and not self.share else None

    def _multiplied(self, loss: Floats) -> tuple[Scaling, Convergence]:
        """The weights times exp(-eta * loss), balanced. Logarithms are needed only once some are tiny."""
        weights, targets = self._weights, self.shape.targets
        change = -self.eta * (np.vstack([loss, np.zeros(self.shape.m)]) if self.shape.empty_seats else loss)
        room = LOG_FLOOR + self.eta
        if weights.true_logs is None and room < 0 and weights.kernel.min() > math.exp(room):
            np.exp(change, out=change)
            change *= weights.kernel
            return solve_weights(change, self.tolerance, MOST_STEPS, targets)
        change += weights.log_matrix
        return solve(change, self.tolerance, targets=targets)

    def _start(self, loss: Floats) -> Update:
        """At an infinite rate the mix loss is the leader's, and W stays even until a loss has a gap."""
        old, expected = self._weights, float(np.vdot(self._expected, loss))
        gap = expected - cost_of(self.shape.cheapest(loss), loss)
        if gap <= 1e-12 * expected + 1e-200:  # All assignments paid alike, to within rounding.
            return Update(old, loss, 0.0, np.zeros(self.n), np.zeros(self.shape.m))
        exponent = self._lower_rate(gap)
        logs = np.where(old.kernel > 0, 0.0, -np.inf)
        logs[: self.n] -= self.eta * loss
        scaling, self.convergence = solve(logs, self.tolerance, targets=self.shape.targets)
        self._keep(scaling.weights)
        factors = centred(scaling.log_row[: self.n], scaling.log_column)
        return Update(old, loss, self.eta, *factors, exponent, self.share)

    def _keep(self, weights: Weights) -> None:
        matrix = weights.matrix()
        if self.share / self.n:
            matrix = (1 - self.share) * matrix + self.share * self.shape.even_weights()
            weights = Weights(matrix)
        self._weights, self._expected = weights, matrix[: self.n] if self.shape.empty_seats else matrix
