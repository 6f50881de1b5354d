"""Unusual sequences, and the event in each that surprises most.

The score is the log of a likelihood ratio: that some of a sequence's events are stray, against none being so.
Under the model that ratio averages 1 at any length, so neither long nor short sequences are favoured, and
it is an e-value: by chance it exceeds x for at most 1 / x of the sequences.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import logsumexp

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.progress import Report, reported
from permlearn_core.spectral.findings.chain import Chain, Events
from permlearn_core.spectral.findings.evidence import Evidence, ids_of
from permlearn_core.spectral.models.base import UNSEEN_PROBABILITY, Model, Sequences
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import END, Sample, offsets_of

FALSE_ALARMS = 0.05

# How many of the events are stray, or what share of them, and the prior chance of each case.
_STRAY_COUNTS, _STRAY_SHARES = {1: 0.55, 3: 0.3}, {0.2: 0.1, 1: 0.05}
_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Unusual:
    """All (m,). `scores` are in bits, and `flagged` marks those that chance does not explain.

    The most surprising event is at `positions`, from 0; the length stands for the end. It had the probability
    `chances`, where `expected` had `expected_chances`. `novel` marks it as a symbol never seen before.
    """

    sample: Sample
    scores: Floats
    flagged: Bools
    novel: Bools
    positions: Ints
    symbols: "pd.Categorical[str]"
    chances: Floats
    expected: "pd.Categorical[str]"
    expected_chances: Floats

    def __repr__(self) -> str:
        first = ids_of(self.sample)[self.order[0]]
        return (
            f"<Unusual: {self.flagged.sum():,} of {len(self.sample):,} flagged; the most unusual is {first}>"
        )

    @property
    def order(self) -> Ints:
        """The sequences' indices: the flagged ones first, and then by score."""
        return np.lexsort((-self.scores, ~self.flagged))

    def to_frame(self) -> pd.DataFrame:
        """A row for each sequence, by its id, in that `order`. Positions count from 1."""
        columns = {
            "score, bits": self.scores,
            "flagged": self.flagged,
            "new symbol": self.novel,
            "length": self.sample.lengths,
            "position": self.positions + 1,
            "symbol": self.symbols,
            "probability": self.chances,
            "expected": self.expected,
            "probability of expected": self.expected_chances,
        }
        return pd.DataFrame(columns, ids_of(self.sample)).iloc[self.order]


def find_unusual(
    sample: Sequences,
    model: Model | None = None,
    *,
    ended: bool | None = None,
    progress: Report | None = None,
) -> Unusual:
    """Score each sequence by `model`, or else by a chain learned from all the others.

    Flags keep false alarms to 5% of them (e-BH), and go to every sequence with a symbol never seen before.
    `ended` is as for `find_states`.

    >>> found = find_unusual(["abcd"] * 200 + ["abd"])
    >>> found.to_frame().iloc[0][["symbol", "expected"]].tolist()
    ['d', 'c']
    """
    evidence = Evidence.of(sample, ended)
    judge = Chain(evidence, progress) if model is None else _Judge(model, evidence, progress)
    events, copy_of = judge.events, evidence.copy_of
    chances = np.where(judge.unseen, np.minimum(judge.chances, UNSEEN_PROBABILITY), judge.chances)
    ratios = _stray_chances(events, evidence)[events.codes] / chances
    scores = _log_ratios(ratios, events, evidence.weights)[copy_of]

    # An empty sequence that was cut off has no events. It borrows the first, and is never flagged.
    filled = np.diff(events.offsets) > 0
    worst = np.zeros(len(filled), np.intp)
    worst[filled] = pd.Series(np.log(ratios) + 1e3 * judge.unseen).groupby(events.owners).idxmax()
    expected, expected_chances = judge.expected(worst)
    novel, worst = (judge.unseen[worst] & filled)[copy_of], worst[copy_of]
    flagged = stats.false_discovery_control(np.exp(-np.maximum(scores, 0))) <= FALSE_ALARMS
    own, known = evidence.sample.alphabet, (model or evidence.sample).alphabet
    return Unusual(
        evidence.sample,
        scores / np.log(2),
        flagged | novel,
        novel,
        events.positions[worst],
        pd.Categorical.from_codes(events.codes[worst], pd.Index([*own, END])),
        chances[worst],
        pd.Categorical.from_codes(expected[copy_of], pd.Index([*known, END])),
        expected_chances[copy_of],
    )


class _Judge:
    """What a `Chain` tells of each event, from a given model, which skips a symbol that it lacks."""

    def __init__(self, model: Model, evidence: Evidence, progress: Report | None) -> None:
        self.events, width = Events.of(evidence), len(model.alphabet) + 1
        parts = evidence.pieces.parts(_CELLS_AT_ONCE // (width + len(model.start)))
        told = [self._told(model, part) for part in reported(parts, len(parts), progress)]
        self.chances, self._likeliest, self._most = (np.concatenate(own) for own in zip(*told, strict=True))
        lacking = [symbol not in model.alphabet for symbol in evidence.distinct.alphabet]
        self.unseen = np.array([*lacking, False])[self.events.codes]

    def expected(self, events: Ints) -> tuple[Ints, Floats]:
        return self._likeliest[events], self._most[events]

    @staticmethod
    def _told(model: Model, pieces: Pieces) -> tuple[Floats, Ints, Floats]:
        """For each event: its probability, the likeliest code there, and that code's probability."""
        codes, offsets = model.encode(pieces.sample)
        known_before = offsets_of((codes >= 0).astype(np.intp))
        known = Sample(model.alphabet, codes[codes >= 0].astype(np.int32), known_before[offsets])
        tree = Pieces.whole(known).tree
        table = model.predict(np.concatenate(list(model.states_along(tree)))).probabilities
        started = known_before[:-1] > np.repeat(known.offsets[:-1], np.diff(offsets))
        nodes = np.where(started, np.append(0, tree.path)[known_before[:-1]], 0)
        ends = offsets[1:][pieces.ended]
        nodes, codes = (
            np.insert(nodes, ends, tree.leaves[pieces.ended]),
            np.insert(codes, ends, len(model.alphabet)),
        )
        chances = np.where(codes >= 0, table[nodes, codes], UNSEEN_PROBABILITY)
        return chances, table.argmax(axis=1)[nodes], table.max(axis=1)[nodes]


def _stray_chances(events: Events, evidence: Evidence) -> Floats:
    """(k + 1,): half even and half by frequency. The end keeps its usual rate, so length alone is no sign."""
    counts = np.bincount(events.codes, evidence.weights[events.owners], len(evidence.distinct.alphabet) + 1)
    symbols, ending = counts[:-1], max(counts[-1] / counts.sum(), UNSEEN_PROBABILITY)
    return np.append((1 - ending) * (symbols / symbols.sum() + 1 / len(symbols)) / 2, ending)


def _log_ratios(ratios: Floats, events: Events, weights: Floats) -> Floats:
    """(d,): ln of the mean, over the cases, of the product over events of 1 - share + share * ratio."""
    lengths = np.diff(events.offsets)
    # A short sequence gets the shares of a usual one, or its every event would count for more.
    usual = np.maximum(lengths, np.average(lengths, weights=weights))[events.owners]
    cases: list[tuple[Floats | float, float]] = [*_STRAY_SHARES.items()]
    cases += [(np.minimum(few / usual, 1), prior) for few, prior in _STRAY_COUNTS.items()]
    logs = [
        np.bincount(events.owners, np.log(1 - share + share * ratios), len(lengths)) + np.log(prior)
        for share, prior in cases
    ]
    return np.asarray(logsumexp(logs, axis=0))
