"""The one reader of tables: CSV, TSV, xlsx, pasted text and DataFrames."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias, TypedDict, Unpack

import numpy as np
import pandas as pd

from permlearn_core.errors import InputError
from permlearn_core.tables import delimited
from permlearn_core.tables.cells import MOST_COLUMNS, Codes, Ragged, distinct, folded
from permlearn_core.tables.files import File, FileSource, open_file
from permlearn_core.tables.numbers import counts_up
from permlearn_core.tables.outline import find_outline
from permlearn_core.tables.reading import (
    Data,
    Options,
    Proposal,
    Question,
    Reading,
    asking_once,
    choose,
    given,
    listed,
    quoted,
)
from permlearn_core.tables.sheets import read_frame, read_sheet
from permlearn_core.tables.table import Lexicon, Table, several

TableSource: TypeAlias = FileSource | pd.DataFrame
Content: TypeAlias = str | File | pd.DataFrame
"""Text, a file that is not text, or a DataFrame."""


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


def read_table(source: TableSource, **options: Unpack[TableOptions]) -> Table:
    """
    >>> import io
    >>> table = read_table(io.StringIO("Tasting;\\n\\nDrink;Score\\nTea;8,5\\nNA;7"))
    >>> table.names, table.to_frame()["Drink"].tolist(), table.numbers([1]).ravel().tolist()
    (('Drink', 'Score'), ['Tea', 'NA'], [8.5, 7.0])
    """
    chosen = given(options, TableOptions.__annotations__)
    return table_of(opened(source, chosen)[0], chosen)


def opened(source: TableSource, options: Options) -> tuple[Content, File]:
    """What the source holds, and its file, which for a DataFrame is empty."""
    if isinstance(source, pd.DataFrame):
        return source, File(b"")
    file = open_file(source)
    return file if file.is_workbook or file.is_array else file.text(options.get("encoding")), file


def table_of(content: Content, options: Options) -> Table:
    """The rows of data, under their column names. `options` may hold others beside the table's."""
    content, labelled = _unlabelled(content) if isinstance(content, str) else (content, [])
    whole = whole_table(content, options)
    if options.get("transpose"):
        whole = _transposed(whole)
    header, headings, is_data = find_outline(whole, whole.options.get("header"))
    if not len(table := whole.take(is_data)):
        raise InputError("The table has column names but no rows of data.")
    codes = table.codes
    if headings[0] and not headings[-1] and codes[:, -1].all() and counts_up(table.glance(0)):
        headings = np.roll(headings, 1)  # R's write.table leaves no blank over the row names.
    kept = np.flatnonzero(codes.any(axis=0) | (headings > 0))
    header_line = 0 if header is None else int(whole.lines[header])
    if header_line and (unnamed := codes[:, np.flatnonzero(headings)[-1] + 1 :].any(axis=1)).any():
        raise Question(
            f"{table.line(int(unnamed.argmax()))} has more cells than line {header_line} has column names. "
            "Name every column, and put quotation marks around a cell that holds a separator.",
            {"There are no column names": {"header": 0}},
        )
    skipped = [str(line) for line in whole.lines[~is_data] if line != header_line]
    notes = [f"Skipped as titles, units, totals or notes: line {', '.join(skipped[:20])}."] if skipped else []
    notes += [f"Line {header_line} names the columns."] if header_line else []
    table = replace(
        table,
        names=_unique([whole.texts[headings[column]] or whole.names[column] for column in kept]),
        codes=codes[:, kept],
        widths=np.searchsorted(kept, table.widths),
        options={**whole.options, "header": header_line} if header_line else whole.options,
        notes=(*whole.notes, *notes, *labelled),
    )
    return _filtered(table, options.get("where") or {})


