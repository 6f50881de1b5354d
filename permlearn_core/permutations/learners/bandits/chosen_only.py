"""What the learners that see only their own choices have in common."""

from abc import abstractmethod
from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import generator, number
from permlearn_core.errors import InputError
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import in_unit_range, sized
from permlearn_core.permutations.names import listed
from permlearn_core.permutations.shapes import Shape


class ChosenOnly(Learner):
    """A learner that is told what its own assignment paid, and nothing else. Write `predict` and `learn`.

    `counts` (n, m) says how often each cell was chosen, and `sums` what it paid in all. `unknown` marks the
    cells whose losses must be learned: not forbidden pairs, and not being left out, which costs nothing.
    """

    feedback = "chosen"
    any_shape = True

    def __init__(self, n: int | Shape) -> None:
        super().__init__(n)
        self.trials = 0
        self.counts, self.sums = np.zeros(self.shape.size), np.zeros(self.shape.size)
        self.unknown = self.shape.usable & (np.arange(self.shape.m) < self.shape.m - self.shape.leaves_out)
        self._awaiting: Ints | None = None

    @abstractmethod
    def learn(self, assignment: Ints, paid: Floats) -> Update | None:
        """Item i took place `assignment[i]` and paid `paid[i]`. `counts` and `sums` include that already."""

    def update(self, loss: ArrayLike) -> Update | None:
        """Learn from a matrix (n, m) with the losses of the drawn assignment, and NaN in every other cell."""
        seen = sized(loss, self.shape.size, "The loss matrix")
        shown = ~np.isnan(seen)
        if (shown.sum(axis=1) != 1).any():
            raise InputError(
                f"The loss matrix for {type(self).__name__} must hold one loss in each row, that of the "
                "place drawn, and NaN for the rest."
            )
        in_unit_range(np.where(shown, seen, 0.0), "The loss matrix")
        return self._count(self.shape.check(shown.argmax(axis=1), "The choice shown"), seen[shown])

    def estimates(self) -> Floats:
        """(n, m): the mean of the losses seen in each cell, or NaN where none has been."""
        return np.asarray(self.sums / np.where(self.counts > 0, self.counts, np.nan))

    def choose(self, rng: np.random.Generator) -> dict[str, str]:
        """Draw the next assignment, as each item's place by name. Then tell `observe` what it cost."""
        self._awaiting = self.draw(generator(rng)).permutation
        return self.shape.named(self._awaiting)

    def observe(self, losses: Mapping[str, float]) -> None:
        """Learn each item's loss, in [0, 1], at the place that `choose` gave it. Those left out need none."""
        if (assignment := self._awaiting) is None:
            raise InputError("There is no choice to learn from. Call choose(rng) before each observe.")
        if not hasattr(losses, "items"):
            raise InputError("losses must be a mapping from each item's name to its loss.")
        given, items = {str(item): loss for item, loss in losses.items()}, self.shape.items
        if strangers := sorted(given.keys() - set(items)):
            raise InputError(f"losses names {listed(strangers)}, but the items are {listed(items)}.")
        placed = np.flatnonzero(self.unknown[np.arange(self.n), assignment])
        if missing := [items[item] for item in placed if items[item] not in given]:
            raise InputError(f"losses has no loss for {listed(missing)}.")
        paid = np.zeros(self.n)
        paid[placed] = [number(given[items[item]], f"The loss of {items[item]!r}", most=1) for item in placed]
        self._count(assignment, paid)

    def _count(self, assignment: Ints, paid: Floats) -> Update | None:
        chosen = np.arange(self.n), assignment
        self.trials, self._awaiting = self.trials + 1, None
        self.counts[chosen] += 1
        self.sums[chosen] += paid
        return self.learn(assignment, paid)
