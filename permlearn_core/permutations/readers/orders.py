"""Rows that list their items in order, best first."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, compress

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_ITEMS
from permlearn_core.permutations.readers.entries import Entries
from permlearn_core.permutations.readers.places import by_row, is_marked
from permlearn_core.permutations.readers.trials import ROW_ROLES, one_per_row
from permlearn_core.tables import headings
from permlearn_core.tables.cells import Codes, Ragged, distinct, folded, look_of, parts_of
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.keys import MOST_KEYS
from permlearn_core.tables.reading import (
    SURE,
    Options,
    Proposal,
    Question,
    certainty,
    listed,
    quoted,
    weighed,
)
from permlearn_core.tables.steps import filled, span, step_blocks, step_cells
from permlearn_core.tables.table import BLANK, Table, several

_NUMBERING = re.compile(r"\d+[.)]\s+(?=\S)")
_CONJUNCTION = re.compile(r"(?:^| )(?:and|&) ", re.IGNORECASE)
_BALLOT_MARK = re.compile(r"\(?((under|over) ?voted?|skipped|blank|no (vote|selection))\)?", re.IGNORECASE)
_SAMPLE_ROWS = 100


def order_proposals(table: Table, options: Options) -> Iterator[Proposal]:
    """A reading fits if its columns, or the lists in one column, name the same items and none twice."""
    given, taken = table.given(options, "columns"), table.given(options, *ROW_ROLES)
    sample = table.take(slice(None, None, len(table) // _SAMPLE_ROWS + 1))
    for block, support in [(given, SURE)] if given else step_blocks(table):
        if len(columns := [column for column in block if column not in taken]) < (1 if given else 2):
            continue
        names, codes = table.named(columns), sample.codes[:, columns]
        if not given and hints(names[0], "worst") and hints(names[-1], "best"):
            names = names[::-1]
        codes = np.where(table.lexicon.kinds(codes) == BLANK, 0, codes)
        words = table.texts[np.unique(codes[codes > 0])].tolist()
        evidence = [
            (support - min(16 * (repeats := _repeats(codes)), 7.5), True),
            (-6, len(table) > 2 and len(words) < 0.7 * len(columns) < 3),  # Yes or no.
        ]
        support, are_words = weighed(evidence), any(table.kinds[column] == "text" for column in columns)
        if not are_words and not headings.name_places(names):
            support = _as_item_numbers(sample, columns, support)
        if support <= 0 and not given:
            continue
        label = f"{len(table):,} rows list the items in {span(table, columns)}, best first"
        yield Proposal({"layout": "orders", "columns": names}, label, support, filled(table, names))
        if (
            are_words
            and words
            and table.has_header
            and "layout" not in options
            and _may_be_ranks(names, words)
        ):
            label = f"{len(table):,} rows rank {span(table, columns)}, in words"
            yield Proposal({"layout": "ranks", "columns": names, "better": "lower"}, label, support - 1)
        may_run_down = are_words and 2 < len(table) <= MOST_ITEMS and (repeats or len(columns) < len(table))
        if may_run_down and "transpose" not in options:
            ordered = np.sort(table.codes[:, columns], axis=0)
            if (ordered == ordered[:, :1]).all() and np.diff(ordered, axis=0).all():
                yield Proposal({"transpose": True}, "Each column lists the items, best first", SURE)
    for column in [] if given else table.of_kind("text")[:MOST_KEYS]:
        if (found := _list_mark(sample, column))[1] and (table.has_header or found[0] != " "):
            label = f"{len(table):,} rows list the items within {quoted(table.names[column])}, best first"
            yield Proposal({"layout": "orders", "columns": [table.names[column]]}, label, found[1])


def _may_be_ranks(names: Sequence[str], words: Sequence[str]) -> bool:
    """Whether the cells could be words for ranks: they sound so, or stand under a survey's question."""
    are_places = headings.is_series(names) or any(means(names[0], role) for role in ("best", "place"))
    share_a_word = set.intersection(*(set(headings.words_in(word)) for word in words))
    sound_like_ranks = any(hints(word, role) for word in words for role in ("best", "worst", "place"))
    has_signs = headings.without_stem(names) != list(names) or share_a_word or sound_like_ranks
    return not are_places and len(words) <= len(names) and bool(has_signs)


