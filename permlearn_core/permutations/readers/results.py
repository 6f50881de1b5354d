"""Results tables: a row holds a trial, an item, and its place or score.

A reading fits if no item comes twice in a trial. Places that run from 1 in every trial tell the trials
from the items, and a time or a score that agrees with them tells them from a lane or a starting order.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers import places
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.trials import scheduled
from permlearn_core.tables.headings import hints, means, words_in
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, filled_down, key_columns
from permlearn_core.tables.reading import Options, Proposal, quoted, skipped, weighed
from permlearn_core.tables.table import Table

_SAMPLE_ROWS = 1_500
_MOST_PAIRED = 10


@dataclass(frozen=True, eq=False)
class _Result:
    """One way to take a column as the result. `order` is (rows,): each row's place in its trial."""

    column: int
    options: dict[str, Any]
    support: float
    values: Floats
    order: Floats
    are_places: bool


def result_rounds(table: Table, options: Options) -> Iterator[Iterator[Proposal]]:
    """Keys of one column, or of the slowest to change; then, if need be, of any two."""
    table = filled_down(table)
    roles = [role for role in ("trial", "item", "value") if role in options]
    given = {role: table.columns(options[role], role != "trial") for role in roles}
    taken = table.given(options, *roles)
    singles = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    measured = [each for each in table.of_kind("numbers", "clocks", "text")[:MOST_KEYS] if each not in taken]
    values = given.get("value", measured)

    def keys(role: str, found: Sequence[Key]) -> list[Key]:
        return [Key.of(table, given[role])] if role in given else list(found)

    def pairs(among: Sequence[Key]) -> list[Key]:
        return [Key.of(table, [*a.columns, *b.columns]) for a, b in combinations(among[:_MOST_PAIRED], 2)]

    items = [key for key in singles if not key.holds("dates") and not key.holds("clocks")]
    items = [
        key for key in items if key.count < len(table) or (key.count <= MOST_ITEMS and key.holds("text"))
    ]
    names = [[key.columns[0] for key in items if key.hints(part)] for part in ("forename", "surname")]
    items += [Key.of(table, [names[0][0], names[1][0]])] if all(names) and names[0] != names[1] else []
    coarse = [key for key in singles if 1.5 * key.count <= len(table)]
    slow = [key.columns[0] for key in sorted(coarse, key=lambda key: key.runs) if 2 * key.runs <= len(table)]
    trials = [*coarse, *(Key.of(table, sorted(slow[:size])) for size in range(2, min(len(slow), 4) + 1))]
    yield _candidates(keys("trial", [*trials, Key.of(table, [])]), keys("item", items), values, options)
    items += pairs([key for key in items if key.holds("text") and not key.columns[1:]])[:_MOST_PAIRED]
    yield _candidates(keys("trial", [*trials, *pairs(coarse)]), keys("item", items), values, options)


