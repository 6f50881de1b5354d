"""Loss matrices from a long table or a .npy array."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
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
from permlearn_core.permutations.readers.crossings import ROLES, loss_proposals
from permlearn_core.permutations.readers.entries import trial_span
from permlearn_core.permutations.readers.trials import scheduled
from permlearn_core.tables.cells import folded, look_of
from permlearn_core.tables.files import File
from permlearn_core.tables.headings import hints
from permlearn_core.tables.keys import Key, complete_rows
from permlearn_core.tables.loading import TableOptions, TableSource, opened, read_best
from permlearn_core.tables.reading import Options, Question, Reading, asking_once, given, quoted
from permlearn_core.tables.table import Table

_NO_LOSSES = (
    "The columns {} do not give one row for each trial, item and position, with a number beside them. "
    "Add what is missing, or name the columns."
)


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
    chosen = given(options, LossOptions.__annotations__)
    content = opened(source, chosen)[0]
    if isinstance(content, File) and content.is_array:
        return asking_once(partial(_reading, _from_array(content.data)), chosen)
    return read_best(
        content, chosen, loss_proposals, lambda table, way: _reading(_from_table(table, way), way), _NO_LOSSES
    )


def _reading(raw: _Raw, chosen: Options) -> Reading[Losses]:
    values, notes = _as_losses(raw, chosen)
    span = trial_span(chosen.get("trials"), len(values))
    shape = {name: chosen.get(name) for name in ("capacities", "forbidden")}
    losses = Losses.from_array(values[span], raw.items, raw.labels[span], places=raw.positions, **shape)
    first = raw.at((span.start or 0, 0, 0))
    summary = f"{len(losses):,} loss matrices for {losses.n:,} items. {first} costs {losses[0][0, 0]:.3g}."
    return Reading(losses, summary, chosen, [*raw.notes, *notes])


def _from_array(data: bytes) -> _Raw:
    values = read_array(data, ("trials", "items", "positions"))
    count, n, m = values.shape
    check_size(max(n, m), count)
    numbers = [str(each + 1) for each in range(max(m, count))]
    return _Raw(values, item_names(None, n), numbers[:m], numbers[:count])


def _from_table(table: Table, options: Options) -> _Raw:
    keys = [table.columns(options[role]) for role in ROLES]
    taken, value = [column for columns in keys for column in columns], table.column(options["value"])
    table = table.take(complete_rows(table, taken, options))
    trial, item, slot = (Key.of(table, columns, look_of) for columns in keys)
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
