"""The assignment problem: the cheapest permutation."""

from collections.abc import Callable

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import in_background, pulse

_PRICING_PAYS_FROM = 500
_SLOW_FROM = 800
_STEPS_A_TEMPERATURE = 20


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
    if len(losses) < _PRICING_PAYS_FROM or (spread := np.ptp(losses)) < 1e-200:
        return cheapest_permutation(losses)
    cost = roughly_reduced(losses, lambda cost: max(cost.mean(), 1e-12 * spread) / 4.0 ** np.arange(1, 10))
    cost *= 2.0**42 / spread
    return cheapest_permutation(np.rint(cost, out=cost))


def roughly_reduced(cost: Floats, temperatures: Callable[[Floats], Floats]) -> Floats:
    """`cost` less a price for each column and each row's least, which changes no permutation's rank.

    The prices come from a few of Sinkhorn's steps at each of some falling temperatures, which
    `temperatures` chooses for the cost with its columns centred.
    """
    reduced: Floats = cost - cost.mean(axis=0)
    reduced -= reduced.min(axis=1, keepdims=True)
    kernel = np.empty(cost.shape, dtype=np.float32)
    for temperature in temperatures(reduced).tolist():
        np.multiply(reduced, -1 / temperature, out=kernel, casting="same_kind")
        np.exp(np.maximum(kernel, -30.0, out=kernel), out=kernel)
        columns = np.ones(len(cost), dtype=np.float32)
        for _ in range(_STEPS_A_TEMPERATURE):
            columns = 1 / np.dot(1 / np.dot(kernel, columns), kernel)
            pulse()
        reduced -= temperature * np.log(columns, dtype=np.float64)
        reduced -= reduced.min(axis=1, keepdims=True)
    return reduced
