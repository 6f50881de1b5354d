"""Ways of choosing the next permutation to peel from a remainder."""

from bisect import bisect_left
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import cheapest_permutation
from permlearn_core.permutations.balancing.support import largest_matching

_COST_BY_RANK = 3.0 ** np.arange(128)


@dataclass(frozen=True)
class Rule:
    """`choose(remainder, last)` is a permutation on positive entries, or None; `last` is the last weight."""

    label: str
    description: str
    choose: Callable[[Floats, float], Ints | None]


def _cheapest_allowed(cost: Floats) -> Ints | None:
    try:
        return cheapest_permutation(cost)
    except ValueError:  # Every permutation crosses an infinite cost.
        return None


def _widest(remainder: Floats, last: float) -> Ints | None:
    """The permutation whose smallest entry is largest. Peeling only lowers that entry, so `last` caps it."""
    ceiling = min(last, remainder.max(axis=0).min(), remainder.max(axis=1).min())
    if ceiling <= 0:
        return None
    permutation = _widest_near(remainder, ceiling)
    if permutation is None:
        bottleneck = _bisect_bottleneck(remainder, ceiling)
        return _thriftiest(remainder, bottleneck) if bottleneck else None
    bottleneck = remainder[np.arange(len(remainder)), permutation].min()
    return (
        _thriftiest(remainder, bottleneck) if np.count_nonzero(remainder == bottleneck) > 1 else permutation
    )


def _widest_near(remainder: Floats, ceiling: float) -> Ints | None:
    """One assignment finds the bottleneck if it is among the first entries below `ceiling`, as is usual.

    Each of those costs more than all larger entries together, so the cheapest permutation is the widest.
    """
    flat = remainder.reshape(-1)
    cost = np.where(flat >= ceiling, 0.0, np.inf)
    cells = np.flatnonzero((flat < ceiling) & (flat > 0))
    if len(cells) > len(_COST_BY_RANK):
        cells = cells[flat[cells].argpartition(-len(_COST_BY_RANK))[-len(_COST_BY_RANK) :]]
    cost[cells[flat[cells].argsort()[::-1]]] = _COST_BY_RANK[: len(cells)]
    return _cheapest_allowed(cost.reshape(remainder.shape))


def _bisect_bottleneck(remainder: Floats, ceiling: float) -> float:
    """The bottleneck, or 0 if no perfect matching is left."""
    values = np.unique(remainder[(remainder > 0) & (remainder <= ceiling)])
    blocked = bisect_left(values, True, key=lambda value: largest_matching(remainder >= value).min() < 0)
    return float(values[blocked - 1]) if blocked else 0.0


def _thriftiest(remainder: Floats, bottleneck: float) -> Ints | None:
    """Among the widest permutations, one that empties most cells.

    After that it prefers to leave values that other cells hold too, as one later term can empty them all.
    """
    usable = remainder >= bottleneck
    left = remainder[usable] - bottleneck
    values = np.sort(remainder, axis=None)
    twins = values.searchsorted(left, "right") - values.searchsorted(left, "left")
    cost = np.full(remainder.shape, np.inf)
    cost[usable] = np.where(left > 0, 20.0 * len(remainder) - np.log1p(twins), 0.0)
    return _cheapest_allowed(cost)


def _heaviest(remainder: Floats, last: float) -> Ints | None:
    return _cheapest_allowed(np.where(remainder > 0, -remainder, np.inf))


def _any(remainder: Floats, last: float) -> Ints | None:
    matching = largest_matching(remainder > 0)
    return matching if matching.min() >= 0 else None


RULES: Mapping[str, Rule] = {
    "bottleneck": Rule(
        "Largest bottleneck", "The permutation whose smallest entry is largest: heavy terms first.", _widest
    ),
    "largest_sum": Rule("Largest sum", "The permutation whose entries have the largest sum.", _heaviest),
    "any": Rule("Any matching", "The first permutation found among the positive entries.", _any),
}
