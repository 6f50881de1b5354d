"""Long sequences cut into stretches, which are worked on side by side.

A stretch starts in the state in which the one before it ends. `relay` finds those states without going
through the stretches one by one, because most models soon forget where they started.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Bools, Ints

States: TypeAlias = NDArray[Any]

LONG = 512
"""Beyond this length, a pass that takes one step for each position spends its time in Python."""

_SIDE_BY_SIDE = 400
_LEAST_APART = 4


@dataclass(frozen=True, eq=False)
class Stretches:
    """Stretch p covers `lengths[p]` positions from `begins[p]`, and is number `places[p]` of sequence
    `owners[p]`. An empty sequence has none.

    >>> Stretches.of(np.array([5, 0, 1]), size=3).begins
    array([0, 3, 5])
    """

    begins: Ints
    lengths: Ints
    owners: Ints
    places: Ints

    @classmethod
    def of(cls, lengths: Ints, size: int) -> "Stretches":
        counts = -(-lengths // size)
        owners = np.repeat(np.arange(len(lengths)), counts)
        places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]
        begins = (lengths.cumsum() - lengths)[owners] + places * size
        return cls(begins, np.minimum(lengths[owners] - places * size, size), owners, places)

    def __len__(self) -> int:
        return len(self.begins)

    @property
    def apart(self) -> int:
        """How many stretches lie between two runners of a relay."""
        return max(len(self) // _SIDE_BY_SIDE, _LEAST_APART)

    def restarted(self, every: int) -> "Stretches":
        """As if a new sequence began at every so many stretches."""
        places = self.places % every
        return replace(self, places=places, owners=np.cumsum(places == 0) - 1)

    def batches(self, chosen: Ints, most: int) -> list[Ints]:
        """The places in `chosen`, with the longest stretches first, up to `most` at a time."""
        order = np.argsort(-self.lengths[chosen], kind="stable")
        return np.array_split(order, -(-len(order) // most))

    def columns(self, chosen: Ints) -> Iterator[Ints]:
        """The first position of each, then the second... With the longest first, they drop off the end."""
        begins, lengths = self.begins[chosen], self.lengths[chosen]
        alive = (-lengths).searchsorted(-np.arange(lengths[0])).tolist()
        return (begins[:count] + step for step, count in enumerate(alive))


def relay(
    stretches: Stretches,
    starts: States,
    run: Callable[[Ints, States], States],
    same: Callable[[States, States], Bools],
    width: int = 1_000,
    most_passes: float = 3,
    finish: bool = False,
    guessing: bool = True,
) -> bool:
    """Correct `starts`, a row for each stretch, until each is where `run` takes the one before.

    A sequence's first row must be right, and the others are guesses. Runners set off from several guesses at
    once. Each carries on over the next one's ground, until it arrives in the `same` state as that one did. So
    the last call of `run(stretches, their starts)` for each stretch is from its true start.

    After the work of `most_passes` it gives up and returns False, or with `finish` goes on in single file.
    Without `guessing`, runners set off from the first rows alone.
    """
    waiting = (stretches.places % stretches.apart if guessing else stretches.places) == 0
    known = np.zeros(len(stretches), dtype=np.bool_)
    has_next = np.append(stretches.places[1:] > 0, False)
    allowed = most_passes * len(stretches)
    while len(running := np.flatnonzero(waiting)):
        if allowed < 0 and not finish:
            return False
        if allowed < 0:
            running = running[np.diff(stretches.owners[running], prepend=-1) > 0]
        allowed -= len(running)
        waiting[running], known[running] = False, True
        ends = np.empty_like(starts[running])
        for batch in stretches.batches(running, width):
            ends[batch] = run(running[batch], starts[running[batch]])
        following, ends = running[has_next[running]] + 1, ends[has_next[running]]
        changed = ~(known[following] & same(ends, starts[following]))
        starts[following[changed]], waiting[following[changed]] = ends[changed], True
    return True
