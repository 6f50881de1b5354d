"""A Markov chain with as much memory as the data supports, which can forget any one sequence exactly.

P(x | h) = (count(hx) + s P(x | shorter h)) / (count(h) + s), where s is the number of different symbols
seen after h times a strength. Forgetting a sequence is subtracting its counts.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, sparse

from permlearn_core.arrays import Floats, Ints
from permlearn_core.progress import Report, reported
from permlearn_core.spectral.findings.evidence import Evidence, owners, positions
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.models.ngram import Level, NgramModel

_LONGEST_MEMORY = 8
_STRETCHES = 20
_LEAST_GAIN = 4.0
# The shortest context is smoothed only for what never occurs, such as the end of cut-off sequences.
_UNSEEN_STRENGTH = 0.01
_LEAST_EXPECTED = 1e-3
_LEAST_REPEATED = 0.05
_LOG_STRENGTHS = (-4.0, 12.0)
_MOST_TUNED = 50_000
_MOST_ENTRIES = 1_000_000
_CELLS_AT_ONCE = 1 << 20
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Events:
    """Every symbol, and every true end as the code k. Sequence i has the events from `offsets[i]`."""

    codes: Ints
    offsets: Ints
    owners: Ints
    positions: Ints

    @classmethod
    def of(cls, evidence: Evidence) -> "Events":
        marked = evidence.with_ends
        return cls(marked.codes.astype(np.intp), marked.offsets, owners(marked), positions(marked))


@dataclass(frozen=True, eq=False)
class _Memory:
    """The contexts of one length, for the events `reached`; `keys` are as in `Level`.

    Each event has a row of `counts` (contexts, k + 1), and one of `own`: what its sequence added to that.
    """

    reached: Ints
    keys: Ints
    rows: Ints
    counts: sparse.csr_array
    own_rows: Ints
    own: sparse.csr_array

    def without_own(self, places: Ints) -> Floats:
        """(len(places), k + 1): the counts after the contexts of these of the events reached."""
        others = (self.counts[self.rows[places]] - self.own[self.own_rows[places]]).toarray()
        return np.where(others > _ROUNDING, others, 0)


class Chain:
    """`chances` gives each of the `events` its probability under the counts of all other sequences.

    A lone sequence has no others, so there it is a twentieth of it that is forgotten at a time.
    """

    def __init__(self, evidence: Evidence, progress: Report | None = None) -> None:
        self._evidence, self._width = evidence, len(evidence.distinct.alphabet) + 1
        self.events = events = Events.of(evidence)
        self._weights = evidence.weights[events.owners]
        lone = evidence.weights.sum() <= 1
        self._units = events.positions * _STRETCHES // len(events.codes) if lone else events.owners
        self._levels: list[tuple[_Memory, float]] = []
        self.chances = chances = np.full(len(events.codes), 1 / self._width)
        reached, keys, kept = np.arange(len(chances)), np.zeros(len(chances), np.intp), 0
        for length in reported(range(_LONGEST_MEMORY + 1), _LONGEST_MEMORY + 1, progress):
            memory, count, total, kinds = self._count(reached, keys)
            if not length:
                self.unseen = count == 0
            elif (total > 0).mean() < _LEAST_REPEATED or self._entries(memory) > _MOST_ENTRIES:
                break
            weights = self._weights[reached]
            strength = _tuned(count, total, kinds, chances[reached], weights) if length else _UNSEEN_STRENGTH
            self._levels.append((memory, strength))
            chances = chances.copy()
            chances[reached] = _smoothed(count, total, strength * kinds, chances[reached])
            if not length or self._weights @ np.log(chances / self.chances) > _LEAST_GAIN:
                self.chances, kept = chances, length + 1
            # A context that has reached the start, for which the code k stands too, grows no more.
            grows = events.positions[reached] >= length
            reached = reached[grows]
            if not len(reached):
                break
            oldest = np.where(
                events.positions[reached] > length, events.codes[reached - length - 1], self._width - 1
            )
            keys = memory.rows[grows] * self._width + oldest
        del self._levels[kept:]
        # Each level's surprise multiplies the last's, to far below what so much data could tell.
        self.chances = np.maximum(self.chances, _LEAST_EXPECTED / evidence.events)

    @property
    def model(self) -> NgramModel:
        """With nothing forgotten."""
        levels = []
        for memory, strength in self._levels:
            cells = memory.counts.tocoo()
            spare = strength * np.maximum((memory.counts > 0).sum(axis=1), 1)
            totals = memory.counts.sum(axis=1) + spare
            grams = cells.row.astype(np.intp) * self._width + cells.col
            levels.append(Level(memory.keys, spare / totals, grams, cells.data / totals[cells.row]))
        return NgramModel(self._evidence.distinct.alphabet, tuple(levels))

    def expected(self, events: Ints) -> tuple[Ints, Floats]:
        """At each of these events, the likeliest code and its probability, by the other sequences."""
        codes, chances = [], []
        for part in np.array_split(events, len(events) * self._width // _CELLS_AT_ONCE + 1):
            table = np.full((len(part), self._width), 1 / self._width)
            for memory, strength in self._levels:
                places = np.minimum(memory.reached.searchsorted(part), len(memory.reached) - 1)
                counts = memory.without_own(places) * (memory.reached[places] == part)[:, None]
                kinds = np.maximum((counts > 0).sum(axis=1, keepdims=True), 1)
                table = _smoothed(counts, counts.sum(axis=1, keepdims=True), strength * kinds, table)
            codes.append(table.argmax(axis=1))
            chances.append(table.max(axis=1))
        return np.concatenate(codes), np.concatenate(chances)

    def _count(self, reached: Ints, keys: Ints) -> tuple[_Memory, Floats, Floats, Floats]:
        """Also, less each event's own sequence: its count, its context's, and the kinds seen there."""
        codes, width = self.events.codes[reached], self._width
        rows, distinct = pd.factorize(keys, sort=True)
        own_rows, own_keys = pd.factorize(self._units[reached] * len(distinct) + rows)
        single = self._evidence.single[self.events.owners[reached]]
        counts = sparse.csr_array((self._weights[reached], (rows, codes)), (len(distinct), width))
        own = sparse.csr_array((single, (own_rows, codes)), (len(own_keys), width))
        cells, contexts = own.tocoo(), own_keys % len(distinct)
        only_own = (cells.data > 0) & (counts[contexts[cells.row], cells.col] - cells.data <= _ROUNDING)
        kinds = (counts > 0).sum(axis=1)[contexts] - np.bincount(cells.row, only_own, len(own_keys))
        count = counts[rows, codes] - own[own_rows, codes]
        total: Floats = counts.sum(axis=1)[contexts] - own.sum(axis=1)
        return (
            _Memory(reached, distinct, rows, counts, own_rows, own),
            np.where(count > _ROUNDING, count, 0),
            np.where(kinds > 0, total, 0)[own_rows],
            np.maximum(kinds, 1)[own_rows],
        )

    def _entries(self, added: _Memory) -> int:
        return sum(
            len(memory.keys) + memory.counts.nnz for memory in (added, *(own for own, _ in self._levels))
        )


def learn_chain(
    sample: Sequences, *, ended: bool | None = None, progress: Report | None = None
) -> NgramModel:
    """A quick n-gram model that honours weights, and does not learn to end where sequences were cut off.

    Its memory, of up to 8 symbols, and its smoothing are those that best predict each sequence from the rest.

    >>> model = learn_chain(["aaaabbbb", "aaabbbbb", "aabbbbbb"] * 10)
    >>> model.after("b").round(2).tolist()
    [0.0, 1.0, 0.0]
    """
    return Chain(Evidence.of(sample, ended), progress).model


def _smoothed(count: Floats, total: Floats, spare: Floats, below: Floats) -> Floats:
    return (count + spare * below) / (total + spare)


def _tuned(count: Floats, total: Floats, kinds: Floats, below: Floats, weights: Floats) -> float:
    """The strength under which the events are likeliest."""
    some = slice(None, None, len(count) // _MOST_TUNED + 1)
    count, total, kinds, below, weights = (own[some].copy() for own in (count, total, kinds, below, weights))

    def loss(log_strength: float) -> float:
        return -float(weights @ np.log(_smoothed(count, total, np.exp(log_strength) * kinds, below)))

    return float(np.exp(optimize.minimize_scalar(loss, bounds=_LOG_STRENGTHS, options={"xatol": 0.05}).x))
