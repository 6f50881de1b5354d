"""Which columns tell the time of a table's rows."""

from collections.abc import Iterable, Sequence

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.tables import headings
from permlearn_core.tables.periods import from_the_first
from permlearn_core.tables.table import Table

_DAYS = ("date", "day", "weekday", "period", "visit")


def is_dated(table: Table, column: int) -> bool:
    return table.kinds[column] == "dates" and not table.is_clock(column)


def says_when(table: Table, column: int) -> bool:
    """Whether a column of dates, times or numbers surely holds its rows' moments, and not durations."""
    name = table.names[column]
    if headings.strength(name, headings.BIOGRAPHY):
        return False
    return is_dated(table, column) or not table.has_header or headings.says_when(name)


def calendar(table: Table, column: int, among: Iterable[int]) -> list[int]:
    """`column` with the others that help it tell the time, coarsest first: year and week, date and clock."""
    full = sorted(
        (other for other in among if table.codes[:, other].all()), key=lambda other: other != column
    )
    twin = ["time" if word == "date" else word for word in headings.words_in(table.names[column])]
    sure = [
        other for other in full if says_when(table, other) or headings.words_in(table.names[other]) == twin
    ]
    named = {" ".join(headings.words_in(table.names[other])): other for other in sure}
    if "season" in named and named.pop("month", None) == column:  # A season need not start in January.
        column = named["season"]

    def parts(words: Sequence[str]) -> list[int]:
        return [named[word] for word in words if word in named and not table.is_clock(named[word])]

    clocks = [other for other in sure if table.is_clock(other)][:1]
    days = [other for other in sure if is_dated(table, other)][:1] or parts(headings.CALENDAR)
    if clocks and not days:
        days = [
            other for other in full if other not in clocks and headings.strength(table.names[other], _DAYS)
        ][:1]
    whole = list(dict.fromkeys([*days, *(clocks or parts(headings.TIME_OF_DAY))]))
    return whole if column in whole else [column]


def order_of(table: Table, columns: Sequence[int], rows: Ints, groups: Ints) -> tuple[Ints, list[int]]:
    """The order of `rows` by their `groups` and then in time, and the columns that decided it.

    Below a column with no order of its own, finer ones mean nothing. A round may hold days or be part of
    one, and a clock may pass midnight, so rows that are in order in one of those ways stay as they are.
    """
    moments: dict[int, Floats] = {}
    for column in columns:
        if (found := table.moments(column)) is None:
            break
        moments[column] = found[rows]
    as_listed = np.argsort(groups, kind="stable")
    if len(moments) == 1 and table.comes_round(columns[0]):
        turned = np.lexsort((from_the_first(moments[columns[0]]), groups))
        if len(rows) > 2 and np.array_equal(turned, as_listed):
            return as_listed, list(moments)

    def by(nesting: list[int]) -> tuple[Ints, list[int]]:
        return np.lexsort((*(moments[column] for column in reversed(nesting)), groups)), nesting

    has_round = any(headings.words_in(table.names[column]) == ["round"] for column in moments)
    if has_round and np.array_equal(by(sorted(moments))[0], as_listed):
        return as_listed, sorted(moments)
    return by(list(moments))
