"""What can be said of a sample by counting: its symbols, their shares over time, and its commonest paths."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.spectral.findings.evidence import Evidence, earlier, owners, positions
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.sample import END, Sample
from permlearn_core.spectral.weights import given_weights

_MOST_COLUMNS = 120
_COVERED = 0.95
_MOST_PATHS = 20


@dataclass(frozen=True, eq=False, repr=False)
class Overview:
    """`symbols` holds each symbol's share, commonest first, and `cut_off` (m,) flags what did not really end.

    `repeating` is the share of symbols that repeat the one before. If that is most of them, `paths` counts a
    spell of one symbol once.
    """

    sample: Sample
    symbols: "pd.Series[float]"
    median_length: int
    cut_off: Bools
    repeating: float
    paths: pd.DataFrame

    def __repr__(self) -> str:
        return (
            f"<Overview: {len(self.sample):,} sequences of median length {self.median_length:,}, "
            f"{self.symbols.iloc[0]:.0%} {self.symbols.index[0]}, {self.cut_off.sum():,} cut off>"
        )

    @property
    def in_spells(self) -> bool:
        return _in_spells(self.repeating)

    def to_frame(self, among: Bools | None = None) -> pd.DataFrame:
        """By position, from 1: the share of sequences, or of those `among` (m,), at each symbol or over.

        It goes as far as 95% of the sequences do. Past 120 positions, a row is the mean of several.
        """
        sample, width = self.sample, len(self.sample.alphabet)
        weights = given_weights(sample)
        longest = max(_quantile(sample.lengths, weights, _COVERED), 1)
        weights = weights if among is None else weights * among
        span, places = -(-longest // _MOST_COLUMNS), positions(sample)
        firsts, shown = np.arange(0, longest, span), places < longest
        cells = places[shown] // span * width + sample.codes[shown]
        counts = np.bincount(cells, weights[owners(sample)][shown], len(firsts) * width).reshape(-1, width)
        shares = counts / (np.diff(firsts, append=longest)[:, None] * max(weights.sum(), 1e-300))
        table = np.column_stack([shares, np.maximum(1 - shares.sum(axis=1), 0).round(12)])
        return pd.DataFrame(table, pd.Index(firsts + 1, name="position"), [*sample.alphabet, END])

    def occurrences(self, context: Iterable[object], from_start: bool = False) -> int:
        """How often `context` occurs in the sample's rows, or how many of them begin with it."""
        sample, wanted = self.sample, list(map(str, context))
        if not wanted:
            return len(sample) if from_start else len(sample.codes)
        if not set(wanted) <= set(sample.alphabet):
            return 0
        places = positions(sample)
        ends = np.flatnonzero(places == len(wanted) - 1 if from_start else places >= len(wanted) - 1)
        for back, symbol in enumerate(reversed(wanted)):
            ends = ends[sample.codes[ends - back] == sample.alphabet.index(symbol)]
        return len(ends)


def summarise(sample: Sequences, *, ended: bool | None = None) -> Overview:
    """Count, with the sample's weights. `ended` is as for `find_states`.

    >>> summarise(["aaab", "aabbb", "aaaa", "aaab"]).paths
         path  share
    0  (a, b)   0.75
    1    (a,)   0.25
    """
    evidence = Evidence.of(sample, ended)
    distinct, weights = evidence.distinct, evidence.weights
    by_symbol, changes = weights[owners(distinct)], distinct.codes != earlier(distinct, 1)
    repeating = float(by_symbol @ ~changes / max(by_symbol @ (positions(distinct) > 0), 1e-300))
    shares = np.bincount(distinct.codes, by_symbol, len(distinct.alphabet)) / by_symbol.sum()
    symbols = pd.Series(shares, pd.Index(distinct.alphabet, name="symbol"), name="share")
    return Overview(
        evidence.sample,
        symbols.sort_values(ascending=False, kind="stable"),
        _quantile(distinct.lengths, weights, 0.5),
        ~evidence.ended[evidence.copy_of],
        repeating,
        _commonest(_spells(distinct, changes) if _in_spells(repeating) else distinct),
    )


def _in_spells(repeating: float) -> bool:
    return repeating > 0.5


def _spells(sample: Sample, changes: Bools) -> Sample:
    offsets = np.append(0, changes.cumsum())[sample.offsets]
    return Sample(sample.alphabet, sample.codes[changes], offsets, weights=sample.weights)


def _commonest(sample: Sample) -> pd.DataFrame:
    paths = Evidence.of(sample, ended=True)
    order = np.lexsort((paths.distinct.lengths, -paths.weights))[
        : min(_MOST_PATHS, (paths.weights > 0).sum())
    ]
    shares = paths.weights[order] / paths.weights.sum()
    return pd.DataFrame({"path": list(paths.distinct.take(order)), "share": shares})


def _quantile(lengths: Ints, weights: Floats, share: float) -> int:
    return int(np.quantile(lengths, share, weights=weights, method="inverted_cdf"))
