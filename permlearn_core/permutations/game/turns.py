"""The order of events in a trial, shared by the first play of a game and every replay."""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.losses.streams import Losses, Source
from permlearn_core.permutations.matrices import loss_matrix


@dataclass
class Turns:
    """A learner and a source, about to play trial `t`."""

    learner: Learner
    source: Source
    t: int = 0

    def step(self) -> tuple[Floats, Floats, Update | None]:
        """Predict, reveal the loss, update. Returns the expected matrix, the loss and the update."""
        expected = self.learner.predict()
        if isinstance(self.source, Losses):
            loss = self.source[self.t]
        else:
            loss = loss_matrix(
                self.source.respond(expected.copy()), self.source.n, "The adversary's loss"
            ).copy()
        self.t += 1
        return expected, loss, self.learner.update(loss)

    def copy(self) -> "Turns":
        source = self.source
        if not isinstance(source, Losses):
            names = (source.items, source.labels)
            source = deepcopy(source, {id(shared): shared for shared in names})
        return Turns(deepcopy(self.learner), source, self.t)

    @property
    def bytes(self) -> int:
        """Roughly what a copy costs."""
        copied = [self.learner] if isinstance(self.source, Losses) else [self.learner, self.source]
        values = [value for player in copied for value in vars(player).values()]
        return 2_000 + sum(value.nbytes for value in values if isinstance(value, np.ndarray))
