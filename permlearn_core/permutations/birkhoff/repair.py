"""Read a matrix as a multiple of a lottery's expectation, mending what rounding did to it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.balanced import balance
from permlearn_core.permutations.birkhoff.seats import fill_empty_seats
from permlearn_core.permutations.matrices import non_negative
from permlearn_core.permutations.names import Axes, ByName
from permlearn_core.permutations.shapes import LEFT_OUT, whole_capacities
from permlearn_core.pulse import pulse

_NEGATIVE_DUST = 1e-6
_SLACK = 0.05
_MOST_SLACK = 1 / 3


@dataclass(frozen=True, eq=False)
class Repaired:
    """Each row of `matrix` sums to `scale`, and each column to at most its `capacities` times that.

    `given` is the input. With too few seats, both have a last column for the items left out.
    """

    matrix: Floats
    given: Floats
    scale: float
    capacities: Ints
    axes: Axes

    @property
    def repair(self) -> float:
        """The largest change to an entry."""
        return float(np.abs(self.matrix - self.given).max())


def equal_sums(matrix: ArrayLike, tolerance: float, capacities: ByName | None = None) -> Repaired:
    """Sums within `tolerance` of what they should be, relatively, are left alone; near ones are balanced."""
    weights = non_negative(matrix, _NEGATIVE_DUST)
    given, axes, n = np.asarray(matrix, dtype=np.float64), Axes.of(matrix, weights.shape), len(weights)
    with np.errstate(over="ignore"):
        total = float(weights.sum())
    if not 0 < total < np.inf:
        raise InputError("The matrix is all zero." if total == 0 else "The matrix's sums overflow.")
    pulse()
    seats = _evident_seats(weights) if capacities is None else whole_capacities(capacities, axes, least=0)
    if not seats.any():
        raise InputError("capacities must give some place a seat.")
    scale = total / min(n, int(seats.sum()))
    if seats.sum() < n:
        rest = np.maximum(scale - weights.sum(axis=1, keepdims=True), 0.0)
        weights, given = np.hstack([weights, rest]), np.hstack([given, rest])
        axes = Axes(weights.shape, (axes.items, (*axes.places, LEFT_OUT)))
        seats = np.append(seats, n - seats.sum())
    pulse()
    filled, filled_seats = fill_empty_seats(weights, seats, scale)
    # Row sums, and column sums a seat. A column with no seat is judged by how far it is from empty.
    column_sums = filled.sum(axis=0)
    a_seat = np.where(filled_seats > 0, column_sums / np.maximum(filled_seats, 1), scale + column_sums)
    sums = np.concatenate([filled.sum(axis=1), a_seat])
    if np.ptp(sums) > tolerance * scale:
        slack = _slack(weights, scale)
        # What was rounded from sums of 1 is read as such, unless its mean sum fits much better.
        if np.abs(sums - 1).max() <= min(slack + 1e-12, 4 * np.ptp(sums)):
            scale = 1.0
        if np.abs(np.append(sums[:n], a_seat) / scale - 1).max() > slack + 1e-12:
            raise _unequal(sums[:n], a_seat, column_sums, seats, axes)
        mended = balance(filled, tolerance=max(tolerance / 10, 1e-14), columns=filled_seats).matrix
        weights = scale * mended[:n]
    elif abs(scale - 1) <= tolerance:
        scale = 1.0
    return Repaired(weights, given, scale, seats, axes)


def _evident_seats(weights: Floats) -> Ints:
    """A seat a place if the matrix is square; otherwise each column's sum, which must be whole."""
    n, m = weights.shape
    if n == m:
        return np.ones(m, dtype=np.intp)
    rows, columns = weights.sum(axis=1), weights.sum(axis=0)
    is_list = rows.max() <= 1 + _SLACK and 0 < np.rint(columns).sum() < n and _nearly_whole(columns)
    used = columns if is_list else columns / rows.mean()
    if not is_list and not (_nearly_whole(used) and np.rint(used).sum() == n):
        raise InputError(
            f"The matrix is {n}x{m}, not square, and its columns do not each hold a whole number of items. "
            "Give each place's capacity, or balance it to whole numbers first."
        )
    return np.asarray(np.rint(used), dtype=np.intp)


def _nearly_whole(sums: Floats) -> bool:
    return bool(np.abs(sums - np.rint(sums)).max() <= _SLACK)


def _slack(weights: Floats, scale: float) -> float:
    """How far a sum may stray, relatively: 5%, or further if rounding to hundredths of it explains that."""
    for unit, near in ((0.01, 1), (1.0, 100)):
        if (
            abs(scale / near - 1) <= _MOST_SLACK
            and np.abs(weights / unit - np.rint(weights / unit)).max() < 1e-4
        ):
            return min(max(_SLACK, 0.005 * len(weights)), _MOST_SLACK)
    return _SLACK


def _unequal(rows: Floats, a_seat: Floats, columns: Floats, seats: Ints, axes: Axes) -> InputError:
    axis = int(np.ptp(a_seat) > np.ptp(rows))
    line = (rows, a_seat)[axis]
    most, least = int(line.argmax()), int(line.argmin())
    if len(rows) == len(seats) and (seats == 1).all():
        opening = "The matrix is not doubly stochastic, nor a multiple of one: "
    elif axis:
        return InputError(
            "The matrix overfills ",
            axes.lines(1, [most]),
            f", which holds {columns[most] / rows.mean():.6g} items but has room for {seats[most]}. "
            "Balance it first.",
        )
    else:
        opening = "Each item takes one place, so the matrix's rows must have equal sums, but "
    return InputError(
        f"{opening}its {('row', 'column')[axis]} sums are {line[most]:.6g} (",
        axes.lines(axis, [most]),
        f") and {line[least]:.6g} (",
        axes.lines(axis, [least]),
        "). Balance it first.",
    )
