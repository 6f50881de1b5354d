"""Birkhoff's decomposition: a matrix of chances as a lottery over assignments."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import generator, number, one_of, whole_number
from permlearn_core.permutations.birkhoff.matchings import RULES
from permlearn_core.permutations.birkhoff.repair import Repaired, equal_sums
from permlearn_core.permutations.birkhoff.seats import fill_empty_seats, place_of_seat
from permlearn_core.permutations.matrices import mixture
from permlearn_core.permutations.names import Axes, ByName, Labelled
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse

if TYPE_CHECKING:
    import pandas as pd

TOLERANCE = 1e-10
EQUAL_SUMS = 1e-12
_DUST = 1e-15


class Term(NamedTuple):
    """`bottleneck` is the (row, column) of the assignment's smallest entry, which sets the weight.

    Row n, one past the items, means a seat that the assignment leaves empty in that column.
    """

    weight: float
    permutation: Ints
    bottleneck: tuple[int, int]


@dataclass(frozen=True, eq=False, repr=False)
class Decomposition(Labelled):
    """`weights` (q,) of `permutations` (q, n), which sum to `scale`, with their `bottlenecks` (q, 2).

    With `capacities` (m,) other than 1, "permutation" means assignment. `matrix` is what was peeled: the
    input, with no entry changed by more than `repair` to mend its sums. `residual` is the largest
    difference between an entry of the input and of the weighted sum.
    """

    weights: Floats
    permutations: Ints
    bottlenecks: Ints
    matrix: Floats
    scale: float
    repair: float
    residual: float
    capacities: Ints
    axes: Axes
    rule: str

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        terms = f"{len(self):,} term{'' if len(self) == 1 else 's'}"
        return (
            f"<Decomposition: {self.axes}, {terms}, repair {self.repair:.2g}, residual {self.residual:.2g}>"
        )

    @property
    def term_limit(self) -> int:
        """(n - 1)(m - 1) + 1, counting empty seats among the items. No peeling takes more terms."""
        rows, columns = fill_empty_seats(self.matrix, self.capacities, self.scale)[0].shape
        return int((rows - 1) * (columns - 1) + 1)

    def rebuilt(self, terms: int | None = None) -> Floats:
        """(n, m): the weighted sum of the first `terms` permutations, or of all."""
        return mixture(self.weights[:terms], self.permutations[:terms], len(self.capacities))

    def remainder(self, terms: int | None = None) -> Floats:
        """(n, m): what is left of `matrix` after the first `terms` are peeled. Emptied cells are 0."""
        left = np.maximum(self.matrix - self.rebuilt(terms), 0.0)
        emptied = self.bottlenecks[:terms]
        left[tuple(emptied[emptied[:, 0] < len(left)].T)] = 0.0
        left[left <= _DUST * self.scale] = 0.0
        return left

    def draw(self, rng: np.random.Generator) -> int:
        """The index of one term, drawn by weight."""
        return int(generator(rng).choice(len(self), p=self.weights / self.weights.sum()))

    def to_frame(self) -> "pd.DataFrame":
        """The lottery: a row for each term, with its weight and then each item's place."""
        return self.axes.assignments(self.permutations, weight=self.weights)


def decompose(
    matrix: ArrayLike,
    rule: str = "bottleneck",
    tolerance: float = TOLERANCE,
    most_terms: int | None = None,
    progress: Report | None = None,
    *,
    capacities: ByName | None = None,
) -> Decomposition:
    """Write `matrix` (n, m), each item's chance of each place or a multiple of that, as a sum of assignments.

    A square matrix is taken to be doubly stochastic, and any other to have column sums that are its
    places' seats, unless `capacities` says otherwise. No term uses an entry that is 0. Peeling stops when
    `tolerance` of the weight is left, or at `most_terms`. A matrix of whole numbers is peeled to nothing.
    Sums that rounding has disturbed are repaired first; others are refused. `progress` is called with the
    terms so far and the most that there can be.

    >>> magic = decompose([[2, 7, 6], [9, 5, 1], [4, 3, 8]])
    >>> magic.weights.tolist(), magic.scale, magic.residual
    ([7.0, 4.0, 2.0, 1.0, 1.0], 15.0, 0.0)
    >>> decompose([[0.75, 0.25], [0.25, 0.75], [1, 0]]).permutations.tolist()
    [[0, 1, 0], [1, 0, 0]]
    """
    limit = None if most_terms is None else whole_number(most_terms, "most_terms", 1)
    with Meter(progress):
        repaired = equal_sums(matrix, EQUAL_SUMS, capacities)
    return decompose_repaired(repaired, rule, tolerance, limit, progress)


