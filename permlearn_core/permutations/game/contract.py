"""What every learner owes the game, as checks that explain themselves."""

from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy

from permlearn_core.errors import InputError
from permlearn_core.permutations.game.runs import Run, play
from permlearn_core.permutations.learners import LearnerEntry
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.losses.sources import SOURCES
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.permutations.losses.synthetic import RandomLosses
from permlearn_core.permutations.matrices import mixture
from permlearn_core.permutations.shapes import Shape

Maker: TypeAlias = Callable[[Source], Learner]

_DRAWS = 300


@dataclass(frozen=True)
class ContractReport:
    """`failures` maps the name of each promise that the learner broke to an explanation. True if none."""

    failures: Mapping[str, str]

    def __bool__(self) -> bool:
        return not self.failures

    def __repr__(self) -> str:
        lines = [f"- {promise}: {explanation}" for promise, explanation in self.failures.items()]
        return "\n".join(["The learner breaks the contract.", *lines]) if lines else "The learner passes."


def check_learner(learner: Callable[[int], Learner] | LearnerEntry) -> ContractReport:
    """Play small games with a learner, and explain each promise that it breaks.

    `learner` is a class or function that makes one from the number of items, or an entry of `LEARNERS`.
    One that sets `any_shape` is also made from a `Shape`.

    >>> from permlearn_core.permutations import Uniform
    >>> check_learner(Uniform)
    The learner passes.
    """
    if not (isinstance(learner, LearnerEntry) or callable(learner)):
        raise InputError("Pass the learner's class, or a function such as `lambda n: MyLearner(n, eta=1)`.")

    def make(source: Source) -> Learner:
        if isinstance(learner, LearnerEntry):
            return learner.make(source)
        return learner(source.n if source.shape.is_square else source.shape)  # type: ignore[arg-type]

    failures = {}
    for promise, check in _PROMISES.items():
        try:
            explanation = next(check(make), None)
        except Exception as error:  # Whatever a learner raises is a finding about it.
            cause = error.on_screen if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            explanation = f"The game stopped. {cause}"
        if explanation:
            failures[promise] = explanation
            if check is _plays:  # The other promises are about a learner that can play.
                break
    return ContractReport(failures)


def _short_run(make: Maker) -> Run:
    losses = SOURCES["noisy"].make(4, 20, noise=0.5)
    return play(make(losses), losses)


def _plays(make: Maker) -> Iterator[str]:
    sources = [SOURCES["noisy"].make(2, 20), *(entry.make(5, 25) for entry in SOURCES.values())]
    if make(sources[0]).any_shape:
        shapes = (Shape(5, 3, [2, 1, 3], forbidden=[(0, 0)]), Shape(5, 2))
        sources += [RandomLosses(shape, 10) for shape in shapes]
    for source in sources:
        if not (record := play(make(source), source).convergence).converged:
            yield f"On {source}, its solver {record}."


def _repeats(make: Maker) -> Iterator[str]:
    run = _short_run(make)
    for start in (0, 17):
        replayed = [trial.expected_loss for trial in run.trials(start)]
        if not np.allclose(replayed, run.expected_loss[start:], rtol=0, atol=1e-12):
            yield (
                "A copy of it, shown the same losses, predicted differently, so its trials cannot be "
                "replayed. Keep all its state on `self`, a seeded generator included, and let only "
                "`update` change that state."
            )


def _leaves_predictions_alone(make: Maker) -> Iterator[str]:
    run = _short_run(make)
    learner = make(run.source)
    for trial in run.trials():
        predicted = learner.predict()
        kept = np.array(predicted)
        learner.update(trial.seen)
        if not np.array_equal(predicted, kept):
            yield "`update` wrote to an array that `predict` returned. Return a copy, or make a new array."


def _draws_as_predicted(make: Maker) -> Iterator[str]:
    run = _short_run(make)
    learner, rng = make(run.source), np.random.default_rng(0)
    for trial in run.trials(0, 3):
        learner.update(trial.seen)
    expected = np.array(learner.predict())
    if not np.array_equal(learner.draw(deepcopy(rng), 3).permutation, learner.draw(rng, 0).permutation):
        yield "The same generator gave two different draws. Draw from `rng` alone, whatever `leading` is."
    drawn = np.array([learner.draw(rng, 0).permutation for _ in range(_DRAWS)])
    if learner.comparator == "permutation":
        for permutation in drawn:
            run.shape.check(permutation, "Each draw")
    counts = mixture(np.ones(_DRAWS), drawn).astype(int)
    for (item, place), count in np.ndenumerate(counts):
        # An estimate from a few draws of its own is itself uncertain, so it gets a wide berth.
        share, chance = count / _DRAWS, float(np.clip(expected[item, place], 0, 1))
        if learner.estimated:
            is_off = abs(share - chance) > 0.5
        else:
            is_off = scipy.stats.binomtest(int(count), _DRAWS, chance).pvalue < 1e-7
        if is_off:
            yield (
                f"`predict` gives item {item + 1} a chance of {chance:.2f} at position {place + 1}, but "
                f"`draw` put it there in {share:.2f} of {_DRAWS} draws."
            )


def _keeps_its_bound(make: Maker) -> Iterator[str]:
    for entry in SOURCES.values():
        source = entry.make(5, 40)
        run = play(make(source), source)
        if run.bound is not None and (over := run.regret > run.bound + 1e-7).any():
            t = int(over.argmax())
            regret, bound = run.regret[t], run.bound[t]
            yield f"On {entry.label}, regret after trial {t + 1} is {regret:.4g}, over its bound {bound:.4g}."


def _records_its_arithmetic(make: Maker) -> Iterator[str]:
    for trial in _short_run(make).trials():
        if (update := trial.update) is not None:
            after = (1 - update.share) * np.exp(update.log_balanced) + update.share / len(trial.after)
            if not np.allclose(after, trial.after, rtol=1e-9, atol=1e-300):
                yield f"In trial {trial.t + 1}, the `Update` returned does not give the next prediction."


_PROMISES: Mapping[str, Callable[[Maker], Iterator[str]]] = {
    "plays": _plays,
    "repeats": _repeats,
    "leaves its predictions alone": _leaves_predictions_alone,
    "draws as predicted": _draws_as_predicted,
    "keeps its bound": _keeps_its_bound,
    "records its arithmetic": _records_its_arithmetic,
}
