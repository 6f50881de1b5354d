"""Rough prices for a large assignment problem, from balancing exp(-cost / temperature) as it cools."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.pulse import pulse

Singles = NDArray[np.float32]

_CELLS_IN_CACHE = 100_000
_SAMPLED_ROWS = np.s_[::16]
_LEAST_LOG_WEIGHT = -50.0
_MOST_LOG_FACTOR = 25.0
_MOST_STEPS = 40
_REMEMBERED_STEPS = 8
_TOLERANCE = 2e-3


def row_blocks(n: int) -> Iterator[slice]:
    """Runs of rows short enough to stay in the processor's cache through several operations."""
    size = _CELLS_IN_CACHE // n
    for first in range(0, n, size):
        yield slice(first, min(first + size, n))
    pulse()


def cells_where(n: int, test: Callable[[slice], Bools]) -> Ints:
    """The flat indices of the cells of an (n, n) matrix that pass a `test` of some rows at a time."""
    return np.concatenate([n * rows.start + np.flatnonzero(test(rows)) for rows in row_blocks(n)])


class RoughPrices:
    """`by_column` (n,) is to be taken off each row of `cost` (n, n), which changes no permutation's rank.

    After `balance`, rows * kernel * columns gives the cells' chances, and is nearly doubly stochastic.
    """

    def __init__(self, cost: Floats, by_column: Floats) -> None:
        self._cost, self.by_column = cost, by_column
        self._kernel = np.empty(cost.shape, dtype=np.float32)
        self._rows = self._columns = np.ones(len(cost), dtype=np.float32)

    def spread(self) -> float:
        """How much more than its row's cheapest a cell costs on average."""
        reduced = self._cost[_SAMPLED_ROWS] - self.by_column
        reduced -= reduced.min(axis=1, keepdims=True)
        return float(reduced.mean(where=reduced < np.inf))

    def chances(self, rows: slice) -> Singles:
        chances: Singles = self._kernel[rows] * self._columns
        chances *= self._rows[rows, None]
        return chances

    def width(self) -> float:
        """Among how many cells a row's chances are shared, on average."""
        return float(np.mean(1 / np.square(self.chances(_SAMPLED_ROWS)).sum(axis=1)))

    def balance(self, temperature: float) -> None:
        """Move the prices until exp((prices - cost) / temperature) needs only its rows normalised.

        Plain steps take hundreds of passes to carry weight along a ranking. Anderson's mixing of the last
        few takes about ten.
        """
        self._fill_kernel(temperature)
        log_columns, least = np.zeros(len(self._cost)), np.inf
        steps: list[Floats] = []
        ends: list[Floats] = []
        for _ in range(_MOST_STEPS):
            columns = np.exp(log_columns, dtype=np.float32)
            row_factors, sums = self._normalised(columns)
            if (error := np.abs(sums - 1).mean()) < least:
                least, self._rows, self._columns = error, row_factors, columns
            elif error > 2 * least:  # The mix overshot, so it starts afresh.
                steps, ends = [], []
            if error < _TOLERANCE:
                break
            steps.append(-np.log(sums, dtype=np.float64))
            ends.append(log_columns + steps[-1])
            log_columns = _shortest_mix(np.array(steps[-_REMEMBERED_STEPS:])) @ ends[-_REMEMBERED_STEPS:]
            log_columns = log_columns.clip(-_MOST_LOG_FACTOR, _MOST_LOG_FACTOR)
        self.by_column = self.by_column + temperature * np.log(self._columns, dtype=np.float64)

    @np.errstate(over="ignore")
    def _fill_kernel(self, temperature: float) -> None:
        for rows in row_blocks(len(self._cost)):
            logs = self.by_column - self._cost[rows]
            logs -= logs.max(axis=1, keepdims=True)
            kernel = np.multiply(logs, 1 / temperature, out=self._kernel[rows], casting="same_kind")
            np.exp(kernel.clip(_LEAST_LOG_WEIGHT, 0.0, out=kernel), out=kernel)

    def _normalised(self, columns: Singles) -> tuple[Singles, Singles]:
        """With these column factors, the factors that normalise the rows, and then the columns' sums."""
        row_factors, sums = np.empty_like(columns), np.zeros_like(columns)
        for rows in row_blocks(len(columns)):
            row_factors[rows] = factors = 1 / self._kernel[rows].dot(columns)
            sums += factors.dot(self._kernel[rows])
        return row_factors, sums * columns


def _shortest_mix(steps: Floats) -> Floats:
    """(k,): the weights, which sum to 1, of the shortest mix of `steps` (k, n)."""
    products = steps @ steps.T
    weights = np.linalg.solve(products + 1e-8 * products.trace() * np.eye(len(steps)), np.ones(len(steps)))
    return np.asarray(weights / weights.sum())
