"""What every layout of rankings comes down to, and the choices that apply to them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import MOST_CELLS, MOST_ITEMS, check_size
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers.trials import Schedule
from permlearn_core.tables.cells import look_of
from permlearn_core.tables.names import renamed
from permlearn_core.tables.reading import Options, Question, Reading, listed, quoted, skipped

_OFFERED_ITEMS = 100
_LARGE_ELECTION = 300
_ABSENT = {"last": "tie for its last positions", "away": "took no part in it"}


@dataclass(frozen=True, eq=False)
class Entries:
    """Entry k, on `line[k]`, gives `item[k]` the `place[k]` in `ranking[k]`.

    Lower is better, infinity is behind all others, and NaN is no entry. `cut_short` is True if the
    rankings surely list only the best, False if the ballots cannot tell, and None if they may.
    """

    ranking: Ints
    item: Ints
    place: Floats
    line: Ints
    items: Sequence[str]
    schedule: Schedule
    cut_short: bool | None
    notes: Sequence[str] = ()


def assemble(entries: Entries, options: Options) -> Reading[Rankings]:
    """Apply the options that all layouts share, and check the limits before the rankings take memory."""
    entries = _named(entries, options)
    notes, order = [*entries.notes, *entries.schedule.about.notes], entries.schedule.order
    size = int(max(order.max(initial=0), entries.ranking.max(initial=0))) + 1
    placed = ~np.isnan(entries.place)
    order = order[np.bincount(entries.ranking[placed], minlength=size)[order] > 0]
    if not len(order):
        raise InputError("Nothing is ranked: every place is blank.")
    notes += skipped("Trials that rank nothing", len(entries.schedule.order) - len(order))
    if not entries.schedule.timed:
        notes.append("A tally has no time order.")
        if "seed" in options:
            np.random.default_rng(whole_number(options["seed"], "seed")).shuffle(order)
            notes[-1] = f"A tally has no time order, so it is shuffled by seed {options['seed']}."
    order = order[trial_span(options.get("trials"), len(order))]
    showings = np.bincount(order, minlength=size)
    kept = placed & (showings[entries.ranking] > 0)

    appearances = np.bincount(entries.item[kept], showings[entries.ranking[kept]], len(entries.items))
    items = np.flatnonzero(appearances) if options.get("trials") else np.arange(len(entries.items))
    if "most_items" in options and whole_number(options["most_items"], "most_items", 2) < len(items):
        notes.append(f"Only the {options['most_items']:,} most frequent of {len(items):,} items are kept.")
        items = np.sort(np.argsort(-appearances, kind="stable")[: options["most_items"]])
    _check_limits(len(items), len(order))
    column_of = np.full(len(entries.items), -1)
    column_of[items] = np.arange(len(items))
    kept &= column_of[entries.item] >= 0

    row_of = np.cumsum(showings > 0) - 1
    cells = row_of[entries.ranking[kept]] * len(items) + column_of[entries.item[kept]]
    places = np.full((row_of[-1] + 1, len(items)), np.nan)
    np.fmin.at(places.ravel(), cells, np.minimum(entries.place[kept], np.finfo(float).max))
    if repeats := len(cells) - int((~np.isnan(places)).sum()):
        if options.get("repeats") != "best":
            raise _repeat(entries, kept, cells)
        notes.append(f"Where an item is listed again in a trial ({repeats:,} times), its best place counts.")
    names = [entries.items[item] for item in items.tolist()]
    settled = {**entries.schedule.about.options, **options}
    if np.isnan(places).any():
        settled["absent"] = options.get("absent") or _absence(
            places, showings[showings > 0], entries, names, options
        )
        notes.append(f"Items that a trial leaves out {_ABSENT[settled['absent']]}.")

    shown = Rankings.from_positions(places, absent=settled.get("absent", "last"))
    rows, about, labels = row_of[order], entries.schedule.about.take(order), entries.schedule.labels
    rankings = Rankings(
        shown.start[rows],
        shown.stop[rows],
        names,
        None if labels is None else labels[order].tolist(),
        timed=entries.schedule.timed,
        weights=about.weights,
        ids=about.ids,
        columns=about.columns,
    )
    return Reading(rankings, _summary(rankings), settled, notes)


def _named(entries: Entries, options: Options) -> Entries:
    """With the items renamed, left out and, where names were typed row by row, merged with lookalikes."""
    number, items = renamed(entries.items, options)
    if options["layout"] in ("orders", "long") and options.get("lookalikes") != "keep":
        merged = pd.factorize(np.array([look_of(name) for name in items], dtype=object))[0]
        firsts = np.unique(merged, return_index=True)[1].tolist()
        if len(firsts) < len(items) and "lookalikes" not in options:
            other = int(pd.Index(merged).duplicated().argmax())
            raise Question(
                f"Line {entries.line[(number[entries.item] == other).argmax()]} has {quoted(items[other])}, "
                f"which looks like {quoted(items[firsts[merged[other]]])}. Are such names one item?",
                {"One item": {"lookalikes": "merge"}, "Different items": {"lookalikes": "keep"}},
            )
        number, items = np.append(merged, -1)[number], [items[first] for first in firsts]
    item = number[entries.item]
    return replace(
        entries, item=np.maximum(item, 0), place=np.where(item < 0, np.nan, entries.place), items=items
    )


def _absence(places: Floats, counts: Ints, entries: Entries, names: Sequence[str], options: Options) -> str:
    """Left out means last on ballots cut short, or if the order is the same either way. Otherwise, ask."""
    present = ~np.isnan(places)
    sizes, attendance = present.sum(axis=1), counts @ present
    alone = counts[sizes == 1].sum()  # Nobody races alone, but voters do stop at one.
    if entries.cut_short or (entries.cut_short is None and alone >= max(3, counts.sum() / 200)):
        return "last"
    ranked = Rankings.from_positions(places)
    middle = (ranked.start + ranked.stop) / 2
    as_last = counts @ middle
    as_away = (
        counts @ np.where(present, middle / np.maximum(sizes, 1)[:, None], 0) / np.maximum(attendance, 1)
    )
    is_large = counts.sum() >= max(_LARGE_ELECTION, 10 * len(names))
    if entries.cut_short is None and is_large and options["layout"] != "long":
        # In an election the items that are listed most are also listed first.
        variance = len(names) * (len(names) + 1) / 12  # Of the ranks from 1 to n.
        agreement = pd.Series(attendance).rank().cov(pd.Series(as_away).rank()) / variance
        if agreement < -0.5 or (counts.max() > 1 and sizes.min() < sizes.max()):
            return "last"
    order = np.argsort(as_last)
    if attendance.all() and (np.diff(as_last[order]) > 0).all() and (np.diff(as_away[order]) > 1e-9).all():
        return "last"
    raise Question(
        f"Some trials leave items out, such as {quoted(names[int(attendance.argmin())])}. Why?",
        {"They took no part": {"absent": "away"}, "They came after those listed": {"absent": "last"}},
    )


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
    winners = list(compress(rankings.items, (rankings.start[0] == 0) & (rankings.stop[0] > 0)))
    label = "" if rankings.labels[0] == "1" else f" ({rankings.labels[0][:40]})"
    verb = "came first" if len(winners) == 1 else "tied for first"
    return (
        f"{len(rankings):,} rankings of {rankings.n:,} items. In trial 1{label}, {listed(winners, 3)} {verb}."
    )
