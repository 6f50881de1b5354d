"""How sure an order is: the chance that each item truly holds each place."""

from collections.abc import Sequence

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.ballots import Ballots, leads
from permlearn_core.permutations.rankings.order.strengths import Strengths
from permlearn_core.pulse import pulse

_MOST_COUPLED_ITEMS = 1_000
_MOST_DRAWS, _MOST_DRAWN_CELLS = 10_000, 10**6
_IMAGINED_TRIALS = 5


def place_chances(
    ballots: Ballots, fits: Sequence[tuple[int, Strengths]], rng: np.random.Generator
) -> Floats:
    """(n, n): items by places, from draws of the mean of the fitted strengths, each with its sign.

    The draws are normal, with the sandwich covariance H^-1 (B + P) H^-1, where P is the prior's precision and
    B the covariance of the gradient. B is observed, so the ranges hold where the model does not. For an item
    seen a few times it leans on the model's. Among very many items, H and B are taken to be diagonal.
    """
    n = ballots.n
    values = sum(sign * fit.values for sign, fit in fits) / len(fits)
    prior = sum(fit.width**-2 for _, fit in fits) / len(fits)
    coupled = n <= _MOST_COUPLED_ITEMS
    curvature, observed = _curvature_and_scatter(ballots, fits, coupled)
    trust = ballots.appearances / (ballots.appearances + _IMAGINED_TRIALS)
    # Weights that stand for many trials each make the gradient that much noisier than the model says.
    doubt = (1 - trust) * ballots.squares.sum() / ballots.weights.sum()
    noise = rng.standard_normal((n, min(_MOST_DRAWS, _MOST_DRAWN_CELLS // n)))
    if coupled:
        scatter = observed * np.sqrt(np.outer(trust, trust)) + curvature * np.sqrt(np.outer(doubt, doubt))
        ridge = prior + 1e-12 * scatter.diagonal().max()
        noise = scipy.linalg.cholesky(scatter + ridge * np.eye(n), lower=True) @ noise
        pulse()
        errors = scipy.linalg.solve(curvature + ridge * np.eye(n), noise, assume_a="pos")
    else:
        errors = (
            noise * (np.sqrt(trust * observed + doubt * curvature + prior) / (curvature + prior))[:, None]
        )
    return place_frequencies((errors.T - values).argsort(axis=1))


def place_frequencies(orders: Ints) -> Floats:
    """(n, n): the share of the `orders` (draws, n), which list items best first, with each in each place."""
    draws, n = orders.shape
    counts = np.bincount((orders * n + np.arange(n)).ravel(), minlength=n * n)
    return np.asarray(counts.reshape(n, n) / draws)


def _curvature_and_scatter(
    ballots: Ballots, fits: Sequence[tuple[int, Strengths]], coupled: bool
) -> tuple[Floats, Floats]:
    """The Hessian, and the sum of squares of the trials' gradients: (n, n), or their diagonals."""
    size = ballots.n + 1
    shape = (size, size) if coupled else (size,)
    curvature, scatter = np.zeros(shape), np.zeros(shape)
    for run, first in enumerate(ballots.from_top):
        weights = ballots.weights[first.rows] / len(fits)
        gradients = np.zeros((len(weights), size))
        for sign, fit in fits:
            part = fit.choices[run]
            worth = part.in_slots(np.exp(fit.values))
            expected, linked = part.judge(worth)[1], worth * part.coupling(worth)
            gradients[np.arange(len(weights)), part.entrants] += sign * (part.chosen - expected) / len(fits)
            if not coupled:
                curvature[:-1] += part.by_item((expected - worth * linked) * weights).clip(min=0.0)
                continue
            for slot in range(len(worth) - 1):
                cells = part.entrants[slot + 1 :] + part.entrants[slot] * size
                np.add.at(
                    curvature.ravel(), cells.ravel(), (worth[slot + 1 :] * (linked[slot] * weights)).ravel()
                )
                pulse()
        gradients *= np.sqrt(ballots.squares[first.rows])[:, None]
        scatter += gradients.T @ gradients if coupled else (gradients**2).sum(axis=0)
    if not coupled:
        return curvature[:-1], scatter[:-1]
    links = (curvature + curvature.T)[:-1, :-1]
    return np.diag(links.sum(axis=1)) - links, scatter[:-1, :-1]


def shortest_range(chances: Floats, first: int, last: int, level: float) -> tuple[int, int]:
    """The fewest places in a row that hold `level` of the chances (n,) and the places `first` to `last`.

    >>> shortest_range(np.array([0.02, 0.08, 0.6, 0.3]), 2, 2, 0.9)
    (2, 3)
    """
    before = np.append(0.0, chances.cumsum())
    starts: Ints = np.arange(first + 1)
    stops = np.maximum(np.searchsorted(before, before[starts] + level - 1e-9), last + 1)
    starts, stops = starts[stops < len(before)], stops[stops < len(before)]
    best = np.lexsort((before[starts] - before[stops], stops - starts))[0]
    return int(starts[best]), int(stops[best]) - 1


def chance_of_no_order(ballots: Ballots) -> float:
    """The p-value of Friedman's test, extended to ties, absence and weights, that all items are alike."""
    totals, variances = np.zeros(ballots.n), np.zeros(ballots.n)
    for part in ballots.from_top:
        lead = leads(ballots.start[part.rows], ballots.stop[part.rows])
        totals += ballots.weights[part.rows] @ lead
        variances += part.by_item(ballots.squares[part.rows] * (lead**2).sum(axis=1) / part.field.clip(min=1))
    if (items := int((seen := variances > 0).sum())) < 2:
        return 1.0
    return float(
        scipy.special.chdtrc(items - 1, (totals[seen] ** 2 / variances[seen]).sum() * (items - 1) / items)
    )
