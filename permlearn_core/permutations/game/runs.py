"""Play a learner against a source of losses, and look back at any trial."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.comparators import Comparator, best_fixed, best_losses_so_far
from permlearn_core.permutations.game.trial import Trial
from permlearn_core.permutations.game.turns import Turns, copied
from permlearn_core.permutations.learners.base import Feedback, Learner, shape_of
from permlearn_core.permutations.losses.streams import Losses, Source, as_source
from permlearn_core.permutations.matrices import cost_of
from permlearn_core.permutations.names import data_frame
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.permutations.shapes import Shape
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse
from permlearn_core.sharing import lazy, read_only

if TYPE_CHECKING:
    import pandas as pd

_CHECKPOINT_BYTES = 32 * 2**20
_LEAST_SPACING = 16


@dataclass(frozen=True, eq=False, repr=False)
class Run:
    """A finished game. Any trial is rebuilt from a checkpoint, and threads may share a run.

    `expected_loss` (T,) is W.L in each trial, and `total_loss` (n, m) sums the loss matrices. `rates` (T,)
    is the rate behind each prediction, or None. `convergence` holds the steps of all trials together and
    the worst error of any.
    """

    source: Source
    seed: int
    expected_loss: Floats
    total_loss: Floats
    rates: Floats | None
    convergence: Convergence
    _certificates: Floats | None = field(repr=False)
    _checkpoints: list[Turns] = field(repr=False)
    _spacing: int = field(repr=False)
    _final_weights: Floats = field(repr=False)

    def __len__(self) -> int:
        return len(self.expected_loss)

    def __repr__(self) -> str:
        size = f"{len(self):,} trials, {self.n:,} items"
        verdict = "" if self.convergence.converged else ", did not converge"
        return f"<Run: {type(self._first).__name__}, {size}, loss {self.expected_loss.sum():.4g}{verdict}>"

    def to_frame(self, t: int | None = None) -> "pd.DataFrame":
        """A row of losses, regret, bound and rate for each trial or, given `t`, the labelled `weights(t)`."""
        if t is not None:
            return self.shape.axes.frame(self.weights(t))
        columns: dict[str, Floats | None] = {
            "expected_loss": self.expected_loss,
            "regret": self.regret,
            "bound": self.bound,
        }
        columns["eta"] = self.rates
        return data_frame(
            {name: values for name, values in columns.items() if values is not None}, self.labels
        )

    @property
    def _first(self) -> Learner:
        return self._checkpoints[0].learner

    @property
    def learner(self) -> Learner:
        """A copy of the learner as it began."""
        return copied(self._first)

    @property
    def n(self) -> int:
        return self.source.n

    @property
    def items(self) -> tuple[str, ...]:
        return self.source.items

    @property
    def shape(self) -> Shape:
        return self.source.shape

    @property
    def places(self) -> tuple[str, ...]:
        return self.shape.places

    @property
    def feedback(self) -> Feedback:
        """What the learner was shown: "full" losses, or the "chosen" cells only."""
        return self._first.feedback

    @property
    def labels(self) -> Sequence[str]:
        return self.source.labels

    @property
    def estimated(self) -> bool:
        """Whether the weights, and so the expected loss and the regret, are Monte Carlo estimates."""
        return self._first.estimated

    @property
    def comparator(self) -> Comparator:
        """What regret is measured against: the best fixed "permutation", or "mapping"."""
        return self._first.comparator

    @lazy
    def best_permutation(self) -> Ints:
        """(n,): the fixed permutation with the least total loss."""
        if isinstance(self.source, Losses):
            return self.source.best_permutation()
        return best_fixed(self.total_loss, "permutation", self.shape)

    @lazy
    def best_comparator(self) -> Ints:
        """(n,): `best_permutation`, or the best mapping for a learner of mappings."""
        if self.comparator == "permutation":
            return self.best_permutation
        return best_fixed(self.total_loss, self.comparator, self.shape)

    @property
    def best_loss(self) -> float:
        """L_best: the total loss of `best_comparator`."""
        return cost_of(self.best_comparator, self.total_loss)

    @lazy
    def best_losses(self) -> Floats:
        """(T,): L_best of the trials so far, after each trial."""
        return self._find_best_losses(None)

    def with_regret(self, progress: Report | None = None) -> "Run":
        """This run, after doing the work behind `best_losses`, `regret` and `bound` with `progress`."""
        if "best_losses" not in vars(self):
            vars(self)["best_losses"] = read_only(self._find_best_losses(progress))
        return self

    def _find_best_losses(self, progress: Report | None) -> Floats:
        if isinstance(self.source, Losses):
            return self.source.best_losses(self.comparator, progress)
        turns = self._turns_at(0)
        losses = (turns.step().loss for _ in range(len(self)))
        return best_losses_so_far(losses, len(self), self.comparator, self.shape, progress)

    @lazy
    def regret(self) -> Floats:
        """(T,): the expected loss so far, less that of the best fixed comparator for those trials."""
        return np.asarray(self.expected_loss.cumsum() - self.best_losses)

    @property
    def final_regret(self) -> float:
        """The last entry of `regret`, without the work of the others."""
        return float(self.expected_loss.sum()) - self.best_loss

    @lazy
    def bound(self) -> Floats | None:
        """(T,): what `regret` cannot exceed, or None. A learner that began already trained has none.

        For a learner that sees only the chosen cells, it bounds the mean regret over its draws.
        """
        if not np.allclose(self._first.predict(), self.shape.even_weights()[: self.n], rtol=1e-14, atol=0):
            return None
        return self._first.bound(self.best_losses) if self._certificates is None else self._certificates

    @lazy
    def sampled_loss(self) -> Floats:
        """(T,): what each trial's drawn prediction paid."""
        return np.array([trial.sampled_loss for trial in self.trials()])

    def loss_of(self, permutation: ArrayLike) -> float:
        """The total loss of one fixed permutation (n,)."""
        return cost_of(self.shape.check(permutation, "permutation"), self.total_loss)

    def weights(self, t: int) -> Floats:
        """(n, m): the expected matrix after `t` trials, from 0 to T."""
        if whole_number(t, "t", 0, len(self)) == len(self):
            return self._final_weights.copy()
        return np.array(self._turns_at(t).learner.predict(), dtype=float)

    def weights_at(self, trials: Iterable[int]) -> Iterator[Floats]:
        """`weights(t)` for each of `trials`, which rise and are below T. No trial is replayed twice."""
        turns = None
        for t in trials:
            turns = self._turns_at(t, turns)
            yield np.array(turns.learner.predict(), dtype=float)

    def trial(self, t: int) -> Trial:
        """Trial `t`, from 0."""
        return next(self.trials(whole_number(t, "t", 0, len(self) - 1)))

    def trials(self, start: int = 0, stop: int | None = None) -> Iterator[Trial]:
        """Trials `start` to `stop` - 1, or to the end. Each costs one update."""
        start = whole_number(start, "start", 0, len(self))
        return self._replay(start, len(self) if stop is None else min(whole_number(stop, "stop"), len(self)))

    def _replay(self, start: int, stop: int) -> Iterator[Trial]:
        if start >= stop:
            return
        turns = self._turns_at(start)
        for t in range(start, stop):
            learner = copied(turns.learner)
            turn = turns.step()
            before, after = (
                read_only(np.array(each.predict(), dtype=float)) for each in (learner, turns.learner)
            )
            estimates = turns.learner.estimates()
            yield Trial(t, before, turn.loss, after, turn.update, estimates, learner, self.seed, turn.choice)

    def _turns_at(self, t: int, turns: Turns | None = None) -> Turns:
        """`turns` are played on from, unless a checkpoint is nearer."""
        if turns is None or not t - t % self._spacing <= turns.t <= t:
            turns = self._checkpoints[t // self._spacing].copy()
        while turns.t < t:
            turns.step()
            pulse()
        return turns


def play(
    learner: Learner,
    source: Source | ArrayLike,
    seed: int = 0,
    progress: Report | None = None,
) -> Run:
    """Play a copy of `learner` against losses, a (T, n, m) array or an adversary.

    `seed` decides the drawn predictions, and so what a learner sees if it sees only the chosen cells.
    `progress` is called with the trials done and in all. A prediction that is not a mixture of what the
    learner declares, permutations by default, is refused with its trial.

    >>> from permlearn_core.permutations import PermELearn, noisy_rankings
    >>> run = play(PermELearn(5), noisy_rankings(5, 100, noise=0.3, seed=0).losses("distance"))
    >>> bool((run.regret <= run.bound).all()), run.convergence.converged
    (True, True)
    """
    source, seed = as_source(source), check_seed(seed)
    if not isinstance(learner, Learner):
        raise InputError(f"learner must be a learner such as PermELearn({source.n}), not {learner!r}.")
    if (shape := shape_of(learner)).n != source.n:
        raise InputError(f"The learner has n = {learner.n}, but the losses are about {source.n} items.")
    if not shape.allows_the_same(source.shape):
        raise InputError(
            f"The learner is for {shape}, but the losses are for {source.shape}. Make it from `losses.shape`."
        )
    trials, turns = len(source), Turns.first(learner, source, seed)
    learner = turns.learner
    spacing = max(_LEAST_SPACING, math.ceil(trials * turns.bytes / _CHECKPOINT_BYTES))
    checkpoints, total = [], np.zeros(shape.size)
    expected_loss = np.empty(trials)
    rates = None if learner.eta is None else np.empty(trials)
    certificates = None if learner.certificate() is None else np.empty(trials)
    steps, error = 0, 0.0
    with Meter(progress, trials) as meter:
        for t in range(trials):
            if t % spacing == 0:
                checkpoints.append(turns.copy())
            if rates is not None:
                rates[t] = learner.eta
            loss, expected_loss[t], *_ = turns.step()
            total += loss
            if certificates is not None:
                certificates[t] = learner.certificate()
            steps, error = steps + learner.convergence.steps, max(error, learner.convergence.error)
            meter.advance()
    return Run(
        source,
        seed,
        read_only(expected_loss),
        read_only(total),
        read_only(rates),
        Convergence(steps, error, learner.convergence.tolerance),
        certificates,
        checkpoints,
        spacing,
        np.array(learner.predict(), dtype=float),
    )
