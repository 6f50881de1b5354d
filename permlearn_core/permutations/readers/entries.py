"""What every layout of rankings comes down to, and the choices that apply to them all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_CELLS, MOST_ITEMS, check_size
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.tables.reading import Question, Reading, listed, quoted

_OFFERED_ITEMS = 100


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry k, on `line[k]`, gives `item[k]` the `place[k]` in `ranking[k]`. Lower is better; NaN is none.

    Trial t shows the ranking `schedule[t]`. `labels` names the rankings.
    """

    ranking: Ints
    item: Ints
    place: Floats
    line: Ints
    items: Sequence[str]
    schedule: Ints
    labels: Sequence[str] | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()


def assemble(entries: Entries, options: Mapping[str, Any]) -> Reading[Rankings]:
    """Apply `trials`, `most_items` and `repeats`, and check the limits before the rankings take memory."""
    notes = list(entries.notes)
    size = int(max(entries.schedule.max(initial=0), entries.ranking.max(initial=0))) + 1
    placed = ~np.isnan(entries.place)
    schedule = entries.schedule[np.bincount(entries.ranking[placed], minlength=size)[entries.schedule] > 0]
    if not len(schedule):
        raise InputError("The file ranks nothing: every place is blank.")
    if empty := len(entries.schedule) - len(schedule):
        notes.append(f"Trials that rank nothing were skipped: {empty:,}.")
    schedule = schedule[trial_span(options.get("trials"), len(schedule))]
    showings = np.bincount(schedule, minlength=size)
    kept = placed & (showings[entries.ranking] > 0)

    appearances = np.bincount(entries.item[kept], showings[entries.ranking[kept]], len(entries.items))
    items = np.flatnonzero(appearances) if options.get("trials") else np.arange(len(entries.items))
    if "most_items" in options and whole_number(options["most_items"], "most_items", 2) < len(items):
        notes.append(f"Only the {options['most_items']:,} most frequent of {len(items):,} items are kept.")
        items = np.sort(np.argsort(-appearances, kind="stable")[: options["most_items"]])
    _check_limits(len(items), len(schedule))
    column_of = np.full(len(entries.items), -1)
    column_of[items] = np.arange(len(items))
    kept &= column_of[entries.item] >= 0

    row_of = np.cumsum(showings > 0) - 1
    cells = row_of[entries.ranking[kept]] * len(items) + column_of[entries.item[kept]]
    places = np.full((row_of[-1] + 1, len(items)), np.nan)
    np.fmin.at(places.ravel(), cells, entries.place[kept])
    if repeats := len(cells) - int((~np.isnan(places)).sum()):
        if options.get("repeats") != "best":
            raise _repeat(entries, kept, cells)
        notes.append(f"Where an item is listed again in a trial ({repeats:,} times), its best place counts.")
    if np.isnan(places).any():
        notes.append("Items that a trial leaves out tie for its last positions.")

    shown = Rankings.from_positions(places)
    rows, names = row_of[schedule], [entries.items[item] for item in items.tolist()]
    labels = None if entries.labels is None else [entries.labels[ranking] for ranking in schedule.tolist()]
    rankings = Rankings(shown.start[rows], shown.stop[rows], names, labels)
    return Reading(rankings, _summary(rankings), {**entries.options, **options}, notes)


def trial_span(span: object, trials: int) -> slice:
    """The option `trials`: the first and the last to keep, counted from 1."""
    if span is None:
        return slice(None)
    if not isinstance(span, tuple | list) or len(span) != 2:
        raise InputError("trials must be a pair: the first and the last trial to keep, counted from 1.")
    first = whole_number(span[0], "The first trial", 1, trials)
    return slice(first - 1, whole_number(span[1], "The last trial", first))


def _check_limits(items: int, trials: int) -> None:
    if items < 2:
        raise InputError("Only one item was found, and a ranking needs two. Check the separator and layout.")
    most = min(MOST_ITEMS, int((MOST_CELLS / trials) ** 0.5))
    if items > most:
        offer = min(most, _OFFERED_ITEMS)
        raise Question(
            f"{trials:,} trials may hold at most {most:,} items, and these hold {items:,}.",
            {f"Keep the {offer} most frequent items": {"most_items": offer}},
        )
    check_size(items, trials)


def _repeat(entries: Entries, kept: Bools, cells: Ints) -> Question:
    again = int(pd.Index(cells).duplicated().argmax())
    first, second = np.flatnonzero(kept)[[int((cells == cells[again]).argmax()), again]]
    name, lines = quoted(entries.items[entries.item[first]]), entries.line[[first, second]]
    where = f"Line {lines[0]} lists" if lines[0] == lines[1] else f"Lines {lines[0]} and {lines[1]} list"
    return Question(
        f"{where} {name} twice in one trial. Correct the file, or keep the item's best place.",
        {"Keep its best place": {"repeats": "best"}},
    )


def _summary(rankings: Rankings) -> str:
    winners = [rankings.items[item] for item in np.flatnonzero(rankings.start[0] == 0).tolist()]
    label = "" if rankings.labels[0] == "1" else f" ({rankings.labels[0][:40]})"
    verb = "came first" if len(winners) == 1 else "tied for first"
    return (
        f"{len(rankings):,} rankings of {rankings.n:,} items. In trial 1{label}, {listed(winners, 3)} {verb}."
    )
