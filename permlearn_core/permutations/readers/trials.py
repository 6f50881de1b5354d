"""The trials of a table: which rows belong together, and in what order they happened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_TRIALS
from permlearn_core.tables import Table, headings, roles, timing
from permlearn_core.tables.reading import listed, quoted

_MOST_CANDIDATES = 20


@dataclass(frozen=True, eq=False)
class Trials:
    """Row r belongs to trial `of_row[r]`; `order` lists the trials in time. `columns` were used for this."""

    of_row: Ints
    order: Ints
    labels: Sequence[str] | None
    columns: Sequence[int]
    note: str


def one_per_row(table: Table, options: Mapping[str, Any], taken: Sequence[int]) -> Trials:
    rows = np.arange(len(table))
    if "trial" in options:
        columns = table.columns(options["trial"])
    else:
        labels = [column for column in roles.row_labels(table) if column not in taken]
        lead = next((column for column in labels if _can_time(table, column)), None)
        others = [column for column in range(len(table.names)) if column not in taken]
        columns = [] if lead is None else timing.calendar(table, lead, others)
    found = _in_order(table, rows, columns, columns)
    counted = [table.column(options["count"])] if "count" in options else count_columns(table)
    counted = [column for column in counted if column not in taken]
    return _repeated(table, found, counted[0]) if counted else found


def _can_time(table: Table, column: int) -> bool:
    if table.kinds[column] in ("dates", "numbers"):
        return table.kinds[column] == "numbers" or timing.says_when(table, column)
    is_named = headings.strength(table.names[column], headings.CALENDAR) and table.codes[:, column].all()
    return bool(is_named) and table.moments(column) is not None


def count_columns(table: Table) -> list[int]:
    """Those that say how many times each row's ranking was given."""
    names = {column: table.names[column] for column in roles.of_kind(table, "numbers")}
    return [column for column, name in names.items() if name.lower() in headings.COUNT]


def _repeated(table: Table, trials: Trials, column: int) -> Trials:
    counts = table.numbers([column])[:, 0]
    if (faulty := ~((counts >= 0) & (counts <= MOST_TRIALS) & (counts % 1 == 0))).any():
        where = table.cell(int(faulty.argmax()), column)
        raise InputError(f"{where}, but a count is a whole number up to {MOST_TRIALS:,}.")
    whole_number(int(counts.sum()), f"The total of {quoted(table.names[column])}", 1, MOST_TRIALS)
    order = np.repeat(trials.order, counts[trials.order].astype(np.intp))
    note = f"{trials.note} Each row counts as often as {quoted(table.names[column])} says."
    return replace(trials, order=order, columns=[*trials.columns, column], note=note)


def grouped(table: Table, columns: Sequence[int]) -> Trials:
    """Trials with names or ids follow a column of dates, if the table has one."""
    keys = np.zeros(len(table), np.intp)
    for column in columns:
        cells, _ = table.keys(column, "trial")
        moments = table.moments(column)
        parts = cells if moments is None else pd.factorize(moments)[0]  # 1/2/2026 is 01/02/2026.
        keys = pd.factorize(keys * len(table) + parts)[0]
    size = roles.distinct_share(table, *columns)

    def is_about_the_trial(column: int) -> bool:
        is_stamp = timing.is_dated(table, column) and (
            headings.says_when(table.names[column]) or not table.has_header
        )
        return is_stamp or roles.distinct_share(table, *columns, column) == size

    steady = list(filter(is_about_the_trial, dict.fromkeys([*columns, *roles.row_labels(table)])))
    dates = [column for column in steady if table.kinds[column] == "dates" and table.codes[:, column].all()]
    if table.kinds[columns[0]] == "numbers":  # A bare clock says less than a trial's own number does.
        dates = [column for column in dates if timing.is_dated(table, column)]
    leads = [column for column in dates if column in columns or timing.says_when(table, column)]
    lead = [*leads, *roles.by_name(table, headings.CALENDAR, columns), *columns][0]
    return _in_order(table, keys, columns, [*timing.calendar(table, lead, steady), *columns])


def trial_columns(table: Table, others: Sequence[int], item: int) -> list[int]:
    """The one or two of `others` that best make groups of rows in which no item repeats."""
    named = roles.by_name(table, headings.UNIT + headings.TIME, others)
    likely = dict.fromkeys([*named, *roles.of_kind(table, "dates"), *others])
    singles = [(column,) for column in likely if column in others][:_MOST_CANDIDATES]
    pairs = combinations(sorted(named[:4]), 2)
    groupings = [columns for columns in (*singles, *pairs) if roles.distinct_share(table, *columns) < 1]
    shares = {columns: roles.distinct_share(table, *columns, item) for columns in groupings}
    return next(
        (list(columns) for columns in groupings if shares[columns] >= 0.98 * max(shares.values())), []
    )


def _in_order(table: Table, of_row: Ints, naming: Sequence[int], times: Sequence[int]) -> Trials:
    first_rows = np.unique(of_row, return_index=True)[1]
    order, used = timing.order_of(table, list(dict.fromkeys(times)), first_rows, np.zeros_like(first_rows))
    cells = table.texts[table.codes[first_rows][:, naming]].tolist()
    labels = [" ".join(row) for row in cells] if naming else None
    basis = listed(table.named(used)) or "the file"
    return Trials(of_row, order, labels, [*naming, *times], f"Trials follow the order of {basis}.")
