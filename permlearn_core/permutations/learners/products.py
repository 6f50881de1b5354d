"""Hedge written out in full: every permutation of a small matrix, with its product of weights."""

from dataclasses import dataclass
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.support import require_perfect_matching
from permlearn_core.permutations.matrices import log_weights, square
from permlearn_core.permutations.names import Axes, Labelled

if TYPE_CHECKING:
    import pandas as pd

MOST_ITEMS_LISTED = 8


@dataclass(frozen=True, eq=False, repr=False)
class Products(Labelled):
    """All `permutations` (n!, n), heaviest first, and their `log_products` (n!,)."""

    permutations: Ints
    log_products: Floats
    axes: Axes

    def __repr__(self) -> str:
        return f"<Products: {len(self.permutations):,} permutations, the heaviest at {self.chances[0]:.3g}>"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each permutation, with its chance and then each item's position."""
        return self.axes.assignments(self.permutations, chance=self.chances)

    @property
    def log_permanent(self) -> float:
        """The logarithm of the sum of all products."""
        return float(scipy.special.logsumexp(self.log_products))

    @property
    def chances(self) -> Floats:
        """(n!,): each product's share of the sum, which is its chance under Hedge."""
        return np.asarray(np.exp(self.log_products - self.log_permanent))

    @property
    def log_sums_through(self) -> Floats:
        """(n, n): the logarithm of the sum of the products that hold each entry."""
        sums = np.full((self.permutations.shape[1],) * 2, -np.inf)
        for row, positions in zip(sums, self.permutations.T, strict=True):
            np.logaddexp.at(row, positions, self.log_products)
        return sums


def permutation_products(matrix: ArrayLike, log: bool = False) -> Products:
    """List the permutations of `matrix` (n, n). One with no perfect matching is refused.

    >>> permutation_products([[1 / 2, 1 / 2], [1 / 2, 1]]).chances.round(4).tolist()
    [0.6667, 0.3333]
    """
    logs = square(log_weights(matrix, log))
    if (n := len(logs)) > MOST_ITEMS_LISTED:
        raise InputError(f"All n! permutations are listed for n up to {MOST_ITEMS_LISTED}, not {n}.")
    require_perfect_matching(logs > -np.inf)
    every = np.array(list(permutations(range(n))))
    log_products = logs[np.arange(n), every].sum(axis=1)
    order = np.argsort(-log_products, kind="stable")
    return Products(every[order], log_products[order], Axes.of(matrix, logs.shape))
