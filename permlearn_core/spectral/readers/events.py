"""Event logs: a row holds an id, perhaps a time, and a symbol.

Grouping by the right id, in the right order, makes the next symbol far easier to predict than any other
grouping does. An id's rows also lie close together, in the file or in time, as a symbol's do not.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import gammaln

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers.found import Found
from permlearn_core.spectral.sample import MOST_SYMBOLS, check_size
from permlearn_core.tables.cells import Ragged
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, describe, filled_down, key_columns
from permlearn_core.tables.reading import Candidate, Options, Question, listed, weighed
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import calendar, comes_round, order_of, says_when

_SAMPLE_RUNS, _RUN_ROWS = 3, 1_000
_MOST_IDS, _MOST_SYMBOLS, _MOST_TIMES = 8, 8, 12
_SURE = 5.0
_TELLING_GAIN = 8.0


@dataclass(frozen=True, eq=False)
class _Ordering:
    """The rows of the sample by id and then by time, with the `options` that give that, and its support."""

    id: Key
    rows: Ints
    options: dict[str, Any]
    support: float
    closeness: float
    may_be_durations: bool = False


def event_candidates(whole: Table, steps: set[int], options: Options) -> Iterator[Candidate]:
    """`steps` are columns that look like those of a table with a row for each sequence."""
    whole = filled_down(whole)
    starts = np.linspace(0, max(len(whole) - _RUN_ROWS, 0), _SAMPLE_RUNS).astype(np.intp)
    rows = np.unique(np.minimum(starts[:, None] + np.arange(_RUN_ROWS), len(whole) - 1))
    table = replace(whole.take(rows), options={"day_first": None, "decimal": ".", **whole.options})
    given = {
        role: table.columns(options[role], role == "symbol")
        for role in ("id", "time", "symbol")
        if role in options
    }
    taken = {column for columns in given.values() for column in columns}
    keys = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    names = [key for key in keys if not key.holds("dates") and not key.holds("clocks")]
    symbols = {key: _symbol_support(key) - (5 if key.columns[0] in steps else 0) for key in names}
    if "symbol" in given:
        symbols = {Key.of(table, given["symbol"][:1]): 0.0}
    ids = {Key.of(table, given["id"]): 0.0} if "id" in given else _ids(whole, table, keys)
    timing = (
        given["time"] if "time" in given else [each for each in _time_columns(table) if each not in taken]
    )
    moments = {each: found for each in timing if (found := _moments(table, each)) is not None}
    orderings = [each for key in ids for each in _orderings(key, moments, given.get("time"))]
    counted = {key: Key.of(whole, key.columns).counted("sequence") for key in ids}
    for symbol in sorted(symbols, key=symbols.__getitem__, reverse=True)[:_MOST_SYMBOLS]:
        fitting = [each for each in orderings if _can_hold_symbols(symbol, each, "symbol" in given)]
        gains = np.array([_gain(symbol.of_row[each.rows], each.id.of_row[each.rows]) for each in fitting])
        # An order that may be that of durations can only raise a doubt, since they follow the symbols.
        gains *= [0.5 if each.may_be_durations else 1 for each in fitting]
        supports = 6 * gains / max(gains.max(initial=0), _TELLING_GAIN)
        supports += [each.support + ids[each.id] + (each.id.count > symbol.count) for each in fitting]
        best = {key: max(supports[[each.id is key for each in fitting]], default=-np.inf) for key in ids}
        owners = {each.id for each in orderings if each.closeness > 0.6 and each.id.determines(symbol.of_row)}
        for ordering, support in zip(fitting, supports, strict=True):
            key = ordering.id
            # Of a visit and its visitor, or a case and its channel, the finer is the sequence.
            finer = [best[each] for each in ids if each.count > key.count and each.determines(key.of_row)]
            if max(finer, default=-np.inf) > best[key] - 1.5:
                support -= max(best[key] - max(finer) + 2.5, 0)
            # What stays the same throughout each finer sequence describes it, and is no symbol.
            support -= 9 * any(each.count > key.count and each.determines(key.of_row) for each in owners)
            time = listed(table.named(table.columns(ordering.options["time"], 0))) or "the file"
            spells = ", a symbol for each step of a spell" if ordering.options.get("until") else ""
            yield Candidate(
                {"layout": "events", "id": key.option, "symbol": symbol.option, **ordering.options},
                f"{counted[key]} of {symbol}, in the order of {time}{spells}",
                float(support + symbols[symbol]),
                (key.grouping, symbol.grouping, hash(symbol.of_row[ordering.rows].tobytes()), spells),
            )


def _symbol_support(key: Key) -> float:
    name = key.table.names[key.columns[0]]
    evidence = [
        (2.5, key.holds("text")),
        (4.5 if means(name, "symbol") else 4, hints(name, "symbol") and not hints(name, "case")),
        (-3, any(map(key.hints, ("aside", "owner", "case", "when")))),
        (-3 * _locality(key, np.arange(len(key.of_row))), True),
        (-6, key.count > max(0.7 * len(key.of_row), 10)),
    ]
    return weighed(evidence)


def _ids(whole: Table, table: Table, keys: Sequence[Key]) -> dict[Key, float]:
    """The likeliest, with their support. Sessions may be numbered afresh for each user, and need both."""

    def support(key: Key) -> float:
        cells = table.codes[key.first_rows[:50], key.columns[-1]]
        evidence = [
            (4.5, key.hints("case")),
            (2.5, (key.hints("owner") or key.hints("trial")) and not key.hints("case")),
            (-3, key.hints("aside") or key.hints("symbol") > key.hints("case")),
            (-5, key.holds("dates") or key.holds("clocks") or key.hints("when") > key.hints("trial")),
            (1, all(any(map(str.isdecimal, text)) for text in table.texts[cells])),
        ]
        return weighed(evidence)

    def likeliest(found: dict[Key, float], most: int) -> list[Key]:
        return sorted(
            found,
            key=lambda key: -found[key] - 3 * _locality(key, np.arange(len(table))) - key.count / len(table),
        )[:most]

    def has_several_rows(key: Key) -> bool:
        return 1.15 * key.count <= len(table) or (
            len(whole) > len(table) and 2 * Key.of(whole, key.columns).count < len(whole)
        )

    found = {key: support(key) for key in keys if has_several_rows(key)}
    found = {key: found[key] for key in likeliest(found, _MOST_IDS)}
    for a, b in combinations(list(found)[:5], 2):
        outer, inner = sorted((a, b), key=lambda key: key.runs)
        pair = Key.of(table, outer.columns + inner.columns)
        if pair.count > max(a.count, b.count) and 1.4 * pair.count <= len(table):
            # The inner number never goes back, for any one user.
            is_nested = (
                Key(table, (), pair.of_row[np.argsort(outer.of_row, kind="stable")]).runs == pair.count
            )
            if is_nested or (found[a] > 2 and found[b] > 2):
                found[pair] = support(pair) - (1.5 if is_nested else 4)
    constant = [each for each in range(len(table.names[:MOST_KEYS])) if not np.ptp(table.codes[:, each])]
    is_one = any(hints(table.names[each], "owner") or hints(table.names[each], "case") for each in constant)
    return {**found, Key.of(table, []): 4.0 if is_one else 0.0}


def _locality(key: Key, position: Ints) -> float:
    """1 if each group's rows lie side by side, and 0 if they are as far apart as by chance."""
    size, first, last = (
        np.bincount(key.of_row),
        np.full(key.count, len(position)),
        np.zeros(key.count, np.intp),
    )
    np.minimum.at(first, key.of_row, position)
    np.maximum.at(last, key.of_row, position)
    chance, least = ((len(position) + 1) * (size - 1) / (size + 1)).sum(), (size - 1).sum()
    return (
        float(np.clip((chance - (last - first).sum()) / max(chance - least, 1e-9), 0, 1))
        if chance > least + 1e-6
        else 0.0
    )


