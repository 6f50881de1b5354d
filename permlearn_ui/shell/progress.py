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
_WORK_A_REDRAW = 10
"""A page is drawn again only after this many times as much work as that takes, for each visitor waiting."""
_USUAL_DRAWING_SECONDS = 0.03
_UPDATES_A_SECOND = 25
"""Of all the bars together."""

_waiting: "WeakSet[ProgressRow]" = WeakSet()


class Stopped(Exception):
    """The page cannot go on without work that is paused. The message says why it is."""


class ProgressRow(Worker):
    """The worker of one run of a page. The styles pin its row to the window, and hide it without a bar."""

    def __init__(self, visit: Visit, on_long_wait: Callable[[], object]) -> None:
        self.private, self.memory = False, 0
        """What anything made from the values so far would inherit."""
        self._visit, self._on_long_wait = visit, on_long_wait
        self._row = st.container(horizontal=True, vertical_alignment="center", key="work")
        self._crowd = 1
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
        is_due = self._when_worth_drawing(task, _FIRST_PICTURE_SECONDS, _USUAL_DRAWING_SECONDS, 0.0)
        filling = task.key in self._visit.filling
        self._follow(task, lambda: partly and (filling or is_due()) and bool(task.values()))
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
        task, drawn = self._unfinished[0]
        cost = time.thread_time() - self._began
        is_due = self._when_worth_drawing(task, _LEAST_REDRAW_SECONDS, cost, task.seconds)
        self._follow(task, lambda: is_due() and _amount(task) > drawn)
        self._keep(task)
        return True

    def _when_worth_drawing(self, task: Task, wait: float, cost: float, before: float) -> Callable[[], bool]:
        """After `wait`, and enough work beyond the seconds `before` to be worth a drawing's `cost`."""
        due = time.monotonic() + wait
        return lambda: (
            time.monotonic() >= due and task.seconds - before >= _WORK_A_REDRAW * cost * self._crowd
        )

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
                self._wait_a_moment(task)
        if task.needed and task.key in visit.paused:
            self._stopping = True
            if job := task.job:
                job.hold()
            self._show(task, "Continue")
        elif task.needed and self._stopping:
            visit.paused[task.key] = "stopped"
            self._follow(task, enough)

    def _wait_a_moment(self, task: Task) -> None:
        heartbeat()
        if time.monotonic() >= self._next_update and not self._stopping:
            self._show(task, "Stop")
        _waiting.add(self)
        try:
            task.advance()
        finally:
            self._crowd = max(self._crowd, len(_waiting))
            _waiting.discard(self)

    def _show(self, task: Task, button: str) -> None:
        if self._button == "Stop" and button == "Continue":
            st.rerun()  # A run cannot take back a button.
        self._bar = (self._bar or self._row).progress(task.share, for_markdown(self._describe(task)))
        self._next_update = time.monotonic() + max(POLL_SECONDS, self._crowd / _UPDATES_A_SECOND)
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


def heartbeat() -> None:
    """Reading the session's state is one of the places where Streamlit gives up a run that was overtaken."""
    st.session_state.get("visit")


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
