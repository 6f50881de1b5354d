"""How much better each item did in each trial than one order for all trials would expect."""

from dataclasses import dataclass

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.ballots import Ballots, leads
from permlearn_core.permutations.rankings.series import Rankings, chunks
from permlearn_core.pulse import pulse


@dataclass(frozen=True, eq=False)
class Sums:
    """Bins by items: weighted sums of the `residuals` and their `squares`, and the sums of the weights."""

    residuals: Floats
    weights: Floats
    squared_weights: Floats
    squares: Floats

    @property
    def centred(self) -> Floats:
        """The sums of the residuals about each item's own mean."""
        return self.residuals - self.weights * ratio(self.residuals.sum(axis=0), self.weights.sum(axis=0))


class Residuals:
    """An item's lead over its rivals in a trial, less what that field would lead one to expect.

    Without that allowance, an item would seem to fall whenever stronger rivals turned up. Items are in the
    order of `items`.
    """

    def __init__(self, rankings: Rankings) -> None:
        self._ballots = ballots = Ballots(rankings)
        self.items, self.ballot_of = ballots.items, ballots.ballot_of
        self.weights = rankings.weights * (rankings.field_sizes > 1) / rankings.weights.max()
        same_field = (rankings.field_sizes == rankings.n).all()
        self._edges = None if same_field else _expected_edges(ballots)

    def sums(self, trials: Ints, bins: Ints) -> Sums:
        """Gather the `trials` into the `bins` given for them, from 0."""
        totals = np.zeros((4, int(bins.max()) + 1, len(self.items)))
        for rows in chunks(len(trials), len(self.items)):
            residuals, present = self._of(self.ballot_of[trials[rows]])
            cells = (bins[rows], np.arange(len(present)))
            once = scipy.sparse.csr_array(
                (self.weights[trials[rows]], cells), shape=(totals.shape[1], len(present))
            )
            totals += [once @ residuals, once @ present, once.power(2) @ present, once @ residuals**2]
        return Sums(*totals)

    def rises(self, before: Ints, after: Ints) -> dict[str, float]:
        """By how many standard errors each item did better in some trials than in others; 0 if unknown."""
        sums = self.sums(np.append(before, after), np.repeat([0, 1], [len(before), len(after)]))
        means = ratio(sums.residuals, sums.weights)
        variance = ratio((sums.squares - means * sums.residuals).sum(axis=0), sums.weights.sum(axis=0))
        # An item seen a few times may look steady by luck, so the typical variance is the least allowed.
        variance = np.maximum(variance, max(np.median(variance[sums.weights.any(axis=0)]), 1e-12))
        errors = np.sqrt(variance * ratio(sums.squared_weights, sums.weights**2).sum(axis=0))
        scores = ratio(means[1] - means[0], errors * sums.weights.all(axis=0))
        return dict(zip(self.items, scores.round(9).tolist(), strict=True))

    def _of(self, ballots: Ints) -> tuple[Floats, Floats]:
        start, stop = self._ballots.start[ballots], self._ballots.stop[ballots]
        residuals, present = leads(start, stop), (stop > start).astype(np.float64)
        if self._edges is not None:
            rivals = np.maximum(present.sum(axis=1, keepdims=True) - 1, 1)
            residuals -= present * (scipy.sparse.csr_array(present) @ self._edges) / rivals
        return residuals, present


def ratio(parts: Floats, wholes: Floats) -> Floats:
    """parts / wholes, and 0 where the whole is nothing."""
    return np.asarray(parts / np.where(wholes > 1e-14, wholes, np.inf))


def _expected_edges(ballots: Ballots) -> Floats:
    """(n, n): the chance that the column's item beats the row's, less the converse, by Bradley and Terry."""
    ahead, n = ballots.head_to_head(), ballots.n
    winners, losers = np.nonzero(ahead)
    wins = ahead[winners, losers]
    unit = (1 + (ahead + ahead.T).sum(axis=1) / 4) ** -0.5

    def objective(scaled: Floats) -> tuple[float, Floats]:
        strengths = scaled * unit
        gaps = strengths[winners] - strengths[losers]
        upsets = wins * scipy.special.expit(-gaps)
        gradient = np.bincount(losers, upsets, n) - np.bincount(winners, upsets, n) + strengths / 100
        pulse()
        return strengths @ strengths / 200 - wins @ scipy.special.log_expit(gaps), gradient * unit

    strengths = (
        unit * scipy.optimize.minimize(objective, np.zeros(n), jac=True, method="L-BFGS-B", tol=1e-7).x
    )
    return np.asarray(np.tanh((strengths - strengths[:, None]) / 2))
