"""Made-up rankings whose truth is known, for the benchmarks and the tests of the findings."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp

from permlearn_core.permutations import Rankings

NOISES = ("plackett_luce", "thurstone", "mallows")


def planted(
    rng: np.random.Generator,
    strengths: np.ndarray,
    trials: int,
    noise: str = "plackett_luce",
    *,
    field: int | None = None,
    listed: int | np.ndarray | None = None,
    **known: object,
) -> Rankings:
    """Rankings round `strengths`, (n,) or (trials, n), of items whose names sort as their columns do.

    With `field`, only so many items take part in each trial, and some of them more often than others. With
    `listed`, a number or (trials, 1), each ballot stops after so many.
    """
    n = strengths.shape[-1]
    strengths = np.broadcast_to(strengths, (trials, n))
    if noise == "mallows":
        places = np.take_along_axis(
            _mallows(rng, trials, n, 0.8 * np.ptp(strengths) / n), ranks(-strengths), 1
        )
    else:
        luck = rng.gumbel(size=(trials, n)) if noise == "plackett_luce" else rng.normal(0, 1.3, (trials, n))
        places = ranks(-strengths - luck).astype(float)
    if field:
        keenness = rng.normal(0, 0.6, n)
        places[ranks(-keenness - rng.gumbel(size=(trials, n))) >= field] = np.nan
    if listed is not None:
        places[places >= listed] = np.nan
    names = [f"item {item:04}" for item in range(n)]
    return Rankings.from_positions(places, names, absent="away" if field else "last", **known)


def shuffled_strengths(rng: np.random.Generator, count: int, n: int, top: float = 2.0) -> np.ndarray:
    """(count, n): evenly spread from -top to top, in a fresh order in each row."""
    return rng.permuted(np.tile(np.linspace(-top, top, n), (count, 1)), axis=1)


def ranks(values: np.ndarray) -> np.ndarray:
    """From 0, along the last axis."""
    return values.argsort(axis=-1).argsort(axis=-1)


def log_likelihoods(rankings: Rankings, strengths: np.ndarray) -> np.ndarray:
    """(T,), under Plackett-Luce and written plainly, for trials with no ties but for last."""
    left = (rankings.start[:, None, :] >= rankings.start[:, :, None]) & rankings.took_part[:, None, :]
    chosen = rankings.stop < rankings.field_sizes[:, None]
    totals = logsumexp(np.where(left, strengths, -1e9), axis=2)
    return ((strengths - totals) * chosen).sum(axis=1)


def share_right(labels: np.ndarray, truth: np.ndarray) -> float:
    """Under the best matching of the labels to the true ones."""
    counts = np.zeros((labels.max() + 1, truth.max() + 1))
    np.add.at(counts, (labels, truth), 1)
    return float(counts[linear_sum_assignment(-counts)].sum() / len(truth))


def _mallows(rng: np.random.Generator, trials: int, n: int, cost: float) -> np.ndarray:
    """(trials, n): the places of the true first, second, ... by repeated insertion."""
    places = np.zeros((trials, n))
    for item in range(n):
        odds = np.exp(cost * np.arange(item + 1))
        place = rng.choice(item + 1, trials, p=odds / odds.sum())
        places[:, :item] += places[:, :item] >= place[:, None]
        places[:, item] = place
    return places
