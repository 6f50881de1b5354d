"""SVD at every rank against the convex relaxation at every tau, on one Hankel block."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.checks import one_of, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, metered
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.automata.targets import random_automaton, random_hmm
from permlearn_core.spectral.experiments.judges import HeldOutJudge, Judge, Score, TruthJudge
from permlearn_core.spectral.fitting.methods.marked import marked_hankel, most_states
from permlearn_core.spectral.hankel.bases import Basis, BasisRecipe
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.solvers.local_loss import descend, local_loss
from permlearn_core.spectral.solvers.path import SolutionPath
from permlearn_core.spectral.solvers.relaxation import Relaxation, convex_automaton
from permlearn_core.spectral.solvers.svd import SvdMethod
from permlearn_core.spectral.weights import split_at_random

FAMILIES = {"automaton": random_automaton, "hmm": random_hmm}

_VALIDATION_SHARE = 0.25
_MOST_HELD_OUT_SYMBOLS = 20_000
_TAUS = 36
_CONSECUTIVE_RANKS = 12


@dataclass(frozen=True, eq=False, repr=False)
class Point:
    """One learned automaton. `setting` is its rank or, for "convex", its tau; `singular_values` are B's."""

    method: str
    setting: float
    rank: int
    score: Score
    local_loss: float
    nuclear_norm: float
    convergence: Convergence | None = None
    singular_values: Floats | None = None

    def __repr__(self) -> str:
        tau = f"tau {self.setting:.3g}, " if self.method == "convex" else ""
        return f"<Point: {self.method}, {tau}rank {self.rank}, error {self.score.error:.4g}>"

    def row(self) -> dict[str, object]:
        return {
            "method": self.method,
            "tau": self.setting if self.method == "convex" else None,
            "rank": self.rank,
            "error": self.score.error,
            "next-symbol error": self.score.next_symbol_error,
            "validation score": self.score.validation,
            "local loss": self.local_loss,
            "nuclear norm": self.nuclear_norm,
            "solver": self.convergence and str(self.convergence),
        }


def in_hindsight(points: Iterable[Point]) -> Point:
    """The point with the least true error, as the 2012 paper chooses."""
    return min(points, key=lambda point: point.score.error)


