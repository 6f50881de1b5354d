"""What the next trial will bring, and how such forecasts have fared."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.ballots import check_rankings
from permlearn_core.permutations.rankings.forecasts.record import TrackRecord
from permlearn_core.permutations.rankings.order.ranges import place_frequencies
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.rankings.words import named, percent
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.sharing import read_only

if TYPE_CHECKING:
    import pandas as pd

LEAST_TRIALS_FOR_FORECASTS = 5

_MOST_DRAWS, _MOST_DRAWN_CELLS = 100_000, 2 * 10**6
_NORMAL_LUCK = 1.2
"""The standard deviation at which two items' normal luck is nearest to logistic odds."""
_LEAST_Z = 2.0


class Forecast:
    """`expected_places` (T, n) has each entrant's expected place from 1, from earlier trials only.

    It is NaN where an item took no part. Trials with no time order are forecast in a random order.
    """

    def __init__(self, rankings: Rankings, record: TrackRecord, seed: int) -> None:
        self.rankings, self._record, self._seed = rankings, record, seed
        self.expected_places = read_only(record.expected_places)

    def __repr__(self) -> str:
        return f"<Forecast: {self.error:.1%} of pairs wrong; same as last time, {self.stale_error:.1%}>"

    @property
    def error(self) -> float:
        """The share of pairs that finished the other way round from their forecast."""
        return self._share(self._record.wrong)

    @property
    def stale_error(self) -> float:
        """The same for "same as last time", which expects each item to repeat its latest result."""
        return self._share(self._record.stale)

    @property
    def entrants(self) -> list[str]:
        """Those expected next: the items of the latest trial or, with no time order, all that were seen."""
        rankings = self.rankings
        rows = np.flatnonzero(rankings.field_sizes > 1)[-1:] if rankings.timed else slice(None)
        present = np.flatnonzero((rankings.stop[rows] > rankings.start[rows]).any(axis=0))
        return self._names(self._field([rankings.items[item] for item in present] or rankings.items))

    @property
    def can_be_judged(self) -> bool:
        return bool(np.count_nonzero(self._record.pairs) >= LEAST_TRIALS_FOR_FORECASTS)

    @property
    def has_skill(self) -> bool:
        """Whether the forecasts have beaten a coin by more than chance, over enough trials to tell."""
        gains = self.rankings.weights * (self._record.pairs / 2 - self._record.wrong)
        return bool(gains.sum() > _LEAST_Z * np.sqrt(gains @ gains))

    @property
    def summary(self) -> str:
        if not self.can_be_judged:
            return f"It takes at least {LEAST_TRIALS_FOR_FORECASTS} trials to judge a forecast."
        record = f"got {percent(self.error)} of pairs wrong"
        if not self.has_skill:
            return f"No favourite for the next trial: earlier forecasts {record}, as a coin might have."
        wins = self.next()[1]
        favourites = wins.index[wins == wins.iloc[0]].tolist()
        verb = "is" if len(favourites) == 1 else "are each"
        return (
            f"{named(favourites)} {verb} likeliest to win the next trial ({percent(wins.iloc[0])}). Earlier "
            f"forecasts {record}, against {percent(self.stale_error)} for “same as last time”."
        )

    def next(self, items: Iterable[str] | None = None) -> "pd.DataFrame":
        """Items by places from 1: the chances in a trial of just these items. Rows and columns sum to 1.

        The rows are in the order of `items`, or else are `entrants`, the favourite first.
        """
        import pandas as pd

        names = self.entrants if items is None else _as_names(items)
        field = self._field(names)
        chances, index = place_frequencies(self._simulate(field)), pd.Index(self._names(field), name="item")
        table = pd.DataFrame(chances, index, range(1, len(field) + 1))
        # Items of one strength differ only by the luck of the draws.
        return table.groupby(self._record.strengths[field].round(9)).transform("mean").loc[names]

    def likeliest(
        self, items: Iterable[str] | None = None, places: int = 3, count: int = 5
    ) -> "pd.DataFrame":
        """The `count` likeliest ways to fill the first `places` of the next trial, each with its chance."""
        import pandas as pd

        field = self._field(self.entrants if items is None else _as_names(items))
        orders = self._simulate(field)[:, : whole_number(places, "places", 1)]
        shares = pd.DataFrame(orders).value_counts(normalize=True).head(whole_number(count, "count", 1))
        rows = [
            [*self._names(field[list(order)]), share]
            for order, share in zip(shares.index, shares, strict=True)
        ]
        return pd.DataFrame(rows, range(1, len(rows) + 1), [*range(1, orders.shape[1] + 1), "chance"])

    def calibration(self) -> "pd.DataFrame":
        """Earlier pairs, grouped by the favourite's chance: the mean chance, and the share that came true."""
        import pandas as pd

        pairs, chances, wins = self._record.calibration[:, self._record.calibration[0] > 0]
        return pd.DataFrame({"forecast": chances / pairs, "came true": wins / pairs, "pairs": pairs})

    def to_frame(self) -> "pd.DataFrame":
        """Trials by items: `expected_places`, under the rankings' own names and labels."""
        import pandas as pd

        labels = pd.Index(self.rankings.labels, name="trial")
        return pd.DataFrame(self.expected_places, labels, list(self.rankings.items))

    def _share(self, wrong: Floats) -> float:
        pairs = float(self.rankings.weights @ self._record.pairs)
        return float(self.rankings.weights @ wrong) / pairs if pairs else 0.5

    def _names(self, field: Ints) -> list[str]:
        return [self.rankings.items[item] for item in field.tolist()]

    def _field(self, names: Iterable[str]) -> Ints:
        """The named items, the strongest first."""
        index_of, names = {name: item for item, name in enumerate(self.rankings.items)}, sorted(names)
        if unknown := [repr(name) for name in names if name not in index_of]:
            raise InputError(f"The rankings have no item named {named(unknown)}.")
        if not names or len(set(names)) < len(names):
            raise InputError("items must name at least one item, and none twice.")
        field = np.array([index_of[name] for name in names])
        return field[np.argsort(-self._record.strengths[field].round(9), kind="stable")]

    def _simulate(self, field: Ints) -> Ints:
        """(draws, m): finishing orders by strength plus luck, of the shape that recent trials fit."""
        rng, end = np.random.default_rng(self._seed), self._record.end
        shape = (min(_MOST_DRAWS, _MOST_DRAWN_CELLS // len(field)), len(field))
        strengths = self._record.strengths[field]
        if end == "both":
            strengths = _on_the_normal_scale(strengths - np.median(strengths))
            luck = rng.normal(scale=_NORMAL_LUCK, size=shape)
        else:
            luck = rng.gumbel(size=shape) if end == "top" else -rng.gumbel(size=shape)
        return np.argsort(-strengths - luck, axis=1)


def forecast(rankings: Rankings, *, seed: int = 0, progress: Report | None = None) -> Forecast:
    """Forecast each trial from those before it, and then the next one. Every setting is learnt on the way.

    >>> races = Rankings.from_positions([[1, 2, 3], [2, 1, 3], [1, 2, 3]] * 10, items="ABC")
    >>> chances = forecast(races).next(["C", "A"])
    >>> chances.sum(axis=1).round(9).tolist(), chances[1].idxmax()
    ([1.0, 1.0], 'A')
    """
    rankings, seed = check_rankings(rankings), check_seed(seed)
    with Meter(progress, len(rankings)) as meter:
        return Forecast(rankings, TrackRecord(rankings, np.random.default_rng(seed), meter), seed)


def _on_the_normal_scale(log_odds: Floats) -> Floats:
    """Leads with the same chances under normal luck, whose tails are thinner than those of log odds."""
    deviates = -np.sign(log_odds) * scipy.special.ndtri_exp(-np.logaddexp(0, np.abs(log_odds)))
    return np.asarray(np.sqrt(2) * _NORMAL_LUCK * deviates)


def _as_names(items: Iterable[str]) -> list[str]:
    if not isinstance(items, Iterable):
        raise InputError(f"items must be a list of names, not {items!r}.")
    return [str(item) for item in items]
