"""Numbers as people write them: 1,234.5 and 1.234,5, 1/2, 12%, $3, 2nd, 1 (best), 1:03.10."""

import math
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from permlearn_core.arrays import Bools, Floats
from permlearn_core.tables.reading import Question, quoted

MISSING = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "none", "\\n", "<na>", "-", "–", "—", "."})
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")

_PLACE = re.compile(rf"(?:(\d+)(?:st|nd|rd|th)|({'|'.join(ORDINALS)}))(?: (?:choice|place|preference))?")
_END_OF_SCALE = re.compile(
    r"(?<=\d) ?[(=:–-] ?(?:best|worst|most|least|top|highest|lowest|first|last|fav).*|^rank #?"
)
_NUMBER = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|\d+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:e[+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_DURATION = re.compile(r"(?:(\d{1,4}):(?=\d\d:))?(\d{1,4}):(\d\d(?:[.,]\d+)?)")
_MAYBE_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.]\d{3}|[^.]*")


def to_number(text: str, decimal: str = ".") -> float:
    """NaN if the text is not a finite number.

    >>> [to_number(text) for text in ("1/4", "50%", "1,200.5", "2nd")], to_number("1.200,5", ",")
    ([0.25, 0.5, 1200.5, 2.0], 1200.5)
    """
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-").replace("⁄", "/")  # noqa: RUF001
    text = _END_OF_SCALE.sub("", text)
    if time := _DURATION.fullmatch(text):
        return 3600 * int(time[1] or 0) + 60 * int(time[2]) + float(time[3].replace(",", "."))
    if place := _PLACE.fullmatch(text):
        text = place[1] or str(ORDINALS.index(place[2]) + 1)
    above, slash, below = text.removesuffix("%").strip("$€£ ").partition("/")
    divisor = (_plain(below, decimal) if slash else 1.0) * (100 if text.endswith("%") else 1)
    value = _plain(above, decimal) / divisor if divisor else math.nan
    return value if math.isfinite(value) else math.nan


def _plain(text: str, decimal: str) -> float:
    if not _NUMBER[decimal].fullmatch(text := text.strip()):
        return math.nan
    return float(re.sub(rf"[^\de+\-{decimal}]", "", text).replace(",", "."))


def any_number(text: str) -> float:
    """By whichever decimal mark suits."""
    return to_number(text, ",") if math.isnan(value := to_number(text)) and "," in text else value


def counts_up(numbers: Floats) -> bool:
    """Whether these are the numbers that pandas, R or a person gives to rows and columns."""
    return len(numbers) > 1 and numbers[0] in (0, 1) and np.array_equal(numbers[:-1] + 1, numbers[1:])


def to_numbers(texts: Sequence[str], decimal: str | None, point_is_usual: bool) -> tuple[Floats, Bools]:
    """The values, NaN where there is none, and which texts are neither numbers nor marks for missing.

    One decimal mark must suit all the texts. If both do and it matters, that is a `Question`, except that
    with `point_is_usual` a point needs no proof.
    """
    values = None if decimal == "," else _all_plain(texts)
    if values is not None and (decimal or point_is_usual or not _points_may_group(texts)):
        return values, np.isinf(values)
    readings = [np.array([to_number(text, mark) for text in texts]) for mark in decimal or ".,"]
    by_point, by_comma = readings[0], readings[-1]
    gaps = [int(np.isnan(reading).sum()) for reading in (by_point, by_comma)]
    if gaps[0] == gaps[1]:
        for index in np.flatnonzero(np.abs(by_point - by_comma) > 0).tolist():
            if not point_is_usual or "," in texts[index]:
                raise Question(
                    f"{quoted(texts[index])} can be {by_point[index]:g} or {by_comma[index]:g}. "
                    "Write it as one of those.",
                    {"The decimal mark is a point": {"decimal": "."}, "It is a comma": {"decimal": ","}},
                )
    values = by_point if gaps[0] <= gaps[1] else by_comma
    return values, np.isnan(values) & np.array([text.lower() not in MISSING for text in texts], dtype=bool)


def _all_plain(texts: Sequence[str]) -> Floats | None:
    with suppress(ValueError):
        if "_" not in "".join(texts):  # Python would read 1_2 as 12.
            return np.array([float(text or "nan") for text in texts])
    return None


def _points_may_group(texts: Sequence[str]) -> bool:
    return all(map(_MAYBE_GROUPED.fullmatch, texts)) and any("." in text for text in texts)
