"""Draw permutations whose expectation is a given doubly stochastic matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import generator, whole_number
from permlearn_core.permutations.birkhoff.decomposition import decompose
from permlearn_core.permutations.birkhoff.repair import equal_sums
from permlearn_core.permutations.birkhoff.whole_part import WholePart, whole_part
from permlearn_core.permutations.matrices import mixture
from permlearn_core.progress import Report

_MOST_DRAWN_POSITIONS = 10**7


def sample(matrix: ArrayLike, rng: np.random.Generator) -> Ints:
    """One permutation (n,) whose expectation is `matrix` (n, n), in O(n^2) and without decomposing it.

    A part of the matrix that is a matrix of whole numbers is chosen by its weight, or else set aside, and
    the rest is treated alike. The chosen part is then halved at random until a permutation is left.

    >>> sample([[0, 1], [1, 0]], np.random.default_rng(0)).tolist()
    [1, 0]
    """
    rng = generator(rng)
    repaired = equal_sums(matrix, tolerance=1e-8)
    # Rows are positions from here on: nearby positions attract the same items, which `whole_part` exploits.
    remainder, left = np.divide(repaired.matrix.T, repaired.scale, order="C"), 1.0
    chosen = None
    # The parts run out only when what is left is as small as the errors in the sums.
    while part := whole_part(remainder, left, rng):
        chosen, weight = part, part.unit * 2**part.bits
        if rng.random() * left < weight:
            break
        remainder -= part.unit * part.counts
        left -= weight
    assert chosen, "A doubly stochastic matrix has a whole part."
    return np.argsort(_halve(chosen, rng))


def _halve(part: WholePart, rng: np.random.Generator) -> Ints:
    """The odd entries form even cycles. Adding +1 and -1 in turn round each lets the matrix be halved."""
    cells = np.flatnonzero(part.counts > 0)
    units, columns = part.counts.take(cells), (cells.astype(np.int32) % len(part.counts)).astype(np.int16)
    for _ in range(part.bits):
        odd = np.flatnonzero((units & 1).astype(np.bool_))
        if odd.size:
            units[odd] += _alternate(columns[odd], rng)
        units >>= 1
        kept = np.flatnonzero(units > 0)
        units, columns = units[kept], columns[kept]
    return columns.astype(np.intp)


def _alternate(columns: NDArray[np.int16], rng: np.random.Generator) -> Bools:
    """Choose half the entries of every row and column, each entry with probability 1/2.

    The entries come row by row, an even number to each row and column, so 2k and 2k + 1 share a row.
    """
    size = len(columns)
    by_column = np.argsort(columns, kind="stable").astype(np.int32)
    first, second = by_column[::2], by_column[1::2]
    # To the partner in the column and on to its partner in the row: two steps keep an entry's sign.
    onward = np.empty(size, dtype=np.int32)
    onward[first], onward[second] = second ^ 1, first ^ 1
    graph = csr_array((np.ones(size), onward, np.arange(size + 1, dtype=np.int32)), shape=(size, size))
    count, half_cycle = connected_components(graph, connection="strong")
    luck = rng.permutation(count)[half_cycle]
    chosen = np.empty(size, dtype=np.bool_)
    chosen[::2] = luck[::2] > luck[1::2]
    chosen[1::2] = ~chosen[::2]
    return chosen


@dataclass(frozen=True, eq=False)
class Draws:
    """Independent `permutations` (count, n), each with the expectation `matrix`."""

    permutations: Ints
    matrix: Floats

    def mean(self, count: int | None = None) -> Floats:
        """(n, n): the mean of the first `count` permutation matrices, or of all."""
        drawn = self.permutations[: None if count is None else whole_number(count, "count", 1)]
        return mixture(np.ones(len(drawn)), drawn) / len(drawn)

    def error(self, count: int | None = None) -> float:
        """The largest difference between an entry of that mean and of the matrix."""
        return float(np.abs(self.mean(count) - self.matrix).max())


def sample_many(
    matrix: ArrayLike,
    count: int,
    rng: np.random.Generator,
    rule: str = "bottleneck",
    progress: Report | None = None,
) -> Draws:
    """`count` permutations of a small matrix: it is decomposed once, and terms are drawn by weight.

    >>> sample_many([[0.3, 0.7], [0.7, 0.3]], 10_000, np.random.default_rng(0)).error() < 0.02
    True
    """
    terms = decompose(matrix, rule, progress=progress)
    count = whole_number(count, "count", 1, _MOST_DRAWN_POSITIONS // len(terms.matrix))
    chosen = generator(rng).choice(len(terms), count, p=terms.weights / terms.weights.sum())
    return Draws(terms.permutations[chosen], terms.matrix / terms.scale)
