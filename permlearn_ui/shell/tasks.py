"""Getting derived values from the stores, or else from jobs."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

from permlearn_plots.player.wire import fingerprint
from permlearn_plots.views import Derived
from permlearn_plots.views.derived import Worker
from permlearn_ui.shell import jobs
from permlearn_ui.shell.store import SHARED, Result, Store
from permlearn_ui.shell.visit import Visit

POLL_SECONDS = 0.2
_LEAST_SECONDS_TO_JUDGE = 1.0


class Task:
    """Some values that a page wants, taken in order, each after its inputs."""

    def __init__(self, wanted: Sequence[Derived[Any]], label: str, visit: Visit) -> None:
        self.wanted, self.label, self._visit = wanted, label, visit
        self.key = fingerprint([each.key for each in wanted])
        self.results: list[Result] = []
        self.needed: Derived[Any] | None = None
        """The value that holds it up: the next that is wanted, or one of that one's inputs."""
        self._at_hand: dict[str, Result] = {}
        self._catch_up()

    @property
    def job(self) -> jobs.Job | None:
        return jobs.find(self.needed.key) if self.needed else None

    def advance(self) -> None:
        """Work until the next value comes, or for a moment."""
        if needed := self.needed:
            inputs = [self._at_hand[each.key].value for each in needed.inputs]
            job = jobs.ask(needed, inputs, self._store(needed))
            if job and job.over.wait(POLL_SECONDS) and job.result:
                self._at_hand[needed.key] = job.result
        self._catch_up()

    def values(self) -> list[Any]:
        """Those that have come, and then any items that the next has yielded."""
        job = self._job_of_the_next()
        items = [list(job.items)] if job and job.items else []
        return [*(result.value for result in self.results), *items]

    @property
    def share(self) -> float:
        job = self._job_of_the_next()
        return (len(self.results) + (job.share if job else 0)) / len(self.wanted)

    @property
    def seconds(self) -> float:
        """Of processor time so far."""
        job = self.job
        return sum(result.seconds for result in self.results) + (job.seconds if job else 0.0)

    @property
    def seconds_left(self) -> float:
        """At the pace so far, in processor time, which other visitors do not affect. 0 until it can tell."""
        job = self.job
        paces = [(self.seconds, self.share), *([(job.seconds, job.share)] if job else [])]
        return max(
            seconds * (1 - done) / done if done and seconds >= _LEAST_SECONDS_TO_JUDGE else 0.0
            for seconds, done in paces
        )

    def _job_of_the_next(self) -> jobs.Job | None:
        return self.job if self.needed and self.needed is self.wanted[len(self.results)] else None

    def _catch_up(self) -> None:
        self.needed = None
        while len(self.results) < len(self.wanted):
            next_wanted = self.wanted[len(self.results)]
            if needed := self._first_needed(next_wanted):
                self.needed = needed
                return
            self.results.append(self._at_hand[next_wanted.key])
            self._at_hand = {}

    def _first_needed(self, derived: Derived[Any]) -> Derived[Any] | None:
        key = derived.key
        result = self._at_hand.get(key) or self._visit.on_screen.get(key) or self._store(derived).get(key)
        if result is None:
            return next(filter(None, map(self._first_needed, derived.inputs)), derived)
        if result.error:
            # Raising a stored error itself would tie this visitor's data to it, through the traceback.
            raise copy(result.error).with_traceback(result.error.__traceback__)
        self._at_hand[key] = result
        return None

    def _store(self, derived: Derived[Any]) -> Store:
        return self._visit.results if derived.private else SHARED


class QuietWorker(Worker):
    """Waits for jobs without showing it. `heartbeat` is called meanwhile, and can raise to give up."""

    def __init__(self, visit: Visit, heartbeat: Callable[[], object] = lambda: None) -> None:
        self._visit, self._heartbeat = visit, heartbeat

    def values(self, wanted: Sequence[Derived[Any]], label: str, partly: bool) -> list[Any]:
        task = Task(wanted, label, self._visit)
        while task.needed:
            self._heartbeat()
            task.advance()
        return task.values()
