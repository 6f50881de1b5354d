"""Everything that happened in one trial."""

from dataclasses import dataclass, field

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.seeds import Purpose, stream


@dataclass(frozen=True, eq=False)
class Trial:
    """Trial `t`, from 0: the expected matrix `before` predicts, `loss` is paid, and `after` is learned.

    `update` is the arithmetic from `before` to `after`, or None if the learner does not multiply them.
    """

    t: int
    before: Floats
    loss: Floats
    after: Floats
    update: Update | None
    _learner: Learner = field(repr=False)
    _seed: int = field(repr=False)
    _draws: dict[int, Draw] = field(default_factory=dict, repr=False)

    @property
    def eta(self) -> float | None:
        """The rate behind `before`: None for a learner without one, and inf as self-tuning starts."""
        return self._learner.eta

    @property
    def expected_loss(self) -> float:
        return float(np.vdot(self.before, self.loss))

    @property
    def sampled_loss(self) -> float:
        """What the drawn prediction paid."""
        drawn = list(self._draws.values()) or [self.draw(leading=0)]
        return cost_of(drawn[0].permutation, self.loss)

    def draw(self, leading: int = 5) -> Draw:
        """The prediction, from this trial's own seed, and up to `leading` components to show beside it."""
        if whole_number(leading, "leading") not in self._draws:
            self._draws[leading] = self._learner.draw(stream(self._seed, Purpose.PREDICTION, self.t), leading)
        return self._draws[leading]
