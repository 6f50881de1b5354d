"""Interpolated modified Kneser-Ney n-grams, with a strength, smoothed to suit held-out data.

P(x | h) = (c - D[c] + (strength + the sum of D over what follows h) P(x | shorter h)) / (strength + total),
where c counts hx at the highest order, and below it the different symbols that precede hx.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.spectral.fitting.selection import Curve, Fit, Study
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.models.ngram import MOST_ORDER, Level, NgramModel, find
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import Sample, String

# A level's smoothing: the discounts of counts of 1, 2 and more, and the log of the strength.
_USUAL = np.array([0.7, 1.1, 1.4, 0.0])
_BOUNDS = [(0.01, 1.0), (0.01, 2.0), (0.01, 3.0), (-5.0, 12.0)]
_PULL_TO_USUAL = np.array([2.0, 1.0, 1.0, 0.05])
# Grams and contexts together, so that a saved model stays within the size of file that can be loaded.
_MOST_ENTRIES = 1_400_000
_LEAST_GAIN = 1e-4


@dataclass(frozen=True, eq=False)
class _Counts:
    """One level's keys, as in `Level`, and for each gram its count and its Kneser-Ney count."""

    contexts: Ints
    grams: Ints
    plain: Ints
    continued: Ints

    def tally(self, width: int, highest: bool) -> tuple[Ints, Floats, Floats]:
        """Each gram's count; each context's total, and (contexts, 3) its grams seen 1, 2 and more times."""
        counts, owners, size = (
            self.plain if highest else self.continued,
            self.grams // width,
            len(self.contexts),
        )
        kinds = np.bincount(owners * 3 + np.minimum(counts, 3) - 1, minlength=3 * size)
        return counts, np.bincount(owners, counts, size).astype(float), kinds.reshape(-1, 3).astype(float)


def learn_ngram(sequences: Sequences, order: int) -> NgramModel:
    """The model of one order with typical discounts; `fit` chooses both on held-out data.

    >>> learn_ngram(["abab", "abb"], order=3)
    <NgramModel: order 3, 2 symbols>
    """
    sample, order = Sample.from_sequences(sequences), whole_number(order, "order", 1, MOST_ORDER)
    if not sample.alphabet or not len(sample):
        raise InputError("sequences must hold at least one symbol.")
    return _model(
        sample.alphabet,
        _count(Pieces.whole(sample).repeated(np.random.default_rng(0)), order),
        np.tile(_USUAL, (order, 1)),
    )


def fit_ngram(study: Study) -> Fit:
    """Raises the order, tuning the smoothing of every level each time, until that stops paying."""
    width = len(study.alphabet) + 1
    counts = _count(study.training, MOST_ORDER, _MOST_ENTRIES)
    places = list(_look_up(counts, study.held_out))
    smoothing, scores, lower = np.zeros((0, 4)), dict[int, float](), list[Floats]()
    best, best_smoothing = 1, smoothing
    for order, (level, place) in enumerate(zip(counts, places, strict=True), start=1):
        evidence = [*lower, _evidence(level, *place, width, highest=True)]
        smoothing, scores[order] = _tune(evidence, np.vstack([smoothing, _USUAL]), width)
        lower.append(_evidence(level, *place, width, highest=False))
        study.report(0.9 * order / len(counts))
        if order == 1 or scores[order] < scores[best] * (1 - _LEAST_GAIN):
            best, best_smoothing = order, smoothing
        elif order >= best + 2:
            break
    trial = _model(study.alphabet, counts[:best], best_smoothing)
    model = _model(study.alphabet, _count(study.whole, best), best_smoothing)
    return Fit("ngram", model, {"order": best}, scores[best], trial, (Curve.of("order", scores.items()),))


def _text(pieces: Pieces) -> tuple[Ints, Ints]:
    """The marked codes, with k for both markers, and the positions of what is to be predicted."""
    k, codes = len(pieces.sample.alphabet), pieces.marked.codes.astype(np.intp)
    return np.minimum(codes, k), np.flatnonzero(codes != k)


