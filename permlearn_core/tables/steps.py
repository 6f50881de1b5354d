"""Tables with a row for each ranking or sequence: the columns that list its steps, in order."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, takewhile

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from permlearn_core.arrays import Ints
from permlearn_core.tables import headings
from permlearn_core.tables.cells import Codes, distinct
from permlearn_core.tables.keys import row_numbers
from permlearn_core.tables.numbers import MISSING
from permlearn_core.tables.reading import Options, Question, quoted
from permlearn_core.tables.table import BLANK, Table

_MARKS = MISSING | {"*", "%", "?", "-9", "-99"}
_SAMPLE_CELLS = 20_000
_MOST_COMPARED = 400


def span(table: Table, columns: Sequence[int]) -> str:
    first, last = quoted(table.names[columns[0]]), quoted(table.names[columns[-1]])
    return first if len(columns) == 1 else f"the {len(columns):,} columns {first} to {last}"


def step_blocks(table: Table) -> Iterator[tuple[list[int], float]]:
    """Columns that could be the steps, in their order, with the support that they have as such.

    Steps draw on one stock of names. A numbered series of headings tells where they start and end.
    """
    sample = table.take(
        slice(None, None, len(table) * min(len(table.names), _MOST_COMPARED) // _SAMPLE_CELLS + 1)
    )
    blocks, kinds = _sharing(sample), table.kinds
    if not table.has_header:
        yield from _unnamed_steps(sample, bool(blocks))
        return
    is_varied = (sample.codes != sample.codes[0]).any(axis=0)
    block_of = {column: number for number, block in enumerate(blocks) for column in block}
    for family in headings.series(table.names):
        # Headings such as Q1 to Q9 may number columns that hold quite different things.
        names, held = table.named(family), {block_of.get(each) for each in family if is_varied[each]}
        is_telling = headings.name_places(names) or headings.name_trials(names) or names[0].isdecimal()
        is_alike = len({kinds[each] for each in family} - {"empty"}) == 1 and held != {None}
        if (is_alike and len(held) == 1) or (is_telling and kinds[family[0]] != "dates"):
            lacks_first = block_of.get(family[0] - 1, -1) in held and re.search(
                r"(?<!\d)2\D*$|econd", names[0]
            )
            yield family, _support(family) + (0 if lacks_first else 3) - (4 if held == {None} else 0)
        elif is_alike:
            yield family, _support(family) - 1
    if not blocks and len(words := table.of_kind("text")) > 1:
        yield words, _support(words) - 7.5
    for block in blocks:
        yield block, _support(block)
        # Items that keep to their own places, or that are rare, are found in none of the block's columns.
        others = {each for each in table.of_kind(kinds[block[0]], "empty") if each not in block}
        steady = {each for each in others if each in block_of or not is_varied[each]}
        for spare in (others.intersection(block_of), steady, others):
            spare = {each for each in spare if each in steady or not _names_the_rows(sample, each)}
            before = list(takewhile(spare.__contains__, range(block[0] - 1, -1, -1)))
            after = list(takewhile(spare.__contains__, count(block[-1] + 1)))
            for left, right in ((None, None), (1, 1), (None, 0), (0, None)):
                if extra := [*before[:left], *spare.intersection(range(block[0], block[-1])), *after[:right]]:
                    less = 1 if steady.issuperset(extra) else min(3, len(table) / 2)
                    yield sorted(block + extra), _support(block) - less


def _unnamed_steps(table: Table, share: bool) -> Iterator[tuple[list[int], float]]:
    """With no headings, the steps run from any names of the rows to the last column that is like them."""
    alike = table.of_kind("text") or table.of_kind("numbers")
    is_last_apart = (
        table.kinds[-1] != "text" and table.of_kind("text") and (table.widths == len(table.names)).all()
    )
    steps = list(range(len(table.names)))[: alike[-1] + 1 if is_last_apart else None]
    while steps[1:] and (
        table.kinds[steps[0]] == "dates"
        or _names_the_rows(table, steps[0])
        or (steps[0] not in alike and not _recurs(table, steps[0]))
    ):
        steps.pop(0)
    if len(steps) > 1 and all(table.kinds[each] != "dates" for each in steps):
        yield steps, _support(steps) - (0 if share else 4)
        is_varied = len(set(table.codes[:, steps[0]].tolist())) > 1
        may_name_rows = row_numbers(table, steps[0]) or not _recurs(table, steps[0])
        if share and steps[2:] and len(table) > 2 and is_varied and may_name_rows:
            yield steps[1:], _support(steps)


def _recurs(table: Table, column: int) -> bool:
    """Whether a good part of its cells also turn up in other columns."""
    cells, others = table.codes[:, column], np.delete(table.codes, column, axis=1)
    return bool(np.isin(cells[cells > 0], others).sum() > np.count_nonzero(cells) / 4)


def _names_the_rows(table: Table, column: int) -> bool:
    cells = table.codes[:, column]
    is_unique = len(cells) > 2 and cells.all() and len(set(cells.tolist())) == len(cells)
    return bool((is_unique or table.texts[cells[0]].endswith(":")) and not _recurs(table, column))


def _support(columns: Sequence[int]) -> float:
    return 13.0 if len(columns) > 2 else 10.0


def _sharing(table: Table) -> list[list[int]]:
    """Groups of columns that hold the same names. Those of a very wide table go with the last compared."""
    columns = [each for each in table.of_kind("text", "numbers") if each < _MOST_COMPARED]
    columns = [each for each in columns if each > 0 or len(table) < 3 or not row_numbers(table, each)]
    if len(columns) < 2:
        return []
    codes = table.codes[:, columns]
    cells, names = distinct(codes, table.texts, fold=True)
    row, place = np.nonzero(table.lexicon.kinds(codes) != BLANK)
    counts = coo_array((np.ones(len(row)), (place, cells[row, place])), (len(columns), len(names))).tocsr()
    shares = (counts @ (counts > 0).T).toarray() / np.maximum(counts.sum(axis=1), 1)[:, None]
    is_text = np.array([table.kinds[column] == "text" for column in columns])
    # Small numbers turn up anywhere, so columns of them must be much alike.
    linked = np.where(is_text[:, None] | is_text, shares >= 0.2, np.minimum(shares, shares.T) >= 0.5)
    labels = connected_components(linked, directed=False)[1]
    blocks = [np.array(columns)[labels == label].tolist() for label in range(labels.max() + 1)]
    blocks[labels[-1]] += range(_MOST_COMPARED, len(table.names))
    return [block for block in blocks if len(block) > 1]


def step_cells(table: Table, columns: Sequence[int], options: Options) -> tuple[Ints, Codes]:
    """The row and the code of each cell, row by row, with blanks. Marks such as NA are blank if `padding`.

    They are a question in a table that leaves no cell blank, unless every row has one among its others.
    """
    codes, padding = table.codes[:, columns], options.get("padding")
    is_mark = np.array([len(text) < 5 and text.lower() in _MARKS for text in table.texts])[codes]
    is_everywhere = (is_mark.sum(axis=1) == 1).all() and not is_mark[:, -1].all()
    if padding is None and len(columns) > 1 and codes.all() and is_mark.any() and not is_everywhere:
        row, place = np.argwhere(is_mark)[0]
        raise Question(
            f"{table.cell(row, columns[place])}. Does that mark a blank, or is it a name?",
            {"It marks a blank": {"padding": True}, "It is a name": {"padding": False}},
        )
    flat, rows = (np.where(is_mark, 0, codes) if padding else codes).ravel(), np.arange(len(table))
    rows = rows.repeat(len(columns))
    if table.beyond and columns[-1] == len(table.names) - 1:
        long = np.flatnonzero(np.isin(table.lines, list(table.beyond)))
        rests = [table.beyond[line] for line in table.lines[long].tolist()]
        owners = long.repeat([len(rest) for rest in rests])
        at = (owners + 1) * len(columns)
        return np.insert(rows, at, owners), np.insert(flat, at, np.concatenate([flat[:0], *rests]))
    return rows, flat
