"""The sequences of an event log, once its id, time and symbol are known."""

from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.readers.found import Found
from permlearn_core.spectral.sample import MOST_SYMBOLS, check_size
from permlearn_core.tables.cells import Ragged
from permlearn_core.tables.keys import Key, complete_rows, describe, filled_down
from permlearn_core.tables.reading import Options, Question, listed, skipped
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import order_of


def events(whole: Table, options: Options) -> Found:
    """Sequences come in the order in which their ids first appear."""
    whole = filled_down(whole)
    ids, times = whole.columns(options["id"], 0), whole.columns(options["time"], 0)
    symbol, until = whole.column(options["symbol"]), whole.columns(options.get("until", []), 0)[:1]
    rows = complete_rows(whole, [*ids, symbol], options)
    table = whole if len(rows) == len(whole) else whole.take(rows)
    key = Key.of(table, ids)
    order, used = order_of(table, times, np.arange(len(table)), key.of_row, options, is_log=True)
    if times and not used:
        raise Question(
            f"{table.cell(0, times[0])}, which is neither a date nor a number. "
            "Choose another column for the time, or keep the order of the rows.",
            {"Keep the file's order": {"time": []}},
        )
    notes = [f"Events follow the order of {listed(table.named(used)) or 'the file'}."]
    notes += skipped("Rows with blanks", len(whole) - len(order))
    if until:
        order = order.repeat(_spell_lengths(table.take(order), [*times[:1], *until], key.of_row[order]))
    lengths = np.bincount(key.of_row[order], minlength=key.count)
    cells = Ragged(table.texts, table.codes[order, symbol], lengths, table.lines[key.first_rows])
    about = describe(key, [*ids, *times, *until, symbol], options)
    return Found(cells, {}, notes, about, rows[order])


def _spell_lengths(table: Table, columns: Sequence[int], sequence: Ints) -> Ints:
    """A spell includes its end, unless the next one begins there."""
    if len(columns) < 2:
        raise InputError("until needs a time as well: the column of each spell's first step.")
    begin, end = table.numbers(columns).T
    if (faulty := ~((end >= begin) & (end - begin <= MOST_SYMBOLS) & ((end - begin) % 1 == 0))).any():
        raise InputError(
            f"{table.cell(int(faulty.argmax()), columns[1])}, but a spell lasts a whole number of steps."
        )
    gaps = (begin[1:] - end[:-1])[np.diff(sequence) == 0]
    lengths: Ints = (end - begin).astype(np.intp) + int(2 * (gaps == 0).sum() <= len(gaps))
    check_size(int(lengths.sum()), 1)
    return lengths
