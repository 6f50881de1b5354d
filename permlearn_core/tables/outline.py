"""Telling a table's data from what surrounds it: titles, the header, rows of units, totals."""

import re
from collections import Counter

import numpy as np

from permlearn_core.arrays import Bools
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Texts, distinct, folded, is_listed
from permlearn_core.tables.headings import sound_like_headings
from permlearn_core.tables.numbers import counts_up
from permlearn_core.tables.table import DATE, NUMBER, WORD, Lexicon, Table

_MOST_ROWS_ABOVE = 20
_MOST_ROWS_BELOW = 5
_SAMPLE_CELLS = 20_000
_SAMPLE_ROWS = 500
_SAMPLE_WIDTH = 200
_FOOTNOTE = re.compile(r"(sources?|notes?):|(generated|exported) (on|by|at) |\* ", re.IGNORECASE)
TOTAL = re.compile(
    r"(grand |row |column )?"
    r"(total[es]?|totaal|sum|summe|somme|suma|gesamt|all|avg|average|mean|mittelwert|moyenne)"
    r"( (points|ranks?|score|votes|position))?:?",
    re.IGNORECASE,
)
_BELOW_THE_DATA = re.compile(rf"{TOTAL.pattern}|rank|place", re.IGNORECASE)
_WORD = re.compile(r"[^\s,;>|]+")
_QUESTION_CODE = re.compile(r"Q\d+(_\d+)+")


def find_outline(whole: Table, header_line: int | None) -> tuple[int | None, Codes, Bools]:
    """The row of column names, if any; their codes; and which rows are data.

    `header_line` is the line of the column names, 0 if there are none, and None to infer it.
    """
    grid, texts, lines = whole.codes, whole.texts, whole.lines
    is_data = np.ones(len(grid), dtype=bool)
    if header_line is not None and not whole_number(header_line, "header"):
        return None, np.zeros_like(grid[0]), is_data
    top = _Top(grid, whole.lexicon)
    if header_line is None:
        header, first = top.header_and_first_row()
    elif header_line in lines:
        header = int(np.searchsorted(lines, header_line))
        first = top.first_row_after(header)
    else:
        raise InputError(f"Line {header_line} is empty, so it cannot hold the column names.")
    is_data[:first] = False
    if header is not None and top.is_labels(header):
        is_data &= (grid != grid[header]).any(axis=1)  # Files joined end to end repeat their header.
    for end in range(len(grid), max(first, len(grid) - _MOST_ROWS_BELOW), -1):
        if not _ends_in_a_summary(grid[:end], whole.lexicon, first):
            break
        is_data[end - 1] = False
    headings = np.zeros_like(grid[0]) if header is None else _headings(grid[header:first], texts)
    return header, headings, is_data


def _headings(labels: Codes, texts: Texts) -> Codes:
    """Survey tools put a question or its code in the first row, and its items in the second."""
    upper, lower = labels[0], labels[:2][-1]
    spanned = (upper == 0) & (lower > 0)
    is_code = np.array([bool(_QUESTION_CODE.fullmatch(text)) for text in texts[upper]])
    is_below = (spanned | np.append(spanned[1:], False) | is_code) & (lower > 0)
    merged: Codes = np.where(is_below, lower, upper)
    return merged


def _ends_in_a_summary(grid: Codes, lexicon: Lexicon, first: int) -> bool:
    columns = np.flatnonzero(grid[-1])
    if len(columns) == 1:
        return grid.shape[1] > 1 and bool(_FOOTNOTE.match(lexicon.texts[grid[-1, columns[0]]]))

    def adds_up(cells: Codes) -> bool:
        values = lexicon.values(cells[cells > 0])
        return bool(len(values) > 3 and values[-1] > 0 and np.isclose(values[:-1].sum(), values[-1]))

    are_numbers = (lexicon.kinds(grid[-1, columns]) == NUMBER).all() and len(grid) < _SAMPLE_CELLS
    return ends_in_totals(grid, lexicon) or bool(are_numbers and all(map(adds_up, grid[first:, columns].T)))


def ends_in_totals(grid: Codes, lexicon: Lexicon) -> bool:
    last = grid[-1][grid[-1] > 0]
    labels = [code for code in last[[0, -1]] if _BELOW_THE_DATA.fullmatch(lexicon.texts[code])]
    # The same word may also head a last column of totals.
    labels = [code for code in labels if (grid == code).sum() <= 1 + (code in grid[:-1, -1])]
    return bool(labels and len(last) > 1 and (np.isin(last, labels) | (lexicon.kinds(last) == NUMBER)).all())


