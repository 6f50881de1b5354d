"""The proof of the regret bound, trial by trial, in numbers."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.runs import Run
from permlearn_core.permutations.matrices import check_permutation, cost_of
from permlearn_core.permutations.names import data_frame
from permlearn_core.progress import Report, reported

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class EntropyProgress:
    """How W closes in on a comparator U, in D(U, W) = sum(U ln(U / W) + W - U).

    `divergence` (T + 1,) is D(U, W) before each trial and at the end. Each trial it falls by
    `multiplication` + `balancing`, both (T,). The lemma says that multiplication >= `lower_bound` =
    (1 - e^-eta) W.L - eta U.L, and the projection that balancing >= 0.
    """

    divergence: Floats
    multiplication: Floats
    balancing: Floats
    lower_bound: Floats
    run: Run

    def __repr__(self) -> str:
        start, end = self.divergence[[0, -1]]
        return f"<EntropyProgress: {len(self.balancing):,} trials, divergence from {start:.4g} to {end:.4g}>"

    def to_frame(self) -> "pd.DataFrame":
        """The progress in each trial from 1, and the divergence after it."""
        columns = {name: getattr(self, name) for name in ("multiplication", "balancing", "lower_bound")}
        columns = {"divergence": self.divergence[1:], **columns}
        return data_frame(columns, range(1, len(self.divergence))).rename_axis("trial")

    @property
    def total(self) -> Floats:
        return self.multiplication + self.balancing


def entropy_progress(
    run: Run, comparator: ArrayLike | None = None, progress: Report | None = None
) -> EntropyProgress:
    """The progress of a fixed-rate run towards a permutation (n,), by default the best in hindsight.

    >>> from permlearn_core.permutations import CoinFlips, PermELearn, play
    >>> progress = entropy_progress(play(PermELearn(4, eta=0.5), CoinFlips(4, 20)))
    >>> bool((progress.total >= progress.lower_bound - 1e-9).all())
    True
    """
    if not run.shape.is_square or run.feedback != "full":
        raise InputError("The proof is about permutations, with every loss seen.")
    target = run.best_comparator if comparator is None else check_permutation(comparator, run.n, "comparator")
    divergence, multiplication, balancing, lower_bound = (
        np.empty(len(run) + extra) for extra in (1, 0, 0, 0)
    )
    for trial in reported(run.trials(), len(run), progress):
        update, t = trial.update, trial.t
        if update is None or update.eta != trial.eta or update.exponent != 1 or update.share:
            raise InputError("The proof is about multiplying at a fixed rate: set eta, and leave share at 0.")
        multiplied = update.log_multiplied
        before, between, after = (
            float(np.exp(logs).sum()) - run.n - cost_of(target, logs)
            for logs in (update.log_old, multiplied, update.log_balanced)
        )
        divergence[t : t + 2] = before, after
        multiplication[t], balancing[t] = before - between, between - after
        lower_bound[t] = -math.expm1(-update.eta) * trial.expected_loss - update.eta * cost_of(
            target, trial.loss
        )
    return EntropyProgress(divergence, multiplication, balancing, lower_bound, run)
