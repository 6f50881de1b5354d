"""Birkhoff's decomposition: a doubly stochastic matrix as a weighted sum of permutations."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.permutations.birkhoff.matchings import RULES
from permlearn_core.permutations.birkhoff.repair import Repaired, equal_sums
from permlearn_core.permutations.matrices import mixture
from permlearn_core.progress import Report, reported

TOLERANCE = 1e-10
_EQUAL_SUMS = 1e-12
_DUST = 1e-15


class Term(NamedTuple):
    """`bottleneck` is the (row, column) of the permutation's smallest entry, which sets the weight."""

    weight: float
    permutation: Ints
    bottleneck: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Decomposition:
    """`weights` (q,) of `permutations` (q, n), which sum to `scale`, with their `bottlenecks` (q, 2).

    `matrix` is what was peeled: the input, with no entry changed by more than `repair` to make its sums
    equal. `residual` is the largest difference between an entry of the input and of the weighted sum.
    """

    weights: Floats
    permutations: Ints
    bottlenecks: Ints
    matrix: Floats
    scale: float
    repair: float
    residual: float

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def term_limit(self) -> int:
        """n^2 - 2n + 2, which no decomposition by peeling exceeds."""
        return (len(self.matrix) - 1) ** 2 + 1

    def rebuilt(self, terms: int | None = None) -> Floats:
        """(n, n): the weighted sum of the first `terms` permutations, or of all."""
        return mixture(self.weights[:terms], self.permutations[:terms])

    def remainder(self, terms: int | None = None) -> Floats:
        """(n, n): what is left of `matrix` after the first `terms` are peeled. Emptied cells are 0."""
        left = np.maximum(self.matrix - self.rebuilt(terms), 0.0)
        left[tuple(self.bottlenecks[:terms].T)] = 0.0
        left[left <= _DUST * self.scale] = 0.0
        return left


def decompose(
    matrix: ArrayLike,
    rule: str = "bottleneck",
    tolerance: float = TOLERANCE,
    most_terms: int | None = None,
    progress: Report | None = None,
) -> Decomposition:
    """Write a doubly stochastic `matrix` (n, n), or a multiple of one, as a sum of permutations.

    Peeling stops when `tolerance` of the weight is left, or at `most_terms`. A matrix of whole numbers is
    peeled to nothing. Sums that rounding has disturbed are repaired first; others are refused.
    `progress` is called with the terms so far and the most that there can be.

    >>> magic = decompose([[2, 7, 6], [9, 5, 1], [4, 3, 8]])
    >>> magic.weights.tolist(), magic.scale, magic.residual
    ([7.0, 4.0, 2.0, 1.0, 1.0], 15.0, 0.0)
    """
    repaired = equal_sums(matrix, _EQUAL_SUMS)
    limit = None if most_terms is None else whole_number(most_terms, "most_terms", 1)
    peeling = islice(_peel_repaired(repaired, rule, tolerance), limit)
    terms = list(reported(peeling, limit or repaired.matrix.size, progress))
    weights, permutations, bottlenecks = stacked(terms, len(repaired.matrix))
    residual = float(np.abs(np.asarray(matrix, dtype=np.float64) - mixture(weights, permutations)).max())
    return Decomposition(
        weights, permutations, bottlenecks, repaired.matrix, repaired.scale, repaired.repair, residual
    )


def peel(matrix: ArrayLike, rule: str = "bottleneck", tolerance: float = TOLERANCE) -> Iterator[Term]:
    """The terms of `decompose`, each computed only when it is asked for.

    >>> next(peel([[0.3, 0.7], [0.7, 0.3]]))
    Term(weight=0.7, permutation=array([1, 0]), bottleneck=(0, 1))
    """
    return _peel_repaired(equal_sums(matrix, _EQUAL_SUMS), rule, tolerance)


def _peel_repaired(repaired: Repaired, rule: str, tolerance: float) -> Iterator[Term]:
    tolerance = number(tolerance, "tolerance", most=0.5)
    whole = np.array_equal(repaired.matrix, np.rint(repaired.matrix))
    rule = one_of(rule, "rule", RULES)
    return peel_as_given(repaired.matrix, repaired.scale, rule, 0.0 if whole else tolerance)


def peel_as_given(
    matrix: Floats, scale: float = 1.0, rule: str = "bottleneck", tolerance: float = TOLERANCE
) -> Iterator[Term]:
    """Peel with no checks and no repair, until `scale` is used up or no perfect matching is left."""
    choose = RULES[rule].choose
    n, dust = len(matrix), _DUST * scale
    remainder = np.ascontiguousarray(np.where(matrix > dust, matrix, 0.0))
    flat, row_starts = remainder.reshape(-1), n * np.arange(n)
    left, weight = scale, np.inf
    while left > tolerance * scale and (permutation := choose(remainder, weight)) is not None:
        cells = row_starts + permutation
        entries = flat[cells]
        row = int(entries.argmin())
        weight = float(entries[row])
        entries -= weight
        entries[entries <= dust] = 0.0
        flat[cells] = entries
        left -= weight
        yield Term(weight, permutation, (row, int(permutation[row])))


def stacked(terms: list[Term], n: int) -> tuple[Floats, Ints, Ints]:
    """The weights (q,), permutations (q, n) and bottlenecks (q, 2) of some terms."""
    return (
        np.array([term.weight for term in terms]),
        np.array([term.permutation for term in terms], dtype=np.intp).reshape(-1, n),
        np.array([term.bottleneck for term in terms], dtype=np.intp).reshape(-1, 2),
    )
