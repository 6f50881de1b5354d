"""Baum-Welch: expectation-maximisation for a `HiddenStateModel`."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.models.hidden import HiddenStateModel, normalised
from permlearn_core.spectral.passes.lanes import LONG
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import Sample, String
from permlearn_core.spectral.solvers.forward_backward import Counts, ForwardBackward, LongForwardBackward

Batch: TypeAlias = ForwardBackward | LongForwardBackward

_SYMBOLS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False, repr=False)
class Training:
    """`log_likelihoods` (steps + 1,) runs from the start's to that of `model`.

    `convergence.error` is the last step's gain in log-likelihood a symbol.
    """

    model: HiddenStateModel
    log_likelihoods: Floats
    convergence: Convergence

    def __repr__(self) -> str:
        return f"<Training: {self.model!r}, {self.convergence}>"


def baum_welch(
    sequences: Sequences,
    start: HiddenStateModel,
    most_steps: int = 100,
    tolerance: float = 1e-5,
    ended: ArrayLike = True,
    progress: Report | None = None,
) -> Training:
    """Plain maximum-likelihood EM from `start`, until a step gains less than `tolerance` a symbol.

    A sample's weights count. `ended` is False for sequences that were cut off, or has a flag for each.

    >>> start = HiddenStateModel.random(("a", "b"), 1, np.random.default_rng(0))
    >>> training = baum_welch(["aab", "a"], start)
    >>> training.model.emissions.round(3).tolist(), training.convergence.converged
    ([[0.5, 0.167, 0.333]], True)
    """
    most_steps, tolerance = whole_number(most_steps, "most_steps", 1), number(tolerance, "tolerance")
    codes, offsets = start.encode(sequences)
    if len(offsets) < 2 or (codes < 0).any():
        raise InputError("sequences must hold at least one sequence, and only symbols of start's alphabet.")
    weights = getattr(sequences, "weights", None)
    pieces = Pieces.whole(Sample(start.alphabet, codes.astype(np.int32), offsets, weights=weights), ended)
    if not (events := float(pieces.weights @ (pieces.sample.lengths + pieces.ended))):
        raise InputError("The sequences are all empty and cut off, so there is nothing to learn from.")
    batches = batches_of(pieces)

    def expect(model: HiddenStateModel) -> tuple[Counts, float]:
        result = expected_counts(batches, model)
        meter.advance()
        return result

    with Meter(progress, most_steps + 1) as meter:
        return iterate(
            start, expect, partial(maximised, alphabet=start.alphabet), events, most_steps, tolerance
        )


def iterate(
    model: HiddenStateModel,
    expect: Callable[[HiddenStateModel], tuple[Counts, float]],
    maximise: Callable[[Counts], HiddenStateModel],
    events: float,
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


def batches_of(pieces: Pieces) -> list[Batch]:
    return [
        LongForwardBackward(part)
        if part.sample.lengths.max() > LONG
        else ForwardBackward(part.tree, len(pieces.sample.alphabet))
        for part in pieces.parts(_SYMBOLS_AT_ONCE)
    ]


def expected_counts(batches: Iterable[Batch], model: HiddenStateModel) -> tuple[Counts, float]:
    """The counts and the log-likelihood, summed over the batches."""
    results = (batch.counts(model) for batch in batches)
    total, log_likelihood = next(results)
    for counts, own in results:
        pulse()
        total, log_likelihood = Counts(*map(np.add, total, counts)), log_likelihood + own
    return total, log_likelihood


def maximised(counts: Counts, alphabet: String, pseudocount: float = 1e-100) -> HiddenStateModel:
    """Each distribution in proportion to its counts, with `pseudocount` spread over it."""
    return HiddenStateModel(alphabet, *(normalised(own + pseudocount / own.shape[-1]) for own in counts))
