"""What the game asks of a learner."""

from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.permutations.birkhoff.prediction import Draw, draw_component
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.limits import MOST_ETA
from permlearn_core.permutations.shapes import Shape, as_shape

Feedback: TypeAlias = Literal["full", "chosen"]


class Learner(ABC):
    """Write `predict` and `update`; the rest has defaults.

    The game replays trials from deep copies, so a learner must be deterministic given its attributes.
    """

    comparator: Comparator = "permutation"
    feedback: Feedback = "full"
    """What `update` is shown: every loss, or those of the chosen cells with NaN for the rest."""
    any_shape = False
    """Whether it can play a `Shape` with capacities or forbidden pairs."""
    estimated = False
    """Whether `predict` is a Monte Carlo estimate of the expectation."""
    eta: float | None = None
    """The rate behind the next prediction, if the learner has one."""
    convergence = Convergence(steps=0, error=0.0, tolerance=0.0)
    """The record of the last update's solver, if it has one."""

    def __init__(self, n: int | Shape) -> None:
        self.shape = shape = as_shape(n)
        self.n = shape.n
        if not (shape.is_square or self.any_shape):
            raise InputError(
                f"{type(self).__name__} plays only permutations, not the assignments of {shape}."
            )

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.n:,} items>"

    @abstractmethod
    def predict(self) -> Floats:
        """(n, m): the expectation of the next prediction. Later updates must not write to this array."""

    @abstractmethod
    def update(self, loss: ArrayLike) -> Update | None:
        """Learn from a loss matrix (n, m). If that multiplies the weights, return the arithmetic."""

    def draw(self, rng: np.random.Generator, leading: int = 0) -> Draw:
        """The prediction itself, with `leading` components to show. These must not change what is drawn."""
        return draw_component(self.predict(), rng, leading, shape_of(self).capacities)

    def bound(self, best_losses: Floats) -> Floats | None:
        """(T,): the most regret possible after each trial, given the comparator's loss so far."""
        return None

    def estimates(self) -> Floats | None:
        """(n, m): each cell's mean loss as the learner estimates it, if it does not see them all."""
        return None

    def certificate(self) -> float | None:
        """A bound on the regret so far, for a learner that works one out as it goes."""
        return None


def shape_of(learner: Learner) -> Shape:
    """A subclass may set `n` itself and never call `Learner.__init__`. It plays the permutations."""
    if not isinstance(shape := getattr(learner, "shape", None), Shape):
        if not hasattr(learner, "n"):
            raise InputError(f"{type(learner).__name__}.__init__ must call super().__init__(n).")
        return Shape(learner.n)
    return shape


def check_eta(eta: object) -> float:
    return number(eta, "eta", most=MOST_ETA)
