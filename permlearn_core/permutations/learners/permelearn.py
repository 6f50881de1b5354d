"""PermELearn (Helmbold and Warmuth, 2009), with a self-tuning rate and fixed share as options."""

import math

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.balancing.scaling import Scaling, centred, solve
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.learners.bounds import fixed_rate_bound, initial_divergence
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import cost_of, loss_matrix


class PermELearn(Learner):
    """Multiply the weights by exp(-eta * loss), then balance them to within `tolerance`.

    With `eta=None` the rate is n ln n / G, where G sums the gaps between each trial's expected loss and
    its mix loss, and regret is at most 2 G. With `share`, W becomes (1 - share) W + share / n after each
    update, so that it can follow a target that moves.

    >>> learner = PermELearn(2, eta=math.log(2))
    >>> _ = learner.update([[1, 1], [1, 0]])
    >>> learner.predict().round(4).tolist()
    [[0.5858, 0.4142], [0.4142, 0.5858]]
    """

    eta: float

    def __init__(self, n: int, eta: float | None = None, share: float = 0.0, tolerance: float = 1e-9) -> None:
        super().__init__(n)
        self.self_tuning = eta is None
        self.eta = math.inf if eta is None else check_eta(eta)
        self.share = number(share, "share", most=1)
        self.tolerance = number(tolerance, "tolerance", most=1e-3, above_least=True)
        self.convergence = Convergence(0, 0.0, self.tolerance)
        self._gaps = 0.0
        self._weights = np.full((self.n, self.n), 1 / self.n)
        self._log_weights = np.log(self._weights)

    def predict(self) -> Floats:
        return self._weights

    def update(self, loss: ArrayLike) -> Update:
        loss, log_old = loss_matrix(loss, self.n), self._log_weights
        if math.isinf(self.eta):
            return self._start(loss)
        multiplied = -self.eta * loss
        multiplied += log_old
        scaling, self.convergence = solve(multiplied, self.tolerance)
        log_row, log_column, exponent = scaling.log_row, scaling.log_column, 1.0
        if self.self_tuning:
            mix_loss = float(log_row.sum() + log_column.sum()) / self.eta
            # Raising the weights to new rate / old rate applies the new rate to all losses so far.
            exponent = self._lower_rate(gap=float(np.vdot(self._weights, loss)) - mix_loss)
            scaling, again = solve(exponent * scaling.log_matrix, self.tolerance)
            self.convergence = Convergence(
                self.convergence.steps + again.steps, max(self.convergence.error, again.error), self.tolerance
            )
            log_row = exponent * log_row + scaling.log_row
            log_column = exponent * log_column + scaling.log_column
        self._keep(scaling)
        return Update(log_old, loss, self.eta, *centred(log_row, log_column), exponent, self.share)

    def bound(self, best_losses: Floats) -> Floats | None:
        if self.self_tuning or self.share == 1:
            return None
        # Each sharing can move W away from a comparator by n ln(1 / (1 - share)).
        shared = -self.n * math.log1p(-self.share) * np.arange(len(best_losses))
        return fixed_rate_bound(initial_divergence(self.n) + shared, self.eta, best_losses)

    def certificate(self) -> float | None:
        return 2 * self._gaps if self.self_tuning and not self.share else None

    def _start(self, loss: Floats) -> Update:
        """At an infinite rate the mix loss is the leader's, and W is uniform until a loss has a gap."""
        log_old, expected = self._log_weights, float(loss.sum()) / self.n
        gap = expected - cost_of(least_loss_permutation(loss), loss)
        if gap <= 1e-12 * expected + 1e-200:  # All permutations paid alike, to within rounding.
            return Update(log_old, loss, 0.0, np.zeros(self.n), np.zeros(self.n))
        exponent = self._lower_rate(gap)
        scaling, self.convergence = solve(-self.eta * loss, self.tolerance)
        self._keep(scaling)
        return Update(
            log_old, loss, self.eta, *centred(scaling.log_row, scaling.log_column), exponent, self.share
        )

    def _lower_rate(self, gap: float) -> float:
        """Count a gap, and return the new rate over the old."""
        self._gaps += max(0.0, gap)
        old, self.eta = self.eta, initial_divergence(self.n) / self._gaps
        return self.eta / old

    def _keep(self, scaling: Scaling) -> None:
        self._weights, self._log_weights = scaling.matrix(), scaling.log_matrix
        if floor := self.share / self.n:
            self._weights = (1 - self.share) * self._weights + floor
            self._log_weights = np.log(self._weights)
