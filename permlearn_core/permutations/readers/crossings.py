"""Tables of losses: a trial, an item and a position cross, so that hardly any row repeats or is missing."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations, product

import numpy as np
import pandas as pd

from permlearn_core.permutations.readers.places import fits
from permlearn_core.tables.headings import hints
from permlearn_core.tables.keys import MOST_KEYS, Key, key_columns, row_numbers
from permlearn_core.tables.numbers import counts_up
from permlearn_core.tables.reading import Options, Proposal, quoted, weighed
from permlearn_core.tables.table import Table

ROLES = ("trial", "item", "position")
_MOST_CROSSED = 8
_SAMPLE = slice(5_000)


def loss_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    for trial, item, position in [*_crossings(table, options, 1)] or _crossings(table, options, 2):
        evidence = [
            (8 * min(1, len(table) / (trial.count * item.count * position.count)), True),
            (1.5, item.count == position.count),
            (4, trial.holds("dates")),
            (
                3,
                item.holds("text")
                and counts_up(np.unique(table.glance(position.columns, position.first_rows))),
            ),
            (3.5, trial.runs == trial.count),
            (0.5, item.runs < position.runs),
            (2, trial.hints("when") or trial.hints("trial")),
            (2, item.hints("item")),
            (2, position.hints("slot")),
            (-4, any(key.hints("loss") or key.hints("score") for key in (trial, item, position))),
        ]
        roles = {"trial": trial.option, "item": item.option, "position": position.option}
        label = f"{trial.counted('trial')} of {item.counted('item')} at {position.counted('position')}"
        for value, words, more in _values(table, [trial, item, position], options):
            outcome = (trial.grouping, item.grouping, position.grouping, words)
            yield Proposal({**roles, **value}, f"{label}, by {words}", weighed(evidence) + more, outcome)


def holds_losses(table: Table) -> bool:
    """Whether most items meet most positions in most trials, and no other column holds names or places."""
    for keys in _crossings(table, {}, 1) if table.names[3:] and table.of_kind("numbers") else []:
        trial, item, position = keys
        is_named = position.hints("slot") or set(item.names()) == set(position.names())
        is_full = len(table) >= 0.7 * trial.count * item.count * position.count
        if is_full and (is_named or item.count == position.count <= trial.count):
            others = _varied(table, table.of_kind("text", "numbers")[:MOST_KEYS], keys)
            groups = [
                pd.factorize((a.of_row * b.count + b.of_row)[_SAMPLE])[0] for a, b in combinations(keys, 2)
            ]
            as_places = (
                fits(table.glance(each, _SAMPLE), group)[0].sum() for each in others for group in groups
            )
            if others and all(table.kinds[each] != "text" for each in others) and max(as_places) <= 0:
                return True
    return False


def _crossings(table: Table, options: Options, trial_columns: int) -> Iterator[tuple[Key, Key, Key]]:
    taken = table.given(options, *ROLES, "value", "divide_by")
    free = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    free = sorted((key for key in free if 2 * key.count <= len(table) + 1), key=lambda key: key.count)[
        :_MOST_CROSSED
    ]
    trials = [
        Key.of(table, each) for each in combinations(sorted(key.columns[0] for key in free), trial_columns)
    ]
    trials += [
        Key.of(table, [each])
        for each in range(len(table.names[:_MOST_CROSSED]))
        if each not in taken and not np.ptp(table.codes[:, each])
    ]
    keys = {"trial": trials, "item": free, "position": free}
    keys |= {role: [Key.of(table, table.columns(options[role]))] for role in ROLES if role in options}
    for trial, item, position in product(*keys.values()):
        columns = [*trial.columns, *item.columns, *position.columns]
        entries = trial.of_row[_SAMPLE] * item.count + item.of_row[_SAMPLE]
        cells = entries * position.count + position.of_row[_SAMPLE]
        could_fit = (
            len(set(columns)) == len(columns)
            and 0.8 * len(table) <= trial.count * item.count * position.count
        )
        if options.keys() >= set(ROLES) or (could_fit and len(pd.unique(cells)) >= 0.98 * len(cells) - 1):
            yield trial, item, position


def _varied(table: Table, columns: Sequence[int], keys: Sequence[Key]) -> list[int]:
    """Those that neither describe one of the keys nor number the rows."""
    return [
        each
        for each in columns
        if not row_numbers(table, each) and not any(key.determines(table.codes[:, each]) for key in keys)
    ]


def _values(table: Table, keys: Sequence[Key], options: Options) -> Iterator[tuple[Options, str, float]]:
    """Each column, or share of one in another, that could be the loss; in words; and its support."""
    if "value" in options:
        yield {}, quoted(str(options["value"])), 0.0
        return
    columns = [each for each in table.of_kind("numbers") if all(each not in key.columns for key in keys)]
    numbers = {
        table.names[each]: table.glance(each, _SAMPLE)
        for each in (_varied(table, columns, keys) or columns)[:6]
    }
    for part, whole in permutations([] if "divide_by" in options else numbers, 2):
        if not ((numbers[part] < 0) | (numbers[part] > numbers[whole])).any():
            yield {"value": part, "divide_by": whole}, f"{quoted(part)} ÷ {quoted(whole)}", 0.0
    for name in numbers:
        yield (
            {"value": name},
            quoted(name),
            2.5 * (hints(name, "loss") or hints(name, "score") or name.lower() == "value"),
        )
