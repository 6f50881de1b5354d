"""The order of events in a trial, shared by the first play of a game and every replay."""

from copy import deepcopy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError, Positions
from permlearn_core.permutations.game.predictions import checked_prediction
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.losses.streams import Losses, Source
from permlearn_core.permutations.matrices import loss_matrix
from permlearn_core.permutations.seeds import Purpose, stream
from permlearn_core.permutations.shapes import Shape
from permlearn_core.pulse import pulse
from permlearn_core.sharing import read_only


class Turn(NamedTuple):
    """The learner paid `expected_loss` on `loss`, and made its `update`. It drew `choice` if it had to."""

    loss: Floats
    expected_loss: float
    update: Update | None
    choice: Ints | None


@dataclass
class Turns:
    """A learner and a source, about to play trial `t`. `seed` decides the drawn predictions.

    A learner that sees only the chosen cells has to draw in every trial. `choices` (T, n) keeps those draws,
    with -1 in trials not yet played, and all copies share it, so no replay draws again.
    """

    learner: Learner
    source: Source
    seed: int
    choices: NDArray[np.int16] | None
    t: int = 0

    @classmethod
    def first(cls, learner: Learner, source: Source, seed: int) -> "Turns":
        """A new game, between copies of the two."""
        choices = None if learner.feedback == "full" else np.full((len(source), source.n), -1, dtype=np.int16)
        return cls(learner, source, seed, choices).copy()

    def step(self) -> Turn:
        """Predict, reveal as much of the loss as the learner is due, and update."""
        learner, shape = self.learner, self.source.shape
        expected = checked_prediction(learner, shape, self.t)
        pulse()
        if isinstance(self.source, Losses):
            loss = self.source[self.t]
        else:
            loss = loss_matrix(
                self.source.respond(expected.copy()), shape.size, "The adversary's loss"
            ).copy()
        # The learner pays first, and the loss is locked, so nothing that `update` does can alter the bill.
        expected_loss = float(np.vdot(expected, read_only(loss)))
        pulse()
        choice = self._choice()
        update = learner.update(loss if choice is None else covered(loss, choice))
        self.t += 1
        return Turn(loss, expected_loss, update if isinstance(update, Update) else None, choice)

    def _choice(self) -> Ints | None:
        if self.choices is None:
            return None
        if self.choices[self.t, 0] < 0:
            self.choices[self.t] = self._drawn()
        return np.array(self.choices[self.t], dtype=np.intp)

    def _drawn(self) -> Ints:
        drawn = self.learner.draw(stream(self.seed, Purpose.PREDICTION, self.t), 0).permutation
        if self.learner.comparator == "mapping":
            return drawn
        try:
            return self.source.shape.check(drawn, f"{type(self.learner).__name__}'s draw")
        except InputError as error:
            raise InputError("In ", Positions("trial", [self.t]), ", ", *error.args) from None

    def copy(self) -> "Turns":
        source = self.source
        if not isinstance(source, Losses):
            names = (source.items, source.labels)
            source = deepcopy(source, {id(shared): shared for shared in names})
        return Turns(copied(self.learner), source, self.seed, self.choices, self.t)

    @property
    def bytes(self) -> int:
        """Roughly what a copy costs."""
        return 2_000 + _bytes(
            [self.learner] if isinstance(self.source, Losses) else [self.learner, self.source]
        )


class _PulsingMemo(dict[int, object]):
    """`deepcopy` notes here each part that it has copied."""

    def __setitem__(self, original: int, copy: object) -> None:
        super().__setitem__(original, copy)
        pulse()


def copied(learner: Learner) -> Learner:
    """A deep copy, which can be stopped between one large matrix and the next."""
    return deepcopy(learner, _PulsingMemo())


def covered(loss: Floats, assignment: Ints) -> Floats:
    """A new matrix with the losses of the cells that `assignment` chose, and NaN for the rest."""
    chosen = np.arange(len(loss)), assignment
    seen = np.full(loss.shape, np.nan)
    seen[chosen] = loss[chosen]
    return seen


def _bytes(value: object, depth: int = 5) -> int:
    if isinstance(value, np.ndarray):
        return value.nbytes
    if not depth or isinstance(value, Shape):
        return 0
    parts = value if isinstance(value, list) else getattr(value, "__dict__", {}).values()
    return sum(_bytes(part, depth - 1) for part in parts)
