"""The arithmetic of one multiplicative update."""

from dataclasses import dataclass

from permlearn_core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Update:
    """One update in the log domain, where it stays finite at any rate and however late the trial.

        log_balanced = log_kept + log_multiplier + log_row[:, None] + log_column
        new weights  = (1 - share) * exp(log_balanced) + share / n

    At a fixed rate `exponent` is 1. When the rate tunes itself, `eta` is the new rate and `exponent` is
    the new rate over the old, which restates all earlier losses at the new rate. That learner starts at an
    infinite rate, so its first real update has exponent 0. Until then every loss has charged all
    permutations alike and the weights stay as they are, which is recorded as eta 0 and exponent 1.
    """

    log_old: Floats
    loss: Floats
    eta: float
    log_row: Floats
    log_column: Floats
    exponent: float = 1.0
    share: float = 0.0

    @property
    def log_kept(self) -> Floats:
        """(n, n): exponent * log of the old weight."""
        return self.exponent * self.log_old

    @property
    def log_multiplier(self) -> Floats:
        """(n, n): -eta * loss."""
        return -self.eta * self.loss

    @property
    def log_multiplied(self) -> Floats:
        """(n, n): the log weights after multiplying and before balancing."""
        return self.log_kept + self.log_multiplier

    @property
    def log_balanced(self) -> Floats:
        return self.log_multiplied + self.log_row[:, None] + self.log_column
