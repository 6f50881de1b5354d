"""Mixtures of Plackett-Luce models, and whether their parts truly disagree."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import scipy

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.permutations.rankings.choices import ChoiceSets
from permlearn_core.permutations.rankings.series import Places

_STARTS, _TRIAL_STEPS, _MOST_STEPS = 5, 6, 150
_GAIN_TO_GO_ON = 0.02
_IMAGINED_CHOICES = 0.5

_PAIRS_TRIED, _LEADING_ITEMS = 12, 60
_LEAST_Z, _LEAST_MAJORITY, _WIDE_MAJORITY = 2.4, 0.55, 0.7


@dataclass(frozen=True, eq=False)
class CampModel:
    """K camps: their `worths` (K, n), which are exp(strength), and their `shares` (K,)."""

    worths: Floats
    shares: Floats

    def weigh(self, choices: ChoiceSets) -> tuple[Floats, Floats, list[Floats]]:
        """Each ballot's log-likelihood (D,), its chance of each camp (K, D), and the choices each expects."""
        fits, expected = zip(*(choices.judge(choices.in_slots(worth)) for worth in self.worths), strict=True)
        fit, memberships = _posterior(np.array(fits), self.shares)
        return fit, memberships, list(expected)


class Poll:
    """The ballots that mixtures are fitted to, as `start` and `stop` (D, n).

    Their `weights` (D,) sum to the effective number of voters, as do the `squares` of the voters' weights.
    """

    def __init__(self, start: Places, stop: Places, weights: Floats, squares: Floats) -> None:
        self.start, self.stop, self.choices = start, stop, ChoiceSets(start, stop)
        scale = weights.sum() / squares.sum()
        self.weights, self.squares = weights * scale, squares * scale**2

    def fit(self, count: int, fewer: CampModel | None, rng: np.random.Generator) -> CampModel:
        """EM from the best of several starts. Two add a camp to `fewer`, and the others begin afresh."""
        starts = [self._start(count, fewer if k < 2 else None, rng) for k in range(_STARTS if fewer else 1)]
        tried = [self._improve(start, _TRIAL_STEPS) for start in starts]
        return self._improve(max(tried, key=lambda result: result[0])[1], _MOST_STEPS)[1]

    def score(self, mixture: CampModel) -> float:
        """The log-likelihood, less two thirds of BIC's penalty: `camps_disagree` is the sterner test."""
        cost = len(mixture.shares) * np.log1p(self.choices.by_item(self.weights)).sum() / 3
        return float(self.weights @ mixture.weigh(self.choices)[0] - cost)

    def camps_disagree(self, mixture: CampModel) -> bool:
        """Whether every two camps have some pair of items that they clearly put opposite ways round.

        Noise of any shape but Plackett-Luce's is fitted better by several camps, so fit alone proves
        nothing. But around one order, a pair's majority is the same among any voters who are picked without
        looking at that pair. So voters are sorted into camps by the rest of their ballots, and then asked.
        """
        pairs = combinations(range(len(mixture.shares)), 2)
        return all(self._disagree(mixture, first, second) for first, second in pairs)

    def _start(self, count: int, fewer: CampModel | None, rng: np.random.Generator) -> CampModel:
        """Each new camp begins round a ballot, most likely one that the camps so far explain badly."""
        n = self.choices.n
        if count == 1:
            return CampModel(np.ones((1, n)), np.ones(1))
        worths = [] if fewer is None else list(fewer.worths)
        while len(worths) < count:
            odds = self.weights
            if worths:
                fit = CampModel(np.array(worths), np.full(len(worths), 1 / len(worths))).weigh(self.choices)[
                    0
                ]
                odds = odds * (fit.max() - fit + 1e-9) ** 2
            ballot = rng.choice(len(odds), p=odds / odds.sum())
            start, stop = self.start[ballot], self.stop[ballot]
            worths.append(np.exp(np.where(stop > start, 1.5 * (1 - (start + stop) / stop.max()), 0.0)))
        return CampModel(np.array(worths), np.full(count, 1 / count))

    def _improve(self, mixture: CampModel, steps: int) -> tuple[float, CampModel]:
        """Steps of EM, each with one of Hunter's MM updates under a weak gamma prior."""
        choices, reached = self.choices, -np.inf
        for _ in range(steps):
            fit, memberships, expected = mixture.weigh(choices)
            before, reached = reached, float(self.weights @ fit)
            if reached - before < _GAIN_TO_GO_ON:
                break
            votes, worths = memberships * self.weights, np.empty_like(mixture.worths)
            for camp, worth in enumerate(mixture.worths):
                wins, chances = (
                    choices.by_item(each * votes[camp]) for each in (choices.chosen, expected[camp])
                )
                worths[camp] = (wins + _IMAGINED_CHOICES) / (
                    chances / worth + _IMAGINED_CHOICES / worth.mean()
                )
            sizes = votes.sum(axis=1) + 1e-6
            mixture = CampModel(worths / worths.mean(axis=1, keepdims=True), sizes / sizes.sum())
        return reached, mixture

    def _disagree(self, mixture: CampModel, first: int, second: int) -> bool:
        for ahead, behind in self._disputed_pairs(mixture, first, second):
            parted = (self.stop > self.start)[:, [ahead, behind]].all(axis=1)
            parted &= self.start[:, ahead] != self.start[:, behind]
            agrees = self.start[:, ahead] < self.start[:, behind]
            # An item that is merely erratic wins a pair at the top and loses it at the bottom. So the pair's
            # places may help to sort the voters only if the majorities are then wide.
            for keep_places, least in ((False, _LEAST_MAJORITY), (True, _WIDE_MAJORITY)):
                camps = self._sort_without(mixture, ahead, behind, keep_places)
                sides = ((first, agrees), (second, ~agrees))
                if all(self._is_majority(parted * camps[camp], votes, least) for camp, votes in sides):
                    return True
        return False

    def _disputed_pairs(self, mixture: CampModel, first: int, second: int) -> list[tuple[int, int]]:
        """The pairs that the two camps seem to put opposite ways round, clearest first."""
        strengths = np.log(mixture.worths[[first, second]])
        items = np.argsort(-mixture.worths[[first, second]].max(axis=0), kind="stable")[:_LEADING_ITEMS]
        gaps = strengths[:, items, None] - strengths[:, None, items]
        start, present = self.start[:, items], (self.stop > self.start)[:, items]
        parted = np.array(
            [
                self.weights * here @ (present & (start != at[:, None]))
                for at, here in zip(start.T, present.T, strict=True)
            ]
        )
        clearness = (scipy.special.expit(np.minimum(gaps[0], -gaps[1])) - 0.5) * np.sqrt(parted)
        best: Ints = np.argsort(-clearness, axis=None)[:_PAIRS_TRIED]
        rows, columns = np.unravel_index(best[clearness.ravel()[best] > 0], clearness.shape)
        return list(zip(items[rows].tolist(), items[columns].tolist(), strict=True))

    def _sort_without(self, mixture: CampModel, first: int, second: int, keep_places: bool) -> Floats:
        """(K, D): how firmly each ballot belongs to each camp, blind to which of two items is ahead."""
        if keep_places:
            swapped = mixture.worths.copy()
            swapped[:, [first, second]] = swapped[:, [second, first]]
            fits = np.logaddexp(_fits(self.choices, mixture.worths), _fits(self.choices, swapped))
        else:
            start, stop = self.start, self.stop
            for item in (first, second):
                gone, since = stop[:, [item]] > start[:, [item]], stop[:, [item]]
                start, stop = start - (gone & (start >= since)), stop - (gone & (stop >= since))
            rest = np.delete(np.arange(self.choices.n), [first, second])
            fits = _fits(ChoiceSets(start[:, rest], stop[:, rest]), mixture.worths[:, rest])
        return (2 * _posterior(fits, mixture.shares)[1] - 1).clip(min=0.0)

    def _is_majority(self, firmness: Floats, agrees: Bools, least: float) -> bool:
        lead, voters = self.weights * firmness @ (2.0 * agrees - 1), self.weights @ firmness
        return bool(lead > max(_LEAST_Z * np.sqrt(self.squares @ firmness**2), (2 * least - 1) * voters))


def _fits(choices: ChoiceSets, worths: Floats) -> Floats:
    return np.array([choices.judge(choices.in_slots(worth))[0] for worth in worths])


def _posterior(fits: Floats, shares: Floats) -> tuple[Floats, Floats]:
    best = fits.max(axis=0)
    joint = np.exp(fits - best) * shares[:, None]
    total = joint.sum(axis=0)
    return best + np.log(total), joint / total
