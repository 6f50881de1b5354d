"""The names of items and the labels of trials."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import overload

from permlearn_core.errors import InputError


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
    if items is None:
        return tuple(f"Item {number}" for number in range(1, n + 1))
    names = _counted(items, n, "items", "item")
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"items must all differ, but {name!r} is there {count} times.")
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
