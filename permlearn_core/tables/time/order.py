"""Which columns tell the time of a table's rows, and the order that they give."""

from collections.abc import Iterable, Sequence

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.headings import CALENDAR, hints, means, words_in
from permlearn_core.tables.reading import Options, Question
from permlearn_core.tables.table import BLANK, Table
from permlearn_core.tables.time.periods import from_the_first, is_month

_LAST_OF_THE_YEAR = {"month": "12", "week": "52"}


def says_when(table: Table, column: int) -> bool:
    """Whether a column surely holds its rows' moments, and not durations or birthdays."""
    name = table.names[column]
    return not hints(name, "biography") and (table.kinds[column] == "dates" or means(name, "when"))


def calendar(table: Table, column: int, among: Iterable[int]) -> list[int]:
    """`column` with the others that help it tell the time, coarsest first: year and week, date and clock."""
    others = [column, *(other for other in among if other != column and table.codes[:, other].all())]
    twin = tuple("time" if word == "date" else word for word in words_in(table.names[column]))
    sure = [other for other in others if says_when(table, other) or words_in(table.names[other]) == twin]
    named = {words_in(table.names[other]): other for other in sure if table.kinds[other] != "clocks"}
    if ("season",) in named and named.pop(("month",), None) == column:  # A season need not start in January.
        column = named["season",]

    def parts(*words: str) -> list[int]:
        return [named[word,] for word in words if (word,) in named]

    clocks = [other for other in sure if table.kinds[other] == "clocks"][:1]
    days = [other for other in sure if table.kinds[other] == "dates"][:1] or parts(*CALENDAR)
    if clocks and not days:
        days = [other for other in others if {"date", "day"} & set(words_in(table.names[other]))][:1]
    whole = list(dict.fromkeys([*days, *(clocks or parts("time", "hour", "minute"))]))
    return whole if column in whole else [column]


def comes_round(table: Table, column: int) -> bool:
    """Whether its moments start again, as times do at midnight and months in January."""
    last = _LAST_OF_THE_YEAR.get(table.names[column].lower())
    ends_a_year = last is not None and last in table.texts[np.unique(table.codes[:, column])]
    return ends_a_year or table.kinds[column] == "clocks" or is_month(table.texts[table.codes[0, column]])


def order_of(
    table: Table, columns: Sequence[int], rows: Ints, groups: Ints, options: Options, is_log: bool = False
) -> tuple[Ints, list[int]]:
    """The order of `rows` by their `groups` and then in time, and the columns that decided it.

    Below a column with no order of its own, finer ones mean nothing. A round may hold days or be part of
    one, a clock may pass midnight, and a time may be blank, so rows that are in order but for that stay.
    Rows that share a time keep their order, unless it `is_log` with the newest row first.
    """
    moments: dict[int, Floats] = {}
    for column in columns:
        if (found := table.moments(column)) is None:
            break
        moments[column] = found[rows]
    as_listed = np.argsort(groups, kind="stable")
    times = np.array([moment[as_listed] for moment in moments.values()]).reshape(len(moments), len(rows))
    is_known = ~np.isnan(times).any(axis=0)
    groups, times = groups[as_listed][is_known], times[:, is_known]

    def directions(keys: Floats) -> set[float]:
        """-1 if time ever runs back from one row of a group to the next, and 1 if ever forward."""
        steps = np.zeros(max(len(groups) - 1, 0))
        for key in keys:
            steps = np.where(steps, steps, np.sign(np.diff(key)))
        return set(np.unique(steps[np.diff(groups) == 0]).tolist())

    ways = [times]
    if len(moments) == 1 and len(groups) > 2 and comes_round(table, columns[0]):
        ways.append(from_the_first(times[0])[None])
    if any(words_in(table.names[column]) == ("round",) for column in moments):
        ways.append(times[np.argsort(list(moments))])
    for column, moment in moments.items():
        unknown = rows[np.isnan(moment)]
        if len(unfit := unknown[table.lexicon.kinds(table.codes[unknown, column]) != BLANK]):
            raise InputError(
                f"{table.cell(unfit[0], column)}, which does not fit the {table.kinds[column]} in the rest "
                "of the column. Correct it or remove the row."
            )
    if any(-1 not in directions(way) for way in ways):
        return as_listed, list(moments)
    if not is_known.all() and "gaps" not in options:
        row = rows[as_listed[is_known.argmin()]]
        column = next(each for each in moments if table.lexicon.kinds(table.codes[[row], each]) == BLANK)
        message = (
            f"{table.cell(row, column)}, so its place in time is not known. Fill it in, or skip such rows."
        )
        raise Question(message, {"Skip them": {"gaps": "skip"}})
    ties = np.arange(len(groups)) * (-1 if is_log and 1 not in directions(times) else 1)
    return as_listed[is_known][np.lexsort((ties, *times[::-1], groups))], list(moments)
