"""EM and n-grams beside the two spectral methods, with the time that each takes."""

import time
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

from permlearn_core.checks import one_of
from permlearn_core.convergence import Convergence
from permlearn_core.progress import Report
from permlearn_core.pulse import metered
from permlearn_core.spectral.experiments.comparison import Comparison
from permlearn_core.spectral.fitting.fit import fit
from permlearn_core.spectral.fitting.methods.ngram import learn_ngram
from permlearn_core.spectral.fitting.selection import Settings
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.sweep import as_they_come

ENTRANTS = ("svd", "convex", "ngram", "em")
EM_STATES = (1, 2, 4, 8, 16, 32)

_EM_BUDGET = 0.1


@dataclass(frozen=True)
class Entry:
    """`settings` were chosen without the target or the test data, and `seconds` includes that choice."""

    method: str
    error: float
    seconds: float
    settings: Settings
    convergence: Convergence | None


def enter(comparison: Comparison, method: str, progress: Report | None = None) -> Entry:
    """One method's result on the comparison's training data, by its judge. `fit` tunes each alike."""
    start = time.perf_counter()
    fitted = fit(comparison.training, one_of(method, "method", ENTRANTS), progress=progress)
    seconds = time.perf_counter() - start
    return Entry(
        method, comparison.judge.error_of(fitted.model), seconds, dict(fitted.settings), fitted.convergence
    )


@dataclass(frozen=True)
class HmmTried:
    """An HMM by EM: the nuclear norm of its operators, and its next-symbol error on the test data."""

    states: int
    nuclear_norm: float
    next_symbol_error: float


def growing_hmms(
    comparison: Comparison, progress: Report | None = None, executor: Executor | None = None
) -> Iterator[HmmTried]:
    """EM's curve in Figure 1c of the 2012 paper, for `Comparison.on_data`: 1 to 32 states, lazily."""
    comparison.held_out()
    return metered(as_they_come(partial(_try_hmm, comparison), EM_STATES, executor), len(EM_STATES), progress)


def _try_hmm(comparison: Comparison, states: int) -> HmmTried:
    model = fit(comparison.training, states=states, budget=_EM_BUDGET).model
    assert isinstance(model, HiddenStateModel)
    return HmmTried(states, model.automaton.nuclear_norm, model.evaluate(comparison.held_out().test).error)


def ngram_error(comparison: Comparison, order: int) -> float:
    """The next-symbol error of an n-gram on the test data of `Comparison.on_data`."""
    return learn_ngram(comparison.training, order).evaluate(comparison.held_out().test).error
