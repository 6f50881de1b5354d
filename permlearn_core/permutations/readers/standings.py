"""Which column of a results table is the result, once its rows are grouped into trials.

Places run from 1 in every trial. So do lanes and starting orders, but a time or a score agrees only with the
places, and only by those do some items do well again and again.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.readers import places
from permlearn_core.tables.headings import hints, means
from permlearn_core.tables.keys import Key, row_numbers
from permlearn_core.tables.reading import Options, certainty, weighed


class Standings:
    """The `numbers` of some columns in some `rows`, and the nats of those that are `placed`."""

    def __init__(self, key: Key, rows: Ints, columns: Sequence[int], options: Options) -> None:
        self.key, self.rows, self.trial, self.options = key, rows, key.of_row[rows], options
        self.names, self.kinds, self.numbers = key.table.names, key.table.kinds, dict[int, Floats]()
        columns = [column for column in columns if column not in key.columns]
        for column, values in zip(columns, places.glance(key.table, columns, rows).T, strict=True):
            if "value" in options or (np.isfinite(values).mean() > 0.3 and self._steps(values, values).any()):
                self.numbers[column] = values
        self.fits = {each: places.as_places(self.numbers[each], self.trial, options) for each in self.numbers}
        fitting = {each: fit.nats for each, fit in self.fits.items() if fit.nats > 0}
        # Places that only count the rows may as well be their numbers.
        fitting |= {each: min(3, nats) for each, nats in fitting.items() if row_numbers(key.table, each)}
        self.placed = {each: nats for each, nats in fitting.items() if not self._is_score(each)}

    def share(self, column: int) -> float:
        """The nats of its places for each row, to compare with those of other rows."""
        return self.placed.get(column, 0) / len(self.rows)

    def results(self, naming: set[int]) -> Iterator[tuple[int, Options, float]]:
        """Each column that could be the result, a way to take it, and its support. `naming` are the items."""
        vouched = {each: 3.5 * self._is_place(each) for each in self.placed}
        agreeing = {pair: self._agreement(*pair) for pair in product(self.placed, self.numbers)}
        for column in self.placed:
            vouched[column] += min(3, max(0, *(agreeing[column, other] for other in self.numbers)) / 2)
        # Numbers from 1 that nothing vouches for may be lanes, and a measurement beside them the result.
        lanes = [] if any(vouched.values()) else [self.placed[each] for each in self.placed.keys() - naming]
        for column, values in self.numbers.items():
            if any(agreeing[each, column] >= 0 for each in self.placed):
                continue
            steps, ways = self._steps(np.arange(len(values), dtype=float), values), self.fits[column].ways
            listing = np.sign(steps.sum()) if 2 < np.abs(steps).sum() == abs(steps.sum()) else 0
            name, is_place, is_score = self.names[column], self._is_place(column), self._is_score(column)
            support = weighed([(-4.5, hints(name, "draw")), (0.5, means(name, "place"))])
            if column in self.placed:
                support += certainty(self.placed[column]) + 1 + vouched[column] + min(0.4, 1.7 * listing)
                # That one entrant in each of many trials has no place is less likely than counting from 0.
                less = min(3, self.key.count / 3)
                yield from ((column, way, support - less * (way != ways[0])) for way in ways)
            elif self.kinds[column] != "text" or "value" in self.options:
                is_clock, gaps = self.kinds[column] == "clocks", np.diff(np.unique(values))
                is_telling = is_place or is_score or is_clock or means(name, "when")
                # Ages and teams vary less than measurements, and row numbers only by 1.
                is_measured = len(gaps) >= np.bincount(self.trial).max() and (gaps != 1).any()
                support += max(3 + 3.5 * is_telling, certainty(max(lanes, default=0)) * is_measured)
                lower_lead = 2.5 * (is_place - is_score) + 1.5 * listing + (is_clock or means(name, "when"))
                yield column, ways[0] if is_place else places.LOWER, support + min(lower_lead, 0)
                yield column, places.HIGHER, support - max(lower_lead, 0)

    def order(self, column: int, way: Options) -> Floats:
        """Each row's place in its trial."""
        values = self.numbers[column] * (1 if self.options.get("better", way["better"]) == "lower" else -1)
        is_unplaced = np.isnan(values) | np.isin(self.numbers[column], way.get("unranked", []))
        return places.tiers(np.where(is_unplaced, np.inf, values), self.trial)[0]

    def form(self, column: int, order: Floats, item: Key) -> float:
        """Support if some items do well again and again; less than none if no item's number ever changes."""
        items, trial = pd.factorize(item.of_row[self.rows])[0], self.trial
        size, seen = np.bincount(trial)[trial], np.bincount(items)
        if trial.max() == 0 or seen.max() == 1:
            return 0.0
        if len(pd.unique(items + 1j * np.nan_to_num(self.numbers[column]))) == len(seen):
            return -3.2 if column in self.placed else -5.0
        centred = (order - np.bincount(trial, order)[trial] / size) / size
        spread = (np.bincount(items, centred) ** 2 / seen).sum() / (centred.var() or 1)
        deviations = (spread - len(seen)) / np.sqrt(2 * len(seen))
        return float(np.clip((deviations - 1) / 3, 0, 1)) * (1.5 if column in self.placed else 3.5)

    def _agreement(self, column: int, other: int) -> int:
        """Over how many steps `other` bears out the places, or -1 if it gives an order of its own."""
        own, values = self.numbers[column], self.numbers[other]
        steps = self._steps(np.where(own > 0, own, np.nan), values)
        rising, falling = int((steps > 0).sum()), int((steps < 0).sum())
        is_backwards = self._is_score(other) if rising > falling else self.kinds[other] == "clocks"
        if other in self.placed:  # Of two that agree, the fuller is the result.
            is_backwards = falling > rising or self.placed[other] >= self.placed[column]
        if is_backwards or hints(self.names[column], "draw") or 20 * min(rising, falling) > len(steps) - 3:
            return -1
        numbers_the_rows = (np.diff(values) > 0).all() or (np.diff(values) < 0).all()
        return (
            0
            if numbers_the_rows or (other in self.placed and not self._is_place(other))
            else rising + falling
        )

    def _steps(self, by: Floats, values: Floats) -> Floats:
        """1 for each rise and -1 for each fall of the values within a trial, in the order of `by`."""
        known = np.flatnonzero(np.isfinite(by) & np.isfinite(values))
        order = known[np.lexsort((by[known], self.trial[known]))]
        is_step = (np.diff(self.trial[order]) == 0) & (np.diff(by[order]) > 0)
        steps = np.sign(np.diff(values[order]))[is_step]
        return np.asarray(steps[steps != 0])

    def _is_place(self, column: int) -> bool:
        return hints(self.names[column], "place") and not hints(self.names[column], "draw")

    def _is_score(self, column: int) -> bool:
        return hints(self.names[column], "score") and not hints(self.names[column], "loss")
