"""The perturbed leader among thousands of items, found from the few cells that the noise makes cheap.

With costs reduced by prices, a cell is likely to matter only if its noise brings it under a threshold, which
a few dozen in each row pass. Those make the shortlist, and the noise of most others is never worked out.
"""

import math
from collections.abc import Iterator

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.permutations.assignment import solve_by_shortlist
from permlearn_core.permutations.prices import RoughPrices, Singles, cells_where, row_blocks
from permlearn_core.permutations.shortlist import cheapest_from_list

# In units of the noise's scale. About half of exp(_THRESHOLD) cells of a row pass.
_THRESHOLD = 4.5
_MOST_SPREAD = 6.0  # Beyond it, one balancing cannot find the prices unless it starts near them.
_ROUNDED_CHANCE = 0.01
_MOST_NOISE = 17.0  # Just over ln 2^24, since luck has 24 bits.


def perturbed_leaders(cost: Floats, rng: np.random.Generator) -> Iterator[Ints]:
    """Again and again, the cheapest permutation of `cost` (n, n) + two-sided exponential noise of scale 1.

    `cost` is overwritten.
    """
    n, prices = len(cost), RoughPrices(cost, cost.min(axis=0))
    if prices.spread() > _MOST_SPREAD:
        prices.by_column = solve_by_shortlist(cost).by_column
    prices.balance(temperature=1.0)
    passing, luck = np.empty((2, n, n), dtype=np.float32)
    for rows in row_blocks(n):
        reduced = cost[rows]
        reduced -= prices.by_column
        reduced -= reduced.min(axis=1, keepdims=True)
        # With these offsets exp(-reduced) has rows that sum to 1, so as many cells pass in each.
        weights = np.exp(-reduced, dtype=np.float32)
        sums = weights.sum(axis=1, keepdims=True)
        reduced += np.log(sums)
        weights *= math.exp(_THRESHOLD) / 2 / sums  # The chance of passing, up to 1/2.
        passing[rows] = np.where(weights > 0.5, 1.0, weights)

    def costs_of(cells: Ints) -> Floats:
        return cost.take(cells) + _noise(luck.take(cells))

    def passed(rows: slice) -> Bools:
        return rng.random(dtype=np.float32, out=luck[rows]) < passing[rows]

    def bargains(by_row: Floats, by_column: Floats) -> Ints:
        """A cell that did not pass costs the threshold or more, so its two prices must sum to more."""
        dear = _pairs_above(by_row, by_column, _THRESHOLD - _ROUNDED_CHANCE)
        asked = by_row[dear // n] + by_column[dear % n]
        near = cost.take(dear) - _MOST_NOISE < asked
        return dear[near][costs_of(dear[near]) < asked[near]]

    while True:
        yield cheapest_from_list(cells_where(n, passed), np.arange(n), np.zeros(n), costs_of, bargains).places


def _pairs_above(by_row: Floats, by_column: Floats, least: float) -> Ints:
    """The flat indices of the cells whose two prices sum to more than `least`."""
    n, dearest = len(by_row), np.argsort(-by_column)
    counts = np.searchsorted(-by_column[dearest], by_row - least)
    ranks = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.asarray(np.repeat(n * np.arange(n), counts) + dearest[ranks])


def _noise(luck: Singles) -> Floats:
    """The two-sided exponential quantiles of uniform numbers, each taken at the middle of its step."""
    centred = 2 * luck.astype(np.float64) + (2.0**-24 - 1)
    return np.asarray(np.copysign(np.log1p(-np.abs(centred)), centred))
