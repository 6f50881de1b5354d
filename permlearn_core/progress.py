"""Telling a caller how far some work has come."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

Step = TypeVar("Step")

Report: TypeAlias = Callable[[int, int], object]
"""Called with the steps done and the steps in all. Raising from it stops the work."""


def reported(steps: Iterable[Step], total: int, progress: Report | None) -> Iterator[Step]:
    """The same steps, each reported once the caller has dealt with it.

    >>> list(reported("ab", 2, print))
    1 2
    2 2
    ['a', 'b']
    """
    for done, step in enumerate(steps, 1):
        yield step
        if progress:
            progress(done, total)


def part_of(progress: Report | None, index: int, parts: int) -> Report | None:
    """Reports on one of some equal parts of the work, as reports on the whole."""
    return progress and (lambda done, total: progress(index * total + done, parts * total))
