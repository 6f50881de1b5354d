"""Splitting text into rows of cells."""

import csv
import io
import re
from collections.abc import Iterator

from clevercsv import Detector

from permlearn_core.errors import InputError

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", ">": "arrows", " ": "spaces"}

_EXCEL_HINT = re.compile(r'\s*"?sep=(.)"?[ \t,;]*$', re.MULTILINE | re.IGNORECASE)
_SAMPLE_LINES = 50
_SAMPLE_WIDTH = 400


def first_lines(text: str) -> list[str]:
    """The first lines that are not blank: enough to tell a file's format by."""
    lines = re.finditer(r"^.*\S.*", text.lstrip()[:200_000], re.MULTILINE)
    return [line[0].strip(" ") for _, line in zip(range(_SAMPLE_LINES), lines, strict=False)]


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
            present[0] if present else ">" if 2 * sum(" > " in line for line in lines) > len(lines) else " "
        )
    dialect = Detector().detect(sample, delimiters=present)
    return dialect.delimiter if dialect and dialect.delimiter in present else max(present, key=sample.count)


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each row's first line number and its cells."""
    if hint := _EXCEL_HINT.match(text):
        text = "\n" * hint[0].count("\n") + text[hint.end() :]
    if delimiter == " ":
        text = re.sub(r"^ | $", "", re.sub(r"[^\S\n]+", " ", text), flags=re.MULTILINE)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for row in reader:
            if row:
                yield line, row
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {line} cannot be split into cells ({error}). "
            "Check that each opening quotation mark is closed right before a separator."
        ) from error
