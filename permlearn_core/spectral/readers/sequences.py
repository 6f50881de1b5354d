"""Sequences from text, from the formats of the field, or from a table."""

import csv
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal, Unpack

import numpy as np

from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers import formats
from permlearn_core.spectral.readers.events import events
from permlearn_core.spectral.readers.found import MARKS, Found, gathered, split_lines, words_or_characters
from permlearn_core.spectral.readers.logs import log_proposals
from permlearn_core.spectral.readers.wide import wide, wide_proposals
from permlearn_core.spectral.sample import MOST_DISTINCT, RARE, Sample, check_size
from permlearn_core.tables import delimited, headings
from permlearn_core.tables.cells import distinct, is_listed, look_of, plain_arrows
from permlearn_core.tables.delimited import DELIMITERS, find_delimiter, first_lines
from permlearn_core.tables.loading import Content, TableOptions, TableSource, opened, read_best
from permlearn_core.tables.names import renamed
from permlearn_core.tables.reading import SURE, Options, Proposal, Question, Reading, given, listed
from permlearn_core.tables.steps import step_blocks
from permlearn_core.tables.table import Table

LAYOUTS = {
    "lines": "A sequence on each line",
    "events": "A table with a row for each event",
    "wide": "A table with a row for each sequence",
    "counted": "PAutomaC or SPiCe",
    "spmf": "SPMF",
    "conllu": "CoNLL-U",
    "fasta": "FASTA",
}
SPLITS = ("words", "characters", *MARKS)
TABLE_LAYOUTS = ("events", "wide")

_PARSERS = {"counted": formats.counted, "spmf": formats.spmf, "fasta": formats.fasta}
_TABLE_OPTIONS = {"delimiter", "header", "transpose", "columns", "id", "time", "symbol", "count", "where"}
_LEGEND = re.compile(r"(?:\s*^%.*\n)+(?P<names>(?:[^%\n].*\n|\n){1,5})(?=%)", re.MULTILINE)


class SequenceOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    layout: Literal["lines", "events", "wide", "counted", "spmf", "conllu", "fasta"] | None
    split: str | None
    verbatim: bool | None
    columns: Sequence[str] | None
    padding: bool | None
    gaps: Literal["skip"] | None
    id: str | Sequence[str] | None
    time: str | Sequence[str] | None
    symbol: str | None
    until: str | None
    count: str | None
    weight: str | None
    rename: Mapping[str, str] | None
    leave_out: Sequence[str] | None
    field: Literal["form", "lemma", "upos", "xpos", "deprel"] | None
    keep: Sequence[str] | None


def read_sequences(source: TableSource, **options: Unpack[SequenceOptions]) -> Sample:
    """From a path, a file object or a DataFrame. Options override what is inferred; a doubt is a `Question`.

    >>> import io
    >>> list(read_sequences(io.StringIO("home cart\\nNA 007")))
    [('home', 'cart'), ('NA', '007')]
    """
    return inspect_sequences(source, **options).value


def inspect_sequences(source: TableSource, **options: Unpack[SequenceOptions]) -> Reading[Sample]:
    """As `read_sequences`, with what was inferred and assumed."""
    chosen = given(options, SequenceOptions.__annotations__, split=SPLITS)
    content, file = opened(source, chosen)
    if not isinstance(content, str):
        return _from_table(content, chosen)
    if not content.strip():
        raise InputError("The file holds no sequences.")
    layout = chosen.get("layout") or formats.marked_format(file.suffix, content)
    if layout in (None, *TABLE_LAYOUTS):
        text = delimited.without_comments(content)
        if "delimiter" not in chosen and _is_one_named_column(text, file.suffix):
            return _from_table(
                text, {"delimiter": ",", "header": len(text) - len(text.lstrip("\n")) + 1, **chosen}
            )
        if layout or chosen.keys() & _TABLE_OPTIONS:
            return _from_table(text, chosen)
        if not chosen.keys() & {"split", "verbatim"} and _is_table(
            file.suffix, text, mark := find_delimiter(text)
        ):
            return _from_table(text, {"delimiter": mark, **chosen})
    return _reading(_from_text(content, layout or "lines", chosen), chosen)


def _reading(found: Found, options: Options) -> Reading[Sample]:
    sample = _as_sample(found, options)
    first = f"The first is {listed(sample[0], 6)}." if sample.lengths[0] else "The first is empty."
    summary = f"{len(sample):,} sequences of {len(sample.codes):,} symbols in all. {first}"
    notes = [*found.notes, *found.about.notes]
    if sample.pooled:
        notes.append(
            f"The {len(sample.pooled):,} rarest symbols are pooled as {RARE}, to leave {MOST_DISTINCT:,}."
        )
    looks = Counter(map(look_of, sample.alphabet))
    if alike := sorted((symbol for symbol in sample.alphabet if looks[look_of(symbol)] > 1), key=look_of):
        notes.append(f"Symbols that look alike stay different: {listed(alike, 4)}.")
    return Reading(sample, summary, {**found.options, **found.about.options, **options}, notes)


