"""All computing for the dashboard: one thread for each value, however many visitors are waiting for it.

A job runs only while someone keeps asking for it. Left alone it pauses at its next report of progress, and
then ends. So nobody has to cancel anything, whether they press Stop, change a control or close the tab.
"""

import threading
import time
from collections.abc import Iterator, Sequence
from typing import Any

from permlearn_core import InputError
from permlearn_core.pulse import Meter, cpu_seconds
from permlearn_plots.views import Derived
from permlearn_ui.shell.store import Result, Store

MOST_BYTES = 2**30
"""For all jobs together, running or paused. The others wait their turn."""

_LEAST_CLAIM, _MOST_CLAIM = MOST_BYTES // 32, MOST_BYTES * 3 // 4
"""Even the largest job leaves room for some small ones."""
_CHECK_SECONDS = 0.02
_RUN_ON_SECONDS = 0.5
_LINGER_SECONDS = 5
"""Long enough for a busy server to get from one run of a page to the next."""
_HOLD_SECONDS = 600

_lock = threading.RLock()
_jobs: dict[str, "Job"] = {}


class _Ended(BaseException):
    """Unwinds a job that nobody wants, through any handler of errors in the engine."""


class Job:
    """`share` is how far it has come, in `seconds` of processor time, and `items` what it has yielded."""

    def __init__(self, derived: Derived[Any], store: Store) -> None:
        self.key, self.store = derived.key, store
        self.share = self.seconds = 0.0
        self.items: list[Any] = []
        self.result: Result | None = None
        self.admitted = False
        self.over = threading.Event()
        self._claim = min(max(derived.memory, _LEAST_CLAIM), _MOST_CLAIM)
        self._run_until = self._keep_until = self._next_check = 0.0
        self._ending = False
        self._woken = threading.Event()

    def hold(self) -> None:
        """Keep it paused for a visitor who may continue, unless its memory is needed."""
        self._keep_until = time.monotonic() + _HOLD_SECONDS

    def _want(self) -> None:
        now = time.monotonic()
        self._run_until = now + _RUN_ON_SECONDS
        self._keep_until = max(self._keep_until, now + _LINGER_SECONDS)
        self._woken.set()

    def _end(self) -> None:
        self._ending = True
        self._woken.set()

    def _work(self, derived: Derived[Any], inputs: Sequence[Any]) -> None:
        try:
            while not self._admit():
                self._pause_if_unwanted()
                time.sleep(0.05)
            self.result = self._compute(derived, inputs)
        except _Ended:
            pass
        finally:
            with _lock:
                del _jobs[self.key]
            self.over.set()

    def _compute(self, derived: Derived[Any], inputs: Sequence[Any]) -> Result:
        try:
            with Meter(self._check_in):  # The engine's slow loops call it, even where no steps are counted.
                value = derived.compute(inputs, self._report)
                if isinstance(value, Iterator):
                    for item in value:
                        self.items.append(item)
                        self._check_in()
                    value = self.items
            result = Result(value, seconds=cpu_seconds())
        except InputError as error:
            error.__cause__ = error.__context__ = None  # Tracebacks would keep the inputs alive.
            result = Result(error=error.with_traceback(None))
        except Exception as error:  # A fault of ours: shown to those waiting, but not remembered.
            return Result(error=error)
        self.store.put(self.key, result)
        return result

    def _report(self, done: float, total: float, *_: object) -> None:
        self.share = min(done / max(total, 1), 1.0)
        self._check_in()

    def _check_in(self, *_: object) -> None:
        if time.monotonic() >= self._next_check:  # Some work reports thousands of times a second.
            self.seconds = cpu_seconds()
            self._pause_if_unwanted()
            self._next_check = time.monotonic() + _CHECK_SECONDS

    def _pause_if_unwanted(self) -> None:
        while self._ending or time.monotonic() > self._run_until:
            if self._ending or time.monotonic() > self._keep_until:
                raise _Ended
            self._woken.wait(1)
            self._woken.clear()

    def _admit(self) -> bool:
        """Claim memory if there is enough. If not, end the job that has been paused the longest."""
        with _lock:
            others = [job for job in _jobs.values() if job.admitted]
            self.admitted = self._claim + sum(job._claim for job in others) <= MOST_BYTES
            if not self.admitted:
                idle = min(others, key=lambda job: job._run_until)
                if time.monotonic() > idle._run_until + _RUN_ON_SECONDS:
                    idle._end()
            return self.admitted


def ask(derived: Derived[Any], inputs: Sequence[Any], store: Store) -> Job | None:
    """Start the job, or keep it going for half a second more. None if `store` has its result by now."""
    with _lock:
        if job := _jobs.get(derived.key):
            job._want()
        elif not store.get(derived.key):
            job = _jobs[derived.key] = Job(derived, store)
            job._want()
            threading.Thread(target=job._work, args=(derived, inputs), name="job", daemon=True).start()
        return job


def find(key: str) -> Job | None:
    return _jobs.get(key)


def end_all(store: Store) -> list[Job]:
    """End the jobs whose results would go to `store`."""
    with _lock:
        ending = [job for job in _jobs.values() if job.store is store]
    for job in ending:
        job._end()
    return ending
