"""Event logs: a row holds an id, perhaps a time, and a symbol.

Grouping by the right id, in the right order, makes the next symbol far easier to predict than any other
grouping does. An id's rows also lie close together, in the file or in time, as a symbol's do not.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy.special import gammaln

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers.found import Found
from permlearn_core.spectral.readers.orderings import Ordering, locality, moments_of, orderings
from permlearn_core.spectral.sample import MOST_SYMBOLS, check_size
from permlearn_core.tables.cells import Ragged
from permlearn_core.tables.headings import CALENDAR, hints, means, words_in
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, describe, filled_down, key_columns
from permlearn_core.tables.reading import Options, Proposal, Question, listed, skipped, weighed
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import order_of

_SAMPLE_RUNS, _RUN_ROWS = 3, 1_000
_DAYS = {(word,) for word in (*CALENDAR, "time", "timestamp", "step")}
_MOST_TRIED = 8
_CHANCE_GAIN, _TELLING_GAIN = 2.0, 8.0


def event_candidates(whole: Table, steps: set[int], options: Options) -> Iterator[Proposal]:
    """`steps` are columns that look like those of a table with a row for each sequence."""
    whole = filled_down(whole)
    starts = np.linspace(0, max(len(whole) - _RUN_ROWS, 0), _SAMPLE_RUNS).astype(np.intp)
    table = whole.take(np.unique(np.minimum(starts[:, None] + np.arange(_RUN_ROWS), len(whole) - 1)))
    taken = table.given(options, "id", "time", "symbol")
    keys = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    if len(steps) > _MOST_TRIED:  # So many columns with one stock of names hold no log's ids or symbols.
        keys = [key for key in keys if key.columns[0] not in steps or key.hints("symbol")]
    names = [key for key in keys if not key.holds("dates") and not key.holds("clocks")]
    symbols = {key: _symbol_support(key) - (5 if key.columns[0] in steps else 0) for key in names}
    if "symbol" in options:
        symbols = {Key.of(table, [table.column(options["symbol"])]): 0.0}
    ids = {Key.of(table, table.given(options, "id")): 0.0} if "id" in options else _ids(whole, table, keys)
    moments = moments_of(table, options)
    ways = [each for key in ids for each in orderings(key, moments, options)]
    counted = {key: Key.of(whole, key.columns).counted("sequence") for key in ids}
    for symbol in sorted(symbols, key=symbols.__getitem__, reverse=True)[:_MOST_TRIED]:
        fitting = [each for each in ways if _can_hold_symbols(symbol, each, "symbol" in options)]
        # What stays the same throughout each sequence describes it, and is no symbol of a coarser one.
        owners = {each.id for each in ways if each.closeness > 0.6 and 2.2 * each.id.count < len(table)}
        owners = {each for each in owners if each.determines(symbol.of_row) and not symbol.hints("symbol")}
        owners = {each for each in owners if symbol.columns[0] not in each.columns or each is symbol}
        own_support = symbols[symbol] - (6 if any(_only_cycles(symbol, way) for way in fitting) else 0)
        for way, support in zip(fitting, _supports(symbol, fitting, ids), strict=True):
            # Symbols recur from one sequence to another, and the names of finer sequences do not.
            finer = owners if way.id.count < 3 or symbol.hints("symbol") else {*owners, symbol}
            time = listed(table.named(table.given(way.options, "time"))) or "the file"
            spells = ", a symbol for each step of a spell" if way.options.get("until") else ""
            yield Proposal(
                {"layout": "events", "id": way.id.option, "symbol": symbol.option, **way.options},
                f"{counted[way.id]} of {symbol}, in the order of {time}{spells}",
                support + own_support - (9 if any(_refines(each, way.id) for each in finer) else 0),
                (way.id.grouping, symbol.grouping, hash(symbol.of_row[way.rows].tobytes()), spells),
            )


def _supports(symbol: Key, ways: Sequence[Ordering], ids: dict[Key, float]) -> Iterator[float]:
    """Of each way to group and order these symbols."""
    gains: Floats = np.array([_gain(symbol.of_row[way.rows], way.id.of_row[way.rows]) for way in ways])
    gains *= [0.5 if way.may_be_durations else 1 for way in ways]  # Durations follow the symbols too.
    supports = 6 * gains / max(gains.max(initial=0), _TELLING_GAIN)
    supports += [
        ids[way.id] + way.support + 3 * way.closeness + (way.id.count > symbol.count) for way in ways
    ]
    supports -= [2 if way.closeness < 0.2 and way.id.columns and ids[way.id] < 2 else 0 for way in ways]
    best = {key: max(supports[[way.id is key for way in ways]], default=-np.inf) for key in ids}
    for way, support in zip(ways, supports.tolist(), strict=True):
        # Of a visit and its visitor, or a case and its channel, the finer wins if it is nearly as good.
        lead = best[way.id] - max((best[key] for key in ids if _refines(key, way.id)), default=-np.inf)
        yield support - (max(lead + 2.5, 0) if lead < 1.5 else 0)


def _only_cycles(symbol: Key, way: Ordering) -> bool:
    """Whether a few marks take strict turns, as "start" and "complete" do beside each activity."""
    marks, follows = symbol.of_row[way.rows], np.diff(way.id.of_row[way.rows]) == 0
    turns = np.unique((marks[:-1] * symbol.count + marks[1:])[follows])
    return symbol.count <= 3 and len(turns) <= symbol.count and follows.sum() > 10


def _refines(key: Key, coarser: Key) -> bool:
    return key.count > coarser.count and key.determines(coarser.of_row)


def _symbol_support(key: Key) -> float:
    name = key.table.names[key.columns[0]]
    evidence = [
        (2.5, key.holds("text")),
        (4.5 if means(name, "symbol") else 4, hints(name, "symbol") and not hints(name, "case")),
        (-3, any(map(key.hints, ("aside", "owner", "case"))) or (key.hints("when") and key.holds("numbers"))),
        (-3 * locality(key), True),
        (-6, key.count > max(0.7 * len(key.of_row), 10)),
    ]
    return weighed(evidence)


def _id_support(key: Key) -> float:
    names = key.table.named(key.columns)
    cells = key.table.texts[key.table.codes[key.first_rows[:50], key.columns[-1]]]
    evidence = [
        (4.5, key.hints("case")),
        (2.5, (key.hints("owner") or key.hints("trial")) and not key.hints("case")),
        (-3, key.hints("aside") or key.hints("symbol") > key.hints("case")),
        (-5, key.holds("dates") or key.holds("clocks") or any(words_in(name) in _DAYS for name in names)),
        (1, all(any(map(str.isdecimal, text)) for text in cells)),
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
    """Symbols change within a sequence, and do not just count along it."""
    table, column = symbol.table, symbol.columns[0]
    if column in (*way.id.columns, *table.given(way.options, "time")):
        return False
    steps = np.diff(table.glance(column)[way.rows])[np.diff(way.id.of_row[way.rows]) == 0]
    counts = table.kinds[column] == "numbers" and not symbol.hints("symbol") and (steps >= 0).all()
    return is_given or not (counts or way.id.determines(symbol.of_row))


def _gain(symbols: Ints, sequence: Ints) -> float:
    """The nats saved by predicting each symbol from the one before, learning as it goes, beyond chance."""
    size = symbols.max() + 1
    before = np.where(np.diff(sequence, prepend=-1) == 0, np.roll(symbols, 1), size)
    pairs, counts = np.unique(before * size + symbols, return_counts=True)
    shares, contexts = np.bincount(symbols)[pairs % size] / len(symbols), np.bincount(before)
    prior = np.array([[2.0], [20.0]])
    learned = (gammaln(prior * shares + counts) - gammaln(prior * shares)).sum(axis=1)
    learned -= (gammaln(prior + contexts) - gammaln(prior)).sum(axis=1)
    return max(float(learned.max() - counts @ np.log(shares)) - _CHANCE_GAIN, 0.0)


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
