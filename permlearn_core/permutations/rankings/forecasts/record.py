"""Forecasting every trial from those before it, and keeping the score."""

from collections.abc import Iterator

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.ballots import leads, shuffled
from permlearn_core.permutations.rankings.choices import ChoiceSets
from permlearn_core.permutations.rankings.forecasts.pairs import BINS, Pairs
from permlearn_core.permutations.rankings.forecasts.ratings import DRIFTS, Ratings
from permlearn_core.permutations.rankings.order.strengths import End, telling_end
from permlearn_core.permutations.rankings.series import Places, Rankings, chunks, upside_down
from permlearn_core.pulse import Meter

_TRIALS_PER_STEP = {True: 500, False: 20}
_MOST_PAIRS_AT_ONCE = 2**19
_RECENT_CELLS = 200_000


class TrackRecord:
    """How the forecasts fared, and the `strengths` (n,) for the next trial.

    By trial (T,): the `pairs` that it parted, those that the forecast got `wrong`, and those that the items'
    latest results did, in `stale`. An even call is half wrong. `calibration` (3, BINS) groups the pairs by
    the favourite's chance, from a half to 1, and has their weight, their summed chances and their wins.
    """

    def __init__(self, rankings: Rankings, rng: np.random.Generator, meter: Meter) -> None:
        n, trials = rankings.n, len(rankings)
        self._rankings, self._latest = rankings, np.zeros(n + 1)
        self.expected_places = np.full((trials, n), np.nan)
        self.pairs, self.wrong, self.stale = np.zeros((3, trials))
        self.calibration = np.zeros((3, BINS))
        turn_order = np.arange(trials) if rankings.timed else shuffled(rankings, rng)
        weights = rankings.weights[turn_order]
        weights = weights / np.maximum(weights.cumsum() / np.maximum((weights > 0).cumsum(), 1), 1e-300)
        ratings = Ratings(n, DRIFTS if rankings.timed else DRIFTS[:1])
        recent = np.zeros((min(trials, max(_RECENT_CELLS // n, 1)), n + 1))
        for turns in _batches(trials, n, rankings.timed):
            rows = turn_order[turns]
            entrants, places = _line_up(rankings, rows)
            features, present = ratings.features(entrants), entrants < n
            strengths = ratings.strengths(features)
            recent[np.arange(turns.start, turns.stop)[:, None] % len(recent), entrants] = strengths
            self._expect(rows, entrants, np.exp(strengths) * present)
            latest, results = (np.take_along_axis(own, entrants, axis=1) for own in self._leads(rows))
            pairs = Pairs(places, present, strengths, latest, features, rankings.weights[rows])
            self.pairs[rows], self.wrong[rows], self.stale[rows] = pairs.parted, pairs.wrong, pairs.stale
            self.calibration += pairs.calibration
            ratings.learn(entrants, features, results, pairs, weights[turns])
            meter.update(turns.stop, trials)
        self.strengths = ratings.strengths(ratings.features(np.arange(n)))
        last = np.arange(trials - len(recent), trials)
        self.end = _likelier_end(rankings, turn_order[last], recent[last % len(recent)])

    def _expect(self, rows: Ints, entrants: Ints, worths: Floats) -> None:
        """An expected place is 1 plus the chances that each rival comes ahead."""
        trial, slot = np.nonzero(entrants < self._rankings.n)
        for run in chunks(len(trial), worths.shape[1]):
            field = worths[trial[run]]
            field /= field + worths[trial[run], slot[run], None]
            self.expected_places[rows[trial[run]], entrants[trial[run], slot[run]]] = 0.5 + field.sum(axis=1)

    def _leads(self, rows: Ints) -> tuple[Floats, Floats]:
        """(b, n + 1) twice: each item's lead over its rivals when it last took part, if ever, and now."""
        start, stop = self._rankings.start[rows], self._rankings.stop[rows]
        history, since = (
            np.zeros((len(rows) + 1, len(self._latest))),
            np.zeros((len(rows) + 1, len(self._latest)), np.intp),
        )
        history[0], history[1:, :-1] = self._latest, leads(start, stop)
        since[1:, :-1] = (stop > start) * np.arange(1, len(rows) + 1)[:, None]
        latest = np.take_along_axis(history, np.maximum.accumulate(since), axis=0)
        self._latest = latest[-1]
        return latest[:-1], history[1:]


def _batches(trials: int, n: int, timed: bool) -> Iterator[slice]:
    """One trial at a time at first. Late in a long series each tells little, so they go together."""
    done = 0
    while done < trials:
        size = 1 + min(done // _TRIALS_PER_STEP[timed], _MOST_PAIRS_AT_ONCE // n**2)
        yield slice(done, min(done + size, trials))
        done += size


def _line_up(rankings: Rankings, rows: Ints) -> tuple[Ints, Places]:
    """(b, M) each: some trials' entrants, best first and with n in the empty slots, and their places."""
    start, away = rankings.start[rows], rankings.stop[rows] == rankings.start[rows]
    slots = start.argsort(axis=1, kind="stable")[:, : max(int(rankings.field_sizes[rows].max()), 1)]
    trials = np.arange(len(rows))[:, None]
    return np.where(away[trials, slots], rankings.n, slots), start[trials, slots]


def _likelier_end(rankings: Rankings, rows: Ints, strengths: Floats) -> End:
    """Which shape of luck best explains these trials, given the `strengths` (t, n + 1) forecast for them."""
    start, stop = rankings.start[rows], rankings.stop[rows]
    fits = []
    for sign, choices in ((1, ChoiceSets(start, stop)), (-1, ChoiceSets(*upside_down(start, stop)))):
        worth = np.exp(sign * strengths[np.arange(len(rows)), choices.entrants])
        fits.append(choices.judge(worth * (choices.entrants < rankings.n))[0])
    # Luck with a long upper tail takes wins from the favourites, so it needs as much evidence as the reverse.
    return telling_end(fits[0] - fits[1], np.ones(len(rows)), lead_for_top=2.0)
