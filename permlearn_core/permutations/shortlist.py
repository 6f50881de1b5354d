"""The cheapest permutation among thousands of items, found on a short list of cells and proved on all.

Prices for rows and columns prove a permutation cheapest if each of its cells costs the sum of its two
prices, and no cell costs less. A cell that does is a bargain. The list is solved by the Hungarian method,
and the bargains that its prices leave among the other cells join it, until there are none.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse

# Costs this close, as a share of the largest prices, are a tie that rounding has broken.
_ROUNDING = 2.0**-44
_BARGAINS_A_LINE = 8


class Solved(NamedTuple):
    """Each row's column in `places` (n,) is its cheapest, once `by_column` (n,) is taken off the costs.

    Costs within `rounding` of each other have counted as equal.
    """

    places: Ints
    by_column: Floats
    rounding: float


def cheapest_from_list(
    cells: Ints,
    valid: Ints,
    by_column: Floats,
    costs_of: Callable[[Ints], Floats],
    bargains: Callable[[Floats, Floats], Ints],
) -> Solved:
    """The cheapest permutation of an (n, n) matrix.

    `cells` are the likely ones, as flat indices, and `valid` (n,) is any permutation of finite cost.
    `by_column` (n,) holds rough prices. `costs_of` looks up cells, and `bargains(by_row, by_column)` finds
    all that cost less than their two prices.
    """
    n, rng = len(by_column), np.random.default_rng(0)
    matching, cells = _Matching(by_column), np.append(cells, n * np.arange(n) + valid)
    while True:
        cells = np.sort(cells)
        cells = cells[np.diff(cells, prepend=-1) > 0]
        matching.complete(cells, costs_of(cells))
        found = bargains(matching.by_row - 2 * matching.rounding, matching.by_column)
        if not len(found):
            return Solved(matching.places, matching.by_column, matching.rounding)
        # One wrong price makes bargains of a whole line, and a few of them are enough to correct it.
        rows, columns = np.divmod(found, n)
        rivals = np.minimum(np.bincount(rows)[rows], np.bincount(columns)[columns])
        cells = np.append(cells, found[rng.random(len(found)) * rivals < _BARGAINS_A_LINE])


class _Matching:
    """Each row's column in `places`, or -1, on cells that cost just their prices `by_row` + `by_column`."""

    def __init__(self, by_column: Floats) -> None:
        self.n = len(by_column)
        self.by_row, self.by_column = np.zeros(self.n), by_column
        self.places = np.full(self.n, -1)
        self._searches = 0

    @property
    def rounding(self) -> float:
        return _ROUNDING * float(np.abs(self.by_row).max() + np.abs(self.by_column).max())

    def complete(self, cells: Ints, costs: Floats) -> None:
        """Give every row a place among the sorted `cells`, at the least cost."""
        n = self.n
        rows, columns = np.divmod(cells, n)
        starts = rows.searchsorted(np.arange(n + 1))
        self.by_row = np.minimum.reduceat(costs - self.by_column[columns], starts[:-1])
        slack = costs - self.by_row[rows]
        self.by_column = np.full(n, np.inf)
        np.minimum.at(self.by_column, columns, slack)
        slack -= self.by_column[columns]
        self.places[rows[(columns == self.places[rows]) & (slack > self.rounding)]] = -1
        while True:
            tight = np.flatnonzero(slack <= self.rounding)
            self._enlarge(columns[tight], tight.searchsorted(starts))
            if self.places.min() >= 0:
                return
            row_cuts, column_rises = self._price_changes(slack, columns, starts)
            self.by_row -= row_cuts
            self.by_column += column_rises
            slack += np.repeat(row_cuts, np.diff(starts))
            slack -= column_rises[columns]
            np.maximum(slack, 0.0, out=slack)
            pulse()

    def _holders(self, otherwise: Ints) -> Ints:
        """(n,): the row that holds each column, or that column's entry of `otherwise`."""
        placed = np.flatnonzero(self.places >= 0)
        otherwise[self.places[placed]] = placed
        return otherwise

    def _enlarge(self, columns: Ints, starts: Ints) -> None:
        """Place as many rows as these cells allow, by a flow from the free rows to the free columns.

        SciPy's own matching cannot start from the last one, and takes minutes on some banded patterns.
        """
        n = self.n
        source, sink = 2 * n, 2 * n + 1
        free_rows = np.flatnonzero(self.places < 0)
        heads = np.concatenate([n + columns, self._holders(np.full(n, sink)), free_rows])
        starts = np.concatenate([starts, len(columns) + np.arange(1, n + 1), [len(heads)] * 2])
        network = _graph(np.ones(len(heads), dtype=np.int32), heads, starts)
        flow = scipy.sparse.csgraph.maximum_flow(network, source, sink).flow
        used = np.flatnonzero(flow.data[: flow.indptr[n]] > 0)
        self.places[flow.indptr.searchsorted(used, "right") - 1] = flow.indices[used] - n

    def _price_changes(self, slack: Floats, columns: Ints, starts: Ints) -> tuple[Floats, Floats]:
        """Distances in slack, which as changes of price leave a path with none to every free column.

        Searches from the free rows and from the free columns take turns. From one side alone, the paths
        soon all share one root, and then only one of them can be used.
        """
        n = self.n
        nodes = self._holders(np.arange(n, 2 * n))  # A column that is held is one node with its row.
        graph = _graph(slack, nodes[columns], np.pad(starts, (0, n), "edge"))
        roots, ends, sign = np.flatnonzero(self.places < 0), nodes[nodes >= n], 1
        self._searches += 1
        if self._searches % 2 == 0:
            graph, roots, ends, sign = graph.T.tocsr(), ends, roots, -1
        distances = scipy.sparse.csgraph.dijkstra(graph, indices=roots, min_only=True)
        reached = distances[ends]
        changes = sign * np.minimum(distances, reached.max(where=reached < np.inf, initial=0.0))
        return changes[:n], changes[nodes]


def _graph(weights: NDArray[np.float64 | np.int32], heads: Ints, starts: Ints) -> "scipy.sparse.csr_array":
    size = len(starts) - 1
    return scipy.sparse.csr_array((weights, heads.astype(np.int32), starts.astype(np.int32)), (size, size))
