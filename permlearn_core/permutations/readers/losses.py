"""Loss matrices from a long table or a .npy array."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, permutations, product
from typing import Literal, Unpack

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import first_cell, number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.names import ByName, item_names
from permlearn_core.permutations.readers.arrays import check_stored, read_array
from permlearn_core.permutations.readers.entries import trial_span
from permlearn_core.permutations.readers.places import fits
from permlearn_core.permutations.readers.trials import scheduled
from permlearn_core.tables.cells import folded
from permlearn_core.tables.files import File
from permlearn_core.tables.headings import hints
from permlearn_core.tables.keys import MOST_KEYS, Key, complete_rows, key_columns
from permlearn_core.tables.loading import Content, TableOptions, TableSource, opened, read_as, table_of
from permlearn_core.tables.reading import (
    Options,
    Proposal,
    Question,
    Reading,
    asking_once,
    choose,
    given,
    listed,
    looking_ahead,
    quoted,
    weighed,
)
from permlearn_core.tables.table import Table

_ROLES = ("trial", "item", "position")
_MOST_KEYS = 8
_SAMPLE_ROWS = 5_000


class LossOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    trial: str | Sequence[str] | None
    item: str | Sequence[str] | None
    position: str | None
    value: str | None
    divide_by: str | None
    gaps: Literal["skip"] | None
    blank: float | None
    gains: bool | None
    rescale: bool | None
    capacities: ByName | None
    forbidden: Iterable[tuple[object, object]] | None
    trials: tuple[int, int] | None


@dataclass(frozen=True, eq=False)
class _Raw:
    """`values` is (T, n, m), as in the file, with NaN for blanks."""

    values: Floats
    items: Sequence[str]
    positions: Sequence[str]
    labels: Sequence[str]
    notes: Sequence[str] = ()

    def at(self, index: Sequence[int]) -> str:
        t, item, position = index
        return f"{quoted(self.items[item])} at {quoted(self.positions[position])} in trial {self.labels[t]}"


def read_losses(source: TableSource, **options: Unpack[LossOptions]) -> Losses:
    """From a (T, n, m) .npy array, or a table of trial, item, position and loss.

    >>> import io
    >>> table = "day,item,slot,loss\\n1,A,1,0\\n1,A,2,1\\n1,B,1,0.5"
    >>> read_losses(io.StringIO(table), blank=0)[0].tolist()
    [[0.0, 1.0], [0.5, 0.0]]
    """
    return inspect_losses(source, **options).value


def inspect_losses(source: TableSource, **options: Unpack[LossOptions]) -> Reading[Losses]:
    """As `read_losses`, with what was inferred and assumed."""
    chosen = given(options, LossOptions.__annotations__, gaps=["skip"])
    return looking_ahead(partial(_inspect, opened(source, chosen)[0]), chosen)


def _inspect(content: Content, chosen: Options) -> Reading[Losses]:
    if isinstance(content, File) and content.is_array:
        raw = _from_array(content.data)
        return asking_once(lambda settled: _reading(raw, settled), chosen)
    table = table_of(content, chosen)
    fault = (
        f"The columns {listed(table.names)} do not give one row for each trial, item and position, with a "
        "number beside them. Add what is missing, or name the columns."
    )
    roles = choose(_rounds(table, chosen), chosen, fault)
    return read_as(table, lambda read, settled: _reading(_from_table(read, settled), settled), roles)


def _reading(raw: _Raw, chosen: Options) -> Reading[Losses]:
    values, notes = _as_losses(raw, chosen)
    span = trial_span(chosen.get("trials"), len(values))
    shape = {name: chosen.get(name) for name in ("capacities", "forbidden")}
    losses = Losses.from_array(values[span], raw.items, raw.labels[span], places=raw.positions, **shape)
    first = raw.at((span.start or 0, 0, 0))
    summary = f"{len(losses):,} loss matrices for {losses.n:,} items. {first} costs {losses[0][0, 0]:.3g}."
    return Reading(losses, summary, chosen, [*raw.notes, *notes])


def holds_losses(table: Table) -> bool:
    """Whether the table has a row for each trial, item and position, rather than rankings."""
    if len(table.names) < 4 or not table.of_kind("numbers"):
        return False
    return any(_are_losses(*keys) for keys in _key_triples(table, {}, pairs=False))


def _are_losses(trial: Key, item: Key, position: Key) -> bool:
    """Most items meet most positions in most trials, and no other column holds names or places."""
    table, keys, rows = trial.table, (trial, item, position), slice(_SAMPLE_ROWS)
    is_named = position.hints("slot") or set(item.names()) == set(position.names())
    is_full = len(table) >= 0.7 * trial.count * item.count * position.count
    if not is_full or not (is_named or item.count == position.count <= trial.count):
        return False
    others = table.of_kind("text", "numbers")[:MOST_KEYS]
    others = [each for each in others if not any(key.determines(table.codes[:, each]) for key in keys)]
    groups = [pd.factorize((a.of_row * b.count + b.of_row)[rows])[0] for a, b in combinations(keys, 2)]
    are_places = (
        np.nan_to_num(fits(table.glance(each, rows), group)).mean() > 0.7
        for each in others
        for group in groups
    )
    return bool(others) and all(table.kinds[each] != "text" for each in others) and not any(are_places)


def _key_triples(table: Table, options: Options, pairs: bool) -> Iterator[tuple[Key, Key, Key]]:
    """Trial, item and position, such that hardly any row repeats. With `pairs`, a trial has two columns."""
    taken, rows = table.given(options, *_ROLES, "value", "divide_by"), slice(_SAMPLE_ROWS)
    free = [Key.of(table, [column]) for column in key_columns(table) if column not in taken]
    free = sorted((key for key in free if 2 * key.count <= len(table) + 1), key=lambda key: key.count)
    free = free[:_MOST_KEYS]
    if pairs:
        trials = [Key.of(table, sorted(a.columns + b.columns)) for a, b in combinations(free, 2)]
    else:
        first = [Key.of(table, [each]) for each in range(len(table.names[:_MOST_KEYS])) if each not in taken]
        trials = free + [key for key in first if key.count == 1]
    keys = {"trial": trials, "item": free, "position": free}
    keys |= {role: [Key.of(table, table.columns(options[role]))] for role in _ROLES if role in options}
    for trial, item, position in product(*keys.values()):
        columns = [*trial.columns, *item.columns, *position.columns]
        size = trial.count * item.count * position.count
        if options.keys() >= set(_ROLES):
            yield trial, item, position
        elif len(set(columns)) == len(columns) and 0.8 * len(table) <= size:
            entries = trial.of_row[rows] * item.count + item.of_row[rows]
            if len(pd.unique(entries * position.count + position.of_row[rows])) >= 0.98 * len(entries) - 1:
                yield trial, item, position


def _rounds(table: Table, options: Options) -> Iterator[Iterator[Proposal]]:
    def candidates(pairs: bool) -> Iterator[Proposal]:
        for trial, item, position in _key_triples(table, options, pairs):
            evidence = [
                (8 * min(1, len(table) / (trial.count * item.count * position.count)), True),
                (2, item.count == position.count),
                (3, trial.holds("dates")),
                (2, item.holds("text") and not position.holds("text")),
                (1, trial.runs == trial.count),
                (0.5, trial.columns < item.columns < position.columns),
                (2, trial.hints("when") or trial.hints("trial")),
                (2, item.hints("item")),
                (2, position.hints("slot")),
                (-4, any(key.hints("loss") or key.hints("score") for key in (trial, item, position))),
            ]
            support = weighed(evidence)
            roles = {"trial": trial.option, "item": item.option, "position": position.option}
            label = f"{trial.counted('trial')} of {item.counted('item')} at {position.counted('position')}"
            for value, words, more in _values(table, [trial, item, position], options):
                outcome = (trial.grouping, item.grouping, position.grouping, words)
                yield Proposal({**roles, **value}, f"{label}, by {words}", support + more, outcome)

    return map(candidates, (False, True))


def _values(table: Table, keys: Sequence[Key], options: Options) -> Iterator[tuple[Options, str, float]]:
    """The columns, and the shares of one in another, that could be the loss; in words; and their support."""
    if "value" in options:
        yield {}, quoted(str(options["value"])), 0.0
        return
    columns = [each for each in table.of_kind("numbers") if all(each not in key.columns for key in keys)]
    varied = [each for each in columns if not any(key.determines(table.codes[:, each]) for key in keys)]
    numbers = {table.names[each]: table.glance(each, slice(_SAMPLE_ROWS)) for each in (varied or columns)[:6]}
    for part, whole in permutations([] if "divide_by" in options else numbers, 2):
        if not ((numbers[part] < 0) | (numbers[part] > numbers[whole])).any():
            yield {"value": part, "divide_by": whole}, f"{quoted(part)} ÷ {quoted(whole)}", 0.0
    for name in numbers:
        is_named = hints(name, "loss") or hints(name, "score") or name.lower() == "value"
        yield {"value": name}, quoted(name), 2.5 if is_named else 0.0


def _from_array(data: bytes) -> _Raw:
    values = read_array(data, ("trials", "items", "positions"))
    count, n, m = values.shape
    check_size(max(n, m), count)
    numbers = [str(each + 1) for each in range(max(m, count))]
    return _Raw(values, item_names(None, n), numbers[:m], numbers[:count])


def _from_table(table: Table, options: Options) -> _Raw:
    keys = [table.columns(options[role]) for role in _ROLES]
    taken, value = [column for columns in keys for column in columns], table.column(options["value"])
    table = table.take(complete_rows(table, taken, options))
    trial, item, slot = (Key.of(table, columns, fold=True) for columns in keys)
    items = item.names().tolist()
    position, positions = _positions(slot, items)
    n, m, count = len(items), len(positions), trial.count
    check_size(max(n, m), count, 2)
    check_stored(count * n * m)
    cells = (trial.of_row * n + item.of_row) * m + position
    if (again := pd.Index(cells).duplicated()).any():
        first = int((cells == cells[again.argmax()]).argmax())
        raise InputError(
            f"{table.line(int(again.argmax()))} repeats the trial, item and position of "
            f"{table.line(first).lower()}. Remove one, or check which columns hold them."
        )
    numbers, used = table.numbers([value])[:, 0], [*keys[1], *keys[2], value]
    if "divide_by" in options:
        used.append(table.column(options["divide_by"]))
        divisors = table.numbers(used[-1:])[:, 0]
        with np.errstate(over="ignore"):
            numbers = numbers / np.where(divisors == 0, np.nan, divisors)
    values = np.full((count, n, m), np.nan)
    values.ravel()[cells] = numbers
    schedule = scheduled(trial, used, {**options, "count": [], "weight": []})
    ratio = f" divided by {quoted(table.names[used[-1]])}" if "divide_by" in options else ""
    notes = [f"The values are {quoted(table.names[value])}{ratio}.", *schedule.about.notes]
    labels = np.asarray(schedule.labels)[schedule.order].tolist()
    return _Raw(values[schedule.order], items, positions, labels, notes)


def _positions(key: Key, items: Sequence[str]) -> tuple[Ints, list[str]]:
    """In the order of their numbers, or of the items if they have the same names, or else of the file."""
    names, as_item = key.names(), {folded(name): index for index, name in enumerate(items)}
    moments = key.table.take(key.first_rows).moments(key.columns[0])
    if moments is not None and not np.isnan(moments).any() and not key.columns[1:]:
        _, firsts, numbers = np.unique(moments, return_index=True, return_inverse=True)
        return numbers[key.of_row], names[firsts].tolist()
    if as_item.keys() == set(map(folded, names)):
        return np.array([as_item[folded(name)] for name in names])[key.of_row], list(items)
    return key.of_row, names.tolist()


def _as_losses(raw: _Raw, options: Options) -> tuple[Floats, list[str]]:
    values, notes = raw.values, []
    if (infinite := np.isinf(values)).any():
        raise InputError(f"The value for {raw.at(first_cell(infinite).index)} is infinite. Correct it.")
    if (blank := np.isnan(values)).all():
        raise InputError("Every value is blank. Check which column holds the losses.")
    if blank.any():
        if "blank" not in options:
            raise Question(
                f"{blank.sum():,} values are blank, missing or divided by 0; the first is for "
                f"{raw.at(first_cell(blank).index)}. If no name is misspelled, what is a blank worth?",
                {f"{each:g}": {"blank": float(each)} for each in (0, np.nanmax(values))},
            )
        values = np.where(blank, number(options["blank"], "blank", -np.inf), values)
        notes.append(f"{blank.sum():,} blanks count as {options['blank']:g}.")
    least, most = float(values.min()), float(values.max())
    sounds_like_gains = hints(str(options.get("value", "")), "score")
    if (least < 0 or most > 1) and not options.get("rescale"):
        raise Question(
            f"Losses must lie in [0, 1], but the values run from {least:g} to {most:g}; the first outside "
            f"is for {raw.at(first_cell((values < 0) | (values > 1)).index)}. Rescale them?",
            {
                "Rescale: they are losses": {"rescale": True, "gains": False},
                "Rescale: they are gains": {"rescale": True, "gains": True},
            },
        )
    if sounds_like_gains and "gains" not in options:
        raise Question(
            f"Does the column {quoted(options['value'])} hold losses, or gains, of which more is better?",
            {"Losses": {"gains": False}, "Gains": {"gains": True}},
        )
    if options.get("rescale"):
        values = (values / 2 - least / 2) / (most / 2 - least / 2 or 1.0)  # Halves cannot overflow.
        notes.append(f"Values from {least:g} to {most:g} are rescaled to [0, 1].")
    if options.get("gains"):
        values = 1 - values
        notes.append("The values are gains, so the loss is 1 less the gain.")
    return values, notes
