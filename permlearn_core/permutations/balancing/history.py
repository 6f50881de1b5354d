"""Every step of a balancing, kept as its factors, so that any step can be looked at again."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.balancing.stepping import BalancingStep, Fractions, StepKind, balancing_steps
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.matrices import check_permutation, cost_of, log_weights, square
from permlearn_core.permutations.names import Axes, ByName, Labelled, data_frame
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class BalancingHistory(Labelled):
    """The start and the steps after it. `errors` (steps + 1,) holds the `error` of each."""

    errors: Floats
    convergence: Convergence
    axes: Axes
    targets: Targets
    _logs: Floats
    _log_rows: Floats
    _log_columns: Floats
    _kinds: tuple[StepKind, ...]
    _fractions: tuple[Fractions | None, ...]

    def __len__(self) -> int:
        return len(self.errors)

    def __repr__(self) -> str:
        return f"<BalancingHistory: {self.axes}, {self.convergence}>"

    def to_frame(self, t: int | None = None) -> "pd.DataFrame":
        """Each step's kind and error or, given `t`, the labelled matrix after `t` steps."""
        if t is None:
            return data_frame({"kind": self._kinds, "error": self.errors}, range(len(self)))
        return self.axes.frame(self.step(t).matrix)

    @property
    def n(self) -> int:
        return len(self._logs)

    @property
    def method(self) -> str:
        """That of its steps: "newton" or "plain"."""
        return "newton" if "newton" in self._kinds else "plain"

    def step(self, t: int) -> BalancingStep:
        """The matrix after `t` steps."""
        t = whole_number(t, "t", 0, len(self) - 1)
        rows, columns = self._log_rows[: t + 1], self._log_columns[: t + 1]
        logs = self._logs + rows.sum(axis=0)[:, None] + columns.sum(axis=0)
        return BalancingStep(self._kinds[t], logs, rows[t], columns[t], self.targets, self._fractions[t])

    def log_products(self, permutation: ArrayLike) -> Floats:
        """(steps + 1,): the logarithm of the product of the weights on `permutation` (n,), at each step.

        A permutation meets every row and column once, so each step multiplies all products alike.
        """
        start = cost_of(check_permutation(permutation, self.n, "The permutation"), square(self._logs))
        return np.asarray(start + (self._log_rows + self._log_columns).sum(axis=1).cumsum())


def balancing_history(
    matrix: ArrayLike,
    method: str = "plain",
    log: bool = False,
    tolerance: float = 1e-9,
    most_steps: int = 200,
    progress: Report | None = None,
    *,
    rows: ByName | None = None,
    columns: ByName | None = None,
) -> BalancingHistory:
    """Record `balancing_steps`, in O(n) memory a step. `progress` gets the steps taken and `most_steps`.

    >>> history = balancing_history([[1 / 2, 1 / 2], [1 / 2, 1]])
    >>> str(history.step(3).fractions[0][0]), history.convergence.converged
    ('7/12', True)
    """
    records = []
    with Meter(progress, most_steps) as meter:
        for step in balancing_steps(matrix, method, log, tolerance, most_steps, rows=rows, columns=columns):
            records.append((step.error, step.log_row, step.log_column, step.kind, step.fractions))
            if step.kind != "start":
                meter.advance()
    errors, log_rows, log_columns, kinds, fractions = zip(*records, strict=True)
    logs = log_weights(matrix, log).copy()
    return BalancingHistory(
        np.array(errors),
        Convergence(len(errors) - 1, errors[-1], tolerance),
        Axes.of(matrix, logs.shape),
        step.targets,
        logs,
        np.array(log_rows),
        np.array(log_columns),
        kinds,
        fractions,
    )
