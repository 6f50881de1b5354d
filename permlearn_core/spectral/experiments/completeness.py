"""Which bases are complete: those whose exact block has the rank of the infinite Hankel matrix."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.experiments.recovery import Learned, Recovery, pilot_sample
from permlearn_core.spectral.hankel.bases import Basis, random_basis
from permlearn_core.spectral.hankel.blocks import Hankel

CUTS = (0, 1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 20, 25, 30, 40)

_TOLERANCE = 1e-10
_Z_95 = 1.96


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


def growing_basis(recovery: Recovery) -> list[Corner]:
    """The basis taken one prefix and one suffix at a time, from the empty string alone to all of it."""
    basis, corners = recovery.exact.basis, []
    for size in range(1, max(recovery.exact.H.shape) + 1):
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
        prior = _Z_95**2
        reach = _Z_95 * (self.complete * (1 - self.chance) + prior / 4) ** 0.5
        middle, total = self.complete + prior / 2, self.tries + prior
        return (middle - reach) / total, (middle + reach) / total


def random_cuts(
    target: Automaton, statistic: str = "string", tries: int = 100, seed: int = 0
) -> Iterator[CutsTried]:
    """One result for each of `CUTS`."""
    sample, needed, counted = pilot_sample(target, seed), least_states(target), target.to(statistic)
    for cuts in CUTS:
        rng = np.random.default_rng([seed, 2, cuts])
        bases = (random_basis(sample, cuts, rng) for _ in range(whole_number(tries, "tries", 1)))
        ranks = np.array([_exact_rank(counted, basis) for basis in bases])
        yield CutsTried(cuts, tries, int((ranks >= needed).sum()), float(ranks.mean()))


def _exact_rank(target: Automaton, basis: Basis) -> int:
    # A long string's row is tiny but counts as much as any, so every vector is scaled to length 1.
    forward, backward = (
        vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), np.finfo(float).tiny)
        for vectors in (target.forward_vectors(basis.prefixes), target.backward_vectors(basis.suffixes))
    )
    return int(np.linalg.matrix_rank(forward @ backward.T, _TOLERANCE))
