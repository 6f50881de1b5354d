"""Training data in pieces short enough to hold out and to process side by side."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.passes.lanes import compact
from permlearn_core.spectral.passes.prefix_tree import PrefixTree
from permlearn_core.spectral.sample import Sample, offsets_of
from permlearn_core.spectral.weights import are_counts, given_weights

_MOST_REPEATED = 2_000_000


@dataclass(frozen=True, eq=False)
class Pieces:
    """Sequences of which only those `ended` (m,) reach a true end; the others were cut.

    >>> pieces = Pieces.whole(Sample.from_sequences(["abcde", ""])).cut(longest=3)
    >>> ["".join(piece) for piece in pieces.sample], pieces.ended.tolist()
    (['abc', 'de', ''], [False, True, True])
    """

    sample: Sample
    ended: Bools

    @classmethod
    def whole(cls, sample: Sample, ended: ArrayLike = True) -> "Pieces":
        return cls(sample, ended_flags(ended, len(sample)))

    @property
    def weights(self) -> Floats:
        return given_weights(self.sample)

    def cuts(self, longest: int) -> Ints:
        """(m,): how many pieces `cut` makes of each."""
        return np.maximum(-(-self.sample.lengths // longest), 1)

    def cut(self, longest: int) -> "Pieces":
        counts, offsets = self.cuts(longest), self.sample.offsets
        firsts = offsets_of(counts)
        within = np.arange(firsts[-1]) - np.repeat(firsts[:-1], counts)
        starts = np.repeat(offsets[:-1], counts) + within * longest
        ended = np.zeros(len(starts), dtype=np.bool_)
        ended[firsts[1:] - 1] = self.ended
        weights = None if self.sample.weights is None else np.repeat(self.sample.weights, counts)
        bounds = np.append(starts, offsets[-1])
        return Pieces(replace(self.sample, offsets=bounds, ids=None, weights=weights, columns={}), ended)

    def __len__(self) -> int:
        return len(self.sample)

    @property
    def events(self) -> int:
        """The number of symbols and true ends."""
        return len(self.sample.codes) + int(self.ended.sum())

    def take(self, indices: Ints) -> "Pieces":
        return Pieces(self.sample.take(indices), self.ended[indices])

    def repeated(self, rng: np.random.Generator, shuffled: bool = True) -> "Pieces":
        """Without weights: each piece as often as its weight says, with fractions rounded at random.

        Weights that would give under one copy each on average, or too large a sample, are rescaled first.
        """
        if self.sample.weights is None:
            return self
        weights = self.weights / min(self.weights[self.weights > 0].mean(), 1)
        most = max(_MOST_REPEATED, self.events + len(self))
        weights = weights * min(most / (weights @ (self.sample.lengths + 1)), 1)
        order = rng.permutation(len(self))
        copies = np.diff(np.floor(np.append(0, weights[order].cumsum()) + rng.random())).astype(np.intp)
        rows = rng.permutation(order.repeat(copies)) if shuffled else np.sort(order.repeat(copies))
        bare = Sample(self.sample.alphabet, self.sample.codes, self.sample.offsets)
        return Pieces(bare, self.ended).take(rows)

    def splittable(self, rng: np.random.Generator) -> "Pieces":
        """Ready to hold some out. Counts stand for separate sequences, so they are `repeated` now; copies for
        a survey weight must stay on one side, so those are left until afterwards.
        """
        return (
            self.repeated(rng, shuffled=False)
            if are_counts(self.sample)
            else self.take(np.flatnonzero(self.weights))
        )

    def head(self, events: int) -> "Pieces":
        """The first pieces, up to about `events` symbols and ends."""
        return self if self.events <= events else self.take(np.arange(len(self) * events // self.events + 1))

    def parts(self, events: int) -> list["Pieces"]:
        """Consecutive runs of about `events` symbols and ends."""
        count = min(max(round(self.events / events), 1), len(self))
        return (
            [self.take(own) for own in np.array_split(np.arange(len(self)), count)] if count > 1 else [self]
        )

    @cached_property
    def tree(self) -> PrefixTree:
        return PrefixTree.build(
            self.sample.codes.astype(np.intp), self.sample.lengths, self.ended, self.weights
        )

    @property
    def closed(self) -> tuple[NDArray[Any], Ints]:
        """The codes, with the size of the alphabet after each piece that ended, and the lengths."""
        sample = self.sample
        codes = np.insert(
            compact(sample.codes, len(sample.alphabet)), sample.offsets[1:][self.ended], len(sample.alphabet)
        )
        return codes, sample.lengths + self.ended

    @cached_property
    def marked(self) -> Sample:
        """As `Sample.with_markers`, with no `END` at a cut."""
        marked = self.sample.with_markers()
        codes = np.delete(marked.codes, marked.offsets[1:][~self.ended] - 1)
        return replace(marked, codes=codes, offsets=offsets_of(marked.lengths - ~self.ended))


def ended_flags(ended: ArrayLike, count: int) -> Bools:
    flags = np.asarray(ended)
    if flags.dtype != np.bool_ or flags.shape not in ((), (count,)):
        raise InputError(f"ended must be True, False, or one of those for each of the {count:,} sequences.")
    return np.broadcast_to(flags, count)
