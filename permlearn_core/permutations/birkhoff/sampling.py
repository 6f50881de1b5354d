"""Draw assignments whose expectation is a given matrix."""

import warnings
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import generator, one_of, whole_number
from permlearn_core.permutations.birkhoff.decomposition import EQUAL_SUMS, TOLERANCE, decompose_repaired
from permlearn_core.permutations.birkhoff.matchings import RULES
from permlearn_core.permutations.birkhoff.repair import Repaired, equal_sums
from permlearn_core.permutations.birkhoff.seats import fill_empty_seats, place_of_seat
from permlearn_core.permutations.birkhoff.whole_part import WholePart, whole_part
from permlearn_core.permutations.matrices import mixture
from permlearn_core.permutations.names import Axes, ByName, Labelled
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse

if TYPE_CHECKING:
    import pandas as pd

SUMS_FIT = 1e-8
_MOST_DRAWN_POSITIONS = 10**7
_LEAST_REPAIR_TOLD = 1e-6
_GRAPH_PAYS_FROM = 2_000


class RepairWarning(UserWarning):
    """`sample` drew from a mended matrix. `repair` is the largest change to an entry."""

    def __init__(self, repair: float) -> None:
        super().__init__(repair)
        self.repair = repair

    def __str__(self) -> str:
        return f"The matrix's sums were off, so it was balanced first: an entry changed by {self.repair:.2g}."


def sample(matrix: ArrayLike, rng: np.random.Generator, *, capacities: ByName | None = None) -> Ints:
    """One assignment (n,) whose expectation is `matrix` (n, m), in O(n^2) and without decomposing it.

    It takes what `decompose` takes. If the sums needed a repair, a `RepairWarning` says how large.

    >>> sample([[0, 1], [1, 0]], np.random.default_rng(0)).tolist()
    [1, 0]
    """
    rng, repaired = generator(rng), equal_sums(matrix, SUMS_FIT, capacities)
    if (repair := repaired.repair) > _LEAST_REPAIR_TOLD * repaired.scale:
        warnings.warn(RepairWarning(repair), stacklevel=2)
    return draw_by_halving(repaired, rng)


def draw_by_halving(repaired: Repaired, rng: np.random.Generator) -> Ints:
    """A part of the matrix that is a matrix of whole numbers is chosen by its weight, or else set aside.

    The rest is treated alike. The chosen part is then halved at random until an assignment is left.
    """
    filled, seats = fill_empty_seats(repaired.matrix, repaired.capacities, repaired.scale)
    places = np.flatnonzero(seats)
    # Rows are places from here on: nearby places attract the same items, which `whole_part` exploits.
    remainder, left = np.ascontiguousarray(filled.T[places]), 1.0
    remainder /= repaired.scale
    chosen = None
    # The parts run out only when what is left is as small as the errors in the sums.
    while part := whole_part(remainder, seats[places], left, rng):
        pulse()
        chosen, weight = part, part.unit * 2**part.bits
        if rng.random() * left < weight:
            break
        remainder -= part.unit * part.counts
        left -= weight
    assert chosen, "A doubly stochastic matrix has a whole part."
    return place_of_seat(seats)[np.argsort(_halve(chosen, rng))[: len(repaired.matrix)]]


def _halve(part: WholePart, rng: np.random.Generator) -> Ints:
    """The item in each seat.

    The odd entries form even cycles. Adding +1 and -1 in turn round each lets the matrix be halved.
    """
    cells = np.flatnonzero(part.counts > 0)
    units, columns = part.counts.take(cells), (cells.astype(np.int32) % part.counts.shape[1]).astype(np.int16)
    for _ in range(part.bits):
        odd = np.flatnonzero((units & 1).astype(np.bool_))
        if odd.size:
            units[odd] += _alternate(columns[odd], rng)
        pulse()
        units >>= 1
        kept = np.flatnonzero(units > 0)
        units, columns = units[kept], columns[kept]
    return np.array(columns, dtype=np.intp)


