"""The one reader of tables: CSV, TSV, xlsx and pasted text."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypedDict, Unpack

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Cells, Codes, Texts, distinct, folded
from permlearn_core.tables.delimited import DELIMITERS, find_delimiter, split_rows
from permlearn_core.tables.files import File, FileSource, open_file
from permlearn_core.tables.frame import find_frame
from permlearn_core.tables.numbers import MISSING, is_number, to_numbers
from permlearn_core.tables.reading import Question, given, listed, quoted
from permlearn_core.tables.times import date_ranks, is_date, label_numbers
from permlearn_core.tables.workbooks import read_sheet

Kind = Literal["empty", "numbers", "dates", "text"]

MOST_COLUMNS = 20_000
_LONGEST_ID = 100
_SAMPLE_ROWS = 200


class TableOptions(TypedDict, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    encoding: str | None
    delimiter: str | None
    sheet: str | None
    header: int | None
    decimal: str | None
    day_first: bool | None
    where: Mapping[str, Sequence[object]] | None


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
        if self.kinds[column] == "dates":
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
            if text.lower() not in MISSING:
                votes["dates" if is_date(text) else "numbers" if is_number(text) else "text"] += count
        return max(votes, key=votes.__getitem__)


def read_table(source: FileSource, **options: Unpack[TableOptions]) -> Table:
    """
    >>> import io
    >>> table = read_table(io.StringIO("Tasting;\\n\\nDrink;Score\\nTea;8,5\\nNA;7"))
    >>> table.names, table.head()["Drink"].tolist(), table.numbers([1]).ravel().tolist()
    (('Drink', 'Score'), ['Tea', 'NA'], [8.5, 7.0])
    """
    return table_of(open_file(source), given(options, TableOptions.__annotations__))


def table_of(file: File, options: Mapping[str, Any], text: str | None = None) -> Table:
    """`options` may hold others beside the table's; `text` saves decoding the file again."""
    whole = whole_table(file, options, text)
    frame = find_frame(whole.codes, whole.texts, whole.lines, options.get("header"))
    codes = whole.codes[frame.is_data]
    if not len(codes):
        raise InputError("The table has column names but no rows of data.")
    headings = np.zeros_like(codes[0]) if frame.header is None else whole.codes[frame.header]
    kept = np.flatnonzero(codes.any(axis=0) | (headings > 0))
    header_line = 0 if frame.header is None else int(whole.lines[frame.header])
    skipped = [str(line) for line in whole.lines[~frame.is_data] if line != header_line]
    notes = [f"Skipped as titles, units or totals: line {', '.join(skipped[:20])}."] if skipped else []
    notes += [f"Line {header_line} names the columns."] if header_line else []
    table = replace(
        whole,
        names=_unique([whole.texts[headings[column]] or whole.names[column] for column in kept]),
        codes=codes[:, kept],
        lines=whole.lines[frame.is_data],
        options={**whole.options, "header": header_line} if header_line else whole.options,
        notes=(*whole.notes, *notes),
    )
    return _filtered(table, options.get("where") or {})


def whole_table(file: File, options: Mapping[str, Any], text: str | None = None) -> Table:
    """Every row that holds something, with none set aside as a header."""
    known = TableOptions.__annotations__
    own = given({name: options.get(name) for name in known}, known, delimiter=DELIMITERS, decimal=".,")
    sheets: tuple[str, ...] = ()
    if file.is_workbook:
        sheet = read_sheet(file.data, own.get("sheet"))
        cells, sheets, own["sheet"] = Cells.of(sheet.rows), sheet.all_names, sheet.name
    else:
        text = file.text(own.get("encoding")) if text is None else text
        own["delimiter"] = own.get("delimiter") or find_delimiter(text)
        cells = Cells.of_batches(split_rows(text, own["delimiter"]))
    grid, lines = cells.grid()
    if not len(grid):
        raise InputError("The file is empty.")
    if grid.shape[1] > MOST_COLUMNS:
        raise InputError(f"The table has {grid.shape[1]:,} columns, over the limit of {MOST_COLUMNS:,}.")
    notes = (f"Read from the sheet {quoted(own['sheet'])}, one of {len(sheets)}.",) if sheets[1:] else ()
    names = tuple(f"Column {number + 1}" for number in range(grid.shape[1]))
    return Table(names, grid, cells.texts, lines, own, notes, sheets)


def _unique(names: list[str]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for number, name in enumerate(names, 1):
        while name in seen:
            name = f"{name} (column {number})"
        seen[name] = None
    return tuple(seen)


def _filtered(table: Table, where: Mapping[str, Sequence[object]]) -> Table:
    if not isinstance(where, Mapping):
        raise InputError("where must map a column's name to the values to keep.")
    for name, values in where.items():
        many = values if isinstance(values, Iterable) and not isinstance(values, str) else [values]
        wanted = {folded(str(value)) for value in many}
        cells, texts = distinct(table.codes[:, table.column(name)], table.texts)
        kept = np.array([folded(text) in wanted for text in texts])[cells]
        if not kept.any():
            raise InputError(f"No row has {listed(sorted(wanted))} in the column {quoted(str(name))}.")
        table = replace(table, codes=table.codes[kept], lines=table.lines[kept])
    return table
