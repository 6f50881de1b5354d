"""Rows that list their items in order, best first."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.readers.layouts import list_column
from permlearn_core.tables import Question, Table, roles
from permlearn_core.tables.cells import Cells, distinct, folded, parts_of
from permlearn_core.tables.reading import quoted

_NUMBERING = re.compile(r"\d+[.)]\s+(?=\S)")
_CONJUNCTION = re.compile(r"(?:^| )(?:and|&) ", re.IGNORECASE)


def order_columns(table: Table) -> list[int]:
    if len(roles.sharing(table, roles.of_kind(table, "text"))) < 2 and (listing := list_column(table)):
        return [listing[0]]
    columns = roles.step_columns(table, "rankings")
    return columns[1:] if len(columns) > 1 and columns[0] == 0 and _starts_with_labels(table) else columns


def _starts_with_labels(table: Table) -> bool:
    """As "Ann:" does, where spaces part the cells."""
    return all(text.endswith(":") for text in distinct(table.codes[:, 0], table.texts)[1])


def listed_items(
    table: Table, columns: Sequence[int], options: Mapping[str, Any]
) -> tuple[Ints, Ints, Ints, list[str]]:
    """For each mention of an item, its row, its place and its number among the names; then the names."""
    if listing := len(columns) == 1 and list_column(table, columns):
        lists = table.texts[table.codes[:, columns[0]]]
        cells = Cells.of(enumerate(parts_of(text, listing[1]) for text in lists))
        codes, texts, rows = cells.codes, cells.texts, np.repeat(cells.lines, cells.lengths)
    else:
        codes, texts = table.steps(columns, options.get("padding")).ravel(), table.texts
        rows = np.repeat(np.arange(len(table)), len(columns))
    places = np.flatnonzero(codes)
    rows = rows[places]
    cell, spellings = distinct(codes[places], texts)

    def line_of(spelling: int) -> str:
        return table.line(rows[(cell == spelling).argmax()])

    for number, text in enumerate(spellings):
        if text.startswith("{") and not text.endswith("}"):
            raise InputError(
                f"{line_of(number)} holds {quoted(text)}. Write a tie as “Tea = Juice”, without braces."
            )

    choice = options.get("conjunctions")
    joined = {} if choice == "keep" else _joined_endings(spellings, cell, rows)
    if joined and not choice:
        number = next(iter(joined))
        raise Question(
            f"{line_of(number)} ends in {quoted(spellings[number])}. "
            "Is that the end of the list, or the name of one item?",
            {"The end of the list": {"conjunctions": "split"}, "One name": {"conjunctions": "keep"}},
        )

    tied = Cells.of((number, joined.get(number, names)) for number, names in enumerate(_names_in(spellings)))
    members, items = distinct(tied.codes, tied.texts, fold=True)
    sizes = tied.lengths[cell]
    within = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    item = members[np.repeat((tied.lengths.cumsum() - tied.lengths)[cell], sizes) + within]
    # Places are doubled to leave room for the second name of a joined ending.
    in_turn = within * np.repeat(np.isin(cell, list(joined)), sizes)
    return np.repeat(rows, sizes), 2 * np.repeat(places, sizes) + in_turn, item, items


def _joined_endings(spellings: list[str], cell: Ints, rows: Ints) -> dict[int, list[str]]:
    """The names in each spelling such as "Juice and Water", if it only ends rows and they occur elsewhere."""
    inner = np.bincount(cell[:-1][rows[:-1] == rows[1:]], minlength=len(spellings)) > 0
    halves = {
        number: parts
        for number, text in enumerate(spellings)
        if not inner[number] and len(parts := _CONJUNCTION.split(text)) == 2
    }
    alone = {folded(text) for number, text in enumerate(spellings) if number not in halves}
    before, after = ({folded(parts[side]) for parts in halves.values()} for side in (0, 1))
    if not (alone & (before | after) or before & after or "" in before):
        return {}
    return {number: [part for part in parts if part] for number, parts in halves.items()}


def _names_in(spellings: list[str]) -> list[list[str]]:
    """Without any numbering, as in "1. Tea". A cell such as "Tea = Juice" holds a tie."""
    if all(map(_NUMBERING.match, spellings)):
        spellings = [_NUMBERING.sub("", text, count=1) for text in spellings]
    known = {folded(part) for text in spellings for part in text.split(" = ")}

    def names(text: str) -> list[str]:
        parts = [part.strip() for part in text.split("=")]
        is_tie = all(parts) and (" = " in text or known.issuperset(map(folded, parts)))
        return parts if is_tie else [text]

    return [names(text) for text in spellings]
