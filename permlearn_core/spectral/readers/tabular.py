"""Sequences in a table: a row for each event, or a row for each sequence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.tables import Question, Table, headings, roles, timing
from permlearn_core.tables.cells import Cells
from permlearn_core.tables.reading import listed, quoted

WHOLE_SEQUENCE = ("sequence", "sequences", "seq", "text", "sentence", "string", "path", "trace")

_SAMPLE_ROWS = 200
_LAYOUTS = {"Each row is one event": {"layout": "events"}, "Each row is a sequence": {"layout": "wide"}}
_AS_LISTED: dict[str, dict[str, Any]] = {"Keep the file's order": {"time": []}}
_ID = tuple(word for word in headings.UNIT if word not in ("round", "response"))


@dataclass(frozen=True)
class Found:
    cells: Cells
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()


@dataclass
class _Roles:
    """The columns of a table of events. `time` runs from coarse to fine; none means the file's order."""

    id: list[int]
    time: list[int]
    symbol: list[int]

    @property
    def taken(self) -> list[int]:
        return [*self.id, *self.time, *self.symbol]


def table_layout(table: Table, options: Mapping[str, Any]) -> str:
    if "columns" in options:
        return "wide"
    if options.keys() & {"id", "time", "symbol"}:
        return "events"
    found, series = _event_columns(table, {}), headings.numbered_series(table.names)
    if not found.id or roles.distinct_share(table, *found.id) == 1:
        return "wide"
    if not found.symbol:
        return "wide" if series or roles.sharing(table, roles.of_kind(table, "text")) else "events"
    ids, symbol = found.id[0], found.symbol[0]
    if table.has_header and headings.strength(table.names[symbol], headings.SYMBOL):
        return "wide" if symbol in series else "events"
    steps = roles.sharing(table, range(len(table.names)))
    if symbol in steps and (len(steps) > 2 or ids in steps):
        return "wide"
    if table.has_header and headings.strength(table.names[ids], _ID):
        return "events"
    if not table.has_header and not table.codes.all():
        return "wide"
    raise Question(f"With the columns {listed(table.names)}, what is a row?", _LAYOUTS)


def events(table: Table, options: Mapping[str, Any]) -> Found:
    """Sequences come in the order in which their ids first appear. Events at one time keep their order."""
    found = _event_columns(table, options)
    if not found.symbol:
        raise roles.column_question(table, "symbol", "symbols", found.taken)
    if not found.id and len(set(found.taken)) < len(table.names):
        raise roles.column_question(table, "id", "ids of the sequences", found.taken)
    for role, columns in (("id", found.id), ("symbol", found.symbol)):
        for column in columns:
            table.keys(column, role, fold=False)
    sequence = roles.combined(table, found.id)
    order, used = timing.order_of(table, found.time, np.arange(len(table)), sequence)
    if found.time and not used:
        raise Question(
            f"{table.cell(0, found.time[0])}, which is neither a date nor a number. "
            "Choose another column for the time, or keep the order of the rows.",
            _AS_LISTED,
        )
    is_reordered = (order != np.argsort(sequence, kind="stable")).any()
    if is_reordered and "time" not in options and _is_doubtful(table, found, used, sequence):
        raise Question(
            f"The rows are not in the order of {listed(table.named(used))}. Does that say when each event "
            "happened, from first to last?",
            {"It does": {"time": table.named(used)}, **_AS_LISTED},
        )
    first_rows = np.unique(sequence, return_index=True)[1]
    symbols = table.codes[order, found.symbol[0]]
    settled = {
        role: table.named(columns) for role, columns in vars(found).items() if columns or role == "time"
    }
    return Found(
        Cells(table.texts, symbols, np.bincount(sequence), table.lines[first_rows]),
        {role: names[0] if len(names) == 1 else names for role, names in settled.items()},
        [
            f"Events follow the order of {listed(table.named(used)) or 'the file'}.",
            *table.left_out(found.taken),
        ],
    )


def _is_doubtful(table: Table, found: _Roles, times: Sequence[int], sequence: Ints) -> bool:
    """Whether the columns could be durations, or a count of steps vouches for the order of the rows."""
    if table.comes_round(times[0]) or not any(timing.says_when(table, column) for column in times):
        return True
    others = [column for column in roles.of_kind(table, "numbers") if column not in found.taken]
    rows = np.argsort(sequence, kind="stable")
    return not timing.is_dated(table, times[0]) and any(
        ((np.diff(table.numbers_and_words([column])[0][rows, 0]) > 0) | (np.diff(sequence[rows]) > 0)).all()
        for column in roles.by_name(table, ("step", "trial", "seq"), others)
    )