def on_validation(points: Iterable[Point]) -> Point:
    """The point that a user, who has no target to look at, would choose."""
    return min(points, key=lambda point: point.score.validation)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """Both methods learn from `hankel`, counted on `training`, and `judge` scores them."""

    hankel: Hankel
    judge: Judge
    training: Sample

    @classmethod
    def on_data(
        cls,
        sample: Sample,
        basis_size: int = 80,
        most_sequences: int | None = None,
        seed: int = 0,
        progress: Report | None = None,
    ) -> "Comparison":
        """On the block that `fit` uses. Up to 15% of the sequences each are for validation and the test."""
        rng = np.random.default_rng(0)
        sample = Pieces.whole(sample).splittable(rng).sample
        if len(sample) < 10:
            raise InputError(f"Holding data out needs at least 10 sequences, not {len(sample)}.")
        affordable = _MOST_HELD_OUT_SYMBOLS / (sample.lengths.mean() + 1)
        held = max(1, int(min(0.15 * len(sample), affordable)))
        rest, held_out = split_at_random(len(sample), 2 * held / len(sample), seed)
        most = None if most_sequences is None else whole_number(most_sequences, "most_sequences", 1)
        with Meter(progress):
            training = Pieces.whole(sample.take(rest[:most])).repeated(rng)
            judge = HeldOutJudge(*map(sample.take, np.split(held_out, 2)))
            return cls(marked_hankel(training, basis_size), judge, training.sample)

    def recounted(self, size: int | None = None, basis: Basis | None = None) -> "Comparison":
        """The same contest on the first `size` training sequences, or on another basis."""
        training = self.training if size is None else self.training.take(np.arange(size))
        basis = basis or self.hankel.basis
        if self._on_data:
            return replace(self, hankel=marked_hankel(Pieces.whole(training), basis), training=training)
        return replace(
            self, hankel=Hankel.from_sample(training, basis, self.hankel.statistic), training=training
        )

    def held_out(self) -> HeldOutJudge:
        """The judge, for experiments that need real data."""
        if not isinstance(self.judge, HeldOutJudge):
            raise InputError(
                "This experiment needs held-out sequences. Start from Comparison.on_data(sample)."
            )
        return self.judge

    def __repr__(self) -> str:
        return f"<Comparison on {self.hankel!r}, by {self.judge.measure}>"

    def to_frame(self) -> pd.DataFrame:
        """Learns by SVD at each rank and by the convex method at each tau, with a row for each model."""
        points = [*self.svd_points(), *self.convex_points()]
        return pd.DataFrame(map(Point.row, points)).dropna(axis="columns", how="all")

    @property
    def _on_data(self) -> bool:
        return isinstance(self.judge, HeldOutJudge)

    @cached_property
    def relaxation(self) -> Relaxation:
        return Relaxation(self.hankel.H, self.hankel.H_sigma)

    @cached_property
    def taus(self) -> Floats:
        """From the tau at which B vanishes, downward."""
        # Unless the block is scaled, the best tau falls in step with its variance, as 1 / size.
        return self.relaxation.taus(_TAUS, 6 if self._on_data else math.log10(len(self.training)) + 2.7)

    @cached_property
    def ranks(self) -> list[int]:
        """Every rank that the block allows at first, and then ever wider steps."""
        most = most_states(self.training.alphabet) if self._on_data else _CONSECUTIVE_RANKS + 1
        most = max(min(most, self.hankel.rank), 1)
        if most <= _CONSECUTIVE_RANKS + 1:
            return list(range(1, most + 1))
        return sorted({*np.geomspace(1, most, _CONSECUTIVE_RANKS + 2).round().astype(int).tolist()})

    @cached_property
    def _svd(self) -> SvdMethod:
        return SvdMethod(self.hankel, self.ranks[-1])

    def svd_points(self, progress: Report | None = None) -> SolutionPath[Point]:
        """One for each of `ranks`, lazily."""

        def learn(rank: int) -> Point:
            automaton = self._svd.automaton(rank)
            loss = local_loss(self.hankel, automaton, self._svd.projection[:, :rank])
            return Point("svd", rank, rank, self.judge.score(automaton), loss, automaton.nuclear_norm)

        return SolutionPath(metered(map(learn, self.ranks), len(self.ranks), progress), "rank", Point.row)

    def convex_points(self, progress: Report | None = None) -> SolutionPath[Point]:
        """One for each of `taus`. With V = I, the local loss is the relaxation's own squared error."""

        def learn() -> Iterator[Point]:
            for solution in self.relaxation.path(self.taus):
                score, values = (
                    self.judge.score(convex_automaton(self.hankel, solution)),
                    solution.singular_values,
                )
                measured = (score, solution.fit, float(values.sum()), solution.convergence, values)
                yield Point("convex", solution.tau, solution.rank, *measured)

        return SolutionPath(metered(learn(), _TAUS, progress), "tau", Point.row)

    def descent_points(self, progress: Report | None = None) -> SolutionPath[Point]:
        """One for each of `ranks`: joint descent on the local loss, from the SVD solution."""

        def learn(rank: int) -> Point:
            found = descend(self.hankel, rank)
            score, norm = self.judge.score(found.automaton), found.automaton.nuclear_norm
            return Point("descent", rank, rank, score, found.losses[-1], norm, found.convergence)

        return SolutionPath(metered(map(learn, self.ranks), len(self.ranks), progress), "rank", Point.row)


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

    def comparison(self, progress: Report | None = None) -> Comparison:
        """A further sample, a quarter the size, is the validation data."""
        target, rng = self.target(), np.random.default_rng([self.seed, whole_number(self.draw, "draw"), 1])
        with Meter(progress):
            training = target.sample(whole_number(self.size, "size", 1), rng)
            validation = target.sample(math.ceil(_VALIDATION_SHARE * self.size), rng)
            hankel = Hankel.from_sample(training, self.basis.make(training, self.seed), self.statistic)
            return Comparison(hankel, TruthJudge(target, validation), training)
