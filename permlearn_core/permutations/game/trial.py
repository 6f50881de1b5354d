"""Everything that happened in one trial."""

from dataclasses import dataclass, field

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.permutations.birkhoff.prediction import Draw
from permlearn_core.permutations.game.turns import covered
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.learners.update import Update
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.seeds import Purpose, stream


@dataclass(frozen=True, eq=False, repr=False)
class Trial:
    """Trial `t`, from 0: the expected matrix `before` predicts, `loss` is paid, and `after` is learned.

    `update` is the arithmetic from `before` to `after`, or None if the learner does not multiply them.
    A learner that sees only the chosen cells has `estimates` (n, m) of their mean losses after this trial.
    """

    t: int
    before: Floats
    loss: Floats
    after: Floats
    update: Update | None
    estimates: Floats | None
    _learner: Learner
    _seed: int
    _choice: Ints | None
    _draws: dict[int, Draw] = field(default_factory=dict)

    def __repr__(self) -> str:
        return f"<Trial {self.t}: expected loss {self.expected_loss:.4g}>"

    @property
    def seen(self) -> Floats:
        """(n, m): `loss` as the learner was shown it, with NaN in any cell that stayed covered."""
        return self.loss if self._choice is None else covered(self.loss, self._choice)

    @property
    def prediction(self) -> Ints:
        """(n,): the place that the draw gave each item."""
        if self._choice is not None:
            return self._choice
        return (list(self._draws.values()) or [self.draw(leading=0)])[0].permutation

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
        return cost_of(self.prediction, self.loss)

    def draw(self, leading: int = 5) -> Draw:
        """The prediction, from this trial's own seed, and up to `leading` components to show beside it."""
        if whole_number(leading, "leading") not in self._draws:
            self._draws[leading] = self._learner.draw(stream(self._seed, Purpose.PREDICTION, self.t), leading)
        return self._draws[leading]
