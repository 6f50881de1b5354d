"""Finished results, kept within a bound on their bytes."""

import gc
import sys
import threading
from dataclasses import dataclass
from types import FunctionType, ModuleType
from typing import Any

import numpy as np
from cachetools import LRUCache

_MOST_PARTS_MEASURED = 1_000


@dataclass(frozen=True)
class Result:
    """A value or else an `error`, and the processor time that it took."""

    value: Any = None
    error: Exception | None = None
    seconds: float = 0.0


class Store:
    """Drops the least recently used results first."""

    def __init__(self, most_bytes: int) -> None:
        self._entries: LRUCache[str, tuple[Result, int]] = LRUCache(most_bytes, lambda entry: entry[1])
        self._lock = threading.Lock()

    def get(self, key: str) -> Result | None:
        with self._lock:
            return self._entries.get(key, (None, 0))[0]

    def put(self, key: str, result: Result) -> None:
        # An outsize result displaces everything else rather than being computed again for each visitor.
        size = min(size_of(result), int(self._entries.maxsize))
        with self._lock:
            self._entries[key] = (result, size)


SHARED = Store(600 * 2**20)
"""For results that owe nothing to any visitor's data."""


def size_of(root: object) -> int:
    """Roughly the bytes that `root` keeps alive. Of a long list, a sample stands for the rest."""
    seen: set[int] = set()
    pending, total = [(root, 1)], 0
    while pending:
        item, copies = pending.pop()
        if id(item) in seen or isinstance(item, type | ModuleType):
            continue
        seen.add(id(item))
        total += copies * sys.getsizeof(item)
        if isinstance(item, np.ndarray):
            parts: list[object] = [item.base]
        elif isinstance(item, FunctionType):
            parts = [item.__closure__]  # Not its globals, which lead to the whole program.
        else:
            parts = gc.get_referents(item)
        stride = 1 + len(parts) // _MOST_PARTS_MEASURED
        pending += [(part, copies * stride) for part in parts[::stride]]
    return total
