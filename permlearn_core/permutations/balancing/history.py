"""Every step of a balancing, kept as its factors, so that any step can be looked at again."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.balancing.stepping import BalancingStep, Fractions, StepKind, balancing_steps
from permlearn_core.permutations.matrices import check_permutation, cost_of, log_weights
from permlearn_core.progress import Report


@dataclass(frozen=True, eq=False)
class BalancingHistory:
    """The start and the steps after it. `errors` (steps + 1,) is each one's worst sum's distance from 1."""

    errors: Floats
    convergence: Convergence
    _logs: Floats = field(repr=False)
    _log_rows: Floats = field(repr=False)
    _log_columns: Floats = field(repr=False)
    _kinds: tuple[StepKind, ...] = field(repr=False)
    _fractions: tuple[Fractions | None, ...] = field(repr=False)

    def __len__(self) -> int:
        return len(self.errors)

    @property
    def n(self) -> int:
        return len(self._logs)

    def step(self, t: int) -> BalancingStep:
        """The matrix after `t` steps."""
        t = whole_number(t, "t", 0, len(self) - 1)
        rows, columns = self._log_rows[: t + 1], self._log_columns[: t + 1]
        logs = self._logs + rows.sum(axis=0)[:, None] + columns.sum(axis=0)
        return BalancingStep(self._kinds[t], logs, rows[t], columns[t], self._fractions[t])

    def log_products(self, permutation: ArrayLike) -> Floats:
        """(steps + 1,): the logarithm of the product of the weights on `permutation` (n,), at each step.

        A permutation meets every row and column once, so each step multiplies all products alike.
        """
        start = cost_of(check_permutation(permutation, self.n, "The permutation"), self._logs)
        return np.asarray(start + (self._log_rows + self._log_columns).sum(axis=1).cumsum())


def balancing_history(
    matrix: ArrayLike,
    method: str = "plain",
    log: bool = False,
    tolerance: float = 1e-9,
    most_steps: int = 200,
    progress: Report | None = None,
) -> BalancingHistory:
    """Record `balancing_steps`, in O(n) memory a step. `progress` gets the steps taken and `most_steps`.

    >>> history = balancing_history([[1 / 2, 1 / 2], [1 / 2, 1]])
    >>> str(history.step(3).fractions[0][0]), history.convergence.converged
    ('7/12', True)
    """
    records = []
    for taken, step in enumerate(balancing_steps(matrix, method, log, tolerance, most_steps)):
        records.append((step.error, step.log_row, step.log_column, step.kind, step.fractions))
        if progress and taken:
            progress(taken, most_steps)
    errors, rows, columns, kinds, fractions = zip(*records, strict=True)
    convergence = Convergence(len(errors) - 1, errors[-1], tolerance)
    logs = log_weights(matrix, log).copy()
    return BalancingHistory(
        np.array(errors), convergence, logs, np.array(rows), np.array(columns), kinds, fractions
    )
