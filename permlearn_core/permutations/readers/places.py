"""Telling places from other numbers, and turning either into results."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.tables.cells import Codes, Texts, folded
from permlearn_core.tables.reading import Options, Question
from permlearn_core.tables.table import WORD, Table, several

LOWER: Options = {"better": "lower"}
HIGHER: Options = {"better": "higher"}
HIGH_MARKS = (99, 999, 9999)

_SHARED_PLACE = re.compile(r"(?:T-?|=|#|P)\d+|\d+(?:[=T°ºª]| ?[-–(=:.] ?\D+)")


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


class PlaceFit(NamedTuple):
    """By how many `nats` some numbers beat chance as places, and their `flaws`: ties and, worse, gaps.

    `ways` has the options under which they are places, the likeliest first.
    """

    nats: float
    flaws: float
    ways: Sequence[Options] = (LOWER,)


def fits(values: Floats, trial: Ints) -> tuple[Floats, Floats]:
    """The nats and the flaws of each trial. Its k numbers run from 1 by chance once in about e^(0.9 k)."""
    count, known = int(trial.max(initial=0)) + 1, np.isfinite(values)
    values, trial = values[known], trial[known]
    first, last, tier = tiers(values, trial)
    size, levels = np.bincount(trial, None, count), np.bincount(trial, 1 / (last - first + 1), count).round()

    def always(holds: Bools) -> Bools:
        return np.asarray(np.bincount(trial, ~holds, count) == 0)

    is_exact = always(values == first) | always(values == (first + last) / 2) | always(values == last)
    is_near = always((values >= tier) & (values <= first * 1.5 + 0.5) & (values % 1 == 0))
    most = 0.9 * np.maximum(levels - 1, 0)
    ways = [is_exact & (levels == size), is_exact & (levels > 1), is_near & (3 * levels >= 2 * size)]
    nats = np.select(ways, [most, most - 0.7, most / 3 - 0.8], -2 - size / 4)
    return nats, np.select([*ways[:2], always(values == tier)], [0, 0.7, 1], 3)


def as_places(values: Floats, trial: Ints, options: Options) -> PlaceFit:
    """0, -99 or 999 can stand for no place. Zeros can also be first places, or the least of some points."""

    def fit(places: Floats) -> PlaceFit:
        nats, flaws = fits(places, trial)
        return PlaceFit(float(nats.sum()), float(flaws.sum()))

    if not (values <= 2).any():
        return PlaceFit(-np.inf, np.inf)
    is_high = np.isin(values, HIGH_MARKS)
    is_code = (values <= 0) | (is_high & (values > np.nanmax(values[~is_high], initial=0) + 1))
    codes = np.unique(values[is_code]).tolist()
    are_marks = 0 < len(codes) <= 3 and not any(code % 1 or code < -9999 for code in codes)
    if not are_marks or options.get("better") == "higher":
        return fit(values)
    best, ways = fit(np.where(is_code, np.nan, values)), [{**LOWER, "unranked": list(map(int, codes))}]
    if codes == [0] and (from_zero := fit(values + 1)).nats > max(best.nats, 0):
        best, ways = from_zero, [{**LOWER, "unranked": []}, *([] if "better" in options else ways)]
    may_be_points = codes == [0] and len(set(trial[values == np.nanmax(values)])) > trial.max()
    return best._replace(ways=[*ways, HIGHER] if may_be_points else ways)


def by_row(values: Floats, options: Options) -> PlaceFit:
    """`as_places`, where each row is a trial. Small numbers can half fit, but do so as well when shuffled."""
    rows, columns = np.indices(values.shape)
    fit = as_places(values.ravel(), rows.ravel(), options)
    if fit.nats > 0 and fit.flaws > max(len(values) / 5, 3):
        shuffled = as_places(values[(rows + columns) % len(values), columns].ravel(), rows.ravel(), options)
        return fit if fit.flaws < 0.6 * shuffled.flaws else fit._replace(nats=0.0)
    return fit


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
        is_sound = (fits(values.ravel(), trial.ravel())[0] >= 0)[trial] & (options["better"] == "lower")
        codes = table.codes[:, columns]
        if (odd := words & ~is_sound & ~np.isin(codes, codes[words & is_sound])).any():
            row, place = first_cell(odd).index
            raise Question(
                f"{table.cell(row, columns[place])}, which is not a finite number. Correct or clear it.",
                {"Count such cells as unranked": {"words": "unranked"}},
            )
    return np.where(words | unranked, np.inf, values if options["better"] == "lower" else -values)
