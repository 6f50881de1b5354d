"""The perturbed leader among thousands of items, found from the few cells that the noise makes cheap.

With costs reduced by prices, a cell can matter only if its noise brings it under a threshold, which a few
dozen in each row pass. The prices that prove their cheapest permutation cheapest are then held against the
other cells, so the answer is that of the whole matrix.
"""

import math
from collections.abc import Iterator

import numpy as np
import scipy
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import cheapest_permutation, roughly_reduced
from permlearn_core.pulse import pulse

# In units of the noise's scale. About half of exp(_THRESHOLD) cells of a row pass.
_THRESHOLD = 4.5
_ROUNDING = 1e-9
_MOST_LISTS = 6
_NEAR_BARGAIN = 0.5
_ROUNDED_CHANCE = 0.01


def perturbed_leaders(cost: Floats, rng: np.random.Generator) -> Iterator[Ints]:
    """Again and again, the cheapest permutation of `cost` (n, n) + two-sided exponential noise of scale 1."""
    reduced = roughly_reduced(cost, lambda cost: _down_to_one(float(cost.mean())))
    # With these offsets exp(-reduced) has rows that sum to 1, so as many cells pass in each.
    weights = np.exp(-reduced, dtype=np.float32)
    sums = weights.sum(axis=1, keepdims=True)
    reduced += np.log(sums)
    weights *= math.exp(_THRESHOLD) / 2 / sums  # The chance of passing, or over 1/2 for a cell that is kept.
    weights[weights > 0.5] = 1.0
    while True:
        pulse()
        luck = rng.random(cost.shape, dtype=np.float32)
        leader = _from_shortlist(reduced, luck, np.flatnonzero(luck < weights))
        yield cheapest_permutation(reduced + _noise(luck)) if leader is None else leader


def _down_to_one(start: float) -> Floats:
    return np.asarray(4.0 ** np.arange(int(math.log(start + 1, 4)), -1, -1), dtype=np.float64)


def _noise(luck: NDArray[np.float32]) -> Floats:
    """The two-sided exponential quantiles of uniform numbers, each taken at the middle of its step."""
    centred = 2 * luck.astype(np.float64) + (2.0**-24 - 1)
    return np.asarray(np.copysign(np.log1p(-np.abs(centred)), centred))


def _from_shortlist(reduced: Floats, luck: NDArray[np.float32], cells: Ints) -> Ints | None:
    """Cells that the prices show to be bargains join the list, until none is. None if that fails."""
    n = len(reduced)
    by_column = np.zeros(n)
    for _ in range(_MOST_LISTS):
        pulse()
        rows, columns = np.divmod(cells, n)
        costs = reduced.take(cells) + _noise(luck.take(cells))
        positive = scipy.sparse.csr_array((costs - costs.min(initial=0) + 1, (rows, columns)), shape=(n, n))
        try:
            leader = scipy.sparse.csgraph.min_weight_full_bipartite_matching(positive)[1].astype(np.intp)
        except ValueError:  # The list holds no permutation.
            return None
        paid = costs[columns == leader[rows]]
        by_row, raised = paid - by_column[leader], np.ones(n, dtype=np.bool_)
        for _ in range(n):  # Bellman and Ford's search for prices at which no listed cell is a bargain.
            live = raised[rows].nonzero()[0]
            np.minimum.at(by_column, columns[live], costs[live] - by_row[rows[live]] + _ROUNDING)
            by_row, before = paid - by_column[leader], by_row
            if not (raised := by_row > before).any():
                break
        # A cell that is not listed costs the threshold or more, so it needs a dear row and a dear column.
        dear_rows = np.flatnonzero(by_row + by_column.max() > _THRESHOLD - _ROUNDED_CHANCE)
        dear_columns = np.flatnonzero(by_column + by_row.max() > _THRESHOLD - _ROUNDED_CHANCE)
        dear = n * dear_rows[:, None] + dear_columns
        slack = (
            reduced.take(dear) + _noise(luck.take(dear)) - by_row[dear_rows, None] - by_column[dear_columns]
        )
        if not raised.any() and slack.min(initial=0) > -2 * _ROUNDING:
            return leader
        cells = np.union1d(cells, dear[slack < _NEAR_BARGAIN])
    return None
