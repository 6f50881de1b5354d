"""Computing for a page: a cache bounded in bytes, progress bars, and results that fill in."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from types import FunctionType, ModuleType
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
import streamlit as st
from cachetools import LRUCache

Result = TypeVar("Result")
Report: TypeAlias = Callable[..., None]
"""Takes the work done and the work in all, like the engine's `progress` callbacks."""

_SHARED_BYTES = 600 * 2**20
_PRIVATE_BYTES = 400 * 2**20
_QUIET_SECONDS = 0.3
_SLICE_SECONDS = 0.5


def size_of(root: object) -> int:
    """Roughly the bytes that `root` keeps alive."""
    seen: set[int] = set()
    pending, total = [root], 0
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | ModuleType):
            continue
        seen.add(id(item))
        total += sys.getsizeof(item)
        if isinstance(item, np.ndarray):
            pending.append(item.base)
        elif isinstance(item, FunctionType):
            pending.append(item.__closure__)  # Not its globals, which lead to the whole program.
        else:
            pending.extend(gc.get_referents(item))
    return total


class _Store:
    def __init__(self, most_bytes: int) -> None:
        self._entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(most_bytes, lambda entry: entry[1])
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> tuple[Any, int] | None:
        with self._lock:
            return self._entries.get(key)

    def put(self, key: Hashable, value: object) -> None:
        # An outsize result displaces everything else rather than being computed on every run.
        size = min(size_of(value), int(self._entries.maxsize))
        with self._lock:
            self._entries[key] = (value, size)


_shared = _Store(_SHARED_BYTES)


def _store(private: bool) -> _Store:
    if not private:
        return _shared
    store: _Store = st.session_state.setdefault("private_results", _Store(_PRIVATE_BYTES))
    return store


@contextmanager
def progress_bar(label: str) -> Iterator[Report]:
    """It shows only if the work takes long, but always holds its place, lest what follows be remounted."""
    bar, next_update = st.empty(), time.monotonic() + _QUIET_SECONDS
    shown = False

    def report(done: float, total: float, *_: object) -> None:
        nonlocal next_update, shown
        if time.monotonic() >= next_update:
            # This call is also where Streamlit abandons the run if a control has moved.
            bar.progress(min(done / total, 1.0), f"{label}: {done / total:.0%}")
            next_update, shown = time.monotonic() + _QUIET_SECONDS, True

    yield report
    if shown:
        bar.empty()


def cached(
    key: Hashable, compute: Callable[[Report], Result], label: str = "Computing", *, private: bool = False
) -> Result:
    """`compute(report)`, once for each key; a progress bar shows if it takes long.

    The key must hold everything that the result depends on. Results are shared between visitors and must
    not be changed; pass `private=True` for anything made from a visitor's own data.
    """
    store = _store(private)
    with progress_bar(label) as report:
        if entry := store.get(key):
            known: Result = entry[0]
            return known
        result = compute(report)
        store.put(key, result)
    return result


@dataclass
class _Partial(Generic[Result]):
    source: Iterator[Result] | None = None
    results: list[Result] = field(default_factory=list)
    finished: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    def advance(self, produce: Callable[[], Iterable[Result]]) -> None:
        deadline = time.monotonic() + _SLICE_SECONDS
        with self.lock:
            # A generator that has raised would pass for finished, so it is kept only after a clean slice.
            source, self.source = self.source or islice(produce(), len(self.results), None), None
            try:
                while not self.finished and time.monotonic() < deadline:
                    self.results.append(next(source))
            except StopIteration:
                self.finished = True
            self.source = source


def filling(
    key: Hashable, produce: Callable[[], Iterable[Result]], total: int, label: str, *, private: bool = False
) -> list[Result]:
    """The results of `produce()` so far, after another short slice of work.

    Until all have come, a progress bar and a Stop button show and the page runs again as soon as it is
    drawn. What was finished is kept when the visitor stops or leaves. Keys and privacy are as in `cached`,
    which `produce` may call for a result that takes long.
    """
    store = _store(private)
    entry = store.get(key)
    partial: _Partial[Result] = entry[0] if entry else _Partial()
    stopped: set[Hashable] = st.session_state.setdefault("stopped_work", set())
    with st.empty():  # One place for the bars of any number of results.
        if not partial.finished and not (key in stopped and partial.results):
            try:
                partial.advance(produce)
            finally:
                store.put(key, partial)
    results = list(partial.results)
    row = st.empty()  # Only now, so that the last bar and its button stay up during the work.
    if not partial.finished and len(results) < total:
        with row.container(horizontal=True, vertical_alignment="center"):
            paused = key in stopped
            st.progress(len(results) / total, f"{label}: {len(results)} of {total}{', stopped' * paused}")
            toggle = stopped.discard if paused else stopped.add
            st.button("Continue" if paused else "Stop", key=f"stop:{label}", on_click=toggle, args=(key,))
        if not paused:
            st.session_state["unfinished_work"] = True
    return results


def take_unfinished() -> bool:
    """Whether this run left something to fill in."""
    return bool(st.session_state.pop("unfinished_work", False))


def drop_private() -> None:
    """Forget everything made from this visitor's own data."""
    st.session_state.pop("private_results", None)
