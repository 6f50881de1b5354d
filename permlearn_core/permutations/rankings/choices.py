"""The Plackett-Luce likelihood: a ranking as one choice after another among the items left."""

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations.rankings.series import Places
from permlearn_core.pulse import pulse

_MOST_SLOTS_MULTIPLIED = 48


class ChoiceSets:
    """D trials of at most M items. Arrays are (M, D): a column lists one trial's `entrants`, best first.

    Item i is chosen with a chance proportional to exp(strength[i]). Nothing is chosen among those tied for
    last, and other ties follow Efron: at each of a tie's choices, an equal part of every tied item has left.
    The slots that a smaller trial leaves empty hold the entrant n. `rows` says which trials these are.
    """

    def __init__(self, start: Places, stop: Places, rows: slice = slice(None)) -> None:
        self.n, self.rows = start.shape[1], rows
        self.field = stop.max(axis=1)
        order = start.argsort(axis=1, kind="stable")[:, : max(int(self.field.max()), 1)]
        self.start, stop = (np.take_along_axis(edge, order, axis=1).T.copy() for edge in (start, stop))
        self.entrants = np.where(stop > self.start, order.T, self.n).copy()
        self.chosen = stop < self.field
        self.depth = int(self.chosen.any(axis=1).sum())
        slots = np.arange(len(stop))[:, None]
        self._up_to = np.tri(len(slots)) if len(slots) <= _MOST_SLOTS_MULTIPLIED else None
        left = np.where(self.chosen, self.field - slots, 1)
        self._log_orders = np.log(left).sum(axis=0)
        self.information = (1 - 1 / left).sum(axis=0) / np.maximum(self.field, 1)
        """(D,): what a trial can be expected to tell about each of its entrants, if all are equal."""
        self._tied = np.nonzero(self.chosen & (stop - self.start > 1))
        slot, trial = self._tied
        self._first, self._after = (self.start[self._tied], trial), (stop[self._tied], trial)
        self._staying = (self._after[0] - slot) / (self._after[0] - self._first[0])

    def in_slots(self, values: Floats) -> Floats:
        """(M, D): the value (n,) of each slot's entrant, and 0 in an empty slot."""
        return np.concatenate([values, [0.0]]).take(self.entrants)

    def by_item(self, values: Floats) -> Floats:
        """(n,): each item's sum of values, which are given by slot (M, D) or by trial (D,)."""
        if values.ndim == 1:
            values = np.tile(values, len(self.entrants))
        return np.asarray(np.bincount(self.entrants.ravel(), values.ravel(), self.n + 1)[:-1], np.float64)

    def judge(self, worth: Floats) -> tuple[Floats, Floats]:
        """From exp(strength) by slot: each trial's log-likelihood above that of equal strengths (D,), and
        how often each slot's entrant could expect to be chosen (M, D). The gradient is `chosen` less that.
        """
        pulse()
        totals = self._totals(worth)
        chances = np.where(self.chosen, worth, 1.0) / totals
        fit = np.log(chances, out=chances).sum(axis=0) + self._log_orders
        return fit, worth * self._while_left(self.chosen / totals)

    def coupling(self, worth: Floats) -> Floats:
        """(M, D): the Hessian links two entrants by their worths times this value of the earlier."""
        return self._while_left(self.chosen / self._totals(worth) ** 2)

    def _totals(self, worth: Floats) -> Floats:
        """The worth of all those left at each choice, and 1 where there is no choice."""
        left = worth[::-1].cumsum(axis=0)[::-1] if self._up_to is None else self._up_to.T @ worth
        if len(self._staying):
            left[self._tied] = self._staying * left[self._first] + (1 - self._staying) * left[self._after]
        return np.where(self.chosen, left, 1.0)

    def _while_left(self, values: Floats) -> Floats:
        """Each entrant's sum of the values of the choices at which it was still left. Overwrites them."""
        if len(self._staying):
            shared, values[self._tied] = values[self._tied], 0.0
            np.add.at(values, self._first, shared * self._staying)
            np.add.at(values, self._after, shared * (1 - self._staying))
        # A product with a triangle is several times faster than a short cumulative sum.
        return values.cumsum(axis=0) if self._up_to is None else self._up_to @ values
