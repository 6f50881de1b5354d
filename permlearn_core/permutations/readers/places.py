"""Telling places from other numbers, and turning either into results."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Texts, folded
from permlearn_core.tables.reading import Options, Question
from permlearn_core.tables.table import WORD, Table, several

LIKE_PLACES = 0.55
"""The least fit at which numbers count as places."""

_SHARED_PLACE = re.compile(r"(?:T-?|=|#|P)\d+|\d+(?:[=T°ºª]| ?[-–(=:.] ?\D+)")
HIGH_MARKS = (99, 999, 9999)


def tiers(values: Floats, trial: Ints) -> tuple[Floats, Floats, Floats]:
    """Of each value within its trial: the first and the last place that it shares, and its tier, from 1."""
    order = np.lexsort((values, trial))
    index, ordered = np.arange(len(order)), values[order]
    starts_trial = np.diff(trial[order], prepend=-1) != 0
    starts_tier = starts_trial | (ordered != np.roll(ordered, 1))
    start, tier = np.maximum.accumulate(index * starts_trial), starts_tier.cumsum()
    first = np.maximum.accumulate(index * starts_tier) - start + 1
    found = np.empty((3, len(order)))
    found[:, order] = first, first + np.bincount(tier)[tier] - 1, tier - tier[start] + 1
    return found[0], found[1], found[2]


def fits(values: Floats, trial: Ints) -> Floats:
    """How well each trial's numbers run from 1: 1 with no ties, less by a looser convention, NaN if none."""
    count, known = int(trial.max(initial=0)) + 1, np.isfinite(values)
    values, trial = values[known], trial[known]
    first, last, tier = tiers(values, trial)
    size, levels = (
        np.bincount(trial, minlength=count),
        np.bincount(trial, 1 / (last - first + 1), count).round(),
    )

    def always(holds: Bools) -> Bools:
        return np.asarray(np.bincount(trial, ~holds, count) == 0)

    is_exact = always(values == first) | always(values == (first + last) / 2) | always(values == last)
    has_gaps = always((values >= first) & (values % 1 == 0) & (values <= first * 1.5 + 0.5) & (first == last))
    ways = [size == 0, is_exact & (levels == size), is_exact & (levels > 1), has_gaps, always(values == tier)]
    return np.select(ways, [np.nan, 1.0, 0.9, 0.6, np.where(3 * levels >= 2 * size, 0.6, 0.3)])


def as_places(values: Floats, trial: Ints, options: Options) -> tuple[float, list[dict[str, Any]]]:
    """How well the values fit as places, and the choices of `unranked` under which they do.

    0, -99 or 999 can stand for no place, and places can be counted from 0.
    """

    def fit(places: Floats) -> float:
        return float(np.nanmean(fits(places, trial))) if np.isfinite(places).any() else 0.0

    is_high = np.isin(values, HIGH_MARKS)
    is_code = (values <= 0) | (is_high & (values > np.nanmax(values[~is_high], initial=0) + 1))
    codes = np.unique(values[is_code])
    if not 0 < len(codes) <= 3 or (codes % 1).any() or codes[0] < -9999 or options.get("better") == "higher":
        return fit(values), [{}]
    coded, from_zero = fit(np.where(is_code, np.nan, values)), fit(values + 1) if codes[0] == 0 else 0.0
    marks = {"unranked": codes.astype(int).tolist()}
    if from_zero < max(coded - 0.1, LIKE_PLACES):
        return coded, [marks]
    return from_zero, [{"unranked": []}, *([] if "better" in options else [marks])]


def directions(lower_lead: float) -> Iterator[tuple[dict[str, Any], float]]:
    """Both, each with what it loses in support if "lower" leads "higher" by so much."""
    yield {"better": "lower"}, min(lower_lead, 0)
    yield {"better": "higher"}, min(-lower_lead, 0)


def in_words(options: Options) -> str:
    marks = " and ".join(map(str, several(options.get("unranked", []))))
    return f"{options['better']} is better" + (f", {marks} is unranked" if marks else "")


def glance(table: Table, columns: Sequence[int], rows: slice | Ints = slice(None)) -> Floats:
    """As `Table.glance`, with labels such as "Choice 2" and shared places such as "T2" as their numbers."""
    codes = table.codes[rows][:, list(columns)]
    values = table.lexicon.values(codes, labels=True)
    is_stray = (table.lexicon.kinds(codes) == WORD) & (np.array(table.kinds)[list(columns)] != "text")
    shared = [code for code in set(codes[is_stray].tolist()) if _SHARED_PLACE.fullmatch(table.texts[code])]
    return np.where(is_stray & ~np.isin(codes, shared), np.nan, values)


def is_marked(texts: Texts, codes: Codes, marks: object) -> Bools:
    """Where the cells are among the marks, as the option `unranked` lists them."""
    wanted = {folded(str(mark)) for mark in several(marks)}
    used = np.flatnonzero(np.bincount(codes.ravel())).tolist() if wanted else []
    return np.isin(codes, [code for code in used if folded(texts[code]).removesuffix(".0") in wanted])


def results(table: Table, columns: Sequence[int], trial: Ints, options: Options) -> Floats:
    """(rows, columns), lower being better: NaN where blank, and infinite where marked as unranked.

    A word such as DNF marks that if the places beside it are all there. `trial` is that of each cell.
    """
    values, words = table.numbers_and_words(columns)
    unranked = is_marked(table.texts, table.codes[:, columns], options.get("unranked", []))
    if (rows := np.flatnonzero(words.any(axis=1))).size:
        values[rows] = np.where(words[rows], glance(table, columns, rows), values[rows])
    values[unranked] = np.nan
    words &= np.isnan(values) & ~unranked
    if words.any() and np.isnan(values).all():
        row, place = first_cell(words).index
        raise InputError(
            f"{table.cell(row, columns[place])}, but words have no order. Write ranks as numbers."
        )
    if words.any() and "words" not in options:
        fit = np.nan_to_num(fits(values.ravel(), trial.ravel()), nan=1) * (options["better"] == "lower")
        is_sound = (fit >= 0.9)[trial]
        codes = table.codes[:, columns]
        if (odd := words & ~is_sound & ~np.isin(codes, codes[words & is_sound])).any():
            row, place = first_cell(odd).index
            raise Question(
                f"{table.cell(row, columns[place])}, which is not a finite number. Correct or clear it.",
                {"Count such cells as unranked": {"words": "unranked"}},
            )
    return np.where(words | unranked, np.inf, values if options["better"] == "lower" else -values)
