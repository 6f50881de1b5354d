"""Sequences laid out in lanes, so that one step of a pass advances every lane by a symbol.

A long sequence is cut into many lanes, each of which must start in the state in which the one before it
ends. `Lanes.laps` finds those states cheaply where a model soon forgets its start, as most do.
"""

import math
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Ints
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy

States: TypeAlias = NDArray[Any]
"""The last axis runs over the lanes, since NumPy is slow along short rows."""

LONG = 528
"""Beyond this length, a pass that takes one step for each position spends its time in Python."""

CHECKED = 16
"""Every so many steps, a lap is compared with the one before."""

UNIT = 48
"""The length of a full lane is a multiple of this."""


def compact(codes: NDArray[Any], largest: int) -> NDArray[Any]:
    """A copy in 16 bits, which are quicker to read and to sort, if `largest` fits in them."""
    return codes.astype(np.int16 if largest < 2**15 else np.int32)


@contextmanager
def unbuffered() -> Iterator[None]:
    """Stops NumPy copying rows as long as the lanes are many to broadcast them, which doubles the time."""
    with np.errstate():  # It restores the size of the buffer too.
        np.setbufsize(256)
        yield


class Lanes:
    """Lane b covers `lengths[b]` positions from `begins[b]` of sequence `owners[b]`; the longest come first.

    Lane `later[i]` continues lane `earlier[i]`, and those pairs are in the order of the text. Values for all
    positions are kept step after step: `order` lists the positions so, and `spans[t]` is step t's part.

    >>> lanes = Lanes(np.array([1, 0, 5]), size=3)
    >>> lanes.begins, lanes.order, lanes.earlier, lanes.later
    (array([1, 4, 0]), array([1, 4, 0, 2, 5, 3]), array([0]), array([1]))
    """

    def __init__(self, lengths: Ints, size: int) -> None:
        counts = -(-lengths // size)
        owners = np.repeat(np.arange(len(lengths)), counts)
        within = (np.arange(len(owners)) - (counts.cumsum() - counts)[owners]) * size
        sizes = np.minimum(lengths[owners] - within, size)
        ranking = np.argsort(-sizes, kind="stable")
        lane_of, continuing = np.argsort(ranking), np.flatnonzero(within)
        self.size, self.sequence_lengths = size, lengths
        self.owners, self.lengths = owners[ranking], sizes[ranking]
        self.begins = ((lengths.cumsum() - lengths)[owners] + within)[ranking]
        self.earlier, self.later = lane_of[continuing - 1], lane_of[continuing]
        self.widths: list[int] = (-self.lengths).searchsorted(-np.arange(sizes.max(initial=0))).tolist()
        self.offsets: Ints = np.cumsum([0, *self.widths])
        self.spans = [slice(first, last) for first, last in pairwise(self.offsets.tolist())]

    @classmethod
    def about(cls, count: int, lengths: Ints) -> "Lanes":
        """Cut so as to fill about `count` lanes."""
        return cls(lengths, UNIT * max(math.ceil(lengths.sum() / count / UNIT), 2))

    def __len__(self) -> int:
        return len(self.begins)

    def positions(self, t: int) -> Ints:
        return np.asarray(self.begins[: self.widths[t]] + t)

    def rows(self, codes: Ints) -> list[NDArray[Any]]:
        """The codes of each step."""
        small = compact(codes, codes.max(initial=0))  # They are read in leaps, so must fit the cache.
        return [small.take(self.positions(t)) for t in range(len(self.widths))]

    @lazy
    def order(self) -> Ints:
        return np.concatenate([self.begins[:0], *map(self.positions, range(len(self.widths)))])

    @lazy
    def firsts(self) -> Ints:
        """The lanes that begin a sequence. Each is also the place in `order` of its first position."""
        return np.delete(np.arange(len(self)), self.later)

    @lazy
    def lasts(self) -> Ints:
        """The lanes that end a sequence."""
        return np.delete(np.arange(len(self)), self.earlier)

    @lazy
    def last_places(self) -> Ints:
        """For each of `lasts`, the place in `order` of its last position."""
        return np.asarray(self.offsets[self.lengths[self.lasts] - 1] + self.lasts)

    def lap(self, starts: States, step: Callable[[int, States], States], backward: bool = False) -> States:
        """Take every lane once through `step(t, states)`. Gives the ends of those that another continues."""
        return deque(self._steps(starts, step, backward), maxlen=1)[0][1]

    def laps(
        self,
        starts: States,
        step: Callable[[int, States], States],
        same: Callable[[States, States], bool],
        most: int,
        backward: bool = False,
    ) -> bool:
        """Lap after lap, each lane starting where its neighbour last ended.

        A lap stops as soon as all are in the `same` state as the lap before, since the rest would repeat. So
        only the starts of whole sequences need be right; the others are corrected in place. If it returns
        True, within `most` laps, then the last call for each t had the true states.
        """
        (sources, targets), seen = self.links(backward), dict[int, States]()
        for _ in range(most):
            for t, states in self._steps(starts, step, backward):
                if (t + (not backward)) % CHECKED == 0 and len(sources):
                    if t in seen and same(states, seen[t]):
                        return True
                    seen[t] = states
            if not len(sources) or same(states[..., sources], starts[..., targets]):
                return True
            starts[..., targets] = states[..., sources]
        return False

    def links(self, backward: bool) -> tuple[Ints, Ints]:
        """The lanes whose end starts another, and those others, in the order of reading."""
        return (self.later[::-1], self.earlier[::-1]) if backward else (self.earlier, self.later)

    def _steps(
        self, starts: States, step: Callable[[int, States], States], backward: bool
    ) -> Iterator[tuple[int, States]]:
        states = starts[..., :0]
        for t, width in list(enumerate(self.widths))[:: -1 if backward else 1]:
            if width > states.shape[-1]:
                states = np.concatenate([states, starts[..., states.shape[-1] : width]], axis=-1)
            states = step(t, states[..., :width])
            pulse()
            yield t, states
