"""Strengths that follow the items' form, from earlier trials alone."""

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.permutations.rankings.order.strengths import MOST_STRENGTH

DRIFTS = (0.0, 1e-3, 1e-2, 1e-1, 1.0)
"""How fast each filter takes form to wander: its variance a trial, where a result's noise has variance 1."""

_FORGETTING = 0.997
_PRIOR_PRECISION = 2.0


class Ratings:
    """Several Kalman filters of each item's results, mixed by a logistic regression that learns as it goes.

    Each filter assumes its own drift. Beside their ratings the regression sees how new an item is, since
    newcomers are seldom average, and how far the item has outdone its forecasts, since a mean place cannot
    show how far ahead a constant winner is. A strength is in log odds: i beats j with chance
    expit(s[i] - s[j]). Trials come in batches of (b, M) `entrants`, best first, where n is an empty slot.
    """

    def __init__(self, n: int, drifts: tuple[float, ...]) -> None:
        self._n, self._drifts = n, np.array(drifts)
        self._means, self._variances = np.zeros((n + 1, len(drifts))), np.ones((n + 1, len(drifts)))
        self._seen, self._outdone, self._tested = np.zeros((3, n + 1))
        self._mix = np.append(np.full(len(drifts), 1.5 / len(drifts)), [0.0, 0.0, 1.0])
        self._precision = np.zeros((len(self._mix), len(self._mix)))

    def strengths(self, entrants: Ints) -> Floats:
        return np.asarray(self._features(entrants) @ self._mix).clip(-MOST_STRENGTH, MOST_STRENGTH)

    def learn(self, entrants: Ints, won: Bools, chances: Floats, weights: Floats) -> None:
        """`won` (b, k, M) says whom each of the first k entrants beat, and `chances` how likely that was.

        `weights` (b,) are about 1.
        """
        field = (entrants < self._n).sum(axis=1, keepdims=True)
        weights = weights[:, None] * (field > 1)
        upsets = won * (1 - chances)
        links = upsets * chances
        surprises, doubts = _by_entrant(upsets, -1), _by_entrant(links, 1)
        # An entrant's pairs share its luck, so however many are in doubt, they count as about one.
        shares = weights / (1 + doubts.sum(axis=1, keepdims=True) / np.maximum(field, 1))
        self._learn_mix(self._features(entrants), surprises, doubts, links, shares)
        self._tested += self._by_item(entrants, doubts * shares)
        self._outdone += self._by_item(entrants, surprises * shares) / (self._tested + _PRIOR_PRECISION)
        rivals = np.maximum(field - 1, 1)
        self._learn_form(entrants, _by_entrant(won, -1) / rivals, (entrants < self._n) * weights, rivals)

    def _features(self, entrants: Ints) -> Floats:
        seen, outdone = self._seen[entrants][..., None], self._outdone[entrants][..., None]
        return np.concatenate([self._means[entrants], 1 / (1 + seen), 10 / (10 + seen), outdone], axis=-1)

    def _learn_mix(
        self, features: Floats, surprises: Floats, doubts: Floats, links: Floats, shares: Floats
    ) -> None:
        """One Newton step on the pairs' log loss, with the curvature of earlier steps slowly forgotten."""
        size, weighted = len(self._mix), features * shares[:, :, None]
        own = weighted.reshape(-1, size).T @ (features * doubts[:, :, None]).reshape(-1, size)
        shared = weighted[:, : links.shape[1]].reshape(-1, size).T @ (links @ features).reshape(-1, size)
        self._precision = _FORGETTING * self._precision + own - shared - shared.T
        gradient = surprises.ravel() @ weighted.reshape(-1, size)
        self._mix = self._mix + np.linalg.solve(self._precision + _PRIOR_PRECISION * np.eye(size), gradient)

    def _learn_form(self, entrants: Ints, leads: Floats, weights: Floats, rivals: Ints) -> None:
        """A result is the lead over one's rivals, scaled to a variance near 1, plus their mean rating."""
        means = self._means[entrants]
        opposition = (means.sum(axis=1, keepdims=True) - means) / rivals[:, :, None]
        surprises = np.sqrt(3) * leads[:, :, None] + opposition - means
        # Against few rivals a result is noisier, and the rivals' ratings take a share of the surprise.
        weights = weights * rivals / (rivals + 2)
        totals = np.zeros_like(self._means)
        np.add.at(totals, entrants.ravel(), (surprises * weights[:, :, None]).reshape(-1, totals.shape[1]))
        met = self._by_item(entrants, np.sign(weights))
        self._variances = 1 / (1 / self._variances + self._by_item(entrants, weights)[:, None])
        self._means += self._variances * totals
        self._variances += met[:, None] * self._drifts
        self._seen += met

    def _by_item(self, entrants: Ints, values: Floats) -> Floats:
        return np.asarray(np.bincount(entrants.ravel(), values.ravel(), self._n + 1), np.float64)


def _by_entrant(pairs: Floats | Bools, sign: int) -> Floats:
    """(b, M): each entrant's sum over the pairs (b, k, M) that it won, plus `sign` times those lost."""
    sums: Floats = sign * pairs.sum(axis=1, dtype=np.float64)
    sums[:, : pairs.shape[1]] += pairs.sum(axis=2)
    return sums
