"""Logs of probabilities as 64-bit integers, and their (max, +) product.

The lowest bits of a score are left free to name a state, so that the best of several scores also says whose
it was. And sums of integers do not depend on their order, so paths that tie do so exactly.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.pulse import pulse
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.lanes import States

IMPOSSIBLE = -(2**61)
_WORST_PATH = 2**59
_CELLS_AT_ONCE = 90_000
_LINE = 8
"""The numbers in one line of the processor's cache."""


class Scores:
    """A chain's `initial`, `emitting` and `moves`, with as many digits as paths of `steps` allow."""

    def __init__(self, chain: HiddenChain, steps: int) -> None:
        logs, n = chain.logs(), len(chain.initial)
        self._bits, self.state_type = (n - 1).bit_length(), np.min_scalar_type(n)
        self._scratch = lru_cache(2)(_aligned)
        worst = 1 - steps * sum(own[own > -np.inf].min() for own in logs)
        scale = (_WORST_PATH >> self._bits) / worst
        self.initial, self.emitting, self.moves = (
            np.maximum(np.rint(own * scale), IMPOSSIBLE >> self._bits).astype(np.int64) << self._bits
            for own in logs
        )

    def best(self, first: States, second: States, totals: States, names: States) -> None:
        """Writes `(first + second).max(axis=0)` as `totals`, and its lowest bits as `names`."""
        if len(first) * totals.size <= _CELLS_AT_ONCE or len(first) == 1:
            best = np.maximum.reduce(first + second, axis=0, out=totals)
        else:
            # The best so far is kept less `second[k]`, so that one array is changed in place, in the cache.
            best, changes = self._scratch(totals.shape), second[:-1] - second[1:]
            np.add(first[0], changes[0], out=best)
            for scores, change in zip(first[1:], [*changes[1:], second[-1]], strict=True):
                np.maximum(best, scores, out=best)
                best += change
        names[...] = best  # The cast keeps the lowest bits.
        np.bitwise_and(best, -1 << self._bits, out=totals)

    def named(self, names: States) -> States:
        """The states, of some `names` that `best` wrote."""
        return names & ((1 << self._bits) - 1)


def parts(count: int, cells: int) -> Iterator[slice]:
    """Slices of `count` items, each of so many `cells`, that stay in the cache."""
    size = _LINE * math.ceil(count / math.ceil(count * cells / _CELLS_AT_ONCE) / _LINE)
    for first in range(0, count, size):
        pulse()
        yield slice(first, first + size)


def _aligned(shape: tuple[int, ...]) -> Ints:
    """An empty array whose rows each begin a line of the cache."""
    padded = (*shape[:-1], shape[-1] + -shape[-1] % _LINE)
    spare = np.empty(math.prod(padded) + _LINE, dtype=np.int64)
    first = -spare.ctypes.data // spare.itemsize % _LINE
    return spare[first : first - _LINE].reshape(padded)[..., : shape[-1]]
