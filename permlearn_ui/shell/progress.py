"""The row that shows a page's long work, with its one button to stop or continue."""

import time
from collections.abc import Callable, Sequence
from typing import Any
from weakref import WeakSet

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from permlearn_plots.text import for_markdown
from permlearn_plots.views import Derived
from permlearn_plots.views.derived import Worker
from permlearn_ui.shell.store import Result
from permlearn_ui.shell.tasks import POLL_SECONDS, Task
from permlearn_ui.shell.visit import Visit

ASK_ABOVE_SECONDS = 20
_FIRST_PICTURE_SECONDS = 0.4
_AFTER_STOP_SECONDS = 1.0
"""What it takes to draw the results so far is not stopped along with the rest."""
_LEAST_REDRAW_SECONDS = 0.5
_REDRAWING_SHARE = 0.15
"""Of the server's time, for all visitors together."""

_filling: "WeakSet[ProgressRow]" = WeakSet()


class Stopped(Exception):
    """The page cannot go on without work that is paused. The message says why it is."""


class ProgressRow(Worker):
    """The worker of one run of a page. The styles pin its row to the window, and hide it without a bar."""

    def __init__(self, visit: Visit, on_long_wait: Callable[[], object]) -> None:
        self.private, self.memory = False, 0
        """What anything made from the values so far would inherit."""
        self._visit, self._on_long_wait = visit, on_long_wait
        self._row = st.container(horizontal=True, vertical_alignment="center", key="work")
        self._bar: DeltaGenerator | None = None
        self._button = ""
        self._next_update = time.monotonic() + POLL_SECONDS
        self._began = time.thread_time()
        self._stopping, visit.stop_pressed = visit.stop_pressed, False
        self._on_screen: dict[str, Result] = {}
        self._unfinished: list[tuple[Task, int]] = []

    def values(self, wanted: Sequence[Derived[Any]], label: str, partly: bool) -> list[Any]:
        self.private |= any(each.private for each in wanted)
        self.memory = max([self.memory, *(each.memory for each in wanted)])
        task = Task(wanted, label, self._visit)
        due = 0.0 if task.key in self._visit.filling else time.monotonic() + _FIRST_PICTURE_SECONDS
        self._follow(task, lambda: partly and time.monotonic() >= due and bool(task.values()))
        self._keep(task)
        values = task.values()
        if task.needed:
            if not (partly and values):
                raise Stopped(self._describe(task))
            self._unfinished.append((task, _amount(task)))
        return values

    def finish(self) -> bool:
        """After the page is drawn, wait for more of what it drew in part. True if it is to be drawn again."""
        self._visit.on_screen = self._on_screen
        self._visit.filling = {task.key for task, _ in self._unfinished}
        if self._button == "Continue":
            return False
        if not self._unfinished:
            if self._bar:
                self._bar.empty()
            return False
        (task, drawn), start = self._unfinished[0], time.monotonic()
        cost = (time.thread_time() - self._began) / _REDRAWING_SHARE

        def is_due() -> bool:
            waited = time.monotonic() - start
            return waited >= max(_LEAST_REDRAW_SECONDS, cost * len(_filling)) and _amount(task) > drawn

        _filling.add(self)
        try:
            self._follow(task, is_due)
        finally:
            _filling.discard(self)
        self._keep(task)
        return True

    def _keep(self, task: Task) -> None:
        """A store may drop a result that is on screen, such as the first of a long sweep."""
        self._on_screen.update(zip((each.key for each in task.wanted), task.results, strict=False))

    def _follow(self, task: Task, enough: Callable[[], bool]) -> None:
        """Until the task is finished or paused, or has done `enough`."""
        visit, start = self._visit, time.monotonic()
        while task.needed and task.key not in visit.paused and not enough():
            if self._stopping and time.monotonic() > start + _AFTER_STOP_SECONDS:
                visit.paused[task.key] = "stopped"
            elif task.key not in visit.allowed and task.seconds_left > ASK_ABOVE_SECONDS:
                visit.paused[task.key] = "long"
            else:
                if time.monotonic() >= self._next_update and not self._stopping:
                    self._show(task, "Stop")
                task.advance()
        if task.needed and task.key in visit.paused:
            self._stopping = True
            if job := task.job:
                job.hold()
            self._show(task, "Continue")
        elif task.needed and self._stopping:
            visit.paused[task.key] = "stopped"
            self._follow(task, enough)

    def _show(self, task: Task, button: str) -> None:
        """Drawing is also where Streamlit gives up a run whose visitor has moved on."""
        if self._button == "Stop" and button == "Continue":
            st.rerun()  # A run cannot take back a button.
        self._bar = (self._bar or self._row).progress(task.share, for_markdown(self._describe(task)))
        self._next_update = time.monotonic() + POLL_SECONDS
        if not self._button:
            self._button = button
            press = self._visit.stop if button == "Stop" else self._visit.go_on
            kind: Any = "secondary" if button == "Stop" else "primary"
            self._row.button(button, f"work-{button}", on_click=press, args=(task.key,), type=kind, width=96)
            self._on_long_wait()

    def _describe(self, task: Task) -> str:
        total, reason, job = len(task.wanted), self._visit.paused.get(task.key), task.job
        label = task.label if total > 1 or not task.needed else task.needed.label
        share = job.share if job and total == 1 else 0.0
        done = f"{label}: {len(task.results)} of {total}" if total > 1 else f"{label}: {share:.0%}"
        if reason == "stopped":
            return f"{done}, stopped"
        if job and not job.admitted and not reason:
            return f"{done}, waiting for other work to free the server's memory"
        left = task.seconds_left
        if reason:
            return f"{done}. The rest would take about {_duration(max(left, ASK_ABOVE_SECONDS))}"
        return f"{done}, about {_duration(left)} left" if left >= 3 else done


def _amount(task: Task) -> int:
    return len(task.results) if len(task.wanted) > 1 else len(task.job.items if task.job else ())


def _duration(seconds: float) -> str:
    """
    >>> [_duration(seconds) for seconds in (7.4, 43, 200, 9_000)]
    ['7 seconds', '40 seconds', '3 minutes', '2 hours']
    """
    if seconds < 90:
        return f"{round(seconds, 0 if seconds < 20 else -1):.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 5_400 else f"{seconds / 3_600:.0f} hours"
