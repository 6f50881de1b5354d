"""The search for a few hidden states that explain a sample.

EM finds the structure far more reliably with states to spare, so each descent starts with too many and merges
them one pair at a time. Ends are left out of it: otherwise states would be spent on the sequences' lengths.
"""

import math
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import entr, softmax

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.progress import Report
from permlearn_core.spectral.findings.evidence import Evidence, earlier, owners, part_of
from permlearn_core.spectral.fitting.starts import merged
from permlearn_core.spectral.models.hidden import HiddenStateModel, normalised
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.solvers.baum_welch import Batch, batches_of, expected_counts, maximised
from permlearn_core.spectral.solvers.forward_backward import Counts, ForwardBackward

MOST_FOUND, MOST_ASKED = 12, 40

_MOST_SEARCHED, _LONGEST_PIECE = 50_000, 100
_SPARE = 3
_RESTARTS, _MERGERS = 4, 2
# A state has to add this share of what all of them explain, or large samples would never stop at a few.
_LEAST_SHARE = 0.005
# Fitting noise gains up to about 1 a parameter. BIC's price, 5 at 40,000 symbols, misses faint real states.
_PER_PARAMETER, _PER_STATE = 1.4, 4.0
_PSEUDOCOUNT = 0.01
_ROUGHLY, _CLOSELY = 1.0, 0.1
_FINAL_TOLERANCE, _FINAL_EVENTS = 1e-5, 10_000_000
_USUAL_PASSES = 400


@dataclass(frozen=True, eq=False)
class Contender:
    model: HiddenStateModel
    counts: Counts
    log_likelihood: float
    convergence: Convergence


