"""The few permutations that hold most of a learner's weight, followed through a whole run."""

from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.birkhoff.decomposition import peel_as_given
from permlearn_core.permutations.game.runs import Run
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

_MOST_TRIALS, _LEAST_TRIALS = 120, 12
_MOST_CELLS_KEPT = 300_000
_CANDIDATES = 12
_LEAST_WEIGHT = 1e-4


@dataclass(frozen=True, eq=False, repr=False)
class LeadingTerms:
    """`weights` (s, k) of `permutations` (k, n) in the matrix before each of `trials` (s,), from 0."""

    permutations: Ints
    trials: Ints
    weights: Floats
    capacities: Ints

    def __repr__(self) -> str:
        return f"<LeadingTerms: {len(self.permutations)} terms, at {len(self.trials):,} trials>"

    def weights_in(self, matrix: Floats) -> Floats:
        """(k,): their weights in the matrix (n, m) of any trial."""
        left = np.array([matrix])
        return np.array([_take(left, each, self.capacities)[0] for each in self.permutations])


def leading_terms(run: Run, count: int = 6, progress: Report | None = None) -> LeadingTerms:
    """Up to `count` permutations, and their weights in a decomposition of W at evenly spaced trials.

    Peeling each W afresh finds other permutations in almost every trial. Here the same ones are always
    peeled first, in the same order, so their weights change as smoothly as W does. Each is the one that takes
    most weight over the run, among the heaviest terms of what is left at a dozen trials.

    >>> from permlearn_core.permutations import PermELearn, noisy_rankings, play
    >>> run = play(PermELearn(4, eta=1), noisy_rankings(4, 50, noise=0, seed=0).losses("distance"))
    >>> terms = leading_terms(run)
    >>> bool((terms.permutations[0] == run.best_permutation).all()), terms.weights[[0, -1], 0].round(2)
    (True, array([0.25, 1.  ]))
    """
    if run.comparator != "permutation":
        raise InputError("A learner of mappings has no mixture of permutations to follow.")
    seats, count = run.shape.capacities, whole_number(count, "count", 1)
    affordable = np.clip(_MOST_CELLS_KEPT // (run.n * len(seats)), _LEAST_TRIALS, _MOST_TRIALS)
    trials = _spread(len(run), int(affordable))
    chosen, weights = [], []
    with Meter(progress, len(trials) + count) as meter:
        left = np.empty((len(trials), *run.shape.size))
        for kept, matrix in zip(left, run.weights_at(trials.tolist()), strict=True):
            kept[:] = matrix
            meter.advance()
        for _ in range(count):
            candidates = [
                term.permutation
                for matrix in left[_spread(len(left), _CANDIDATES)]
                if (scale := matrix[0].sum()) > _LEAST_WEIGHT
                and (term := next(peel_as_given(matrix, scale, capacities=seats), None))
            ]
            if not candidates:
                break
            chosen.append(max(candidates, key=lambda each: float(_room(left, each, seats).sum())))
            weights.append(_take(left, chosen[-1], seats))
            meter.advance()
    return LeadingTerms(np.array(chosen), trials, np.transpose(weights), seats)


def _spread(count: int, most: int) -> Ints:
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def _room(left: Floats, places: Ints, seats: Ints) -> Floats:
    """(s,): the most of an assignment that each matrix in `left` (s, n, m) can give up and stay a mixture."""
    room = left[:, np.arange(len(places)), places].min(axis=1)
    empty = seats - np.bincount(places, minlength=len(seats))
    if empty.any():
        spare = seats * left[:, 0].sum(axis=1, keepdims=True) - left.sum(axis=1)
        room = np.minimum(room, (spare[:, empty > 0] / empty[empty > 0]).min(axis=1))
    return np.asarray(room.clip(min=0))


def _take(left: Floats, places: Ints, seats: Ints) -> Floats:
    weights = _room(left, places, seats)
    left[:, np.arange(len(places)), places] -= weights[:, None]
    return weights
