"""Splitting text into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from clevercsv import Detector

from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Batch, plain_arrows
from permlearn_core.tables.files import MOST_BYTES
from permlearn_core.tables.reading import quoted

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", ">": "arrows", " ": "spaces"}

_EXCEL_HINT = re.compile(r'\s*"?sep=."?[ \t,;]*$', re.MULTILINE | re.IGNORECASE)
_NAMED = r"[^:,;|>\t\n]{1,40}?(?::| [-–])"
_LABEL = re.compile(rf"(?m)^ *(?:(?:\d+[.)]|[-*•]|{_NAMED})[^\S\n]+|[^\W\d]\w*:(?=[^\W\d]))(?=\S)")
_COMMENT = re.compile(r"^(#+|%+|//)(?: |$|[A-Za-z-]+:).*", re.MULTILINE)
_BATCH_ROWS = 256
_SAMPLE_LINES = 50
_SAMPLE_CHARACTERS = 20_000


def first_lines(text: str) -> list[str]:
    """The first lines that are not blank: enough to tell a file's format by."""
    lines = re.finditer(r"^.*\S.*", text.lstrip()[:200_000], re.MULTILINE)
    return [line[0].strip(" ") for line in islice(lines, _SAMPLE_LINES)]


def line_labels(text: str) -> list[str]:
    """The first few names, numbers or bullets, if one is typed before every line but a title.

    The mark that ends a label must not also turn up in the rest of a line, as it does in "Dune: Two".
    """
    lines = [plain_arrows(line) for line in first_lines(text)]
    labels = [found[0] for line in lines if (found := _LABEL.match(line))]
    others = [line.strip(",;\t|") for line in lines if not _LABEL.match(line)]
    if len(labels) <= max(len(others), 1) or any(re.search("[,;\t|>]", line) for line in others):
        return []
    mark = re.sub(r".*\w", "", labels[0])
    return [] if any(mark in _LABEL.sub("", line) for line in lines) else labels


def without_labels(text: str) -> tuple[str, list[str]]:
    """With a note, if there were any."""
    if not (labels := line_labels(text)):
        return text, []
    return _LABEL.sub("", text), [f"Labels such as {quoted(labels[0].strip())} are left out of the lines."]


def without_comments(text: str) -> str:
    """Blank the lines that start with #, % or //, unless that mark is also found among the data."""
    if not (comment := _COMMENT.search(text[:_SAMPLE_CHARACTERS] + text[-_SAMPLE_CHARACTERS:])):
        return text
    data = first_lines(_COMMENT.sub("", text))
    if not data or any(comment[1] in line.split() for line in data):
        return text
    mark = find_delimiter("\n".join(data))

    def blanked(line: re.Match[str]) -> str:
        is_row = mark != " " and line[0].count(mark) == data[0].count(mark) > 0  # Such as "# of votes,1st".
        return line[0] if is_row or line[0].count('"') % 2 else ""

    return _COMMENT.sub(blanked, text)


def find_delimiter(text: str) -> str:
    """One of `DELIMITERS`. Lines that are no CSV were typed, with arrows or spaces."""
    lines = first_lines(text)
    # Left to itself, the library prefers the mark of a list within a cell, as in "7,Tea;Juice;Water".
    marks = [mark for mark in ",;\t|" if all(mark in line for line in lines)] or [*",;\t|"]
    sample = re.sub(r"\w{50,}", "long", "\n".join(lines))  # Its time grows as a word's length squared.
    dialect = Detector().detect(sample[:_SAMPLE_CHARACTERS], delimiters=marks)
    has_arrows = 2 * sum(" > " in plain_arrows(line) for line in lines) > len(lines)
    return (dialect and dialect.delimiter) or (">" if has_arrows else " ")


def split_rows(text: str, delimiter: str) -> Iterator[Batch]:
    csv.field_size_limit(max(csv.field_size_limit(), MOST_BYTES))
    if hint := _EXCEL_HINT.match(text):
        text = "\n" * hint[0].count("\n") + text[hint.end() :]
    if delimiter == ">":
        text = plain_arrows(text)
    if delimiter == " ":
        text = re.sub(r"^ | $", "", re.sub(r"[^\S\n]+", " ", text), flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        first, rows = reader.line_num + 1, list[list[str]]()
        try:
            rows.extend(islice(reader, _BATCH_ROWS))
        except csv.Error as error:
            raise InputError(
                f"Line {_starts(first, rows)[-1]} cannot be split into cells ({error}). "
                "Check that each opening quotation mark is closed right before a separator."
            ) from error
        if not rows:
            return
        lines = range(first, reader.line_num + 1)
        yield list(lines) if len(lines) == len(rows) else _starts(first, rows)[:-1], rows


def _starts(first: int, rows: list[list[str]]) -> list[int]:
    """The line on which each row starts, and the next would. A quoted cell can span lines."""
    return list(accumulate((1 + "".join(row).count("\n") for row in rows), initial=first))
