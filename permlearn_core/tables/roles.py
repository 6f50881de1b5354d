"""Guessing what each column is for, from its name and from how its cells repeat."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.tables import headings
from permlearn_core.tables.cells import distinct
from permlearn_core.tables.reading import Question, listed
from permlearn_core.tables.table import Table

_SAMPLE_CELLS = 200_000


def by_name(table: Table, vocabulary: Sequence[str], among: Iterable[int]) -> list[int]:
    """The columns whose names hold a word of the vocabulary, likeliest first."""
    strengths = {column: headings.strength(table.names[column], vocabulary) for column in among}
    return sorted(filter(strengths.__getitem__, strengths), key=strengths.__getitem__, reverse=True)


def of_kind(table: Table, *kinds: str) -> list[int]:
    return [column for column, kind in enumerate(table.kinds) if kind in kinds]


def combined(table: Table, columns: Iterable[int]) -> Ints:
    """(rows,): a number for each distinct combination of the columns' cells, by first appearance."""
    keys = np.zeros(len(table), np.intp)
    for column in columns:
        keys = pd.factorize(keys * len(table.texts) + table.codes[:, column])[0]
    return keys


def distinct_share(table: Table, *columns: int) -> float:
    """1 if no two rows agree in all these columns."""
    return (int(combined(table, columns).max()) + 1) / len(table)


def changes(table: Table, column: int) -> int:
    """How often a cell differs from the one above."""
    return int(np.count_nonzero(np.diff(table.codes[:, column])))


def row_labels(table: Table) -> list[int]:
    """The columns that name or date the rows, those that best give their order first."""
    vocabulary = (*headings.ROW_TIME, *headings.UNIT)
    named = [column for column, name in enumerate(table.names) if headings.is_exactly(name, vocabulary)]
    named = sorted(set(named).difference(headings.numbered_series(table.names)))  # Judge 1, Judge 2, ...
    unnamed = [0] if table.has_header and table.names[0] in ("Column 1", "#", "Unnamed: 0") else []
    return list(dict.fromkeys([*of_kind(table, "dates"), *by_name(table, vocabulary, named), *unnamed]))


def sharing(table: Table, columns: Sequence[int]) -> list[int]:
    """Those of the columns in which a good part of the cells also turn up in another of them."""
    if len(columns) < 2:
        return []
    codes = table.codes[: _SAMPLE_CELLS // len(columns) + 2, columns]
    cells, texts = distinct(codes, table.texts, fold=True)
    homes = np.bincount(np.concatenate([np.unique(column) for column in cells.T]), minlength=len(texts))
    shared, filled = ((homes[cells] > 1) & (codes > 0)).sum(axis=0), (codes > 0).sum(axis=0)
    return [column for column, good in zip(columns, 5 * shared > filled, strict=True) if good]


def step_columns(table: Table, what: str) -> list[int]:
    """The columns that list a row's items or symbols in order. `what` names such rows in a question."""
    if table.has_header and (series := headings.numbered_series(table.names)):
        others = [column for column in of_kind(table, "text") if column not in series]
        shared = set(sharing(table, [*series, *others]))
        if not shared.intersection(others) or len(series) > len(others):
            return series
    labels = row_labels(table)
    columns = [column for column in of_kind(table, "text", "numbers") if column not in labels]
    shared = set(sharing(table, columns))
    if not shared:
        return columns
    kinds = {table.kinds[column] for column in shared}
    columns = [column for column in columns if table.kinds[column] in kinds or not table.has_header]
    while columns[0] not in shared and _is_id(table, columns[0], kinds):
        columns.pop(0)
    if not table.has_header:
        return list(range(columns[0], len(table.names)))
    inside = [column for column in columns if min(shared) <= column <= max(shared)]
    if doubtful := [column for column in columns if column not in inside]:
        raise Question(
            f"What {listed(table.named(doubtful))} holds is in no other column. Is it part of the {what}?",
            {"It is": {"columns": table.named(columns)}, "Leave it out": {"columns": table.named(inside)}},
        )
    return inside


def _is_id(table: Table, column: int, kinds_of_steps: Iterable[str]) -> bool:
    is_other_kind = table.kinds[column] not in kinds_of_steps
    return distinct_share(table, column) == 1 and (len(table) > 2 or is_other_kind)


def column_question(table: Table, role: str, what: str, taken: Sequence[int]) -> InputError:
    names = [name for column, name in enumerate(table.names) if column not in taken]
    if not names:
        return InputError(f"The table has no column for the {what}: it has only {listed(table.names)}.")
    return Question(f"Which column holds the {what}?", {name: {role: name} for name in names[:12]})
