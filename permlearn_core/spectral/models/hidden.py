"""Hidden Markov models, and the probabilistic automata that generalise them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array, generator, whole_number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.sharing import read_only
from permlearn_core.spectral.automata.automaton import Automaton, check_distribution
from permlearn_core.spectral.models.base import Model, Prediction, Sequences
from permlearn_core.spectral.models.belief import Belief, LinearBelief
from permlearn_core.spectral.models.records import Fields, Record, pack
from permlearn_core.spectral.passes.chain import HiddenChain, apply_operators
from permlearn_core.spectral.passes.filtering import Filter, posteriors
from permlearn_core.spectral.passes.lanes import Lanes, compact
from permlearn_core.spectral.passes.pieces import Pieces, ended_flags
from permlearn_core.spectral.passes.viterbi import likeliest_paths
from permlearn_core.spectral.sample import END, String, offsets_of

MOST_STATES = 500

# Keeps the score of an impossible sequence finite.
_LEAST_EMISSION = 1e-30
_CELLS_AT_ONCE = 4_000_000

Rows = TypeVar("Rows", Ints, Floats)


@dataclass(frozen=True, eq=False, repr=False)
class HiddenStateModel(Model):
    """State q emits x with probability `emissions[q, x]` (n, k + 1; the end is last), and then moves on.

    `transitions` is (1, n, n) for an HMM, or (k, n, n) if the move depends on the symbol.

    >>> coin = HiddenStateModel.from_arrays([1], [[0.25, 0.25, 0.5]], [[[1]]], "ab")
    >>> np.exp(coin.log_probability(["", "ab"])).round(5).tolist()
    [0.5, 0.03125]
    """

    kind = "hidden"

    alphabet: String
    initial: Floats
    emissions: Floats
    transitions: Floats

    def __post_init__(self) -> None:
        read_only(self.initial, self.emissions, self.transitions)

    @classmethod
    def from_arrays(
        cls, initial: ArrayLike, emissions: ArrayLike, transitions: ArrayLike, alphabet: Iterable[object]
    ) -> Self:
        """Checks and copies its arguments."""
        symbols, start = tuple(map(str, alphabet)), finite_array(initial, "initial", 1)
        emits, moves = finite_array(emissions, "emissions", 2), finite_array(transitions, "transitions", 3)
        n, k = len(start), len(set(symbols))
        if k != len(symbols) or emits.shape != (n, k + 1) or moves.shape not in ((1, n, n), (k, n, n)):
            raise InputError(
                f"With {n} states and {k} different symbols, emissions must be ({n}, {k + 1}) and "
                f"transitions (1, {n}, {n}) or ({k}, {n}, {n}), not {emits.shape} and {moves.shape}."
            )
        check_distribution(start, "The initial weights")
        check_distribution(emits, "The emissions", "state")
        check_distribution(moves.reshape(-1, n), "The transitions")
        return cls(symbols, *map(normalised, (start, emits, moves)))

    @classmethod
    def random(cls, alphabet: String, states: int, rng: np.random.Generator, by_symbol: bool = False) -> Self:
        """Each distribution is uniform on its simplex. With `by_symbol`, moves depend on the symbol."""
        rng = generator(rng)
        n, k = whole_number(states, "states", 1, MOST_STATES), len(alphabet)
        shapes = ((n,), (n, k + 1), (k if by_symbol else 1, n, n))
        return cls(tuple(alphabet), *(normalised(rng.standard_exponential(shape)) for shape in shapes))

    def __repr__(self) -> str:
        family = "automaton" if self.by_symbol else "HMM"
        return f"<HiddenStateModel: {family}, {self.states} states, {len(self.alphabet)} symbols>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each state: its chances of starting, of each symbol, and of each next state."""
        states = pd.RangeIndex(self.states, name="state")
        parts = {
            "initial": pd.DataFrame({"": self.initial}, states),
            "emits": pd.DataFrame(self.emissions, states, [*self.alphabet, END]),
            "moves to": pd.DataFrame(self.chain.moves[-1], states),
        }
        return pd.concat(parts, axis=1)

    @property
    def states(self) -> int:
        return len(self.initial)

    @property
    def by_symbol(self) -> bool:
        return len(self.transitions) > 1

    @property
    def automaton(self) -> Automaton:
        """The same distribution, with A[x] = diag(emissions[:, x]) transitions[x]."""
        operators = self.emissions.T[:-1, :, None] * self.transitions
        return Automaton(self.initial, operators, self.emissions[:, -1], self.alphabet)

    def decode(
        self, sequences: Sequences, ended: ArrayLike = True, progress: Report | None = None
    ) -> list[Ints]:
        """The likeliest path of states (Viterbi): for each sequence, the state that emitted each symbol.

        `ended` is False for sequences that were cut off, or has a flag for each. A symbol outside the
        alphabet counts as an event that was not observed.

        >>> emissions, moves = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1]], [[[0.9, 0.1], [0.1, 0.9]]]
        >>> moods = HiddenStateModel.from_arrays([0.5, 0.5], emissions, moves, "ab")
        >>> moods.decode(["aabaabbb"])
        [array([0, 0, 0, 0, 0, 1, 1, 1])]
        """
        return self._for_each_symbol(likeliest_paths, sequences, ended, progress)

    def posteriors(
        self, sequences: Sequences, ended: ArrayLike = True, progress: Report | None = None
    ) -> list[Floats]:
        """(length, n) for each sequence: the chance that each state emitted each symbol, given all of it.

        The arguments are as for `decode`.

        >>> two = HiddenStateModel.from_arrays([0.5, 0.5], [[0.6, 0.4], [0.2, 0.8]], [[[0, 1], [1, 0]]], "a")
        >>> two.posteriors(["a"], ended=False)[0].round(2).tolist()
        [[0.75, 0.25]]
        """
        return self._for_each_symbol(posteriors, sequences, ended, progress)

    def _for_each_symbol(
        self,
        compute: Callable[[HiddenChain, Ints, Ints], Rows],
        sequences: Sequences,
        ended: ArrayLike,
        progress: Report | None,
    ) -> list[Rows]:
        (codes, offsets), k = self.encode(sequences), len(self.alphabet)
        lengths, flags = np.diff(offsets), ended_flags(ended, len(offsets) - 1)
        codes = compact(codes, k + 1)
        codes[codes < 0] = k + 1
        codes = np.insert(codes, offsets[1:][flags], k)
        offsets = offsets_of(lengths + flags)
        batch: Ints = offsets[:-1] * self.states // _CELLS_AT_ONCE
        bounds = [*np.flatnonzero(np.diff(batch, prepend=-1)).tolist(), len(lengths)]
        results: list[Rows] = []
        with Meter(progress, len(bounds) - 1) as meter:
            for first, last in pairwise(bounds):
                begins = offsets[first : last + 1] - offsets[first]
                rows = compute(self.chain, codes[offsets[first] : offsets[last]], np.diff(begins))
                spans = zip(begins.tolist(), (begins[:-1] + lengths[first:last]).tolist(), strict=False)
                results += [rows[begin:end] for begin, end in spans]
                meter.advance()
        return results

    @cached_property
    def chain(self) -> HiddenChain:
        """With two codes after the symbols: the end, and an event that was not observed."""
        emitting, moves = np.vstack([self._emitting, self._emitting[:-1].sum(axis=0)]), self.transitions
        if self.by_symbol:
            any_move = normalised(np.einsum("xq,xqr->qr", self._emitting[:-1], moves))
            moves = np.concatenate([moves, [any_move, any_move]])
        return HiddenChain(self.initial, emitting, moves)

    def _log_probabilities(self, pieces: Pieces) -> Floats:
        return Filter.of(*pieces.closed).log_likelihoods(self.chain)

    def states_before(self, lanes: Lanes, codes: Ints) -> Floats:
        return Filter(codes, lanes).starts(self.chain).T

    @property
    def start(self) -> Floats:
        return self.initial

    @property
    def _at_start(self) -> Belief:
        return LinearBelief(self, self.start[None], np.ones(1))

    def advance(self, states: Floats, codes: Ints) -> Floats:
        emitted = states * self._emitting.take(codes, 0)
        return apply_operators(emitted / emitted.sum(axis=1, keepdims=True), codes, self.transitions)

    def predict(self, states: Floats) -> Prediction:
        return Prediction(states @ self._emitting.T)

    @cached_property
    def _emitting(self) -> Floats:
        return np.maximum(self.emissions.T, _LEAST_EMISSION, order="C")

    def fields(self) -> Fields:
        return {name: pack(getattr(self, name)) for name in ("initial", "emissions", "transitions")}

    @classmethod
    def from_record(cls, record: Record, alphabet: String) -> Self:
        initial = record.distributions("initial", None)
        n, k = len(initial), len(alphabet)
        transitions = record.distributions("transitions", None, n, n)
        if len(transitions) != 1:
            transitions = record.distributions("transitions", k, n, n)
        return cls(alphabet, initial, record.distributions("emissions", n, k + 1), transitions)


def normalised(weights: Floats) -> Floats:
    """Scaled to sum to 1 along the last axis."""
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))
