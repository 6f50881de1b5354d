"""Text formats of sequences. Each parser yields a sequence's line number and its symbols."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import TypeAlias

from permlearn_core.errors import InputError
from permlearn_core.tables import Question
from permlearn_core.tables.delimited import first_lines
from permlearn_core.tables.reading import quoted

Rows: TypeAlias = Iterator[tuple[int, Sequence[str]]]

CONLLU_FIELDS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "deprel": 7}

_COUNTS = re.compile(r"\s*(\d{1,15})\s+(\d{1,15})\s*")
_TOKEN_ID = re.compile(r"\d+(?:[-.]\d+)?")
_CONLLU_WIDTH = 10


def marked_format(suffix: str, text: str) -> str | None:
    """The format, if the text has the marks of one."""
    lines = first_lines(text)
    first = next((line for line in lines if not line.startswith(("#", ";"))), "")
    is_token = first.startswith(("1\t", "1-")) and first.count("\t") == _CONLLU_WIDTH - 1
    if suffix == ".conllu" or (is_token and "\t_" in "".join(lines)) or text.startswith("# sent_id"):
        return "conllu"
    if first.startswith(">") and any(re.fullmatch(r"[A-Za-z*.-][A-Za-z*. -]*", line) for line in lines):
        return "fasta"
    if all(re.fullmatch(r"(?:\d+ +)+-1 .*-2", line.strip()) for line in lines if not line.startswith("@")):
        return "spmf"
    if lines[1:] and (counts := _COUNTS.fullmatch(lines[0])):
        rows = [line.split() for line in lines[1:]]
        announced = sum(row[0] == str(len(row) - 1) for row in rows)
        if all(row[0].isdecimal() for row in rows) and (
            2 * announced > len(rows) or sum(1 for _ in numbered_lines(text)) == int(counts[1]) + 1
        ):
            return "counted"
    return None


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, without surrounding spaces."""
    return ((number, bare) for number, line in enumerate(io.StringIO(text), 1) if (bare := line.strip()))


def counted(text: str) -> Rows:
    """PAutomaC and SPiCe: the number of sequences and of symbols, then each sequence after its length."""
    lines = numbered_lines(text)
    first, header = next(lines, (1, ""))
    if not (counts := _COUNTS.fullmatch(header)):
        raise InputError(f"Line {first} must hold the number of sequences and the size of the alphabet.")
    total, alphabet, announced = 0, set[str](), int(counts[2])
    for number, line in lines:
        symbols = line.split()
        length = symbols.pop(0)
        if length != str(len(symbols)):
            raise _miscount(f"Line {number} announces {length[:20]} symbols and holds {len(symbols)}")
        alphabet.update(symbols)
        if len(alphabet) > announced:
            claim = f"Line {first} announces an alphabet of {announced}"
            raise _miscount(f"{claim}, but line {number} brings it to {len(alphabet)} symbols")
        total += 1
        yield number, symbols
    if total != int(counts[1]):
        raise _miscount(f"Line {first} announces {int(counts[1]):,} sequences, and {total:,} follow")


def _miscount(fault: str) -> Question:
    advice = "Check that the file is whole and correct it, unless the lines do not start with their lengths."
    return Question(f"{fault}. {advice}", {"The first numbers are symbols too": {"layout": "lines"}})


def conllu(text: str, field: str) -> Rows:
    """A sentence a sequence. Ranges (1-2) and empty nodes (1.1) are not words, and are left out."""
    first, symbols, place = 0, list[str](), CONLLU_FIELDS[field]
    for number, line in numbered_lines(text):
        if line.startswith("#"):
            continue
        fields = line.split("\t")
        is_word = fields[0].isdecimal()
        is_whole = len(fields) == _CONLLU_WIDTH and fields[place].strip()
        if not (is_whole and (is_word or _TOKEN_ID.fullmatch(fields[0]))):
            raise InputError(
                f"Line {number}, {quoted(line)}, is not a CoNLL-U word: ten fields separated by tabs, "
                "the first a number, with _ for a blank."
            )
        if fields[0] == "1" and symbols:
            yield first, symbols
            symbols = []
        if is_word:
            if fields[0] != str(len(symbols) + 1):
                raise InputError(f"Line {number} should hold word {len(symbols) + 1} of its sentence.")
            first = first if symbols else number
            symbols.append(fields[place])
    if symbols:
        yield first, symbols


def spmf(text: str) -> Rows:
    """-1 ends an event and -2 a sequence. The items of one event make one symbol."""
    for number, line in numbered_lines(text):
        if not line.startswith("@"):
            events = ("+".join(part.split()) for part in line.removesuffix("-2").split("-1"))
            yield number, [event for event in events if event]


def fasta(text: str) -> Rows:
    """Lower case only marks repeats, so it is read as upper case."""
    first, parts = 0, list[str]()
    for number, line in numbered_lines(text):
        if line.startswith(">"):
            if first:
                yield first, "".join(parts)
            first, parts = number, []
        elif not line.startswith(("#", ";")):
            if not first:
                raise InputError(f"Line {number} comes before any name. A FASTA record starts with “>name”.")
            parts.extend(line.upper().split())
    if first:
        yield first, "".join(parts)
