"""Losses built to hurt. Most treat the n cyclic shifts as experts: shift s puts item i at (i + s) mod n."""

from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.limits import check_items
from permlearn_core.permutations.losses.streams import Adversary, Losses
from permlearn_core.permutations.seeds import Purpose, stream
from permlearn_core.pulse import pulse


@lru_cache(maxsize=16)
def _shift_of_cell(n: int) -> Ints:
    """(n, n): (j - i) mod n, as a view of 2n numbers."""
    return sliding_window_view(np.arange(1, 2 * n) % n, n)[::-1]


class LeaderTrap(Losses):
    """Two shifts take turns at losing, each just as it takes the lead, and all other cells always lose.

    Follow the leader pays n every trial after the first, twice what either shift pays.
    """

    def __init__(self, n: int, trials: int) -> None:
        super().__init__(check_items(n, least=2), trials)

    def _matrix(self, t: int) -> Floats:
        by_shift = np.ones(self.n)
        by_shift[:2] = (0.5, 0.0) if t == 0 else (1 - t % 2, t % 2)
        return by_shift[_shift_of_cell(self.n)]


class CoinFlips(Losses):
    """Each shift loses n or nothing by a fair coin. Any learner's regret is of order sqrt(L_best n ln n)."""

    def __init__(self, n: int, trials: int, seed: int = 0) -> None:
        super().__init__(check_items(n), trials)
        self._flips = stream(seed, Purpose.LOSSES).integers(2, size=(trials, n), dtype=np.bool_)

    def _matrix(self, t: int) -> Floats:
        return np.asarray(self._flips[t][_shift_of_cell(self.n)], dtype=np.float64)

    def _sum(self) -> Floats:
        return np.asarray(self._flips.sum(axis=0)[_shift_of_cell(self.n)], dtype=np.float64)


class KnockOut(Adversary):
    """Knocks out the surviving shift with most weight, and charges n to every shift knocked out so far.

    After n - 1 trials, the default length, any learner has paid at least `toll` and one shift has paid
    nothing. Later trials go on sparing that shift.

    >>> round(KnockOut(3).toll, 9)
    2.5
    """

    def __init__(self, n: int, trials: int | None = None) -> None:
        n = check_items(n, least=2)
        super().__init__(n, n - 1 if trials is None else trials)
        self._out = np.zeros(n, dtype=np.bool_)

    @property
    def toll(self) -> float:
        """n (1/2 + ... + 1/n), or its smallest terms if the game ends before n - 1 trials."""
        return float((self.n / np.arange(self.n, 1, -1))[: len(self)].sum())

    def respond(self, expected: Floats) -> Floats:
        shifts = _shift_of_cell(self.n)
        if self._out.sum() < self.n - 1:
            # Rounding lets equal weights tie, so that the same shift falls on every machine.
            weights = np.bincount(shifts.ravel(), expected.ravel()).round(7)
            self._out[np.where(self._out, -1.0, weights).argmax()] = True
        return self._out[shifts].astype(np.float64)


class Spoiler(Adversary):
    """Charges 1 for the half of each row on which the learner puts most weight."""

    def __init__(self, n: int, trials: int) -> None:
        super().__init__(check_items(n), trials)

    def respond(self, expected: Floats) -> Floats:
        shifts = _shift_of_cell(self.n)
        # Ties fall along the shifts: whole columns would charge every permutation alike.
        dislike = shifts - np.rint(expected * 1e7) * self.n
        pulse()
        favourites = dislike.argpartition(self.n // 2)[:, : self.n // 2]
        pulse()
        loss = np.zeros((self.n, self.n))
        np.put_along_axis(loss, favourites, 1.0, axis=1)
        return loss
