"""What regret is measured against: the best fixed permutation, or the best fixed mapping."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Literal, TypeAlias

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.matrices import cost_of

Comparator: TypeAlias = Literal["permutation", "mapping"]


def best_fixed(total: Floats, comparator: Comparator) -> Ints:
    """(n,): each item's position in the comparator with the least `total` loss."""
    return least_loss_permutation(total) if comparator == "permutation" else total.argmin(axis=1)


def best_losses_so_far(losses: Iterable[Floats], comparator: Comparator) -> Floats:
    """(T,): after each trial, the loss of the comparator that is best for the trials so far."""
    return np.array([cost_of(best_fixed(total, comparator), total) for total in accumulate(losses)])
