"""Rows of text cells, held as codes, so that all work on text is done once for each distinct cell."""

import re
import unicodedata
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from permlearn_core.arrays import Ints

Codes: TypeAlias = NDArray[np.int32]
Texts: TypeAlias = NDArray[np.object_]
Fold: TypeAlias = Callable[[str], str]
Batch: TypeAlias = tuple[list[int], Sequence[Sequence[str]]]
"""Some rows' line numbers, and their cells."""

MOST_TABLE_CELLS = 50_000_000
MOST_COLUMNS = 20_000

_ROWS_AT_ONCE = 128
_ARROW = re.compile(r" ?(?:[-=]{1,2}>|→) ?")
_MEMBER = r"""'[^']*'|"[^"]*"|-?\d[\d.]*"""
_LIST = re.compile(rf"\[(?:(?:{_MEMBER})(?:, ?(?:{_MEMBER}))*)?\]")


@dataclass(frozen=True, eq=False)
class Ragged:
    """`texts[codes]` are the cells of all rows, end to end, without surrounding spaces. Code 0 is blank."""

    texts: Texts
    codes: Codes
    lengths: Ints
    lines: Ints

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]]) -> "Ragged":
        """From each row's line number and cells."""
        remaining = iter(rows)
        batches = iter(lambda: list(islice(remaining, _ROWS_AT_ONCE)), [])
        return cls.of_batches(([line for line, _ in batch], [row for _, row in batch]) for batch in batches)

    @classmethod
    def of_batches(cls, batches: Iterable[Batch]) -> "Ragged":
        """Short rows are quicker many at a time."""
        code_of = defaultdict(count(1).__next__, {"": 0})
        look_up = code_of.__getitem__
        codes, lengths, lines = array("i"), array("i"), array("i")
        for numbers, rows in batches:
            codes.fromlist(list(map(look_up, chain.from_iterable(rows))))
            lengths.fromlist(list(map(len, rows)))
            lines.fromlist(numbers)
        merged, texts = pd.factorize(np.array([text.strip() for text in code_of], dtype=object))
        return cls(
            texts, merged.astype(np.int32)[codes], np.array(lengths, np.intp), np.array(lines, np.intp)
        )

    def grid(self) -> tuple[Codes, dict[int, Codes]]:
        """The rows, padded with blanks to one length, and by line the cells that lie beyond it.

        A few long rows do not widen all the others, so the memory follows the number of cells.
        """
        room = min(max(4 * len(self.codes), 2**20), MOST_TABLE_CELLS) // max(len(self.lengths), 1)
        width = min(int(self.lengths.max(initial=0)), MOST_COLUMNS, max(room, 1))
        ends, is_inside, beyond = self.lengths.cumsum(), np.ones(len(self.codes), bool), {}
        for row in np.flatnonzero(self.lengths > width).tolist():
            rest = slice(ends[row] - self.lengths[row] + width, ends[row])
            is_inside[rest] = False
            if self.codes[rest].any():
                beyond[int(self.lines[row])] = self.codes[rest]
        grid = np.zeros((len(self.lengths), width), np.int32)
        grid[np.arange(width) < self.lengths[:, None]] = self.codes[is_inside]
        return grid, beyond


def distinct(codes: Codes, texts: Texts, fold: Fold | None = None) -> tuple[Ints, list[str]]:
    """Number the cells by first appearance. Those that `fold` makes equal count as one."""
    numbers, used = pd.factorize(codes.ravel())
    spellings = texts[used]
    if fold:
        merged = pd.factorize(np.array(list(map(fold, spellings)), dtype=object))[0]
        numbers, spellings = merged[numbers], spellings[np.unique(merged, return_index=True)[1]]
    return numbers.reshape(codes.shape), spellings.tolist()


def is_listed(text: str) -> bool:
    """Whether it is a list as Python or JSON writes one."""
    return bool(_LIST.fullmatch(text))


def parts_of(text: str, mark: str) -> list[str]:
    """The parts between the marks, without the brackets and quotation marks of a list.

    >>> parts_of("a;b", ";"), parts_of("['a', 'b, c']", ","), parts_of("[1, 2]", ",")
    (['a', 'b'], ['a', 'b, c'], ['1', '2'])
    """
    if mark == "," and is_listed(text):
        return [member[1:-1] if member[0] in "'\"" else member for member in re.findall(_MEMBER, text)]
    return (plain_arrows(text) if mark == ">" else text).split(mark)


def plain_arrows(text: str) -> str:
    return _ARROW.sub(" > ", text)


def folded(text: str) -> str:
    """Letter case and runs of spaces do not count."""
    return " ".join(text.casefold().split())


def look_of(text: str) -> str:
    """The same for texts that differ only by a slip: letter case, a stray full stop, 3.0 for 3."""
    if text.isascii() and text.isdecimal():
        return text
    plain = folded(unicodedata.normalize("NFKC", text))
    return re.sub(r"^(\d+)\.0$", r"\1", plain).rstrip(".,;") or text
