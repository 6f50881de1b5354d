"""Recovering a known target: its Hankel block, exact and from nested samples, and what SVD learns of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.spectral.automata.automaton import Automaton, count_strings
from permlearn_core.spectral.automata.distance import L1Error
from permlearn_core.spectral.hankel.bases import Basis, BasisRecipe, strings_up_to
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.sample import Sample, String
from permlearn_core.spectral.solvers.svd import learn_svd

SAMPLE_SIZES = (*(digit * 10**power for power in range(1, 5) for digit in (1, 2, 3, 5)), 100_000)

_PILOT_SIZE = 2_000
_ENDLESS_PILOT_LENGTH = 6
_LONGEST_MEAN = 50
_MOST_LISTED = 130
_ROUNDING = 1e-12


def pilot_sample(target: Automaton, seed: int) -> Sample:
    """Strings to choose a basis from, apart from those that are counted."""
    if not target.endless and (mean := target.to("substring").value(()) - 1) > _LONGEST_MEAN:
        raise InputError(
            f"This model's strings average {mean:,.0f} symbols, and at most {_LONGEST_MEAN} can be sampled. "
            "Raise its chances of stopping."
        )
    rng = np.random.default_rng([whole_number(seed, "seed"), 0])
    return target.sample(_PILOT_SIZE, rng, _ENDLESS_PILOT_LENGTH if target.endless else None)


def sample_for(target: Automaton, basis: Basis, size: int, rng: np.random.Generator) -> Sample:
    """Endless strings are cut off where no cell of the basis can tell."""
    reach = max(map(len, basis.prefixes)) + 1 + max(map(len, basis.suffixes))
    return target.sample(size, rng, reach if target.endless else None)


@dataclass(frozen=True, eq=False, repr=False)
class Learned:
    """`values` are the raw values of the recovery's `strings`, with rounding error set to 0."""

    automaton: Automaton
    values: Floats
    error: float

    def __repr__(self) -> str:
        rank = len(self.automaton.final)
        return f"<Learned: rank {rank}, L1 error {self.error:.4g}, {self.negatives} negative>"

    @property
    def negatives(self) -> int:
        return int((self.values < 0).sum())


@dataclass(frozen=True, eq=False, repr=False)
class Recovery:
    """One target, basis and statistic. A smaller sample is always the start of a larger one.

    >>> coin = Automaton.from_arrays([1], [[[0.5]]], [0.5])
    >>> recovery = Recovery.of(coin, BasisRecipe("symbols"))
    >>> recovery.exact.rank, recovery.learn(recovery.exact, rank=1).error
    (1, 0.0)
    """

    target: Automaton
    exact: Hankel
    sample: Sample

    def __repr__(self) -> str:
        (rows, columns), states = self.exact.H.shape, len(self.target.final)
        return f"<Recovery: {states} states, {rows} x {columns} block of {self.exact.statistic} statistics>"

    @classmethod
    def of(
        cls,
        target: Automaton,
        recipe: BasisRecipe,
        statistic: str = "string",
        seed: int = 0,
        progress: Report | None = None,
    ) -> "Recovery":
        basis = recipe.make(pilot_sample(target, seed), seed)
        exact = Hankel.from_automaton(target, basis, statistic)
        with Meter(progress):
            sample = sample_for(target, basis, SAMPLE_SIZES[-1], np.random.default_rng([seed, 1]))
        return cls(target, exact, sample)

    @cached_property
    def l1(self) -> L1Error:
        return L1Error(self.target)

    @cached_property
    def strings(self) -> list[String]:
        """The shortest strings, few enough to show one by one."""
        alphabet = self.target.alphabet
        sizes = (
            size for size in range(self.l1.length + 1) if count_strings(len(alphabet), size) <= _MOST_LISTED
        )
        return list(strings_up_to(alphabet, max(sizes)))

    @property
    def truth(self) -> Floats:
        """The target's values on `strings`."""
        return self.l1.truth[: len(self.strings)]

    def sampled(self, size: int) -> Hankel:
        first = self.sample.take(np.arange(whole_number(size, "size", 1, len(self.sample))))
        return Hankel.from_sample(first, self.exact.basis, self.exact.statistic)

    def noise(self, sampled: Hankel) -> float:
        """The spectral norm of the sampling error. No singular value moves further than this (Weyl)."""
        return float(np.linalg.norm(sampled.H - self.exact.H, 2))

    def above_noise(self, sampled: Hankel) -> int:
        """How many singular values the noise cannot account for; never more than the exact rank."""
        return int((sampled.singular_values > self.noise(sampled) + _ROUNDING).sum())

    def learn(self, hankel: Hankel, rank: int) -> Learned:
        automaton = learn_svd(hankel, rank)
        values = self.l1.values(automaton)
        listed, error = values[: len(self.strings)], self.l1.of_values(values)
        return Learned(
            automaton, np.where(np.abs(listed) < _ROUNDING, 0, listed), error if error > _ROUNDING else 0.0
        )
