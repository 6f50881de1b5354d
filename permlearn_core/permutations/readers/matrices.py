"""One matrix, from a table, typed text, a .npy array or a Matrix Market file."""

import re
from dataclasses import replace
from typing import Unpack

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, first_cell
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_items
from permlearn_core.permutations.readers.arrays import read_array, read_matrix_market
from permlearn_core.tables.delimited import without_comments
from permlearn_core.tables.files import File
from permlearn_core.tables.loading import TableOptions, TableSource, opened, whole_table
from permlearn_core.tables.numbers import counts_up
from permlearn_core.tables.outline import TOTAL, ends_in_totals
from permlearn_core.tables.reading import Question, Reading, given
from permlearn_core.tables.table import Table

_WRAPPER = re.compile(r"^(?:\w+ ?= ?)?(?:[\w.]*(?:array|matrix|tensor)\()?(?=[\[({])", re.IGNORECASE)
_NUMBERS_ONLY = re.compile(r"[-+−\d\s.,;/%eE\[\](){}]*")


def read_matrix(
    source: TableSource, *, absolute: bool = False, square: bool = True, **options: Unpack[TableOptions]
) -> Floats:
    """(n, n), or (m, n) if it need not be `square`. `absolute` drops the signs.

    >>> import io
    >>> read_matrix(io.StringIO("1/2 1/2\\n1/2 1")).tolist()
    [[0.5, 0.5], [0.5, 1.0]]
    """
    matrix = inspect_matrix(source, absolute=absolute, **options).value.to_numpy(np.float64, copy=True)
    if square and len(matrix) != matrix.shape[1]:
        raise InputError(f"The matrix is {len(matrix)} x {matrix.shape[1]}, not square.")
    return matrix


def inspect_matrix(
    source: TableSource, *, absolute: bool = False, **options: Unpack[TableOptions]
) -> Reading[pd.DataFrame]:
    """A matrix of any shape, with the names of its rows and columns, or else their numbers from 0.

    >>> import io
    >>> inspect_matrix(io.StringIO(",Mon,Tue,Wed\\nAnn,1,2,3\\nBo,4,5,6")).value
         Mon  Tue  Wed
    Ann  1.0  2.0  3.0
    Bo   4.0  5.0  6.0
    """
    chosen = given(options, dict.fromkeys(("encoding", "delimiter", "sheet", "decimal", "header")))
    content, file = opened(source, chosen)
    if isinstance(content, File) and content.is_array:
        frame = pd.DataFrame(read_array(content.data, ("rows", "columns")))
    elif isinstance(content, str) and content.lstrip()[:14].lower() == "%%matrixmarket":
        frame = pd.DataFrame(read_matrix_market(content))
    else:
        content = without_comments(content) if isinstance(content, str) else content
        lines = _WRAPPER.sub("", content.strip()).split("\n") if isinstance(content, str) else []
        if lines and all(map(_NUMBERS_ONLY.fullmatch, lines if file.name else lines[:1])):
            content, delimiter = _as_lines("\n".join(lines))
            decimal = None if file.name or "," in content else "."
            chosen = {"delimiter": delimiter, "decimal": decimal, **chosen}
        frame = _named_numbers(whole_table(content, chosen), file.suffix in (".csv", ".tsv", ".xlsx"))
    check_items(len(frame)), check_items(frame.shape[1]), finite_array(frame, "The matrix", 2)
    return Reading(
        frame.abs() if absolute else frame, f"{len(frame):,} rows of {frame.shape[1]:,} numbers.", chosen
    )


def _as_lines(text: str) -> tuple[str, str]:
    """A row a line, and what parts its numbers, from CSV or as typed: [[1, 2], [3, 4]] or [1 2; 3 4]."""
    if re.search(r"[\])}]\s*[,;]?\s*[\[({]", text):  # Brackets end the rows, and lines may wrap.
        text = re.sub(r"[\])}]\s*[,;]?\s*[\[({]", "\n", " ".join(text.split()))
    text = re.sub(r"[ ,;]+$", "", re.sub(r"[\[\](){}]", "", text), flags=re.MULTILINE)
    if "\n" not in text or re.search(r"\d,? +-?\d[^\n;]*;", text):
        text = re.sub(r" *; *| / (?=\S+ +\S)", "\n", text)
    marks = [mark for mark in ";\t" if mark in text] or [" " if re.search(r"[\d.%] +[-+−.\d]", text) else ","]
    return text, marks[0]


def _named_numbers(table: Table, is_saved: bool) -> pd.DataFrame:
    """Words name rows and columns. Numbers do so only beside a blank corner, or under the option `header`."""
    if len(table) > 1 and ends_in_totals(table.codes, table.lexicon):
        table = table.take(slice(-1))
    if any(map(TOTAL.fullmatch, table.texts[table.codes[:, -1]])) and table.names[1:]:
        table = replace(table, names=table.names[:-1], codes=table.codes[:, :-1])
    values = table.numbers_and_words(range(len(table.names)))[0]
    is_number, filled = ~np.isnan(values), table.codes > 0
    if not is_number.any() or table.beyond:
        raise InputError("There are no numbers, or too many in a line. Put a row of the matrix on each line.")
    top = int((2 * is_number.sum(axis=1) >= is_number.sum(axis=1).max()).argmax())
    if is_number[:top, filled.any(axis=0).argmax()].any():
        top = int(is_number.any(axis=1).argmax())  # A short or mistyped first row is not a title.
    if header := table.options.get("header"):
        top = int(np.searchsorted(table.lines, header, "right"))
    used = np.flatnonzero(filled[top:].any(axis=0)).tolist()
    naming = [each for each in used if len(table) > top + 1 and not is_number[top:, each].any()]
    columns = [column for column in used if column not in naming]
    if not columns:
        raise InputError("There are no numbers below the column names.")
    is_numbered = header is None and counts_up(values[top, columns if naming else columns[1:]])
    has_blank_corner = not naming and not is_number[top, columns[0]]
    lacks_a_heading = top and not naming and not filled[top - 1, [columns[0], columns[-1]]].all()
    counts_from_zero = not top and values[0, columns[0]] == 0 and counts_up(values[0, columns])
    if is_numbered and has_blank_corner and counts_up(values[top + 1 :, columns[0]]):
        top, naming, columns = top + 1, columns[:1], columns[1:]
    elif is_numbered and naming and (not filled[top, naming[0]] or len(table) - top == len(columns) + 1):
        top += 1
    elif lacks_a_heading and counts_up(values[top:, columns[0]]):
        naming, columns = columns[:1], columns[1:]
    elif is_saved and header is None and counts_from_zero:
        raise Question(
            f"{table.line(0)} counts up from 0. Does it number the columns?",
            {"It does": {"header": int(table.lines[0])}, "It is a row of the matrix": {"header": 0}},
        )
    body = replace(table.take(slice(top, None)), options={**table.options, "header": 0})
    matrix = body.numbers(columns)
    if np.isnan(matrix).any():
        row, place = first_cell(np.isnan(matrix)).index
        raise InputError(f"{body.cell(row, columns[place])}. Every row needs {len(columns)} numbers.")
    above = table.texts[table.codes[top - 1][filled[top - 1]]][-len(columns) :] if top else []
    if top and filled[top - 1, columns].all():
        above = table.texts[table.codes[top - 1, columns]]
    rows = body.texts[body.codes[:, naming[0]]] if naming else None
    return pd.DataFrame(matrix, rows, above if len(above) == len(columns) else None)
