"""Sequences from text, from the formats of the field, or from a table."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Literal, Unpack

from permlearn_core.errors import InputError
from permlearn_core.spectral.readers import formats, tabular
from permlearn_core.spectral.readers.tabular import Found
from permlearn_core.spectral.sample import MOST_DISTINCT, MOST_SYMBOLS, RARE, Sample
from permlearn_core.tables import File, FileSource, Question, Reading, TableOptions, headings, open_file
from permlearn_core.tables.cells import Cells, distinct, is_listed, look_of, parts_of, plain_arrows
from permlearn_core.tables.delimited import (
    DELIMITERS,
    LINE_LABEL,
    find_delimiter,
    first_lines,
    line_label_note,
)
from permlearn_core.tables.loading import table_of
from permlearn_core.tables.reading import given, listed

LAYOUTS = {
    "lines": "A sequence on each line",
    "events": "A table with a row for each event",
    "wide": "A table with a row for each sequence",
    "counted": "PAutomaC or SPiCe",
    "conllu": "CoNLL-U",
    "fasta": "FASTA",
}
TABLE_LAYOUTS = ("events", "wide")
SPLITS = ("words", "characters", ",", ";", "|", "-", ">")

_TABLE_OPTIONS = {"delimiter", "header", "transpose", "columns", "id", "time", "symbol", "where"}


class SequenceOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    layout: Literal["lines", "events", "wide", "counted", "conllu", "fasta"] | None
    split: str | None
    columns: Sequence[str] | None
    padding: bool | None
    gaps: Literal["skip"] | None
    id: str | Sequence[str] | None
    time: str | Sequence[str] | None
    symbol: str | None
    field: Literal["form", "lemma", "upos", "xpos", "deprel"] | None
    keep: Sequence[str] | None


def read_sequences(source: FileSource, **options: Unpack[SequenceOptions]) -> Sample:
    """From a path or a file object. Options override what is inferred; an ambiguity is an `InputError`.

    >>> import io
    >>> list(read_sequences(io.StringIO("home cart\\nNA 007")))
    [('home', 'cart'), ('NA', '007')]
    """
    return inspect_sequences(source, **options).value


def inspect_sequences(source: FileSource, **options: Unpack[SequenceOptions]) -> Reading[Sample]:
    """As `read_sequences`, with what was inferred and assumed."""
    known = SequenceOptions.__annotations__
    chosen = given(options, known, layout=LAYOUTS, split=SPLITS, gaps=["skip"], field=formats.CONLLU_FIELDS)
    file = open_file(source)
    text = "" if file.is_workbook else file.text(chosen.get("encoding"))
    if not file.is_workbook and not text.strip():
        raise InputError("The file holds no sequences.")
    layout = chosen.get("layout") or formats.marked_format(file, text)
    if file.is_workbook or layout in TABLE_LAYOUTS or (not layout and _is_table(file, text, chosen)):
        found = _from_table(file, text, chosen)
    else:
        found = _from_text(text, layout or "lines", chosen)
    sample = _as_sample(found.cells, chosen.get("keep", ()))
    first = f"The first is {listed(sample[0], 6)}." if found.cells.lengths[0] else "The first is empty."
    summary = f"{len(sample):,} sequences of {len(found.cells.codes):,} symbols in all. {first}"
    notes = list(found.notes)
    if sample.pooled:
        notes.append(
            f"The {len(sample.pooled):,} rarest symbols are pooled as {RARE}, to leave {MOST_DISTINCT:,}."
        )
    looks = Counter(map(look_of, sample.alphabet))
    if alike := sorted((symbol for symbol in sample.alphabet if looks[look_of(symbol)] > 1), key=look_of):
        notes.append(f"Symbols that look alike stay different: {listed(alike, 4)}.")
    return Reading(sample, summary, {**found.options, **chosen}, notes)


def _is_table(file: File, text: str, options: Mapping[str, Any]) -> bool:
    if options.keys() & _TABLE_OPTIONS or "split" in options:
        return bool(options.keys() & _TABLE_OPTIONS)
    lines = [plain_arrows(line) for line in first_lines(text)]
    if all(map(is_listed, lines)):
        return False
    is_named_table = file.suffix in (".csv", ".tsv")
    if (delimiter := find_delimiter(text)) == " ":
        names, *rows = (line.split() for line in lines)
        is_even = all(len(row) == len(names) and set(row).isdisjoint(names) for row in rows)
        is_headed = len(rows) > 1 and is_even and headings.sound_like_headings(names) and len(names) > 1
        return is_headed or (is_named_table and _names_whole_sequences(lines[0]))
    cells = [[cell.strip() for cell in line.split(delimiter)] for line in lines]
    if is_named_table or any(_is_header(row) for row in cells[:5]):
        return True
    has_spaces = any(" " in cell for row in cells for cell in row)
    widths = [len(row) for row in cells[len(cells) // 4 :]]  # The first lines may be titles.
    is_even = min(widths) == max(widths) > 1 and (len(widths) > 2 or delimiter == "\t")
    if delimiter in ",;" and f" {delimiter} " in text:  # As in tokenised text, where it is a symbol.
        if has_spaces or 1 in widths:
            return False
    elif is_even or not has_spaces:
        return True
    elif 4 * widths.count(1) >= len(widths):
        return False
    raise Question(
        f"The lines hold both spaces and {DELIMITERS[delimiter]}. Which separate the symbols?",
        {"The spaces": {"split": "words"}, f"The {DELIMITERS[delimiter]}": {"delimiter": delimiter}},
    )


def _names_whole_sequences(line: str) -> bool:
    return line.strip('"').lower() in tabular.WHOLE_SEQUENCE


def _is_header(cells: Sequence[str]) -> bool:
    names = [cell.strip('"') for cell in cells if cell]
    are_short = len(names) > 1 and all(len(name.split()) <= 2 for name in names)
    return are_short and (headings.sound_like_headings(names) or len(headings.numbered_series(names)) > 2)


def _from_text(text: str, layout: str, options: Mapping[str, Any]) -> Found:
    if layout == "lines":
        found = _from_lines(text, options.get("split"))
    elif layout == "conllu":
        field = options.get("field", "upos")
        note = f"The symbols are the words' {field.upper()} field."
        found = Found(_gathered(formats.conllu(text, field)), {"field": field}, [note])
    else:
        found = Found(_gathered(formats.counted(text) if layout == "counted" else formats.fasta(text)))
    return replace(found, options={"layout": layout, **found.options})


def _from_lines(text: str, split: str | None) -> Found:
    first, lines = first_lines(text), formats.numbered_lines(text)
    notes = []
    if _are_labelled(first):
        lines = ((number, LINE_LABEL.sub("", line)) for number, line in lines)
        notes, text = [line_label_note(first[0])], "\n".join(LINE_LABEL.sub("", line) for line in first)
    found = _split(lines, split or ("," if all(map(is_listed, first)) else _words_or_characters(text)))
    return replace(found, notes=[*found.notes, *notes])


def _are_labelled(lines: Sequence[str]) -> bool:
    """The mark that ends a label must not also turn up among the symbols."""
    labels = [LINE_LABEL.match(line) for line in lines]
    return len(lines) > 2 and all(
        label and label[0].strip()[-1] not in line[label.end() :]
        for label, line in zip(labels, lines, strict=True)
    )


def _from_table(file: File, text: str, options: Mapping[str, Any]) -> Found:
    is_one_column = not file.is_workbook and "delimiter" not in options and find_delimiter(text) == " "
    if is_one_column and _names_whole_sequences(first_lines(text)[0]):
        options = {**options, "delimiter": ","}
    table = table_of(file, options, text)
    layout = options.get("layout") or tabular.table_layout(table, options)
    if layout not in TABLE_LAYOUTS:
        raise InputError(f"A workbook is a table, so its layout is events or wide, not {layout}.")
    if layout == "events":
        found = tabular.events(table, options)
    else:
        columns = tabular.sequence_columns(table, options)
        found = tabular.wide(table, columns, options)
        if len(columns) == 1:
            cells = table.texts[found.cells.codes].tolist()
            mark = options.get("split") or _mark_in(cells) or _words_or_characters("\n".join(cells))
            split = _split(zip(found.cells.lines.tolist(), cells, strict=True), mark)
            found = Found(split.cells, {**found.options, **split.options}, [*found.notes, *split.notes])
    return Found(
        found.cells, {**table.options, "layout": layout, **found.options}, [*table.notes, *found.notes]
    )


def _mark_in(cells: Sequence[str]) -> str | None:
    """The mark that joins the symbols in most cells of a column, as in "home > cart"."""
    cells = [plain_arrows(cell) for cell in cells]
    return next((mark for mark in SPLITS[2:] if 2 * sum(mark in cell for cell in cells) > len(cells)), None)


def _words_or_characters(text: str) -> str:
    return "words" if re.search(r"\S[^\S\n]+\S", text) else "characters"


def _split(lines: Iterable[tuple[int, str]], split: str) -> Found:
    if split == "characters":
        rows: formats.Rows = ((number, re.sub(r"\s", "␣", line)) for number, line in lines)
    elif split == "words":
        rows = ((number, line.split()) for number, line in lines)
    else:
        rows = ((number, [part for part in parts_of(line, split) if part.strip()]) for number, line in lines)
    note = f"The symbols are {split}." if split in SPLITS[:2] else f"The symbols are separated by “{split}”."
    return Found(_gathered(rows), {"split": split}, [note])


def _gathered(rows: Iterable[tuple[int, Sequence[str]]]) -> Cells:
    def within_limit() -> formats.Rows:
        total = 0
        for number, symbols in rows:
            total += len(symbols)
            if total > MOST_SYMBOLS:
                raise InputError(f"Line {number} passes the limit of {MOST_SYMBOLS:,} symbols. Keep fewer.")
            yield number, symbols

    return Cells.of(within_limit())


def _as_sample(cells: Cells, keep: Iterable[str]) -> Sample:
    if not len(cells.lengths):
        raise InputError("The file holds no sequences.")
    codes, alphabet = distinct(cells.codes, cells.texts)
    return Sample.from_codes(codes, cells.lengths, alphabet, keep)
