"""Putting numbered labels and incomplete dates in order: Week 9, 2021/22, Dec-25, 20/03, March."""

import re
from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.reading import quoted
from permlearn_core.tables.time.dates import MONTH

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

_PART = rf"(?:[qhw]?\d{{1,4}}|{MONTH})"
_PERIOD = re.compile(rf"{_PART}[ /'–-]{{1,2}}{_PART}|\d\d?\.\d\d?\.|[01]\d\.(?:19|20)\d\d", re.IGNORECASE)
_DIGITS = re.compile(r"\d{1,15}")


def is_month(text: str) -> bool:
    return bool(re.fullmatch(MONTH, text, re.IGNORECASE))


def label_numbers(texts: Sequence[str]) -> Floats | None:
    """The ranks of labels that differ only in their numbers, such as "Week 9" and "Week 10".

    A year counts before the other numbers, wherever it stands.
    """
    shapes = (_DIGITS.split(text.casefold()) for text in texts)
    first = next(shapes)
    if len(first) < 2 or any(shape != first for shape in shapes):
        return None
    numbers = np.array([list(map(int, _DIGITS.findall(text))) for text in texts])
    return _row_ranks(numbers[:, np.argsort(~_are_years(numbers), kind="stable")])


def period_ranks(texts: Sequence[str]) -> Floats | None:
    """The ranks of months, or of dates in two parts, if all the texts are such.

    With no full year, the coarser part is the one that moves by steps of 1, or as the order of `texts` tells.
    """
    if all(map(is_month, texts)):
        return _row_ranks(np.array([_parts(text) for text in texts]))
    if not all(map(_PERIOD.fullmatch, texts)):
        return None
    numbers = np.array([_parts(text) for text in texts])
    ways = [_row_ranks(numbers), _row_ranks(numbers[:, ::-1])]
    if (years := _are_years(numbers)).any():
        return ways[years.argmax()]
    counts = [len(set(part)) if len(set(part)) == np.ptp(part) + 1 else np.inf for part in numbers.T]
    likely = [way for way, count in zip(ways, counts, strict=True) if count == min(counts)]
    may_pass_new_year = min(counts) in (1, len(MONTHS)) and any({1, 12} <= set(part) for part in numbers.T)
    is_settled = len(likely) == 1 and not may_pass_new_year
    are_spans = all(re.fullmatch(r"\d+[–-]\d+", text) for text in texts)  # Such as hours, 8-10.
    if is_settled or (are_spans and np.array_equal(ways[0], ways[1]) and (np.diff(numbers) > 0).all()):
        return likely[0]
    for way in map(from_the_first, likely):
        if (np.diff(way) >= 0).all():
            return way
    if len(likely) == 1:
        return likely[0]
    raise InputError(
        f"The order of dates such as {quoted(texts[0])} is not clear, from them or from the order of the "
        "rows. Write them with the year in full."
    )


def from_the_first(ranks: Floats) -> Floats:
    """Ranks on a circle, such as a year or a clock's face, counted round from the first."""
    return np.asarray((ranks - ranks[0]) % (np.ptp(ranks) + 1))


def _parts(text: str) -> list[int]:
    parts = re.findall(rf"\d+|{MONTH}", text, re.IGNORECASE)
    return [int(part) if part.isdecimal() else month_number(part) for part in parts]


def month_number(name: str) -> int:
    return next(number for number, month in enumerate(MONTHS, 1) if re.match(month, name, re.IGNORECASE))


def _are_years(numbers: Ints) -> Bools:
    return np.asarray(((numbers >= 1800) & (numbers < 2200)).all(axis=0))


def _row_ranks(numbers: Ints) -> Floats:
    order = np.lexsort(numbers.T[::-1])
    ranks = np.zeros(len(numbers))
    ranks[order[1:]] = np.diff(numbers[order], axis=0).any(axis=1).cumsum()
    return ranks
