"""All that the server holds for one visitor, and how it lets go of that."""

import asyncio
import gc
import threading
import time
from dataclasses import dataclass, field
from typing import Any, Literal

import streamlit as st
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import ScriptRunContext, get_script_run_ctx

from permlearn_plots.views import Derived
from permlearn_ui.shell import jobs
from permlearn_ui.shell.store import Result, Store

_MOST_PRIVATE_BYTES = 400 * 2**20
_CHECK_SECONDS = 1.0
_MOST_SECONDS_TO_END = 3.0


@dataclass(eq=False)
class Visit:
    data: dict[str, Derived[Any]] = field(default_factory=dict)
    """The visitor's own, by kind, for every page to offer."""
    intakes: dict[str, Any] = field(default_factory=dict)
    """The files that it was read from."""
    results: Store = field(default_factory=lambda: Store(_MOST_PRIVATE_BYTES))
    on_screen: dict[str, Result] = field(default_factory=dict)
    filling: set[str] = field(default_factory=set)
    """The tasks that the last run drew in part."""
    paused: dict[str, Literal["stopped", "long"]] = field(default_factory=dict)
    allowed: set[str] = field(default_factory=set)
    """The tasks that may take as long as they need."""
    stop_pressed: bool = False
    _dropped_jobs: list[jobs.Job] | None = None

    @classmethod
    def current(cls) -> "Visit":
        if "visit" not in st.session_state:
            st.session_state["visit"] = cls()
            _watch_for_leaving(st.session_state["visit"])
        visit: Visit = st.session_state["visit"]
        return visit

    def stop(self, task: str) -> None:
        """The page may have gone on to another task since the button was drawn, so that is stopped too."""
        self.paused[task], self.stop_pressed = "stopped", True

    def go_on(self, task: str) -> None:
        self.paused.clear()
        self.allowed.add(task)

    def drop_results(self) -> None:
        """Of the visitor's own data, when some of that data goes."""
        self._dropped_jobs = [*(self._dropped_jobs or ()), *jobs.end_all(self.results)]
        self.results, self.on_screen = Store(_MOST_PRIVATE_BYTES), {}

    def forget(self) -> None:
        self.data.clear()
        self.intakes.clear()
        self.drop_results()

    def tidy(self) -> None:
        """When a page is drawn. An idle server never collects garbage by itself, and figures hold cycles."""
        ending, self._dropped_jobs = self._dropped_jobs, None
        if ending is not None:
            if context := get_script_run_ctx(suppress_warning=True):
                _drop_widgets(context, keep=context.shared.widget_ids_this_run.snapshot())
            threading.Thread(target=_collect, args=(threading.current_thread(), ending), daemon=True).start()


def release_uploads() -> None:
    """Streamlit would keep its copy of an upload until the browser deletes it or the session ends."""
    if context := get_script_run_ctx():
        context.uploaded_file_mgr.remove_session_files(context.session_id)


def _drop_widgets(context: ScriptRunContext, keep: frozenset[str]) -> None:
    """Streamlit keeps the callback and the options of every widget that a session has ever drawn."""
    widgets = context.session_state._state._new_widget_state.widget_metadata
    for stale in widgets.keys() - keep:
        del widgets[stale]


def _collect(run: threading.Thread, ending: list[jobs.Job]) -> None:
    """Streamlit holds on to what the last run drew until this `run` has ended."""
    run.join(_MOST_SECONDS_TO_END)
    while ending:
        ending.pop().over.wait()
    if Runtime.exists():  # A file that was offered for download outlasts its button by one sweep.
        Runtime.instance().media_file_mgr.remove_orphaned_files()
    gc.collect()


def _watch_for_leaving(visit: Visit) -> None:
    context = get_script_run_ctx()
    if context and Runtime.exists() and isinstance(stopped := Runtime.instance().stopped, asyncio.Future):
        asyncio.run_coroutine_threadsafe(_see_out(visit, context), stopped.get_loop())


async def _see_out(visit: Visit, context: ScriptRunContext) -> None:
    """Streamlit keeps a lost session for its return, and would then drop it only when another is lost."""
    runtime, last_seen = Runtime.instance(), time.monotonic()
    patience = st.get_option("server.disconnectedSessionTTL") - 2 * _CHECK_SECONDS
    while time.monotonic() < last_seen + patience:
        await asyncio.sleep(_CHECK_SECONDS)
        if runtime.is_active_session(context.session_id):
            last_seen = time.monotonic()
    runtime.close_session(context.session_id)
    # Streamlit's loop holds on to the last session that it served, so that is emptied too.
    context.session_state._state.clear()
    context.fragment_storage.clear()
    _drop_widgets(context, keep=frozenset())
    visit.forget()
    visit.tidy()
