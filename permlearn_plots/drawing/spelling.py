"""Counts, permutations and extreme numbers, as they read in a caption."""

import math
from collections.abc import Sequence

from permlearn_core.arrays import Ints
from permlearn_core.permutations.names import Axes


def counted(count: float, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def spell_log(log: float) -> str:
    """A number given by its logarithm, however far outside the range of floats."""
    return f"exp({log:.6g})" if 700 < abs(log) < math.inf else f"{math.exp(log):.4g}"


def spell_permutation(permutation: Ints) -> str:
    """Each item's position, from 1."""
    return ", ".join(str(position + 1) for position in permutation)


def spell_cell(axes: Axes, row: int, column: int) -> str:
    """By name if the matrix has names, and else counted from 1."""
    if axes.labels:
        return f"{axes.items[row]} in {axes.places[column]}"
    return f"row {row + 1}, column {column + 1}"


def spell_ranks(ranks: Sequence[int]) -> str:
    """
    >>> spell_ranks([3]), spell_ranks([2, 4, 5])
    ('rank 3', 'ranks 2, 4 and 5')
    """
    *others, last = ranks
    return f"ranks {', '.join(map(str, others))} and {last}" if others else f"rank {last}"


def spell_sum(value: float, target: float = 1) -> str:
    """A sum that is nearly right is not passed off as right.

    >>> spell_sum(0.99997), spell_sum(1.0), spell_sum(1.02857), spell_sum(2.0001, target=2)
    ('1−3e-5', '1', '1.029', '2+1e-4')
    """
    if 1e-13 * target < (off := abs(value - target)) < 1e-3 * target:
        return f"{target:.4g}{'+' if value > target else '−'}{off:.0e}".replace("e-0", "e-")
    return f"{value:.4g}"
