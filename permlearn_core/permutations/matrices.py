"""Checks on square matrices and on permutations."""

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array, first_cell, real_array
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_items

_MOST_LOG_WEIGHT = 1e300


def square(matrix: Floats, name: str = "The matrix") -> Floats:
    rows, columns = matrix.shape
    if rows != columns:
        raise InputError(f"{name} must be square, with a position for each item, but it is {rows}x{columns}.")
    check_items(rows)
    return matrix


def non_negative(matrix: ArrayLike, dust: float = 0.0) -> Floats:
    """A square matrix of weights. Negative entries within `dust` times the largest entry become 0."""
    weights = square(finite_array(matrix, "The matrix", 2))
    if (negative := weights < -dust * max(weights.max(), 0.0)).any():
        cell = first_cell(negative)
        raise InputError("The matrix has a negative entry at ", cell, f": {weights[cell.index]:g}.")
    return np.maximum(weights, 0.0)


def log_weights(matrix: ArrayLike, log: bool) -> Floats:
    """The logarithms of a square matrix of weights, -inf for 0. With `log`, they are given."""
    if not log:
        with np.errstate(divide="ignore"):
            return np.log(non_negative(matrix))
    logs = square(real_array(matrix, "The matrix", 2))
    if (huge := (np.abs(logs) > _MOST_LOG_WEIGHT) & (logs != -np.inf)).any():
        raise InputError(
            "The log weight at ",
            first_cell(huge),
            f" is infinite or beyond ±{_MOST_LOG_WEIGHT:g}. Only -inf, for a weight of 0, is allowed.",
        )
    return logs


def in_unit_range(values: Floats, name: str) -> Floats:
    if not 0 <= values.min() <= values.max() <= 1:
        cell = first_cell(~((values >= 0) & (values <= 1)))
        raise InputError(f"{name} must lie in [0, 1], but has {values[cell.index]:g} at ", cell, ".")
    return values


def loss_matrix(matrix: ArrayLike, n: int, name: str = "The loss matrix") -> Floats:
    """An (n, n) matrix with entries in [0, 1]."""
    losses = real_array(matrix, name, 2)
    if losses.shape != (n, n):
        raise InputError(f"{name} must be {n}x{n}, but it is {losses.shape[0]}x{losses.shape[1]}.")
    return in_unit_range(losses, name)


def check_permutation(values: ArrayLike, n: int, name: str) -> Ints:
    positions = finite_array(values, name, 1)
    if not np.array_equal(np.sort(positions), np.arange(n)):
        raise InputError(f"{name} must be a permutation, using each of the {n} positions once.")
    return positions.astype(np.intp)


def permutation_matrix(permutation: ArrayLike) -> Floats:
    """(n, n), with 1 where item i takes position `permutation[i]`. Mappings work too.

    >>> permutation_matrix([1, 0]).tolist()
    [[0.0, 1.0], [1.0, 0.0]]
    """
    return mixture(np.ones(1), np.asarray(permutation)[None])


def mixture(weights: Floats, permutations: Ints) -> Floats:
    """(n, n): the weighted sum of the matrices of `permutations` (q, n)."""
    n = permutations.shape[1]
    cells = (permutations + n * np.arange(n)).ravel()
    return np.bincount(cells, np.repeat(weights, n), n * n).reshape(n, n).astype(np.float64, copy=False)


def cost_of(permutation: Ints, matrix: Floats) -> float:
    """The sum of the entries that a permutation, or a mapping, picks."""
    return float(matrix[np.arange(len(matrix)), permutation].sum())


def imbalance(matrix: Floats) -> float:
    """The largest distance of a row or column sum from 1."""
    return float(max(np.abs(matrix.sum(axis=0) - 1).max(), np.abs(matrix.sum(axis=1) - 1).max()))