def _candidates(
    trials: list[Key], items: list[Key], values: list[int], options: Options
) -> Iterator[Proposal]:
    enough: dict[tuple[frozenset[int], Key], dict[str, float]] = {}
    groupings: set[int] = set()
    for trial in trials:
        table, is_several = trial.table, len(trial.columns) > 1
        if (is_several and trial.grouping in groupings) or (1.3 * trial.count > len(table) and trials[1:]):
            continue
        groupings.add(trial.grouping)
        rows = np.flatnonzero(trial.of_row <= _SAMPLE_ROWS * trial.count // len(table))[: 4 * _SAMPLE_ROWS]
        fitting = {}
        for item in items:
            repeats = len(rows) - len(pd.unique(trial.of_row[rows] * item.count + item.of_row[rows]))
            is_apart = set(item.columns).isdisjoint(trial.columns) and repeats <= max(1, len(rows) / 10)
            if is_apart or ("trial" in options and "item" in options):
                fitting[item] = repeats
        found = _results(trial, rows, values, options) if fitting else []
        # Beside names that fit, a column of places does not number the items.
        placed = {(result.column,) for result in found if result.are_places}
        names = [
            key.count
            for key in fitting
            if key.holds("text") and key.columns not in placed and not fitting[key]
        ]
        for item, repeats in fitting.items():
            if (
                item.columns in placed
                and min(names, default=np.inf) <= 2 * item.count
                and not item.hints("item")
            ):
                continue
            # A further column is needless where fewer kept the items apart. It cannot outbid their places.
            coarser = [
                supports
                for (fewer, same), supports in enough.items()
                if fewer < {*trial.columns} and same is item
            ]
            own = (
                {}
                if repeats or not trial.columns
                else enough.setdefault((frozenset(trial.columns), item), {})
            )
            of_keys = _key_support(trial, item) - (2.5 + 10 * repeats / len(rows) if repeats else 0)
            for result in found:
                if result.column in item.columns or (coarser and not result.are_places):
                    continue
                name = table.names[result.column]
                support = (
                    of_keys
                    + result.support
                    + _follows_the_items(result, trial.of_row[rows], item.of_row[rows])
                )
                rivals = [each[other] for each in coarser for other in each if other != name]
                support = min(support, max(rivals, default=np.inf) + 1)
                if result.are_places:
                    own[name] = max(own.get(name, support), support)
                yield Proposal(
                    {
                        "layout": "long",
                        "trial": trial.option,
                        "item": item.option,
                        "value": name,
                        **result.options,
                    },
                    f"{trial.counted('trial')} of {item.counted('item')}, by {quoted(name)}: "
                    + places.in_words({**result.options, **options}),
                    support,
                    (trial.grouping, item.grouping, hash(result.order.tobytes())),
                )


def _key_support(trial: Key, item: Key) -> float:
    is_named = len(item.columns) == 2 and item.hints("forename") and item.hints("surname")
    evidence = [
        (1 if item.holds("text") else -1.5, True),
        (min(2, 8 * (1 - item.count / len(item.of_row)) - 2), trial.count > 1),  # Items come back.
        (1, trial.runs == trial.count > 1),
        (2, trial.holds("dates")),
        (-1, len(trial.columns) != 1),
        (6.5 if is_named else -1, len(item.columns) > 1),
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


def _follows_the_items(result: _Result, trial: Ints, item: Ints) -> float:
    """Some items do well again and again, which lanes do not show. An age or a number never changes."""
    item = pd.factorize(item)[0]
    size, seen = np.bincount(trial)[trial], np.bincount(item)
    if trial.max() == 0 or seen.max() == 1:
        return 0.0
    if len(pd.unique(item + 1j * np.nan_to_num(result.values))) == len(seen):
        return -4.0
    centred = (result.order - (np.bincount(trial, result.order)[trial] / size)) / size
    spread = (np.bincount(item, centred) ** 2 / seen).sum() / (centred.var() or 1)
    evidence = np.clip(((spread - len(seen)) / np.sqrt(2 * len(seen)) - 1) / 3, 0, 1)
    return float(evidence * (2.2 if result.are_places else 3.5))


def _results(trials: Key, rows: Ints, columns: Sequence[int], options: Options) -> list[_Result]:
    """Numbers that agree with a column of places support it, and are no rival to it."""
    table, trial = trials.table, trials.of_row[rows]
    numbers = {
        each: places.glance(table, [each], rows)[:, 0] for each in columns if each not in trials.columns
    }
    found = [
        result
        for column, values in numbers.items()
        if "value" in options or (np.isfinite(values).mean() > 0.3 and _signs(values, values, trial).any())
        for result in _ways(table, column, values, trial, options)
    ]
    placed = {result.column for result in found if result.are_places}
    bonus, agreement, absorbed = defaultdict[int, float](float), defaultdict[int, float](float), set[int]()
    for column in placed:
        own = np.where(numbers[column] > 0, numbers[column], np.nan)
        for other in {result.column for result in found} - {column}:
            values, name = numbers[other], table.names[other]
            signs, known = _signs(own, values, trial), np.isfinite(values)
            rising, falling = int((signs > 0).sum()), int((signs < 0).sum())
            if min(rising, falling) > 0.05 * (rising + falling) or hints(table.names[column], "draw"):
                continue
            if other in placed:  # A full order beside places that hardly tie, with DNF among them.
                if np.isfinite(own).sum() > known.sum() and rising > 0.85 * (known.sum() - trial.max() - 1):
                    absorbed.add(other)
                    bonus[column] += 4 * (hints(name, "place") > hints(table.names[column], "place"))
            elif rising + falling > 2 and not (
                _is_score(name) if rising > falling else table.kinds[other] == "clocks"
            ):
                absorbed.add(other)
                numbers_the_rows = (np.diff(values) > 0).all() or (np.diff(values) < 0).all()
                if not numbers_the_rows:
                    agreement[column] = max(agreement[column], min(3, (rising + falling) / 2))
    found = [
        replace(each, support=each.support + bonus[each.column] + agreement[each.column])
        for each in found
        if each.column not in absorbed or hints(table.names[each.column], "place") > (each.column in placed)
    ]
    if any(agreement[column] or hints(table.names[column], "place") for column in placed):
        return found
    # Numbers from 1 that nothing vouches for may be lanes, and a measurement beside them the result.
    least = max((each.support for each in found if each.are_places), default=-np.inf) - 1
    return [
        replace(each, support=max(each.support, least)) if _is_measured(each, trial) else each
        for each in found
    ]


def _is_measured(result: _Result, trial: Ints) -> bool:
    """Whether its numbers vary more than those of ages or teams, and are not just the rows' own."""
    steps = np.diff(np.unique(result.values))
    return not result.are_places and len(steps) >= np.bincount(trial).max() and bool((steps != 1).any())


def _signs(by: Floats, values: Floats, trial: Ints) -> Floats:
    """Whether the values rise or fall from each row to the next of its trial, in the order of `by`."""
    known = np.flatnonzero(np.isfinite(by) & np.isfinite(values))
    order = known[np.lexsort((by[known], trial[known]))]
    is_step = (np.diff(trial[order]) == 0) & (np.diff(by[order]) > 0)
    return np.asarray(np.sign(np.diff(values[order]))[is_step])


def _is_score(name: str) -> bool:
    return hints(name, "score") and not hints(name, "loss")


def _ways(table: Table, column: int, values: Floats, trial: Ints, options: Options) -> Iterator[_Result]:
    name, kind = table.names[column], table.kinds[column]
    is_place, is_score = hints(name, "place") and not hints(name, "draw"), _is_score(name)
    fit, markings = places.as_places(values, trial, options)
    are_places = fit >= places.LIKE_PLACES and not is_score
    signs = _signs(np.arange(len(values), dtype=np.float64), values, trial)
    listed_first = float(np.sign(signs.sum())) if 2 < np.abs(signs).sum() == abs(signs.sum()) else 0.0
    is_telling = is_place or (not are_places and (is_score or kind == "clocks" or "time" in words_in(name)))
    support = -4.5 if hints(name, "draw") else 3.5 + 0.5 * means(name, "place") if is_telling else 0.0
    if are_places:
        support += (
            7 * fit * min(1, 0.5 + (len(trial) - trial.max()) / 14)
            + (0.4 if listed_first > 0 else 1.7) * listed_first
            - (kind == "text" and not is_place)
        )
        # One competitor without a place in every trial is less likely than counting from 0.
        ways = [
            ({"better": "lower", **marks}, -index * min(3.0, trial.max() / 2))
            for index, marks in enumerate(markings)
        ]
        ways += [({"better": "higher"}, -1.0)] if markings == [{"unranked": [0]}] and not is_place else []
    elif kind == "text" and "value" not in options:
        return
    else:
        support += 2
        lower_lead = 2.5 * (is_place - is_score) + 1.5 * listed_first + (kind == "clocks")
        ways = [
            ({**way, **markings[0]} if is_place else way, less) for way, less in places.directions(lower_lead)
        ]
    for way, less in ways:
        signed = np.where(np.isin(values, way.get("unranked", [])), np.nan, values)
        signed *= 1 if options.get("better", way["better"]) == "lower" else -1
        order = places.tiers(np.nan_to_num(signed, nan=np.inf), trial)[0]
        yield _Result(column, way, support + less, signed, order, are_places)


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
