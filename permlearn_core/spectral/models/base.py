"""What every sequence model does, given its way of reading a symbol and of predicting the next."""

import math
import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import reduce
from itertools import pairwise
from typing import ClassVar, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import generator, whole_number
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy
from permlearn_core.spectral.models.belief import Belief
from permlearn_core.spectral.models.evaluation import Evaluation
from permlearn_core.spectral.models.records import Fields, Record, model_text, replace_file
from permlearn_core.spectral.passes.lanes import LONG, Lanes
from permlearn_core.spectral.passes.pieces import Pieces, ended_flags
from permlearn_core.spectral.passes.prefix_tree import PrefixTree
from permlearn_core.spectral.sample import (
    END,
    MOST_SYMBOLS,
    RARE,
    Codes,
    Sample,
    String,
    check_size,
    flatten,
    offsets_of,
)

Sequences: TypeAlias = Sample | Iterable[Iterable[object]]

UNSEEN_PROBABILITY = 1e-6
"""The price of a symbol outside the model's alphabet. The model then reads on as if it were not there."""

_CELLS_AT_ONCE = 1 << 16
_SEQUENCES_AT_ONCE = 20_000
_MOST_LAPS = 8


class Prediction(NamedTuple):
    """`probabilities` (m, k + 1) has the end last. The flags (m,) tell which rows were repaired."""

    probabilities: Floats
    negative: Bools | bool = False
    floored: Bools | bool = False


