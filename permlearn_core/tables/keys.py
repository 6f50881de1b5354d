"""Tables with a row for each result or event: the keys that group their rows, and what describes a group."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Fold, Texts, distinct
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.reading import Options, Question, listed, quoted
from permlearn_core.tables.table import NUMBER, WORD, Table

MOST_KEYS = 40
"""How many of a table's columns are tried as keys."""

_MOST_DESCRIBING = 200
_SAMPLE_ROWS = 200


@dataclass(frozen=True, eq=False)
class Key:
    """Rows that agree in all the `columns` share a group. `of_row` numbers the groups as they appear."""

    table: Table
    columns: tuple[int, ...]
    of_row: Ints

    @classmethod
    def of(cls, table: Table, columns: Iterable[int], fold: Fold | None = None) -> "Key":
        columns, of_row = tuple(columns), np.zeros(len(table), np.intp)
        for column in columns:
            cells = distinct(table.codes[:, column], table.texts, fold)[0] if fold else table.codes[:, column]
            of_row = pd.factorize(of_row * len(table.texts) + cells)[0]
        return cls(table, columns, of_row)

    @cached_property
    def count(self) -> int:
        return int(self.of_row.max()) + 1

    @cached_property
    def runs(self) -> int:
        """As many as there are groups if the rows of each stand together."""
        return int(np.count_nonzero(np.diff(self.of_row))) + 1

    @cached_property
    def first_rows(self) -> Ints:
        return np.flatnonzero(np.diff(np.maximum.accumulate(self.of_row), prepend=-1))

    @cached_property
    def grouping(self) -> int:
        """The same for columns that determine each other, such as a race and its date."""
        return hash(self.of_row.tobytes())

    @property
    def option(self) -> str | list[str]:
        return as_option(self.table, self.columns)

    def __str__(self) -> str:
        return " and ".join(map(quoted, self.table.named(self.columns)))

    def counted(self, noun: str) -> str:
        return f"{self.count:,} {noun}{'' if self.count == 1 else 's'} ({str(self) or 'all the rows'})"

    def hints(self, role: str) -> bool:
        return any(hints(name, role) for name in self.table.named(self.columns))

    def holds(self, kind: str) -> bool:
        return any(self.table.kinds[column] == kind for column in self.columns)

    def determines(self, cells: Ints | Codes) -> bool:
        """Whether the cells, one for each row, stay the same within each group."""
        return bool((cells[self.first_rows][self.of_row] == cells).all())

    def names(self) -> Texts:
        """Of each group."""
        return joined(self.table, self.columns, self.first_rows)


def as_option(table: Table, columns: Sequence[int]) -> str | list[str]:
    return table.names[columns[0]] if len(columns) == 1 else table.named(columns)


def joined(table: Table, columns: Sequence[int], rows: Ints) -> Texts:
    cells = table.texts[table.codes[rows][:, list(columns)]]
    return np.array([" ".join(row).strip() for row in cells], object) if columns[1:] else cells[:, 0]


