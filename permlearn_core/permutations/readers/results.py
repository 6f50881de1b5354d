"""Results tables: a row holds a trial, an item, and its place or score. No item comes twice in a trial."""

from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import combinations
from operator import itemgetter

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers import places
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.standings import Standings
from permlearn_core.permutations.readers.trials import scheduled
from permlearn_core.tables.cells import folded, look_of
from permlearn_core.tables.headings import hints
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, filled_down, key_columns
from permlearn_core.tables.reading import Options, Proposal, certainty, quoted, skipped, weighed
from permlearn_core.tables.table import Table

_SAMPLE_ROWS = 1_500
_MOST_PAIRED, _MOST_TRIED, _MOST_WEIGHED = 10, 15, 100


def result_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    table = filled_down(table)
    taken = table.given(options, "trial", "item", "value")
    measured = [each for each in table.of_kind("numbers", "clocks", "text")[:MOST_KEYS] if each not in taken]
    if "value" not in options and np.isnan(places.glance(table, measured, slice(_SAMPLE_ROWS // 10))).all():
        return
    singles = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    items = [Key.of(table, table.columns(options["item"]))] if "item" in options else _items(table, singles)
    trials = [Key.of(table, table.given(options, "trial"))] if "trial" in options else _trials(table, singles)
    is_given = options.keys() >= {"trial", "item"}
    fitting = {trial: {items[0]: 0.0} if is_given else _fitting(trial, items) for trial in trials}
    keys = {
        trial: {item: _key_support(trial, item, repeats) for item, repeats in found.items()}
        for trial, found in fitting.items()
    }
    columns = table.given(options, "value") or measured
    likeliest = nlargest(_MOST_TRIED, filter(keys.get, keys), key=lambda trial: max(keys[trial].values()))
    found = {Standings(trial, _sample(trial), columns, options): fitting[trial] for trial in likeliest}
    readings = (each for standings in found for each in _readings(standings, keys[standings.key], found))
    for support, standings, item, column, way in nlargest(_MOST_WEIGHED, readings, key=itemgetter(0)):
        trial, order, name = standings.key, standings.order(column, way), table.names[column]
        words = places.in_words({**way, **options})
        yield Proposal(
            {"layout": "long", "trial": trial.option, "item": item.option, "value": name, **way},
            f"{trial.counted('trial')} of {item.counted('item')}, by {quoted(name)}: {words}",
            support + standings.form(column, order, item),
            (trial.grouping, item.grouping, hash(order.tobytes())),
        )


def _items(table: Table, singles: Sequence[Key]) -> list[Key]:
    """Columns that repeat, or that hold words; and pairs of those, such as a first and a last name."""
    keys = [key for key in singles if not key.holds("dates") and not key.holds("clocks")]
    keys = [key for key in keys if key.count < len(table) or (key.count <= MOST_ITEMS and key.holds("text"))]
    names = [key.columns[0] for key in keys if key.holds("text")][:5]
    names.sort(key=lambda column: not hints(table.names[column], "forename"))
    return [*keys, *(Key.of(table, pair) for pair in combinations(names, 2))]


def _trials(table: Table, singles: Sequence[Key]) -> list[Key]:
    """No column, one, any two, or the few that are slowest to change, as a year, a meet and a heat are."""
    coarse = [key for key in singles if 1.5 * key.count <= len(table)]
    slow = [key.columns[0] for key in sorted(coarse, key=lambda key: key.runs) if 2 * key.runs <= len(table)]
    several = [*combinations([key.columns[0] for key in coarse[:_MOST_PAIRED]], 2), slow[:3], slow[:4]]
    keys, known = [Key.of(table, []), *coarse], {key.grouping for key in coarse}
    for key in (Key.of(table, sorted(columns)) for columns in several if columns[1:]):
        keys += [key] if key.grouping not in known and 1.5 * key.count <= len(table) else []
        known.add(key.grouping)
    return keys


def _sample(trial: Key) -> Ints:
    """The rows of the first trials."""
    return np.flatnonzero(trial.of_row <= _SAMPLE_ROWS * trial.count // len(trial.of_row))[: 4 * _SAMPLE_ROWS]


def _fitting(trial: Key, items: Sequence[Key]) -> dict[Key, float]:
    """The items that hardly ever come twice in a trial, and in what share of the rows they do."""
    found, rows = dict[Key, float](), _sample(trial)
    for item in items:
        is_needless = any(not found[part] and {*part.columns} < {*item.columns} for part in found)
        # Items that never come back fit any key, so they support none that is scattered over the file.
        is_idle = trial.columns[1:] and trial.runs > trial.count and 1.3 * item.count > len(item.of_row)
        if {*item.columns}.isdisjoint(trial.columns) and not is_idle and (not is_needless or _is_name(item)):
            repeats = len(rows) - len(pd.unique(trial.of_row[rows] * item.count + item.of_row[rows]))
            found |= {item: repeats / len(rows)} if repeats <= max(1, len(rows) / 10) else {}
    return found


def _readings(
    standings: Standings, supports: Mapping[Key, float], found: Mapping[Standings, Mapping[Key, float]]
) -> Iterator[tuple[float, Standings, Key, int, Options]]:
    """Each item key with each result, after its support."""
    fewer = [each for each in found if 1 < each.key.count < standings.key.count]
    # Beside names that fit, a column of places does not number the items.
    items = [item for item in supports if item.columns[0] not in standings.placed or item.hints("item")]
    items = items if any(item.holds("text") for item in items) else list(supports)
    for column, way, support in standings.results({item.columns[0] for item in items}):
        support -= _outbid(standings, column, list(found))
        # More trials are needless where fewer keep the items apart, and their places are as good.
        as_good = [found[each] for each in fewer if _is_as_good(each, standings, column)]
        for item in (each for each in items if column not in each.columns):
            if all(repeats.get(item, 1) > found[standings][item] for repeats in as_good):
                numbered = 2 * (item.columns[0] in standings.placed)
                yield support + supports[item] - numbered, standings, item, column, way


def _is_as_good(other: Standings, standings: Standings, column: int) -> bool:
    if column in standings.placed:
        return other.share(column) > standings.share(column) - 0.01
    return {*other.key.columns} < {*standings.key.columns}


def _outbid(standings: Standings, column: int, others: Sequence[Standings]) -> float:
    """The support lost if the column fits other trials better, or itself names trials that have places.

    Rounds run from 1 in each driver's season, but are no results.
    """
    trial, own = standings.key, standings.share(column)
    named = [each for each in others if column in each.key.columns and not {*each.placed} & {*trial.columns}]
    as_key = max((each.share(placed) for each in named for placed in each.placed), default=0)
    behind = (max(each.share(column) for each in others) - own) * len(standings.rows)
    return min(behind, 4) + 4 * (as_key > 0.6 * own > 0)


def _key_support(trial: Key, item: Key, repeats: float) -> float:
    """Items that come back would often meet themselves in a trial, if the rows were grouped by chance."""
    table, sizes, seen = item.table, np.bincount(trial.of_row), np.bincount(item.of_row)
    by_chance = (
        float(sizes @ (sizes - 1)) / 2 * float(seen @ (seen - 1)) / max(len(table) * (len(table) - 1), 1)
    )
    is_dated = any(trial.determines(table.codes[:, each]) for each in table.of_kind("dates")[:3])
    results = [key for key in (trial, item) if key.hints("place") or key.hints("score")]
    evidence = [
        (certainty(by_chance) / 2 - 5.5, True),
        (-2.5 - 10 * repeats, repeats),
        (2.5, item.holds("text")),
        (1, trial.runs == trial.count > 1),
        (2, is_dated and trial.count > 1),
        (-1 if trial.columns else -2, len(trial.columns) != 1),
        (6 if _is_name(item) else -1, len(item.columns) > 1),
        (-0.5 if item.hints("group") else 2 * item.hints("item"), True),
        (2, trial.hints("trial") or trial.hints("when")),
        (-2, item.hints("trial") or item.hints("when")),
        (-3 * sum(not key.holds("dates") for key in results), True),
    ]
    return weighed(evidence)


def _is_name(item: Key) -> bool:
    return len(item.columns) == 2 and item.hints("forename") and item.hints("surname")


def result_entries(table: Table, options: Options) -> Entries:
    table = filled_down(table)
    trials, items = table.columns(options["trial"], 0), table.columns(options["item"])
    value = table.column(options["value"])
    rows = complete_rows(table, [*trials, *items], options)
    notes = skipped("Rows with no trial or item", len(table) - len(rows))
    table = table.take(rows) if notes else table
    trial, item = Key.of(table, trials, look_of), Key.of(table, items, folded)
    place = places.results(table, [value], trial.of_row[:, None], options)[:, 0]
    notes.append(f"In {quoted(table.names[value])}, {places.in_words(options)}.")
    schedule = scheduled(trial, [*items, value], options)
    cut_short = None if options["better"] == "lower" else False
    return Entries(
        trial.of_row, item.of_row, place, table.lines, item.names().tolist(), schedule, cut_short, notes
    )