def _is_one_named_column(text: str, suffix: str) -> bool:
    """Its name is a word for such a column, or shares no word with lines that are quoted or share theirs."""
    name, *lines = [line.strip('"').split() for line in first_lines(text)]
    words = [word for line in lines for word in line]
    is_named = any(headings.means(" ".join(name), role) for role in ("path", "symbol"))
    is_unlike = suffix in (".csv", ".tsv") and len(words) > max(2 * len(set(words)), len(lines))
    is_quoted = 2 * len(re.findall(r'(?m)^"[^"]*"$', text[:2000])) > text[:2000].count("\n")
    is_apart = set(name).isdisjoint(words) and (is_named or is_unlike or is_quoted)
    return is_apart and len(name) < 3 and not re.search(r"[,;|]", "".join(name)) and "\t" not in text[:1000]


def _is_table(suffix: str, text: str, delimiter: str) -> bool:
    lines = [plain_arrows(line) for line in first_lines(text)]
    if all(map(is_listed, lines)):
        return False
    if delimiter == " ":
        # A table's columns hold different things, under names of their own.
        names, *rows = (line.split() for line in lines)
        if len(names) < 2 or len(rows) < 2 or any(len(row) != len(names) for row in rows):
            return False
        columns = [set(column) for column in zip(*rows, strict=True)]
        words = set().union(*columns)
        are_apart = len(words) == sum(map(len, columns)) < len(rows) * len(names) and len(rows) > 5
        return words.isdisjoint(names) and (are_apart or headings.sound_like_headings(names))
    cells = [[cell.strip() for cell in line.split(delimiter)] for line in lines]
    if suffix in (".csv", ".tsv") or any(_is_header(row) for row in cells[:5]):
        return True
    has_spaces = any(" " in cell for row in cells for cell in row)
    below_titles = lines[len(cells) // 4 :]
    widths = [len(row) for row in csv.reader(below_titles, delimiter=delimiter)]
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


def _is_header(cells: Sequence[str]) -> bool:
    names = [cell.strip('"') for cell in cells[:50] if cell]
    are_short = len(names) > 1 and all(len(name.split()) <= 2 for name in names)
    return are_short and (
        headings.sound_like_headings(names) or any(each[2:] for each in headings.series(names))
    )


def _from_text(text: str, layout: str, options: Options) -> Found:
    if layout == "lines":
        found = _from_lines(text, options)
    elif layout == "conllu":
        field = options.get("field", "upos")
        note = f"The symbols are the words' {field.upper()} field."
        found = Found(gathered(formats.conllu(text, field)), {"field": field}, [note])
    else:
        found = Found(gathered(_PARSERS[layout](text)))
    return replace(found, options={"layout": layout, **found.options})


def _from_lines(text: str, options: Options) -> Found:
    text, notes = (text, []) if options.get("verbatim") else _symbols_alone(text)
    usual = "," if all(map(is_listed, first_lines(text))) else words_or_characters(text)
    found = split_lines(formats.numbered_lines(text), options.get("split", usual))
    return replace(found, notes=[*found.notes, *notes])


def _symbols_alone(text: str) -> tuple[str, list[str]]:
    """Without comments, labels, or a legend that says what the symbols stand for; and notes on those."""
    legend = _LEGEND.match(text)
    if legend and set(legend["names"].split()).isdisjoint(text[legend.end() :].split()):
        text = "\n" * legend[0].count("\n") + text[legend.end() :]
    bare, notes = delimited.without_labels(uncommented := delimited.without_comments(text))
    return bare, notes if uncommented == text else ["Comment lines are skipped.", *notes]


def _from_table(content: Content, options: Options) -> Reading[Sample]:
    def build(table: Table, settled: Options) -> Reading[Sample]:
        reading = _reading((events if settled["layout"] == "events" else wide)(table, settled), settled)
        return replace(reading, value=replace(reading.value, table=table))

    return read_best(
        content, options, _proposals, build, "None of the columns {} seems to hold symbols. Choose some."
    )


def _proposals(table: Table, options: Options) -> list[Proposal]:
    layout = options.get("layout") or (
        "wide" if "columns" in options else "events" if options.keys() & {"id", "time", "symbol"} else None
    )
    if layout not in (None, *TABLE_LAYOUTS):
        raise InputError(f"This is a table, so its layout is events or wide, not {layout}.")
    blocks = [] if layout == "events" or "columns" in options else list(step_blocks(table))
    steps = {column for block, support in blocks for column in block if support >= SURE}
    found = [] if layout == "events" else list(wide_proposals(table, blocks, options))
    return found if layout == "wide" else [*found, *log_proposals(table, steps, options)]


def _as_sample(found: Found, options: Options) -> Sample:
    lengths, about, rows = found.cells.lengths, found.about, found.rows
    if not len(lengths):
        raise InputError("The file holds no sequences.")
    codes, alphabet = distinct(found.cells.codes, found.cells.texts)
    if "rename" in options or "leave_out" in options:
        number, alphabet = renamed(alphabet, options)
        kept = number[codes] >= 0
        lengths = np.bincount(np.arange(len(lengths)).repeat(lengths)[kept], minlength=len(lengths))
        codes, rows = number[codes][kept], None if rows is None else rows[kept]
    sample = Sample.from_codes(codes, lengths, alphabet, options.get("keep", ()), rows=rows)
    sample = sample.described(ids=about.ids, weights=about.weights, columns=about.columns)
    if about.counts is None:
        return sample
    total = whole_number(int(about.counts.sum()), "The total of the counts", 1)
    check_size(int(about.counts @ lengths.astype(float)), total)
    return sample.take(np.arange(len(lengths)).repeat(about.counts))
