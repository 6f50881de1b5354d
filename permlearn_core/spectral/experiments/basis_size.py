"""The error of the SVD method against the size of its basis, at several sample sizes."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from permlearn_core.checks import whole_number
from permlearn_core.progress import Report
from permlearn_core.pulse import metered
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.automata.distance import L1Error
from permlearn_core.spectral.experiments.completeness import least_states
from permlearn_core.spectral.experiments.recovery import pilot_sample, sample_for
from permlearn_core.spectral.hankel.bases import Basis, frequent_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.solvers.svd import learn_svd
from permlearn_core.sweep import as_they_come

TRADEOFF_BASES = (1, 2, 3, 4, 6, 9, 14, 20, 30, 50)
TRADEOFF_SAMPLES = (100, 1_000, 10_000)

_LONGEST = 8


@dataclass(frozen=True)
class BasisTried:
    """On the `strings` most frequent substrings, `errors` maps a sample size to the L1 error of each draw."""

    strings: int
    complete: bool
    errors: dict[int, tuple[float, ...]]

    def median(self, size: int) -> float:
        return float(np.median(self.errors[size]))


def tradeoff(
    target: Automaton,
    statistic: str = "string",
    draws: int = 5,
    seed: int = 0,
    progress: Report | None = None,
    executor: Executor | None = None,
) -> Iterator[BasisTried]:
    """One result for each of `TRADEOFF_BASES` that the target has enough substrings for.

    The rank is the target's, or that of the exact block where this is lower. All bases see the same samples.
    """
    pilot, draws = pilot_sample(target, seed), whole_number(draws, "draws", 1)
    bases = list(dict.fromkeys(frequent_basis(pilot, size, _LONGEST) for size in TRADEOFF_BASES))

    def results() -> Iterator[BasisTried]:
        rngs = (np.random.default_rng([seed, 3, draw]) for draw in range(draws))
        samples = [sample_for(target, bases[-1], TRADEOFF_SAMPLES[-1], rng) for rng in rngs]
        yield from as_they_come(partial(_try_basis, target, statistic, samples), bases, executor)

    return metered(results(), len(bases), progress)


def _try_basis(target: Automaton, statistic: str, samples: Sequence[Sample], basis: Basis) -> BasisTried:
    needed, l1, errors = least_states(target), L1Error(target), {}
    rank = min(Hankel.from_automaton(target, basis, statistic).rank, needed)
    for size in TRADEOFF_SAMPLES:
        blocks = (Hankel.from_sample(sample.take(np.arange(size)), basis, statistic) for sample in samples)
        errors[size] = tuple(l1(learn_svd(block, max(rank, 1))) for block in blocks)
    return BasisTried(len(basis.prefixes), rank == needed, errors)


def least_enough(results: Sequence[BasisTried], size: int) -> BasisTried:
    """The smallest basis whose median error, on samples of `size`, is within a tenth of the least."""
    least = min(result.median(size) for result in results)
    return next(result for result in results if result.median(size) <= 1.1 * least)
