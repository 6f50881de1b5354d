"""Ways of choosing the next permutation to peel from a remainder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import cheapest_permutation
from permlearn_core.permutations.support import largest_matching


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
    rows = np.arange(len(remainder))
    best, floor = None, 0.0
    while (
        found := _cheapest_allowed(np.where(remainder > floor, -np.log(remainder + 1e-300), np.inf))
    ) is not None:
        best, floor = found, remainder[rows, found].min()
    if best is None:
        return None
    return _cheapest_allowed(np.where(remainder >= floor, 1.0 * (remainder > floor), np.inf))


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
