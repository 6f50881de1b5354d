"""Working out how a table holds its rankings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers.trials import count_columns, trial_columns
from permlearn_core.tables import Question, Table, headings, roles
from permlearn_core.tables.cells import parts_of
from permlearn_core.tables.frame import TOTAL
from permlearn_core.tables.numbers import ORDINALS
from permlearn_core.tables.reading import listed, quoted

LAYOUTS = {
    "orders": "A row lists the items, best first",
    "ranks": "A column for each item holds its rank or score",
    "long": "A row holds a trial, an item and its rank or score",
    "preflib": "PrefLib",
}
LIST_MARKS = ";>,|"

_SAMPLE_CELLS = 50_000
_MOST_SUSPECTS = 60
_SUSPECT_ROWS = 200
_PLACE_WORDS = ("choice", "place", "pick", "st", "nd", "rd", "th", *ORDINALS)


def layout_question(message: str, *layouts: str) -> Question:
    return Question(message, {LAYOUTS[layout]: {"layout": layout} for layout in layouts})


def find_layout(table: Table, options: Mapping[str, Any]) -> str:
    if "item" in options or "value" in options:
        return "long"
    if "columns" in options:
        columns = table.columns(options["columns"])
        is_text = any(table.kinds[column] == "text" for column in columns)
        return "orders" if is_text else _orders_or_ranks(table, columns)
    numeric = _numeric(table)
    if _every_row_ranks(table, numeric):
        return _orders_or_ranks(table, numeric)
    names_item = any(headings.is_exactly(name, headings.ITEM[:-1]) for name in table.names)
    names_value = any(headings.is_exactly(name, headings.RANK + headings.SCORE) for name in table.names)
    if names_item and names_value:
        return "long"
    if block := _rank_block(table, numeric):
        return _orders_or_ranks(table, block)
    if "transpose" not in options and _runs_down(table, numeric):
        raise Question(
            "Each column, rather than each row, seems to hold a ranking. Which is it?",
            {"Each column": {"transpose": True}, "Each row": {"transpose": False}},
        )
    if len(roles.sharing(table, roles.of_kind(table, "text"))) > 1 or list_column(table):
        return "orders"
    if len(long_columns(table, {})) == 3 and (names_value or _is_crossed(table)):
        return "long"
    if len(numeric) > 1:
        return _orders_or_ranks(table, numeric)
    if not roles.of_kind(table, "numbers") and len(table.names) > 1:
        return "orders"
    raise layout_question(
        f"The layout is not clear from the columns {listed(table.names)}. Is a column missing? "
        "If not, how does the table hold its rankings?",
        "orders",
        "ranks",
        "long",
    )


def list_column(table: Table, among: Sequence[int] | None = None) -> tuple[int, str] | None:
    """A column whose cells each hold a whole ranking, as survey tools export it, and the mark within."""
    for column in roles.of_kind(table, "text") if among is None else among:
        cells = [text for text in table.texts[table.codes[:100, column]] if text]
        for mark in LIST_MARKS:
            lists = [{part.strip() for part in parts_of(text, mark)} - {""} for text in cells]
            lists = [parts for parts in lists if len(parts) > 1]
            is_shuffled = len(set(cells)) > 1 and 1.5 * len(set().union(*lists)) <= sum(map(len, lists))
            if 2 * len(lists) > len(cells) and (among or is_shuffled):
                is_long_table = among is None and "value" in long_columns(table, {}) and _is_crossed(table)
                return None if is_long_table else (column, mark)
    return None


def rank_columns(table: Table) -> list[int]:
    """The columns of items in a table with one for each."""
    numeric = _numeric(table)
    block = _rank_block(table, numeric) or numeric
    if not block:
        return []
    if len(block) <= _MOST_SUSPECTS and len(table) > 2:
        _check_one_ranking(table, block)
    span = range(block[0], block[-1] + 1) if table.has_header else range(block[0], len(table.names))
    return sorted({*block, *(column for column in span if table.kinds[column] == "empty")})


def _check_one_ranking(table: Table, block: list[int]) -> None:
    """Ties may be no more than other answers, or a second ranking, beside a ranking that has none."""
    values = _sample(table.first(_SUSPECT_ROWS), block)
    if _is_strict(values).all():
        return
    whole = {"columns": table.named(block)}
    for place, column in enumerate(block):
        if len(block) > 2 and _is_strict(np.delete(values, place, axis=1)).all():
            name, rest = quoted(table.names[column]), table.named(np.delete(block, place))
            raise Question(
                f"Without the column {name}, every row is a ranking with no ties. Is it an item?",
                {"It is an item": whole, "Leave it out": {"columns": rest}},
            )
    runs, start = {}, 0
    while start < len(block):
        stops = (stop for stop in range(len(block), start + 2, -1) if _is_strict(values[:, start:stop]).all())
        if stop := next(stops, 0):
            names = table.named(block[start:stop])
            runs[f"{quoted(names[0])} to {quoted(names[-1])}"] = {"columns": names}
        start = stop or start + 1
    if runs:
        raise Question(
            f"The columns {next(iter(runs))} make a ranking by themselves. Which columns are the items?",
            {**runs, "All of them": whole},
        )


def long_columns(table: Table, options: Mapping[str, Any]) -> dict[str, list[int]]:
    """The columns for "value", "item" and "trial", as far as they are given or can be told."""
    found = {role: table.columns(options[role]) for role in ("value", "item", "trial") if role in options}

    def free(*kinds: str) -> list[int]:
        taken = [column for columns in found.values() for column in columns]
        return [column for column in roles.of_kind(table, *kinds) if column not in taken]

    def offer(role: str, candidates: Sequence[int]) -> None:
        if candidates:
            found.setdefault(role, [candidates[0]])

    ranks = [column for column in free("numbers") if headings.is_exactly(table.names[column], headings.RANK)]
    if len(ranks) > 1:  # Results often have both a position, with DNF in it, and a full order.
        clean = [column for column in ranks if not table.numbers_and_words([column])[1].any()]
        offer("value", roles.by_name(table, headings.RANK, clean))
    offer("value", roles.by_name(table, headings.RANK + headings.SCORE, free("numbers")))
    named = roles.by_name(table, headings.ITEM, free("text", "numbers"))
    labels = roles.row_labels(table)
    unnamed = [column for column in free("text") if column not in labels]
    # Of two text columns, the trial's stays the same from one row to the next.
    unnamed.sort(key=lambda column: (roles.distinct_share(table, column) == 1, -roles.changes(table, column)))
    ids = [column for column in free("text", "numbers") if headings.is_exactly(table.names[column], ["id"])]
    offer("item", named or unnamed or ids[1:])
    if "item" in found and "trial" not in found:
        trial = trial_columns(table, free("dates", "numbers", "text"), found["item"][0])
        found |= {"trial": trial} if trial else {}
    offer("value", free("numbers") if len(free("numbers")) == 1 else [])
    offer("value", [column for column in free("dates") if table.is_clock(column)])
    return found


def look_like_ranks(values: Floats) -> bool:
    """Whether nearly every row of (trials, items) counts up from 1 or 0, with or without ties and gaps."""
    values = values[~np.isnan(values).all(axis=1)]
    if not len(values) or (values % 0.5 > 0).any():
        return False
    least, n = np.nanmin(values, axis=1), values.shape[1]
    tied_first = (values == least[:, None]).sum(axis=1)
    starts = (least == 1) | (least == (tied_first + 1) / 2) | ((least == 0) & (tied_first == 1))
    return bool(np.mean(starts & (np.nanmax(values, axis=1) <= n)) >= 0.8)


def tie_like_ranks(values: Floats) -> bool:
    """Whether nearly every row with ties numbers them by some convention, as ratings from 1 to 5 do not."""
    rows = pd.DataFrame(values[:_SUSPECT_ROWS] + (np.nanmin(values) == 0))
    distinct, filled = rows.nunique(axis=1), rows.count(axis=1)

    def follow(method: Literal["min", "max", "average", "dense"]) -> "pd.Series[bool]":
        return ((rows.rank(axis=1, method=method) == rows) | rows.isna()).all(axis=1)

    are_few = 3 * distinct >= 2 * filled
    fit = (
        (distinct == filled) | follow("min") | follow("max") | follow("average") | (follow("dense") & are_few)
    )
    return bool(fit.mean() >= 0.8)


def _numeric(table: Table) -> list[int]:
    numbers = [column for column in roles.of_kind(table, "numbers") if table.names[column].lower() != "id"]
    if _every_row_ranks(table, numbers):
        return numbers  # Items can have names such as Time or Team.
    others = [*roles.row_labels(table), *count_columns(table)]
    others += [column for column, name in enumerate(table.names) if TOTAL.fullmatch(name)]
    clocks = [column for column in roles.of_kind(table, "dates") if table.is_clock(column)]
    return [column for column in roles.of_kind(table, "numbers") if column not in others] or clocks * (
        len(clocks) > 1
    )


def _every_row_ranks(table: Table, columns: Sequence[int]) -> bool:
    if len(columns) < 3 or len(table) < 2:
        return False
    values = _sample(table, columns)
    return bool(_is_strict(values).all() and not np.isnan(values).any())


def _runs_down(table: Table, numeric: Sequence[int]) -> bool:
    """Whether the columns look like rankings: of ranks, or of the same names, each once."""
    if len(table) > MOST_ITEMS:
        return False
    if len(numeric) > 1:
        values = table.numbers_and_words(numeric)[0]
        return bool(look_like_ranks(values.T) and _is_strict(values.T).mean() > 0.5)
    names = roles.sharing(table, roles.of_kind(table, "text"))
    ordered = np.sort(table.codes[:, names], axis=0)
    is_each_once = (ordered == ordered[:, :1]).all() and np.diff(ordered, axis=0).all()
    rows_repeat = not np.diff(np.sort(table.codes[:, names], axis=1), axis=1).all()
    return bool(
        len(names) > 1 and len(table) > 2 and is_each_once and (rows_repeat or len(names) < len(table))
    )


def _sample(table: Table, columns: Sequence[int]) -> Floats:
    return table.first(_SAMPLE_CELLS // len(columns) + 5).numbers_and_words(columns)[0]


def _rank_block(table: Table, columns: Sequence[int]) -> list[int]:
    """The columns left once those too large to be ranks, such as an age, are dropped, if they hold ranks."""
    if len(columns) < 2:
        return []
    values = _sample(table, columns)
    fits = 2 * ((values > 2 * len(columns)) | (values % 0.5 > 0)).sum(axis=0) <= (~np.isnan(values)).sum(
        axis=0
    )
    is_block = fits.sum() > 1 and look_like_ranks(values[:, fits])
    return [column for column, good in zip(columns, fits, strict=True) if good] if is_block else []


def _is_strict(values: Floats) -> Bools:
    ordered = np.sort(values, axis=1)
    return np.asarray(((ordered == np.arange(1, values.shape[1] + 1)) | np.isnan(ordered)).all(axis=1))


def _orders_or_ranks(table: Table, columns: Sequence[int]) -> str:
    if table.has_header:
        names = table.named(columns)
        is_series = len(headings.numbered_series(names)) == len(names)
        if is_series and all(headings.strength(name, _PLACE_WORDS) for name in names):
            return "orders"
        if not is_series or all(headings.strength(name, headings.ITEM) for name in names):
            return "ranks"
    values = np.sort(_sample(table, columns), axis=1)
    if (values % 1 > 0).any() or np.mean((np.diff(values, axis=1) == 0).any(axis=1)) > 0.5:
        return "ranks"
    raise layout_question(
        "Each row could list the items in order, by number, or give each item its rank. Which is it?",
        "orders",
        "ranks",
    )


def _is_crossed(table: Table) -> bool:
    found = long_columns(table, {})
    if "trial" not in found or roles.distinct_share(table, *found["item"]) == 1:
        return False
    return roles.distinct_share(table, *found["trial"], *found["item"]) > 0.9
