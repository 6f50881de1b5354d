"""One recommended order, how sure it is, and the other ways of ordering beside it."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.rankings.ballots import Ballots, check_rankings
from permlearn_core.permutations.rankings.order.methods import OtherOrders, other_orders, places_by
from permlearn_core.permutations.rankings.order.ranges import (
    chance_of_no_order,
    place_chances,
    shortest_range,
)
from permlearn_core.permutations.rankings.order.strengths import End, Strengths, fit_strengths, telling_end
from permlearn_core.permutations.rankings.series import Rankings, chunks
from permlearn_core.permutations.rankings.words import named, p_in_words, percent
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.sharing import lazy

if TYPE_CHECKING:
    import pandas as pd

LEAST_TRIALS_FOR_ORDER = 3

_LEVEL = 0.05
_EQUAL_WITHIN = 1e-8
_READINGS: dict[End, str] = {
    "top": "from the winner down",
    "bottom": "from last place up",
    "both": "from both ends",
}


@dataclass(frozen=True, eq=False, repr=False)
class Consensus:
    """The recommended order of `rankings`. Every table lists the items in that order.

    `end` says which way the trials were read: from the "top", the "bottom" or "both".
    """

    rankings: Rankings
    end: End
    _ballots: Ballots
    _fits: tuple[Strengths, Strengths]
    _ahead: Floats
    _places: Ints
    _seed: int

    def __repr__(self) -> str:
        return f"<Consensus: {self.spell()}>"

    def spell(self, most: int = 6) -> str:
        """The first items of the order on one line, such as "Juice = Tea > Water"."""
        leading = list(self.place_of.items())[: most + 1]
        names = [*(name for name, _ in leading[:most]), "…"]
        joins = [" = " if before == after else " > " for (_, before), (_, after) in pairwise(leading)]
        return names[0] + "".join(join + name for join, name in zip(joins, names[1:], strict=False))

    @property
    def order(self) -> list[str]:
        """The items' names, best first. Those that tie are in alphabetical order; `tiers` shows them."""
        return [self._ballots.items[item] for item in self._by_place.tolist()]

    @property
    def tiers(self) -> list[list[str]]:
        """The order, with the items that tie in one list."""
        tiers: dict[int, list[str]] = {}
        for name, place in self.place_of.items():
            tiers.setdefault(place, []).append(name)
        return list(tiers.values())

    @property
    def place_of(self) -> dict[str, int]:
        """Each item's place from 1, best first. Tied items share the first of their places."""
        return dict(zip(self.order, (self._places[self._by_place] + 1).tolist(), strict=True))

    @property
    def convergence(self) -> Convergence:
        return max((fit.convergence for fit in self._fits), key=lambda record: record.error)

    @lazy
    def p_value(self) -> float:
        """The chance of differences this large between items that are all alike."""
        return chance_of_no_order(self._ballots)

    @property
    def method(self) -> str:
        """How the order was found, in a sentence."""
        return (
            f"Items are ordered by Plackett-Luce strength, reading each trial {_READINGS[self.end]}, which "
            "fits this data best; those seen little are drawn towards the average."
        )

    @property
    def summary(self) -> str:
        """Who leads and how sure that is, in a sentence or two."""
        first, *rest = self.tiers
        trials = int(self._ballots.counts.sum())
        if not trials:
            return "No trial has two items to compare, so there is no order."
        leads = f"{named(first)} {'comes' if len(first) == 1 else 'tie for'} first"
        if trials < LEAST_TRIALS_FOR_ORDER:
            return f"{leads}, but {'one trial is' if trials == 1 else 'two trials are'} too few to judge by."
        if not rest:
            return "All the items tie: the trials favour none of them."
        if self.p_value > _LEVEL:
            evidence = p_in_words(self.p_value)
            return f"No order stands out from chance ({evidence}). {leads}, but that may be luck."
        chance = float(self._chances[self._by_place[: len(first)], 0].sum())
        words = (
            f"{leads}, ahead of {named(self.order[len(first) :][:2])}. The chance that "
            f"{first[0] if len(first) == 1 else 'one of the leaders'} is truly the best is {percent(chance)}."
        )
        return words if self.convergence.converged else f"{words} The fit {self.convergence}."

    def places(self, level: float = 0.9) -> "pd.DataFrame":
        """By item, the "best" and "worst" place, from 1, of a range that holds its true place that surely."""
        level = number(level, "level", most=1, above_least=True)
        tied = np.bincount(self._places)
        ranges = [
            shortest_range(self._chances[item], place, place + tied[place] - 1, level)
            for item, place in zip(self._by_place, self._places[self._by_place], strict=True)
        ]
        return self._table(np.array(ranges) + 1, ["best", "worst"])

    def to_frame(self) -> "pd.DataFrame":
        """By item: its place, its 90% range, its chance of being best, its strength and its trials."""
        table = self.places(0.9)
        table.insert(0, "place", self._places[self._by_place] + 1)
        table["chance of being best"] = self._chances[self._by_place, 0]
        table["strength"] = _mean_strengths(self.end, *self._fits)[self._by_place].round(6) + 0.0
        table["trials"] = self._ballots.appearances[self._by_place]
        return table

    def head_to_head(self) -> "pd.DataFrame":
        """Of the trials that parted them, the share with the row's item ahead of the column's; else NaN."""
        ahead = self._ahead[np.ix_(self._by_place, self._by_place)]
        return self._table(_shares(ahead, ahead + ahead.T), self.order)

    def place_shares(self) -> "pd.DataFrame":
        """The share of its trials in which each item held each place. A tie's places are shared equally."""
        row_of = {name: row for row, name in enumerate(self.rankings.items)}
        held = self.rankings.occupancy(self.rankings.weights)[[row_of[name] for name in self.order]]
        held = held[:, : self.rankings.field_sizes.max()]
        return self._table(_shares(held, held.sum(axis=1, keepdims=True)), range(1, held.shape[1] + 1))

    def other_orders(self, motif: Motif = "distance", progress: Report | None = None) -> OtherOrders:
        """The places by Kemeny, Borda, plain Plackett-Luce and the best permutation for `motif`."""
        ranked = self._by_place
        known = {
            "Recommended": self._places[ranked],
            "Plackett-Luce": places_by(self._fits[0].values[ranked], _EQUAL_WITHIN),
        }
        ahead = self._ahead[np.ix_(ranked, ranked)]
        with Meter(progress):
            return other_orders(self.rankings, self.order, known, ahead, motif)

    @lazy
    def _by_place(self) -> Ints:
        return np.argsort(self._places, kind="stable")

    @lazy
    def _chances(self) -> Floats:
        ballots, places = self._ballots, self._places
        if not ballots.weights.any():
            return np.full((ballots.n, ballots.n), 1 / ballots.n)
        chances = place_chances(ballots, _signed(self.end, *self._fits), np.random.default_rng(self._seed))
        # Items that tie, having been seen equally often, differ here only by the luck of the draws.
        _, alike, counts = np.unique(places + ballots.n * ballots.appearances, False, True, True)
        for group in np.flatnonzero(counts > 1):
            chances[alike == group] = chances[alike == group].mean(axis=0)
        return chances

    def _table(self, values: Floats | Ints, columns: "list[str] | range") -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(values, pd.Index(self.order, name="item"), columns)


