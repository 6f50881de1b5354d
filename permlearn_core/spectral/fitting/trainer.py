"""Fast variants of EM on a study's data, with an account of the work that they take."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import digamma

from permlearn_core.convergence import Convergence
from permlearn_core.spectral.fitting.selection import Study
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.solvers.baum_welch import expected_counts, iterate, maximised
from permlearn_core.spectral.solvers.forward_backward import Counts, ForwardBackward

_USUAL_EVENTS = 200_000
_MOST_SEARCHED = 500_000
_MINIBATCH, _BATCH = 4_000, 100_000
_BRIEFLY = 6
_SETTLING_STEPS = 2
_MOST_FINAL_STEPS = 50
_TOLERANCE = 1e-5


@dataclass(frozen=True, eq=False)
class Attempt:
    """A model of the training part. Both losses are negative log-likelihoods."""

    model: HiddenStateModel
    counts: Counts
    training_loss: float
    held_out_loss: float
    sparse: bool

    @cached_property
    def criterion(self) -> float:
        """Akaike's, plus the held-out loss, which alone is too noisy to tell sizes apart."""
        used = sum(int((counts > 0.5).sum() - (counts.sum(axis=-1) > 0.5).sum()) for counts in self.counts)
        return self.training_loss + self.held_out_loss + used


class Trainer:
    """`work` is the allowance for a sample of the usual size; `_work` defines its unit."""

    def __init__(self, study: Study, work: float) -> None:
        self.study, self.alphabet = study, study.alphabet
        self.rng = np.random.default_rng(study.seed)
        scale = study.events / _USUAL_EVENTS
        self.allowance, self.spent = work * study.budget * max(math.sqrt(scale), 1), 0.0
        searched = study.training.head(_MOST_SEARCHED)
        self._events, self._training = searched.events, _batches(searched)
        self._minibatches = _batches(_shallow(searched), _MINIBATCH)
        self._held_out = _batches(study.held_out)
        self._steps = min(60 + 10 * len(self._minibatches), 400)

    def train(self, start: HiddenStateModel, informed: bool = False) -> Attempt:
        """Stepwise EM, and then full steps. An `informed` start needs fewer than a random one."""
        return self.settle(self._stepwise(start, self._steps // (2 if informed else 1), 0.7), sparse=True)

    def retrain(self, start: HiddenStateModel, hopeless: float = math.inf) -> Attempt | None:
        """The same, briefly, from a start that was trained. None if its held-out loss is `hopeless`."""
        model = self._stepwise(start, self._steps // _BRIEFLY, 0.4)
        return (
            self.settle(model, sparse=True) if -self._expected(self._held_out, model)[1] < hopeless else None
        )

    def _stepwise(self, model: HiddenStateModel, steps: int, rate: float) -> HiddenStateModel:
        """Updates after each minibatch."""
        running = None
        for step, choice in enumerate(self.rng.integers(len(self._minibatches), size=steps)):
            batch = self._minibatches[choice]
            scale = self._events / batch.tree.events
            fresh = Counts(*(scale * counts for counts in self._expected([batch], model)[0]))
            # Large steps shake the model out of poor optima; the last, small ones average the noise away.
            weight = rate * min(max(2.5 * (1 - step / steps), 0.05), 1)
            running = Counts(
                *(old + weight * (new - old) for old, new in zip(running or fresh, fresh, strict=True))
            )
            model = maximised(running, self.alphabet, pseudocount=0.1 * (scale if step < 3 else 1))
        return model

    def settle(self, model: HiddenStateModel, sparse: bool) -> Attempt:
        for _ in range(_SETTLING_STEPS):
            model = self._estimate(self._expected(self._training, model)[0], sparse)
        counts, log_likelihood = self._expected(self._training, model)
        return Attempt(model, counts, -log_likelihood, -self._expected(self._held_out, model)[1], sparse)

    def finish(self, trial: Attempt, work: float) -> tuple[HiddenStateModel, Convergence]:
        """Full steps on all the data, until they converge or have taken `work`."""
        steps = int(work / _work(self._everything, trial.model.states, trial.model.by_symbol)) - 1
        training = iterate(
            trial.model,
            lambda model: self._expected(self._everything, model),
            lambda counts: self._estimate(counts, trial.sparse),
            self.study.events,
            min(max(steps, 1), _MOST_FINAL_STEPS),
            _TOLERANCE,
        )
        return training.model, training.convergence

    def price(self, states: int, by_symbol: bool, warm: bool = False) -> float:
        """The work that `train` would take."""
        step = _work(self._minibatches, states, by_symbol) / len(self._minibatches)
        full = (_SETTLING_STEPS + 1) * _work(self._training, states, by_symbol)
        return step * (self._steps // _BRIEFLY if warm else self._steps) + full

    @cached_property
    def _everything(self) -> list[ForwardBackward]:
        whole = self._events == self.study.training.events
        return (self._training if whole else _batches(self.study.training)) + self._held_out

    def _expected(self, batches: Sequence[ForwardBackward], model: HiddenStateModel) -> tuple[Counts, float]:
        self.spent += _work(batches, model.states, model.by_symbol)
        self.study.report(self.spent / self.allowance)
        return expected_counts(batches, model)

    def _estimate(self, counts: Counts, sparse: bool) -> HiddenStateModel:
        """Smoothed, or by variational Bayes, where exp(digamma(count)) starves what is hardly used."""
        if not sparse:
            return maximised(counts, self.alphabet, pseudocount=1)
        kept = Counts(*(np.exp(digamma(own + 1e-3)) + 1e-4 * own for own in counts))
        return maximised(kept, self.alphabet, pseudocount=0.02)


def _batches(pieces: Pieces, events: int = _BATCH) -> list[ForwardBackward]:
    return [
        ForwardBackward(part.tree, len(pieces.sample.alphabet), single=True) for part in pieces.parts(events)
    ]


def _work(batches: Sequence[ForwardBackward], states: int, by_symbol: bool) -> float:
    """A pass pays for each node, for each level, and for each parameter."""
    node, level = 45 + 8 * states + 0.045 * states**2, 55_000 if by_symbol else 25_000
    parameters = states * (batches[0].symbols * (states if by_symbol else 1) + states)
    return sum(node * len(own.tree) + level * len(own.tree.levels) + 10 * parameters for own in batches)


def _shallow(pieces: Pieces) -> Pieces:
    """A minibatch takes as long as its longest sequence, so drop the rare long tails, or cut them all up."""
    lengths = pieces.sample.lengths
    longest = min(int(np.quantile(lengths, 0.9)) + 1, 100)
    if np.minimum(lengths, longest).sum() < 0.7 * lengths.sum():
        return pieces.cut(50)
    return pieces.cut(longest).take(np.append(0, pieces.cuts(longest).cumsum()[:-1]))
