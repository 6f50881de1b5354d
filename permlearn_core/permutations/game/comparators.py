"""What regret is measured against: the best fixed permutation or assignment, or the best fixed mapping."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.shapes import Shape
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

Comparator: TypeAlias = Literal["permutation", "mapping"]


def best_fixed(total: Floats, comparator: Comparator, shape: Shape) -> Ints:
    """(n,): each item's place in the comparator with the least `total` loss."""
    return shape.cheapest(total) if comparator == "permutation" else total.argmin(axis=1)


def best_losses_so_far(
    losses: Iterable[Floats], trials: int, comparator: Comparator, shape: Shape, progress: Report | None
) -> Floats:
    """(T,): after each trial, the loss of the comparator that is best for the trials so far."""
    best, total = np.empty(trials), np.zeros(shape.size)
    with Meter(progress, trials) as meter:
        for t, loss in enumerate(losses):
            total += loss
            best[t] = cost_of(best_fixed(total, comparator, shape), total)
            meter.advance()
    return best