def _repeats(codes: Codes) -> float:
    """The share of rows that name something twice, but for what fills up many rows' ends."""
    ordered = np.sort(codes, axis=1)
    twice = np.where(np.diff(ordered, axis=1) == 0, ordered[:, 1:], 0)
    filler = np.bincount(twice[twice > 0], minlength=1).argmax()
    is_filler = (codes[:, 0] == filler).mean() < 0.1 < (codes[:, -1] == filler).mean()
    return float(((twice > 0) & ~((twice == filler) & is_filler)).any(axis=1).mean())


def _as_item_numbers(table: Table, columns: Sequence[int], support: float) -> float:
    """Numbers name items only under headings that name none, and then they could as well be ranks."""
    values, names = table.glance(columns), table.named(columns)
    if (values % 1 > 0).any() or (np.isnan(values[:, :-1]) & ~np.isnan(values[:, 1:])).any():
        return 0.0
    if table.has_header and (not headings.is_series(names) or hints(names[0], "item")):
        return 0.0
    if np.nanmax(values, initial=0) > len(columns):
        return min(support, 8.0 if len(np.unique(values)) < np.isfinite(values).sum() / 2 + 2 else 4.0)
    fit = by_row(values, {})
    return certainty(fit.nats) + 2 - (0 if fit.nats > 0 else 3) - 8 * _repeats(table.codes[:, columns])


def _list_mark(table: Table, column: int) -> tuple[str, float]:
    """What parts the items within a column's cells, and its support. Ticked boxes never change order."""
    cells, found = [text for text in table.texts[table.codes[:_SAMPLE_ROWS, column]] if text], [("", 0.0)]
    for mark in ";>,| ":
        lists = [[part.strip() for part in parts_of(text, mark) if part.strip()][:30] for text in cells]
        lists = [parts for parts in lists if len(parts) > 1]
        if (2 if mark == " " else 5) * len(lists) > len(cells):
            pairs = {pair for parts in lists for pair in combinations(parts, 2)}
            recur = 1.5 * len(set().union(*lists)) <= sum(map(len, lists))
            varies = recur and any((b, a) in pairs for a, b in pairs if a != b)
            is_distinct = sum(len(set(parts)) == len(parts) for parts in lists) > 0.8 * len(lists)
            supports = (11.0, 0.0) if mark == " " else (SURE + 1.5, 5.0)  # Names have spaces too.
            found.append((mark, supports[0] if varies and is_distinct else supports[1]))
    return max(found, key=lambda each: each[1])


def order_entries(table: Table, options: Options) -> Entries:
    columns = table.columns(options["columns"])
    if mark := len(columns) == 1 and _list_mark(table, columns[0])[0]:
        cells = Ragged.of(enumerate(parts_of(text, mark) for text in table.texts[table.codes[:, columns[0]]]))
        codes, texts, rows = cells.codes, cells.texts, np.repeat(cells.lines, cells.lengths)
    else:
        (rows, codes), texts = step_cells(table, columns, options), table.texts
    marks = [
        text for text in texts[np.flatnonzero(np.bincount(codes))] if _BALLOT_MARK.fullmatch(look_of(text))
    ]
    marks = options.get("unranked", marks)
    kept = np.flatnonzero((codes > 0) & ~is_marked(texts, codes, marks))
    rows, cell, spellings = rows[kept], *distinct(codes[kept], texts)
    if "unranked" not in options and "repeats" not in options:
        _ask_about_fillers(table, rows, cell, spellings, marks)
    row, place, item, items = _mentions(table, rows, cell, spellings, options)
    schedule = one_per_row(
        table, np.bincount(row, minlength=len(table)) > 0, columns, options, table.codes[:, columns]
    )
    are_choices = table.has_header and len(columns) > 1 and headings.is_series(table.named(columns))
    notes = [f"Taken as blanks: {listed(list(map(str, several(marks))))}."] if marks else []
    cut_short = True if are_choices or marks else None
    return Entries(row, item, place.astype(np.float64), table.lines[row], items, schedule, cut_short, notes)


