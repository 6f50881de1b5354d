"""How many types a sample has, and which sequence is of which.

A mixture of Markov chains splits nearly any data, since it takes a long stay in a hidden state for a type. So
chains count as different types only if sequences keep to them: a sequence's first third must tell the chain
of its last third. Careers all change with age, so no habit lasts in them; they are grouped by their course.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from permlearn_core.arrays import Floats, Ints
from permlearn_core.progress import Report
from permlearn_core.sharing import lazy
from permlearn_core.spectral.findings.chain import Chain
from permlearn_core.spectral.findings.chain_mixture import (
    PERIODS,
    ChainMixture,
    Grams,
    MixtureLearner,
    elapsed,
    posterior,
)
from permlearn_core.spectral.findings.evidence import Evidence, earlier, owners, part_of
from permlearn_core.spectral.findings.spectrum import correlations_of
from permlearn_core.spectral.findings.state_search import MOST_FOUND
from permlearn_core.spectral.findings.states import States, find_states
from permlearn_core.spectral.models.hidden import normalised

MOST_TYPES = 12

_MOST_CHAINS = 8
_MOST_SEARCHED, _MOST_SEARCHED_CELLS = 3_000, 60_000
_LEAST_GAIN = 3.0
_LEAST_COURSE_SHARE = 0.05
_WANDERING_LEVEL, _KEEPING_LEVEL = 0.1, 1e-3
# The correlation of first and last thirds that makes a type, where chains do or do not beat a long memory.
_LASTING, _LASTING_IN_DOUBT = 0.8, 0.93
_BEYOND_DOUBT, _LASTING_STATES = 0.97, 0.85
_FAR_BETTER = 1.1
_REPEATING, _AGEING, _FORETELLING, _ONE_ROUTE = 0.8, 0.25, 0.35, 0.85
_STAGES = 4


@dataclass(frozen=True, eq=False)
class Grouping:
    """`type_of` (chains,) joins the chains into types, which differ in their "habits" or "course"."""

    mixture: ChainMixture
    type_of: Ints
    by: str

    @property
    def count(self) -> int:
        return int(self.type_of.max()) + 1

    @property
    def members(self) -> Floats:
        """(d, count)."""
        return self.mixture.members(self.mixture.grams.counts) @ np.eye(self.count)[self.type_of]


class TypeSearch:
    """docs/methods-findings.md lists its steps."""

    def __init__(self, evidence: Evidence, seed: int, progress: Report | None) -> None:
        self._evidence, self._rng, self._progress = evidence, np.random.default_rng(seed), progress
        sample = evidence.distinct
        cells = np.minimum(sample.lengths, len(sample.alphabet) ** 2)
        costs = np.where(cells > 0, np.maximum(cells, _MOST_SEARCHED_CELLS // _MOST_SEARCHED), 0)
        self._searched = part_of(evidence.weights, costs, _MOST_SEARCHED_CELLS, self._rng)
        self._counted = np.flatnonzero(evidence.weights * sample.lengths)
        self._symbol_weights, self._elapsed = evidence.weights[owners(sample)], elapsed(sample)
        self._stage = self._done = 0

    def run(self, count: int | None) -> Grouping:
        evidence, width = self._evidence, len(self._evidence.distinct.alphabet)
        orders = range(3 if width**3 < evidence.events / 10 else 2)
        mixtures = [
            self._best(Grams.after_symbols(evidence.distinct, evidence.weights, order), count)
            for order in orders
        ]
        best = max(mixtures, key=lambda mixture: mixture.grams.score + mixture.gain)
        if count:
            found = Grouping(best, np.arange(count), "habits")
        else:  # One chain serves sequences that share no symbol as well as two do, so order 0 has a say too.
            found = max(map(self._lasting, dict.fromkeys([best, mixtures[0]])), key=lambda own: own.count)
        is_mixed = found.count > 1 or mixtures[1].gain > 0
        if is_mixed and not (best.gain > 0 and self._beats_long_memory(best)) and self._are_careers():
            # Within a period, one symbol says nearly all that the others do.
            worth = min(PERIODS * evidence.weights.sum() / evidence.events, 1)
            grams = Grams.by_period(evidence.distinct, evidence.weights, worth)
            courses = self._best(grams, count, _LEAST_COURSE_SHARE)
            return Grouping(courses, np.arange(len(courses.shares)), "course")
        return found

    def _best(self, grams: Grams, count: int | None, least_share: float = 0) -> ChainMixture:
        """Of `count` chains, or adding one while it gains enough, and `least_share` of the gain so far."""
        learner, best = MixtureLearner(grams, *self._searched, self._rng), ChainMixture.single(grams)
        for size in range(2, (count or min(_MOST_CHAINS, len(learner.weights))) + 1):
            tick = partial(self._report, size / MOST_TYPES)
            tried = [learner.fit(start, 2, tick) for start in learner.starts(size, best)]
            larger = self._settled(learner, max(tried, key=lambda mixture: mixture.gain))
            if not count and larger.gain < best.gain * (1 + least_share) + _LEAST_GAIN:
                break
            best = larger
        self._stage += 1
        if len(best.shares) > 1 and len(learner.weights) < len(self._counted):
            everything = MixtureLearner(
                grams, self._counted, self._evidence.weights[self._counted], self._rng
            )
            return self._settled(everything, best)
        return best

    def _settled(self, learner: MixtureLearner, mixture: ChainMixture) -> ChainMixture:
        return learner.fit(mixture.members(learner.counts), 40, partial(self._report, 0))

    def _lasting(self, mixture: ChainMixture) -> Grouping:
        """The chains, with those that sequences wander between made one type."""
        chains = len(mixture.shares)
        one = Grouping(ChainMixture.single(mixture.grams), np.zeros(1, np.intp), "habits")
        if chains == 1:
            return one
        joint, log_likelihood = self._first_and_last(mixture)
        independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))

        def beats(rival: Floats, level: float) -> bool:
            gain = log_likelihood(joint) - log_likelihood(rival)
            return bool(stats.chi2.sf(2 * gain, (chains - 1) ** 2) < level)

        trusted = self._beats_long_memory(mixture)
        correlations = correlations_of(joint)
        count = chains
        if not trusted or beats(np.diag(mixture.shares), _WANDERING_LEVEL):
            lasting = int((correlations > (_LASTING if trusted else _LASTING_IN_DOUBT)).sum())
            count = lasting if beats(independent, _KEEPING_LEVEL) else 1
        if count > 1 and not (trusted and correlations[count - 1] > _BEYOND_DOUBT):
            count = min(count, self._allowed_by_states(mixture, trusted))
        if count == 1:
            return one
        apart = squareform(1 / (1 + (joint + joint.T) / (independent + independent.T)), checks=False)
        return Grouping(mixture, hierarchy.cut_tree(hierarchy.average(apart), [count]).ravel(), "habits")

    def _allowed_by_states(self, mixture: ChainMixture, trusted: bool) -> int:
        """If hidden states explain the sample far better, the groups of them that a sequence never leaves."""
        states, evidence = self._states, self._evidence
        assert states.choice
        score = states.choice.log_likelihood - states.count * (states.count + len(evidence.distinct.alphabet))
        if score < mixture.grams.score + _FAR_BETTER * mixture.gain or (
            trusted and states.count == MOST_FOUND
        ):
            return MOST_TYPES
        length = round(evidence.events / evidence.weights.sum())
        going_on = states.moves[:, :-1] / np.abs(np.linalg.eigvals(states.moves[:, :-1])).max()
        joint = states.shares[:, None] * np.linalg.matrix_power(going_on, length)
        return int((correlations_of(joint) > _LASTING_STATES).sum())

    @lazy
    def _states(self) -> States:
        return find_states(self._evidence.sample, progress=lambda *_: self._report(0))

    def _beats_long_memory(self, mixture: ChainMixture) -> bool:
        return mixture.grams.score + mixture.gain > self._long_memory_score

    @lazy
    def _long_memory_score(self) -> float:
        endless = replace(self._evidence, ended=np.zeros_like(self._evidence.ended))
        return float(self._symbol_weights @ np.log(Chain(endless, lambda *_: self._report(0)).chances))

    def _first_and_last(self, mixture: ChainMixture) -> tuple[Floats, Callable[[Floats], float]]:
        """The likeliest joint distribution of the first and last thirds' chains, and the log-likelihood."""
        chosen, weights = self._searched
        first, last = (
            posterior(mixture.grams.counted(third)[chosen] @ mixture.log_chances) + 1e-12
            for third in (self._elapsed < 1 / 3, self._elapsed > 2 / 3)
        )
        joint = 0.8 * np.diag(mixture.shares) + 0.2 * np.outer(mixture.shares, mixture.shares)
        for _ in range(100):
            joint *= (first * (weights / ((first @ joint) * last).sum(axis=1))[:, None]).T @ last
            joint = joint / joint.sum() + 1e-12
        return joint, lambda table: float(weights @ np.log(((first @ table) * last).sum(axis=1)))

    def _are_careers(self) -> bool:
        """Whether the sequences are long spells that change with age, along routes that part for good."""
        sample, weights = self._evidence.distinct, self._evidence.weights
        changing = float(np.average(sample.codes != earlier(sample, 1), weights=self._symbol_weights))
        if changing > 1 - _REPEATING:
            return False
        symbols = Grams.after_symbols(sample, weights, 0)
        young, old = (symbols.counted(third) for third in (self._elapsed < 1 / 3, self._elapsed > 2 / 3))
        worth = sparse.diags_array(weights / np.maximum(sample.lengths, 1))
        joint = normalised((young.T @ worth @ old).toarray().ravel()).reshape(young.shape[1], -1)
        # By chance alone, the shares of so few spells would differ by about this much.
        noise = np.sqrt(len(joint) / (changing * self._evidence.events / 3))
        if np.abs(joint.sum(axis=0) - joint.sum(axis=1)).sum() / 2 < _AGEING + noise:
            return False
        if correlations_of(joint)[1] < _FORETELLING:
            return False
        # Stages that all pass through in one order, some sooner and some later, are one course.
        states = self._states
        exits = states.shares[:, None] * states.moves[:, :-1] * (1 - np.eye(states.count))
        return bool(exits.max(axis=1).sum() < _ONE_ROUTE * exits.sum())

    def _report(self, share: float) -> None:
        self._done = max(self._done, int(100 * (self._stage + share)))
        if self._progress:
            self._progress(min(self._done, 100 * _STAGES - 1), 100 * _STAGES)
