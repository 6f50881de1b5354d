"""Strengths that follow the items' form, from earlier trials alone."""

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.forecasts.pairs import Pairs
from permlearn_core.permutations.rankings.order.strengths import MOST_STRENGTH

DRIFTS = (0.0, 1e-3, 1e-2, 1e-1, 1.0)
"""How fast each filter takes form to wander: its variance a trial, where a result's noise has variance 1."""

_FORGETTING = 0.997
_PRIOR_PRECISION = 2.0
_LONGEST_STEP = 1.0
"""In log odds. A Newton step trusts the curvature, and a shock result comes where there is none."""

_USUAL_ODDS = 6.0
_FLUKES = 2.0
_SETBACKS_REMEMBERED = 3.0


class Ratings:
    """Several Kalman filters of each item's results, mixed by a logistic regression that learns as it goes.

    Each filter assumes its own drift. Beside their ratings the regression sees how new an item is, since
    newcomers are seldom average, and its `Dominance`. A strength is in log odds: i beats j with chance
    expit(s[i] - s[j]). Trials come in batches of (b, M) `entrants`, best first, where n is an empty slot.
    """

    def __init__(self, n: int, drifts: tuple[float, ...]) -> None:
        self._n, self._drifts = n, np.array(drifts)
        self._means, self._variances = np.zeros((n + 1, len(drifts))), np.ones((n + 1, len(drifts)))
        self._seen, self._rivals = np.zeros((2, n + 1))
        self._dominance = Dominance(n + 1)
        self._mix = np.append(np.full(len(drifts), 1.5 / len(drifts)), [0.0, 0.0, 0.8, 0.6])
        self._precision = np.zeros((len(self._mix), len(self._mix)))

    def features(self, entrants: Ints) -> Floats:
        """What the regression sees of each entrant, along a last axis."""
        newness = 1 / (1 + self._seen), 10 / (10 + self._seen)
        dominance = self._dominance.features((self._rivals + 1) / (self._seen + 1))
        return np.column_stack([self._means, *newness, *dominance]).take(entrants, axis=0)

    def strengths(self, features: Floats) -> Floats:
        return np.asarray(features @ self._mix).clip(-MOST_STRENGTH, MOST_STRENGTH)

    def learn(self, entrants: Ints, features: Floats, leads: Floats, pairs: Pairs, weights: Floats) -> None:
        """`leads` (b, M) are the shares of rivals beaten less those lost to. `weights` (b,) are about 1."""
        field = (entrants < self._n).sum(axis=1, keepdims=True)
        weights = weights[:, None] * (field > 1)
        # An entrant's pairs share its luck, so however many are in doubt, they count as about one.
        shares = weights / (1 + pairs.doubts.sum(axis=1, keepdims=True) / np.maximum(field, 1))
        self._learn_mix(features, pairs, shares)
        rivals, weights = np.maximum(field - 1, 1), (entrants < self._n) * weights
        self._learn_form(entrants, leads, weights, rivals)
        self._dominance.learn(
            np.array([self._by_item(entrants, weights * (1 + side * leads) / 2) for side in (1, -1)])
        )
        self._rivals += self._by_item(entrants, np.sign(weights) * rivals)

    def _learn_mix(self, features: Floats, pairs: Pairs, shares: Floats) -> None:
        """One Newton step on the pairs' log loss, with the curvature of earlier steps slowly forgotten."""
        size = len(self._mix)
        weighted = (features * shares[:, :, None]).reshape(-1, size)
        half = weighted.T @ (features * (pairs.doubts / 2)[:, :, None] - pairs.pulls).reshape(-1, size)
        self._precision = _FORGETTING * self._precision + half + half.T
        gradient = pairs.surprises.ravel() @ weighted
        step = np.linalg.solve(self._precision + _PRIOR_PRECISION * np.eye(size), gradient)
        self._mix = self._mix + step / max(np.ptp(features @ step) / _LONGEST_STEP, 1)

    def _learn_form(self, entrants: Ints, leads: Floats, weights: Floats, rivals: Ints) -> None:
        """A result is the lead over one's rivals, scaled to a variance near 1, plus their mean rating."""
        # Against few rivals a result is noisier, and the rivals' ratings take a share of the surprise.
        weights = weights * rivals / (rivals + 2)
        by_trial = np.zeros((2, len(entrants), self._n + 1))
        by_trial[:, np.arange(len(entrants))[:, None], entrants] = [np.ones_like(weights), weights / rivals]
        # Each trial's total rating includes the item's own, which is taken out again below.
        opposition = by_trial[1].T @ (by_trial[0] @ self._means)
        total, results = self._by_item(entrants, weights), self._by_item(entrants, weights * leads)
        own = total + by_trial[1].sum(axis=0)
        surprises = np.sqrt(3) * results[:, None] + opposition - own[:, None] * self._means
        met = self._by_item(entrants, np.sign(weights))
        self._variances = 1 / (1 / self._variances + total[:, None])
        self._means += self._variances * surprises
        self._variances += met[:, None] * self._drifts
        self._seen += met

    def _by_item(self, entrants: Ints, values: Floats) -> Floats:
        return np.asarray(np.bincount(entrants.ravel(), values.ravel(), self._n + 1), np.float64)


class Dominance:
    """How far an item stands out at either end, which a mean place cannot show: of 300, the fifth has nearly
    the lead of a constant winner. Their odds against a rival differ a thousandfold, so this takes their log.

    Only setbacks make it forget, so an unbeaten run counts in full and a broken one soon fades.
    """

    def __init__(self, n: int) -> None:
        # The first row is for winning, and the second its mirror image, for losing.
        self._runs, self._setbacks = np.zeros((2, 2, n))

    def features(self, rivals: Floats) -> list[Floats]:
        """(n,) twice: log odds beyond the usual ones, and beyond those of beating all `rivals` (n,)."""
        odds = (self._runs - _FLUKES) / (self._setbacks + 1 / rivals)
        beyond = (np.log(np.maximum(odds / least, 1)) for least in (_USUAL_ODDS, _USUAL_ODDS + rivals))
        return [winning - losing for winning, losing in beyond]

    def learn(self, results: Floats) -> None:
        """`results` (2, n) sums each item's shares of rivals beaten, and then of those lost to."""
        fading = np.maximum(results[::-1] / _SETBACKS_REMEMBERED, 1e-300)
        # The results of one batch fade each other too.
        kept, fresh = np.exp(-fading), -np.expm1(-fading) / fading
        self._runs = kept * self._runs + fresh * results
        self._setbacks = kept * self._setbacks + fresh * results[::-1]
