"""Splitting text into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import accumulate, islice

from clevercsv import Detector

from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Batch, plain_arrows
from permlearn_core.tables.reading import quoted

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", ">": "arrows", " ": "spaces"}
LINE_LABEL = re.compile(r"^(?:(?:\d+[.)]|[-*•]|[^:]{1,40}?(?::| [-–]))\s+|[^\W\d]\w*:(?=[^\W\d]))(?=\S)")

_EXCEL_HINT = re.compile(r'\s*"?sep=(.)"?[ \t,;]*$', re.MULTILINE | re.IGNORECASE)
_NAME_AND_COLON = re.compile(r'^[^\W\d][^:"\n]{0,40}:(?= [^:\n]+$)', re.MULTILINE)
_BATCH_ROWS = 256
_SAMPLE_LINES = 50
_SAMPLE_WIDTH = 400


def first_lines(text: str) -> list[str]:
    """The first lines that are not blank: enough to tell a file's format by."""
    lines = re.finditer(r"^.*\S.*", text.lstrip()[:200_000], re.MULTILINE)
    return [line[0].strip(" ") for line in islice(lines, _SAMPLE_LINES)]


def line_label_note(line: str) -> str:
    label = line.removesuffix(LINE_LABEL.sub("", line)).strip()
    return f"Labels at the start of the lines, such as {quoted(label)}, are left out."


def find_delimiter(text: str) -> str:
    """One of `DELIMITERS`; a space if the text holds none of the others."""
    if (hint := _EXCEL_HINT.match(text)) and hint[1] in DELIMITERS:
        return hint[1]
    lines = first_lines(text)
    # What quotes enclose says nothing about the delimiter, and each odd character slows the detector.
    sample = re.sub(r'"[^"]*"', "x", "\n".join(lines))
    sample = "\n".join(re.sub(r"[^\w,;\t|. ]", "x", line[:_SAMPLE_WIDTH]) for line in sample.split("\n"))
    present = [mark for mark in ",;\t|" if mark in sample]
    if len(present) < 2:
        return (
            present[0]
            if present
            else ">"
            if 2 * sum(" > " in plain_arrows(line) for line in lines) > len(lines)
            else " "
        )
    dialect = Detector().detect(sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter in present else max(present, key=sample.count)


def split_rows(text: str, delimiter: str) -> Iterator[Batch]:
    if hint := _EXCEL_HINT.match(text):
        text = "\n" * hint[0].count("\n") + text[hint.end() :]
    if delimiter == ">":
        text = plain_arrows(text)
    if delimiter == " ":
        text = re.sub(r"^ | $", "", re.sub(r"[^\S\n]+", " ", text), flags=re.MULTILINE)
        if (below_header := first_lines(text)[1:]) and all(map(_NAME_AND_COLON.match, below_header)):
            text = _NAME_AND_COLON.sub(r'"\g<0>"', text)  # One cell, however many words the name has.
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
