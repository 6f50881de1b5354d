"""A learned automaton, whose raw values may be negative, made into a probability distribution."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number
from permlearn_core.errors import InputError
from permlearn_core.sharing import lazy
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.models.base import Model, Prediction, Sequences
from permlearn_core.spectral.models.records import Fields, Record, pack
from permlearn_core.spectral.passes.chain import apply_operators
from permlearn_core.spectral.sample import END, START, String

LEAST_FLOOR = 1e-12

# A state whose weights cancel to within this share of its size says nothing any more.
_LOST = 1e-9
_ROUNDING = 1e-12
# A negative weight measures the noise, and a true probability of that order could hide in it.
_REFLECTED = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class SpectralModel(Model):
    """Scores symbol by symbol with an automaton for the substring counts of `sample.with_markers()`.

    The state starts at initial' A[START]. The raw weight of x is state' A[x] final, divided by the sum over
    the symbols and the end. A negative weight is replaced by half its size, one below `floor` / (k + 1) is
    raised to that, and the whole is scaled to sum to 1.

    >>> from permlearn_core.spectral import Hankel, Sample, frequent_basis, learn_svd
    >>> marked = Sample.from_sequences(["ab", "ab", "ab", "a"]).with_markers()
    >>> hankel = Hankel.from_sample(marked, frequent_basis(marked, 20), "substring")
    >>> model = SpectralModel.from_marked(learn_svd(hankel, hankel.rank), floor=1e-6)
    >>> model.next_symbol("a").round(3).to_dict()
    {'a': 0.0, 'b': 0.75, '⟨end⟩': 0.25}
    """

    kind = "spectral"

    alphabet: String
    automaton: Automaton
    floor: float

    @classmethod
    def from_marked(cls, automaton: Automaton, floor: float = 0.01) -> Self:
        if automaton.alphabet[-2:] != (START, END) or automaton.statistic != "substring":
            raise InputError("automaton must be learned from substring statistics of sample.with_markers().")
        owned = Automaton.from_arrays(
            automaton.initial, automaton.operators, automaton.final, automaton.alphabet, "substring"
        )
        return cls(automaton.alphabet[:-2], owned, number(floor, "floor", LEAST_FLOOR, 1))

    def __repr__(self) -> str:
        return f"<SpectralModel: {self.automaton.states} states, {len(self.alphabet)} symbols>"

    def to_frame(self) -> pd.DataFrame:
        return self.automaton.to_frame()

    def raw_values(self, sequences: Sequences) -> Floats:
        """(m,): the automaton's own estimate of each probability, which may be negative or underflow."""
        return self.automaton.values((START, *sequence, END) for sequence in sequences)

    def raw_next_symbol(self, prefix: Iterable[object] = ()) -> "pd.Series[float]":
        """`next_symbol` before the floor: it sums to 1, but may hold negative values."""
        return self._by_symbol(self._state_after(prefix)[0] @ self._readout)

    @cached_property
    def start(self) -> Floats:
        marked = self.automaton.initial[None] @ self.automaton.operators[-2]
        return self._normalised(marked, self._anywhere).ravel()

    def advance(self, states: Floats, codes: Ints) -> Floats:
        return self._normalised(apply_operators(states, codes, self.automaton.operators), self._anywhere)

    def predict(self, states: Floats) -> Prediction:
        # A column for each state, since NumPy is slow along short rows.
        raw, least = self._readout.T @ states.T, self.floor / (len(self.alphabet) + 1)
        lowest = raw.min(axis=0)
        raised = np.maximum(raw, -_REFLECTED * raw, out=raw).clip(least, None, out=raw)
        raised /= raised.sum(axis=0)
        return Prediction(raised.T, lowest < -_ROUNDING, lowest < least)

    @cached_property
    def _readout(self) -> Floats:
        """(n, k + 1): A[x] final for each symbol and the end."""
        return np.delete(self.automaton.operators @ self.automaton.final, -2, axis=0).T.copy()

    @cached_property
    def _total(self) -> Floats:
        return np.asarray(self._readout.sum(axis=1))

    @cached_property
    def _scale(self) -> float:
        return max(float(np.abs(self._readout).max()), 1e-50)

    @cached_property
    def _anywhere(self) -> Floats:
        """The state at a position whose past is unknown."""
        return self._normalised(self.automaton.initial[None], np.zeros(self.automaton.states)).ravel()

    @lazy
    def _at_any_position(self) -> tuple[Floats, Floats]:
        return self._anywhere[None], np.ones(1)

    def _normalised(self, states: Floats, fallback: Floats) -> Floats:
        totals, sizes, least = states @ self._total, np.abs(states), _LOST * self._scale
        if np.abs(totals).min(initial=np.inf) <= least * sizes.max(initial=0):  # Quicker than row by row.
            lost = np.abs(totals) <= least * sizes.max(axis=1)
            states, totals = np.where(lost[:, None], fallback, states), np.where(lost, 1, totals)
        return states / totals[:, None]

    def fields(self) -> Fields:
        arrays = {name: pack(getattr(self.automaton, name)) for name in ("initial", "operators", "final")}
        return {"floor": self.floor, **arrays}

    @classmethod
    def from_record(cls, record: Record, alphabet: String) -> Self:
        initial = record.floats("initial", None)
        n, marked = len(initial), (*alphabet, START, END)
        operators, final = record.floats("operators", len(marked), n, n), record.floats("final", n)
        automaton = Automaton(initial, operators, final, marked, "substring")
        return cls.from_marked(automaton, record.number("floor", LEAST_FLOOR, 1))
