"""Progress from inside one long step, so that work can be stopped between the steps that it counts.

Work that counts steps opens a `Meter`. Any slow loop below it calls `pulse()`, which repeats the meter's last
report when one is due. So a solver needs no `progress` argument, and neither does a user's learner.
"""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import ContextVar
from itertools import islice
from typing import Self, TypeVar

from permlearn_core.progress import Report

Result = TypeVar("Result")

_INTERVAL = 0.1
_open_meter: ContextVar["Meter | None"] = ContextVar("open_meter", default=None)
_waited_for = threading.local()


class Meter:
    """Reports each step to `progress`. Without one, its steps are pulses of the meter that it runs under.

    >>> with Meter(print, total=2) as meter:
    ...     meter.advance()
    1 2
    """

    def __init__(self, progress: Report | None, total: int = 1) -> None:
        self._progress, self._done, self._total = progress, 0, total
        self.due = time.monotonic() + _INTERVAL

    def __enter__(self) -> Self:
        self._token = _open_meter.set(self if self._progress else _open_meter.get())
        return self

    def __exit__(self, *failure: object) -> None:
        _open_meter.reset(self._token)

    def advance(self) -> None:
        self._done += 1
        self.report()

    def update(self, done: int, total: int) -> None:
        """Take over the count of some inner work, so that pulses after it repeat where it got to."""
        self._done, self._total = done, total
        self.report()

    def report(self) -> None:
        if self._progress is None:
            pulse()
        else:
            self.due = time.monotonic() + _INTERVAL
            self._progress(self._done, self._total)


def pulse() -> None:
    """Repeat the open meter's last report, if it is a tenth of a second old. Raises what `progress` does."""
    if (meter := _open_meter.get()) and time.monotonic() >= meter.due:
        meter.report()


def metered(results: Iterator[Result], total: int, progress: Report | None) -> Iterator[Result]:
    """The same lazy results, with a meter that counts them, and that is open only while one is worked out."""
    meter = Meter(progress, total)
    while True:
        with meter:
            made = list(islice(results, 1))
        if not made:
            return
        yield made[0]
        meter.advance()


def awaited(future: "Future[Result]") -> Result:
    """The future's result, with pulses until it comes."""
    while not wait([future], _INTERVAL).done:
        pulse()
    return future.result()


def in_background(call: Callable[[], Result]) -> Result:
    """Pulse during one long library call. If the work is stopped, the call ends unheeded in its thread."""
    if _open_meter.get() is None:
        return call()
    pool = ThreadPoolExecutor(1)
    future = pool.submit(lambda: (call(), time.thread_time()))
    pool.shutdown(wait=False)
    result, seconds = awaited(future)
    count_seconds(seconds)
    return result


def count_seconds(seconds: float) -> None:
    """Count processor time that another thread or process spent for this thread."""
    _waited_for.seconds = getattr(_waited_for, "seconds", 0.0) + seconds


def cpu_seconds() -> float:
    """This thread's processor time, with what others have spent for it."""
    return time.thread_time() + getattr(_waited_for, "seconds", 0.0)
