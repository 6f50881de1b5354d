"""One pass over the pairs that some trials parted, for both the score and the learning."""

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.permutations.rankings.series import Places

BINS = 10

_PAIRS_IN_CACHE, _FEWEST_ROWS = 2**15, 8
_EQUAL_WITHIN = 1e-9


class Pairs:
    """Sums over each winner and loser among (b, M) entrants, which come best first.

    By entrant (b, M): `surprises` are the pairs won less those expected, and `doubts` the variance of that.
    `pulls` (b, M, f) sums the `features` of those that it beat, each times the variance of their pair.
    By trial (b,): the pairs `parted`, and those called `wrong` by the strengths or `stale` by the `latest`
    results. `calibration` is as in `TrackRecord`, and counts the trials by their `weights` (b,).
    """

    def __init__(
        self,
        places: Places,
        present: Bools,
        strengths: Floats,
        latest: Floats,
        features: Floats,
        weights: Floats,
    ) -> None:
        self.surprises, self.doubts = np.zeros((2, *places.shape))
        self.pulls = np.zeros_like(features)
        self.parted, self.wrong, self.stale = np.zeros((3, len(places)))
        self.calibration = np.zeros((3, BINS))
        # Only the first entrants beat anyone, which on a short ballot of many items is few.
        last = places.max(axis=1, where=present, initial=0, keepdims=True)
        winners = int((places < last).sum(axis=1).max())
        worths, ones = np.exp(strengths), np.ones(places.shape[1])
        step = max(_PAIRS_IN_CACHE // places.size, _FEWEST_ROWS)
        for first in range(0, winners, step):
            own, below = slice(first, min(first + step, winners)), slice(first, None)
            won = (places[:, own, None] < places[:, None, below]) & present[:, None, below]
            upsets = worths[:, None, below] / (worths[:, own, None] + worths[:, None, below])
            upsets *= won
            links = upsets * (1 - upsets)
            # NumPy sums slowly along short rows, so products with ones stand in for that.
            self.surprises[:, own] += upsets @ ones[below]
            self.surprises[:, below] -= ones[own] @ upsets
            self.doubts[:, own] += links @ ones[below]
            self.doubts[:, below] += ones[own] @ links
            self.pulls[:, own] = links @ features[:, below]
            ahead, behind = latest[:, own, None], latest[:, None, below]
            self.stale += (_count(won & (ahead < behind)) + _count(won & (ahead <= behind))) / 2
            self._score(upsets, won, weights)

    def _score(self, upsets: Floats, won: Bools, weights: Floats) -> None:
        """`upsets` has the chance that each winner would lose."""
        parted = _count(won)
        clear, even_too = (_count(upsets > 0.5 + margin) for margin in (_EQUAL_WITHIN, -_EQUAL_WITHIN))
        self.parted += parted
        self.wrong += (clear + even_too) / 2
        # The favourites' wins fall in the first half of the bins, the surest first, and their losses after.
        chances, each = upsets[won], weights.repeat(parted)
        bins = ((chances - _EQUAL_WITHIN) * (2 * BINS)).astype(np.intp)
        pairs, sums = (np.bincount(bins, own, 2 * BINS) for own in (each, each * chances))
        wins = pairs[:BINS][::-1]
        self.calibration += [wins + pairs[BINS:], wins - sums[:BINS][::-1] + sums[BINS:], wins]
        self.calibration[2, 0] -= weights @ (even_too - clear) / 2


def _count(marks: Bools) -> Ints:
    """(b,): how many of the `marks` (b, k, M) are set. Counting them eight at a time is quicker."""
    packed = np.packbits(marks.reshape(len(marks), -1), axis=1)
    return np.asarray(np.bitwise_count(packed).sum(axis=1, dtype=np.intp))
