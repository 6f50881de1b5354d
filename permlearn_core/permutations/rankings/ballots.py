"""Rankings with equal trials merged, in a form that no order of the rows or columns can change."""

from functools import partial

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.choices import ChoiceSets
from permlearn_core.permutations.rankings.series import Places, Rankings, chunks, upside_down
from permlearn_core.pulse import in_background, pulse
from permlearn_core.sharing import lazy

_SLOW_FROM_CELLS = 10**6


class Ballots:
    """The D distinct trials, as `start` and `stop` (D, n), with the `items` in alphabetical order.

    Trial t is ballot `ballot_of[t]`. Each ballot has the `counts` of its trials, the sum of their `weights`
    and the sum of the weights' `squares`. Estimates rest on the weights, and their errors on the squares.
    A trial with fewer than two items compares nothing, and has no weight.
    """

    def __init__(self, rankings: Rankings) -> None:
        columns = sorted(range(rankings.n), key=rankings.items.__getitem__)
        self.n, self.items = rankings.n, tuple(rankings.items[column] for column in columns)
        rows = np.where(rankings.took_part, rankings.stop, np.int16(0)).take(columns, axis=1)
        keys = rows.view(f"V{rows.strides[0]}").ravel()
        distinct = partial(np.unique, keys, return_index=True, return_inverse=True)
        _, first, self.ballot_of = in_background(distinct) if rows.size > _SLOW_FROM_CELLS else distinct()
        self.start, self.stop = (
            edge[first].take(columns, axis=1) for edge in (rankings.start, rankings.stop)
        )
        weights = rankings.weights * (rankings.field_sizes > 1)
        if (weights % 1).any():  # Fractions have no scale of their own, so give them that of the sample.
            weights = weights / weights.max()
            weights *= weights.sum() / (weights @ weights)
        self.counts, self.weights, self.squares = (
            np.bincount(self.ballot_of, values).astype(np.float64)
            for values in (weights > 0, weights, weights**2)
        )

    @lazy
    def from_top(self) -> list[ChoiceSets]:
        """The ballots as choices of the best among those left, a run of ballots at a time."""
        return [ChoiceSets(self.start[rows], self.stop[rows], rows) for rows in chunks(*self.start.shape)]

    @lazy
    def from_bottom(self) -> list[ChoiceSets]:
        """The same as choices of the worst."""
        runs = chunks(*self.start.shape)
        return [ChoiceSets(*upside_down(self.start[rows], self.stop[rows]), rows) for rows in runs]

    @lazy
    def appearances(self) -> Ints:
        """(n,): the trials in which each item met another."""
        seen = [part.by_item(self.counts[part.rows]) for part in self.from_top]
        return np.asarray(np.sum(seen, axis=0), dtype=np.intp)

    def head_to_head(self) -> Floats:
        """(n, n): the weight of the trials in which the row's item came ahead of the column's."""
        size = self.n + 1
        ahead = np.zeros(size * size)
        for part in self.from_top:
            for slot in range(part.depth):
                behind = (part.start[slot + 1 :] > part.start[slot]) * self.weights[part.rows]
                np.add.at(
                    ahead, (part.entrants[slot + 1 :] + part.entrants[slot] * size).ravel(), behind.ravel()
                )
                pulse()
        return ahead.reshape(size, size)[:-1, :-1]


def shuffled(rankings: Rankings, rng: np.random.Generator) -> Ints:
    """(T,): a random order of the trials that does not depend on the order they came in."""
    return rng.permutation(np.lexsort((rankings.weights, Ballots(rankings).ballot_of)))


def check_rankings(rankings: object) -> Rankings:
    if not isinstance(rankings, Rankings):
        raise InputError(
            f"Rankings are needed, not {type(rankings).__name__}. "
            "Make them with read_rankings or Rankings.from_positions."
        )
    return rankings


def leads(start: Places, stop: Places) -> Floats:
    """(T, n): the share of its rivals that an item beat, less the share that beat it; 0 if it was away."""
    field = stop.max(axis=1, keepdims=True)
    return np.asarray((stop > start) * (field - stop - start) / np.maximum(field - 1, 1))
