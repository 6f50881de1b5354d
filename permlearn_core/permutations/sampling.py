"""Draw permutations whose expectation is a given doubly stochastic matrix."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, maximum_flow

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.decomposition import decompose
from permlearn_core.permutations.matrices import mixture
from permlearn_core.permutations.repair import equal_sums

_BITS = 30
_MOST_DRAWN_POSITIONS = 10**7

Counts = NDArray[np.int32]


def sample(matrix: ArrayLike, rng: np.random.Generator) -> Ints:
    """One permutation (n,) whose expectation is `matrix` (n, n), in O(n^2) and without decomposing it.

    The matrix is rounded to whole numbers with sums of 2^30. Its odd entries form even cycles; adding +1
    and -1 in turn round each, by a fair coin, lets it be halved. After 30 halvings a permutation is left.

    >>> sample([[0, 1], [1, 0]], np.random.default_rng(0)).tolist()
    [1, 0]
    """
    rng = _generator(rng)
    repaired = equal_sums(matrix, tolerance=1e-8)
    counts = rounded(repaired.matrix, 2**_BITS, rng)
    n = len(counts)
    cells = np.flatnonzero(counts)
    units, columns = counts.ravel()[cells], (cells % n).astype(np.int16)
    for _ in range(_BITS):
        odd = np.flatnonzero((units & 1).astype(np.bool_))
        if odd.size:
            units[odd] += _alternate(columns[odd], rng)
        units >>= 1
        if 2 * np.count_nonzero(units) <= len(units):
            kept = np.flatnonzero(units)
            units, columns = units[kept], columns[kept]
    return columns[units > 0].astype(np.intp)


def _generator(rng: object) -> np.random.Generator:
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng must be a generator such as numpy.random.default_rng(0), not {rng!r}.")
    return rng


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


def rounded(matrix: Floats, total: int, rng: np.random.Generator) -> Counts:
    """Whole numbers in proportion to `matrix`, with every row and column summing to `total`; 0 stays 0."""
    running = matrix.cumsum(axis=1)
    row_sums = running[:, -1:].copy()
    running = np.rint(running / row_sums * total)
    counts: Counts = np.diff(running.astype(np.int32), axis=1, prepend=np.int32(0))
    # Rows are now exact. A few heavy entries of each can nearly always settle the columns, and are quick.
    for usable in (rng.random(matrix.shape) * row_sums < 8 * matrix, matrix > 0):
        _settle_columns(counts, total, usable)
    return counts


def _settle_columns(counts: Counts, total: int, usable: Bools) -> None:
    """Move units within rows, among `usable` entries, from columns over `total` to columns under it."""
    excess = counts.sum(axis=0) - total
    if not excess.any():
        return
    n = len(counts)
    rows, columns = np.nonzero(usable)
    source, sink, every_column = 2 * n, 2 * n + 1, n + np.arange(n)
    tails = np.concatenate([n + columns, rows, np.full(n, source), every_column])
    heads = np.concatenate([rows, n + columns, every_column, np.full(n, sink)])
    surplus, lack = np.maximum(excess, 0), np.maximum(-excess, 0)
    room = np.concatenate([counts[rows, columns], np.full(len(rows), surplus.sum()), surplus, lack])
    network = csr_array(
        (room.astype(np.int32), (tails.astype(np.int32), heads.astype(np.int32))), shape=(sink + 1, sink + 1)
    )
    counts[rows, columns] += np.asarray(maximum_flow(network, source, sink).flow[rows, n + columns], np.int32)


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


def sample_many(matrix: ArrayLike, count: int, rng: np.random.Generator, rule: str = "bottleneck") -> Draws:
    """`count` permutations of a small matrix: it is decomposed once, and terms are drawn by weight.

    >>> sample_many([[0.3, 0.7], [0.7, 0.3]], 10_000, np.random.default_rng(0)).error() < 0.02
    True
    """
    terms = decompose(matrix, rule)
    count = whole_number(count, "count", 1, _MOST_DRAWN_POSITIONS // len(terms.matrix))
    chosen = _generator(rng).choice(len(terms), count, p=terms.weights / terms.weights.sum())
    return Draws(terms.permutations[chosen], terms.matrix / terms.scale)
