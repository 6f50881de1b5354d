"""A map over independent seeded jobs, with progress and an optional executor."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor
from contextlib import closing
from typing import TypeAlias, TypeVar

from permlearn_core.pulse import awaited

Job = TypeVar("Job")
Result = TypeVar("Result")

Progress: TypeAlias = Callable[[int, int, Result], None]
"""Called with the number of jobs done, the number in all, and the newest result."""


def sweep(
    work: Callable[[Job], Result],
    jobs: Sequence[Job],
    progress: Progress[Result] | None = None,
    executor: Executor | None = None,
) -> list[Result]:
    """The result of every job, in order. If `progress` raises, jobs not yet started are dropped.

    >>> sweep(abs, [-1, 2], progress=print)
    1 2 1
    2 2 2
    [1, 2]
    """
    results: list[Result] = []
    with closing(as_they_come(work, jobs, executor)) as coming:
        for result in coming:
            results.append(result)
            if progress:
                progress(len(results), len(jobs), result)
    return results


def as_they_come(
    work: Callable[[Job], Result], jobs: Sequence[Job], executor: Executor | None = None
) -> Generator[Result, None, None]:
    """The same results, lazily. Closing the generator drops the jobs not yet started."""
    futures = [executor.submit(work, job) for job in jobs] if executor else []
    try:
        yield from map(awaited, futures) if executor else map(work, jobs)
    finally:
        for future in futures:
            future.cancel()
