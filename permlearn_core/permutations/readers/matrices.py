"""One square matrix, from a table, typed text, a .npy array or a Matrix Market file."""

import re
from dataclasses import replace
from typing import Unpack

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, first_cell
from permlearn_core.errors import InputError
from permlearn_core.permutations.matrices import square
from permlearn_core.permutations.readers.arrays import read_array, read_matrix_market
from permlearn_core.tables import FileSource, Table, TableOptions, open_file
from permlearn_core.tables.delimited import find_delimiter
from permlearn_core.tables.frame import TOTAL, counts_up, ends_in_totals
from permlearn_core.tables.loading import whole_table
from permlearn_core.tables.reading import given


def read_matrix(source: FileSource, *, absolute: bool = False, **options: Unpack[TableOptions]) -> Floats:
    """(n, n). Titles and the names of rows and columns are skipped; `absolute` drops the signs.

    >>> import io
    >>> read_matrix(io.StringIO("1/2 1/2\\n1/2 1")).tolist()
    [[0.5, 0.5], [0.5, 1.0]]
    """
    chosen = given(options, ("encoding", "delimiter", "sheet", "decimal"))
    file = open_file(source)
    text = "" if file.is_array or file.is_workbook else file.text(chosen.get("encoding"))
    if file.is_array:
        matrix = read_array(file.data, ("items", "positions"))
    elif text.lstrip()[:14].lower() == "%%matrixmarket":
        matrix = read_matrix_market(text)
    else:
        text = _as_lines(text)
        if find_delimiter(text) == "," and re.search(r"\d +\d", text):
            chosen.setdefault("delimiter", " ")  # The commas are decimal marks.
        matrix = _numbers(whole_table(file, chosen, text))
    matrix = square(finite_array(matrix, "The matrix", 2))
    return np.abs(matrix) if absolute else matrix


def _as_lines(text: str) -> str:
    """A row a line, from the notation of Python, [[1, 2], [3, 4]], or of MATLAB, [1 2; 3 4]."""
    bare = text.strip()
    if "\n" not in bare or (bare.startswith("[") and bare.endswith("]")):
        return re.sub(r"\]\s*,?\s*\[|;\s*", "\n", bare).replace("[", "").replace("]", "")
    return text


def _numbers(table: Table) -> Floats:
    if len(table) > 1 and ends_in_totals(table.codes, table.texts):
        table = table.first(len(table) - 1)
    if any(map(TOTAL.fullmatch, table.texts[table.codes[:, -1]])) and table.names[1:]:
        table = replace(table, names=table.names[:-1], codes=table.codes[:, :-1])
    values, _ = table.numbers_and_words(range(len(table.names)))
    is_number, filled = ~np.isnan(values), table.codes > 0
    if not is_number.any():
        raise InputError("The file holds no numbers. Put a row of the matrix on each line.")
    first_row = int((2 * is_number.sum(axis=1) >= is_number.sum(axis=1).max()).argmax())
    if is_number[:first_row, filled.any(axis=0).argmax()].any():
        first_row = int(is_number.any(axis=1).argmax())  # A short or mistyped first row is not a title.
    columns = np.flatnonzero(filled[first_row:].any(axis=0))
    has_empty_corner = not is_number[first_row, columns[0]] and is_number[first_row, columns[1:]].all()
    cells, rows = table.texts[table.codes[first_row:, columns]], len(table) - first_row
    if rows > 1 and not is_number[first_row:, columns[0]].any():
        columns = columns[1:]
        first_row += rows == len(columns) + 1 and counts_up(cells[0, 1:])
    elif has_empty_corner and counts_up(cells[0, 1:]) and counts_up(cells[1:, 0]):
        first_row, columns = first_row + 1, columns[1:]
    elif rows == len(columns) + 1 and counts_up(cells[0]):
        first_row += 1
    elif first_row and rows == len(columns) - 1 and counts_up(cells[:, 0]):
        columns = columns[1:]
    body = replace(table, codes=table.codes[first_row:], lines=table.lines[first_row:])
    matrix = body.numbers(columns.tolist())
    if np.isnan(matrix).any():
        row, place = first_cell(np.isnan(matrix)).index
        raise InputError(f"{body.cell(row, columns[place])}. Every row needs {len(columns)} numbers.")
    return matrix