def sequence_columns(table: Table, options: Mapping[str, Any]) -> list[int]:
    if "columns" in options:
        return table.columns(options["columns"])
    whole = [column for column, name in enumerate(table.names) if name.lower() in WHOLE_SEQUENCE]
    if whole and table.kinds[whole[0]] == "text":
        return whole[:1]
    if not (columns := roles.step_columns(table, "sequences")):
        raise InputError(f"None of the columns {listed(table.names)} seems to hold symbols. Choose some.")
    if len(columns) > 1 and _is_whole_beside_ids(table, columns):
        return columns[-1:]
    cells = table.texts[table.codes[:_SAMPLE_ROWS, columns[0]]]
    is_one_word_a_row = len(columns) == 1 < len(table.names) and all(text.isalnum() for text in cells)
    if is_one_word_a_row and "layout" not in options:
        name = quoted(table.names[columns[0]])
        raise Question(f"Only the column {name} holds symbols. What is a row?", _LAYOUTS)
    return columns


def _is_whole_beside_ids(table: Table, columns: Sequence[int]) -> bool:
    cells = table.texts[table.codes[:_SAMPLE_ROWS, columns[-1]]]
    words = [word for text in cells for word in re.split(r"[\s,;|>]+", text)]
    are_ids = all(roles.distinct_share(table, column) == 1 for column in columns[:-1])
    is_joined = len(words) > 1.5 * len(cells) and len(set(words)) < len(words)
    are_letters = all(re.fullmatch(r"[A-Z*-]{5,}", text) for text in cells)  # As in DNA.
    return are_ids and (is_joined or are_letters) and not roles.sharing(table, columns)


def wide(table: Table, columns: Sequence[int], options: Mapping[str, Any]) -> Found:
    codes = table.steps(columns, options.get("padding"))
    filled = codes > 0
    gaps = ~filled[:, :-1] & filled[:, 1:] & np.logical_or.accumulate(filled, axis=1)[:, :-1]
    if gaps.any() and "gaps" not in options:
        row, place = np.argwhere(gaps)[0]
        raise Question(
            f"{table.cell(row, columns[place])} in the middle of a sequence. Fill it in, or skip such gaps.",
            {"Skip the gaps": {"gaps": "skip"}},
        )
    rows = filled.any(axis=1)
    cells = Cells(table.texts, codes[filled], filled.sum(axis=1)[rows], table.lines[rows])
    return Found(cells, {"columns": table.named(columns)}, table.left_out(columns))


def _event_columns(table: Table, options: Mapping[str, Any]) -> _Roles:
    given = {role: options[role] for role in ("id", "time", "symbol") if role in options}
    found = {role: [] if names == [] else table.columns(names) for role, names in given.items()}

    def free(*kinds: str) -> list[int]:
        taken = [column for columns in found.values() for column in columns]
        return [column for column in roles.of_kind(table, *kinds) if column not in taken]

    def offer(role: str, candidates: Sequence[int]) -> None:
        if candidates:
            found.setdefault(role, [candidates[0]])

    if "id" not in found and (ids := _id_columns(table, free("text", "numbers"))):
        found["id"] = ids
    dates = dict.fromkeys([*roles.by_name(table, headings.TIME, free("dates")), *free("dates")])
    times = [*dates, *roles.by_name(table, headings.TIME, free("numbers"))]
    offer("time", sorted(times, key=lambda column: _unfitness_as_time(table, column, found.get("id", []))))
    symbols = roles.by_name(table, headings.SYMBOL, free("text", "numbers"))
    offer("symbol", sorted(symbols, key=lambda column: table.kinds[column] != "text"))
    if len(table.names) <= 3:  # Unnamed columns come in the usual order: id, time, symbol.
        offer("id", free("text", "numbers")[: -1 if "symbol" not in found else None])
        offer("symbol", (free("text") or free("numbers"))[::-1])
        offer("time", free("numbers"))
    offer("time", roles.by_name(table, headings.TIME, free("text")))
    if "time" in found and "time" not in given:
        found["time"] = timing.calendar(
            table, found["time"][0], [*found["time"], *free("dates", "numbers", "text")]
        )
    offer("symbol", free("text") if len(free("text")) == 1 else [])
    return _Roles(*(found.get(role, []) for role in ("id", "time", "symbol")))


def _id_columns(table: Table, among: Sequence[int]) -> list[int]:
    """Trials or sessions may be numbered afresh for each person, and then do not name a sequence alone."""
    named = roles.by_name(table, _ID, among)
    named = [column for column in named if not headings.is_exactly(table.names[column], headings.SYMBOL)]
    named.sort(key=lambda column: roles.distinct_share(table, column) == 1)
    for owner in named[1:]:
        shares = [
            roles.distinct_share(table, *columns) for columns in ([named[0]], [owner], [named[0], owner])
        ]
        if shares[2] > max(shares[:2]) and roles.changes(table, owner) < roles.changes(table, named[0]):
            return [owner] if shares[2] == 1 else [owner, named[0]]
    return named[:1]


def _unfitness_as_time(table: Table, column: int, ids: Sequence[int]) -> tuple[bool, bool]:
    """Whether it may be a duration, and whether it is the same throughout a sequence, like a birthday."""
    is_steady = roles.distinct_share(table, *ids, column) == roles.distinct_share(table, *ids)
    return not timing.says_when(table, column), is_steady
