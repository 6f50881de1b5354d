"""Which bases are complete: those whose exact block has the rank of the infinite Hankel matrix."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy import linalg

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.progress import Report, reported
from permlearn_core.pulse import metered, pulse
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.experiments.recovery import Learned, Recovery, pilot_sample
from permlearn_core.spectral.hankel.bases import Basis, random_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.sample import Sample
from permlearn_core.sweep import as_they_come

CUTS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 30, 40)

_TOLERANCE = 1e-10


def least_states(target: Automaton) -> int:
    """The rank of the infinite Hankel matrix.

    >>> least_states(Automaton.from_arrays([0.5, 0.5], [[[0.5, 0], [0, 0.5]]], [0.5, 0.5]))
    1
    """
    forward = _span(target.initial, target.operators)
    backward = _span(target.final, target.operators.transpose(0, 2, 1))
    return int(np.linalg.matrix_rank(forward @ backward.T, _TOLERANCE))


def _span(start: Floats, operators: Floats) -> Floats:
    """Orthonormal rows that span `start` times every product of operators."""
    rows = start[None]
    for _ in start:
        rows = linalg.orth(np.vstack([rows, *(rows @ operators)]).T, _TOLERANCE).T
    return rows


@dataclass(frozen=True, eq=False)
class Corner:
    """The leading rows and columns of an exact block, and what SVD learns from them at their own rank."""

    hankel: Hankel
    learned: Learned


def growing_basis(recovery: Recovery, progress: Report | None = None) -> list[Corner]:
    """The basis taken one prefix and one suffix at a time, from the empty string alone to all of it."""
    basis, corners = recovery.exact.basis, []
    most = max(recovery.exact.H.shape)
    for size in reported(range(1, most + 1), most, progress):
        leading = Basis(basis.prefixes[:size], basis.suffixes[:size])
        hankel = Hankel.from_automaton(recovery.target, leading, recovery.exact.statistic)
        corners.append(Corner(hankel, recovery.learn(hankel, max(hankel.rank, 1))))
    return corners


@dataclass(frozen=True)
class CutsTried:
    """Of `tries` bases, each made by `cuts` random cuts, `complete` were complete."""

    cuts: int
    tries: int
    complete: int
    mean_rank: float

    @property
    def chance(self) -> float:
        return self.complete / self.tries

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval for the chance."""
        from scipy.stats import binomtest  # Slow to import, and only this needs it.

        low, high = binomtest(self.complete, self.tries).proportion_ci(method="wilson")
        return float(low), float(high)


def random_cuts(
    target: Automaton,
    statistic: str = "string",
    tries: int = 100,
    seed: int = 0,
    progress: Report | None = None,
    executor: Executor | None = None,
) -> Iterator[CutsTried]:
    """One result for each of `CUTS`, lazily."""
    sample, tries = pilot_sample(target, seed), whole_number(tries, "tries", 1)
    work = partial(_try_cuts, target.to(statistic), least_states(target), sample, tries, seed)
    return metered(as_they_come(work, CUTS, executor), len(CUTS), progress)


def _try_cuts(target: Automaton, needed: int, sample: Sample, tries: int, seed: int, cuts: int) -> CutsTried:
    rng = np.random.default_rng([seed, 2, cuts])
    ranks = np.array([_exact_rank(target, random_basis(sample, cuts, rng)) for _ in range(tries)])
    return CutsTried(cuts, tries, int((ranks >= needed).sum()), float(ranks.mean()))


def _exact_rank(target: Automaton, basis: Basis) -> int:
    pulse()
    # A long string's row is tiny but counts as much as any, so every vector is scaled to length 1.
    forward, backward = (
        vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
        for vectors in (target.forward_vectors(basis.prefixes), target.backward_vectors(basis.suffixes))
    )
    return int(np.linalg.matrix_rank(forward @ backward.T, _TOLERANCE))
