"""A table of text cells, whose columns can be taken as names, numbers or moments."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Texts, distinct, folded
from permlearn_core.tables.numbers import MISSING, is_code, is_number, to_numbers
from permlearn_core.tables.periods import is_month, label_numbers, period_ranks
from permlearn_core.tables.reading import Question, listed, quoted
from permlearn_core.tables.times import CLOCK, date_ranks, is_date

Kind = Literal["empty", "numbers", "dates", "text"]

_LAST_OF_THE_YEAR = {"month": "12", "week": "52"}
_LONGEST_ID = 100
_SAMPLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Table:
    """`texts[codes]` are the cells of the data rows, as typed; code 0 is blank. `lines` count from 1."""

    names: tuple[str, ...]
    codes: Codes
    texts: Texts
    lines: Ints
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    sheets: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.codes)

    @property
    def has_header(self) -> bool:
        return bool(self.options.get("header"))

    def head(self, rows: int = 5, columns: int = 30) -> pd.DataFrame:
        return pd.DataFrame(self.texts[self.codes[:rows, :columns]], self.lines[:rows], self.names[:columns])

    def first(self, rows: int) -> "Table":
        return replace(self, codes=self.codes[:rows], lines=self.lines[:rows])

    def column(self, name: object) -> int:
        wanted = str(name)
        index = self._index.get(wanted, self._index.get(folded(wanted)))
        if index is None:
            raise InputError(
                f"There is no column {quoted(wanted)}. The columns are {listed(self.names, 15)}."
            )
        return index

    def columns(self, names: object) -> list[int]:
        """Of one name or several."""
        many = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
        if not (indices := list(dict.fromkeys(map(self.column, many)))):
            raise InputError("Choose at least one column.")
        return indices

    def named(self, columns: Iterable[int]) -> list[str]:
        return [self.names[column] for column in columns]

    def line(self, row: int) -> str:
        return f"{'Row' if self.sheets else 'Line'} {self.lines[row]}"

    def cell(self, row: int, column: int) -> str:
        name = self.names[column]
        where = f"column {quoted(name)}" if self.has_header else name.lower()
        text = self.texts[self.codes[row, column]]
        return f"{self.line(row)}, {where}, {f'holds {quoted(text)}' if text else 'is blank'}"

    @cached_property
    def kinds(self) -> list[Kind]:
        """What most of each column's filled cells are."""
        return [self._kind(column[column > 0]) for column in self.codes.T]

    def keys(self, column: int, what: str, fold: bool = True) -> tuple[Ints, list[str]]:
        """Each row's number among the column's distinct cells, and those cells. None may be blank."""
        codes = self.codes[:, column]
        if not codes.all():
            raise InputError(f"{self.cell(int(codes.argmin()), column)}. Every row needs its {what}.")
        return distinct(codes, self.texts, fold)

    def steps(self, columns: Sequence[int], padding: bool | None) -> Codes:
        """The columns' cells. Marks such as NA that only ever end rows are blank if they are `padding`."""
        codes = self.codes[:, columns]
        is_mark = np.array([text.lower() in MISSING for text in self.texts])[codes]
        trails = np.logical_and.accumulate(is_mark[:, ::-1], axis=1)[:, ::-1]
        could_pad = len(columns) > 1 and codes.all() and is_mark.any() and (is_mark == trails).all()
        if padding is None and could_pad:
            row, place = first_cell(trails).index
            raise Question(
                f"{self.cell(row, columns[place])}, which only ever ends a row. Is it padding?",
                {"It is padding": {"padding": True}, "It is a name": {"padding": False}},
            )
        return np.where(trails, 0, codes) if padding else codes

    def numbers_and_words(self, columns: Sequence[int]) -> tuple[Floats, Bools]:
        """(rows, columns): the numbers, NaN where there is none, and where a cell holds something else."""
        cells, texts = distinct(self.codes[:, columns], self.texts)
        point_is_usual = self.options.get("delimiter") not in (";", "\t")
        values, words = to_numbers(texts, self.options.get("decimal"), point_is_usual)
        return np.where(words, np.nan, values)[cells], words[cells]

    def numbers(self, columns: Sequence[int], ways_out: Mapping[str, Any] | None = None) -> Floats:
        """(rows, columns), NaN where blank. A word is refused, with `ways_out` as a question's answers."""
        values, words = self.numbers_and_words(columns)
        if words.any():
            row, place = first_cell(words).index
            message = f"{self.cell(row, columns[place])}, which is not a finite number. Correct or clear it."
            raise Question(message, ways_out) if ways_out else InputError(message)
        return values

    def moments(self, column: int) -> Floats | None:
        """(rows,): numbers in the order of the column's dates, numbers or numbered labels, if it has such."""
        cells, texts = self.keys(column, "date or number", fold=False)
        if (periods := period_ranks(texts)) is not None:
            moments = periods[cells]
        elif self.kinds[column] == "dates":
            moments = date_ranks(texts, self.options.get("day_first"))[cells]
        elif all(map(str.isdecimal, texts)) and max(map(len, texts)) <= _LONGEST_ID:
            whole = np.array(list(map(int, texts)), dtype=object)  # A float would merge long ids.
            moments = pd.factorize(whole, sort=True)[0].astype(np.float64)[cells]
        elif self.kinds[column] == "numbers":
            moments = self.numbers_and_words([column])[0][:, 0]
        else:
            return None if (ranks := label_numbers(texts)) is None else ranks[cells]
        if np.isnan(moments).any():
            raise InputError(
                f"{self.cell(int(np.isnan(moments).argmax()), column)}, which does not fit the "
                f"{self.kinds[column]} in the rest of the column. Correct it or remove the row."
            )
        return moments

    def is_clock(self, column: int) -> bool:
        """Whether it holds times with no date, which may as well be durations."""
        return self.kinds[column] == "dates" and bool(CLOCK.fullmatch(self._first_cell(column)))

    def comes_round(self, column: int) -> bool:
        """Whether its moments start again, as times do at midnight and months in January."""
        last = _LAST_OF_THE_YEAR.get(folded(self.names[column]))
        ends_a_year = last is not None and last in self.texts[np.unique(self.codes[:, column])]
        return ends_a_year or self.is_clock(column) or is_month(self._first_cell(column))

    def _first_cell(self, column: int) -> str:
        return str(self.texts[self.codes[(self.codes[:, column] > 0).argmax(), column]])

    def left_out(self, used: Iterable[int | None]) -> list[str]:
        """A note that names the other columns."""
        unused = sorted(set(range(len(self.names))).difference(used))
        return [f"Columns not used: {listed(self.named(unused))}."] if unused else []

    @cached_property
    def _index(self) -> dict[str, int]:
        exact = {name: index for index, name in enumerate(self.names)}
        return {folded(name): index for name, index in exact.items()} | exact

    def _kind(self, filled: Codes) -> Kind:
        sample = Counter(self.texts[filled[:: len(filled) // _SAMPLE_ROWS + 1]].tolist())
        votes: Counter[Kind] = Counter({"empty": 0, "numbers": 0, "dates": 0})  # A tie goes to the earlier.
        for text, count in sample.items():
            if text.lower() not in MISSING and not is_code(text):
                votes["dates" if is_date(text) else "numbers" if is_number(text) else "text"] += count
        kind = max(votes, key=votes.__getitem__)
        return "numbers" if kind == "empty" and any(map(is_code, sample)) else kind
