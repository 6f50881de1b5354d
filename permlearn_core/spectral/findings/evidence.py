"""A sample as evidence: each distinct sequence once, how much it counts, and whether it really ended."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import END, Sample, offsets_of
from permlearn_core.spectral.weights import are_counts, observations

_PILE = 3
_UNLIKELY = 1e-3


@dataclass(frozen=True, eq=False)
class Evidence:
    """Sequence i of `sample` is `distinct[copy_of[i]]`, which counts as `weights` (d,) observations.

    The order of `distinct` depends on its sequences alone, so a finding is the same however the rows were
    ordered, and whether they were repeated or weighted. `single` (d,) is the weight of one observation.

    >>> evidence = Evidence.of(["ab", "b", "ab"])
    >>> evidence.weights[evidence.copy_of].tolist()
    [2.0, 1.0, 2.0]
    """

    sample: Sample
    distinct: Sample
    copy_of: Ints
    weights: Floats
    single: Floats
    ended: Bools

    @classmethod
    def of(cls, sequences: Sequences, ended: bool | None = None) -> "Evidence":
        """`ended` is False if all were cut off, and True if none was. By default their lengths tell."""
        sample = Sample.from_sequences(sequences)
        counts = observations(sample)
        if not counts @ sample.lengths:
            raise InputError("The sample holds no symbols, only empty sequences or none. Add some sequences.")
        _, firsts, copy_of = np.unique(_hashes(sample), return_index=True, return_inverse=True)
        chosen, weights = sample.take(firsts), np.bincount(copy_of, counts).astype(float)
        distinct = Sample(chosen.alphabet, chosen.codes, chosen.offsets, weights=weights)
        single = np.minimum(weights, 1) if are_counts(sample) else weights / np.bincount(copy_of)
        cut = _cut_off(distinct, weights) if ended is None else np.full(len(distinct), not ended)
        return cls(sample, distinct, copy_of, weights, single, ~cut)

    @property
    def pieces(self) -> Pieces:
        return Pieces(self.distinct, self.ended)

    @property
    def with_ends(self) -> Sample:
        """`distinct`, with `END` as one more symbol, which closes those that ended."""
        codes, lengths = self.pieces.closed
        return Sample((*self.distinct.alphabet, END), codes.astype(np.int32), offsets_of(lengths))

    @property
    def events(self) -> float:
        """The number of symbols observed."""
        return float(self.weights @ self.distinct.lengths)


def owners(sample: Sample) -> Ints:
    """For each symbol, the sequence that it is in."""
    return np.repeat(np.arange(len(sample)), sample.lengths)


def positions(sample: Sample) -> Ints:
    """For each symbol, its place in its sequence, from 0."""
    return np.arange(len(sample.codes)) - np.repeat(sample.offsets[:-1], sample.lengths)


def earlier(sample: Sample, back: int) -> Ints:
    """For each symbol, the one `back` places before it, or the size of the alphabet where there is none."""
    shifted = np.roll(sample.codes, back).astype(np.intp)
    return np.where(positions(sample) >= back, shifted, len(sample.alphabet))


def ids_of(sample: Sample) -> "pd.Index[str]":
    """The sample's ids, or else the sequences' numbers from 1."""
    return pd.Index(
        np.arange(1, len(sample) + 1).astype(str) if sample.ids is None else sample.ids, name="id"
    )


def part_of(weights: Floats, costs: Ints, budget: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Places that cost about `budget` in all, and weights as if each observation had had an equal chance.

    This is priority sampling, which never drops a sequence that stands for much of the data.
    """
    counted = np.flatnonzero((weights > 0) & (costs > 0))
    priorities = weights[counted] / (1 - rng.random(len(counted)))
    order = np.argsort(-priorities)
    count = int(costs[counted[order]].cumsum().searchsorted(budget)) + 1
    if count >= len(counted):
        return counted, weights[counted]
    chosen, threshold = counted[np.sort(order[:count])], priorities[order[count]]
    return chosen, np.maximum(weights[chosen], threshold) / max(threshold, 1)


def _hashes(sample: Sample) -> "np.ndarray[tuple[int], np.dtype[np.uint64]]":
    mixed = pd.util.hash_array(1 + positions(sample) * len(sample.alphabet) + sample.codes)
    return np.diff(np.append(np.uint64(0), mixed.cumsum())[sample.offsets])


def _cut_off(sample: Sample, weights: Floats) -> Bools:
    """(m,): those in a pile at the greatest length, whose last symbol does not usually end a sequence."""
    lengths, width = sample.lengths, len(sample.alphabet)
    longest, filled = lengths[weights > 0].max(), lengths > 0
    lasts = sample.codes[sample.offsets[1:] - 1]
    met = np.bincount(sample.codes, weights[owners(sample)], width)
    ending = np.bincount(lasts, weights * filled, width) / np.maximum(met, 1e-300)
    suspect = (lengths == longest) & (ending[lasts] < 0.5)
    pile = weights[suspect].sum()
    # Some sequence has to be the longest, so one of the pile is no coincidence.
    log_chance = weights[suspect] @ np.log(ending[lasts[suspect]] + 1e-300) * (1 - 1 / max(pile, 1))
    is_pile = pile > _PILE * weights[lengths == longest - 1].sum() and log_chance < np.log(_UNLIKELY)
    return np.asarray(suspect & (is_pile or not weights[~suspect].any()))
