"""Tables with a row for each ranking or sequence: the columns that list its steps, in order."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, product

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from permlearn_core.arrays import Ints
from permlearn_core.tables import headings
from permlearn_core.tables.cells import Codes, distinct, folded
from permlearn_core.tables.keys import row_numbers
from permlearn_core.tables.numbers import MISSING
from permlearn_core.tables.reading import SURE, Options, Question, quoted
from permlearn_core.tables.table import BLANK, Table

_MARKS = MISSING | {"*", "%", "?", "-9", "-99"}
_SAMPLE_CELLS = 20_000
_MOST_COMPARED = 400
_MOST_NEIGHBOURS = 12
_UNVOUCHED = 1.5


def span(table: Table, columns: Sequence[int]) -> str:
    first, last = quoted(table.names[columns[0]]), quoted(table.names[columns[-1]])
    return first if len(columns) == 1 else f"the {len(columns):,} columns {first} to {last}"


def filled(table: Table, names: Sequence[str]) -> tuple[str, ...]:
    """Lists of steps that differ only by empty columns give the same result."""
    return tuple(name for name in names if table.kinds[table.column(name)] != "empty")


def step_blocks(table: Table) -> Iterator[tuple[list[int], float]]:
    """Columns that could be the steps, in their order, with the support that they have as such.

    Steps draw on one stock of names. A numbered series of headings tells where they start and end.
    """
    sample = table.take(
        slice(None, None, len(table) * min(len(table.names), _MOST_COMPARED) // _SAMPLE_CELLS + 1)
    )
    stock = _stocks(sample)
    if not table.has_header:
        yield from _unnamed_steps(sample, stock)
        return
    for family in headings.series(table.names):
        if support := _as_series(sample, family, stock):
            yield family, support
    runs = [list(run) for _, run in groupby(range(len(stock)), stock.__getitem__)]
    for at, run in enumerate(runs):
        if run[1:]:
            yield from _around(sample, runs, at)
    # A few rows may show nothing of a stock.
    are_words = [
        kind == "text" and not _names_the_rows(sample, each)
        for each, kind in enumerate(table.kinds[:_MOST_COMPARED])
    ]
    for is_word, group in groupby(range(len(are_words)), are_words.__getitem__):
        if is_word and len(words := list(group)) > 1:
            yield words, min(_UNVOUCHED + len(words) - 2, 4)


def _as_series(table: Table, family: list[int], stock: list[int]) -> float:
    """Headings such as Q1 to Q9, and above all V1 to V9 over every column, may number unlike things."""
    names, kinds = table.named(family), {table.kinds[each] for each in family} - {"empty"}
    is_telling = headings.name_places(names) or headings.name_trials(names) or names[0].isdecimal()
    if "dates" in kinds or not (is_telling or len(kinds) == 1):
        return 0.0
    strays = [each for each in family if np.ptp(table.codes[:, each]) and not _recurs(table, each, family)]
    if not is_telling and len(family) == len(stock) and (len(set(stock)) > 1 or kinds != {"text"}):
        return _UNVOUCHED
    lacks_first = re.search(r"(?<!\d)2\D*$|econd", names[0]) and stock[family[0] - 1] == stock[family[0]]
    is_sure = is_telling or 4 * len(strays) < len(family)
    return _support(family) + (3 * (not lacks_first) if is_sure else -5 if strays == family else -1)


def _around(table: Table, runs: list[list[int]], at: int) -> Iterator[tuple[list[int], float]]:
    """A run of columns with one stock, less an end or with its neighbours: items may keep to their places."""
    run = runs[at]

    def changes(neighbours: list[list[int]], end: int) -> Iterator[tuple[set[int], float]]:
        columns, cost = set[int](), 0.0
        yield from [(columns, cost), ({end}, 1.0 if _is_odd(table, end, run) else 5.5)]
        for first, *rest in neighbours[:_MOST_NEIGHBOURS]:
            if table.kinds[first] not in (table.kinds[end], "empty") or _names_the_rows(table, first):
                return
            is_tail = first > end and not table.codes[:, end].all()
            is_alike = rest or is_tail or not np.ptp(table.codes[:, first]) or _recurs(table, first, run)
            columns, cost = (
                {*columns, first, *rest},
                max(cost, 1 if is_alike else np.clip(len(table) / 4, 1.5, 3)),
            )
            yield columns, cost

    for left, right in product(changes(runs[:at][::-1], run[0]), changes(runs[at + 1 :], run[-1])):
        if len(columns := sorted({*run} ^ left[0] ^ right[0])) > 1:
            yield columns, _support(columns) - max(left[1], right[1]) - 5 * (table.kinds[run[0]] == "numbers")


def _is_odd(table: Table, column: int, run: list[int]) -> bool:
    """Small numbers turn up anywhere, so a column of them must also hold most of what the others do."""
    others = table.codes[:, [each for each in run if each != column]]
    return (
        table.kinds[column] == "numbers" and np.isin(others[others > 0], table.codes[:, column]).mean() < 0.7
    )


def _unnamed_steps(table: Table, stock: list[int]) -> Iterator[tuple[list[int], float]]:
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
        # The last cells of ragged rows are too few to show that they share the stock.
        full = [stock[each] for each in steps if table.codes[:, each].all()] or [0]
        is_mixed = len({table.kinds[each] for each in steps} - {"empty"}) > 1
        support = (
            _support(steps)
            - (12 if is_mixed else min(12, 4 + len(table) / 2))
            * (1 - max(Counter(full).values()) / len(full))
            - 3 * bool(is_last_apart and len(set(full)) > 1)
        )
        yield steps, support
        is_varied = len(set(table.codes[:, steps[0]].tolist())) > 1
        may_name_rows = row_numbers(table, steps[0]) or not _recurs(table, steps[0])
        if len(set(stock)) < len(stock) and steps[2:] and len(table) > 2 and is_varied and may_name_rows:
            yield steps[1:], support + 1


def _recurs(table: Table, column: int, among: Sequence[int] = ()) -> bool:
    """Whether a good part of its cells also turn up in other columns, or in others `among` these."""
    others = [each for each in (among or range(len(table.names)))[:_MOST_COMPARED] if each != column]
    cells = table.codes[:, column]
    return bool(np.isin(cells[cells > 0], table.codes[:, others]).sum() > np.count_nonzero(cells) / 4)


def _names_the_rows(table: Table, column: int) -> bool:
    cells = table.codes[:, column]
    is_unique = len(cells) > 2 and cells.all() and len(set(cells.tolist())) == len(cells)
    return bool((is_unique or table.texts[cells[0]].endswith(":")) and not _recurs(table, column))


def _support(columns: Sequence[int]) -> float:
    return SURE if len(columns) > 2 else SURE - 3


def _stocks(table: Table) -> list[int]:
    """A number for each column, shared by those that hold the same names, and by a very wide table's last."""
    columns = [each for each in table.of_kind("text", "numbers") if each < _MOST_COMPARED]
    columns = [each for each in columns if each > 0 or len(table) < 3 or not row_numbers(table, each)]
    stock = np.arange(len(table.names))
    if len(columns) < 2:
        return list(map(int, stock))
    codes = table.codes[:, columns]
    cells, names = distinct(codes, table.texts, folded)
    row, place = np.nonzero(table.lexicon.kinds(codes) != BLANK)
    counts = coo_array((np.ones(len(row)), (place, cells[row, place])), (len(columns), len(names))).tocsr()
    shares = (counts @ (counts > 0).T).toarray() / np.maximum(counts.sum(axis=1), 1)[:, None]
    is_text = np.array([table.kinds[column] == "text" for column in columns])
    # Small numbers turn up anywhere, so columns of them must be much alike.
    linked = np.where(is_text[:, None] | is_text, shares >= 0.2, np.minimum(shares, shares.T) >= 0.5)
    stock[columns] = -1 - connected_components(linked, directed=False)[1]
    stock[_MOST_COMPARED:] = stock[columns[-1]]
    return list(map(int, stock))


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
