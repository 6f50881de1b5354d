"""The names of items and places, and the labels of trials."""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias, overload

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError, Positions

if TYPE_CHECKING:
    import pandas as pd

ByName: TypeAlias = ArrayLike | Mapping[Any, float]
"""One number for all, numbers in order, or a mapping or pandas Series from labels to numbers."""

_MOST_LISTED = 12


@dataclass(frozen=True)
class Numbered(Sequence[str]):
    """The labels "1", "2", ..., without storing a million strings."""

    length: int

    def __len__(self) -> int:
        return self.length

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[str, ...]: ...
    def __getitem__(self, index: int | slice) -> str | tuple[str, ...]:
        numbers = range(1, self.length + 1)[index]
        return tuple(map(str, numbers)) if isinstance(numbers, range) else str(numbers)


def item_names(items: Iterable[object] | None, n: int) -> tuple[str, ...]:
    return _distinct(items, n, "item", "Item")


def place_names(places: Iterable[object] | None, m: int) -> tuple[str, ...]:
    return _distinct(places, m, "place", "Position")


def _distinct(given: Iterable[object] | None, count: int, noun: str, default: str) -> tuple[str, ...]:
    if given is None:
        return tuple(f"{default} {number}" for number in range(1, count + 1))
    names = _counted(given, count, f"{noun}s", noun)
    name, times = Counter(names).most_common(1)[0]
    if times > 1:
        raise InputError(f"{noun}s must all differ, but {name!r} is there {times} times.")
    return names


def trial_labels(labels: Iterable[object] | None, trials: int) -> Sequence[str]:
    if labels is None or (isinstance(labels, Numbered) and len(labels) == trials):
        return Numbered(trials)
    return _counted(labels, trials, "labels", "trial")


def _counted(names: Iterable[object], count: int, argument: str, noun: str) -> tuple[str, ...]:
    words = tuple(map(str, names))
    if len(words) != count:
        raise InputError(f"{argument} must hold one name for each {noun}: {count:,}, not {len(words):,}.")
    return words


def listed(names: Sequence[object]) -> str:
    """Some names, for a message.

    >>> listed(["Ann", "Bo", "Cy"])
    "'Ann', 'Bo' and 'Cy'"
    """
    words = [repr(name) for name in names[:_MOST_LISTED]]
    if len(names) > _MOST_LISTED:
        words.append(f"{len(names) - _MOST_LISTED:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def data_frame(
    data: Any, index: Iterable[Hashable], columns: Iterable[Hashable] | None = None
) -> "pd.DataFrame":
    import pandas as pd  # Slow to import, and only `to_frame` needs it.

    labels = index if isinstance(index, range) else list(index)
    return pd.DataFrame(data, index=labels, columns=None if columns is None else list(columns))


@dataclass(frozen=True)
class Axes:
    """The `size` of a matrix and, if it came with any, the `labels` of its rows and of its columns."""

    size: tuple[int, ...]
    labels: tuple[tuple[Hashable, ...], tuple[Hashable, ...]] | None = None

    @classmethod
    def of(cls, matrix: Any, size: tuple[int, ...]) -> "Axes":
        is_frame = hasattr(matrix, "columns") and hasattr(matrix, "index")
        return cls(size, (tuple(matrix.index), tuple(matrix.columns)) if is_frame else None)

    def __str__(self) -> str:
        return f"{self.size[0]:,} x {self.size[1]:,}"

    @property
    def items(self) -> tuple[Hashable, ...]:
        return self.labels[0] if self.labels else item_names(None, self.size[0])

    @property
    def places(self) -> tuple[Hashable, ...]:
        return self.labels[1] if self.labels else place_names(None, self.size[1])

    def frame(self, matrix: ArrayLike) -> "pd.DataFrame":
        return data_frame(matrix, self.items, self.places)

    def assignments(self, places: Ints, **first: ArrayLike) -> "pd.DataFrame":
        """A row for each assignment in `places` (q, n): any `first` columns, then each item's place."""
        labels = np.fromiter(self.places, dtype=object)
        frame = data_frame(labels[places], range(len(places)), self.items)
        for position, (name, values) in enumerate(first.items()):
            frame.insert(position, name, np.asarray(values), allow_duplicates=True)
        return frame

    def lines(self, axis: int, indices: Iterable[int]) -> str | Positions:
        """Some rows (`axis` 0) or columns, for a message: by label if they have any."""
        noun = ("row", "column")[axis]
        if self.labels is None:
            return Positions(noun, indices)
        names = [self.labels[axis][index] for index in indices]
        return f"{noun if len(names) == 1 else noun + 's'} {listed(names)}"

    def in_order(self, values: Any, axis: int, argument: str) -> ArrayLike:
        """A number for each row (`axis` 0) or column. A mapping or Series is matched to them by label."""
        if np.isscalar(values):
            return np.full(self.size[axis], values)
        names = (self.items, self.places)[axis]
        # A Series is taken in order if the matrix has no labels, or if its own are only a count.
        is_counted = hasattr(values, "to_dict") and (
            self.labels is None or (list(values.index) == list(range(len(values))) and 0 not in names)
        )
        if is_counted or not hasattr(values, "items"):
            in_order: ArrayLike = values
            return in_order
        given = dict(values.items())
        if missing := [name for name in names if name not in given]:
            raise InputError(f"{argument} has no number for {listed(missing)}.")
        if unknown := list(given.keys() - set(names)):
            raise InputError(f"{argument} names {listed(unknown)}, but the labels are {listed(names)}.")
        return [given[name] for name in names]


class Labelled:
    """A result about a matrix, whose labels are those of the DataFrame given, or else numbered."""

    axes: Axes

    @property
    def items(self) -> tuple[Hashable, ...]:
        """The labels of the rows."""
        return self.axes.items

    @property
    def places(self) -> tuple[Hashable, ...]:
        """The labels of the columns."""
        return self.axes.places
