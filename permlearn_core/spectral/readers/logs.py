"""Which columns of an event log are its id and its symbol.

Grouping by the right id, in the right order, makes the next symbol far easier to predict than any other
grouping does. An id's rows also lie close together, in the file or in time, as a symbol's do not.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral.readers.orderings import Ordering, counts_steps, locality, moments_of, orderings
from permlearn_core.tables.headings import CALENDAR, hints, means, words_in
from permlearn_core.tables.keys import MOST_KEYS, Key, filled_down, key_columns, row_numbers
from permlearn_core.tables.reading import Options, Proposal, listed, weighed
from permlearn_core.tables.table import Table

_SAMPLE_RUNS, _RUN_ROWS = 3, 1_000
_DAYS = {(word,) for word in (*CALENDAR, "time", "timestamp", "step")}
_MOST_TRIED = 8
_CHANCE_NATS = 3.5


class _Gain(NamedTuple):
    """In standard deviations, how well a symbol tells the `next` one, and the next that is `different`.

    A clerk or a price tends to stay, which helps only with the first.
    """

    next: float
    different: float


def log_proposals(whole: Table, steps: set[int], options: Options) -> Iterator[Proposal]:
    """`steps` are columns that look like those of a table with a row for each sequence."""
    whole = filled_down(whole)
    starts = np.linspace(0, max(len(whole) - _RUN_ROWS, 0), _SAMPLE_RUNS).astype(np.intp)
    table = whole.take(np.unique(np.minimum(starts[:, None] + np.arange(_RUN_ROWS), len(whole) - 1)))
    taken = table.given(options, "id", "time", "symbol")
    keys = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    if len(steps) > _MOST_TRIED:  # So many columns with one stock of names hold no log's ids or symbols.
        keys = [key for key in keys if key.columns[0] not in steps or key.hints("symbol")]
    ids = {Key.of(table, table.given(options, "id")): 0.0} if "id" in options else _ids(whole, table, keys)
    names = [key for key in keys if not key.holds("dates") and not key.holds("clocks")]
    symbols = {key: _symbol_support(key, names, list(ids)) - 5 * (key.columns[0] in steps) for key in names}
    if "symbol" in options:
        symbols = {Key.of(table, [table.column(options["symbol"])]): 0.0}
    moments = moments_of(table, options)
    ways = [each for key in ids for each in orderings(key, moments, options)]
    counted = {key: Key.of(whole, key.columns).counted("sequence") for key in ids}
    likeliest = sorted(symbols, key=symbols.__getitem__, reverse=True)[:_MOST_TRIED]
    gains = {symbol: _gains(symbol, ways, "symbol" in options) for symbol in likeliest}
    bests = [max(found.values()) for found in gains.values() if found]
    most = max([6, *(best.different for best in bests)])
    doubt = 0 if any(best.next for best in bests) else 3  # Nothing here predicts anything.
    for symbol, found in gains.items():
        for way, support in _supports(symbol, found, ids, most):
            time = listed(table.named(table.given(way.options, "time"))) or "the file"
            spells = ", a symbol for each step of a spell" if way.options.get("until") else ""
            yield Proposal(
                {"layout": "events", "id": way.id.option, "symbol": symbol.option, **way.options},
                f"{counted[way.id]} of {symbol}, in the order of {time}{spells}",
                symbols[symbol] + support - doubt,
                (way.id.grouping, symbol.grouping, hash(symbol.of_row[way.rows].tobytes()), spells),
            )


def _supports(
    symbol: Key, gains: Mapping[Ordering, _Gain], ids: Mapping[Key, float], most: float
) -> Iterator[tuple[Ordering, float]]:
    """Of each way to group and order these symbols. `most` is the best gain of any symbols."""
    best = max(gains.values(), default=_Gain(0, 0))
    cycles = any(_only_cycles(symbol, way) for way in gains)
    for way, gain in gains.items():
        # Of a visit and its visitor, or a case and its channel, the finer wins if it is as good.
        finer, apart = [each for each in gains if _refines(each.id, way.id)], max(0.8 * way.closeness, 0.2)
        as_good = [each for each in finer if gains[each].next > gain.next - 1]
        are_tight = [each.closeness > 0.8 and not each.id.columns[1:] for each in finer]
        evidence = [
            (ids[way.id] + way.support + 3.5 * math.sqrt(way.closeness), True),
            (min(best.next / 3, 0.7) + 4 * best.different / most - min(best.next - gain.next, 6), True),
            (0.5, way.id.count > symbol.count),
            (-1.5, way.closeness < 0.2 and way.id.columns and ids[way.id] < 2),
            (-2.5, any(are_tight) or any(gain.next or each.closeness > apart for each in as_good)),
            (-1.5, way.id.columns and symbol.holds("text") and _is_numbered(symbol) > _is_numbered(way.id)),
            (-4, cycles),
        ]
        yield way, weighed(evidence)


def _gains(symbol: Key, ways: Sequence[Ordering], is_given: bool) -> dict[Ordering, _Gain]:
    """For the ways under which the symbols change within a sequence."""
    found, shares = {}, np.bincount(symbol.of_row) / len(symbol.of_row)
    for way in ways:
        is_taken = symbol.columns[0] in (*way.id.columns, *symbol.table.given(way.options, "time"))
        if is_taken or (way.id.determines(symbol.of_row) and not is_given):
            continue
        symbols, sequence = symbol.of_row[way.rows], way.id.of_row[way.rows]
        before = np.where(np.diff(sequence, prepend=-1) == 0, np.roll(symbols, 1), symbol.count)
        moves, if_moved = before != symbols, shares[symbols] / (1 + 1e-9 - np.append(shares, 0)[before])
        gain = _deviations(symbols, before, sequence, shares[symbols])
        different = gain and min(
            gain, _deviations(*(x[moves] for x in (symbols, before, sequence, if_moved)))
        )
        trust = 0.5 if way.may_be_durations else 1  # Durations follow the symbols too.
        found[way] = _Gain(trust * gain, trust * different)
    return found


def _deviations(symbols: Ints, before: Ints, sequence: Ints, chances: Floats) -> float:
    """By how many the symbol before tells more than the symbols' own chances, and than their sequence."""

    def nats_saved(contexts: Ints) -> float:
        """By a predictor that learns what follows each context as it goes, from the best of three priors."""
        pairs, prior = contexts * (symbols.max() + 1) + symbols, np.array([[2.0], [20.0], [200.0]])
        _, firsts, counts = np.unique(pairs, return_index=True, return_counts=True)
        learned = (gammaln(prior * chances[firsts] + counts) - gammaln(prior * chances[firsts])).sum(axis=1)
        learned -= (gammaln(prior + np.bincount(contexts)) - gammaln(prior)).sum(axis=1)
        return float(learned.max() - np.log(chances).sum())

    return math.sqrt(2 * max(nats_saved(before) - max(nats_saved(sequence), 0) - _CHANCE_NATS, 0))


