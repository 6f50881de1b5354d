"""Results are cached and shared between threads: their arrays are locked, and their properties lazy."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

import numpy as np

Value = TypeVar("Value")


def read_only(value: Value, *others: object) -> Value:
    """Lock whichever of the arguments are arrays against writes, and return the first."""
    for each in (value, *others):
        if isinstance(each, np.ndarray):
            each.setflags(write=False)
    return value


class lazy(Generic[Value]):
    """Like `functools.cached_property`, which in Python 3.11 makes all instances wait on one lock.

    Threads that race compute the same value, and the first to finish is kept.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        value: Value = vars(instance).setdefault(self._compute.__name__, read_only(self._compute(instance)))
        return value