def _ask_about_fillers(table: Table, rows: Ints, cell: Ints, spellings: list[str], marks: list[str]) -> None:
    """What comes twice in many of its rows, and hardly ever first, may be a mark for no choice."""
    is_first = np.diff(rows, prepend=-1) != 0
    is_again = (np.diff(cell, prepend=-1) == 0) & ~is_first
    seen, twice, firsts = (
        np.bincount(cell, each, len(spellings)) for each in (~is_again, is_again, is_first)
    )
    fillers = list(compress(spellings, (5 * twice > seen) & (10 * firsts < seen)))
    if fillers:
        raise Question(
            f"Rows list {listed(fillers)} more than once. Does that mark a choice left blank?",
            {"It marks a blank": {"unranked": [*marks, *fillers]}, "It is an item": {"repeats": "best"}},
        )


def _mentions(
    table: Table, rows: Ints, cell: Ints, spellings: list[str], options: Options
) -> tuple[Ints, Ints, Ints, list[str]]:
    """For each mention of an item, its row, its place and its number among the names; then the names."""

    def line_of(spelling: int) -> str:
        return table.line(rows[(cell == spelling).argmax()])

    for number, text in enumerate(spellings):
        if text.startswith("{") and not text.endswith("}"):
            raise InputError(
                f"{line_of(number)} holds {quoted(text)}. Write a tie as “Tea = Juice”, without braces."
            )

    choice = options.get("conjunctions")
    joined = {} if choice == "keep" else _joined_endings(spellings, cell, rows)
    if joined and not choice:
        number = next(iter(joined))
        raise Question(
            f"{line_of(number)} ends in {quoted(spellings[number])}. "
            "Is that the end of the list, or the name of one item?",
            {"The end of the list": {"conjunctions": "split"}, "One name": {"conjunctions": "keep"}},
        )

    tied = Ragged.of((number, joined.get(number, names)) for number, names in enumerate(_names_in(spellings)))
    members, items = distinct(tied.codes, tied.texts, folded)
    sizes = tied.lengths[cell]
    within = np.arange(sizes.sum()) - np.repeat(sizes.cumsum() - sizes, sizes)
    item = members[np.repeat((tied.lengths.cumsum() - tied.lengths)[cell], sizes) + within]
    # Places are doubled to leave room for the second name of a joined ending.
    in_turn = within * np.repeat(np.isin(cell, list(joined)), sizes)
    return np.repeat(rows, sizes), 2 * np.repeat(np.arange(len(rows)), sizes) + in_turn, item, items


def _joined_endings(spellings: list[str], cell: Ints, rows: Ints) -> dict[int, list[str]]:
    """The names in each spelling such as "Juice and Water", if it only ends rows and they occur elsewhere."""
    inner = np.bincount(cell[:-1][rows[:-1] == rows[1:]], minlength=len(spellings)) > 0
    halves = {
        number: parts
        for number, text in enumerate(spellings)
        if not inner[number] and len(parts := _CONJUNCTION.split(text)) == 2
    }
    alone = {folded(text) for number, text in enumerate(spellings) if number not in halves}
    before, after = ({folded(parts[side]) for parts in halves.values()} for side in (0, 1))
    if not (alone & (before | after) or before & after or "" in before):
        return {}
    return {number: [part for part in parts if part] for number, parts in halves.items()}


def _names_in(spellings: list[str]) -> list[list[str]]:
    """Without any numbering, as in "1. Tea". A cell such as "Tea = Juice" holds a tie."""
    if all(map(_NUMBERING.match, spellings)):
        spellings = [_NUMBERING.sub("", text, count=1) for text in spellings]
    known = {folded(part) for text in spellings for part in text.split(" = ")}

    def names(text: str) -> list[str]:
        parts = [part.strip() for part in text.split("=")]
        is_tie = all(parts) and (" = " in text or known.issuperset(map(folded, parts)))
        return parts if is_tie else [text]

    return [names(text) for text in spellings]