def _can_hold_symbols(symbol: Key, ordering: _Ordering, is_given: bool) -> bool:
    """Symbols change within a sequence, and do not just count along it."""
    table, column, rows = symbol.table, symbol.columns[0], ordering.rows
    if column in (*ordering.id.columns, *table.columns(ordering.options["time"], 0)):
        return False
    steps = np.diff(table.glance(column)[rows])[np.diff(ordering.id.of_row[rows]) == 0]
    counts = table.kinds[column] == "numbers" and not symbol.hints("symbol") and (steps >= 0).all()
    return is_given or not (counts or ordering.id.determines(symbol.of_row))


def _gain(symbols: Ints, sequence: Ints) -> float:
    """The nats saved by predicting each symbol from the one before, learning the table on the way."""
    size = symbols.max() + 1
    before = np.where(np.diff(sequence, prepend=-1) == 0, np.roll(symbols, 1), size)
    pairs, counts = np.unique(before * size + symbols, return_counts=True)
    shares, contexts = np.bincount(symbols)[pairs % size] / len(symbols), np.bincount(before)
    prior = np.array([[2.0], [20.0]])
    learned = (gammaln(prior * shares + counts) - gammaln(prior * shares)).sum(axis=1)
    learned -= (gammaln(prior + contexts) - gammaln(prior)).sum(axis=1)
    return max(float(learned.max() - counts @ np.log(shares)), 0.0)


