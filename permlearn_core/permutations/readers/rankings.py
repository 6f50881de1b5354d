"""Rankings from a table or a PrefLib file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers import layouts, trials
from permlearn_core.permutations.readers.entries import Entries, assemble
from permlearn_core.permutations.readers.orders import listed_items, order_columns
from permlearn_core.permutations.readers.preflib import is_preflib, preflib_entries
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
from permlearn_core.tables.cells import folded, look_of
from permlearn_core.tables.loading import table_of
from permlearn_core.tables.reading import given, quoted

_PENALTY = ("penalty", "error", "loss", "cost", "golf")
_BEFOREHAND = ("order", "start", "starting", "grid", "qualifying", "previous", "last")
_TIED = re.compile(r"(?:T-?|=)(\d+)|(\d+)[=T]")
_DURATION = re.compile(r"\d{1,4}(?::\d\d){1,2}(?:[.,]\d+)?")
_DIRECTIONS = {"Lower is better": {"better": "lower"}, "Higher is better": {"better": "higher"}}


class RankingOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    layout: Literal["orders", "ranks", "long", "preflib"] | None
    columns: Sequence[str] | None
    trial: str | Sequence[str] | None
    count: str | None
    padding: bool | None
    item: str | None
    value: str | None
    better: Literal["lower", "higher"] | None
    words: Literal["unranked"] | None
    repeats: Literal["best"] | None
    lookalikes: Literal["merge", "keep"] | None
    conjunctions: Literal["split", "keep"] | None
    trials: tuple[int, int] | None
    most_items: int | None
    seed: int | None


def read_rankings(source: FileSource, **options: Unpack[RankingOptions]) -> Rankings:
    """From a path or a file object. Options override what is inferred; an ambiguity is an `InputError`.

    >>> import io
    >>> read_rankings(io.StringIO("Tea, Milk, Soda\\nsoda, tea")).to_frame()
       Tea  Milk  Soda
    1  1.0   2.0   3.0
    2  2.0   3.0   1.0
    """
    return inspect_rankings(source, **options).value


def inspect_rankings(source: FileSource, **options: Unpack[RankingOptions]) -> Reading[Rankings]:
    """As `read_rankings`, with what was inferred and assumed."""
    chosen = given(
        options,
        RankingOptions.__annotations__,
        layout=layouts.LAYOUTS,
        better=("lower", "higher"),
        words=["unranked"],
        repeats=["best"],
        lookalikes=("merge", "keep"),
        conjunctions=("split", "keep"),
    )
    file = open_file(source)
    if file.is_array:
        raise InputError("A .npy array is read as loss matrices, by read_losses, not as rankings.")
    text = "" if file.is_workbook else file.text(chosen.get("encoding"))
    if chosen.get("layout", "preflib" if is_preflib(file, text) else None) == "preflib":
        return assemble(preflib_entries(text, chosen), chosen)
    table = table_of(file, chosen, text)
    layout = chosen.get("layout") or layouts.find_layout(table, chosen)
    entries = {"orders": _orders, "ranks": _ranks, "long": _long}[layout](table, chosen)
    if layout != "ranks" and chosen.get("lookalikes") != "keep":
        entries = _without_lookalikes(entries, merge="lookalikes" in chosen)
    inferred = {**table.options, "layout": layout, **entries.options}
    return assemble(replace(entries, options=inferred, notes=[*table.notes, *entries.notes]), chosen)


def _without_lookalikes(entries: Entries, merge: bool) -> Entries:
    plain = [look_of(name) for name in entries.items]
    merged = pd.factorize(np.array(plain, dtype=object))[0]
    firsts = np.unique(merged, return_index=True)[1].tolist()
    if len(firsts) < len(plain) and not merge:
        other = int(pd.Index(merged).duplicated().argmax())
        raise Question(
            f"Line {entries.line[(entries.item == other).argmax()]} has {quoted(entries.items[other])}, "
            f"which looks like {quoted(entries.items[firsts[merged[other]]])}. Are such names one item?",
            {"One item": {"lookalikes": "merge"}, "Different items": {"lookalikes": "keep"}},
        )
    return replace(entries, item=merged[entries.item], items=[entries.items[first] for first in firsts])


def _orders(table: Table, options: Mapping[str, Any]) -> Entries:
    columns = table.columns(options["columns"]) if "columns" in options else order_columns(table)
    rows, places, item, items = listed_items(table, columns, options)
    order, settled = trials.one_per_row(table, options, columns), {"columns": table.named(columns)}
    return _entries(table, order, rows, item, places.astype(np.float64), items, columns, settled)


def _ranks(table: Table, options: Mapping[str, Any]) -> Entries:
    columns = table.columns(options["columns"]) if "columns" in options else layouts.rank_columns(table)
    if not columns:
        raise InputError("No column holds ranks or scores. Choose the columns, or another layout.")
    values = _values(table, columns, options)
    are_ranks = layouts.look_like_ranks(values) and layouts.tie_like_ranks(values)
    are_ranks = are_ranks and not all(map(_is_score, table.named(columns)))
    better = options.get("better") or _direction(are_ranks, "The columns hold")
    if "better" not in options and (values == 0).any() and not (values == 0).any(axis=1).all():
        row, place = np.argwhere(values == 0)[0]
        raise Question(
            f"{table.cell(row, columns[place])}, though other rows start at 1. If 0 means unranked, "
            "clear those cells. Otherwise say which is better.",
            _DIRECTIONS,
        )
    names = table.named(columns) if table.has_header else [f"Item {k + 1}" for k in range(len(columns))]
    _check_named_once(table, columns)
    rows, item = np.divmod(np.arange(values.size), len(columns))
    order = trials.one_per_row(table, options, columns)
    settled = {"columns": table.named(columns), "better": better}
    return _entries(table, order, rows, item, values.ravel(), names, columns, settled)


def _check_named_once(table: Table, columns: Sequence[int]) -> None:
    seen = set()
    for column in columns:
        name = table.names[column].partition(" (column ")[0]
        if folded(name) in seen:
            raise InputError(f"Two columns are named {quoted(name)}. Rename one, or leave it out.")
        seen.add(folded(name))


def _long(table: Table, options: Mapping[str, Any]) -> Entries:
    found = layouts.long_columns(table, options)
    for role, what in (("item", "items"), ("trial", "trials"), ("value", "ranks or scores")):
        if role not in found:
            raise roles.column_question(table, role, what, [c for each in found.values() for c in each])
    item_column, value_column = found["item"][0], found["value"][0]
    order = trials.grouped(table, found["trial"])
    if "value" not in options:
        _check_no_rival(table, value_column, [item_column, *order.columns])
    item, items = table.keys(item_column, "item")
    values = _values(table, [value_column], options)[:, 0]
    name = table.names[value_column]
    better = options.get("better") or ("higher" if _is_score(name) else None)
    if not better:
        are_ranks = (
            bool(headings.strength(name, headings.RANK))
            if table.has_header
            else _count_from_one(values, order.of_row)
        )
        better = _direction(are_ranks, f"The column {quoted(name)} holds")
    trial = table.named(found["trial"])
    settled = {"trial": trial if trial[1:] else trial[0], "item": table.names[item_column], "value": name}
    rows, used = np.arange(len(table)), [item_column, value_column]
    return _entries(table, order, rows, item, values, items, used, {**settled, "better": better})


def _check_no_rival(table: Table, column: int, taken: Sequence[int]) -> None:
    """A lane or a starting order looks just like a result."""
    measures, name = headings.RANK + headings.SCORE, table.names[column]
    clocks = [each for each in roles.of_kind(table, "dates") if table.is_clock(each)]
    rivals = [each for each in [*roles.of_kind(table, "numbers"), *clocks] if each not in taken]
    named = roles.by_name(table, measures, rivals)
    places = [each for each in named if headings.is_exactly(table.names[each], headings.RANK)]
    if len(places) > 1 and column in places:
        return
    if headings.strength(name, measures) and not headings.strength(name, _BEFOREHAND):
        rivals = [] if headings.is_exactly(name, measures) else named
    if len(rivals) > 1:
        answers = {name: {"value": name} for name in table.named(rivals[:12])}
        raise Question("Which column holds the ranks or scores?", answers)


def _is_score(name: str) -> bool:
    return headings.strength(name, headings.SCORE) > 0 and not headings.strength(name, _PENALTY)


def _count_from_one(values: Floats, trial: Ints) -> bool:
    least = np.full(trial.max() + 1, np.inf)
    np.fmin.at(least, trial, values)
    return bool((least == 1).all() and not ((values % 1 > 0) | (values > np.bincount(trial)[trial])).any())


def _values(table: Table, columns: Sequence[int], options: Mapping[str, Any]) -> Floats:
    values, words = table.numbers_and_words(columns)
    if not words.any():
        return values
    odd, texts = np.unique(table.codes[:, columns][words]), table.texts.copy()
    texts[odd] = [_plain_result(text) for text in texts[odd]]
    table = replace(table, texts=texts)
    if "words" in options:
        return table.numbers_and_words(columns)[0]
    return table.numbers(columns, {"Count such cells as unranked": {"words": "unranked"}})


def _plain_result(text: str) -> str:
    """A shared place, such as T2 or 2=, as its number, and a finishing time as seconds."""
    if tied := _TIED.fullmatch(text):
        return tied[1] or tied[2]
    if _DURATION.fullmatch(text):
        parts = reversed(text.replace(",", ".").split(":"))
        seconds = f"{sum(float(part) * 60**power for power, part in enumerate(parts)):.10g}"
        return seconds.replace(".", ",") if "," in text else seconds
    return text


def _direction(are_ranks: bool, subject: str) -> str:
    if not are_ranks:
        raise Question(f"{subject} numbers that are not plain ranks. Which is better?", _DIRECTIONS)
    return "lower"


def _entries(
    table: Table,
    order: trials.Trials,
    rows: Ints,
    item: Ints,
    values: Floats,
    items: Sequence[str],
    used: Sequence[int],
    settled: Mapping[str, Any],
) -> Entries:
    better = settled.get("better")
    measure = quoted(settled["value"]) if "value" in settled else "number"
    notes = [order.note, *([f"A {better} {measure} is better."] if better else [])]
    notes += table.left_out([*used, *order.columns])
    place = -values if better == "higher" else values
    ranking, lines = order.of_row[rows], table.lines[rows]
    return Entries(ranking, item, place, lines, items, order.order, order.labels, settled, notes)