def consensus(rankings: Rankings, *, seed: int = 0, progress: Report | None = None) -> Consensus:
    """Order the items by Plackett-Luce strength s: i beats j with chance 1 / (1 + exp(s[j] - s[i])).

    An item seen more than once never comes above one that was ahead of it in each of its trials, and one seen
    once does not come first. `seed` decides only the draws behind the ranges of places.

    >>> drinks = Rankings.from_positions([[1, 2, 3], [2, 1, 3]], items=["Tea", "Juice", "Water"])
    >>> consensus(drinks)
    <Consensus: Juice = Tea > Water>
    """
    rankings, seed = check_rankings(rankings), check_seed(seed)
    with Meter(progress, 3) as meter:
        ballots = Ballots(rankings)
        top = fit_strengths(ballots, ballots.from_top)
        meter.advance()
        bottom = fit_strengths(ballots, ballots.from_bottom)
        meter.advance()
        end, ahead = telling_end(top.fit - bottom.fit, ballots.weights), ballots.head_to_head()
        meter.advance()
    strengths = _mean_strengths(end, top, bottom)
    places = _places_under(strengths, _must_precede(ballots, ahead, strengths))
    return Consensus(rankings, end, ballots, (top, bottom), ahead, places, seed)


def consensus_of_part(rankings: Rankings, trials: Ints | Bools, seed: int) -> Consensus:
    """The consensus of some trials, among the items that took part in them."""
    part = rankings.take(trials)
    seen = part.took_part.any(axis=0)
    return consensus(part if seen.all() or not seen.any() else part.among(np.flatnonzero(seen)), seed=seed)


