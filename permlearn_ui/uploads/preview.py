"""A file's first rows with each column's role, beside what was read from them."""

from collections.abc import Iterator, Mapping
from itertools import groupby, islice
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core.permutations import Losses, Rankings
from permlearn_core.spectral import Sample
from permlearn_core.tables.table import Table, several
from permlearn_plots.text import short_names

_ROLES = {
    "trial": "trial",
    "item": "item",
    "position": "position",
    "value": "result",
    "divide_by": "divisor",
    "columns": "used",
    "id": "sequence",
    "time": "time",
    "until": "until",
    "symbol": "symbol",
    "count": "count",
    "weight": "weight",
}
_ROLE_OF_COLUMNS = {"orders": "place", "ranks": "item", "across": "trial", "wide": "step"}
_ROWS, _ROW_HEIGHT = 4, 24
_MOST_USED, _MOST_UNUSED, _MOST_IN_VIEW, _MOST_NAMED = 20, 12, 7, 8
_LONGEST_NAME, _LONGEST_CELL = 24, 60


def show_side_by_side(table: Table | None, options: Mapping[str, Any], data: object) -> None:
    """Either may be missing: not every file is a table, and not every table has been read."""
    read = pd.DataFrame(islice(in_words(data), _ROWS), columns=["", "As read"])
    left, right = st.columns([3, 2]) if table and len(read) else (st, st)
    if table:
        rows, unused = marked_rows(table, options)
        faded = rows.style.set_properties(pd.Index(unused), color="#8a8a8a")
        left.dataframe(faded, hide_index=True, row_height=_ROW_HEIGHT)
    if len(read):
        right.dataframe(read, hide_index=True, row_height=_ROW_HEIGHT)


def marked_rows(table: Table, options: Mapping[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    """The first rows, under headings such as "Driver → item"; and the headings that have no role."""
    words = {**_ROLES, "columns": _ROLE_OF_COLUMNS.get(options.get("layout", ""), "used")}
    roles = {name: word for option, word in words.items() for name in several(options.get(option, []))}
    used, unused = (
        [each for each, name in enumerate(table.names) if (name in roles) == side] for side in (True, False)
    )
    columns = used[:_MOST_USED] + unused[:_MOST_UNUSED]
    columns = sorted(columns) if len(columns) <= _MOST_IN_VIEW else columns
    names = table.named(columns)
    headings = [
        f"{short} → {roles[name]}" if name in roles else short
        for name, short in zip(names, short_names(names, _LONGEST_NAME), strict=True)
    ]
    cells = table.texts[table.codes[:_ROWS, columns]]
    rows = pd.DataFrame(np.reshape(short_names(cells.ravel(), _LONGEST_CELL), cells.shape), columns=headings)
    plain = [heading for name, heading in zip(names, headings, strict=True) if name not in roles]
    return rows, plain


def in_words(data: object) -> Iterator[tuple[str, str]]:
    """The label and the start of each of the first trials or sequences, or of a matrix's rows."""
    if isinstance(data, Rankings):
        names = short_names(data.items, _LONGEST_NAME)
        labels = short_names(data.labels[:_ROWS], _LONGEST_NAME)
        for label, start, stop in zip(labels, data.start, data.stop, strict=False):
            ranked = [item for item in start.argsort(kind="stable").tolist() if stop[item] > start[item]]
            tiers = groupby(ranked[:_MOST_NAMED], start.__getitem__)
            order = " > ".join(" = ".join(names[item] for item in tier) for _, tier in tiers)
            yield label, order + _more(len(ranked))
    elif isinstance(data, Sample):
        names = short_names(data.alphabet, _LONGEST_NAME)
        ids = map(str, range(1, _ROWS + 1)) if data.ids is None else data.ids[:_ROWS]
        for label, start, length in zip(
            short_names(ids, _LONGEST_NAME), data.offsets, data.lengths, strict=False
        ):
            symbols = " → ".join(names[code] for code in data.codes[start : start + min(length, _MOST_NAMED)])
            yield label, (symbols or "ε") + _more(length)
    elif isinstance(data, Losses):
        for item, row in zip(short_names(data.items, _LONGEST_NAME), data[0], strict=True):
            yield item, "  ".join(f"{loss:.2g}" for loss in row[:_MOST_NAMED]) + _more(len(row))
    elif isinstance(data, np.ndarray | pd.DataFrame):
        for number, row in enumerate(np.asarray(data), 1):
            yield f"Row {number}", "  ".join(f"{entry:g}" for entry in row[:_MOST_NAMED]) + _more(len(row))


def _more(count: int) -> str:
    return " …" if count > _MOST_NAMED else ""