class Model(ABC):
    """An immutable distribution over sequences: P(x) is the product of its next-symbol probabilities."""

    kind: ClassVar[str]
    alphabet: String

    @property
    @abstractmethod
    def start(self) -> Floats:
        """(d,): the state before any symbol."""

    @abstractmethod
    def advance(self, states: Floats, codes: Ints) -> Floats:
        """(m, d): each state after reading its symbol. `codes` (m,) is in ascending order."""

    @abstractmethod
    def predict(self, states: Floats) -> Prediction:
        """Positive probabilities of what follows each state."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """The model's main parameters, for people."""

    @abstractmethod
    def fields(self) -> Fields:
        """What `from_record` needs, ready for JSON."""

    @classmethod
    @abstractmethod
    def from_record(cls, record: Record, alphabet: String) -> Self: ...

    def log_probability(self, sequences: Sequences, ended: ArrayLike = True) -> Floats:
        """(m,): the natural log of each sequence's probability, its end included. Always finite.

        `ended` is False for sequences that were cut off, or has a flag for each. They count as beginnings.
        """
        scores = [
            self._log_probabilities(pieces) + unseen * math.log(UNSEEN_PROBABILITY)
            for pieces, unseen in self._batches(sequences, ended)
        ]
        return np.concatenate([np.zeros(0), *scores])

    def _log_probabilities(self, pieces: Pieces) -> Floats:
        tree, owners = pieces.tree, np.repeat(np.arange(len(pieces)), pieces.sample.lengths)
        steps, ends = self.along(tree)
        symbols = np.bincount(owners, np.log(steps)[tree.path], len(pieces))
        return np.asarray(symbols + np.log(ends[tree.leaves]) * pieces.ended)

    def evaluate(self, sequences: Sequences, ended: ArrayLike = True) -> Evaluation:
        """Perplexity a symbol, exp(-log probability / positions), and the shares of `Evaluation`.

        A sample's weights count, and `ended` is as for `log_probability`.
        """
        log_total = right = negative = floored = unseen = positions = 0.0
        for pieces, skipped in self._batches(sequences, ended):
            tree = pieces.tree
            predicted = np.bincount(tree.parents[1:], tree.visits[1:], len(tree)) + tree.stops
            steps, ends, likeliest = np.ones(len(tree)), np.empty(len(tree)), np.empty(len(tree), np.intp)
            for nodes, prediction in self._walk(tree):
                tree.record(nodes, prediction.probabilities, steps, ends)
                likeliest[nodes] = prediction.probabilities.argmax(axis=1)
                negative += (predicted[nodes] * prediction.negative).sum()
                floored += (predicted[nodes] * prediction.floored).sum()
            log_total += tree.log_likelihood(steps, ends)
            right += tree.visits[1:] @ (likeliest[tree.parents] == tree.codes)[1:]
            right += tree.stops @ (likeliest == len(self.alphabet))
            unseen += (own := float(pieces.weights @ skipped))
            positions += tree.events + own
        if not positions:
            raise InputError("sequences must hold at least one sequence to evaluate on.")
        perplexity = math.exp(-(log_total + unseen * math.log(UNSEEN_PROBABILITY)) / positions)
        right, negative, floored, unseen = (np.array([right, negative, floored, unseen]) / positions).tolist()
        return Evaluation(perplexity, 1 - right, negative, floored, unseen, round(positions))

    def next_symbol(self, prefix: Iterable[object] = ()) -> "pd.Series[float]":
        """The probability of each symbol after `prefix`, and last of `END`."""
        return self._by_symbol(self.predict(self._state_after(prefix)).probabilities[0])

    def after(self, context: Iterable[object] = ()) -> "pd.Series[float]":
        """As `next_symbol`, for `context` met anywhere: the expected count of context + x over context's.

        >>> from permlearn_core.spectral import HiddenStateModel
        >>> turns = HiddenStateModel.from_arrays([1, 0], [[1, 0, 0], [0, 0.5, 0.5]], [[[0, 1], [1, 0]]], "ab")
        >>> turns.after("b").round(3).tolist()
        [1.0, 0.0, 0.0]
        """
        return self._by_symbol(self.belief(context).chances())

    def belief(self, context: Iterable[object], among_first: int | None = None) -> Belief:
        """Where the model may be after `context`, which began anywhere, or `among_first` so many places."""
        codes, start = self.encode([context])[0], self._at_start
        before = start.at(*self._at_any_position) if among_first is None else start.visits(among_first)
        return before.given(codes[codes >= 0])

    @property
    def _at_start(self) -> Belief:
        return Belief(self, self.start[None], np.ones(1))

    @lazy
    def _at_any_position(self) -> tuple[Floats, Floats]:
        """A belief's states and weights. The belief itself would hold the model in a cycle."""
        visits = self._at_start.visits()
        return visits.states, visits.weights

    def generate(self, count: int, rng: np.random.Generator, longest: int = 1_000) -> Sample:
        """`count` sequences drawn from the model, each cut off after `longest` symbols."""
        rng = generator(rng)
        count, longest = whole_number(count, "count", 1, MOST_SYMBOLS), whole_number(longest, "longest")
        owners, symbols, total = [np.zeros(0, np.intp)], [np.zeros(0, np.intp)], 0
        for first in range(0, count, self._block):
            alive = np.arange(first, min(first + self._block, count))
            states = np.tile(self.start, (len(alive), 1))
            for _ in range(longest):
                edges = self.predict(states).probabilities[:, :-1].cumsum(axis=1)
                codes = (edges <= rng.random((len(alive), 1))).sum(axis=1)
                going_on = np.argsort(codes, kind="stable")[: (codes < len(self.alphabet)).sum()]
                if not len(going_on):
                    break
                alive, states = alive[going_on], self.advance(states[going_on], codes[going_on])
                owners.append(alive)
                symbols.append(codes[going_on])
                check_size(total := total + len(alive), count)
        owner = np.concatenate(owners)
        drawn = np.concatenate(symbols)[np.argsort(owner, kind="stable")]
        return Sample.from_codes(drawn, np.bincount(owner, minlength=count), self.alphabet)

    def to_json(self) -> str:
        """The text that `save` writes. A model that `load_model` would refuse raises `InputError`."""
        return model_text(
            {"alphabet": list(self.alphabet), "kind": self.kind} | self.fields(), self.from_record
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write versioned JSON, which `load_model` reads back exactly. A failure spares the old file."""
        replace_file(path, self.to_json())

    def along(self, tree: PrefixTree) -> tuple[Floats, Floats]:
        """(nodes,) twice: the probability of each node's last symbol, and of ending at the node."""
        steps, ends = np.ones(len(tree)), np.empty(len(tree))
        for nodes, prediction in self._walk(tree):
            tree.record(nodes, prediction.probabilities, steps, ends)
        return steps, ends

    def states_along(self, tree: PrefixTree) -> Iterator[Floats]:
        """The state at every node, a level at a time."""
        states, rows = self.start[None], tree.parents[1 : tree.levels[:3][-1]]
        yield states
        if tree.lanes:
            rows = np.empty(len(rows), dtype=np.intp)
            rows[tree.path[tree.lanes.begins] - 1] = np.arange(len(tree.lanes))
            states = self.states_before(tree.lanes, tree.codes[tree.path])
        for (above, first), (_, last) in pairwise(pairwise(tree.levels.tolist())):
            states = states.take(tree.parents[first:last] - above if above else rows, 0)
            states = self.advance(states, tree.codes[first:last])
            yield states

    def states_before(self, lanes: Lanes, codes: Ints) -> Floats:
        """(lanes, d): the state in which each lane of `codes` begins."""
        laid_out = lanes.rows(codes)

        def step(t: int, states: Floats) -> Floats:
            own = laid_out[t]
            order, moved = np.argsort(own, kind="stable"), np.empty(states.shape[::-1])
            moved[order] = self.advance(states.T[order], own[order].astype(np.intp))
            return moved.T

        def same(first: Floats, second: Floats) -> bool:
            return bool((np.abs(first - second) <= 1e-12 * np.abs(second).max(axis=0)).all())

        starts = np.tile(self.start, (len(lanes), 1))
        if not lanes.laps(starts.T, step, same, _MOST_LAPS):
            for earlier, later in zip(*lanes.links(backward=False), strict=True):
                own = codes[lanes.begins[earlier] : lanes.begins[later]]
                starts[later] = reduce(self.advance, own[:, None], starts[earlier][None])
        return starts

    @property
    def _block(self) -> int:
        """How many states to predict from at once."""
        return max(_CELLS_AT_ONCE // (len(self.alphabet) + 1), 256)

    def _walk(self, tree: PrefixTree) -> Iterator[tuple[slice, Prediction]]:
        """Predictions for runs of nodes. Narrow levels are pooled for speed, wide ones cut for memory."""
        waiting, done, reached, block = [], 0, 0, self._block
        for states in self.states_along(tree):
            pulse()
            waiting.append(states)
            reached += len(states)
            if reached - done >= block or reached == len(tree):
                pooled, waiting = np.concatenate(waiting), []
                for part in np.array_split(pooled, max(len(pooled) // block, 1)):
                    yield slice(done, done := done + len(part)), self.predict(part)

    def _batches(self, sequences: Sequences, ended: ArrayLike) -> Iterator[tuple[Pieces, Ints]]:
        """The sequences without their unseen symbols, and how many of those each had."""
        codes, offsets = self.encode(sequences)
        strange = np.flatnonzero(codes < 0)
        kept, known = offsets - strange.searchsorted(offsets), np.delete(codes.astype(np.int32), strange)
        unseen = np.diff(offsets - kept)
        flags, weights = ended_flags(ended, len(unseen)), getattr(sequences, "weights", None)
        for first in range(0, len(unseen), _SEQUENCES_AT_ONCE):
            own, bounds = (
                slice(first, first + _SEQUENCES_AT_ONCE),
                kept[first : first + _SEQUENCES_AT_ONCE + 1],
            )
            sample = Sample(self.alphabet, known[bounds[0] : bounds[-1]], bounds - bounds[0])
            yield (
                Pieces(replace(sample, weights=None if weights is None else weights[own]), flags[own]),
                unseen[own],
            )

    def encode(self, sequences: Sequences) -> tuple[Ints, Ints]:
        """Codes and offsets. Other symbols become `RARE` if the model has it, and otherwise -1."""
        code_of = {symbol: code for code, symbol in enumerate(self.alphabet)}
        other = code_of.get(RARE, -1)
        codes: Codes | Ints
        if isinstance(sequences, Sample):
            codes, lengths, symbols = sequences.codes, sequences.lengths, sequences.alphabet
        else:  # Making a Sample would pool the batch's rarest symbols, and so tie one score to the others.
            codes, lengths, symbols = flatten(sequences)
        table = np.array([code_of.get(symbol, other) for symbol in symbols], dtype=np.intp)
        return table.take(codes), offsets_of(lengths)

    def _state_after(self, prefix: Iterable[object]) -> Floats:
        codes = self.encode([prefix])[0]
        codes = codes[codes >= 0]
        states = self.start[None]
        if len(codes) > LONG:
            lanes = Lanes(np.array([len(codes)]), LONG)
            states, codes = self.states_before(lanes, codes)[-1:], codes[lanes.begins[-1] :]
        return reduce(self.advance, codes[:, None], states)

    def _by_symbol(self, values: Floats) -> "pd.Series[float]":
        return pd.Series(values, pd.Index([*self.alphabet, END], name="symbol"), name="probability")
