"""Comparing methods on one data set: the test split and the scores."""

import time
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core.checks import number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.spectral.fitting.fit import fit
from permlearn_core.spectral.fitting.methods import METHODS
from permlearn_core.spectral.fitting.selection import Fit
from permlearn_core.spectral.models.evaluation import Evaluation
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.weights import copies_of


@dataclass(frozen=True, eq=False, repr=False)
class Scored:
    """`seconds` is the wall time of the fit, the choice of its settings included."""

    fit: Fit
    test: Evaluation
    seconds: float

    def __repr__(self) -> str:
        return f"<Scored: {self.fit.method}, test perplexity {self.test.perplexity:.4g}>"

    def to_frame(self) -> pd.DataFrame:
        """Its row of the `scorecard`."""
        return scorecard({self.fit.method: self})


def hold_out(sample: Sample, share: float = 0.2, seed: int = 0) -> tuple[Sample, Sample]:
    """Training and test data: whole sequences at random or, of a single sequence, its last part.

    A sequence with a count of 3 is three sequences, which may fall on either side.

    >>> [list(part) for part in hold_out(Sample.from_sequences(["abcde"]))]
    [[('a', 'b', 'c', 'd')], [('e',)]]
    """
    if (copies := copies_of(sample)).sum() != 1:
        return sample.split(share, seed)
    sample = sample.take(np.flatnonzero(copies))
    size = len(sample.codes)
    if size < 2:
        raise InputError("That is too little to learn from and to test on. Add more sequences.")
    cut = size - min(max(round(number(share, "share", 0, 1, above_least=True) * size), 1), size - 1)
    head, tail = (
        Sample.from_codes(part, [len(part)], sample.alphabet) for part in np.split(sample.codes, [cut])
    )
    return head, tail


def score(
    train: Sample,
    test: Sample,
    method: str,
    seed: int = 0,
    progress: Report | None = None,
    *,
    ended: bool = True,
) -> Scored:
    """Fit one of `METHODS`. The test data has no part in choosing its settings."""
    start = time.perf_counter()
    fitted = fit(train, method, seed, progress=progress, ended=ended)
    seconds = time.perf_counter() - start
    return Scored(fitted, fitted.model.evaluate(test, ended), seconds)


def scorecard(scores: Mapping[str, Scored]) -> pd.DataFrame:
    """A row for each method, on the test data."""
    rows = [
        (METHODS[method].label, scored.test.perplexity, 100 * scored.test.error, scored.seconds)
        for method, scored in scores.items()
    ]
    return pd.DataFrame(rows, columns=["method", "perplexity", "next-symbol error, %", "seconds"])
