"""A table of text cells, whose columns can be taken as names, numbers or moments."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Texts, distinct, folded
from permlearn_core.tables.numbers import MISSING, any_number, to_numbers
from permlearn_core.tables.reading import listed, quoted
from permlearn_core.tables.time.dates import CLOCK, date_ranks, is_date
from permlearn_core.tables.time.periods import label_numbers, period_ranks

Kind = Literal["empty", "numbers", "clocks", "dates", "text"]
BLANK, NUMBER, TIME, DATE, WORD, PADDED = range(6)
"""What a cell can be. Padded digits, such as 007, are as likely a name as a number."""

_KINDS: tuple[Kind, ...] = ("empty", "numbers", "clocks", "dates", "text")
_NUMBERED = re.compile(r"\D{0,20}(\d{1,4})\D{0,30}")
_UNITS = ("", "I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX")
_ROMAN = {"X" * (number // 10) + _UNITS[number % 10]: number for number in range(1, 40)}
_LONGEST_VALUE = 100
_HUGE = 1e100  # Readings are weighed by sums of squares, which must not overflow.
_SAMPLE_ROWS = 200


class Lexicon:
    """A file's distinct cells. Each is typed once, when it is first looked at."""

    def __init__(self, texts: Texts) -> None:
        self.texts = texts
        self._kinds, self._values = np.full(len(texts), -1, np.int8), np.full(len(texts), np.nan)

    def kinds(self, codes: Codes) -> NDArray[np.int8]:
        for code in set(codes[self._kinds[codes] < 0].tolist()):
            self._values[code], self._kinds[code] = _typed(self.texts[code])
        return self._kinds[codes]

    def values(self, codes: Codes, labels: bool = False) -> Floats:
        """By whichever decimal mark suits. A word is NaN, except that with `labels` "Choice 2" is 2."""
        are_words = self.kinds(codes) == WORD
        return self._values[codes] if labels else np.where(are_words, np.nan, self._values[codes])


def _typed(text: str) -> tuple[float, int]:
    if len(text) > _LONGEST_VALUE:
        return math.nan, WORD
    if text.isdecimal():
        return float(text), PADDED if text[1:] and text[0] == "0" else NUMBER
    if text.lower() in MISSING:
        return math.nan, BLANK
    if CLOCK.fullmatch(text):
        return any_number(text), TIME
    if is_date(text):
        return math.nan, DATE
    if not math.isnan(value := any_number(text)):
        return min(max(value, -_HUGE), _HUGE), NUMBER
    return float(found[1]) if (found := _NUMBERED.fullmatch(text)) else _ROMAN.get(text, math.nan), WORD


