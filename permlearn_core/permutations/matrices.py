"""Checks on matrices and on permutations."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array, first_cell, real_array, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_ITEMS, check_items

_MOST_LOG_WEIGHT = 1e300


def square(matrix: Floats, name: str = "The matrix") -> Floats:
    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(f"{name} must be square, with a position for each item, but it is {rows}x{columns}.")
    check_items(rows)
    return matrix


def table(matrix: ArrayLike, name: str = "The matrix") -> Floats:
    """An (n, m) array of floats within the limits. It may share memory with `matrix`, and may hold NaN."""
    values = real_array(matrix, name, 2, allow_nan=True)
    check_items(len(values))
    whole_number(values.shape[1], "The number of places", 1, MOST_ITEMS)
    return values


def non_negative(matrix: ArrayLike, dust: float = 0.0) -> Floats:
    """A matrix of weights. Negative entries within `dust` times the largest entry become 0."""
    weights = finite_array(table(matrix), "The matrix", 2)
    if (negative := weights < -dust * max(weights.max(), 0.0)).any():
        cell = first_cell(negative)
        raise InputError("The matrix has a negative entry at ", cell, f": {weights[cell.index]:g}.")
    return np.maximum(weights, 0.0)


def log_weights(matrix: ArrayLike, log: bool) -> Floats:
    """The logarithms of a matrix of weights, -inf for 0. With `log`, they are given."""
    if not log:
        with np.errstate(divide="ignore"):
            return np.log(non_negative(matrix))
    logs = real_array(table(matrix), "The matrix", 2)
    if (huge := (np.abs(logs) > _MOST_LOG_WEIGHT) & (logs != -np.inf)).any():
        raise InputError(
            "The log weight at ",
            first_cell(huge),
            f" is infinite or beyond ±{_MOST_LOG_WEIGHT:g}. Only -inf, for a weight of 0, is allowed.",
        )
    return logs


def in_unit_range(values: Floats, name: str) -> Floats:
    if not 0 <= values.min() <= values.max() <= 1:
        real_array(values, name, values.ndim)
        cell = first_cell((values < 0) | (values > 1))
        raise InputError(f"{name} must lie in [0, 1], but has {values[cell.index]:g} at ", cell, ".")
    return values


def sized(matrix: ArrayLike, size: tuple[int, int], name: str) -> Floats:
    """An array of floats of that size, which may hold NaN."""
    if type(matrix) is np.ndarray and matrix.shape == size and matrix.dtype == np.float64:
        return matrix
    values = real_array(matrix, name, 2, allow_nan=True)
    if values.shape != size:
        raise InputError(f"{name} must be {size[0]}x{size[1]}, but it is {len(values)}x{values.shape[1]}.")
    return values


def loss_matrix(matrix: ArrayLike, n: int | tuple[int, int], name: str = "The loss matrix") -> Floats:
    """An (n, n) matrix, or one of the size given, with entries in [0, 1]."""
    return in_unit_range(sized(matrix, n if isinstance(n, tuple) else (n, n), name), name)


def check_permutation(values: ArrayLike, n: int, name: str) -> Ints:
    positions = finite_array(values, name, 1)
    if sorted(positions.tolist()) != list(range(n)):
        raise InputError(f"{name} must be a permutation, using each of the {n} positions once.")
    return positions.astype(np.intp)


def permutation_matrix(permutation: ArrayLike, places: int | None = None) -> Floats:
    """(n, places), by default (n, n), with 1 where item i takes position `permutation[i]`.

    >>> permutation_matrix([1, 0]).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    return mixture(np.ones(1), np.asarray(permutation)[None], places)


def mixture(weights: Floats, permutations: Ints, places: int | None = None) -> Floats:
    """(n, places), by default (n, n): the weighted sum of the matrices of `permutations` (q, n)."""
    n = permutations.shape[1]
    m = places or n
    cells = (permutations + m * np.arange(n)).ravel()
    return np.bincount(cells, np.repeat(weights, n), n * m).reshape(n, m).astype(np.float64, copy=False)


def cost_of(permutation: Ints, matrix: Floats) -> float:
    """The sum of the entries that a permutation, or a mapping, picks."""
    return float(matrix[np.arange(len(matrix)), permutation].sum())


def smallest(values: Floats) -> float:
    """`min`, which on a short array costs three times as much."""
    return values.item(values.argmin())


def largest(values: Floats) -> float:
    """`max`, likewise."""
    return values.item(values.argmax())


def imbalance(matrix: Floats) -> float:
    """The largest distance of a row or column sum from 1."""
    return float(max(np.abs(matrix.sum(axis=0) - 1).max(), np.abs(matrix.sum(axis=1) - 1).max()))