def _time_columns(table: Table) -> list[int]:
    named = [column for column in range(len(table.names[: 5 * MOST_KEYS])) if says_when(table, column)]
    others = [
        each for each in table.of_kind("clocks", "numbers") if not hints(table.names[each], "biography")
    ]
    return list(dict.fromkeys([*named, *others]))[:_MOST_TIMES]


def _moments(table: Table, column: int) -> Ints | None:
    """Ranks in time, with what does not fit after the row before it."""
    for day_first in (table.options["day_first"], True):
        with suppress(InputError):
            found = replace(table, options={**table.options, "day_first": day_first}).moments(column)
            if found is None or np.isnan(found).mean() > 0.4:
                return None
            return np.asarray(
                (pd.Series(found).ffill().bfill() + np.isnan(found) / 2).rank(method="dense"), np.intp
            )
    return np.arange(len(table))


def _orderings(key: Key, moments: dict[int, Ints], given: list[int] | None) -> Iterator[_Ordering]:
    """The file's order, and that of each column, or date and clock, that may tell the time."""
    table, as_listed = key.table, np.argsort(key.of_row, kind="stable")
    follows, in_file = np.diff(key.of_row[as_listed]) == 0, _locality(key, np.arange(len(table)))

    def by(columns: list[int], support: float, **options: Any) -> Iterator[_Ordering]:
        time = np.zeros(len(table))
        for power, column in enumerate(each for each in columns if each in moments):
            time += moments[column] / (len(table) + 1) ** power
        position, steps = np.argsort(np.argsort(time, kind="stable")), np.diff(time[as_listed])[follows]
        if steps.any() or not columns or given is not None:
            is_newest_first = steps.any() and (steps <= 0).all()
            rows = np.lexsort((-position if is_newest_first else position, time, key.of_row))
            # The file vouches for a column that it follows, in either direction.
            if support >= _SURE and len(steps) > 4 and (is_newest_first or (steps >= 0).all()):
                support += 2
            support = max(support, 0) if is_newest_first else support
            closeness = max(in_file, _locality(key, position))
            yield _Ordering(
                key,
                rows,
                {"time": _option(table, columns), **options},
                support + 3 * closeness - (2 if closeness < 0.2 < len(key.columns) else 0),
                closeness,
                support < -1,
            )

    yield from by(given or [], 0.0 if given is not None or in_file > 0.5 else -1.0)
    free = [] if given is not None else [column for column in moments if column not in key.columns]
    dates, clocks = ([each for each in free if table.kinds[each] == kind] for kind in ("dates", "clocks"))
    numbers = {each: table.glance(each) for each in free if table.kinds[each] == "numbers"}
    for column, values in numbers.items():
        rows = np.lexsort((values, key.of_row))
        steps = np.diff(values[rows])[follows]
        ends = [
            each
            for each, end in numbers.items()
            if each != column and _are_spells(values[rows], end[rows], follows)
        ]
        counts_steps = np.nanmin(values, initial=2) in (0, 1) and follows.any() and (steps == 1).mean() > 0.9
        is_stamp = any(((values > low) & (values < 2.1 * low)).all() for low in (1e9, 1e12, 1e15, 1e18))
        if ends and not is_stamp:
            yield from (
                each
                for until in (table.names[ends[0]], list[str]())
                for each in by([column], _SURE + 2, until=until)
            )
        elif (counts_steps and len(set(values.tolist())) < len(values)) or is_stamp:
            yield from by([column], _SURE)
        elif not dates and np.count_nonzero(steps) >= 0.9 * len(steps):
            yield from by([column], -2.5)
    for column in free:
        if says_when(table, column) or column in clocks:
            columns = calendar(table, column, free)
            is_sure = says_when(table, column) and not comes_round(table, columns[0])
            yield from by(columns, _SURE + 2 * (len(columns) > 1) if is_sure else 0.0)
    yield from by([dates[0], clocks[0]], _SURE + 2) if dates and clocks else []