def read_best(
    content: Content,
    options: Options,
    propose: Callable[[Table, Options], Iterable[Proposal]],
    build: Callable[[Table, Options], Reading[Data]],
    fault: str,
) -> Reading[Data]:
    """What `build` makes of the best reading. `fault` is the error if none fits, with {} for the columns.

    There is at most one question about the reading, and one about the doubts that building it raises.
    """

    def choose_roles(settled: Options) -> tuple[Table, Options]:
        table = table_of(content, settled)
        return table, choose(propose(table, settled), settled, fault.format(listed(table.names)))

    def read(settled: Options) -> Reading[Data]:
        made = build(replace(table, options={**table.options, **settled}), settled)
        options, notes = {**table.options, **made.options}, [*table.notes, *made.notes]
        return replace(made, options=options, notes=notes, table=table)

    table, roles = asking_once(choose_roles, options)
    if roles.get("transpose") != options.get("transpose"):
        return read_best(content, roles, propose, build, fault)
    return asking_once(read, roles)


def whole_table(content: Content, options: Options) -> Table:
    """Every row that holds something, with none set aside as a header."""
    known = TableOptions.__annotations__
    wanted = {name: options.get(name) for name in known}
    own = given(wanted, known, delimiter=delimited.DELIMITERS, decimal=".,")
    sheets: tuple[str, ...] = ()
    if isinstance(content, str):
        own["delimiter"] = own.get("delimiter") or delimited.find_delimiter(content)
        cells = Ragged.of_batches(delimited.split_rows(content, own["delimiter"]))
    elif isinstance(content, File):
        if content.is_array:
            raise InputError("A .npy array is read as loss matrices, by read_losses, or by read_matrix.")
        cells, own["sheet"], sheets = read_sheet(content.data, own.get("sheet"))
    else:
        cells = read_frame(content)
        if content.columns.equals(pd.RangeIndex(content.shape[1])) and content.columns.name is None:
            cells.codes[: cells.lengths[0]] = 0  # Numbers that pandas supplied are no names.
        own = own if own.get("transpose") else {"header": int(cells.codes[: cells.lengths[0]].any()), **own}
    grid, beyond = cells.grid()
    if not (filled := grid.any(axis=1)).any():
        raise InputError("There is no data: every line is empty.")
    notes = [f"Read from the sheet {quoted(own['sheet'])}, one of {len(sheets)}."] if sheets[1:] else []
    whole = Table(_numbered(grid), grid, Lexicon(cells.texts), cells.lines, cells.lengths, beyond, own, notes)
    return replace(whole, sheets=sheets).take(slice(None) if filled.all() else np.flatnonzero(filled))


def _unlabelled(text: str) -> tuple[str, list[str]]:
    labels = delimited.line_labels(text := delimited.without_comments(text))
    numbers = np.array([float(found[0]) for label in labels if (found := re.match(r"\d+", label))])
    if labels and len(numbers) == len(labels) and not counts_up(numbers):
        raise InputError(
            f"The lines start with labels such as {quoted(labels[0].strip())}, whose number could be a "
            "count, a date or an id. Put such numbers in a column of their own, under a name."
        )
    return delimited.without_labels(text)


def _transposed(whole: Table) -> Table:
    """Without its titles and totals. Each line of the result is a column of the file."""
    header, _, is_data = find_outline(whole, None)
    codes = whole.codes[is_data | (np.arange(len(whole)) == header)].T
    if whole.beyond or codes.shape[1] > MOST_COLUMNS:
        raise InputError(f"Rows and columns can be swapped only up to {MOST_COLUMNS:,} of each.")
    notes = (*whole.notes, "Rows and columns are swapped, so a line here is a column of the file.")
    lines, widths = np.arange(1, len(codes) + 1), np.full(len(codes), codes.shape[1])
    swapped = replace(whole, names=_numbered(codes), codes=codes, lines=lines, widths=widths, notes=notes)
    return swapped.take(codes.any(axis=1))


def _numbered(grid: Codes) -> tuple[str, ...]:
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
        wanted = {folded(str(value)) for value in several(values)}
        cells, texts = distinct(table.codes[:, table.column(name)], table.texts)
        kept = np.array([folded(text) in wanted for text in texts])[cells]
        if not kept.any():
            raise InputError(f"No row has {listed(sorted(wanted))} in the column {quoted(str(name))}.")
        table = table.take(kept)
    return table