class _Top:
    """The first rows of a table. Labels differ from data in that they do not recur, or sit over numbers."""

    def __init__(self, grid: Codes, lexicon: Lexicon) -> None:
        self.grid, self.lexicon, self.texts = grid, lexicon, lexicon.texts
        sample = grid[: min(_SAMPLE_CELLS // min(grid.shape[1], _SAMPLE_WIDTH), _SAMPLE_ROWS)]
        self.counts = (sample > 0).sum(axis=1)
        self.usual_count = int(np.median(self.counts[len(sample) // 2 :]))
        self.filled = sample[:, :_SAMPLE_WIDTH] > 0
        cells, self.spellings = distinct(sample, self.texts, folded)
        self.last_row = np.zeros(len(self.spellings), np.intp)
        np.maximum.at(self.last_row, cells, np.arange(len(sample))[:, None])
        self.cells = cells[:, :_SAMPLE_WIDTH]
        kinds = lexicon.kinds(sample[:, :_SAMPLE_WIDTH])
        self.is_value, self.is_word = (kinds >= NUMBER) & (kinds <= DATE), kinds == WORD

    def header_and_first_row(self) -> tuple[int | None, int]:
        rows = range(min(_MOST_ROWS_ABOVE, len(self.cells) - 1))
        titles = next((row for row in rows if not self._is_title(row)), 0)
        if not self.is_labels(titles):
            return None, titles
        first = self.first_row_after(titles)

        def names(row: int) -> tuple[int, int]:
            merged = _headings(self.grid[row:first], self.texts)
            return len(set(merged[merged > 0])), len(set(self._names(row)))

        return max(range(titles, first), key=names), first

    def first_row_after(self, header: int) -> int:
        row = header + 1
        while row < min(len(self.cells) - 1, header + 4) and self._is_more_labels(row):
            row += 1
        return row

    def is_labels(self, row: int) -> bool:
        if row + 1 >= len(self.cells):
            names = self._names(row) if row < len(self.cells) else []
            has_key = any(name.lower() in ("id", "date", "timestamp") for name in names)
            return has_key or sound_like_headings(names)
        if not self.filled[row, 0] and self.filled[row, 1:].all() and self._numbers_the_rows_below(row):
            return True  # As pandas and R save a table.
        words_over_values = self.is_word[row] & self._value_columns(row)
        if not self._is_new(row):
            return bool(words_over_values[0] or words_over_values.sum() > 1)
        if words_over_values.any() or sound_like_headings(self._names(row)):
            return True
        if self._numbers_the_columns(row) and not self._numbers_the_columns(row + 1):
            return self._is_alone(row)
        data_recurs = np.mean(self.last_row[self.cells[row + 1][self.filled[row + 1]]] > row + 1) > 0.5
        is_full = self.counts[row] + (not self.filled[row, 0]) >= self.usual_count
        below = Counter(
            word
            for cell in self.cells[row + 1 : row + 50].ravel()
            for word in _WORD.findall(self.spellings[cell][:500])
        )
        is_new = [word not in below for word in _WORD.findall(" ".join(self._names(row)))]
        # The cell "Oak and Fir" is no label above "Fir and Oak", but "Order" is.
        words_recur = all(is_new) and 2 * len(below) <= below.total()
        return bool(self._is_alone(row) and is_full and any(is_new) and (data_recurs or words_recur))

    def _recurring(self, row: int) -> Bools:
        """Which of its cells come again below. Items that head columns may be the answers in one other."""
        cells = self.cells[row][self.filled[row]]
        recurs, found = self.last_row[cells] > row, np.isin(self.cells[row + 1 :], cells).any(axis=0)
        is_apart = (
            found.sum() == 1 and recurs.sum() > 1 and self.last_row[self.cells[row, found.argmax()]] == row
        )
        return np.asarray(recurs & (not is_apart))

    def _is_alone(self, row: int) -> bool:
        return not self._recurring(row).any()

    def _numbers_the_columns(self, row: int) -> bool:
        """As "1st, 2nd" and "t1, t2" do."""
        labels = [code for code in self.grid[row, :_SAMPLE_WIDTH] if not str(self.texts[code]).isdecimal()]
        numbers = self.lexicon.values(np.array(labels, np.int32), labels=True)
        return counts_up(numbers[numbers >= 0])

    def _numbers_the_rows_below(self, row: int) -> bool:
        return counts_up(self.lexicon.values(self.grid[row + 1 : row + 1 + _MOST_ROWS_ABOVE, 0]))

    def _is_more_labels(self, row: int) -> bool:
        values = self._value_columns(row)
        if not self._is_new(row) or (self.is_value[row] & values).any():
            return False
        names = self._names(row)
        are_units = all(re.fullmatch(r"\(.*\)|\[.*\]|[-: ]+", name) and not is_listed(name) for name in names)
        words = (self.is_word[row] & values).sum()  # A single one may be a slip in the first row of data.
        is_wider = self.counts[row] > self.counts[row - 1]
        return bool(words > 1 or are_units or ((words or is_wider) and sound_like_headings(names)))

    def _is_title(self, row: int) -> bool:
        first = int(self.filled[row].argmax())
        if self.is_value[row, first] or self.last_row[self.cells[row, first]] > row:
            return False
        if first == 1 and self.counts[row] >= max(self.usual_count - 1, 2):
            return False  # A header that leaves the column of row names unnamed.
        is_short = self.counts[row] < self.usual_count and self.counts[row] <= max(2, self.usual_count / 2)
        return bool(is_short and self._is_new(row))

    def _names(self, row: int) -> list[str]:
        return [self.spellings[cell] for cell in self.cells[row][self.filled[row]]]

    def _is_new(self, row: int) -> bool:
        recurs = self._recurring(row)
        return bool(recurs.sum() < len(recurs) / 2)

    def _value_columns(self, row: int) -> Bools:
        below = slice(row + 1, None)
        return np.asarray(self.is_value[below].sum(axis=0) > self.is_word[below].sum(axis=0))
