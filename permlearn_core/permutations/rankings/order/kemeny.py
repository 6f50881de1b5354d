"""The Kemeny order: the one that reverses the fewest of the trials' pairwise preferences."""

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse

MOST_ITEMS_SOLVED = 80
"""The largest cycle of majorities that is solved exactly."""

_NUDGE = 1e-5
_MOST_MOVES = 20_000
_MOST_PIVOTS = 30_000
_MOST_CUTS_A_ROUND = 1_500
_MOST_CUTS_BRANCHED, _MOST_NODES = 1_500, 50


def kemeny_order(ahead: Floats) -> tuple[Ints, bool]:
    """The items best first, and whether that order is proven best. `ahead` (n, n) is the head-to-head table.

    Among equally good orders it keeps as near as it can to 0, 1, 2, ... Items on no common cycle of
    majorities are ordered apart. A cycle too large or too hard to solve gets the best of a local search.
    """
    # A slight majority for the given order decides every tied pair, and every choice among optima.
    margins = ahead + _NUDGE * np.tri(len(ahead), k=-1).T
    margins = margins - margins.T
    _, cycle_of = scipy.sparse.csgraph.connected_components(margins > 0, connection="strong")
    by_wins = np.argsort(-(margins > 0).sum(axis=1), kind="stable")
    order, exact = [], True
    for cycle in dict.fromkeys(cycle_of[by_wins].tolist()):
        members = np.flatnonzero(cycle_of == cycle)
        if len(members) > 1:
            among = margins[np.ix_(members, members)]
            solved = _solve(among) if len(members) <= MOST_ITEMS_SOLVED else None
            exact &= solved is not None
            members = members[_search(among) if solved is None else solved]
        order.append(members)
    return np.concatenate(order), exact


def _search(margins: Floats) -> Ints:
    """Move one item at a time to its best place, until none gains."""
    n = len(margins)
    order, settled = np.arange(n), 0
    for move in range(_MOST_MOVES):
        item, place = move % n, int((order == move % n).argmax())
        others = np.delete(order, place)
        costs = np.append(0.0, margins[item, others].cumsum())
        best = int(costs.argmin())
        if costs[best] < costs[place] - 1e-9:
            order, settled = np.insert(others, best, item), 0
        if (settled := settled + 1) > n:
            break
        pulse()
    return order


def _solve(margins: Floats) -> Ints | None:
    """The integer program over pairs, adding only the triangle constraints that a solution breaks."""
    n = len(margins)
    earlier, later = np.triu_indices(n, 1)
    pair = np.zeros((n, n), dtype=np.intp)
    pair[earlier, later] = np.arange(len(earlier))
    steps = np.arange(n)
    i, j, k = np.nonzero((steps[:, None, None] < steps[:, None]) & (steps[:, None] < steps))
    triangles, signs = np.column_stack([pair[i, j], pair[j, k], pair[i, k]]), np.array([1.0, 1.0, -1.0])
    cost = -margins[earlier, later]
    keeps, pivots = (cost < 0).astype(np.float64), 0
    cuts, sides, branching = np.empty(0, dtype=np.intp), np.empty(0), False
    while pivots < _MOST_PIVOTS:
        # Pairs form an order when every triangle's signed sum lies from 0 to 1.
        offsets = keeps[triangles] @ signs - 0.5
        broken = np.flatnonzero(abs(offsets) > 0.5 + 1e-5)
        if not len(broken):
            if abs(keeps - keeps.round()).max() < 1e-5:
                wins = np.bincount(np.where(keeps > 0.5, earlier, later), minlength=n)
                return np.argsort(-wins)
            branching = True
        broken = broken[:: 1 + len(broken) // _MOST_CUTS_A_ROUND]
        cuts, sides = np.append(cuts, broken), np.append(sides, np.sign(offsets[broken]))
        entries = (np.outer(sides, signs).ravel(), triangles[cuts].ravel(), 3 * np.arange(len(cuts) + 1))
        matrix, limits = scipy.sparse.csr_array(entries, shape=(len(cuts), len(cost))), (sides + 1) / 2
        if not branching:
            relaxed = scipy.optimize.linprog(
                cost,
                matrix,  # type: ignore[call-overload]  # The stubs lack sparse matrices.
                limits,
                bounds=(0, 1),
                options={"maxiter": _MOST_PIVOTS - pivots},
            )
            solution, pivots = relaxed.x if relaxed.success else None, pivots + relaxed.nit + 1
        elif len(cuts) <= _MOST_CUTS_BRANCHED:
            whole = scipy.optimize.milp(
                cost,
                integrality=np.ones(len(cost), dtype=np.intp),
                bounds=scipy.optimize.Bounds(0, 1),
                constraints=scipy.optimize.LinearConstraint(matrix, ub=limits),
                options={"node_limit": _MOST_NODES, "mip_rel_gap": 0.0},
            )
            solution, pivots = whole.x if whole.success else None, pivots + 2 * len(cuts)
        else:
            solution = None
        if solution is None:
            break
        keeps = solution
        pulse()
    return None
