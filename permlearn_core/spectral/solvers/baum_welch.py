"""Baum-Welch: expectation-maximisation for a `HiddenStateModel`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.spectral.fitting.pieces import Pieces
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.models.hidden import HiddenStateModel, normalised
from permlearn_core.spectral.sample import Sample, String
from permlearn_core.spectral.solvers.forward_backward import Counts, ForwardBackward

_SYMBOLS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class Training:
    """`log_likelihoods` (steps + 1,) runs from the start's to that of `model`.

    `convergence.error` is the last step's gain in log-likelihood a symbol.
    """

    model: HiddenStateModel
    log_likelihoods: Floats
    convergence: Convergence


def baum_welch(
    sequences: Sequences, start: HiddenStateModel, most_steps: int = 100, tolerance: float = 1e-5
) -> Training:
    """Plain maximum-likelihood EM from `start`, until a step gains less than `tolerance` a symbol.

    >>> start = HiddenStateModel.random(("a", "b"), 1, np.random.default_rng(0))
    >>> training = baum_welch(["aab", "a"], start)
    >>> training.model.emissions.round(3).tolist(), training.convergence.converged
    ([[0.5, 0.167, 0.333]], True)
    """
    most_steps, tolerance = whole_number(most_steps, "most_steps", 1), number(tolerance, "tolerance")
    codes, offsets = start.encode(sequences)
    if len(offsets) < 2 or (codes < 0).any():
        raise InputError("sequences must hold at least one sequence, and only symbols of start's alphabet.")
    pieces = Pieces.whole(Sample(start.alphabet, codes.astype(np.int32), offsets))
    expect = partial(expected_counts, batches_of(pieces))
    maximise = partial(maximised, alphabet=start.alphabet)
    return iterate(start, expect, maximise, pieces.events, most_steps, tolerance)


def iterate(
    model: HiddenStateModel,
    expect: Callable[[HiddenStateModel], tuple[Counts, float]],
    maximise: Callable[[Counts], HiddenStateModel],
    events: int,
    most_steps: int,
    tolerance: float,
) -> Training:
    """Alternate the two steps, ending on `expect`, so that the record describes the model returned."""
    counts, log_likelihood = expect(model)
    history = [log_likelihood]
    for step in range(1, most_steps + 1):
        model = maximise(counts)
        counts, log_likelihood = expect(model)
        convergence = Convergence(step, abs(log_likelihood - history[-1]) / events, tolerance)
        history.append(log_likelihood)
        if convergence.converged:
            break
    return Training(model, np.array(history), convergence)


def batches_of(pieces: Pieces, events: int = _SYMBOLS_AT_ONCE, single: bool = False) -> list[ForwardBackward]:
    return [ForwardBackward(part.tree, len(pieces.sample.alphabet), single) for part in pieces.parts(events)]


def expected_counts(batches: Sequence[ForwardBackward], model: HiddenStateModel) -> tuple[Counts, float]:
    """The counts and the log-likelihood, summed over the batches."""
    total, log_likelihood = batches[0].counts(model)
    for batch in batches[1:]:
        counts, own = batch.counts(model)
        total, log_likelihood = Counts(*map(np.add, total, counts)), log_likelihood + own
    return total, log_likelihood


def maximised(counts: Counts, alphabet: String, pseudocount: float = 1e-100) -> HiddenStateModel:
    """Each distribution in proportion to its counts, with `pseudocount` spread over it."""
    return HiddenStateModel(alphabet, *(normalised(own + pseudocount / own.shape[-1]) for own in counts))
