"""The transport problem, which is the assignment problem for any target sums, and its prices."""

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations.assignment import cheapest_permutation
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.matrices import permutation_matrix
from permlearn_core.pulse import pulse

# An amount this small beside the target of its row or column is what rounding left of 0.
_DUST = 1e-13


def cheapest_plan(cost: Floats, targets: Targets) -> Floats:
    """(n, m): the matrix with the target sums that costs least. Infinite costs may leave rows short.

    Each row in turn sends its amount along cheapest paths to columns with room. SciPy's flows take whole
    numbers only, and its linear programs are too coarse for costs of very different sizes.
    """
    plan = np.zeros(cost.shape, order="F")
    room, prices = targets.columns.copy(), np.zeros(len(targets.columns))
    for row in np.argsort(targets.rows, kind="stable").tolist():  # Rounding then falls on the largest.
        left = targets.rows[row]
        while left > _DUST * targets.rows[row] and (path := _cheapest_path(cost, prices, plan, room, row)):
            rows, columns = np.array(path).T
            gains, losses = (rows, columns), (rows[:-1], columns[1:])
            amount = min(left, room[columns[0]], plan[losses].min(initial=np.inf))
            kept = plan[losses] - amount
            plan[losses] = np.where(kept > _DUST * plan[losses], kept, 0.0)
            plan[gains] += amount
            left -= amount
            room[columns[0]] -= amount
            room[room <= _DUST * targets.columns] = 0.0
    return plan


def _cheapest_path(cost: Floats, prices: Floats, plan: Floats, room: Floats, row: int) -> list[list[int]]:
    """The cells that gain, from a column with room back to `row`, by Dijkstra's search. Raises `prices`."""
    m = len(prices)
    distance = cost[row] + prices
    unsettled, settled = distance.copy(), np.zeros(m, dtype=np.bool_)
    mover, origin = np.full(m, row), np.full(m, -1)
    while (reach := unsettled.min()) < np.inf:
        pulse()
        nearest = np.flatnonzero(unsettled == reach)
        if room[column := int(nearest[room[nearest].argmax()])] > 0:
            prices[settled] += reach - distance[settled]
            path = []
            while column >= 0:
                path.append([int(mover[column]), column])
                column = int(origin[column])
            return path
        settled[column], unsettled[column] = True, np.inf
        if not len(holders := np.flatnonzero(plan[:, column])):
            continue
        onward = cost[holders] + prices
        onward += (reach - onward[:, column])[:, None]
        least = onward.min(axis=0)
        shorter = np.flatnonzero((least < unsettled) & ~settled)
        distance[shorter] = unsettled[shorter] = least[shorter]
        mover[shorter], origin[shorter] = holders[onward[:, shorter].argmin(axis=0)], column
    return []


def column_prices(cost: Floats, targets: Targets, headroom: float) -> Floats:
    """(m,): prices at which every row likes its columns in the cheapest plan best, by cost + price.

    Each column's shortest distances in the graph of exchanges are such prices. Their mean lies strictly
    inside the set of all such prices, so a row is left indifferent only where it must be.
    Costs count as at most `headroom` above the optimum, lest huge ones drown the rest in rounding.
    """
    plan = (
        permutation_matrix(cheapest_permutation(cost)) if targets.all_ones else cheapest_plan(cost, targets)
    )
    cost = cost - cost.min(axis=1, keepdims=True)
    rows, columns = np.nonzero(plan)
    optimum = float(cost[rows, columns].sum())
    ceiling = 2 * optimum + headroom
    # The slack keeps rounding from turning a tie into a negative cycle, which would grow without end.
    moves = np.minimum(cost[rows], ceiling) * (1 + 1e-14) - cost[rows, columns][:, None] + 1e-14 * optimum
    distance = np.full((cost.shape[1],) * 2, ceiling)
    np.minimum.at(distance, columns, moves)
    detour = np.empty_like(distance)
    for via in range(len(distance)):
        pulse()
        np.add(distance[:, via, None], distance[via], out=detour)
        np.minimum(distance, detour, out=distance)
    prices: Floats = -distance.mean(axis=0)
    return prices