def _only_cycles(symbol: Key, way: Ordering) -> bool:
    """Whether a few marks take strict turns, as "start" and "complete" do beside each activity."""
    marks, follows = symbol.of_row[way.rows], np.diff(way.id.of_row[way.rows]) == 0
    turns = np.unique((marks[:-1] * symbol.count + marks[1:])[follows])
    return symbol.count <= 3 and len(turns) <= symbol.count and follows.sum() > 10


def _refines(key: Key, coarser: Key) -> bool:
    return key.count > coarser.count and key.determines(coarser.of_row)


def _symbol_support(key: Key, others: Sequence[Key], ids: Sequence[Key]) -> float:
    (column,), rows = key.columns, len(key.of_row)
    name = key.table.names[column]
    describes_another = any(2 * other.count < rows and _refines(other, key) for other in others)
    evidence = [
        (0.7 - _is_numbered(key) if key.holds("text") else -min(2, key.count / 30), True),
        (4.5 if means(name, "symbol") else 4, hints(name, "symbol") and not hints(name, "case")),
        (-3, any(map(key.hints, ("aside", "owner", "case"))) or (key.hints("when") and key.holds("numbers"))),
        (-4 * locality(key) * rows / (rows + 30), True),
        (-6, key.count > max(0.7 * rows, 10) or row_numbers(key.table, column)),
        (-8, any(counts_steps(each, column) for each in ids)),
        (-1.8, describes_another),
    ]
    return weighed(evidence)


def _is_numbered(key: Key) -> bool:
    """As ids are, more often than symbols."""
    cells = key.table.texts[key.table.codes[key.first_rows[:50], key.columns[-1]]]
    return all(any(map(str.isdecimal, text)) for text in cells)


def _id_support(key: Key) -> float:
    is_day = any(words_in(name)[-1:] in _DAYS for name in key.table.named(key.columns))
    evidence = [
        (4.5, key.hints("case") and not key.holds("dates")),
        (2.5, (key.hints("owner") or key.hints("trial")) and not key.hints("case")),
        (-3, key.hints("aside") or key.hints("symbol") > key.hints("case")),
        (-5, key.holds("dates") or key.holds("clocks") or is_day),
        (1.2, _is_numbered(key)),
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
        # The inner number never goes back, for any one of many users.
        is_nested = turns < pair.count and outer.count >= inner.count
        is_finer = max(a.count, b.count) < pair.count <= len(table) / 1.4
        if is_finer and (is_nested or min(found[a], found[b]) > 2):
            found[pair] = _id_support(pair) - (1 if is_nested else 4)
    constant = table.named(np.flatnonzero(np.ptp(table.codes[:, :MOST_KEYS], axis=0) == 0).tolist())
    is_one = any(hints(name, "owner") or hints(name, "case") for name in constant)
    return {**found, Key.of(table, []): 4.0 if is_one and max(found.values(), default=0) < 2 else 0.0}
