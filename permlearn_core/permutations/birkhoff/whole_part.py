"""Find, inside a doubly stochastic matrix, a large part that is a matrix of small whole numbers."""

from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from permlearn_core.arrays import Floats
from permlearn_core.pulse import pulse

Counts = NDArray[np.int32]

_MOST_BITS = 29
_HEADROOM = 1.12


class WholePart(NamedTuple):
    """Every row and column of `counts` sums to 2^`bits`, and counts * `unit` fits under the matrix."""

    counts: Counts
    bits: int
    unit: float


def whole_part(matrix: Floats, scale: float, rng: np.random.Generator) -> WholePart | None:
    """A part with about half of the weight or more, from a matrix whose sums are all `scale`.

    Coarse units are tried first. Rounding down takes less than n^2 / 4 units from any cut, so by Hall's
    theorem fine ones succeed, and None means that the sums were far from equal.
    """
    n = len(matrix)
    for bits in (*range(max(n.bit_length() - 1, 4), _MOST_BITS, 4), _MOST_BITS):
        total = 2**bits
        room, unit = _rounded_down(matrix, scale, _HEADROOM * total)
        if _least_sum(room) <= total:
            return None
        pulse()
        counts = _thinned(room, total, rng)
        pulse()
        if _settle_in_pairs(counts, room, total, rng) or _settle_by_flow(counts, room, total):
            return WholePart(counts, bits, unit)
    return None


def _least_sum(counts: Counts) -> int:
    return int(min(counts.sum(axis=0, dtype=np.int32).min(), counts.sum(axis=1, dtype=np.int32).min()))


def _rounded_down(matrix: Floats, scale: float, wanted: float) -> tuple[Counts, float]:
    """The matrix in whole units, and the unit, which is about as coarse as leaves each sum at `wanted`."""
    safe = wanted + len(matrix)  # Rounding down costs a sum less than n units.
    plenty = (matrix * (safe / scale)).astype(np.int32)
    tight = safe - max(0.0, _least_sum(plenty) - wanted)
    enough = (matrix * (tight / scale)).astype(np.int32)
    return (enough, scale / tight) if _least_sum(enough) >= 0.95 * wanted else (plenty, scale / safe)


def _thinned(room: Counts, total: int, rng: np.random.Generator) -> Counts:
    """Each column thinned evenly to sum to `total`. Random offsets spread the losses over the rows."""
    running = room.cumsum(axis=0, dtype=np.int32)
    marks = running * (total / running[-1])
    marks += rng.uniform(0.01, 0.99, len(room))
    return _increments(marks.astype(np.int32), axis=0)


def _increments(running: Counts, axis: int) -> Counts:
    steps: Counts = np.diff(running, axis=axis, prepend=np.int32(0))
    return steps


def _settle_in_pairs(counts: Counts, room: Counts, total: int, rng: np.random.Generator) -> bool:
    """Move units within columns, straight from rows over `total` to rows under it. True if all settle.

    This is far quicker than a flow, and is enough wherever nearby rows have columns in common.
    """
    excess = counts.sum(axis=1, dtype=np.int32) - total
    idle_rounds = 0
    while excess.any() and idle_rounds < 3:
        pulse()
        over, under = np.flatnonzero(excess > 0), np.flatnonzero(excess < 0)
        pairs = min(len(over), len(under))
        if idle_rounds:
            over, under = rng.permutation(over), rng.permutation(under)
        over, under = over[:pairs], under[:pairs]
        wanted = np.minimum(excess[over], -excess[under])
        running = np.minimum(counts[over], room[under] - counts[under]).cumsum(axis=1, dtype=np.int32)
        np.minimum(running, wanted[:, None], out=running)
        moves, moved = _increments(running, axis=1), running[:, -1]
        counts[over] -= moves
        counts[under] += moves
        excess[over] -= moved
        excess[under] += moved
        idle_rounds += not (moved == wanted).any()
    return not excess.any()


def _settle_by_flow(counts: Counts, room: Counts, total: int) -> bool:
    """As `_settle_in_pairs`, along paths of any length, so it fails only if there is no way."""
    n = len(counts)
    excess = counts.sum(axis=1, dtype=np.int32) - total
    cells = np.flatnonzero(room > 0)
    rows, columns = np.divmod(cells.astype(np.int32), n)
    columns += n
    source, sink, every_row = 2 * n, 2 * n + 1, np.arange(n, dtype=np.int32)
    held = counts.take(cells)
    tails = np.concatenate([rows, columns, np.full(n, source, np.int32), every_row])
    heads = np.concatenate([columns, rows, every_row, np.full(n, sink, np.int32)])
    capacity = np.concatenate([held, room.take(cells) - held, excess.clip(min=0), (-excess).clip(min=0)])
    network = scipy.sparse.csr_array((capacity, (tails, heads)), shape=(sink + 1, sink + 1))
    pulse()
    flow = scipy.sparse.csgraph.maximum_flow(network, source, sink).flow
    counts -= np.asarray(flow[:n, n : 2 * n].toarray(), dtype=np.int32)
    return bool((counts.sum(axis=1, dtype=np.int32) == total).all())
