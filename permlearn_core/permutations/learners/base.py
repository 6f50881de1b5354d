"""What the game asks of a learner."""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.birkhoff.prediction import Draw, draw_component
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.limits import MOST_ETA, check_items


class Learner(ABC):
    """Write `predict` and `update`; the rest has defaults.

    The game replays trials from deep copies, so a learner must be deterministic given its attributes.
    """

    comparator: Comparator = "permutation"
    estimated = False
    """Whether `predict` is a Monte Carlo estimate of the expectation."""
    eta: float | None = None
    """The rate behind the next prediction, if the learner has one."""
    convergence = Convergence(steps=0, error=0.0, tolerance=0.0)
    """The record of the last update's solver, if it has one."""

    def __init__(self, n: int) -> None:
        self.n = check_items(n)

    @abstractmethod
    def predict(self) -> Floats:
        """(n, n): the expectation of the next prediction. Later updates must not write to this array."""

    @abstractmethod
    def update(self, loss: ArrayLike) -> Update | None:
        """Learn from a loss matrix (n, n). If that multiplies the weights, return the arithmetic."""

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        """The prediction itself, with `leading` components to show. These must not change what is drawn."""
        return draw_component(self.predict(), rng, leading)

    def bound(self, best_losses: Floats) -> Floats | None:
        """(T,): the most regret possible after each trial, given the comparator's loss so far."""
        return None

    def certificate(self) -> float | None:
        """A bound on the regret so far, for a learner that works one out as it goes."""
        return None


def check_eta(eta: object) -> float:
    return number(eta, "eta", most=MOST_ETA)
