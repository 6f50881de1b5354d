"""The error of the SVD method against the size of its basis, at several sample sizes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from permlearn_core.checks import whole_number
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.experiments.completeness import least_states
from permlearn_core.spectral.experiments.recovery import Yardstick, pilot_sample, sample_for
from permlearn_core.spectral.hankel.bases import frequent_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.solvers.svd import learn_svd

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
    target: Automaton, statistic: str = "string", draws: int = 5, seed: int = 0
) -> Iterator[BasisTried]:
    """One result for each of `TRADEOFF_BASES` that the target has enough substrings for.

    The rank is the target's, or that of the exact block where this is lower. All bases see the same samples.
    """
    pilot, needed, yardstick = pilot_sample(target, seed), least_states(target), Yardstick(target)
    bases = list(dict.fromkeys(frequent_basis(pilot, size, _LONGEST) for size in TRADEOFF_BASES))
    samples = [
        sample_for(target, bases[-1], TRADEOFF_SAMPLES[-1], np.random.default_rng([seed, 3, draw]))
        for draw in range(whole_number(draws, "draws", 1))
    ]
    nested = {size: [sample.take(np.arange(size)) for sample in samples] for size in TRADEOFF_SAMPLES}
    for basis in bases:
        rank, errors = min(Hankel.from_automaton(target, basis, statistic).rank, needed), {}
        for size, parts in nested.items():
            blocks = (Hankel.from_sample(part, basis, statistic) for part in parts)
            errors[size] = tuple(yardstick.measure(learn_svd(block, max(rank, 1))).error for block in blocks)
        yield BasisTried(len(basis.prefixes), rank == needed, errors)


def least_enough(results: Sequence[BasisTried], size: int) -> BasisTried:
    """The smallest basis whose median error, on samples of `size`, is within a tenth of the least."""
    least = min(result.median(size) for result in results)
    return next(result for result in results if result.median(size) <= 1.1 * least)
