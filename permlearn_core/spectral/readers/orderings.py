"""The orders in which the events of a log may have happened, and how well the cells support each."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.headings import hints
from permlearn_core.tables.keys import MOST_KEYS, Key, as_option
from permlearn_core.tables.reading import Options
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import calendar, comes_round, says_when

_MOST_TIMES = 12
_SURE, _SURER, _DOUBTFUL = 1.5, 4.0, -2.5
_EPOCHS = (1e9, 1e12, 1e15, 1e18)


@dataclass(frozen=True, eq=False)
class Ordering:
    """The rows by id and then by time, with the `options` that give that. `closeness` is as `locality`."""

    id: Key
    rows: Ints
    options: Options
    support: float
    closeness: float
    may_be_durations: bool


def locality(key: Key, position: Ints | None = None) -> float:
    """1 if each group's rows lie side by side, and 0 if they are as far apart as by chance."""
    position = np.arange(len(key.of_row)) if position is None else position
    size = np.bincount(key.of_row)
    first, last = np.full(key.count, len(position)), np.zeros(key.count, np.intp)
    np.minimum.at(first, key.of_row, position)
    np.maximum.at(last, key.of_row, position)
    chance, least = ((len(position) + 1) * (size - 1) / (size + 1)).sum(), (size - 1).sum()
    return float(np.clip((chance - (last - first).sum() - 1e-6) / (chance - least + 1e-9), 0, 1))


def moments_of(table: Table, options: Options) -> dict[int, Ints]:
    """Ranks in time by each column that may tell it. A cell that does not fit follows the row before."""
    named = [column for column in range(len(table.names[: 5 * MOST_KEYS])) if says_when(table, column)]
    others = [
        each for each in table.of_kind("clocks", "numbers") if not hints(table.names[each], "biography")
    ]
    columns = table.given(options, "time") if "time" in options else [*dict.fromkeys(named + others)]
    moments, taken = {}, table.given(options, "id", "symbol")
    for column in [each for each in columns if each not in taken][:_MOST_TIMES]:
        found: Floats | None = np.arange(len(table), dtype=np.float64)
        for guess in ({"day_first": True}, {}):  # The cells, if they tell, have the last word.
            with suppress(InputError):
                found = replace(table, options={"decimal": ".", **guess, **table.options}).moments(column)
        if found is not None and np.isnan(found).mean() <= 0.4:
            filled = pd.Series(found).ffill().bfill() + np.isnan(found) / 2
            moments[column] = np.asarray(filled.rank(method="dense"), np.intp)
    return moments


def orderings(key: Key, moments: dict[int, Ints], options: Options) -> Iterator[Ordering]:
    """By the columns that surely tell the time, if there are any; or else by the file, or by any numbers."""
    table, as_listed, in_file = key.table, np.argsort(key.of_row, kind="stable"), locality(key)
    follows = np.diff(key.of_row[as_listed]) == 0
    # What is the same throughout each sequence, as a date of joining is, puts nothing in order.
    moving = {each for each, moment in moments.items() if np.diff(moment[as_listed])[follows].any()}
    free = [] if "time" in options else [each for each in moments if each not in key.columns]
    ways = [way for way in _times(key, free) if moving.intersection(way[0])]
    ways = [way for way in ways if way[1] >= _SURE] or [(table.given(options, "time"), 0.0, None), *ways]
    for columns, support, until in ways:
        time = np.zeros(len(table))
        for power, column in enumerate(each for each in columns if each in moments):
            time += moments[column] / (len(table) + 1) ** power
        position, steps = np.argsort(np.argsort(time, kind="stable")), np.diff(time[as_listed])[follows]
        is_newest_first = steps.any() and (steps <= 0).all()
        if support >= _SURE and len(steps) > 4 and (is_newest_first or (steps >= 0).all()):
            support += 2  # The file vouches for a column that it follows.
        rows = np.lexsort((-position if is_newest_first else position, time, key.of_row))
        closeness = (
            2.5 if columns and counts_steps(key, columns[0]) else max(in_file, locality(key, position))
        )
        closeness *= len(steps) / (len(steps) + 8)  # A few rows lie close by chance.
        settled = {"time": as_option(table, columns)} | ({} if until is None else {"until": until})
        yield Ordering(
            key,
            rows,
            settled,
            max(support, 0) if is_newest_first else support,
            closeness,
            support == _DOUBTFUL,
        )


def counts_steps(key: Key, column: int) -> bool:
    """Whether its numbers start again from 0 or 1 in each group, and go up by 1."""
    if key.table.kinds[column] != "numbers" or key.count == 1:
        return False
    values = key.table.glance(column)
    steps = np.diff(values[np.lexsort((values, key.of_row))])[np.diff(np.sort(key.of_row)) == 0]
    return (
        np.nanmin(values, initial=2) in (0, 1)
        and (steps == 1).sum() > 0.9 * len(steps)
        and len(set(values.tolist())) < len(values)
    )


def _times(key: Key, free: list[int]) -> Iterator[tuple[list[int], float, str | list[str] | None]]:
    """The columns that may tell the time together, their support, and the end of a spell if there is one."""
    table, follows = key.table, np.diff(np.sort(key.of_row)) == 0
    dates, clocks = ([each for each in free if table.kinds[each] == kind] for kind in ("dates", "clocks"))
    numbers = {each: table.glance(each) for each in free if table.kinds[each] == "numbers"}
    for column, values in numbers.items():
        rows = np.lexsort((values, key.of_row))
        ends = [each for each, end in numbers.items() if _are_spells(values[rows], end[rows], follows)]
        if any(((values > low) & (values < 2.1 * low)).all() for low in _EPOCHS):
            yield [column], _SURE, None
        elif ends:
            yield [column], _SURER, table.names[ends[0]]
            yield [column], _SURER, []
        elif counts_steps(key, column):
            yield [column], _SURE, None
        elif np.count_nonzero(np.diff(values[rows])[follows]) >= 0.9 * follows.sum():
            yield [column], _DOUBTFUL, None
    for column in (each for each in free if says_when(table, each) or each in clocks):
        columns = calendar(table, column, free)
        is_sure = says_when(table, column) and not comes_round(table, columns[0])
        is_sure = is_sure and (not dates or columns[0] in dates)  # An "Order" may be one that was placed.
        yield columns, 0.0 if not is_sure else _SURER if columns[1:] else _SURE, None
    if dates and clocks:
        yield [dates[0], clocks[0]], _SURER, None


def _are_spells(begin: Floats, end: Floats, follows: Bools) -> bool:
    """Whether each row begins where the one before it ended, or one step later."""
    gaps = (begin[1:] - end[:-1])[follows]
    are_spans = (end >= begin).all() and (end > begin + 1).any() and not (end % 1).any()
    return bool(are_spans and max((gaps == 0).sum(), (gaps == 1).sum()) > 0.8 * len(gaps))