def _count(pieces: Pieces, order: int, most_entries: float = math.inf) -> list[_Counts]:
    (text, positions), width = _text(pieces), len(pieces.sample.alphabet) + 1
    keys, shorter = np.zeros(len(positions), dtype=np.intp), np.zeros(len(positions), dtype=np.intp)
    levels: list[_Counts] = []
    for length in range(order):
        pulse()
        contexts, context_of = np.unique(keys, return_inverse=True)
        grams, gram_of, plain = np.unique(
            context_of * width + text[positions], return_inverse=True, return_counts=True
        )
        most_entries -= len(grams) + len(contexts)
        if not len(grams) or (most_entries < 0 and levels):
            break
        if levels:
            tails = np.empty(len(grams), dtype=np.intp)
            tails[gram_of] = shorter
            extended, preceders = np.unique(tails, return_counts=True)
            levels[-1].continued[extended] = preceders
        levels.append(_Counts(contexts, grams, plain, plain.copy()))
        # Nothing precedes the start, so a context that reaches it grows no more and keeps its plain counts.
        grows = (text[positions - length] < width - 1) | (length == 0)
        positions, shorter = positions[grows], gram_of[grows]
        keys = context_of[grows] * width + text[positions - length - 1]
    return levels


def _look_up(counts: Sequence[_Counts], pieces: Pieces) -> Iterator[tuple[Ints, Ints]]:
    """For each level, the index of every event's context and gram, or -1."""
    (text, positions), width = _text(pieces), len(pieces.sample.alphabet) + 1
    keys = np.zeros(len(positions), dtype=np.intp)
    for length, level in enumerate(counts):
        contexts = find(level.contexts, keys)
        yield contexts, find(level.grams, contexts * width + text[positions])
        keys = contexts * width + text.take(positions - length - 1, mode="clip")


def _evidence(level: _Counts, contexts: Ints, grams: Ints, width: int, highest: bool) -> Floats:
    """(8, events): the count, its kind (one of 3, or none), and the context's total and 3 kinds."""
    counts, totals, kinds = level.tally(width, highest)
    count, seen = counts[grams] * (grams >= 0), contexts >= 0
    own = np.minimum(count, 3) == np.arange(1, 4)[:, None]
    return np.vstack([count, own, totals[contexts] * seen, kinds[contexts].T * seen])


def _tune(evidence: Sequence[Floats], start: Floats, width: int) -> tuple[Floats, float]:
    """The smoothing (order, 4) that suits the events best, and their perplexity under it."""
    events = evidence[0].shape[1]

    def loss(flat: Floats, pull: float = 1) -> tuple[float, Floats]:
        pulse()
        smoothing, probability, trail = flat.reshape(-1, 4), np.full(events, 1 / width), []
        for rows, settings in zip(evidence, smoothing, strict=True):
            discounts, strength = settings[:3], math.exp(settings[3])
            spare, total, below = strength + discounts @ rows[5:], strength + rows[4], probability
            probability = (rows[0] - discounts @ rows[1:4] + spare * below) / total
            trail.append((rows, strength, spare, total, below, probability))
        value, slope, slopes = -np.log(probability).sum(), -1 / probability, []
        for rows, strength, spare, total, below, result in reversed(trail):
            slope = slope / total
            slopes.append(
                [*(rows[5:] @ (slope * below) - rows[1:4] @ slope), strength * slope @ (below - result)]
            )
            slope = slope * spare
        # The pull keeps a handful of held-out events from driving the smoothing to its bounds.
        force = pull * _PULL_TO_USUAL * (smoothing - _USUAL)
        value += np.vdot(force, smoothing - _USUAL) / 2
        return float(value) / events, (np.array(slopes[::-1]) + force).ravel() / events

    bounds = _BOUNDS * len(start)
    found = optimize.minimize(loss, start.ravel(), jac=True, bounds=bounds, tol=1e-7, options={"maxiter": 40})
    return found.x.reshape(-1, 4), math.exp(loss(found.x, pull=0)[0])


def _model(alphabet: String, counts: Sequence[_Counts], smoothing: Floats) -> NgramModel:
    width, levels = len(alphabet) + 1, []
    for level, settings in zip(counts, smoothing, strict=False):
        count, totals, kinds = level.tally(width, highest=level is counts[-1])
        discounts, strength = settings[:3], math.exp(settings[3])
        shares = (count - discounts[np.minimum(count, 3) - 1]) / (strength + totals[level.grams // width])
        levels.append(
            Level(level.contexts, (strength + kinds @ discounts) / (strength + totals), level.grams, shares)
        )
    return NgramModel(alphabet, tuple(levels))
