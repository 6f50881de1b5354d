"""Hedge with every permutation as an expert, computed exactly by a dynamic program over subsets."""

import math
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.support import require_perfect_matching
from permlearn_core.permutations.birkhoff.prediction import Draw, drawn_otherwise
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.learners.bounds import fixed_rate_bound, rate_for
from permlearn_core.permutations.matrices import log_weights, loss_matrix, square

MOST_HEDGE_ITEMS = 12


class Hedge(Learner):
    """Draws a permutation with chance in proportion to exp(-eta * its loss so far), in O(n 2^n).

    >>> learner = Hedge(2, eta=math.log(2))
    >>> learner.update([[1, 1], [1, 0]])
    >>> learner.predict().round(4).tolist()
    [[0.6667, 0.3333], [0.3333, 0.6667]]
    """

    eta: float

    def __init__(self, n: int, eta: float) -> None:
        super().__init__(n)
        _refuse_large(self.n)
        self.eta = check_eta(eta)
        self._total = np.zeros((self.n, self.n))
        self._marginals = np.full((self.n, self.n), 1 / self.n)

    def predict(self) -> Floats:
        return self._marginals

    def update(self, loss: ArrayLike) -> None:
        self._total += loss_matrix(loss, self.n)
        self._marginals = _marginals(-self.eta * self._total)

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        positions, subset = [], 0
        for (free, onward), chances in zip(_layers(self.n), _chances(-self.eta * self._total), strict=True):
            choice = rng.choice(len(free), p=chances[:, subset])
            positions.append(free[choice, subset])
            subset = onward[choice, subset]
        return drawn_otherwise(np.array(positions), self._marginals, leading)

    def bound(self, best_losses: Floats) -> Floats | None:
        # An expert can lose n in a trial, so in units of that range the rate is n eta.
        return fixed_rate_bound(_divergence(self.n), self.n * self.eta, best_losses)


def hedge_eta(n: int, loss_estimate: float) -> float:
    """The rate that Hedge's own bound calls for: ln(1 + sqrt(2 n ln n! / L_est)) / n."""
    return rate_for(_divergence(n), loss_estimate) / n


def hedge_marginals(matrix: ArrayLike, log: bool = False) -> Floats:
    """(n, n): the expectation of a permutation drawn in proportion to its product of weights.

    >>> hedge_marginals([[1 / 2, 1 / 2], [1 / 2, 1]]).round(4).tolist()
    [[0.6667, 0.3333], [0.3333, 0.6667]]
    """
    logs = square(log_weights(matrix, log))
    _refuse_large(len(logs))
    require_perfect_matching(logs > -np.inf)
    return _marginals(np.maximum(logs, -1e305))  # A finite stand-in for log 0 keeps dead ends free of NaN.


def _divergence(n: int) -> float:
    return n * math.lgamma(n + 1)


def _refuse_large(n: int) -> None:
    if n > MOST_HEDGE_ITEMS:
        raise InputError(
            f"Exact Hedge takes n 2^n steps a trial, so n may be at most {MOST_HEDGE_ITEMS}, not {n}. "
            "Use fewer items, or PermELearn."
        )


@cache
def _layers(n: int) -> list[tuple[Ints, Ints]]:
    """For item i, a column for each set of i taken positions: those still free, and the sets they lead to."""
    subsets = np.arange(2**n)
    taken = (subsets[:, None] >> np.arange(n)) & 1
    sizes = taken.sum(axis=1)
    layers = []
    for item in range(n):
        here, following = subsets[sizes == item], subsets[sizes == item + 1]
        free = np.nonzero(1 - taken[here])[1].reshape(len(here), n - item).T.copy()
        layers.append((free, np.searchsorted(following, here | (1 << free))))
    return layers


def _chances(logs: Floats) -> list[Floats]:
    """For each item, laid out as in `_layers`: the chance of each free position, given those taken."""
    chances, log_completions = [], np.zeros(1)
    for row, (free, onward) in zip(logs[::-1], _layers(len(logs))[::-1], strict=True):
        scores = row[free] + log_completions[onward]
        peaks = scores.max(axis=0)
        weights = np.exp(scores - peaks)
        sums = weights.sum(axis=0)
        chances.append(weights / sums)
        log_completions = peaks + np.log(sums)
    return chances[::-1]


def _marginals(logs: Floats) -> Floats:
    """Pushing probability forward gives sums of exactly 1, however coarse the logs have become."""
    n = len(logs)
    marginals, reached = np.empty((n, n)), np.ones(1)
    for item, ((free, onward), chances) in enumerate(zip(_layers(n), _chances(logs), strict=True)):
        flow = (chances * reached).ravel()
        marginals[item] = np.bincount(free.ravel(), flow, n)
        reached = np.asarray(np.bincount(onward.ravel(), flow), dtype=np.float64)
    return marginals
