"""What a column's name says about it."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.tables.numbers import ORDINALS
from permlearn_core.tables.periods import label_numbers, month_number
from permlearn_core.tables.times import MONTH


def _vocabulary(words: str) -> tuple[str, ...]:
    return tuple(words.split())


# Within each vocabulary, an earlier word is the stronger sign, or the coarser unit of time.
TIME = _vocabulary(
    "timestamp datetime date time ts day week month year season period step index order position seq"
)
ROW_TIME = _vocabulary("timestamp date time day week month quarter year season period index")
UNIT = _vocabulary(
    "trial session sequence case trace race ballot voter respondent response judge participant subject user "
    "customer patient person visitor query contest match game round id"
)
ITEM = _vocabulary("item candidate alternative option driver player team product orig origin from row name")
RANK = _vocabulary("rank ranking place position pos order finish placing preference platz rang puesto")
SCORE = _vocabulary("score points rating votes gain reward profit utility pts stars relevance punkte")
SYMBOL = _vocabulary("symbol event action activity state token tag page word label item type concept")
CALENDAR = _vocabulary("year season quarter period month week date day round")
TIME_OF_DAY = _vocabulary("time hour minute")
COUNT = _vocabulary("count frequency freq voters ballots votes")

_KNOWN = frozenset(
    TIME + UNIT + ITEM + RANK + SCORE + SYMBOL + ORDINALS + ("choice", "loss", "value", "gene", "dna")
)
_BESIDE_TIME = _vocabulary(
    "start started end created at of unix epoch ms utc local no number uhrzeit heure hora"
)
BIOGRAPHY = _vocabulary("birth birthday born dob release released founded signup joined")
_ORDINAL = re.compile(rf"\b({'|'.join(ORDINALS)})\b|(?<=\d)(?:st|nd|rd|th)\b")


def words_in(name: str) -> list[str]:
    """ "driverId" and "driver_id" both hold "driver" and "id"."""
    return re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def strength(name: str, vocabulary: Sequence[str]) -> float:
    """0 if the name has no word of the vocabulary; more for an earlier word, and for nothing beside it."""
    words = words_in(name)
    if len(words) > 1 and words[-1] in ("id", "name", "no", "number") and words[-2] in vocabulary:
        words.pop()
    found = [len(vocabulary) - vocabulary.index(word) for word in words if word in vocabulary]
    return max(found) + 100 / len(words) if found else 0.0


def is_exactly(name: str, vocabulary: Sequence[str]) -> bool:
    return strength(name, vocabulary) > 100 or ("id" in vocabulary and words_in(name)[-1:] == ["id"])


def says_when(name: str) -> bool:
    """Whether it surely names a moment, as "event_time" does, where "time_on_page" may be a duration."""
    words = set(words_in(name))
    return words.isdisjoint(("position", "id")) and words <= {
        *TIME,
        *CALENDAR,
        *TIME_OF_DAY,
        "event",
        *_BESIDE_TIME,
    }


def sound_like_headings(names: Sequence[str]) -> bool:
    known = sum(bool(_KNOWN.intersection(words_in(name))) for name in names)
    return known > len(names) / 2


def numbered_series(names: Sequence[str]) -> list[int]:
    """The largest group of names that differ only in a number or a date, in the order of the numbers.

    >>> numbered_series(["id", "2nd choice", "First choice", "age"])
    [2, 1]
    """
    plain = [_ORDINAL.sub(_ordinal_digits, name.lower().replace("_", " ")) for name in names]
    groups = defaultdict(list)
    for index, name in enumerate(plain):
        shape = re.sub(rf"\d+|\b{MONTH}(?![a-z])", "#", name)
        if "#" in shape:
            groups[shape].append(index)
    series = max(groups.values(), key=len, default=[])
    if len(series) < 2:
        return []
    ranks = _ranks([plain[index] for index in series])
    return series if ranks is None else [series[place] for place in ranks.argsort(kind="stable")]


def _ranks(names: Sequence[str]) -> Floats | None:
    """None where the names do not tell their order beyond doubt, which leaves that of the file."""
    months = [month_number(found[0]) for name in names if (found := re.search(rf"\b{MONTH}", name))]
    if len(months) == len(names):  # Jul.93 could be a day or a year, so only the months' steps count.
        return (
            -np.arange(len(names), dtype=np.float64)
            if len(names) > 2 and (np.diff(months) % 12 == 11).all()
            else None
        )
    is_year_first = all(re.match(r"\d{4}\D", name) for name in names)
    return label_numbers(names) if is_year_first or len(re.findall(r"\d+", names[0])) == 1 else None


def _ordinal_digits(match: re.Match[str]) -> str:
    return str(ORDINALS.index(match[1]) + 1) if match[1] else ""