def decompose_repaired(
    repaired: Repaired, rule: str, tolerance: float, limit: int | None, progress: Report | None
) -> Decomposition:
    n, m = repaired.matrix.shape
    terms = []
    with Meter(progress, limit or (n + 2) * m) as meter:
        for term in islice(_peel_repaired(repaired, rule, tolerance), limit):
            terms.append(term)
            meter.advance()
    weights, permutations, bottlenecks = stacked(terms, n)
    return Decomposition(
        weights,
        permutations,
        bottlenecks,
        repaired.matrix,
        repaired.scale,
        repaired.repair,
        float(np.abs(repaired.given - mixture(weights, permutations, m)).max()),
        repaired.capacities,
        repaired.axes,
        rule,
    )


def peel(
    matrix: ArrayLike,
    rule: str = "bottleneck",
    tolerance: float = TOLERANCE,
    *,
    capacities: ByName | None = None,
) -> Iterator[Term]:
    """The terms of `decompose`, each computed only when it is asked for.

    >>> next(peel([[0.3, 0.7], [0.7, 0.3]]))
    Term(weight=0.7, permutation=array([1, 0]), bottleneck=(0, 1))
    """
    return _peel_repaired(equal_sums(matrix, EQUAL_SUMS, capacities), rule, tolerance)


def _peel_repaired(repaired: Repaired, rule: str, tolerance: float) -> Iterator[Term]:
    tolerance = number(tolerance, "tolerance", most=0.5)
    whole = np.array_equal(repaired.matrix, np.rint(repaired.matrix))
    rule = one_of(rule, "rule", RULES)
    return peel_as_given(
        repaired.matrix, repaired.scale, rule, 0.0 if whole else tolerance, repaired.capacities
    )


def peel_as_given(
    matrix: Floats,
    scale: float = 1.0,
    rule: str = "bottleneck",
    tolerance: float = TOLERANCE,
    capacities: Ints | None = None,
) -> Iterator[Term]:
    """Peel with no checks and no repair, until `scale` is used up or no assignment is left."""
    choose = RULES[rule].choose
    (n, m), dust = matrix.shape, _DUST * scale
    places = None
    if capacities is not None and (n != m or (capacities != 1).any()):
        matrix, seats = fill_empty_seats(matrix, capacities, scale)
        places = place_of_seat(seats)
    remainder = np.ascontiguousarray(np.where(matrix > dust, matrix, 0.0))
    flat, row_starts = remainder.reshape(-1), m * np.arange(len(remainder))
    left, weight = scale, np.inf
    while left > tolerance * scale and (chosen := choose(remainder, weight, places)) is not None:
        cells = row_starts + chosen
        entries = flat[cells]
        row = int(entries.argmin())
        weight = entries.item(row)
        entries -= weight
        np.putmask(entries, entries <= dust, 0.0)
        flat[cells] = entries
        left -= weight
        yield Term(weight, chosen if places is None else chosen[:n], (min(row, n), chosen.item(row)))
        pulse()


def stacked(terms: list[Term], n: int) -> tuple[Floats, Ints, Ints]:
    """The weights (q,), permutations (q, n) and bottlenecks (q, 2) of some terms."""
    return (
        np.array([term.weight for term in terms]),
        np.array([term.permutation for term in terms], dtype=np.intp).reshape(-1, n),
        np.array([term.bottleneck for term in terms], dtype=np.intp).reshape(-1, 2),
    )
