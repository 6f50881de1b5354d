"""The assignment problem: the cheapest permutation."""

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import in_background, pulse

_PRICING_PAYS_FROM = 500
_SLOW_FROM = 800


def cheapest_permutation(cost: Floats) -> Ints:
    """(n,): the permutation whose entries of `cost` have the least sum. It may have spare columns."""
    if len(cost) < _SLOW_FROM:
        return scipy.optimize.linear_sum_assignment(cost)[1]
    return in_background(lambda: scipy.optimize.linear_sum_assignment(cost)[1])


def least_loss_permutation(losses: Floats) -> Ints:
    """`cheapest_permutation` for a sum of loss matrices, to within n 2^-42 of the range of its entries.

    Large sums of partial rankings are full of ties that rounding has broken, and there the solver is at its
    cubic worst. Rough prices shorten its searches, and a fine grid makes the ties exact again.
    """
    if len(losses) < _PRICING_PAYS_FROM or not (spread := np.ptp(losses)):
        return cheapest_permutation(losses)
    cost = (losses - losses.mean(axis=0)) / spread
    cost -= cost.min(axis=1, keepdims=True)
    for temperature in max(cost.mean(), 1e-12) / 4.0 ** np.arange(1, 10):
        kernel = np.exp(np.maximum(cost / -temperature, -30.0), dtype=np.float32)
        columns = np.ones(len(cost), dtype=np.float32)
        for _ in range(20):
            pulse()
            columns = 1 / np.dot(1 / np.dot(kernel, columns), kernel)
        cost -= temperature * np.log(columns, dtype=np.float64)
        cost -= cost.min(axis=1, keepdims=True)
    return cheapest_permutation(np.rint(cost * 2.0**42))
