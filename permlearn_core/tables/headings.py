"""What a column's name suggests. A heading only tips the balance between readings that the cells allow."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from os.path import commonprefix

import numpy as np

from permlearn_core.tables.numbers import ORDINALS
from permlearn_core.tables.time.dates import MONTH, is_date
from permlearn_core.tables.time.periods import label_numbers, month_number

CALENDAR = ("year", "season", "quarter", "period", "month", "week", "date", "day", "round")

# Patterns for whole words, without accents. A name that none fits costs at most a question.
_WORDS = {
    "when": " ".join(CALENDAR) + " timestamp datetime time ts hour minute step index seq order trial datum "
    "zeit(stempel|punkt)? uhrzeit woche jahr heure semaine fecha hora semana",
    "biography": "birth(day)? born dob released? founded signup joined geburts.* naissance nacimiento",
    "trial": "trial race heat ballot voter respondent judge user query contest match game meet rennen",
    "item": "item candidate alternative option driver rider runner athlete player product name orig(in)? "
    "from row",
    "group": "team club country nation(ality)? constructor verein equipe equipo squadra",
    "place": "rank(ing)? place position pos finish overall result placing preference choice pick rang wahl "
    "platz(ierung)? classement choix puesto posicion posizione posicao plaats miejsce место 順位 名次",
    "best": "best top most highest favou?rite winner gold",
    "worst": "worst least lowest last bottom",
    "draw": "start.* grid lane bib draw seed qualifying previous last bahn couloir grille dorsal parrilla",
    "score": "score points pts rating votes gain reward profit utility stars relevance punkte? puntos punti",
    "loss": "loss cost penalty errors? golf",
    "slot": "position pos place slot dest(ination)? to col(umn)? task",
    "count": "n count frequency freq voters ballots votes anzahl",
    "weight": "weights? wt wgt gewicht poids peso",
    "case": "case session trace sequence visit ticket",
    "owner": "user customer patient person visitor subject participant id client host ip",
    "symbol": "symbol event task action activi.* state token tag page url word concept aktivitat",
    "aside": "resource org lifecycle variant",
    "path": "sequences? seq text sentence string path trace journey dna",
    "forename": "first given forename vorname prenom nombre voornaam nome",
    "surname": "last family surname nachname nom apellidos? achternaam cognome",
}
_PATTERNS = {role: re.compile(words.replace(" ", "|")) for role, words in _WORDS.items()}
_FILLERS = {"id", "name", "no", "number", "of", "at"}
_BESIDE_TIME = {"event", "start", "started", "end", "created", "unix", "epoch", "ms", "utc", "local"}
_ID = re.compile(r"(?:[ _.](?i:id)|Id|ID)$")
_ORDINAL = re.compile(rf"\b({'|'.join(ORDINALS)})\b|(?<=\d)(?:st|nd|rd|th)\b")
_DATED = re.compile(rf"\b{MONTH}(?![a-z])|\d{{4}}\D+\d|\d+[/.-]\d+[/.-]\d")
_STEM = re.compile(r".*(?:\[| \(| [-–] |[:?] |_)", re.DOTALL)


@lru_cache(4096)
def words_in(name: str) -> tuple[str, ...]:
    """Without accents, or words such as "id" beside others: "driverId" and "Driver name" are "driver"."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name[:200]))
    words = re.findall(r"[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", plain).lower())
    return tuple(word for word in words if word not in _FILLERS) or tuple(words)


def hints(name: str, role: str) -> bool:
    return any(map(_PATTERNS[role].fullmatch, words_in(name)))


def means(name: str, role: str) -> bool:
    """Whether it says this and nothing else, as "event_time" says when, and "time_on_page" does not."""
    if role == "when" and _ID.search(name):  # An order's id is no order.
        return False
    words = [word for word in words_in(name) if role != "when" or word not in _BESIDE_TIME]
    return bool(words) and all(map(_PATTERNS[role].fullmatch, words))


def sound_like_headings(names: Sequence[str]) -> bool:
    roles = ("when", "trial", "item", "place", "score", "loss", "case", "owner", "symbol", "path", "count")
    known = sum(name.lower() in ORDINALS or any(hints(name, role) for role in roles) for name in names[:50])
    return known > len(names[:50]) / 2


def name_places(names: Sequence[str]) -> bool:
    """Whether they are "1st", "2nd", ... or "Choice 1", ... . "Rank 1" could as well be the first item's."""
    is_place = hints(names[0], "place") and not hints(names[0], "item") and words_in(names[0]) != ("rank",)
    return is_series(names) and (is_place or bool(_ORDINAL.search(names[0].lower())))


def name_trials(names: Sequence[str]) -> bool:
    """Whether they are "Week 1", "Week 2", ... or dates."""
    return is_series(names) and (
        hints(names[0], "trial") or hints(names[0], "when") or bool(_DATED.search(names[0].lower()))
    )


def is_series(names: Sequence[str]) -> bool:
    return [len(family) for family in series(names)] == [len(names)]


def stem(name: str) -> str:
    """The question that a survey tool puts before an item: "Rank these [" in "Rank these [Tea]"."""
    return found[0] if (found := _STEM.match(name)) else ""


def without_stem(names: Sequence[str]) -> list[str]:
    """
    >>> without_stem(["Rank these [Tea]", "Rank these [Toast]"]), without_stem(["Q1_1", "Q1_2"])
    (['Tea', 'Toast'], ['Q1_1', 'Q1_2'])
    """
    shared = stem(commonprefix(list(names)))  # noqa: RUF071
    closing = {"[": "]", "(": ")"}.get(shared[-1:], "")
    bare = [name[len(shared) :].removesuffix(closing).strip() for name in names]
    return bare if all(bare) and not all(map(str.isdecimal, bare)) else list(names)


def series(names: Sequence[str]) -> list[list[int]]:
    """The groups of names that differ only in a number or a date, each in the order of its numbers.

    >>> series(["id", "2nd choice", "First choice", "age", "Q7_1", "Q7_2"])
    [[2, 1], [4, 5]]
    """
    plain = [_ORDINAL.sub(_ordinal_digits, name.lower().replace("_", " ")) for name in names]
    groups = defaultdict(list)
    for index, name in enumerate(plain):
        shape = re.sub(rf"\d+|\b{MONTH}(?![a-z])" if _DATED.search(name) else r"\d+(?=\D*$)", "\0", name)
        if "\0" in shape:
            groups[shape].append(index)
    found = [group for group in groups.values() if len(group) > 1]
    return [[group[place] for place in _order([plain[index] for index in group])] for group in found]


def _order(names: Sequence[str]) -> list[int]:
    """That of the file, unless the names tell another beyond doubt."""
    as_listed = list(range(len(names)))
    months = [month_number(found[0]) for name in names if (found := re.search(rf"\b{MONTH}", name))]
    if len(months) == len(names):  # Jul.93 could be a day or a year, so only the months' steps count.
        return as_listed[::-1] if len(names) > 2 and (np.diff(months) % 12 == 11).all() else as_listed
    ranks = None if is_date(names[0]) and not re.match(r"\d{4}\D", names[0]) else label_numbers(names)
    return as_listed if ranks is None else list(map(int, ranks.argsort(kind="stable")))


def _ordinal_digits(match: re.Match[str]) -> str:
    return str(ORDINALS.index(match[1]) + 1) if match[1] else ""
