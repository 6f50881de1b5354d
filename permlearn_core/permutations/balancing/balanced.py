"""Scale the rows and columns of a matrix until they have the sums asked for."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.scaling import (
    LOG_FLOOR,
    MOST_STEPS,
    Scaling,
    Weights,
    centred,
    solve_from_cold,
    solve_weights,
)
from permlearn_core.permutations.balancing.support import vanishing_entries
from permlearn_core.permutations.balancing.targets import Targets, requested_targets
from permlearn_core.permutations.matrices import check_permutation, cost_of, log_weights, square, table
from permlearn_core.permutations.names import Axes, ByName, Labelled
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Balanced(Labelled):
    """log(matrix) = log(input) + log_row[:, None] + log_column, except at the `vanished` entries.

    `rows` (n,) and `columns` (m,) are the target sums. `vanished` (k, 2) lists the positive entries that are
    0 in every matrix with those sums; for sums of 1, those on no perfect matching. No finite factors balance
    a matrix that has any: `matrix` is the limit, in which they are 0.
    """

    matrix: Floats
    log_row: Floats
    log_column: Floats
    rows: Floats
    columns: Floats
    vanished: Ints
    convergence: Convergence
    axes: Axes
    _weights: Weights

    def __repr__(self) -> str:
        vanished = f", {len(self.vanished):,} vanished" if len(self.vanished) else ""
        return f"<Balanced: {self.axes}{vanished}, {self.convergence}>"

    @property
    def log_matrix(self) -> Floats:
        """(n, m): log(matrix), which stays finite where an entry is too small for `matrix` to hold."""
        return self._weights.log_matrix

    def to_frame(self) -> "pd.DataFrame":
        """`matrix`, with the labels of the input."""
        return self.axes.frame(self.matrix)


def balance(
    matrix: ArrayLike,
    log: bool = False,
    tolerance: float = 1e-9,
    most_steps: int = MOST_STEPS,
    *,
    rows: ByName | None = None,
    columns: ByName | None = None,
    progress: Report | None = None,
) -> Balanced:
    """The matrix nearest to `matrix` (n, m) in relative entropy that has the sums `rows` and `columns`.

    Each is one number, a number for each line, or a mapping by label. A side left out shares the other's
    total evenly; with neither, the matrix must be square and all sums are 1. With `log`, the entries are log
    weights, and -inf is a weight of 0. The error in `.convergence` is the largest distance of a sum from its
    target, as a share of the target. If zeros make the sums impossible, the error names the lines at fault.

    >>> balance([[1 / 2, 1 / 2], [1 / 2, 1]]).matrix.round(4).tolist()
    [[0.5858, 0.4142], [0.4142, 0.5858]]
    >>> balance([[1, 1], [1, 1], [1, 0]], columns=[2, 1]).matrix.round(4).tolist()
    [[0.5, 0.5], [0.5, 0.5], [1.0, 0.0]]
    >>> balance([[1, 1], [0, 1]]).vanished.tolist()
    [[0, 1]]
    """
    values = table(matrix)
    axes = Axes.of(matrix, values.shape)
    targets = requested_targets(axes, rows, columns)
    tolerance = number(tolerance, "tolerance", above_least=True)
    most_steps = whole_number(most_steps, "most_steps")
    with Meter(progress):
        if (weights := _moderate_weights(values, log, targets)) is None:
            return _balance_logs(log_weights(values, log), targets, axes, tolerance, most_steps)
        scaling, steps = _narrow_side(weights, False, targets, tolerance, most_steps)
    balanced, nothing = scaling.weights.matrix(), np.empty((0, 2), dtype=np.intp)
    convergence = Convergence(steps, targets.error(balanced), tolerance)
    factors = centred(scaling.log_row, scaling.log_column)
    return Balanced(
        balanced, *factors, targets.rows, targets.columns, nothing, convergence, axes, scaling.weights
    )


def _moderate_weights(values: Floats, log: bool, targets: Targets) -> Floats | None:
    """A copy of the weights, if none is so large or small that it needs a logarithm or can vanish."""
    most = -LOG_FLOOR / 2
    low, high = (-most, most) if log else (math.exp(-most), math.exp(most))
    if not (low < values.min() and values.max() < high and targets.rows.all() and targets.columns.all()):
        return None
    return np.exp(values) if log else values.copy()


def _balance_logs(logs: Floats, targets: Targets, axes: Axes, tolerance: float, most_steps: int) -> Balanced:
    vanishing = vanishing_entries(logs > -np.inf, targets, axes)
    rows, columns = targets.rows > 0, targets.columns > 0
    log_matrix = np.where(vanishing, -np.inf, logs)
    used = np.s_[:, :] if rows.all() and columns.all() else np.ix_(rows, columns)
    pulse()
    row_peaks = log_matrix[used].max(axis=1)
    logs = log_matrix[used] - row_peaks[:, None]
    column_peaks = logs.max(axis=0)
    logs -= column_peaks
    pulse()
    positive = Targets(targets.rows[rows], targets.columns[columns])
    scaling, steps = _narrow_side(logs, True, positive, tolerance, most_steps)
    log_matrix[used] = scaling.weights.log_matrix
    pulse()
    log_row, log_column = np.full(len(rows), -np.inf), np.full(len(columns), -np.inf)
    log_row[rows], log_column[columns] = centred(
        scaling.log_row - row_peaks, scaling.log_column - column_peaks
    )
    balanced = np.exp(log_matrix)
    convergence = Convergence(steps, targets.error(balanced), tolerance)
    vanished, weights = np.argwhere(vanishing), Weights(balanced, log_matrix)
    return Balanced(
        balanced, log_row, log_column, targets.rows, targets.columns, vanished, convergence, axes, weights
    )


def _narrow_side(
    values: Floats, log: bool, targets: Targets, tolerance: float, most_steps: int
) -> tuple[Scaling, int]:
    """A Newton step costs the cube of the number of columns, so a wide matrix is solved on its side."""
    solver = solve_from_cold if log else solve_weights
    if values.shape[0] >= values.shape[1]:
        scaling, convergence = solver(values, tolerance, most_steps, targets)
        return scaling, convergence.steps
    side, convergence = solver(np.ascontiguousarray(values.T), tolerance, most_steps, targets.transposed())
    kernel, logs = side.weights.kernel, side.weights.true_logs
    weights = Weights(kernel.T, None if logs is None else logs.T)
    scaling = Scaling(weights, targets, side.log_column, side.log_row, targets.columns, side.error)
    return scaling, convergence.steps


def product_ratio(matrix: ArrayLike, first: ArrayLike, second: ArrayLike, log: bool = False) -> float:
    """The product of the weights on permutation `first` over that on `second`. No scaling changes it.

    It is inf if only the second product is 0.

    >>> product_ratio([[1 / 2, 1 / 2], [1 / 2, 1]], [0, 1], [1, 0])
    2.0
    """
    logs = square(log_weights(matrix, log))
    above = cost_of(check_permutation(first, len(logs), "first"), logs)
    below = cost_of(check_permutation(second, len(logs), "second"), logs)
    if above == below == -np.inf:
        raise InputError("Both permutations pass through a zero, so their products have no ratio.")
    with np.errstate(over="ignore"):
        return float(np.exp(above - below))
