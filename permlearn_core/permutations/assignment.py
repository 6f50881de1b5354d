"""The assignment problem: the cheapest permutation, and the prices that prove it cheapest."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.matrices import cost_of

_PRICING_PAYS_FROM = 500


def cheapest_permutation(cost: Floats) -> Ints:
    """(n,): the permutation whose entries of `cost` have the least sum."""
    return linear_sum_assignment(cost)[1]


def least_loss_permutation(losses: Floats) -> Ints:
    """`cheapest_permutation` for a sum of loss matrices, to within n 2^-42 of the range of its entries.

    Large sums of partial rankings are full of ties that rounding has broken, and there the solver is at its
    cubic worst. Rough prices shorten its searches, and a fine grid makes the ties exact again.
    """
    if len(losses) < _PRICING_PAYS_FROM or not (spread := np.ptp(losses)):
        return cheapest_permutation(losses)
    cost = (losses - losses.mean(axis=0)) / spread
    cost -= cost.min(axis=1, keepdims=True)
    for temperature in max(cost.mean(), 1e-12) / 4.0 ** np.arange(1, 10):
        kernel = np.exp(np.maximum(cost / -temperature, -30.0), dtype=np.float32)
        columns = np.ones(len(cost), dtype=np.float32)
        for _ in range(20):
            columns = 1 / np.dot(1 / np.dot(kernel, columns), kernel)
        cost -= temperature * np.log(columns, dtype=np.float64)
        cost -= cost.min(axis=1, keepdims=True)
    return cheapest_permutation(np.rint(cost * 2.0**42))


def column_prices(cost: Floats, cheapest: Ints, headroom: float) -> Floats:
    """(n,): prices at which every row likes its column in `cheapest` best, judged by cost + price.

    Each column's shortest distances in the graph of exchanges are such prices. Their mean lies strictly
    inside the set of all such prices, so a row is left indifferent only where cheapest permutations tie.
    Costs count as at most `headroom` above the optimum, lest huge ones drown the rest in rounding.
    """
    cost = cost - cost.min(axis=1, keepdims=True)
    optimum = cost_of(cheapest, cost)
    by_column = np.minimum(cost[np.argsort(cheapest)], 2 * optimum + headroom)
    # The slack keeps rounding from turning a tie into a negative cycle, which would grow without end.
    distance = by_column * (1 + 1e-14) - by_column.diagonal()[:, None] + 1e-14 * optimum
    detour = np.empty_like(distance)
    for via in range(len(cost)):
        np.add(distance[:, via, None], distance[via], out=detour)
        np.minimum(distance, detour, out=distance)
    prices: Floats = -distance.mean(axis=0)
    return prices
