"""Putting dates, times and numbered labels in order."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.reading import Question, quoted

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
CLOCK = re.compile(r"\d{1,2}(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[ap]m)?", re.IGNORECASE)

_YEAR_LAST = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d),?(.*)", re.DOTALL)
_DATE = re.compile(
    r"\(?(?:\d{1,4}([/.-])\d{1,2}\1\d{1,4}(?![\d.])|\d{4}-(?:0\d|1[0-2])$|\d{1,2}:\d\d"
    rf"|(?:[a-z]+day,? |[a-z]{{3}},? )?(?:\d{{1,2}}(?:st|nd|rd|th)?[ ./-]*)?{MONTH}[ ,./-]+\d)",
    re.IGNORECASE,
)
_PERIOD_PART = rf"(?:[qhw]?\d{{1,4}}|{MONTH})"
_PERIOD = re.compile(
    rf"{_PERIOD_PART}[ /'-]{{1,2}}{_PERIOD_PART}|\d\d?\.\d\d?\.|[01]\d\.(?:19|20)\d\d", re.IGNORECASE
)
_DIGITS = re.compile(r"\d{1,15}")
_FIRST_YEAR_OF_1900S = 69  # Where POSIX puts the break between centuries.


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def date_ranks(texts: Sequence[str], day_first: bool | None) -> Floats:
    """Each text's rank in time, NaN if it is no date. Day or month first is a `Question` if it matters."""
    texts = [text.strip("()") for text in texts]
    parts = [_YEAR_LAST.fullmatch(text) for text in texts]
    matches = [match for match in parts if match]
    if day_first is None:
        days_first, days_second = (sum(int(match[place]) > 12 for match in matches) for place in (1, 2))
        if days_first or days_second or not matches:
            day_first = days_first >= days_second
    ways = (True, False) if day_first is None else (day_first,)
    ranks = [
        _ranks([_year_first(match, way) if match else text for match, text in zip(parts, texts, strict=True)])
        for way in ways
    ]
    if not np.array_equal(ranks[0], ranks[-1], equal_nan=True):
        example = next((match for match in matches if int(match[1]) != int(match[2])), matches[0])
        raise Question(
            f"Dates such as {quoted(example[0])} can have the day or the month first, and their order "
            "depends on it. Which comes first?",
            {"The day": {"day_first": True}, "The month": {"day_first": False}},
        )
    return ranks[0]


def _year_first(match: re.Match[str], day_first: bool) -> str:
    day, month = (match[1], match[2]) if day_first else (match[2], match[1])
    if int(month) > 12:
        return ""  # pandas would swap the day and the month.
    century = "" if len(match[3]) == 4 else "19" if int(match[3]) >= _FIRST_YEAR_OF_1900S else "20"
    return f"{century}{match[3]}-{month:0>2}-{day:0>2}{match[4]}"


def _ranks(texts: list[str]) -> Floats:
    spelled = pd.Series(texts, dtype=object)
    moments = pd.to_datetime(spelled, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
    if (others := moments.isna()).any():
        # "GMT+1" would be read the POSIX way, as an hour behind.
        plain = [
            re.sub(r"(?:GMT|UTC)(?=[+-])", "", text) if is_date(text) else "" for text in spelled[others]
        ]
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(plain, format="mixed", errors="coerce", utc=True)
        moments[others] = parsed.as_unit("us")
    return np.asarray(moments.rank(method="dense"), dtype=np.float64)


def label_numbers(texts: Sequence[str]) -> Floats | None:
    """The ranks of labels that differ only in their numbers, such as "Week 9" and "Week 10".

    A year counts before the other numbers, wherever it stands.
    """
    shapes = (_DIGITS.sub("#", text).casefold() for text in texts)
    first = next(shapes)
    if not _DIGITS.search(texts[0]) or any(shape != first for shape in shapes):
        return None
    numbers = np.array([list(map(int, _DIGITS.findall(text))) for text in texts])
    return _row_ranks(numbers[:, np.argsort(~_are_years(numbers), kind="stable")])


def period_ranks(texts: Sequence[str]) -> Floats | None:
    """The ranks of dates in two parts, such as 2021/22, 11/2025, Dec-25, Q4 25 or 20/03, if all are such.

    With no full year, the parts could come either way round, and the order of `texts` has to tell.
    """
    if not all(map(_PERIOD.fullmatch, texts)):
        return None
    numbers = np.array([_period_parts(text) for text in texts])
    ranks, swapped = _row_ranks(numbers), _row_ranks(numbers[:, ::-1])
    if (years := _are_years(numbers)).any():
        return ranks if years[0] else swapped
    are_spans = all(re.fullmatch(r"\d+-\d+", text) for text in texts)  # Such as hours, 8-10.
    if np.array_equal(ranks, swapped) and (are_spans or not np.ptp(numbers, axis=0).all()):
        return ranks
    for way in (ranks, swapped):
        if (np.diff(way) >= 0).all():
            return way
    raise InputError(
        f"The order of dates such as {quoted(texts[0])} is not clear, and the file does not list them from "
        "first to last. Write them with the year in full."
    )


def _period_parts(text: str) -> list[int]:
    parts = re.findall(rf"\d+|{MONTH}", text.lower())
    return [int(part) if part.isdecimal() else MONTHS.index(part[:3]) + 1 for part in parts]


def _are_years(numbers: Ints) -> Bools:
    return np.asarray(((numbers >= 1800) & (numbers < 2200)).all(axis=0))


def _row_ranks(numbers: Ints) -> Floats:
    order = np.lexsort(numbers.T[::-1])
    ranks = np.zeros(len(numbers))
    ranks[order[1:]] = np.diff(numbers[order], axis=0).any(axis=1).cumsum()
    return ranks
