"""The arithmetic of one multiplicative update."""

from dataclasses import dataclass

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations.balancing.scaling import Weights


@dataclass(frozen=True, eq=False, repr=False)
class Update:
    """One update in the log domain, where it stays finite at any rate and however late the trial.

        log_balanced = log_kept + log_multiplier + log_row[:, None] + log_column
        new weights  = (1 - share) * exp(log_balanced) + share * the even weights, which are 1 / n if square

    At a fixed rate `exponent` is 1. When the rate tunes itself, `eta` is the new rate and `exponent` is
    the new rate over the old, which restates all earlier losses at the new rate. That learner starts at an
    infinite rate, so its first real update has exponent 0. Until then every loss has charged all
    permutations alike and the weights stay as they are, which is recorded as eta 0 and exponent 1.
    For `Bandit`, `loss` is its estimate of the whole matrix, and a falling rate draws the weights towards
    exp(`log_anchor`).
    """

    _old: Weights
    loss: Floats
    eta: float
    log_row: Floats
    log_column: Floats
    exponent: float = 1.0
    share: float = 0.0
    log_anchor: Floats | None = None

    def __repr__(self) -> str:
        return f"<Update: eta {self.eta:.3g}, exponent {self.exponent:.3g}, share {self.share:.3g}>"

    @property
    def log_old(self) -> Floats:
        """(n, m): the log of the old weight, which is -inf for a forbidden pair."""
        return self._old.log_matrix[: len(self.loss)]

    @property
    def log_kept(self) -> Floats:
        """(n, m): exponent * log of the old weight, plus (1 - exponent) * `log_anchor` if there is one."""
        logs = self.log_old
        if self.log_anchor is not None:
            return self.exponent * logs + (1 - self.exponent) * self.log_anchor
        return self.exponent * logs if self.exponent else np.where(logs > -np.inf, 0.0, logs)

    @property
    def log_multiplier(self) -> Floats:
        """(n, m): -eta * loss."""
        return -self.eta * self.loss

    @property
    def log_multiplied(self) -> Floats:
        """(n, m): the log weights after multiplying and before balancing."""
        return self.log_kept + self.log_multiplier

    @property
    def log_balanced(self) -> Floats:
        return self.log_multiplied + self.log_row[:, None] + self.log_column
