"""Find, inside a matrix of chances, a large part that is a matrix of small whole numbers."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.matrices import smallest
from permlearn_core.pulse import pulse

Counts = NDArray[np.int32]

# Fewer bits save halvings, but leave so little room that a flow is needed.
_LEAST_BITS = 6
_MOST_BITS = 29
_HEADROOM = 1.12


class WholePart(NamedTuple):
    """`counts` has 2^`bits` for each item and each seat, and counts * `unit` fits under the matrix."""

    counts: Counts
    bits: int
    unit: float


def whole_part(matrix: Floats, seats: Ints, scale: float, rng: np.random.Generator) -> WholePart | None:
    """A part with about half of the weight or more, from a matrix of places by items.

    Each column sums to `scale`, and each row to its `seats` times that. Coarse units are tried first.
    Rounding down takes less than a unit from each cell of any cut, so by Hall's theorem fine ones succeed,
    and None means that the sums were far from those.
    """
    for bits in (*range(max(len(matrix).bit_length() - 1, _LEAST_BITS), _MOST_BITS, 4), _MOST_BITS):
        total = 2**bits
        room, unit = _rounded_down(matrix, seats, scale, _HEADROOM * total)
        if _least_sum(room, seats) <= total:
            return None
        pulse()
        counts = _thinned(room, total, rng)
        pulse()
        if _settle_in_pairs(counts, room, total * seats, rng) or _settle_by_flow(counts, room, total * seats):
            return WholePart(counts, bits, unit)
    return None


def _least_sum(counts: Counts, seats: Ints) -> float:
    """The fewest units that any item or seat has."""
    return min(smallest(counts.sum(axis=0, dtype=np.int32)), smallest(counts.sum(axis=1) / seats))


def _rounded_down(matrix: Floats, seats: Ints, scale: float, wanted: float) -> tuple[Counts, float]:
    """The matrix in whole units, and the unit, which is about as coarse as leaves each sum at `wanted`."""
    safe = wanted + matrix.shape[1]  # Rounding down costs a sum less than a unit for each entry.
    plenty = (matrix * (safe / scale)).astype(np.int32)
    tight = safe - max(0.0, _least_sum(plenty, seats) - wanted)
    enough = (matrix * (tight / scale)).astype(np.int32)
    return (enough, scale / tight) if _least_sum(enough, seats) >= 0.95 * wanted else (plenty, scale / safe)


def _thinned(room: Counts, total: int, rng: np.random.Generator) -> Counts:
    """Each column thinned evenly to sum to `total`. Random offsets spread the losses over the rows."""
    running = room.cumsum(axis=0, dtype=np.int32)
    marks = running * (total / running[-1])
    marks += rng.uniform(0.01, 0.99, room.shape[1])
    return _increments(marks.astype(np.int32))


def _increments(running: Counts) -> Counts:
    steps = running.copy("K")
    steps[1:] -= running[:-1]
    return steps


def _settle_in_pairs(counts: Counts, room: Counts, totals: Ints, rng: np.random.Generator) -> bool:
    """Move units within columns, straight from rows over their `totals` to rows under. True if all settle.

    This is far quicker than a flow, and is enough wherever nearby rows have columns in common.
    """
    excess = counts.sum(axis=1) - totals
    idle_rounds = 0
    while excess.any() and idle_rounds < 3:
        pulse()
        over, under = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
        pairs = min(len(over), len(under))
        if idle_rounds:
            over, under = rng.permutation(over), rng.permutation(under)
        over, under = over[:pairs], under[:pairs]
        wanted = np.minimum(excess[over], -excess[under])
        running = np.minimum(counts[over], room[under] - counts[under]).cumsum(axis=1)
        np.minimum(running, wanted[:, None], out=running)
        moves, moved = _increments(running.T).T, running[:, -1]
        counts[over] -= moves
        counts[under] += moves
        excess[over] -= moved
        excess[under] += moved
        idle_rounds += not (moved == wanted).any()
    return not excess.any()


def _settle_by_flow(counts: Counts, room: Counts, totals: Ints) -> bool:
    """As `_settle_in_pairs`, along paths of any length, so it fails only if there is no way."""
    m, n = counts.shape
    excess = (counts.sum(axis=1) - totals).clip(-(2**30), 2**30).astype(np.int32)  # The flow is in 32 bits.
    cells = np.flatnonzero(room > 0)
    rows, columns = np.divmod(cells.astype(np.int32), n)
    columns += m
    source, sink, every_row = m + n, m + n + 1, np.arange(m, dtype=np.int32)
    held = counts.take(cells)
    tails = np.concatenate([rows, columns, np.full(m, source, np.int32), every_row])
    heads = np.concatenate([columns, rows, every_row, np.full(m, sink, np.int32)])
    capacity = np.concatenate([held, room.take(cells) - held, excess.clip(min=0), (-excess).clip(min=0)])
    network = scipy.sparse.csr_array((capacity, (tails, heads)), shape=(sink + 1, sink + 1))
    pulse()
    flow = scipy.sparse.csgraph.maximum_flow(network, source, sink).flow
    counts -= np.asarray(flow[:m, m:source].toarray(), dtype=np.int32)
    return bool((counts.sum(axis=1) == totals).all())
