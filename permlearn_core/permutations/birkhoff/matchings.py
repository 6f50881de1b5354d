"""Ways of choosing the next assignment to peel from a remainder."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.permutations.assignment import cheapest_permutation
from permlearn_core.permutations.balancing.support import largest_matching
from permlearn_core.permutations.matrices import smallest
from permlearn_core.pulse import pulse

_LOOK_UPS_A_PULSE = 2**17
_RANKS = 128
_COST_BY_RANK = 3.0 ** np.arange(_RANKS)[::-1]


@dataclass(frozen=True)
class Rule:
    """`choose(remainder, last, places)` is an assignment on positive entries, or None if there is none.

    `last` is the last weight. `places` is the place of each seat, or None if each has one.
    """

    label: str
    description: str
    choose: Callable[[Floats, float, Ints | None], Ints | None]


def _cheapest_allowed(cost: Floats, places: Ints | None) -> Ints | None:
    try:
        return cheapest_permutation(cost) if places is None else places[cheapest_permutation(cost[:, places])]
    except ValueError as error:
        if "infeasible" not in str(error):  # It is the caller's `progress` that raised.
            raise
        return None  # Every assignment crosses an infinite cost.


def _any_within(support: Bools, places: Ints | None) -> Ints | None:
    matching = largest_matching(support if places is None else support[:, places])
    if matching.min() < 0:
        return None
    return matching if places is None else places[matching]


def _widest(remainder: Floats, last: float, places: Ints | None) -> Ints | None:
    """The assignment whose smallest entry is largest.

    That entry is at most `last`, since peeling only lowers it, and at most the peak of any row or column.
    Three times in four it is the least of those, so that is tried first.
    """
    # On a small matrix the cost of a call counts, and argmax and argmin cost half of what max and min do.
    rows = _indices(len(remainder))
    row_peaks, column_peaks = remainder[rows, remainder.argmax(1)], np.maximum.reduce(remainder)
    if places is not None:
        column_peaks = column_peaks[places]
    if (bottleneck := min(last, smallest(row_peaks), smallest(column_peaks))) <= 0:
        return None
    chosen = _cheapest_allowed(np.where(remainder < bottleneck, np.inf, 0.0), places)
    if chosen is None:
        chosen = _widest_near(remainder, bottleneck, places)
        if chosen is None:
            bottleneck = _bisect_bottleneck(remainder, bottleneck, places)
            return _emptying_most(remainder, bottleneck, places) if bottleneck else None
        bottleneck = smallest(remainder[rows, chosen])
    tied = np.count_nonzero(remainder == bottleneck) > 1
    return _emptying_most(remainder, bottleneck, places) if tied else chosen


@lru_cache(maxsize=16)
def _indices(n: int) -> Ints:
    return np.arange(n)


def _widest_near(remainder: Floats, ceiling: float, places: Ints | None) -> Ints | None:
    """One assignment finds the bottleneck if it is among the first entries below `ceiling`, as is usual.

    Each of those costs more than all larger entries together, so the cheapest assignment is the widest.
    """
    flat = remainder.reshape(-1)
    below = flat < ceiling
    cost, cells = np.where(below, np.inf, 0.0), (below & (flat > 0)).nonzero()[0]
    if len(cells) > 8 * _RANKS:
        cells = cells[flat[cells].argpartition(-_RANKS)[-_RANKS:]]
    cells = cells[flat[cells].argsort()[-_RANKS:]]
    cost[cells] = _COST_BY_RANK[_RANKS - len(cells) :]
    return _cheapest_allowed(cost.reshape(remainder.shape), places)


def _bisect_bottleneck(remainder: Floats, ceiling: float, places: Ints | None) -> float:
    """The bottleneck, or 0 if no assignment is left."""
    values = np.unique(remainder[(remainder > 0) & (remainder <= ceiling)])
    blocked = bisect_left(values, True, key=lambda value: _any_within(remainder >= value, places) is None)
    return float(values[blocked - 1]) if blocked else 0.0


def _emptying_most(remainder: Floats, bottleneck: float, places: Ints | None) -> Ints | None:
    """Among the widest assignments, one that empties most cells.

    After that it prefers to leave values that other cells hold too, as one later term can empty them all.
    """
    usable = remainder >= bottleneck
    left = remainder[usable] - bottleneck
    values = np.sort(remainder, axis=None)
    pulse()
    twins = np.empty(len(left), dtype=np.intp)
    for first in range(0, len(left), _LOOK_UPS_A_PULSE):
        part = np.s_[first : first + _LOOK_UPS_A_PULSE]
        twins[part] = values.searchsorted(left[part], "right") - values.searchsorted(left[part], "left")
        pulse()
    cost = np.full(remainder.shape, np.inf)
    cost[usable] = np.where(left > 0, 20.0 * len(remainder) - np.log1p(twins), 0.0)
    return _cheapest_allowed(cost, places)


def _heaviest(remainder: Floats, last: float, places: Ints | None) -> Ints | None:
    return _cheapest_allowed(np.where(remainder > 0, -remainder, np.inf), places)


def _any(remainder: Floats, last: float, places: Ints | None) -> Ints | None:
    return _any_within(remainder > 0, places)


RULES: Mapping[str, Rule] = {
    "bottleneck": Rule(
        "Largest bottleneck", "The permutation whose smallest entry is largest: heavy terms first.", _widest
    ),
    "largest_sum": Rule("Largest sum", "The permutation whose entries have the largest sum.", _heaviest),
    "any": Rule("Any matching", "The first permutation found among the positive entries.", _any),
}