def _alternate(columns: NDArray[np.int16], rng: np.random.Generator) -> Bools:
    """Choose half the entries of every row and column, each entry with probability 1/2.

    The entries come row by row, an even number to each row and column, so 2k and 2k + 1 share a row.
    """
    by_column = np.argsort(columns, kind="stable")
    first, second = by_column[::2], by_column[1::2]
    # To the partner in the column and on to its partner in the row: two steps keep an entry's sign.
    onward = np.empty(len(columns), dtype=np.int32)
    onward[first], onward[second] = second ^ 1, first ^ 1
    luck = _luck_of_cycles(onward, rng)
    chosen = np.empty(len(columns), dtype=np.bool_)
    chosen[::2] = luck[::2] > luck[1::2]
    chosen[1::2] = ~chosen[::2]
    return chosen


def _luck_of_cycles(onward: NDArray[np.int32], rng: np.random.Generator) -> Ints:
    """Each entry's cycle, as a random number. Of two cycles of one length, each is as likely to have more."""
    size = len(onward)
    if size >= _GRAPH_PAYS_FROM:
        graph = scipy.sparse.csr_array(
            (np.ones(size), onward, np.arange(size + 1, dtype=np.int32)), (size, size)
        )
        count, cycle = scipy.sparse.csgraph.connected_components(graph, connection="strong")
        return rng.permutation(int(count)).take(cycle)
    # Each cycle's largest number spreads round it, by strides that double.
    luck = rng.permutation(size)
    while np.count_nonzero((ahead := luck.take(onward)) > luck):
        luck, onward = np.maximum(luck, ahead), onward.take(onward)
    return luck


@dataclass(frozen=True, eq=False, repr=False)
class Draws(Labelled):
    """Independent `permutations` (count, n), drawn to match `matrix` (n, m): the input over its row sum.

    If its sums were off, their expectation is a mended matrix, which differs from it by up to `repair`.
    """

    permutations: Ints
    matrix: Floats
    repair: float
    axes: Axes

    def __repr__(self) -> str:
        count = f"{len(self.permutations):,} from {self.axes}"
        return f"<Draws: {count}, repair {self.repair:.2g}, error {self.error():.2g}>"

    def mean(self, count: int | None = None) -> Floats:
        """(n, m): the mean of the matrices of the first `count` draws, or of all."""
        drawn = self.permutations[: None if count is None else whole_number(count, "count", 1)]
        return mixture(np.ones(len(drawn)), drawn, self.matrix.shape[1]) / len(drawn)

    def error(self, count: int | None = None) -> float:
        """The largest difference between an entry of that mean and of `matrix`, so any repair shows in it."""
        return float(np.abs(self.mean(count) - self.matrix).max())

    def to_frame(self) -> "pd.DataFrame":
        """A row for each draw, with each item's place."""
        return self.axes.assignments(self.permutations)


def sample_many(
    matrix: ArrayLike,
    count: int,
    rng: np.random.Generator,
    rule: str = "bottleneck",
    progress: Report | None = None,
    *,
    capacities: ByName | None = None,
    method: str = "decompose",
) -> Draws:
    """`count` assignments whose expectation is `matrix`, which is read as `decompose` reads it.

    "decompose", for a small matrix, peels it once by `rule` and draws terms by weight. "halve", for a large
    one, makes each draw as `sample` does.

    >>> sample_many([[0.3, 0.7], [0.7, 0.3]], 10_000, np.random.default_rng(0)).error() < 0.02
    True
    """
    rng, rule = generator(rng), one_of(rule, "rule", RULES)
    halving = one_of(method, "method", ("decompose", "halve")) == "halve"
    with Meter(progress):
        repaired = equal_sums(matrix, SUMS_FIT if halving else EQUAL_SUMS, capacities)
    count = whole_number(count, "count", 1, _MOST_DRAWN_POSITIONS // len(repaired.matrix))
    if halving:
        drawn = np.empty((count, len(repaired.matrix)), dtype=np.intp)
        with Meter(progress, count) as meter:
            for row in drawn:
                row[:] = draw_by_halving(repaired, rng)
                meter.advance()
    else:
        terms = decompose_repaired(repaired, rule, TOLERANCE, None, progress)
        drawn = terms.permutations[rng.choice(len(terms), count, p=terms.weights / terms.weights.sum())]
    return Draws(drawn, repaired.given / repaired.scale, repaired.repair / repaired.scale, repaired.axes)
