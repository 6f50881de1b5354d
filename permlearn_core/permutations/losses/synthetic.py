"""Made-up data: noisy rankings of a hidden target, random loss matrices, and coins."""

import math
from collections.abc import Callable

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import number, whole_number
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.matrices import permutation_matrix
from permlearn_core.permutations.rankings.series import Rankings, chunks
from permlearn_core.permutations.seeds import Purpose, check_seed, stream
from permlearn_core.permutations.shapes import Shape
from permlearn_core.sharing import read_only

_TIDE_GAP = 0.125
_FIRST_TIDE = 10
_TIDE_GROWTH = 1.6


def noisy_rankings(n: int, trials: int, noise: float = 0.3, seed: int = 0) -> Rankings:
    """Rankings by (1 - noise) * a hidden target's evenly spread scores + noise * Gaussian luck.

    Scores and luck both have variance 1, so noise 0 repeats the target and noise 1 is pure chance.

    >>> noisy_rankings(4, 50, noise=0).to_frame().nunique().tolist()
    [1, 1, 1, 1]
    """
    return switching_rankings(n, trials, noise, seed, switches=0)


def switching_rankings(n: int, trials: int, noise: float = 0.3, seed: int = 0, switches: int = 3) -> Rankings:
    """As `noisy_rankings`, with a fresh target `switches` times, at even intervals."""
    n, trials = check_size(n, trials)
    periods = min(whole_number(switches, "switches") + 1, trials)
    rng = stream(seed, Purpose.LOSSES)
    targets = _targets(n, periods, rng)
    return _observed(lambda t: targets[t * periods // trials], n, trials, noise, rng)


def drifting_rankings(n: int, trials: int, noise: float = 0.3, seed: int = 0, legs: int = 2) -> Rankings:
    """As `noisy_rankings`, with scores that glide from one random target to the next, `legs` times."""
    n, trials = check_size(n, trials)
    legs = min(whole_number(legs, "legs", 1), trials)
    rng = stream(seed, Purpose.LOSSES)
    targets = _targets(n, legs + 1, rng)

    def scores(t: Ints) -> Floats:
        leg, part = np.divmod(t * legs, trials)
        angle = (np.pi / 2 * part / trials)[:, None]  # Mixing by cosine and sine keeps the variance near 1.
        mixed: Floats = np.cos(angle) * targets[leg] + np.sin(angle) * targets[leg + 1]
        return mixed

    return _observed(scores, n, trials, noise, rng)


def _targets(n: int, count: int, rng: np.random.Generator) -> Floats:
    spread = (np.arange(n) - (n - 1) / 2) / (np.arange(n).std() or 1)
    return rng.permuted(np.tile(spread, (count, 1)), axis=1)


def _observed(
    scores: Callable[[Ints], Floats], n: int, trials: int, noise: float, rng: np.random.Generator
) -> Rankings:
    noise = number(noise, "noise", most=1)
    start = np.empty((trials, n), dtype=np.int16)
    for rows in chunks(trials, n):
        true = scores(np.arange(rows.start, rows.stop))
        seen = (1 - noise) * true + noise * rng.standard_normal(true.shape)
        np.put_along_axis(start[rows], seen.argsort(axis=1, kind="stable"), np.arange(n), axis=1)
    return Rankings(start, start + np.int16(1))


class RandomLosses(Losses):
    """Every entry uniform in [0, 1] and independent, so there is nothing to learn."""

    def __init__(self, n: int | Shape, trials: int, seed: int = 0) -> None:
        super().__init__(n, trials)
        self._seed = check_seed(seed)

    def _matrix(self, t: int) -> Floats:
        return _free_to_leave_out(self.shape, _uniform(self.shape, self._seed, t))


class CellCoins(Losses):
    """Each cell is a coin of its own, which loses 1 with a chance in `means` (n, m), from 0.2 to 0.8."""

    def __init__(self, n: int | Shape, trials: int, seed: int = 0) -> None:
        super().__init__(n, trials)
        self._seed = check_seed(seed)
        self.means = read_only(self._hidden_means(stream(seed, Purpose.MEANS)))

    def _hidden_means(self, rng: np.random.Generator) -> Floats:
        return rng.uniform(0.2, 0.8, self.shape.size)

    def _chances(self, t: int) -> Floats:
        return self.means

    def _matrix(self, t: int) -> Floats:
        return _free_to_leave_out(self.shape, _uniform(self.shape, self._seed, t) < self._chances(t))


class Tides(CellCoins):
    """Coins of which one hidden assignment's are always the best, while all rise and fall together.

    Each tide lasts longer than the last. A learner that compares means taken at different times is misled.
    """

    def _hidden_means(self, rng: np.random.Generator) -> Floats:
        return _TIDE_GAP * (
            1 - permutation_matrix(self.shape.cheapest(rng.random(self.shape.size)), self.shape.m)
        )

    def _chances(self, t: int) -> Floats:
        is_high = int(math.log(t / _FIRST_TIDE + 1, _TIDE_GROWTH)) % 2 == 0
        return self.means + (1 - _TIDE_GAP) if is_high else self.means


def _uniform(shape: Shape, seed: int, t: int) -> Floats:
    return stream(seed, Purpose.LOSSES, t).random(shape.size)


def _free_to_leave_out(shape: Shape, losses: Floats | Bools) -> Floats:
    matrix = np.asarray(losses, dtype=np.float64)
    if shape.leaves_out:
        matrix[:, -1] = 0.0
    return matrix
