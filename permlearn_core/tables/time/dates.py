"""Putting dates and times in order."""

import re
import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.tables.reading import Question, quoted

MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
CLOCK = re.compile(r"\d{1,4}(?::\d\d){1,2}(?:[.,]\d+)?(?: ?[ap]m)?", re.IGNORECASE)

_YEAR_LAST = re.compile(r"(\d{1,2})[/.-](\d{1,2})[/.-](\d{4}|\d{2})(?!\d),?(.*)", re.DOTALL)
_DATE = re.compile(
    r"[(\[]?(?:\d{4}[年년]|\d{1,4}([/.-])\d{1,2}\1\d{1,4}(?![\d.])|\d{4}-(?:0\d|1[0-2])$|\d{1,2}:\d\d"
    rf"|(?:[a-z]+day,? |[a-z]{{3}},? )?(?:\d{{1,2}}(?:st|nd|rd|th)?[ ./-]*)?{MONTH}[ ,./-]+\d)",
    re.IGNORECASE,
)
_SERVER_LOG = re.compile(r"^(\d\d)/([A-Za-z]{3})/(\d{4}):")
_EAST_ASIAN = re.compile(r"^(\d{4})[年년] ?(\d+)[月월] ?(\d+)[日일]")
_FIRST_YEAR_OF_1900S = 69  # Where POSIX puts the break between centuries.


def is_date(text: str) -> bool:
    return bool(_DATE.match(text))


def date_ranks(texts: Sequence[str], day_first: bool | None) -> Floats:
    """Each text's rank in time, NaN if it is no date. Day or month first is a `Question` if it matters."""
    texts = [text.strip("()[]") for text in texts]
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
        plain = spelled[others].where(spelled[others].map(is_date), "")
        plain = plain.str.replace(r"(?:GMT|UTC)(?=[+-])", "", regex=True)
        plain = plain.str.replace(_SERVER_LOG, r"\1 \2 \3 ", regex=True)
        plain = plain.str.replace(_EAST_ASIAN, r"\1-\2-\3 ", regex=True)
        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(plain, format="mixed", errors="coerce", utc=True)
        moments[others] = parsed.dt.as_unit("us")
    return np.asarray(moments.rank(method="dense"), dtype=np.float64)
