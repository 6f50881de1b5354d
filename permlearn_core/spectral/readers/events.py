"""Event logs: a row holds an id, perhaps a time, and a symbol.

Grouping by the right id, in the right order, makes the next symbol far easier to predict than any other
grouping does. An id's rows also lie close together, in the file or in time, as a symbol's do not.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import gammaln

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers.found import Found
from permlearn_core.spectral.readers.orderings import Ordering, counts_steps, locality, moments_of, orderings
from permlearn_core.spectral.sample import MOST_SYMBOLS, check_size
from permlearn_core.tables.cells import Ragged
from permlearn_core.tables.headings import CALENDAR, hints, means, words_in
from permlearn_core.tables.keys import (
    MOST_KEYS,
    Key,
    complete_rows,
    describe,
    filled_down,
    key_columns,
    row_numbers,
)
from permlearn_core.tables.reading import Options, Proposal, Question, listed, skipped, weighed
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import order_of

_SAMPLE_RUNS, _RUN_ROWS = 3, 1_000
_DAYS = {(word,) for word in (*CALENDAR, "time", "timestamp", "step")}
_MOST_TRIED = 8
_CHANCE_NATS = 2.0


def event_proposals(whole: Table, steps: set[int], options: Options) -> Iterator[Proposal]:
    """`steps` are columns that look like those of a table with a row for each sequence."""
    whole = filled_down(whole)
    starts = np.linspace(0, max(len(whole) - _RUN_ROWS, 0), _SAMPLE_RUNS).astype(np.intp)
    table = whole.take(np.unique(np.minimum(starts[:, None] + np.arange(_RUN_ROWS), len(whole) - 1)))
    taken = table.given(options, "id", "time", "symbol")
    keys = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    if len(steps) > _MOST_TRIED:  # So many columns with one stock of names hold no log's ids or symbols.
        keys = [key for key in keys if key.columns[0] not in steps or key.hints("symbol")]
    names = [key for key in keys if not key.holds("dates") and not key.holds("clocks")]
    ids = {Key.of(table, table.given(options, "id")): 0.0} if "id" in options else _ids(whole, table, keys)
    symbols = {key: _symbol_support(key, names) - 5 * (key.columns[0] in steps) for key in names}
    for key in symbols:
        symbols[key] -= 8 * any(counts_steps(each, key.columns[0]) for each in ids)
    if "symbol" in options:
        symbols = {Key.of(table, [table.column(options["symbol"])]): 0.0}
    moments = moments_of(table, options)
    ways = [each for key in ids for each in orderings(key, moments, options)]
    counted = {key: Key.of(whole, key.columns).counted("sequence") for key in ids}
    gains = {
        symbol: {
            way: _gains(symbol, way) for way in ways if _can_hold_symbols(symbol, way, "symbol" in options)
        }
        for symbol in sorted(symbols, key=symbols.__getitem__, reverse=True)[:_MOST_TRIED]
    }
    best = {symbol: np.max([(0, 0), *found.values()], axis=0) for symbol, found in gains.items()}
    most = max([6, *(moves for _, moves in best.values())])
    for symbol, found in gains.items():
        gain, moves = best[symbol]
        own = (
            symbols[symbol]
            + min(gain / 3, 1)
            + 4 * moves / most
            - 6 * any(_only_cycles(symbol, way) for way in found)
        )
        for way, (own_gain, _) in found.items():
            finer = [
                other for other in found if _refines(other.id, way.id) and found[other][0] > own_gain - 1
            ]
            evidence = [
                (
                    own
                    + ids[way.id]
                    + way.support
                    + 3.5 * math.sqrt(way.closeness)
                    - min(gain - own_gain, 6),
                    True,
                ),
                (0.5, way.id.count > symbol.count),
                (-1.5, way.closeness < 0.2 and way.id.columns and ids[way.id] < 2),
                # Of a visit and its visitor, or a case and its channel, the finer wins if it is as good.
                (-2.5, any(other.closeness > 0.5 or own_gain > 0 for other in finer)),
            ]
            time = listed(table.named(table.given(way.options, "time"))) or "the file"
            spells = ", a symbol for each step of a spell" if way.options.get("until") else ""
            yield Proposal(
                {"layout": "events", "id": way.id.option, "symbol": symbol.option, **way.options},
                f"{counted[way.id]} of {symbol}, in the order of {time}{spells}",
                weighed(evidence),
                (way.id.grouping, symbol.grouping, hash(symbol.of_row[way.rows].tobytes()), spells),
            )


def _gains(symbol: Key, way: Ordering) -> tuple[float, float]:
    """By how many standard deviations the last symbol tells the next better than its sequence alone does.

    Then the same for the next symbol that differs, since a clerk or a price tends to stay too.
    """
    symbols, sequence = symbol.of_row[way.rows], way.id.of_row[way.rows]
    before = np.where(np.diff(sequence, prepend=-1) == 0, np.roll(symbols, 1), symbol.count)
    shares = np.bincount(symbols) / len(symbols)

    def gain(rows: Bools, chances: Floats) -> float:
        by_last, by_sequence = (
            _nats_saved(each[rows], symbols[rows], chances[rows]) for each in (before, sequence)
        )
        nats = by_last - max(by_sequence, 0) - _CHANCE_NATS
        return math.sqrt(2 * max(nats, 0)) / (
            2 if way.may_be_durations else 1
        )  # Durations follow the symbols too.

    after_a_move = shares[symbols] / np.maximum(1 - np.append(shares, 0)[before], 1e-9)
    whole = gain(before >= 0, shares[symbols])
    return whole, min(whole, gain(before != symbols, after_a_move)) if whole else 0.0


def _nats_saved(contexts: Ints, symbols: Ints, chances: Floats) -> float:
    """By predicting each symbol from its context, and learning as it goes, rather than by its chance."""
    _, firsts, counts = np.unique(
        contexts * (symbols.max() + 1) + symbols, return_index=True, return_counts=True
    )
    prior = np.array([[2.0], [20.0], [200.0]])
    learned = (gammaln(prior * chances[firsts] + counts) - gammaln(prior * chances[firsts])).sum(axis=1)
    learned -= (gammaln(prior + np.bincount(contexts)) - gammaln(prior)).sum(axis=1)
    return float(learned.max() - np.log(chances).sum())


def _only_cycles(symbol: Key, way: Ordering) -> bool:
    """Whether a few marks take strict turns, as "start" and "complete" do beside each activity."""
    marks, follows = symbol.of_row[way.rows], np.diff(way.id.of_row[way.rows]) == 0
    turns = np.unique((marks[:-1] * symbol.count + marks[1:])[follows])
    return symbol.count <= 3 and len(turns) <= symbol.count and follows.sum() > 10


def _refines(key: Key, coarser: Key) -> bool:
    return key.count > coarser.count and key.determines(coarser.of_row)


def _symbol_support(key: Key, others: Sequence[Key]) -> float:
    name, rows = key.table.names[key.columns[0]], len(key.of_row)
    evidence = [
        (1 if key.holds("text") else -min(2, key.count / 15), True),
        (4.5 if means(name, "symbol") else 4, hints(name, "symbol") and not hints(name, "case")),
        (-3, any(map(key.hints, ("aside", "owner", "case"))) or (key.hints("when") and key.holds("numbers"))),
        (-4 * locality(key), True),
        (-6, key.count > max(0.7 * rows, 10) or row_numbers(key.table, key.columns[0])),
        (
            -1.8,
            any(2 * other.count < rows and _refines(other, key) for other in others),
        ),  # It describes that.
    ]
    return weighed(evidence)


def _id_support(key: Key) -> float:
    names = key.table.named(key.columns)
    cells = key.table.texts[key.table.codes[key.first_rows[:50], key.columns[-1]]]
    evidence = [
        (4.5, key.hints("case") and not key.holds("dates")),
        (2.5, (key.hints("owner") or key.hints("trial")) and not key.hints("case")),
        (-3, key.hints("aside") or key.hints("symbol") > key.hints("case")),
        (
            -5,
            key.holds("dates") or key.holds("clocks") or any(words_in(name)[-1:] in _DAYS for name in names),
        ),
        (0.9, all(any(map(str.isdecimal, text)) for text in cells)),
        (-4, np.bincount(key.of_row).max() > 0.8 * len(key.of_row)),  # All but constant.
    ]
    return weighed(evidence)


def _ids(whole: Table, table: Table, keys: Sequence[Key]) -> dict[Key, float]:
    """The likeliest, with their support. Sessions may be numbered afresh for each user, and need both."""

    def has_several_rows(key: Key) -> bool:
        return 1.15 * key.count <= len(table) or 2 * Key.of(whole, key.columns).count < len(whole)

    found = {key: _id_support(key) for key in keys if has_several_rows(key)}
    likeliest = sorted(found, key=lambda key: -found[key] - 3 * locality(key) - key.count / len(table))
    found = {key: found[key] for key in likeliest[:_MOST_TRIED]}
    for a, b in combinations(likeliest[:5], 2):
        outer, inner = sorted((a, b), key=lambda key: key.runs)
        pair = Key.of(table, outer.columns + inner.columns)
        turns = np.count_nonzero(np.diff(pair.of_row[np.argsort(outer.of_row, kind="stable")]))
        is_nested = turns < pair.count  # The inner number never goes back, for any one user.
        if max(a.count, b.count) < pair.count <= len(table) / 1.4 and (
            is_nested or min(found[a], found[b]) > 2
        ):
            found[pair] = _id_support(pair) - (1.5 if is_nested else 4)
    constant = [
        name for name, cells in zip(table.names[:MOST_KEYS], table.codes.T, strict=False) if not np.ptp(cells)
    ]
    is_one = any(hints(name, "owner") or hints(name, "case") for name in constant)
    return {**found, Key.of(table, []): 4.0 if is_one and max(found.values(), default=0) < 2 else 0.0}


def _can_hold_symbols(symbol: Key, way: Ordering, is_given: bool) -> bool:
    """Symbols change within a sequence."""
    is_taken = symbol.columns[0] in (*way.id.columns, *symbol.table.given(way.options, "time"))
    return not is_taken and (is_given or not way.id.determines(symbol.of_row))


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
    notes += skipped("Rows with blanks", len(whole) - len(order))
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
