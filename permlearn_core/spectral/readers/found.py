"""What every layout of sequences comes down to, and the splitting of text into symbols."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers.formats import Rows
from permlearn_core.spectral.sample import MOST_SYMBOLS
from permlearn_core.tables.cells import Ragged, parts_of
from permlearn_core.tables.keys import Description
from permlearn_core.tables.reading import Options

MARKS = (">", ",", ";", "|", "-")


@dataclass(frozen=True, eq=False)
class Found:
    """A row of `cells` is a sequence. `rows` has each symbol's row in the table."""

    cells: Ragged
    options: Options = field(default_factory=dict)
    notes: Sequence[str] = ()
    about: Description = field(default_factory=Description)
    rows: Ints | None = None


def words_or_characters(text: str) -> str:
    return "words" if re.search(r"\S[^\S\n]+\S", text) else "characters"


def symbols_in(line: str, split: str) -> Sequence[str]:
    if split == "characters":
        return re.sub(r"\s", "␣", line)
    return line.split() if split == "words" else list(filter(None, map(str.strip, parts_of(line, split))))


def split_lines(lines: Iterable[tuple[int, str]], split: str) -> Found:
    rows = ((number, symbols_in(line, split)) for number, line in lines)
    note = f"The symbols are separated by “{split}”." if split in MARKS else f"The symbols are {split}."
    return Found(gathered(rows), {"split": split}, [note])


def gathered(rows: Iterable[tuple[int, Sequence[str]]]) -> Ragged:
    def within_limit() -> Rows:
        total = 0
        for number, symbols in rows:
            total += len(symbols)
            if total > MOST_SYMBOLS:
                raise InputError(f"Line {number} passes the limit of {MOST_SYMBOLS:,} symbols. Keep fewer.")
            yield number, symbols

    return Ragged.of(within_limit())