def _are_spells(begin: Floats, end: Floats, follows: Bools) -> bool:
    """Whether each row begins where the one before it ended, or one step later."""
    gaps = (begin[1:] - end[:-1])[follows]
    are_spans = (end >= begin).all() and (end > begin + 1).any() and not (end % 1).any() and len(gaps) > 0
    return bool(are_spans and max((gaps == 0).mean(), (gaps == 1).mean()) > 0.8)


def _option(table: Table, columns: Sequence[int]) -> str | list[str]:
    return table.names[columns[0]] if len(columns) == 1 else table.named(columns)


def events(whole: Table, options: Options) -> Found:
    """Sequences come in the order in which their ids first appear."""
    whole = filled_down(whole)
    ids, times = whole.columns(options["id"], 0), whole.columns(options["time"], 0)
    symbol, until = whole.column(options["symbol"]), whole.columns(options.get("until", []), 0)[:1]
    rows = complete_rows(whole, [*ids, symbol], options)
    table = whole if len(rows) == len(whole) else whole.take(rows)
    key = Key.of(table, ids)
    order, used = order_of(table, times, np.arange(len(table)), key.of_row, options, is_log=True)
    if times and not used:
        raise Question(
            f"{table.cell(0, times[0])}, which is neither a date nor a number. "
            "Choose another column for the time, or keep the order of the rows.",
            {"Keep the file's order": {"time": []}},
        )
    notes = [f"Events follow the order of {listed(table.named(used)) or 'the file'}."]
    notes += (
        [f"Rows with blanks were skipped: {len(whole) - len(order):,}."] if len(order) < len(whole) else []
    )
    if until:
        order = order.repeat(_spell_lengths(table.take(order), [*times[:1], *until], key.of_row[order]))
    lengths = np.bincount(key.of_row[order], minlength=key.count)
    cells = Ragged(table.texts, table.codes[order, symbol], lengths, table.lines[key.first_rows])
    about = describe(key, [*ids, *times, *until, symbol], options)
    return Found(cells, {}, notes, about, rows[order])


def _spell_lengths(table: Table, columns: Sequence[int], sequence: Ints) -> Ints:
    """A spell includes its end, unless the next one begins there."""
    if len(columns) < 2:
        raise InputError("until needs a time as well: the column of each spell's first step.")
    begin, end = table.numbers(columns).T
    if (faulty := ~((end >= begin) & (end - begin <= MOST_SYMBOLS) & ((end - begin) % 1 == 0))).any():
        raise InputError(
            f"{table.cell(int(faulty.argmax()), columns[1])}, but a spell lasts a whole number of steps."
        )
    gaps = (begin[1:] - end[:-1])[np.diff(sequence) == 0]
    lengths: Ints = (end - begin).astype(np.intp) + int(2 * (gaps == 0).sum() <= len(gaps))
    check_size(int(lengths.sum()), 1)
    return lengths
