"""Where losses come from: a stream fixed beforehand, or an adversary that reacts."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import real_array
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.comparators import Comparator, best_fixed, best_losses_so_far
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.matrices import cost_of, in_unit_range, square
from permlearn_core.permutations.names import item_names, trial_labels
from permlearn_core.progress import Report, reported
from permlearn_core.sharing import lazy, read_only


class Series:
    """A number of trials about `n` named `items`, with a label for each trial in `labels`."""

    def __init__(
        self,
        n: int,
        trials: int,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
    ) -> None:
        self.n, trials = check_size(n, trials)
        self.items = item_names(items, self.n)
        self.labels = trial_labels(labels, trials)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {len(self):,} trials, {self.n:,} items>"


class Losses(Series, ABC):
    """Loss matrices that do not depend on the learner. `losses[t]` is (n, n), made when asked for.

    >>> losses = Losses.from_array([[[0, 1], [1, 0]], [[1, 0.5], [0, 0]]])
    >>> len(losses), losses.total().tolist(), losses.best_loss()
    (2, [[1.0, 1.5], [1.0, 0.0]], 1.0)
    """

    @staticmethod
    def from_array(
        array: ArrayLike, items: Iterable[object] | None = None, labels: Iterable[object] | None = None
    ) -> "Losses":
        """From a (T, n, n) array with entries in [0, 1], indexed by trial, item and position."""
        if isinstance(array, np.ndarray) and array.ndim == 3:
            check_size(array.shape[1], len(array))
        return _Stored(real_array(array, "The array of losses", 3), items, labels)

    @abstractmethod
    def _matrix(self, t: int) -> Floats: ...

    def _sum(self) -> Floats:
        return sum(self, np.zeros((self.n, self.n)))

    def __getitem__(self, t: int) -> Floats:
        return self._matrix(range(len(self))[operator.index(t)])

    def __iter__(self) -> Iterator[Floats]:
        return map(self._matrix, range(len(self)))

    def total(self) -> Floats:
        """(n, n): the sum over all trials."""
        return self._total

    def best_permutation(self) -> Ints:
        """(n,): the fixed permutation with the least total loss."""
        return self._best_permutation

    def best_loss(self, comparator: Comparator = "permutation") -> float:
        """L_best: the total loss of the best fixed permutation, or mapping."""
        best = (
            self.best_permutation() if comparator == "permutation" else best_fixed(self.total(), comparator)
        )
        return cost_of(best, self.total())

    def best_losses(self, comparator: Comparator = "permutation", progress: Report | None = None) -> Floats:
        """(T,): L_best of the trials so far, after each trial. Learners that race share this work."""
        if comparator not in self._best_losses:
            losses = reported(self, len(self), progress)
            self._best_losses[comparator] = read_only(best_losses_so_far(losses, comparator))
        return self._best_losses[comparator]

    @lazy
    def _total(self) -> Floats:
        return self._sum()

    @lazy
    def _best_permutation(self) -> Ints:
        return best_fixed(self.total(), "permutation")

    @lazy
    def _best_losses(self) -> dict[Comparator, Floats]:
        return {}


class _Stored(Losses):
    def __init__(
        self, array: Floats, items: Iterable[object] | None, labels: Iterable[object] | None
    ) -> None:
        super().__init__(array.shape[1], len(array), items, labels)
        square(array[0], "Each loss matrix")
        # A run rebuilds its trials from these, so later edits to the caller's array must not reach them.
        self._array = read_only(in_unit_range(array, "The array of losses").copy())

    def _matrix(self, t: int) -> Floats:
        matrix: Floats = self._array[t]
        return matrix


class Adversary(Series, ABC):
    """Chooses each loss after seeing the learner's expected matrix, though not its draw.

    The game plays a deep copy and replays from further copies, so `respond` may keep state but must be
    deterministic given that state.
    """

    @abstractmethod
    def respond(self, expected: Floats) -> Floats:
        """The next loss matrix (n, n), with entries in [0, 1]."""


Source: TypeAlias = Losses | Adversary


def as_source(source: Source | ArrayLike) -> Source:
    if isinstance(source, Losses | Adversary):
        return source
    if isinstance(source, Series):
        raise InputError('Rankings become losses through a motif: pass rankings.losses("distance").')
    return Losses.from_array(source)
