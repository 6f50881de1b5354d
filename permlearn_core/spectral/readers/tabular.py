"""Sequences in a table: a row for each event, or a row for each sequence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from permlearn_core.errors import InputError
from permlearn_core.tables import Question, Table, headings, roles
from permlearn_core.tables.cells import Cells
from permlearn_core.tables.reading import listed, quoted

WHOLE_SEQUENCE = ("sequence", "sequences", "seq", "text", "sentence", "string", "path", "trace")

_SAMPLE_ROWS = 200
_LAYOUTS = {"Each row is one event": {"layout": "events"}, "Each row is a sequence": {"layout": "wide"}}
_ID = tuple(word for word in headings.UNIT if word not in ("round", "response"))


@dataclass(frozen=True)
class Found:
    cells: Cells
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()


def table_layout(table: Table, options: Mapping[str, Any]) -> str:
    if "columns" in options:
        return "wide"
    if options.keys() & {"id", "time", "symbol"}:
        return "events"
    found = _event_columns(table, {})
    if "id" not in found or roles.distinct_share(table, found["id"]) == 1:
        return "wide"
    if "symbol" not in found:
        return (
            "events" if "time" in found and not roles.sharing(table, roles.of_kind(table, "text")) else "wide"
        )
    if table.has_header and headings.strength(table.names[found["symbol"]], headings.SYMBOL):
        return "wide" if found["symbol"] in headings.numbered_series(table.names) else "events"
    steps = roles.sharing(table, range(len(table.names)))
    if found["symbol"] in steps and (len(steps) > 2 or found["id"] in steps):
        return "wide"
    if table.has_header and headings.strength(table.names[found["id"]], _ID):
        return "events"
    if not table.has_header and not table.codes.all():
        return "wide"
    raise Question(f"With the columns {listed(table.names)}, what is a row?", _LAYOUTS)


def events(table: Table, options: Mapping[str, Any]) -> Found:
    """Sequences come in the order in which their ids first appear. Events at one time keep their order."""
    found = _event_columns(table, options)
    if "symbol" not in found:
        raise roles.column_question(table, "symbol", "symbols", list(found.values()))
    if "id" in found:
        sequence, _ = table.keys(found["id"], "id", fold=False)
    elif len({*found.values(), *_timing(table, found, options)}) < len(table.names):
        raise roles.column_question(table, "id", "ids of the sequences", list(found.values()))
    else:
        sequence = np.zeros(len(table), np.intp)
    table.keys(found["symbol"], "symbol", fold=False)
    timing = _timing(table, found, options)
    moments = roles.moments_of(table, timing)
    if timing and not moments:
        raise InputError(
            f"{table.cell(0, timing[0])}, which is neither a date nor a number. "
            "Choose another column for the time."
        )
    order = np.lexsort((*reversed(moments.values()), sequence))
    is_doubtful = "time" in found and "time" not in options and not roles.says_when(table, found["time"])
    if is_doubtful and (order != np.argsort(sequence, kind="stable")).any():
        name = table.names[found["time"]]
        raise Question(
            f"The rows are not in the order of {quoted(name)}. Does it say when each event happened?",
            {"It does": {"time": table.named(timing)}, "No, keep the file's order": {"time": []}},
        )
    first_rows = np.unique(sequence, return_index=True)[1]
    symbols = table.codes[order, found["symbol"]]
    basis, names = listed(table.named(moments)) or "the file", table.named(timing)
    settled = {role: table.names[column] for role, column in found.items()}
    return Found(
        Cells(table.texts, symbols, np.bincount(sequence), table.lines[first_rows]),
        {**settled, "time": names[0] if len(names) == 1 else names},
        [f"Events follow the order of {basis}.", *table.left_out([*found.values(), *timing])],
    )


def _timing(table: Table, found: Mapping[str, int], options: Mapping[str, Any]) -> list[int]:
    """The columns that put events in order, coarsest first; none for the order of the file."""
    if "time" in options:
        return [] if options["time"] == [] else table.columns(options["time"])
    if "time" not in found:
        return []
    others = [column for column in range(len(table.names)) if column not in found.values()]
    return roles.calendar(table, found["time"], [found["time"], *others])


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
    return are_ids and is_joined and not roles.sharing(table, columns)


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


def _event_columns(table: Table, options: Mapping[str, Any]) -> dict[str, int]:
    """A time is found only if the options name none."""
    found = {role: table.column(options[role]) for role in ("id", "symbol") if role in options}
    timing = _timing(table, {}, options)

    def free(*kinds: str) -> list[int]:
        return [column for column in roles.of_kind(table, *kinds) if column not in (*found.values(), *timing)]

    def offer(role: str, candidates: Sequence[int]) -> None:
        if candidates and not (role == "time" and "time" in options):
            found.setdefault(role, candidates[0])

    ids = roles.by_name(table, _ID, free("text", "numbers"))
    ids = [column for column in ids if not headings.is_exactly(table.names[column], headings.SYMBOL)]
    offer("id", sorted(ids, key=lambda column: roles.distinct_share(table, column) == 1))
    dates = roles.by_name(table, headings.TIME, free("dates")) or free("dates")
    offer("time", sorted(dates, key=lambda column: _unfitness_as_time(table, column, found.get("id"))))
    numbers = roles.by_name(table, headings.TIME, free("numbers"))
    offer("time", sorted(numbers, key=lambda column: _unfitness_as_time(table, column, found.get("id"))))
    symbols = roles.by_name(table, headings.SYMBOL, free("text", "numbers"))
    offer("symbol", sorted(symbols, key=lambda column: table.kinds[column] != "text"))
    if len(table.names) <= 3:  # Unnamed columns come in the usual order: id, time, symbol.
        offer("id", free("text", "numbers")[: -1 if "symbol" not in found else None])
        offer("symbol", (free("text") or free("numbers"))[::-1])
        offer("time", free("numbers"))
    offer("time", roles.by_name(table, headings.TIME, free("text")))
    offer("symbol", free("text") if len(free("text")) == 1 else [])
    return found


def _unfitness_as_time(table: Table, column: int, ids: int | None) -> tuple[bool, bool]:
    """Whether it may be a duration, and whether it is the same throughout a sequence, like a birthday."""
    is_steady = ids is not None and roles.distinct_share(table, ids, column) == roles.distinct_share(
        table, ids
    )
    return not roles.says_when(table, column), is_steady
