"""Scale the rows and columns of a matrix until all of them sum to 1."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.scaling import MOST_STEPS, centred, solve
from permlearn_core.permutations.balancing.support import unmatchable
from permlearn_core.permutations.matrices import check_permutation, cost_of, imbalance, log_weights


@dataclass(frozen=True, eq=False)
class Balanced:
    """log(matrix) = log(input) + log_row[:, None] + log_column, except at the `vanished` entries.

    `vanished` (k, 2) lists the positive entries that lie on no perfect matching. No finite factors
    balance a matrix that has any: `matrix` is the limit, in which they are 0.
    """

    matrix: Floats
    log_matrix: Floats
    log_row: Floats
    log_column: Floats
    vanished: Ints
    convergence: Convergence


def balance(
    matrix: ArrayLike, log: bool = False, tolerance: float = 1e-9, most_steps: int = MOST_STEPS
) -> Balanced:
    """The doubly stochastic matrix nearest to `matrix` (n, n) in relative entropy.

    With `log`, the entries are log weights, and -inf is a weight of 0. The error in `.convergence` is
    the largest distance of a row or column sum from 1. A matrix with no perfect matching is refused.

    >>> balance([[1 / 2, 1 / 2], [1 / 2, 1]]).matrix.round(4).tolist()
    [[0.5858, 0.4142], [0.4142, 0.5858]]
    >>> balance([[1, 1], [0, 1]]).vanished.tolist()
    [[0, 1]]
    """
    logs = log_weights(matrix, log)
    tolerance = number(tolerance, "tolerance", above_least=True)
    most_steps = whole_number(most_steps, "most_steps")
    vanishing = unmatchable(logs > -np.inf)
    logs = np.where(vanishing, -np.inf, logs)
    row_peaks = logs.max(axis=1)
    logs -= row_peaks[:, None]
    column_peaks = logs.max(axis=0)
    scaling, convergence = solve(logs - column_peaks, tolerance, most_steps)
    balanced = scaling.matrix()
    return Balanced(
        balanced,
        scaling.log_matrix,
        *centred(scaling.log_row - row_peaks, scaling.log_column - column_peaks),
        np.argwhere(vanishing),
        Convergence(convergence.steps, imbalance(balanced), tolerance),
    )


def product_ratio(matrix: ArrayLike, first: ArrayLike, second: ArrayLike, log: bool = False) -> float:
    """The product of the weights on permutation `first` over that on `second`. No scaling changes it.

    It is inf if only the second product is 0.

    >>> product_ratio([[1 / 2, 1 / 2], [1 / 2, 1]], [0, 1], [1, 0])
    2.0
    """
    logs = log_weights(matrix, log)
    above = cost_of(check_permutation(first, len(logs), "first"), logs)
    below = cost_of(check_permutation(second, len(logs), "second"), logs)
    if above == below == -np.inf:
        raise InputError("Both permutations pass through a zero, so their products have no ratio.")
    with np.errstate(over="ignore"):
        return float(np.exp(above - below))
