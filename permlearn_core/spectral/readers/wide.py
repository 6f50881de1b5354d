"""Tables with a row for each sequence: a column for each step, or the whole sequence in one cell."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from permlearn_core.spectral.readers.found import MARKS, Found, split_lines, symbols_in, words_or_characters
from permlearn_core.tables.cells import Ragged, plain_arrows
from permlearn_core.tables.headings import hints, is_series
from permlearn_core.tables.keys import MOST_KEYS, Key, describe
from permlearn_core.tables.reading import SURE, Options, Proposal, Question, quoted, weighed
from permlearn_core.tables.steps import filled, span, step_cells
from permlearn_core.tables.table import Table

_SAMPLE_ROWS = 200


def wide_proposals(
    table: Table, blocks: Sequence[tuple[list[int], float]], options: Options
) -> Iterator[Proposal]:
    blocks = [(table.columns(options["columns"]), SURE)] if "columns" in options else blocks
    for columns, support in blocks:
        names, codes = table.named(columns), table.codes[:_SAMPLE_ROWS, columns]
        is_binary = len(np.unique(codes[codes > 0])) <= 2
        evidence = [
            (support, True),
            # Of several blocks, the longest is the likeliest.
            (-3 * (1 - len(columns) / max(len(block) for block, _ in blocks)), True),
            (3, not table.has_header and np.ptp(table.widths[:_SAMPLE_ROWS])),
            (-1, is_binary),
        ]
        # Any survey has numbers, or answers of yes or no, side by side. Only their headings make them steps.
        is_text, is_sure = (
            table.kinds[columns[0]] == "text",
            max(best for block, best in blocks if {*block} & {*columns}) >= SURE - 1,
        )
        are_steps = (is_sure or not is_text) if is_series(names) else is_sure and not is_binary
        support = weighed(evidence) if are_steps or not table.has_header else min(weighed(evidence), 4.5)
        label = f"{len(table):,} sequences, a row each, in {span(table, columns)}"
        yield Proposal({"layout": "wide", "columns": names}, label, support, filled(table, names))
    for column in [] if "columns" in options else table.of_kind("text", "numbers")[:MOST_KEYS]:
        name = table.names[column]
        label = f"{len(table):,} sequences, a row each, within {quoted(name)}"
        support = weighed([(4, hints(name, "path")), (6, len(table.names) == 1)])
        if support := support + _as_whole_sequences(table, column):
            yield Proposal({"layout": "wide", "columns": [name]}, label, support)


def _as_whole_sequences(table: Table, column: int) -> float:
    """A few symbols are joined in many ways, where names of several words repeat whole."""
    cells = sorted({text[:2000] for text in table.texts[table.codes[:_SAMPLE_ROWS, column]] if text})
    if not cells or table.kinds[column] != "text":
        return 0.0
    split = _split_of(cells)
    lists = [symbols_in(text, split) for text in cells]
    symbols = [symbol for parts in lists for symbol in parts]
    recur = len(symbols) >= 1.5 * len(set(symbols))
    if split == "characters":
        return 9.0 if recur and all(re.fullmatch(r"[A-Z*-]{5,}", text) for text in cells) else 0.0
    moves = len({pair for parts in lists for pair in enumerate(parts)}) >= 1.3 * len(set(symbols))
    return weighed([(2, recur), (7, moves), (2, split in (">", "|", ";"))])


def _split_of(cells: Sequence[str]) -> str:
    """The mark that joins the symbols in most cells, as in "home > cart"; a hyphen only among no spaces."""
    cells = [plain_arrows(cell) for cell in cells[: 10 * _SAMPLE_ROWS]]
    plain = words_or_characters("\n".join(cells))
    marks = [mark for mark in MARKS if mark != "-" or plain != "words" or " - " in "".join(cells)]
    shares = {mark: sum(mark in cell for cell in cells) / max(len(cells), 1) for mark in marks}
    return next((mark for mark in marks if shares[mark] > (0.25 if mark == ">" else 0.5)), plain)


def wide(table: Table, options: Options) -> Found:
    columns = table.columns(options["columns"])
    rows, codes = step_cells(table, columns, options)
    filled = np.flatnonzero(codes)
    gaps = (np.diff(filled) > 1) & (np.diff(rows[filled]) == 0)
    if gaps.any() and "gaps" not in options:
        at = filled[gaps.argmax()] + 1
        place = min(at - np.searchsorted(rows, rows[at]), len(columns) - 1)
        raise Question(
            f"{table.cell(rows[at], columns[place])} in the middle of a sequence. Fill or skip such gaps.",
            {"Skip the gaps": {"gaps": "skip"}},
        )
    lengths = np.bincount(rows[filled], minlength=len(table))
    table = table.take(lengths > 0) if lengths.any() else table
    found = Found(Ragged(table.texts, codes[filled], lengths[lengths > 0], table.lines))
    if len(columns) == 1:
        cells = table.texts[found.cells.codes].tolist()
        split = options.get("split") or _split_of(cells)
        found = split_lines(zip(table.lines.tolist(), cells, strict=False), split)
    few = table.codes[:_SAMPLE_ROWS, columns]
    are_unlike = len({row.tobytes() for row in few}) == len(few)
    variety = (np.inf if len(table.names) == 2 else 1.0) if are_unlike else 0.0
    about = describe(Key(table, (), np.arange(len(table))), columns, options, variety)
    return replace(found, about=about, rows=np.flatnonzero(lengths).repeat(found.cells.lengths))
