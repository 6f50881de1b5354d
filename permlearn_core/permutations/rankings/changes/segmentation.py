"""Cutting a series of rankings where its order changes: binary segmentation, with a test at each cut."""

import heapq
from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations.rankings.ballots import Ballots
from permlearn_core.permutations.rankings.residuals import Residuals, Sums, ratio
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.pulse import pulse

LEAST_TRIALS_FOR_CHANGES = 8
MOST_CHANGES = 20

_LEAST_PERIOD = 3
_MOST_BINS = 120
_FLIPS, _FLIPS_AT_ONCE = 399, 21
_LEVEL, _LEVEL_IN_PARTS = 0.02, 0.005


@dataclass(frozen=True)
class Cut:
    """A new period from `trial` on. `size` is the evidence, on a scale that any two cuts share."""

    trial: int
    size: float
    p_value: float


class Segmentation:
    def __init__(self, rankings: Rankings, residuals: Residuals, rng: np.random.Generator) -> None:
        self._rankings, self._residuals, self._rng = rankings, residuals, rng
        self._tested: dict[tuple[int, int], Cut | None] = {}

    def changes(self) -> dict[int, float]:
        """The first trial of each new period, in order, with its p-value."""
        edges, found = [0, *sorted(self._split()), len(self._rankings)], dict[int, float]()
        # A cut made while others lay undiscovered may be misplaced or needless, so each is made again.
        for after in edges[2:]:
            if cut := self._cut(max(found, default=0), after):
                found[cut.trial] = cut.p_value
        return dict(sorted(found.items()))

    def _split(self) -> list[int]:
        """Cut the periods so far, the clearest cut first, until none has a change or there are enough."""
        trials: list[int] = []
        waiting: list[tuple[float, int, int, int]] = []
        spans = [(0, len(self._rankings))]
        while len(trials) < MOST_CHANGES:
            for first, after in spans:
                if cut := self._cut(first, after) or self._cut_in_part(first, after):
                    heapq.heappush(waiting, (-cut.size, first, cut.trial, after))
            if not waiting:
                break
            _, first, trial, after = heapq.heappop(waiting)
            trials.append(trial)
            spans = [(first, trial), (trial, after)]
        return trials

    def _cut_in_part(self, first: int, after: int) -> Cut | None:
        """A change that is later undone can hide in a whole span, and yet show in a half of it."""
        quarter = (after - first) // 4
        cuts = (self._cut(first + k * quarter, after - (2 - k) * quarter) for k in range(3))
        return next((cut for cut in cuts if cut and cut.p_value <= _LEVEL_IN_PARTS), None)

    def _cut(self, first: int, after: int) -> Cut | None:
        if (first, after) not in self._tested:
            self._tested[first, after] = (
                self._test(first, after) if after - first >= LEAST_TRIALS_FOR_CHANGES else None
            )
        return self._tested[first, after]

    def _test(self, first: int, after: int) -> Cut | None:
        """The best cut of these trials, if it beats those made with the residuals' signs flipped at random.

        Unlike shuffling the trials, flipping keeps who took part when.
        """
        trials = np.arange(first, after)
        bins = (trials - first) * min(len(trials), _MOST_BINS) // len(trials)
        starts = first + np.flatnonzero(np.diff(bins)) + 1
        allowed = (starts >= first + _LEAST_PERIOD) & (starts <= after - _LEAST_PERIOD)
        gaps = Gaps(self._residuals.sums(trials, bins))
        size = float(gaps.sizes(np.ones((1, len(starts) + 1)), gaps.observed)[0, allowed].max())
        as_large = 1
        for _ in range(_FLIPS // _FLIPS_AT_ONCE):
            signs = self._rng.choice([-1.0, 1.0], (_FLIPS_AT_ONCE, len(starts) + 1))
            as_large += int((gaps.sizes(signs, gaps.flippable)[:, allowed].max(axis=1) >= size).sum())
            pulse()
            if as_large > _LEVEL * (_FLIPS + 1):
                return None
        rough = int(starts[allowed][gaps.gains()[allowed].argmax()])
        trial = self._pinpoint(first, after, rough)
        return Cut(trial, size, as_large / (_FLIPS + 1)) if self._reverses(first, trial, after) else None

    def _pinpoint(self, first: int, after: int, rough: int) -> int:
        """The best cut within two bins of a rough one."""
        reach, trials = 2 * ((after - first) // _MOST_BINS + 1), np.arange(first, after)
        low, high = max(rough - reach, first + _LEAST_PERIOD), min(rough + reach, after - _LEAST_PERIOD)
        gaps = Gaps(self._residuals.sums(trials, trials.clip(low - 1, high) - low + 1))
        return low + int(gaps.gains().argmax())

    def _reverses(self, first: int, trial: int, after: int) -> bool:
        """Whether some pair's majority turned round. Trials that only grow noisier keep their order."""
        leads = []
        for span in (slice(first, trial), slice(trial, after)):
            if not self._rankings.weights[span].any():
                return False
            ballots = Ballots(self._rankings.take(span))
            ahead = ballots.head_to_head() * ratio(ballots.weights.sum(), ballots.squares.sum())
            leads.append(ratio(ahead - ahead.T, np.sqrt(ahead + ahead.T)))
        return bool((np.minimum(leads[0], -leads[1]) >= 1).any())


class Gaps:
    """How far the items' mean residuals before each cut lie from those after it. B bins have B - 1 cuts."""

    def __init__(self, sums: Sums) -> None:
        seen = (sums.weights > 0).sum(axis=0)
        weights, observed, seen = sums.weights[:, seen > 1], sums.centred[:, seen > 1], seen[seen > 1]
        total = weights.sum(axis=0)
        self._share = weights.cumsum(axis=0)[:-1] / total
        self._precision = ratio(np.ones(1), total * self._share * (1 - self._share) - 1e-12 * total)
        self._items = (self._precision > 0).sum(axis=1)
        self.observed = observed
        self.flippable = observed * np.sqrt(seen / (seen - 1))  # Centring took away some of the variance.
        before = (self.flippable**2).cumsum(axis=0)
        variances = (1 - self._share) ** 2 * before[:-1] + self._share**2 * (before[-1] - before[:-1])
        self._usual = (variances * self._precision).sum(axis=1)

    def sizes(self, signs: Floats, residuals: Floats) -> Floats:
        """(R, B - 1), for R rows of signs (R, B). The cube root makes cuts with few and many items alike."""
        excess = np.cbrt(ratio(self._between(signs, residuals), self._usual)) - 1
        return np.asarray(np.where(self._usual > 1e-14, excess * np.sqrt(self._items), -np.inf))

    def gains(self) -> Floats:
        """(B - 1,): the sum of squares that each cut explains, beyond its due for the items that it parts."""
        explained = self._between(np.ones((1, len(self.observed))), self.observed)[0]
        return np.asarray(explained - self._items * self._usual.sum() / max(self._items.sum(), 1))

    def _between(self, signs: Floats, residuals: Floats) -> Floats:
        before = (signs[:, :, None] * residuals).cumsum(axis=1)
        gaps = before[:, :-1] - self._share * before[:, -1:]
        return np.asarray(np.einsum("rbi,rbi,bi->rb", gaps, gaps, self._precision))