@dataclass(frozen=True, eq=False)
class Table:
    """`texts[codes]` are the cells of the data rows, as typed; code 0 is blank. `lines` count from 1.

    `widths` says how many cells each row had, and `beyond` holds, by line, those that did not fit in `codes`.
    """

    names: tuple[str, ...]
    codes: Codes
    lexicon: Lexicon
    lines: Ints
    widths: Ints
    beyond: Mapping[int, Codes] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    sheets: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def texts(self) -> Texts:
        return self.lexicon.texts

    @property
    def has_header(self) -> bool:
        return bool(self.options.get("header"))

    def to_frame(self) -> pd.DataFrame:
        """The cells as text, by line number."""
        return pd.DataFrame(self.texts[self.codes], self.lines, self.names)

    def take(self, rows: slice | Ints | Bools) -> "Table":
        return replace(self, codes=self.codes[rows], lines=self.lines[rows], widths=self.widths[rows])

    def column(self, name: object) -> int:
        wanted = str(name)
        index = self._index.get(wanted, self._index.get(folded(wanted)))
        if index is None:
            raise InputError(
                f"There is no column {quoted(wanted)}. The columns are {listed(self.names, 15)}."
            )
        return index

    def columns(self, names: object, least: int = 1) -> list[int]:
        """Of one name or several."""
        if len(indices := list(dict.fromkeys(map(self.column, several(names))))) < least:
            raise InputError("Choose at least one column.")
        return indices

    def given(self, options: Mapping[str, Any], *roles: str) -> list[int]:
        """The columns that these options name, if they are set."""
        return [column for role in roles for column in self.columns(options.get(role, []), 0)]

    def named(self, columns: Iterable[int]) -> list[str]:
        return [self.names[column] for column in columns]

    def line(self, row: int) -> str:
        return f"{'Line' if 'delimiter' in self.options else 'Row'} {self.lines[row]}"

    def cell(self, row: int, column: int) -> str:
        name = self.names[column]
        where = f"column {quoted(name)}" if self.has_header else name.lower()
        text = self.texts[self.codes[row, column]]
        return f"{self.line(row)}, {where}, {f'holds {quoted(text)}' if text else 'is blank'}"

    @cached_property
    def kinds(self) -> list[Kind]:
        """What most of each column's filled cells are."""
        return [self._kind(column[column > 0]) for column in self.codes.T]

    def of_kind(self, *kinds: Kind) -> list[int]:
        return [column for column, kind in enumerate(self.kinds) if kind in kinds]

    def glance(self, columns: int | Sequence[int], rows: slice | Ints = slice(None)) -> Floats:
        """The numbers, for weighing readings: NaN for anything else, and never a question."""
        return self.lexicon.values(self.codes[rows][:, columns])

    def numbers_and_words(self, columns: Sequence[int]) -> tuple[Floats, Bools]:
        """(rows, columns): the numbers, NaN where there is none, and where a cell holds something else."""
        cells, texts = distinct(self.codes[:, columns], self.texts)
        point_is_usual = self.options.get("delimiter") not in (";", "\t")
        values, words = to_numbers(texts, self.options.get("decimal"), point_is_usual)
        return np.where(words, np.nan, values)[cells], words[cells]

    def numbers(self, columns: Sequence[int]) -> Floats:
        """(rows, columns), NaN where blank. A word is refused."""
        values, words = self.numbers_and_words(columns)
        if words.any():
            row, place = first_cell(words).index
            raise InputError(f"{self.cell(row, columns[place])}, which is not a finite number. Correct it.")
        return values

    def moments(self, column: int) -> Floats | None:
        """(rows,): numbers in the order of the column's dates, numbers or numbered labels, if it has such.

        NaN where a cell is blank or does not fit the others.
        """
        cells, texts = distinct(self.codes[:, column], self.texts)
        filled = [place for place, text in enumerate(texts) if len(text) > 4 or text.lower() not in MISSING]
        texts, moments = [texts[place] for place in filled], np.full(len(texts), np.nan)
        if not texts:
            return None
        if (periods := period_ranks(texts)) is not None:
            moments[filled] = periods
        elif self.kinds[column] in ("dates", "clocks"):
            moments[filled] = date_ranks(texts, self.options.get("day_first"))
        elif all(map(str.isdecimal, texts)) and max(map(len, texts)) <= _LONGEST_VALUE:
            whole = np.array(list(map(int, texts)), dtype=object)  # A float would merge long ids.
            moments[filled] = pd.factorize(whole, sort=True)[0]
        elif self.kinds[column] == "numbers":
            return self.numbers_and_words([column])[0][:, 0]
        elif (ranks := label_numbers(texts)) is None:
            return None
        else:
            moments[filled] = ranks
        return moments[cells]

    def left_out(self, used: Iterable[int]) -> list[str]:
        """A note that names the other columns."""
        unused = sorted(set(range(len(self.names))).difference(used))
        return [f"Columns not used: {listed(self.named(unused))}."] if unused else []

    @cached_property
    def _index(self) -> dict[str, int]:
        exact = {name: index for index, name in enumerate(self.names)}
        return {folded(name): index for name, index in exact.items()} | exact

    def _kind(self, filled: Codes) -> Kind:
        """A few words, such as "DNF", may fill most of a column of numbers."""
        sample = filled[:: len(filled) // _SAMPLE_ROWS + 1]
        cells, kinds = (
            np.bincount(self.lexicon.kinds(each), minlength=6) for each in (sample, np.unique(sample))
        )
        if not cells[NUMBER:PADDED].any():
            return "numbers" if cells[PADDED] else "empty"
        return _KINDS[
            1 + int((kinds if kinds[NUMBER] >= max(kinds[WORD], 1) else cells)[NUMBER:PADDED].argmax())
        ]


def several(values: object) -> list[Any]:
    """An option that takes a list also takes one value."""
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
