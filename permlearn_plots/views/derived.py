"""Values that a view computes. Each knows its inputs, and inherits its key, code and privacy from them."""

import dataclasses
import inspect
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeVar

from permlearn_core.progress import Report
from permlearn_plots.player.wire import fingerprint

Value = TypeVar("Value", covariant=True)
Item = TypeVar("Item")


@dataclass(frozen=True, eq=False)
class Derived(Generic[Value]):
    """A value that is computed when it is asked for. Make one with `derive` or `own`."""

    key: str
    """Stands for everything that the value depends on."""
    private: bool
    """Whether any of that is a visitor's own data."""
    compute: Callable[[Sequence[Any], Report | None], Value]
    """From the values of `inputs`, and a callback for progress."""
    inputs: Sequence["Derived[Any]"] = ()
    statements: Sequence[str] = ()
    label: str = "Computing"
    memory: int = 0
    """Roughly the most bytes that computing this, or anything from it, takes."""
    origin: str = ""
    """The data that it comes from, in words."""

    @property
    def value(self) -> Value:
        """Waits until it is known. Others may be given the same object, so never change it."""
        (value,) = _current().values([self], self.label, partly=False)
        return value  # type: ignore[no-any-return]

    @property
    def code(self) -> str:
        return code_of(self)


def derive(
    function: Callable[..., Item],
    *arguments: object,
    code: str = "",
    label: str = "Computing",
    memory: int = 0,
    origin: str = "",
) -> Derived[Item]:
    """`function(*arguments)`, with each `Derived` argument replaced by its value.

    Other arguments must be plain settings, and `function` must be defined at the top of a module or class,
    so that no data can get in unseen. If it has a parameter `progress`, it is given a callback, through
    which it can be paused or stopped. If it yields, the value is a list. `code` is the same in Python.

    >>> total = derive(sum, own([1, 2], "numbers = [1, 2]"), code="total = sum(numbers)")
    >>> total.value, total.private, total.code.splitlines()
    (3, True, ['numbers = [1, 2]', 'total = sum(numbers)'])
    """
    name = _name_of(function)
    inputs = [argument for argument in arguments if isinstance(argument, Derived)]
    keys = [(each.key,) if isinstance(each, Derived) else [_plain(each)] for each in arguments]

    def compute(values: Sequence[Any], progress: Report | None) -> Item:
        known = iter(values)
        given = [next(known) if isinstance(argument, Derived) else argument for argument in arguments]
        return reporting(function, progress)(*given)

    return Derived(
        fingerprint(name, keys),
        any(each.private for each in inputs),
        compute,
        inputs,
        [*_statements(inputs), *filter(None, [code])],
        label,
        max([memory, *(each.memory for each in inputs)]),
        origin or " ".join(dict.fromkeys(each.origin for each in inputs if each.origin)),
    )


def own(value: Item, code: str = "", memory: int = 0, origin: str = "") -> Derived[Item]:
    """Someone's own data: the only way in for a value that is not a plain setting, and always private."""
    statements = [code] if code else []
    return Derived(uuid.uuid4().hex, True, lambda *_: value, (), statements, memory=memory, origin=origin)


def finished(sweep: Sequence[Derived[Item]], label: str) -> list[Item]:
    """The values of the first one or more. The dashboard draws those, and asks again as the rest come."""
    return _current().values(sweep, label, partly=True)


def growing(path: Derived[Iterable[Item]]) -> list[Item]:
    """Like `finished`, for what a generator has yielded."""
    (items,) = _current().values([path], path.label, partly=True)
    return list(items)


def code_of(*values: Derived[Any]) -> str:
    """Python that makes all of `values`, with each statement once."""
    return "\n".join(_statements(values))


def reporting(function: Callable[..., Item], progress: Report | None) -> Callable[..., Item]:
    """`function`, with `progress` passed to it if it has such a parameter."""
    takes_it = not inspect.isbuiltin(function) and "progress" in inspect.signature(function).parameters
    return partial(function, progress=progress) if takes_it else function


class Worker:
    """Computes values in full, in the caller's thread, once each. The dashboard has a worker of its own."""

    def __init__(self) -> None:
        self._known: dict[str, Any] = {}

    def values(self, wanted: Sequence[Derived[Any]], label: str, partly: bool) -> list[Any]:
        """With `partly`, a worker may return the first few, or the first items of a generator."""
        for each in wanted:
            if each.key not in self._known:
                value = each.compute(Worker.values(self, each.inputs, label, False), None)
                self._known[each.key] = list(value) if isinstance(value, Iterator) else value
        return [self._known[each.key] for each in wanted]

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """Compute whatever this thread asks for inside the block."""
        token = _worker.set(self)
        try:
            yield
        finally:
            _worker.reset(token)


_worker: ContextVar[Worker | None] = ContextVar("worker", default=None)


def _current() -> Worker:
    return _worker.get() or Worker()


def _statements(values: Iterable[Derived[Any]]) -> list[str]:
    return list(dict.fromkeys(statement for each in values for statement in each.statements))


def _name_of(function: Callable[..., object]) -> str:
    name, bound_to = getattr(function, "__qualname__", "<unnamed>"), getattr(function, "__self__", inspect)
    if "<" in name or not (inspect.ismodule(bound_to) or inspect.isclass(bound_to)):
        raise TypeError(f"{name} could carry data of its own. Pass a function from the top of a module.")
    return f"{function.__module__}.{name}"


def _plain(setting: object) -> object:
    """The same setting, checked to hold nothing that its `repr` leaves out."""
    parts: Iterable[object] = ()
    if isinstance(setting, dict):
        parts = setting.items()
    elif isinstance(setting, list | tuple):
        parts = setting
    elif dataclasses.is_dataclass(setting):
        parts = vars(setting).values()
    elif not isinstance(setting, str | int | float | range | None):
        raise TypeError(f"A {type(setting).__name__} is not a plain setting. Pass it as a derived value.")
    for part in parts:
        _plain(part)
    return setting
