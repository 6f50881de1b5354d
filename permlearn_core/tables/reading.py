"""What a reader hands back: the data with how it was understood, or a question."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from permlearn_core.checks import one_of
from permlearn_core.errors import InputError

Data = TypeVar("Data", covariant=True)

_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Reading(Generic[Data]):
    """`options` holds what was inferred as well as what was given; `notes` says what was assumed."""

    value: Data
    summary: str
    options: Mapping[str, Any]
    notes: Sequence[str] = ()


class Question(InputError):
    """A file that can be read in several ways. `answers` maps each, in words, to the options that pick it.

    >>> print(Question("Which is better?", {"Less": {"better": "lower"}, "More": {"better": "higher"}}))
    Which is better? Pass better='lower' (Less) or better='higher' (More).
    """

    def __init__(self, message: str, answers: Mapping[str, Mapping[str, Any]] | None = None) -> None:
        super().__init__(message)
        self.answers = answers or {}

    def __str__(self) -> str:
        ways = [f"{as_arguments(options)} ({label})" for label, options in self.answers.items()]
        return f"{self.on_screen} Pass {' or '.join(ways)}."


def as_arguments(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def given(options: Mapping[str, object], known: Iterable[str], **choices: Iterable[str]) -> dict[str, Any]:
    """The options that are not None, if all are `known` and those named in `choices` are among theirs."""
    chosen = {name: value for name, value in options.items() if value is not None}
    for name, value in chosen.items():
        one_of(name, "An option", sorted(known))
        if name in choices:
            one_of(value, name, list(choices[name]))
    return chosen


def quoted(text: str) -> str:
    return f"“{text}”" if len(text) <= _LONGEST_QUOTE else f"“{text[: _LONGEST_QUOTE - 1]}…”"


def listed(texts: Sequence[str], most: int = 6) -> str:
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more
