"""Counts, permutations and extreme numbers, as they read in a caption."""

import math
from collections.abc import Sequence

from permlearn_core.arrays import Ints


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def spell_log(log: float) -> str:
    """A number given by its logarithm, however far outside the range of floats."""
    return f"exp({log:.6g})" if 700 < abs(log) < math.inf else f"{math.exp(log):.4g}"


def spell_permutation(permutation: Ints) -> str:
    """Each item's position, from 1."""
    return ", ".join(str(position + 1) for position in permutation)


def spell_ranks(ranks: Sequence[int]) -> str:
    """
    >>> spell_ranks([3]), spell_ranks([2, 4, 5])
    ('rank 3', 'ranks 2, 4 and 5')
    """
    *others, last = ranks
    return f"ranks {', '.join(map(str, others))} and {last}" if others else f"rank {last}"


def spell_sum(value: float) -> str:
    """A sum that is nearly 1 is not passed off as 1.

    >>> spell_sum(0.99997), spell_sum(1.0), spell_sum(1.02857)
    ('1−3e-5', '1', '1.029')
    """
    if 1e-13 < (off := abs(value - 1)) < 1e-3:
        return f"1{'+' if value > 1 else '−'}{off:.0e}".replace("e-0", "e-")
    return f"{value:.4g}"