def places_by_part(orders: Mapping[str, Consensus]) -> "pd.DataFrame":
    """Items by parts of the trials: the place in each one's order, or NaN if the item took no part in it."""
    import pandas as pd

    return pd.DataFrame({name: order.place_of for name, order in orders.items()}).rename_axis("item")


def _signed(end: End, top: Strengths, bottom: Strengths) -> list[tuple[int, Strengths]]:
    """The fits that count, each with the sign that makes a high value good."""
    return {"top": [(1, top)], "bottom": [(-1, bottom)], "both": [(1, top), (-1, bottom)]}[end]


def _mean_strengths(end: End, top: Strengths, bottom: Strengths) -> Floats:
    return np.asarray(np.mean([sign * fit.values for sign, fit in _signed(end, top, bottom)], axis=0))


def _must_precede(ballots: Ballots, ahead: Floats, strengths: Floats) -> Bools:
    """(n, n): whether the row's item must come above the column's, whatever their strengths."""
    precedes: Bools = (ahead > 0) & (ahead.T == 0)
    took_part = (ballots.stop > ballots.start)[ballots.counts > 0]
    if not took_part.all():
        # Being ahead in only some of an item's trials, or in its only one, may be luck, and can form cycles.
        precedes &= (ballots.appearances > 1) | (ballots.appearances == 1)[:, None]
        attended, (rows, columns) = np.packbits(took_part.T, axis=1), np.nonzero(precedes)
        for run in chunks(len(rows), attended.shape[1]):
            missed = attended[columns[run]] & ~attended[rows[run]]
            precedes[rows[run], columns[run]] = ~missed.any(axis=1)
    proven = np.where(ballots.appearances > 1, strengths, -np.inf)
    if proven.max() > _EQUAL_WITHIN:
        precedes[np.ix_(proven >= proven.max() - _EQUAL_WITHIN, ballots.appearances == 1)] = True
    return precedes


def _places_under(strengths: Floats, precedes: Bools) -> Ints:
    """(n,), from 0: each place goes to the strongest of the items that wait for no other."""
    places = places_by(strengths, _EQUAL_WITHIN)
    by_strength, waiting, awaited_by = places.tolist(), precedes.sum(axis=0), precedes.sum(axis=1)
    free = sorted((by_strength[item], item) for item in np.flatnonzero(waiting == 0).tolist())
    placed = 0
    while free:
        tier, level = [], free[0][0]
        while free and free[0][0] == level:
            tier.append(heapq.heappop(free)[1])
        for item in tier:
            places[item] = placed
            if awaited_by[item]:
                waiting -= precedes[item]
                for freed in np.flatnonzero(precedes[item] & (waiting == 0)).tolist():
                    heapq.heappush(free, (by_strength[freed], freed))
        placed += len(tier)
    return places


def _shares(parts: Floats, wholes: Floats) -> Floats:
    return np.asarray(np.divide(parts, wholes, out=np.full(parts.shape, np.nan), where=wholes > 0))