def key_columns(table: Table) -> list[int]:
    """Those that could name something: nearly always filled, not constant, and not measurements."""
    rows, columns = slice(None, None, len(table) // _SAMPLE_ROWS + 1), []
    for column in table.of_kind("text", "numbers", "dates", "clocks")[:MOST_KEYS]:
        codes = table.codes[:, column]
        has_fractions = table.kinds[column] == "numbers" and (table.glance(column, rows) % 1 > 0).mean() > 0.5
        is_measured = has_fractions and len(table.texts[codes.max()].partition(".")[0]) < 7  # Or it is an id.
        if np.count_nonzero(codes) >= 0.6 * len(codes) and (codes != codes[0]).any() and not is_measured:
            columns.append(column)
    return columns


def filled_down(table: Table) -> Table:
    """A report names a group once, in its first columns, and leaves the cells below it blank."""
    codes = table.codes
    for column in range(len(table.names) - 1):
        named = np.flatnonzero(codes[:, column])
        if not (codes[0, column] and 2 * len(named) <= len(table) and len(named) > 1):
            break
        codes = codes.copy()
        codes[:, column] = np.repeat(codes[named, column], np.diff(named, append=len(table)))
    return table if codes is table.codes else replace(table, codes=codes)


def complete_rows(table: Table, needed: Sequence[int], options: Options) -> Ints:
    """The rows that fill the `needed` columns. Others are a question, or an error if a cell has slipped."""
    check_widths(table)
    is_blank = table.codes[:, list(needed)] == 0
    if is_blank.any() and ("gaps" not in options or is_blank.any(axis=1).all()):
        row, place = np.argwhere(is_blank)[0]
        message = f"{table.cell(row, needed[place])}. Fill it in, or skip such rows."
        raise InputError(message) if "gaps" in options else Question(message, {"Skip them": {"gaps": "skip"}})
    return np.flatnonzero(~is_blank.any(axis=1))


def check_widths(table: Table) -> None:
    """A short row may end early, but not hold numbers where the others hold words, or the reverse."""
    if beyond := sorted(table.beyond.keys() & set(table.lines.tolist() if table.beyond else [])):
        raise InputError(f"Line {beyond[0]} has more than {len(table.names):,} cells. Shorten or split it.")
    if 0 < 3 * len(short := np.flatnonzero(table.widths < len(table.names))) < len(table):
        kinds, expected = table.lexicon.kinds(table.codes[short]), np.array(table.kinds)
        slipped = ((kinds == NUMBER) & (expected == "text")) | ((kinds == WORD) & (expected == "dates"))
        if slipped.any():
            row, column = np.argwhere(slipped)[0]
            raise InputError(f"{table.cell(short[row], column)}, and the line lacks a cell. Complete it.")


def row_numbers(table: Table, column: int) -> bool:
    """Whether the column only rises or only falls, by whole numbers, as ids given in turn do."""
    steps = np.diff(table.glance(column, slice(_SAMPLE_ROWS)))
    return len(steps) > 1 and bool((steps == 1).all() or (steps == -1).all())


@dataclass(frozen=True, eq=False)
class Description:
    """What a table says of each group beside its ranking or sequence. `counts` are of equal groups."""

    ids: Texts | None = None
    weights: Floats | None = None
    counts: Ints | None = None
    columns: Mapping[str, Texts] = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    notes: Sequence[str] = ()

    def take(self, groups: Ints) -> "Description":
        return replace(
            self,
            ids=None if self.ids is None else self.ids[groups],
            weights=None if self.weights is None else self.weights[groups],
            counts=None,
            columns={name: cells[groups] for name, cells in self.columns.items()},
        )


def describe(groups: Key, used: Iterable[int], options: Options, variety: float = 0.0) -> Description:
    """From the columns that are not `used` and that stay the same within each group.

    `variety` is how surprising it is, in nats, that no group repeats another: a sign of a tally.
    """
    table, rows, taken = groups.table, groups.first_rows, set(used)
    free = [column for column in range(len(table.names)) if column not in taken][:_MOST_DESCRIBING]
    free = [each for each in free if table.kinds[each] != "empty" and groups.determines(table.codes[:, each])]
    numeric = [column for column in free if table.kinds[column] == "numbers"]
    roles = {role: table.columns(options[role], 0)[:1] for role in ("count", "weight") if role in options}
    if groups.count == len(table) and "count" not in roles:
        roles["count"] = [column for column in numeric if means(table.names[column], "count")][:1]
        if not roles["count"] and variety:
            _ask_if_tally(table, numeric, variety)
    weighing = [column for column in numeric if hints(table.names[column], "weight")]
    # A survey's weights average about 1, as those of people and parcels do not.
    roles.setdefault("weight", [each for each in weighing if 0.5 < table.glance(each, rows).mean() < 2][:1])
    amounts = {role: _amounts(table, columns[0], rows, role) for role, columns in roles.items() if columns}
    ids = groups.names() if groups.columns else None
    for column in free if ids is None and groups.count > 1 else []:
        is_name = table.kinds[column] == "text" or hints(table.names[column], "owner")
        if (is_name or row_numbers(table, column)) and len(pd.unique(table.codes[rows, column])) == len(rows):
            ids = table.texts[table.codes[rows, column]]
            free.remove(column)
            break
    weighed = [column for columns in roles.values() for column in columns]
    return Description(
        ids,
        amounts.get("weight"),
        amounts["count"].astype(np.intp) if "count" in amounts else None,
        {table.names[each]: table.texts[table.codes[rows, each]] for each in free if each not in weighed},
        {role: table.names[roles[role][0]] for role in amounts},
        [f"The {role} of each is in {listed(table.named(roles[role]))}." for role in amounts]
        + table.left_out([*taken, *weighed]),
    )


def _ask_if_tally(table: Table, numeric: Sequence[int], variety: float) -> None:
    """Counts are whole numbers, which fall from row to row or are the only numbers beside unlike rows."""
    for column in numeric:
        values, name = table.glance(column, slice(_SAMPLE_ROWS)), table.names[column]
        falls = len(values) > 3 and (np.diff(values) <= 0).all() and values[0] > values[-1]
        is_id = hints(name, "owner") or (np.diff(values) > 0).all()
        may_count = not is_id and (values % 1 == 0).all() and values.min() >= 1
        if may_count and (falls or (variety > 3 and not numeric[1:])):
            raise Question(
                f"No two rows are alike, as in a tally. Does {quoted(name)} say how often each row occurred?",
                {"It is a count": {"count": name}, "Each row counts once": {"count": []}},
            )


def _amounts(table: Table, column: int, rows: Ints, role: str) -> Floats:
    values: Floats = table.numbers([column])[rows, 0]
    if (faulty := ~((values >= 0) & (values < 2**31) & ((values % 1 == 0) | (role == "weight")))).any():
        kind = "a whole number" if role == "count" else "a number"
        raise InputError(
            f"{table.cell(rows[faulty.argmax()], column)}, but a {role} is {kind} from 0 to 2³¹."
        )
    return values
