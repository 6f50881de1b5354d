"""What the pattern of nonzero entries allows: which sums can be met, and which entries must vanish."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.balancing.transport import cheapest_plan
from permlearn_core.permutations.names import Axes
from permlearn_core.pulse import in_background, pulse

_ROUNDING = 1e-12
_SLOW_FROM_CELLS = 10**6


class Shortage(NamedTuple):
    """The `needy` rows (`axis` 0) or columns (1) need more than the lines that they have `reached` take."""

    axis: int
    needy: Ints
    reached: Ints


def largest_matching(support: Bools) -> Ints:
    """(n,): each row's column in a largest matching, or -1."""

    def match() -> Ints:
        graph = scipy.sparse.csr_array(support)
        return scipy.sparse.csgraph.maximum_bipartite_matching(graph, perm_type="column").astype(np.intp)

    return match() if support.size < _SLOW_FROM_CELLS else in_background(match)


def require_perfect_matching(support: Bools) -> None:
    """Refuse a square pattern with no permutation inside it, naming the rows or columns that block one."""
    vanishing_entries(support, Targets.ones(len(support)), Axes(support.shape))


def vanishing_entries(support: Bools, targets: Targets, axes: Axes) -> Bools:
    """`unusable` for a matrix that is to be balanced."""
    refuse_empty_lines(support, targets, axes)
    return unusable(support, targets, partial(_cannot_balance, targets, axes))


def refuse_empty_lines(support: Bools, targets: Targets, axes: Axes) -> None:
    for axis, wanted, other in ((0, targets.rows, "column"), (1, targets.columns, "row")):
        if (empty := np.flatnonzero(~support.any(axis=1 - axis) & (wanted > 0))).size:
            verb, them = (" is", "it") if empty.size == 1 else (" are", "them")
            ending = f"{verb} all zero, so no {other} can fill {them}."
            raise InputError("The matrix cannot be balanced: ", axes.lines(axis, empty), ending)


def _cannot_balance(targets: Targets, axes: Axes, shortage: Shortage) -> InputError:
    axis, needy, reached = shortage
    nouns, sums = ("row", "column"), (targets.rows, targets.columns)
    if targets.all_ones:
        opening, amounts = "The matrix cannot be balanced, as it has no perfect matching: ", ""
    else:
        opening = "The matrix cannot be balanced to these sums: "
        amounts = f", with room for {sums[1 - axis][reached].sum():.8g} of the {sums[axis][needy].sum():.8g}"
        amounts += " needed"
    verb, subject = ("reaches", "that {}") if len(needy) == 1 else ("reach", "one of those {}s")
    return InputError(
        opening,
        axes.lines(axis, needy),
        f" {verb} only ",
        axes.lines(1 - axis, reached),
        f"{amounts}. Give {subject.format(nouns[axis])} weight in another {nouns[1 - axis]}.",
    )


def unusable(support: Bools, targets: Targets, explain: Callable[[Shortage], InputError]) -> Bools:
    """(n, m): the entries of `support` that are 0 in every matrix on it with the target sums.

    They join different strong components of the graph of exchanges. If there is no such matrix, the error
    is what `explain` makes of the fewest lines found to block one.
    """
    total = targets.total
    idle = (targets.rows == 0)[:, None] | (targets.columns == 0)
    # Only a block of zeros whose rows and columns together ask for the whole total can force anything.
    zeros = ~support
    if (zeros @ targets.columns).max() + (targets.rows @ zeros).max() < total * (1 - 1e-9):
        return np.asarray(support & idle)
    plan = _fullest_plan(support, targets)
    if total - plan.sum() > _ROUNDING * total:
        by_rows = Shortage(0, *_crowded(support, plan, targets.rows))
        by_columns = Shortage(1, *_crowded(support.T, plan.T, targets.columns))
        raise explain(min(by_rows, by_columns, key=lambda found: len(found.needy) + len(found.reached)))
    _, part = scipy.sparse.csgraph.connected_components(_exchanges(support, plan), connection="strong")
    crossing = part[: len(plan), None] != part[len(plan) :]
    # A line whose target is lost in the rounding of the others is in no plan, but keeps its entries.
    planned = np.outer(plan.sum(axis=1) > 0, plan.sum(axis=0) > 0)
    vanishing: Bools = support & ((crossing & planned) | idle)
    return vanishing


def _fullest_plan(support: Bools, targets: Targets) -> Floats:
    if not targets.all_ones:
        return cheapest_plan(np.where(support, 0.0, np.inf), targets)
    return np.asarray(largest_matching(support)[:, None] == np.arange(len(support)), dtype=np.float64)


def _exchanges(support: Bools, plan: Floats) -> "scipy.sparse.csr_array[np.float64]":
    """Rows, then columns. A row leads to the columns that it may use, and a column to the rows in it."""
    may_use = scipy.sparse.csr_array(support)
    pulse()
    graph = scipy.sparse.block_array([[None, may_use], [scipy.sparse.csr_array(plan.T > 0), None]])
    pulse()
    return graph.tocsr().astype(np.float64)


def _crowded(support: Bools, plan: Floats, wanted: Floats) -> tuple[Ints, Ints]:
    """The rows that the shortest row could displace, and their columns, which are all full (Hall)."""
    start = int((wanted - plan.sum(axis=1)).argmax())
    found = scipy.sparse.csgraph.breadth_first_order(
        _exchanges(support, plan), start, return_predecessors=False
    )
    nodes = np.sort(found).astype(np.intp)
    return nodes[nodes < len(plan)], nodes[nodes >= len(plan)] - len(plan)
