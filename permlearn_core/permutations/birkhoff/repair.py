"""Read a matrix as a multiple of a doubly stochastic one, mending what rounding did to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError, Positions
from permlearn_core.permutations.balancing.balanced import balance
from permlearn_core.permutations.matrices import non_negative

_NEGATIVE_DUST = 1e-6
_SLACK = 0.05
_MOST_SLACK = 1 / 3


@dataclass(frozen=True, eq=False)
class Repaired:
    """Every row and column of `matrix` sums to `scale`. `repair` is the largest change to an entry."""

    matrix: Floats
    scale: float
    repair: float


def equal_sums(matrix: ArrayLike, tolerance: float) -> Repaired:
    """Sums within `tolerance` of each other, relatively, are left alone; nearly equal ones are balanced."""
    weights = non_negative(matrix, _NEGATIVE_DUST)
    with np.errstate(over="ignore"):
        sums = np.stack([weights.sum(axis=1), weights.sum(axis=0)])
        scale = float(sums.mean())
    if not 0 < scale < np.inf:
        raise InputError("The matrix is all zero." if scale == 0 else "The matrix's sums overflow.")
    if np.ptp(sums) > tolerance * scale:
        slack = _slack(weights, scale)
        # What was rounded from sums of 1 is read as such, unless its mean sum fits much better.
        if np.abs(sums - 1).max() <= min(slack + 1e-12, 4 * np.ptp(sums)):
            scale = 1.0
        if np.abs(sums / scale - 1).max() > slack + 1e-12:
            raise _unequal(sums)
        weights = scale * balance(weights, tolerance=max(tolerance / 10, 1e-14)).matrix
    elif abs(scale - 1) <= tolerance:
        scale = 1.0
    return Repaired(weights, scale, float(np.abs(weights - np.asarray(matrix, dtype=np.float64)).max()))


def _slack(weights: Floats, scale: float) -> float:
    """How far a sum may stray, relatively: 5%, or further if rounding to hundredths of it explains that."""
    for unit, near in ((0.01, 1), (1.0, 100)):
        if (
            abs(scale / near - 1) <= _MOST_SLACK
            and np.abs(weights / unit - np.rint(weights / unit)).max() < 1e-4
        ):
            return min(max(_SLACK, 0.005 * len(weights)), _MOST_SLACK)
    return _SLACK


def _unequal(sums: Floats) -> InputError:
    axis = int(np.ptp(sums, axis=1).argmax())
    noun, line = ("row", "column")[axis], sums[axis]
    return InputError(
        f"The matrix is not doubly stochastic, nor a multiple of one: its {noun} sums are {line.max():.6g} (",
        Positions(noun, [int(line.argmax())]),
        f") and {line.min():.6g} (",
        Positions(noun, [int(line.argmin())]),
        "). Balance it first.",
    )
