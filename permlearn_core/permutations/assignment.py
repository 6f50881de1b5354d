"""The assignment problem: the cheapest permutation, and the prices that prove it cheapest."""

from collections.abc import Iterable

import numpy as np
from scipy.optimize import linear_sum_assignment

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.matrices import cost_of

_PRICES_PAY_FROM = 24


def cheapest_permutation(cost: Floats) -> Ints:
    """(n,): the permutation whose entries of `cost` have the least sum."""
    return linear_sum_assignment(cost)[1]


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


def least_costs_so_far(costs: Iterable[Floats], n: int) -> Floats:
    """(T,): the cost of the cheapest permutation for each running total of `costs`.

    Prices from a recent total, grown in step with it, leave the solver only a few short paths to find.
    """
    total, prices_per_trial, least = np.zeros((n, n)), np.zeros(n), []
    next_pricing = n // 8 if n >= _PRICES_PAY_FROM else -1
    for count, cost in enumerate(costs, start=1):
        total += cost
        cheapest = cheapest_permutation(total + count * prices_per_trial)
        least.append(cost_of(cheapest, total))
        if count == next_pricing:
            prices_per_trial = column_prices(total, cheapest, headroom=count) / count
            next_pricing += max(n // 8, count // 8)
    return np.array(least)
