"""The one reader of tables: CSV, TSV, xlsx and pasted text."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Cells, Codes, distinct, folded
from permlearn_core.tables.delimited import (
    DELIMITERS,
    LINE_LABEL,
    find_delimiter,
    line_label_note,
    split_rows,
)
from permlearn_core.tables.files import File, FileSource, open_file
from permlearn_core.tables.frame import counts_up, find_frame
from permlearn_core.tables.reading import Question, given, listed, quoted
from permlearn_core.tables.table import Table
from permlearn_core.tables.workbooks import read_sheet

MOST_COLUMNS = 20_000

_SAMPLE_ROWS = 50


class TableOptions(TypedDict, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    encoding: str | None
    delimiter: str | None
    sheet: str | None
    header: int | None
    transpose: bool | None
    decimal: str | None
    day_first: bool | None
    where: Mapping[str, Sequence[object]] | None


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
    if options.get("transpose"):
        whole = _transposed(whole)
    frame = find_frame(whole.codes, whole.texts, whole.lines, options.get("header"))
    codes = whole.codes[frame.is_data]
    if not len(codes):
        raise InputError("The table has column names but no rows of data.")
    headings = frame.headings
    if headings[0] and not headings[-1] and codes[:, -1].all() and counts_up(whole.texts[codes[:, 0]]):
        headings = np.roll(headings, 1)  # R's write.table leaves no blank over the row names.
    kept = np.flatnonzero(codes.any(axis=0) | (headings > 0))
    header_line = 0 if frame.header is None else int(whole.lines[frame.header])
    if header_line and (beyond := codes[:, np.flatnonzero(headings)[-1] + 1 :].any(axis=1)).any():
        line = whole.line(np.flatnonzero(frame.is_data)[beyond.argmax()])
        raise Question(
            f"{line} has more cells than line {header_line} has column names. Name every column, and put "
            "quotation marks around a cell that holds a separator.",
            {"There are no column names": {"header": 0}},
        )
    skipped = [str(line) for line in whole.lines[~frame.is_data] if line != header_line]
    notes = [f"Skipped as titles, units, totals or notes: line {', '.join(skipped[:20])}."] if skipped else []
    notes += [f"Line {header_line} names the columns."] if header_line else []
    table = replace(
        whole,
        names=_unique([whole.texts[headings[column]] or whole.names[column] for column in kept]),
        codes=codes[:, kept],
        lines=whole.lines[frame.is_data],
        options={**whole.options, "header": header_line} if header_line else whole.options,
        notes=(*whole.notes, *notes),
    )
    return _filtered(table if header_line else _without_line_labels(table), options.get("where") or {})


def _without_line_labels(table: Table) -> Table:
    """A name, number or bullet typed before each line would pass for a part of its first cell."""
    if len(table.names) < 2 or not all(map(LINE_LABEL.match, table.texts[table.codes[:_SAMPLE_ROWS, 0]])):
        return table
    cells, spellings = distinct(table.codes[:, 0], table.texts)
    bare = [LINE_LABEL.sub("", text) for text in spellings]
    others = set(map(folded, distinct(table.codes[:, 1:], table.texts)[1]))
    recur = len(set(bare)) < len(bare) or not others.isdisjoint(map(folded, bare)) or spellings[0][0] in "-*•"
    if not recur or not others.isdisjoint(map(folded, spellings)):
        return table
    numbers = [found[0] for text in spellings if (found := re.match(r"\d+", text))]
    if len(numbers) == len(spellings) and not (len(numbers) == len(table) and counts_up(numbers)):
        raise InputError(
            f"{table.cell(0, 0)}, whose number could be a count, a date or an id. Put such numbers in a "
            "column of their own, under a name."
        )
    merged, texts = pd.factorize(np.append(table.texts, np.array(bare, dtype=object)))
    codes = np.column_stack([merged[len(table.texts) + cells], table.codes[:, 1:]]).astype(np.int32)
    return replace(table, codes=codes, texts=texts, notes=(*table.notes, line_label_note(spellings[0])))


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
    notes = (f"Read from the sheet {quoted(own['sheet'])}, one of {len(sheets)}.",) if sheets[1:] else ()
    return Table(_numbered(grid), grid, cells.texts, lines, own, notes, sheets)


def _transposed(whole: Table) -> Table:
    """Without its titles and totals. Each line of the result is a column of the file."""
    frame = find_frame(whole.codes, whole.texts, whole.lines, None)
    codes = whole.codes[frame.is_data | (np.arange(len(whole)) == frame.header)].T
    filled = np.flatnonzero(codes.any(axis=1))
    notes = (*whole.notes, "Rows and columns are swapped, so a line here is a column of the file.")
    return replace(whole, names=_numbered(codes), codes=codes[filled], lines=filled + 1, notes=notes)


def _numbered(grid: Codes) -> tuple[str, ...]:
    if grid.shape[1] > MOST_COLUMNS:
        raise InputError(f"The table has {grid.shape[1]:,} columns, over the limit of {MOST_COLUMNS:,}.")
    return tuple(f"Column {number + 1}" for number in range(grid.shape[1]))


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
