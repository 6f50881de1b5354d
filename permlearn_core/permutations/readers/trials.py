"""The trials of a table: in what order they happened, how often, and what else is known of them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.permutations.limits import MOST_TRIALS
from permlearn_core.tables.cells import Codes, Texts
from permlearn_core.tables.headings import means
from permlearn_core.tables.keys import MOST_KEYS, Description, Key, describe, joined
from permlearn_core.tables.reading import Options, listed, skipped
from permlearn_core.tables.table import Table
from permlearn_core.tables.time.order import calendar, order_of, says_when

ROW_ROLES = ("trial", "count", "weight")
"""The options that name columns beside a row's ranking."""

_SAMPLE_ROWS = 500


@dataclass(frozen=True, eq=False)
class Schedule:
    """Trial t shows the ranking `order[t]`. `labels` and `about` have an entry for each ranking."""

    order: Ints
    labels: Texts | None = None
    timed: bool = True
    about: Description = field(default_factory=Description)


def one_per_row(
    table: Table, ranks: Bools, used: Sequence[int], options: Options, rankings: Floats | Codes
) -> Schedule:
    """Only the rows that `ranks` marks hold a ranking. `rankings` tells whether any two are alike."""
    rows = np.flatnonzero(ranks) if ranks.any() else np.arange(len(table))
    few = np.nan_to_num(rankings[rows[:_SAMPLE_ROWS]])
    are_unlike = len(np.unique(few, axis=0)) == len(few)
    variety = (
        math.comb(len(rows), 2) / math.factorial(min(len(used), 20)) if are_unlike and len(used) > 1 else 0
    )
    found = scheduled(Key(table.take(rows), (), np.arange(len(rows))), used, options, variety)
    at = np.minimum(np.searchsorted(rows, np.arange(len(table))), len(rows) - 1)
    notes = [*found.about.notes, *skipped("Rows that rank nothing", len(table) - len(rows))]
    about = replace(found.about.take(at), notes=notes)
    return Schedule(rows[found.order], None if found.labels is None else found.labels[at], found.timed, about)


def scheduled(trials: Key, used: Sequence[int], options: Options, variety: float = 0.0) -> Schedule:
    """Trials follow a column that surely tells the time, or else their own numbers, or else the file."""
    table, rows = trials.table, trials.first_rows
    naming = list(trials.columns) or table.given(options, "trial")
    others = [column for column in range(len(table.names)) if column not in used][: 5 * MOST_KEYS]
    steady = [
        column
        for column in others
        if trials.determines(table.codes[:, column])
        or (table.kinds[column] == "dates" and means(table.names[column], "when"))  # Each row's own stamp.
    ]
    timing = [each for each in steady if says_when(table, each) and _is_in_time(table, each, rows, naming)]
    timing.sort(key=lambda column: (table.kinds[column] != "dates", column not in naming))
    if "trial" in options and not trials.columns:
        times = naming
    else:
        numbered = [
            each for each in naming if _is_in_time(table, each, rows, []) and _counts_trials(trials, each)
        ]
        times = list(dict.fromkeys([*(calendar(table, timing[0], steady) if timing else []), *numbered]))
    order, times = order_of(table, times, rows, np.zeros_like(rows), options)
    dates = [column for column in times if table.kinds[column] in ("dates", "clocks")]
    labelling = dates or naming or times
    about = describe(trials, [*used, *naming, *labelling], options, variety)
    notes = [f"Trials follow the order of {listed(table.named(times)) or 'the file'}."]
    notes += skipped("Trials with no time", len(rows) - len(order))
    if about.counts is not None:
        whole_number(int(about.counts.sum()), "The total of the counts", 1, MOST_TRIALS)
        order, notes = np.repeat(order, about.counts[order]), notes if times else []
    settled = {"trial": table.named(times), **about.options} if times and not naming else about.options
    about = replace(about, notes=[*notes, *about.notes], options=settled)
    labels = joined(table, labelling, rows) if labelling else None
    return Schedule(order, labels, bool(times) or about.counts is None, about)


def _is_in_time(table: Table, column: int, rows: Ints, naming: Sequence[int]) -> bool:
    """Whether most cells can be put in order. A bare clock says less than a trial's own name does."""
    kind, cells = table.kinds[column], table.codes[rows, column]
    if kind == "dates" or kind == "empty" or (kind == "clocks" and naming and column not in naming):
        return kind == "dates" and 2 * int(np.count_nonzero(cells)) > len(cells)
    few = slice(None, None, len(rows) // _SAMPLE_ROWS + 1)
    moments = table.take(rows[few]).moments(column)
    return moments is not None and not np.isnan(moments[cells[few] > 0]).any()


def _counts_trials(trials: Key, column: int) -> bool:
    """Ids that skip about are no order, where the file has one of its own."""
    table = trials.table
    numbers = np.unique(
        table.lexicon.values(table.codes[trials.first_rows[:_SAMPLE_ROWS], column], labels=True)
    )
    return trials.runs > trials.count or says_when(table, column) or bool((np.diff(numbers) == 1).all())
