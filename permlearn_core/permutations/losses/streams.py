"""Where losses come from: a stream fixed beforehand, or an adversary that reacts."""

import operator
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import real_array
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.comparators import Comparator, best_fixed, best_losses_so_far
from permlearn_core.permutations.limits import check_items, check_size
from permlearn_core.permutations.matrices import cost_of, in_unit_range
from permlearn_core.permutations.names import ByName, item_names, place_names, trial_labels
from permlearn_core.permutations.shapes import Shape
from permlearn_core.progress import Report
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy, read_only

if TYPE_CHECKING:
    from permlearn_core.permutations.rankings.series import Rankings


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


class ShapedSeries(Series):
    """Trials about the assignments of a `shape`. A number of items in its place means their permutations."""

    rankings: "Rankings | None" = None
    """Those that the losses were made from, if any were."""

    def __init__(
        self,
        n: int | Shape,
        trials: int,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
    ) -> None:
        self.shape = n if isinstance(n, Shape) else Shape(item_names(items, check_items(n)))
        check_size(max(self.shape.size), trials)
        super().__init__(self.shape.n, trials, self.shape.items, labels)

    def __repr__(self) -> str:
        places = "" if self.shape.is_square else f", {self.shape.m:,} places"
        return f"{super().__repr__().removesuffix('>')}{places}>"

    @property
    def places(self) -> tuple[str, ...]:
        return self.shape.places


class Losses(ShapedSeries, ABC):
    """Loss matrices that do not depend on the learner. `losses[t]` is (n, m), made when asked for.

    >>> losses = Losses.from_array([[[0, 1], [1, 0]], [[1, 0.5], [0, 0]]])
    >>> len(losses), losses.total().tolist(), losses.best_loss()
    (2, [[1.0, 1.5], [1.0, 0.0]], 1.0)
    """

    @staticmethod
    def from_array(
        array: ArrayLike,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        *,
        places: Iterable[object] | None = None,
        capacities: ByName | None = None,
        forbidden: ArrayLike | Iterable[tuple[object, object]] | None = None,
    ) -> "Losses":
        """From a (T, n, m) array with entries in [0, 1], indexed by trial, item and place.

        `capacities` and `forbidden` are as for `Shape`. A forbidden pair's losses are ignored, and may be
        NaN. With fewer seats than items, being left out is a last place, which costs nothing.

        >>> Losses.from_array([[[0.2], [0.1], [0.9]]], places=["Shown"]).best_permutation().tolist()
        [1, 0, 1]
        """
        if isinstance(array, np.ndarray) and array.ndim == 3:
            check_size(max(array.shape[1:]), len(array))
        values = real_array(array, "The array of losses", 3, allow_nan=True)
        _, n, m = values.shape
        names = m if places is None else place_names(places, m)
        return _Stored(values, Shape(item_names(items, check_items(n)), names, capacities, forbidden), labels)

    @abstractmethod
    def _matrix(self, t: int) -> Floats: ...

    def _sum(self) -> Floats:
        return sum(self, np.zeros(self.shape.size))

    def __getitem__(self, t: int) -> Floats:
        return self._matrix(range(len(self))[operator.index(t)])

    def __iter__(self) -> Iterator[Floats]:
        for t in range(len(self)):
            yield self._matrix(t)
            pulse()

    def total(self) -> Floats:
        """(n, m): the sum over all trials."""
        return self._total

    def best_permutation(self) -> Ints:
        """(n,): the fixed permutation, or assignment, with the least total loss."""
        return self._best_permutation

    def best_loss(self, comparator: Comparator = "permutation") -> float:
        """L_best: the total loss of the best fixed permutation, or mapping."""
        if comparator == "permutation":
            return cost_of(self.best_permutation(), self.total())
        return cost_of(best_fixed(self.total(), comparator, self.shape), self.total())

    def best_losses(self, comparator: Comparator = "permutation", progress: Report | None = None) -> Floats:
        """(T,): L_best of the trials so far, after each trial. Learners that race share this work."""
        if comparator not in self._best_losses:
            best = best_losses_so_far(self, len(self), comparator, self.shape, progress)
            self._best_losses[comparator] = read_only(best)
        return self._best_losses[comparator]

    @lazy
    def _total(self) -> Floats:
        return self._sum()

    @lazy
    def _best_permutation(self) -> Ints:
        return best_fixed(self.total(), "permutation", self.shape)

    @lazy
    def _best_losses(self) -> dict[Comparator, Floats]:
        return {}


class _Stored(Losses):
    def __init__(self, array: Floats, shape: Shape, labels: Iterable[object] | None) -> None:
        super().__init__(shape, len(array), labels=labels)
        # A run rebuilds its trials from this copy, so later edits to the caller's array cannot reach them.
        kept = np.zeros((len(array), *shape.size))
        kept[:, :, : array.shape[2]] = array
        if shape.forbidden is not None:
            kept[:, shape.forbidden] = 0.0
        self._array = read_only(in_unit_range(kept, "The array of losses"))

    def __repr__(self) -> str:
        return super().__repr__().replace(type(self).__name__, "Losses")

    def _matrix(self, t: int) -> Floats:
        matrix: Floats = self._array[t]
        return matrix


class Adversary(ShapedSeries, ABC):
    """Chooses each loss after seeing the learner's expected matrix, though not its draw.

    The game plays a deep copy and replays from further copies, so `respond` may keep state but must be
    deterministic given that state.
    """

    @abstractmethod
    def respond(self, expected: Floats) -> Floats:
        """The next loss matrix (n, m), with entries in [0, 1]."""


Source: TypeAlias = Losses | Adversary


def as_source(source: Source | ArrayLike) -> Source:
    if isinstance(source, Losses | Adversary):
        return source
    if isinstance(source, Series):
        raise InputError('Rankings become losses through a motif: pass rankings.losses("distance").')
    return Losses.from_array(source)
