"""Loss matrices from a long table or a .npy array."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, Unpack

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import first_cell, number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.names import item_names
from permlearn_core.permutations.readers import trials
from permlearn_core.permutations.readers.arrays import check_stored, read_array
from permlearn_core.permutations.readers.entries import trial_span
from permlearn_core.tables import (
    FileSource,
    Question,
    Reading,
    Table,
    TableOptions,
    headings,
    open_file,
    roles,
)
from permlearn_core.tables.cells import folded
from permlearn_core.tables.loading import table_of
from permlearn_core.tables.reading import given, listed, quoted

_POSITION = ("position", "slot", "dest", "destination", "to", "column", "col", "task", "place", "pos")
_LOSS = ("loss", "cost", "penalty", "value", *headings.SCORE)
_MOST_KEY_CANDIDATES = 8


class LossOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    trial: str | Sequence[str] | None
    item: str | None
    position: str | None
    value: str | None
    divide_by: str | None
    blank: float | None
    gains: bool | None
    rescale: bool | None
    trials: tuple[int, int] | None


@dataclass(frozen=True)
class LossReading(Reading[Losses]):
    positions: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class _Raw:
    """`values` is (T, n, n), as in the file, with NaN for blanks."""

    values: Floats
    items: Sequence[str]
    positions: Sequence[str]
    labels: Sequence[str]
    options: Mapping[str, Any]
    notes: Sequence[str]

    def at(self, index: Sequence[int]) -> str:
        t, item, position = index
        return f"{quoted(self.items[item])} at {quoted(self.positions[position])} in trial {self.labels[t]}"


def read_losses(source: FileSource, **options: Unpack[LossOptions]) -> Losses:
    """From a (T, n, n) .npy array, or a table of trial, item, position and loss.

    >>> import io
    >>> table = "day,item,slot,loss\\n1,A,1,0\\n1,A,2,1\\n1,B,1,0.5"
    >>> read_losses(io.StringIO(table), blank=0)[0].tolist()
    [[0.0, 1.0], [0.5, 0.0]]
    """
    return inspect_losses(source, **options).value


def inspect_losses(source: FileSource, **options: Unpack[LossOptions]) -> LossReading:
    """As `read_losses`, with what was inferred and assumed, and the names of the positions."""
    chosen = given(options, LossOptions.__annotations__)
    file = open_file(source)
    raw = _from_array(file.data) if file.is_array else _from_table(table_of(file, chosen), chosen)
    values, notes = _as_losses(raw, chosen)
    span = trial_span(chosen.get("trials"), len(values))
    losses = Losses.from_array(values[span], raw.items, raw.labels[span])
    first = raw.at((span.start or 0, 0, 0))
    summary = f"{len(losses):,} loss matrices for {losses.n:,} items. {first} costs {losses[0][0, 0]:.3g}."
    return LossReading(losses, summary, {**raw.options, **chosen}, [*raw.notes, *notes], raw.positions)


def holds_losses(table: Table) -> bool:
    """Whether the table has a row for each trial, item and position, rather than rankings."""
    if len(table.names) < 4 or not roles.of_kind(table, "numbers"):
        return False
    keys = _key_columns(table, {})
    if len(keys) < 3:
        return False
    trial, item, position = (keys[role][0] for role in ("trial", "item", "position"))
    pairs = (trial, item), (trial, position)
    is_crossed = all(roles.distinct_share(table, *pair) <= 0.7 for pair in pairs)
    is_square = 0.7 < roles.distinct_share(table, item) / roles.distinct_share(table, position) < 1.5
    return is_crossed and is_square and roles.distinct_share(table, trial, item, position) > 0.95


def _from_array(data: bytes) -> _Raw:
    values = read_array(data, ("trials", "items", "positions"))
    count, n, positions = values.shape
    if n != positions:
        raise InputError(f"The array has {n:,} items and {positions:,} positions; it needs as many of each.")
    check_size(n, count)
    numbers = [str(each + 1) for each in range(max(n, count))]
    return _Raw(values, item_names(None, n), numbers[:n], numbers[:count], {}, [])


def _from_table(table: Table, options: Mapping[str, Any]) -> _Raw:
    keys = _key_columns(table, options)
    taken = [column for columns in keys.values() for column in columns]
    for role in ("trial", "item", "position"):
        if role not in keys:
            raise roles.column_question(table, role, f"{role}s", taken)
    value = table.column(options["value"]) if "value" in options else _value_column(table, taken)
    order = trials.grouped(table, keys["trial"])
    item, items = table.keys(keys["item"][0], "item")
    position, positions = _positions(table, keys["position"][0], items)
    _check_square(items, positions)
    n, count = check_size(len(items), len(order.order))
    check_stored(count * n * n)

    cells = (np.argsort(order.order)[order.of_row] * n + item) * n + position
    if (again := pd.Index(cells).duplicated()).any():
        first = int((cells == cells[again.argmax()]).argmax())
        raise InputError(
            f"{table.line(int(again.argmax()))} repeats the trial, item and position of "
            f"{table.line(first).lower()}. Remove one, or check which columns hold them."
        )
    numbers, used = table.numbers([value])[:, 0], [*taken, *order.columns, value]
    if "divide_by" in options:
        used.append(table.column(options["divide_by"]))
        divisors = table.numbers(used[-1:])[:, 0]
        with np.errstate(over="ignore"):
            numbers = numbers / np.where(divisors == 0, np.nan, divisors)
    values = np.full((count, n, n), np.nan)
    values.ravel()[cells] = numbers
    settled = {role: table.names[columns[0]] for role, columns in {**keys, "value": [value]}.items()}
    labels = [(order.labels or ())[trial] for trial in order.order]
    ratio = f" divided by {quoted(table.names[used[-1]])}" if "divide_by" in options else ""
    source = f"The values are {quoted(table.names[value])}{ratio}."
    notes = [*table.notes, order.note, source, *table.left_out(used)]
    return _Raw(values, items, positions, labels, {**table.options, **settled}, notes)


def _key_columns(table: Table, options: Mapping[str, Any]) -> dict[str, list[int]]:
    """By the options, then by name, then by the usual order: trial, item, position."""
    keys = {role: table.columns(options[role]) for role in ("trial", "item", "position") if role in options}
    values = [table.column(options[role]) for role in ("value", "divide_by") if role in options]
    values += [column for column, name in enumerate(table.names) if headings.is_exactly(name, _LOSS)]

    def free() -> list[int]:
        taken = [*values, *(column for columns in keys.values() for column in columns)]
        return [column for column in roles.of_kind(table, "dates", "text", "numbers") if column not in taken]

    def likely(role: str) -> list[int]:
        if role == "trial":
            return [column for column in roles.row_labels(table) if column in free()]
        return roles.by_name(table, headings.ITEM if role == "item" else _POSITION, free())

    for role in ("position", "item", "trial"):
        if role not in keys and (named := likely(role)):
            keys[role] = named[:1]
    for role in ("trial", "item", "position"):
        candidates = free()[:_MOST_KEY_CANDIDATES]
        if role == "item":
            candidates.sort(key=lambda column: table.kinds[column] != "text")
        if role not in keys and candidates:
            keys[role] = candidates[:1]
    return keys


def _value_column(table: Table, taken: Sequence[int]) -> int:
    columns = [column for column in roles.of_kind(table, "numbers") if column not in taken]
    if not columns:
        raise roles.column_question(table, "value", "losses", taken)
    named = roles.by_name(table, _LOSS, columns)
    if len(named) == 1 or len(columns) == 1:
        return (named or columns)[0]
    numbers = {table.names[column]: table.numbers_and_words([column])[0] for column in columns[:6]}
    shares = {
        f"{part} ÷ {whole}": {"value": part, "divide_by": whole}
        for part, whole in permutations(numbers, 2)
        if not ((numbers[part] < 0) | (numbers[part] > numbers[whole])).any()
    }
    raise Question("Which column holds the loss?", {**shares, **{name: {"value": name} for name in numbers}})


def _positions(table: Table, column: int, items: Sequence[str]) -> tuple[Ints, list[str]]:
    """In the order of their numbers, or of the items if they have the same names, or else of the file."""
    cells, names = table.keys(column, "position")
    as_item = {folded(name): index for index, name in enumerate(items)}
    if (moments := table.moments(column)) is not None:
        _, first_rows, cells = np.unique(moments, return_index=True, return_inverse=True)
        return cells, table.texts[table.codes[first_rows, column]].tolist()
    if as_item.keys() == set(map(folded, names)):
        return np.array([as_item[folded(name)] for name in names])[cells], list(items)
    return cells, names


def _check_square(items: Sequence[str], positions: Sequence[str]) -> None:
    if len(items) != len(positions) or len(items) < 2:
        raise InputError(
            f"There are {len(items):,} items and {len(positions):,} positions, but a permutation needs as "
            f"many of each, and at least two. The items are {listed(items, 12)}; the positions are "
            f"{listed(positions, 12)}. Check the spelling and the columns, or filter the rows."
        )


def _as_losses(raw: _Raw, options: Mapping[str, Any]) -> tuple[Floats, list[str]]:
    values, notes = raw.values, []
    if (infinite := np.isinf(values)).any():
        raise InputError(f"The value for {raw.at(first_cell(infinite).index)} is infinite. Correct it.")
    if (blank := np.isnan(values)).all():
        raise InputError("Every value is blank. Check which column holds the losses.")
    if blank.any():
        if "blank" not in options:
            raise Question(
                f"{blank.sum():,} values are blank, missing or divided by 0; the first is for "
                f"{raw.at(first_cell(blank).index)}. What should a blank count as?",
                {f"{each:g}": {"blank": float(each)} for each in (0, np.nanmax(values))},
            )
        values = np.where(blank, number(options["blank"], "blank", -np.inf), values)
        notes.append(f"{blank.sum():,} blanks count as {options['blank']:g}.")
    least, most = float(values.min()), float(values.max())
    sounds_like_gains = headings.strength(raw.options.get("value", ""), headings.SCORE)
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
            f"Does the column {quoted(raw.options['value'])} hold losses, or gains, of which more is better?",
            {"Losses": {"gains": False}, "Gains": {"gains": True}},
        )
    if options.get("rescale"):
        values = (values / 2 - least / 2) / (most / 2 - least / 2 or 1.0)  # Halves cannot overflow.
        notes.append(f"Values from {least:g} to {most:g} are rescaled to [0, 1].")
    if options.get("gains"):
        values = 1 - values
        notes.append("The values are gains, so the loss is 1 less the gain.")
    return values, notes
