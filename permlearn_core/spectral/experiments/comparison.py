"""SVD at every rank against the convex relaxation at every tau, on one Hankel block."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import one_of, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.automata.targets import random_automaton, random_hmm
from permlearn_core.spectral.experiments.judges import HeldOutJudge, Judge, Score, TruthJudge
from permlearn_core.spectral.hankel.bases import BasisRecipe, frequent_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.solvers.local_loss import descend, local_loss
from permlearn_core.spectral.solvers.relaxation import Relaxation, convex_automaton
from permlearn_core.spectral.solvers.svd import SvdMethod

FAMILIES = {"automaton": random_automaton, "hmm": random_hmm}

_VALIDATION_SHARE = 0.25
_MOST_HELD_OUT_SYMBOLS = 20_000
_TAUS = 36
_CONSECUTIVE_RANKS = 12


@dataclass(frozen=True, eq=False)
class Point:
    """One learned automaton. `setting` is its rank or, for "convex", its tau; `singular_values` are B's."""

    method: str
    setting: float
    rank: int
    score: Score
    local_loss: float
    convergence: Convergence | None = None
    singular_values: Floats | None = None


def in_hindsight(points: Iterable[Point]) -> Point:
    """The point with the least true error, as the 2012 paper chooses."""
    return min(points, key=lambda point: point.score.error)


def on_validation(points: Iterable[Point]) -> Point:
    """The point that a user, who has no target to look at, would choose."""
    return min(points, key=lambda point: point.score.validation)


@dataclass(frozen=True, eq=False)
class Comparison:
    """Both methods learn from `hankel`, counted on `training`, and `judge` scores them."""

    hankel: Hankel
    judge: Judge
    training: Sample
    decades: float
    most_rank: int

    @classmethod
    def on_data(
        cls, sample: Sample, basis_size: int = 80, most_sequences: int | None = None, seed: int = 0
    ) -> "Comparison":
        """By the scoring recipe, with up to 15% of the sequences each for validation and for the test."""
        if len(sample) < 10:
            raise InputError(f"Holding data out needs at least 10 sequences, not {len(sample)}.")
        order = np.random.default_rng(whole_number(seed, "seed")).permutation(len(sample))
        affordable = _MOST_HELD_OUT_SYMBOLS / (sample.lengths.mean() + 1)
        held = max(1, int(min(0.15 * len(sample), affordable)))
        validation, test, rest = np.split(order, [held, 2 * held])
        training = sample.take(
            rest if most_sequences is None else rest[: whole_number(most_sequences, "most_sequences", 1)]
        )
        marked = training.with_markers()
        hankel = Hankel.from_sample(marked, frequent_basis(marked, basis_size), "substring").scaled()
        return cls(hankel, HeldOutJudge(sample.take(validation), sample.take(test)), training, 6, basis_size)

    @cached_property
    def relaxation(self) -> Relaxation:
        return Relaxation(self.hankel.H, self.hankel.H_sigma)

    @cached_property
    def taus(self) -> Floats:
        """From the tau at which B vanishes, downward."""
        return self.relaxation.taus(_TAUS, self.decades)

    @cached_property
    def ranks(self) -> list[int]:
        """Every rank that the block allows at first, and then ever wider steps."""
        most = max(min(self.most_rank, self.hankel.rank), 1)
        if most <= _CONSECUTIVE_RANKS + 1:
            return list(range(1, most + 1))
        return sorted({*np.geomspace(1, most, _CONSECUTIVE_RANKS + 2).round().astype(int).tolist()})

    @cached_property
    def _svd(self) -> SvdMethod:
        return SvdMethod(self.hankel, self.ranks[-1])

    def svd_points(self) -> Iterator[Point]:
        for rank in self.ranks:
            automaton = self._svd.automaton(rank)
            loss = local_loss(self.hankel, automaton, self._svd.projection[:, :rank])
            yield Point("svd", rank, rank, self.judge.score(automaton), loss)

    def convex_points(self) -> Iterator[Point]:
        """One for each of `taus`. With V = I, the local loss is the relaxation's own squared error."""
        for solution in self.relaxation.path(self.taus):
            score = self.judge.score(convex_automaton(self.hankel, solution))
            yield Point(
                "convex",
                solution.tau,
                solution.rank,
                score,
                solution.fit,
                solution.convergence,
                solution.singular_values,
            )

    def descent_points(self) -> Iterator[Point]:
        for rank in self.ranks:
            descent = descend(self.hankel, rank)
            yield Point(
                "descent",
                rank,
                rank,
                self.judge.score(descent.automaton),
                descent.losses[-1],
                descent.convergence,
            )


@dataclass(frozen=True)
class Setup:
    """A random target, chosen by `seed`, and a sample of `size` strings from it, chosen by `draw` too.

    >>> comparison = Setup(size=5000).comparison()
    >>> bool(in_hindsight(comparison.convex_points()).score.error < 0.2)
    True
    """

    states: int = 5
    symbols: int = 3
    size: int = 20_000
    basis: BasisRecipe = BasisRecipe("length", 2)  # noqa: RUF009 (it is frozen)
    statistic: str = "string"
    family: str = "automaton"
    seed: int = 0
    draw: int = 0

    def target(self) -> Automaton:
        make = FAMILIES[one_of(self.family, "family", FAMILIES)]
        return make(self.states, self.symbols, np.random.default_rng(whole_number(self.seed, "seed")))

    def comparison(self) -> Comparison:
        """A further sample, a quarter the size, is the validation data."""
        target, rng = self.target(), np.random.default_rng([self.seed, whole_number(self.draw, "draw"), 1])
        training = target.sample(whole_number(self.size, "size", 1), rng)
        validation = target.sample(math.ceil(_VALIDATION_SHARE * self.size), rng)
        hankel = Hankel.from_sample(training, self.basis.make(training, self.seed), self.statistic)
        # The best tau falls in step with the variance of the estimates, as 1 / size.
        decades = math.log10(self.size) + 2.7
        return Comparison(hankel, TruthJudge(target, validation), training, decades, _CONSECUTIVE_RANKS + 1)
