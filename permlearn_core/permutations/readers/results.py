"""Results tables: a row holds a trial, an item, and its place or score.

A reading fits if no item comes twice in a trial. Places that run from 1 in every trial tell the trials
from the items, and a time or a score that agrees with them tells them from a lane or a starting order.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, product

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers import places
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.trials import scheduled
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, filled_down, key_columns
from permlearn_core.tables.reading import Options, Proposal, certainty, quoted, skipped, weighed
from permlearn_core.tables.table import Table

_SAMPLE_ROWS = 1_500
_MOST_PAIRED = 10
_QUICK_ROWS = 100_000


class _Trials:
    """One way to group the rows, tried on its first groups: the `items` that fit, and how often they repeat."""

    def __init__(self, key: Key, items: Sequence[Key], measured: Sequence[int], options: Options) -> None:
        self.key, self.options = key, options
        self.rows = np.flatnonzero(key.of_row <= _SAMPLE_ROWS * key.count // len(key.of_row))[
            : 4 * _SAMPLE_ROWS
        ]
        self.trial, self.items = key.of_row[self.rows], dict[Key, int]()
        for item in items:
            repeats = len(self.rows) - len(pd.unique(self.trial * item.count + item.of_row[self.rows]))
            is_needless = any(
                not self.items[part] and {*part.columns} < {*item.columns} for part in self.items
            )
            is_apart = {*item.columns}.isdisjoint(key.columns) and repeats <= max(1, len(self.rows) / 10)
            if (is_apart and (not is_needless or _is_name(item))) or options.keys() >= {"trial", "item"}:
                self.items[item] = repeats
        columns = [each for each in measured if self.items and each not in key.columns]
        numbers = zip(columns, places.glance(key.table, columns, self.rows).T, strict=True)
        self.numbers = {
            column: values
            for column, values in numbers
            if "value" in options or (np.isfinite(values).mean() > 0.3 and self.signs(values, values).any())
        }
        self.fits = {
            each: places.as_places(values, self.trial, options) for each, values in self.numbers.items()
        }
        names = key.table.names
        self.placed = {
            each: fit for each, (fit, _) in self.fits.items() if fit > 0 and not _is_score(names[each])
        }

    @property
    def fit_a_row(self) -> float:
        return max([0, *self.placed.values()]) / len(self.rows)

    def signs(self, by: Floats, values: Floats) -> Floats:
        """Whether the values rise or fall from each row to the next of its trial, in the order of `by`."""
        known = np.flatnonzero(np.isfinite(by) & np.isfinite(values))
        order = known[np.lexsort((by[known], self.trial[known]))]
        is_step = (np.diff(self.trial[order]) == 0) & (np.diff(by[order]) > 0)
        return np.asarray(np.sign(np.diff(values[order]))[is_step])

    @cached_property
    def agreement(self) -> dict[tuple[int, int], int]:
        """For each column of places, and each other column that only repeats its order, over how many steps."""
        table, found = self.key.table, {}
        for column, (other, values) in product(self.placed, self.numbers.items()):
            own = self.numbers[column]
            signs = self.signs(np.where(own > 0, own, np.nan), values)
            rising, falling = int((signs > 0).sum()), int((signs < 0).sum())
            is_backwards = (
                _is_score(table.names[other]) if rising > falling else table.kinds[other] == "clocks"
            )
            if other in self.placed:  # Of two, the fuller is the result.
                is_backwards = falling > rising or self.placed[other] >= self.placed[column]
            if min(rising, falling) <= (rising + falling - 3) / 20 and not is_backwards:
                numbers_the_rows = (np.diff(values) > 0).all() or (np.diff(values) < 0).all()
                found[column, other] = 0 if numbers_the_rows or other in self.placed else rising + falling
        return {pair: steps for pair, steps in found.items() if not hints(table.names[pair[0]], "draw")}


def result_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    """Keys of one column, or of the slowest to change; then, unless places fit one without a flaw, of any two."""
    table = filled_down(table)
    taken = table.given(options, "trial", "item", "value")
    singles = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    measured = [each for each in table.of_kind("numbers", "clocks", "text")[:MOST_KEYS] if each not in taken]
    items = [key for key in singles if not key.holds("dates") and not key.holds("clocks")]
    items = [
        key for key in items if key.count < len(table) or (key.count <= MOST_ITEMS and key.holds("text"))
    ]
    names = [key.columns[0] for key in items if key.holds("text")][:5]
    names = sorted(names, key=lambda column: not hints(table.names[column], "forename"))
    items += [Key.of(table, pair) for pair in combinations(names, 2)]
    coarse = [key for key in singles if 1.5 * key.count <= len(table)]
    slow = [key.columns[0] for key in sorted(coarse, key=lambda key: key.runs) if 2 * key.runs <= len(table)]
    rounds = [
        [
            (),
            *(key.columns for key in coarse),
            *(sorted(slow[:size]) for size in range(2, min(len(slow), 4) + 1)),
        ],
        [a.columns + b.columns for a, b in combinations(coarse[:_MOST_PAIRED], 2)],
    ]
    rounds = [[table.given(options, "trial")]] if "trial" in options else rounds
    items = [Key.of(table, table.columns(options["item"]))] if "item" in options else items
    found: list[_Trials] = []
    for keys in rounds:
        for key in (Key.of(table, columns) for columns in keys):
            is_known = key.columns[1:] and any(each.key.grouping == key.grouping for each in found)
            if not is_known and (1.3 * key.count <= len(table) or not keys[1:]):
                found.append(_Trials(key, items, table.given(options, "value") or measured, options))
        # Items that never come back fit any key, and so tell nothing about a pair.
        items = [key for key in items if 1.3 * key.count <= len(table)]
        if len(table) > _QUICK_ROWS and any(each.placed and 0 in each.items.values() for each in found):
            break
    for trials in found:
        yield from _readings(trials, found)


def _readings(trials: _Trials, others: Sequence[_Trials]) -> Iterator[Proposal]:
    key, table, rows = trials.key, trials.key.table, trials.rows
    coarser = [each for each in others if each.key.columns and {*each.key.columns} < {*key.columns}]
    # Beside names that fit, a column of places does not number the items.
    named = [item for item in trials.items if item.holds("text") and item.columns[0] not in trials.placed]
    items = [
        item
        for item in trials.items
        if item.columns[0] not in trials.placed or not named or item.hints("item")
    ]
    for (column, way, support), item in product(_results(trials, {item.columns[0] for item in items}), items):
        fit = trials.placed.get(column, 0)
        # A further column is needless where fewer kept the items apart, and their places were as good.
        if column in item.columns or any(
            each.items.get(item, np.inf) <= trials.items[item] and each.placed.get(column, 0) >= fit
            for each in coarser
        ):
            continue
        # Rounds run from 1 in each driver's season too, but they name trials that have places of their own.
        as_key = [
            each.fit_a_row
            for each in others
            if column in each.key.columns and {*each.placed}.isdisjoint(key.columns)
        ]
        best = max(each.placed.get(column, 0) / len(each.rows) for each in others) * len(rows)
        support -= min(best - fit, 4) + 4 * (max(as_key, default=0) > 0.6 * trials.fit_a_row)
        signed = np.where(
            np.isin(trials.numbers[column], way.get("unranked", [])), np.nan, trials.numbers[column]
        )
        signed *= 1 if trials.options.get("better", way["better"]) == "lower" else -1
        order = places.tiers(np.nan_to_num(signed, nan=np.inf), trials.trial)[0]
        form = _form(signed, order, trials.trial, item.of_row[rows]) * (2.2 if fit else 3.5)
        name, words = table.names[column], places.in_words({**way, **trials.options})
        yield Proposal(
            {"layout": "long", "trial": key.option, "item": item.option, "value": name, **way},
            f"{key.counted('trial')} of {item.counted('item')}, by {quoted(name)}: {words}",
            support + _key_support(trials, item) + form,
            (key.grouping, item.grouping, hash(order.tobytes())),
        )


def _key_support(trials: _Trials, item: Key) -> float:
    """Items that come back would often meet themselves in a trial, if the rows were grouped by chance."""
    trial, table, repeats = trials.key, item.table, trials.items[item]
    sizes, seen = np.bincount(trials.trial), np.bincount(item.of_row)
    by_chance = sizes @ (sizes - 1) / 2 * (seen @ (seen - 1)) / max(len(table) * (len(table) - 1), 1)
    evidence = [
        (certainty(by_chance) / 2 - 5.5, True),
        (-2.5 - 10 * repeats / len(trials.rows), repeats),
        (2.5, item.holds("text")),
        (1, trial.runs == trial.count > 1),
        (
            2,
            trial.count > 1
            and any(trial.determines(table.codes[:, each]) for each in table.of_kind("dates")[:3]),
        ),
        (-1 if trial.columns else -2, len(trial.columns) != 1),
        (6 if _is_name(item) else -1, len(item.columns) > 1),
        (2, item.hints("item") and not item.hints("group")),
        (-0.5, item.hints("group")),
        (2, trial.hints("trial") or trial.hints("when")),
        (-2, item.hints("trial") or item.hints("when")),
        *(
            (-3, any(map(key.hints, ("place", "score", "draw"))) and not key.holds("dates"))
            for key in (trial, item)
        ),
    ]
    return weighed(evidence)


def _form(values: Floats, order: Floats, trial: Ints, item: Ints) -> float:
    """Up to 1 if some items do well again and again, which lanes do not show; -2 if none ever changes."""
    item = pd.factorize(item)[0]
    size, seen = np.bincount(trial)[trial], np.bincount(item)
    if trial.max() == 0 or seen.max() == 1:
        return 0.0
    if len(pd.unique(item + 1j * np.nan_to_num(values))) == len(seen):
        return -2.0
    centred = (order - (np.bincount(trial, order)[trial] / size)) / size
    spread = (np.bincount(item, centred) ** 2 / seen).sum() / (centred.var() or 1)
    return float(np.clip(((spread - len(seen)) / np.sqrt(2 * len(seen)) - 1) / 3, 0, 1))


def _results(trials: _Trials, naming: set[int]) -> Iterator[tuple[int, Options, float]]:
    """Each column that could be the result, a way to take it, and its support."""
    table, agreement = trials.key.table, trials.agreement
    is_place = {
        each: hints(table.names[each], "place") and not hints(table.names[each], "draw")
        for each in trials.numbers
    }
    vouched = {
        column: min(3, max([0, *(steps / 2 for (own, _), steps in agreement.items() if own == column)]))
        + 3.5 * (is_place[column] or any(is_place[other] for own, other in agreement if own == column))
        for column in trials.placed
    }
    # Numbers from 1 that nothing vouches for may be lanes, and a measurement beside them the result.
    as_lanes = (
        0
        if any(vouched.values())
        else max([0, *(fit for each, fit in trials.placed.items() if each not in naming)])
    )
    for column, values in trials.numbers.items():
        name, kind, (fit, ways) = table.names[column], table.kinds[column], trials.fits[column]
        signs = trials.signs(np.arange(len(values), dtype=np.float64), values)
        listing = float(np.sign(signs.sum())) if 2 < np.abs(signs).sum() == abs(signs.sum()) else 0.0
        support = weighed([(-4.5, hints(name, "draw")), (0.5, means(name, "place"))])
        if any(other == column for _, other in agreement):
            continue
        if column in trials.placed:
            support += certainty(fit) + 1 + vouched[column] + (0.4 if listing > 0 else 1.7) * listing
            # That one competitor in each of many trials has no place is less likely than counting from 0.
            less = min(3, trials.key.count / 2)
            yield from ((column, way, support - less * (way != ways[0])) for way in ways)
        elif kind != "text" or "value" in trials.options:
            is_telling = is_place[column] or _is_score(name) or kind == "clocks" or means(name, "when")
            steps = np.diff(np.unique(values))  # Ages and teams vary less, and row numbers only by 1.
            is_measured = len(steps) >= np.bincount(trials.trial).max() and (steps != 1).any()
            support += max(certainty(0) + 3.5 * is_telling, certainty(as_lanes) * is_measured)
            lower_lead = 2.5 * (is_place[column] - _is_score(name)) + 1.5 * listing + (kind == "clocks")
            yield column, ways[0] if is_place[column] else places.LOWER, support + min(lower_lead, 0)
            yield column, places.HIGHER, support - max(lower_lead, 0)


def _is_name(item: Key) -> bool:
    return len(item.columns) == 2 and item.hints("forename") and item.hints("surname")


def _is_score(name: str) -> bool:
    return hints(name, "score") and not hints(name, "loss")


def result_entries(table: Table, options: Options) -> Entries:
    table = filled_down(table)
    trials, items = table.columns(options["trial"], 0), table.columns(options["item"])
    value = table.column(options["value"])
    rows = complete_rows(table, [*trials, *items], options)
    notes = skipped("Rows with no trial or item", len(table) - len(rows))
    table = table.take(rows) if notes else table
    trial, item = Key.of(table, trials, fold=True), Key.of(table, items, fold=True)
    place = places.results(table, [value], trial.of_row[:, None], options)[:, 0]
    notes.append(f"In {quoted(table.names[value])}, {places.in_words(options)}.")
    schedule = scheduled(trial, [*items, value], options)
    cut_short = None if options["better"] == "lower" else False
    return Entries(
        trial.of_row, item.of_row, place, table.lines, item.names().tolist(), schedule, cut_short, notes
    )
