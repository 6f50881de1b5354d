"""The assignment problem: the cheapest permutation."""

import math

import numpy as np
import scipy
from numpy.lib.stride_tricks import sliding_window_view

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.prices import RoughPrices, cells_where
from permlearn_core.permutations.shortlist import Solved, cheapest_from_list
from permlearn_core.pulse import in_background

_SLOW_FROM = 800
_SHORTLIST_PAYS_FROM = 500
_MOST_COLUMNS_A_ROW = 2
_FEW_CELLS_SEARCHED = 3e7
_MOST_ROUNDING = 1e-9
_COOLING = 6.0
_MOST_COOLINGS = 10
_NARROW_SHARE = 0.04
_STALLED = 0.8
_LISTED_A_ROW = 24
_LUCK_STRIDE = 37


def cheapest_permutation(cost: Floats) -> Ints:
    """(n,): the permutation whose entries of `cost` have the least sum. It may have spare columns."""
    if len(cost) < _SLOW_FROM:
        return scipy.optimize.linear_sum_assignment(cost)[1]
    return in_background(lambda: scipy.optimize.linear_sum_assignment(cost)[1])


def least_loss_permutation(losses: Floats) -> Ints:
    """`cheapest_permutation` for costs whose last few bits are only rounding. Some sum must be finite.

    Where thousands of rows want the same columns, as in most sums of losses, SciPy's solver is at its cubic
    worst. It is left with the rest, and with any costs so uneven that the shortlist's prices drown them.
    """
    n, m = losses.shape
    if n >= _SHORTLIST_PAYS_FROM and m <= _MOST_COLUMNS_A_ROW * n and _crowded(losses):
        # Rows that cost nothing take the spare columns.
        solved = solve_by_shortlist(losses if n == m else np.pad(losses, ((0, m - n), (0, 0))))
        places = solved.places[:n]
        if solved.rounding <= _MOST_ROUNDING * np.abs(losses[np.arange(n), places]).mean():
            return places
    return cheapest_permutation(losses)


def _crowded(cost: Floats) -> bool:
    """Whether rows that choose in turn find many of the columns that they would prefer already taken.

    SciPy's solver searches about one row of cells for each.
    """
    taken, missed = np.zeros(cost.shape[1]), 0
    for row in cost:
        choice = (row + taken).argmin()
        taken[choice] = np.inf
        missed += int(np.count_nonzero(row < row[choice]))
        if missed * len(row) > _FEW_CELLS_SEARCHED:
            return True
    return False


def solve_by_shortlist(cost: Floats) -> Solved:
    """The cheapest permutation of `cost` (n, n), from a list of cells drawn by their rough chances."""
    n, prices = len(cost), _cooled(cost)
    numbers = np.random.default_rng(0).random((_LUCK_STRIDE + 1) * n, dtype=np.float32) / _LISTED_A_ROW
    luck = sliding_window_view(numbers, n)[::_LUCK_STRIDE]  # Rows that overlap are random enough.
    likely = cells_where(n, lambda rows: prices.chances(rows) > luck[rows])
    valid = np.arange(n) if cost.trace() < np.inf else solve_by_shortlist(1.0 * np.isinf(cost)).places

    def bargains(by_row: Floats, by_column: Floats) -> Ints:
        return cells_where(n, lambda rows: cost[rows] - by_column < by_row[rows, None])

    return cheapest_from_list(likely, valid, prices.by_column, cost.take, bargains)


def _cooled(cost: Floats) -> RoughPrices:
    """Cool until each row has few likely cells or, as when they tie, until cooling leaves hardly fewer."""
    prices, width = RoughPrices(cost, cost.min(axis=0)), math.inf
    temperature = prices.spread() + 1e-200
    for _ in range(_MOST_COOLINGS):
        temperature /= _COOLING
        prices.balance(temperature)
        before, width = width, prices.width()
        if not _NARROW_SHARE * len(cost) < width < _STALLED * before:
            break
    return prices