class StateSearch:
    def __init__(self, evidence: Evidence, seed: int, progress: Report | None) -> None:
        self._evidence, self._rng, self._progress = evidence, np.random.default_rng(seed), progress
        self._alphabet, self._passes = evidence.distinct.alphabet, 0
        self._whole = Pieces.whole(evidence.distinct, ended=False)
        pieces = self._whole.cut(_LONGEST_PIECE)
        chosen, weights = part_of(pieces.weights, pieces.sample.lengths, _MOST_SEARCHED, self._rng)
        self._sample = pieces.sample.take(chosen).described(weights=weights)
        tree = Pieces.whole(self._sample, ended=False).tree
        self._searched = ForwardBackward(tree, len(self._alphabet), single=True)
        self._batches: list[Batch] = [self._searched]
        self.best: dict[int, Contender] = {}
        """The likeliest model found for each number of states."""

    def run(self, count: int | None) -> Contender:
        """The model with `count` states, or the best by `scores`, carried on to all the data."""
        self._keep(self._trained(self._random(1), 2, _ROUGHLY))
        if count != 1:
            most = (count or MOST_FOUND - 1) + _SPARE
            self._descend(self._by_symbol(most), count)
            for restart in range(_RESTARTS):
                before = self.best[count or self._choice]
                self._descend(self._random(min(before.model.states + _SPARE, most), restart % 2 == 0), count)
                after = self.best[count or self._choice]
                if restart and abs(after.log_likelihood - before.log_likelihood) < 2:
                    break
        chosen = self._trained(self.best[count or self._choice].model, 60, _CLOSELY)
        self._batches = batches_of(
            self._whole.take(np.flatnonzero(self._whole.weights * self._whole.sample.lengths))
        )
        cycles = min(max(_FINAL_EVENTS // (3 * self._whole.events), 2), 60)
        return self._trained(chosen.model, cycles, max(_FINAL_TOLERANCE * self._evidence.events, _CLOSELY))

    def scores(self) -> dict[int, float]:
        """By the number of states: the gain in log-likelihood over one state, less a price for each."""
        one = self.best[1]
        gains = {count: own.log_likelihood - one.log_likelihood for count, own in sorted(self.best.items())}
        least, scores = _LEAST_SHARE * max(gains.values()), {}
        symbols = np.count_nonzero(one.counts.emissions)
        for count, gain in gains.items():
            price = (count - 1) * (_PER_PARAMETER * (count + symbols) + _PER_STATE)
            scores[count] = gain - max(price, least * (count - 1))
        return scores

    def tick(self) -> None:
        """The number of passes is not known beforehand, so the progress only nears its end."""
        if self._progress:
            self._progress(int(-_USUAL_PASSES * math.expm1(-self._passes / _USUAL_PASSES)), _USUAL_PASSES + 1)

    @property
    def _choice(self) -> int:
        scores = self.scores()
        return max((count for count in scores if count <= MOST_FOUND), key=scores.__getitem__)

    def _descend(self, start: HiddenStateModel, count: int | None) -> None:
        """Down to `count`. Without one, past the best count so far, and on through any that have no score."""
        candidate = self._keep(self._trained(start, 25, _ROUGHLY))
        for states in range(start.states - 1, (count or 2) - 1, -1):
            if not count and states in self.best and states < self._choice - 1:
                break
            mergers = [merged(candidate.model, candidate.counts, states)]
            mergers += map(self._maximised, _joined_by_moves(candidate.counts))
            smaller = max(mergers, key=self._searched.log_likelihood)
            candidate = self._keep(self._trained(smaller, 10, _ROUGHLY))

    def _keep(self, candidate: Contender) -> Contender:
        known = self.best.setdefault(candidate.model.states, candidate)
        if candidate.log_likelihood > known.log_likelihood:
            self.best[candidate.model.states] = candidate
        return candidate

    def _trained(self, model: HiddenStateModel, cycles: int, tolerance: float) -> Contender:
        """EM, sped up by SQUAREM: two steps give a curve, along which the log parameters then leap."""
        counts, log_likelihood = self._expected(model)
        longest = 4.0
        for cycle in range(1, cycles + 1):
            once = self._maximised(counts)
            once_counts, once_likelihood = self._expected(once)
            leap, length = _leap(model, once, self._maximised(once_counts), longest)
            before, model = log_likelihood, self._maximised(self._expected(leap)[0])
            counts, log_likelihood = self._expected(model)
            longest = longest * 3 if length == longest else longest
            if not log_likelihood >= once_likelihood:
                model, counts, log_likelihood = once, once_counts, once_likelihood
                longest = max(length / 3, 1)
            if (convergence := Convergence(3 * cycle, max(log_likelihood - before, 0), tolerance)).converged:
                break
        return Contender(model, counts, log_likelihood, convergence)

    def _expected(self, model: HiddenStateModel) -> tuple[Counts, float]:
        self._passes += 1
        return expected_counts(map(self._reported, self._batches), model)

    def _reported(self, batch: Batch) -> Batch:
        self.tick()
        return batch

    def _maximised(self, counts: Counts) -> HiddenStateModel:
        return maximised(counts, self._alphabet, _PSEUDOCOUNT)

    def _random(self, states: int, lingering: bool = False) -> HiddenStateModel:
        """Emissions around the symbols' shares. Long stays are found sooner from a start with them."""
        sample, model = self._sample, HiddenStateModel.random(self._alphabet, states, self._rng)
        emissions = model.emissions * np.bincount(sample.codes, minlength=len(self._alphabet) + 1)
        moves = model.transitions + 2 * lingering * np.eye(states)
        return self._maximised(Counts(model.initial, 100 * normalised(emissions), moves))

    def _by_symbol(self, states: int) -> HiddenStateModel:
        """The symbols are dealt out among the states by frequency, and each moves as its symbols do."""
        sample, width = self._sample, len(self._alphabet)
        weights = Pieces.whole(sample).weights[owners(sample)]
        cells = earlier(sample, 1) * width + sample.codes
        pairs = np.bincount(cells, weights, (width + 1) * width).reshape(-1, width)
        totals, turns = pairs.sum(axis=0), np.arange(max(states, width))
        holds = self._rng.uniform(0, 0.05, (states, width))
        holds[turns % states, np.argsort(-totals, kind="stable")[turns % width]] = 1
        holds /= holds.sum(axis=0)
        moves = holds @ pairs[:-1] @ holds.T * self._rng.uniform(0.5, 1.5, (1, states, states))
        return self._maximised(Counts(holds @ pairs[-1], np.pad(holds * totals, ((0, 0), (0, 1))), moves))


def _joined_by_moves(counts: Counts) -> list[Counts]:
    """With one pair of states joined: a few of those that leave a state telling most about the next.

    Two states that are entered and left alike are one, however different their symbols.
    """
    eye = np.eye(len(counts.initial))
    joins = np.array(
        [
            np.delete(eye + np.outer(eye[gone], eye[kept]), gone, 1)
            for kept, gone in combinations(range(len(eye)), 2)
        ]
    )
    moves = joins.mT @ counts.transitions @ joins
    entropies = entr(moves).sum(axis=(1, 2)) - (entr(moves.sum(axis=1)) + entr(moves.sum(axis=2))).sum(axis=1)
    return [
        Counts(counts.initial @ joins[best], joins[best].T @ counts.emissions, moves[best, None])
        for best in np.argsort(entropies)[:_MERGERS]
    ]


def _leap(
    start: HiddenStateModel, once: HiddenStateModel, twice: HiddenStateModel, longest: float
) -> tuple[HiddenStateModel, float]:
    first, second, third = ([np.log(own) for own in _arrays(model)] for model in (start, once, twice))
    slopes = [b - a for a, b in zip(first, second, strict=True)]
    bends = [c - b - slope for b, c, slope in zip(second, third, slopes, strict=True)]
    slope, bend = (
        sum(float((weights * own**2).sum()) for weights, own in zip(_arrays(twice), arrays, strict=True))
        for arrays in (slopes, bends)
    )
    length = min(max(math.sqrt(slope / (bend + 1e-300)), 1), longest)
    logs = (a + 2 * length * b + length**2 * c for a, b, c in zip(first, slopes, bends, strict=True))
    return HiddenStateModel(start.alphabet, *(softmax(own, axis=-1) for own in logs)), length


def _arrays(model: HiddenStateModel) -> tuple[Floats, Floats, Floats]:
    return model.initial, model.emissions, model.transitions
