"""What a reader hands back, the data or a question, and how it chooses among readings."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product, takewhile
from typing import TYPE_CHECKING, Any, Generic, Literal, TypeVar, get_args, get_origin

from permlearn_core.checks import one_of
from permlearn_core.errors import InputError

if TYPE_CHECKING:
    from permlearn_core.tables.table import Table

Data = TypeVar("Data", covariant=True)
Options = Mapping[str, Any]

CLEAR_LEAD = 2.0
"""The support by which a reading must lead all others to be taken without a question."""
SURE = 13.0
"""The support of cells that could hardly fit by chance. A telling heading is worth about a quarter of it."""
_PLAUSIBLE = 5.0
_MOST_ANSWERS = 10
_LONGEST_QUOTE = 40


@dataclass(frozen=True)
class Reading(Generic[Data]):
    """`options` holds what was inferred as well as what was given; `notes` says what was assumed.

    `table` is what the data was read from, if that was a table.
    """

    value: Data
    summary: str
    options: Mapping[str, Any]
    notes: Sequence[str] = ()
    table: "Table | None" = None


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


@dataclass(frozen=True)
class Proposal:
    """One way to read a table: the `options` that pick it, and a `label` that says what it gives.

    `support` adds up the evidence for it. Those with the same `outcome`, if any, give the same result.
    """

    options: Options
    label: str
    support: float
    outcome: Hashable = None


def weighed(evidence: Iterable[tuple[float, object]]) -> float:
    """The total worth of the signs that hold."""
    return sum(worth for worth, holds in evidence if holds)


def certainty(nats: float) -> float:
    """The support of a fit that is `nats` beyond chance. It levels off: two readings can both be sure."""
    return 3 + (SURE - 3) * math.tanh(nats / (SURE - 3))


def choose(proposals: Iterable[Proposal], chosen: Options, fault: str) -> Options:
    """The options of the one reading that stands out, under the user's `chosen`; otherwise a `Question`."""
    found = sorted(proposals, key=lambda each: -each.support)
    if not found:
        raise InputError(fault)
    if any(each.options.items() <= chosen.items() for each in found):
        return chosen  # An answer is final.
    best, rivals, seen = found[0], list[Proposal](), set[Hashable]()
    for each in takewhile(lambda each: each.support > best.support - 2.5 * CLEAR_LEAD, found):
        marks = {repr(sorted({**each.options, **chosen}.items())), each.outcome} - {None}
        rivals += [each] if seen.isdisjoint(marks) else []
        seen |= marks
    leads = all(each.support <= best.support - CLEAR_LEAD for each in rivals[1:])
    if leads and (best.support >= _PLAUSIBLE or not chosen.keys().isdisjoint(best.options)):
        return {**best.options, **chosen}
    answers: dict[str, Options] = {}
    for each in rivals[:_MOST_ANSWERS]:
        label = f"{each.label} ({len(answers) + 1})" if each.label in answers else each.label
        answers[label] = {name: chosen.get(name, value) for name, value in each.options.items()}
    unsettled = "The cells do not settle how to read this table. Which is meant?"
    raise Question(unsettled if rivals[1:] else f"{fault} Or is this meant?", answers)


def asking_once(build: Callable[[Options], Data], options: Options) -> Data:
    """`build(options)`, with all the questions that it would ask in turn put as one."""
    questions: list[Question] = []
    while True:
        try:
            result = build(options)
        except Question as question:
            questions.append(question)
            if (answered := {**options, **next(iter(question.answers.values()))}) != options:
                options = answered
                continue
        except InputError:
            if not questions:
                raise
        break
    if not questions:
        return result
    ways = product(*(question.answers.items() for question in questions))
    raise Question(
        " ".join(question.on_screen for question in questions),
        {
            "; ".join(label for label, _ in way): {k: v for _, part in way for k, v in part.items()}
            for way in ways
        },
    )


def as_arguments(options: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def given(
    options: Mapping[str, object], types: Mapping[str, object], **choices: Iterable[str]
) -> dict[str, Any]:
    """The options that are not None. Each must be in `types`, and one of any `choices` or literals."""
    chosen = {name: value for name, value in options.items() if value is not None}
    for name, value in chosen.items():
        kinds = get_args(types[one_of(name, "An option", sorted(types))])
        literals = [each for kind in kinds if get_origin(kind) is Literal for each in get_args(kind)]
        if allowed := list(choices.get(name, literals)):
            one_of(value, name, allowed)
    return chosen


def skipped(what: str, count: int) -> list[str]:
    """A note, if there is anything to note."""
    return [f"{what} were skipped: {count:,}."] if count else []


def quoted(text: str, most: int = _LONGEST_QUOTE) -> str:
    """A long text loses its middle, since names that start alike differ at their ends."""
    return f"“{text}”" if len(text) <= most else f"“{text[: most // 2 - 1]}…{text[-most // 2 :]}”"


def listed(texts: Sequence[str], most: int = 6) -> str:
    """Longer quotations are made where short ones would look alike."""
    shown = texts[:most]
    longest = _LONGEST_QUOTE * (1 if len(set(map(quoted, shown))) == len(set(shown)) else 10)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(quoted(text, longest) for text in shown) + more
