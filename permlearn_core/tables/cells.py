"""Rows of text cells, held as codes, so that all work on text is done once for each distinct cell."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError

Codes: TypeAlias = NDArray[np.int32]
Texts: TypeAlias = NDArray[np.object_]

MOST_TABLE_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    """`texts[codes]` are the cells of all rows, end to end, without surrounding spaces. Code 0 is blank."""

    texts: Texts
    codes: Codes
    lengths: Ints
    lines: Ints

    @classmethod
    def of(cls, rows: Iterable[tuple[int, Sequence[str]]]) -> "Cells":
        """From each row's line number and cells."""
        code_of = defaultdict(count(1).__next__, {"": 0})
        look_up = code_of.__getitem__
        codes, lengths, lines = array("i"), array("i"), array("i")
        for line, row in rows:
            codes.extend(map(look_up, row))
            lengths.append(len(row))
            lines.append(line)
        merged, texts = pd.factorize(np.array([text.strip() for text in code_of], dtype=object))
        return cls(
            texts, merged.astype(np.int32)[codes], np.array(lengths, np.intp), np.array(lines, np.intp)
        )

    def grid(self) -> tuple[Codes, Ints]:
        """The rows that hold something, padded with blanks to one length, and their line numbers."""
        height, width = len(self.lengths), int(self.lengths.max(initial=0))
        if height * width > MOST_TABLE_CELLS:
            raise InputError(
                f"Line {self.lines[self.lengths.argmax()]} has {width:,} cells, which makes a table of "
                f"{height:,} rows larger than the limit of {MOST_TABLE_CELLS:,} cells. Shorten or split it."
            )
        grid = np.zeros((height, width), np.int32)
        grid[np.arange(width) < self.lengths[:, None]] = self.codes
        filled = grid.any(axis=1)
        return grid[filled], self.lines[filled]


def distinct(codes: Codes, texts: Texts, fold: bool = False) -> tuple[Ints, list[str]]:
    """Number the cells by first appearance. With `fold`, letter case and runs of spaces do not count."""
    numbers, used = pd.factorize(codes.ravel())
    spellings = texts[used]
    if fold:
        merged = pd.factorize(np.array([folded(text) for text in spellings], dtype=object))[0]
        numbers, spellings = merged[numbers], spellings[np.unique(merged, return_index=True)[1]]
    return numbers.reshape(codes.shape), spellings.tolist()


def folded(text: str) -> str:
    return " ".join(text.casefold().split())
