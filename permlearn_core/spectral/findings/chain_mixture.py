"""A mixture of Markov chains over whole sequences, fitted by variational Bayes.

Each chain's distribution after a context has a Dirichlet prior around the pooled one, so a difference has to
earn its place, and a context that was seldom met costs little. Lengths and ends play no part.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import optimize, sparse
from scipy.cluster.vq import kmeans2
from scipy.special import digamma, gammaln, xlogy

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.convergence import Convergence
from permlearn_core.sharing import lazy
from permlearn_core.spectral.findings.evidence import earlier, owners, positions
from permlearn_core.spectral.sample import Sample

PERIODS = 6

_LOG_STRENGTHS = (-2.0, 10.0)
_ROUND, _SETTLED = 8, 0.3
_MOST_EMBEDDED = 2_500
_DIRECTIONS = 12
_WELL_SEEN = 3


class Grams:
    """Each sequence as its counts of a symbol in a context. `contexts` has one for each of its symbols."""

    def __init__(self, sample: Sample, weights: Floats, contexts: Ints, worth: float = 1) -> None:
        """Each symbol counts as `worth` observations."""
        self.sample, self._worth, width = sample, worth, len(sample.alphabet)
        self._gram_of, keys = pd.factorize(contexts * width + sample.codes, sort=True)
        self.given, self.codes = np.divmod(keys, width)
        _, self._firsts, self.contexts = np.unique(self.given, return_index=True, return_inverse=True)
        self.counts = self.counted(np.ones(len(contexts), np.bool_))
        self.totals: Floats = weights @ self.counts + 1e-9
        self.pooled: Floats = self.totals / self.by_context(self.totals)[self.contexts]

    @classmethod
    def after_symbols(cls, sample: Sample, weights: Floats, order: int) -> "Grams":
        """The context is the `order` symbols before."""
        contexts = np.zeros(len(sample.codes), np.intp)
        for back in range(1, order + 1):
            contexts = contexts * (len(sample.alphabet) + 1) + earlier(sample, back)
        return cls(sample, weights, contexts)

    @classmethod
    def by_period(cls, sample: Sample, weights: Floats, worth: float = 1) -> "Grams":
        """The context is which sixth of its sequence the symbol is in."""
        return cls(sample, weights, (PERIODS * elapsed(sample)).astype(np.intp), worth)

    @property
    def score(self) -> float:
        """One chain's log-likelihood less its number of parameters, to compare with other contexts'."""
        return float(self.totals @ np.log(self.pooled)) - (len(self.pooled) - len(self._firsts))

    def counted(self, chosen: Bools) -> sparse.csr_array:
        """(m, grams): the counts among these of the symbols."""
        rows, shape = owners(self.sample)[chosen], (len(self.sample), len(self.contexts))
        return sparse.csr_array(
            (np.full(len(rows), float(self._worth)), (rows, self._gram_of[chosen])), shape
        )

    @lazy
    def met(self) -> sparse.csr_array:
        """(m, contexts): how often each sequence is in each context."""
        size = len(self.contexts)
        context_of = sparse.csr_array((np.ones(size), (np.arange(size), self.contexts)))
        return sparse.csr_array(self.counts @ context_of)

    def by_context(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._firsts)


@dataclass(frozen=True, eq=False)
class ChainMixture:
    """`log_chances` is (grams, chains). `gain` is a lower bound on the log Bayes factor over one chain."""

    grams: Grams
    shares: Floats
    log_chances: Floats
    gain: float
    convergence: Convergence

    @classmethod
    def single(cls, grams: Grams) -> "ChainMixture":
        return cls(grams, np.ones(1), np.log(grams.pooled)[:, None], 0, Convergence(0, 0, _SETTLED))

    def members(self, counts: sparse.csr_array) -> Floats:
        """(m, chains): the chance that each row of counts came from each chain."""
        return posterior(counts @ self.log_chances + np.log(self.shares))


class MixtureLearner:
    """Learns from the sequences `chosen` of `grams`, with these `weights`."""

    def __init__(self, grams: Grams, chosen: Ints, weights: Floats, rng: np.random.Generator) -> None:
        self.grams, self.weights, self.counts, self._rng = grams, weights, grams.counts[chosen], rng
        self._chosen, self._transposed = chosen, self.counts.T.tocsr()
        self._free = np.maximum(grams.by_context(1.0 * (weights @ self.counts >= _WELL_SEEN)) - 1, 0)
        self._pooled_fit = float(weights @ (self.counts @ np.log(grams.pooled)))

    def starts(self, count: int, smaller: ChainMixture) -> list[Floats]:
        """Memberships (m, count) to start from: two clusterings, and two ways to add a chain to `smaller`."""
        starts = [self._clustered(count, directions) for directions in (count - 1, count + 1)]
        if len(smaller.shares) != count - 1:
            return [*starts, self._rng.dirichlet(np.full(count, 0.3), len(self.weights))]
        members = smaller.members(self.counts)
        fits = (members * (self.counts @ smaller.log_chances)).sum(axis=1) / self.counts.sum(axis=1)
        in_largest = members[:, smaller.shares.argmax()] * (self._rng.random(len(members)) < 0.5)
        for taken in (fits <= np.quantile(fits, 0.05), in_largest):
            starts.append(np.column_stack([members * (1 - taken[:, None]), taken]))
        return starts

    def fit(self, members: Floats, rounds: int, tick: Callable[[], None]) -> ChainMixture:
        """Each round tunes the prior's strength, and then takes a few steps of EM."""
        grams, gain = self.grams, -np.inf
        for done in range(rounds):
            tallies = self._transposed @ (members * self.weights[:, None])
            # Tuned on a poor start, the prior would pull all the chains together for good.
            strength = self._best_strength(tallies) if done else float(len(grams.sample.alphabet))
            for _ in range(_ROUND):
                tick()
                counts, sizes = tallies + strength * grams.pooled[:, None], self.weights @ members + 1
                log_chances = digamma(counts) - digamma(grams.by_context(counts))[grams.contexts]
                members = posterior(self.counts @ log_chances + digamma(sizes))
                tallies = self._transposed @ (members * self.weights[:, None])
            gain, before = self._gain(members, tallies, strength), gain
            if (convergence := Convergence((done + 1) * _ROUND, abs(gain - before), _SETTLED)).converged:
                break
        return ChainMixture(grams, sizes / sizes.sum(), log_chances, gain, convergence)

    def _clustered(self, count: int, directions: int) -> Floats:
        points = self._embedded[:, :directions]
        points = points + 1e-9 * self._rng.standard_normal(points.shape)  # Seeding needs distinct points.
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # A cluster may come out empty.
            return np.eye(count)[kmeans2(points, count, minit="++", rng=self._rng)[1]]

    @lazy
    def _embedded(self) -> Floats:
        """(m, directions): the leading ways in which the sequences depart from the pooled chain."""
        grams, met = self.grams, self.grams.met[self._chosen]
        common = np.argsort(-grams.totals, kind="stable")[:_MOST_EMBEDDED]
        residuals = (
            self.counts[:, common].toarray() - met[:, grams.contexts[common]].toarray() * grams.pooled[common]
        )
        lengths = self.counts.sum(axis=1)[:, None]
        residuals /= np.sqrt(lengths * (grams.totals[common] + 1))
        basis = self._rng.standard_normal((len(common), _DIRECTIONS))
        for _ in range(6):
            basis = np.linalg.qr(residuals.T @ (self.weights[:, None] * (residuals @ basis))).Q
        return np.asarray(residuals @ basis / np.sqrt(lengths))

    def _gain(self, members: Floats, tallies: Floats, strength: float) -> float:
        sizes = self.weights @ members
        mixing = gammaln(sizes + 1).sum() + gammaln(len(sizes)) - gammaln(sizes.sum() + len(sizes))
        entropy = -self.weights @ xlogy(members, members).sum(axis=1)
        return float(self._marginal(tallies, strength) + mixing + entropy - self._pooled_fit)

    def _marginal(self, tallies: Floats, strength: float) -> float:
        prior, totals = strength * self.grams.pooled[:, None], self.grams.by_context(tallies)
        cells = (gammaln(tallies + prior) - gammaln(prior)).sum()
        # The pooled chain was itself fitted, and is less certain the more the chains differ. As in REML.
        telling = (totals * (strength + 1) / (strength + np.maximum(totals, 1))).sum(axis=1)
        freed = self._free @ np.log((totals.sum(axis=1) + 1e-9) / (telling + 1e-9)) / 2
        return float(cells - (gammaln(totals + strength) - gammaln(strength)).sum() + freed)

    def _best_strength(self, tallies: Floats) -> float:
        found = optimize.minimize_scalar(
            lambda log: -self._marginal(tallies, np.exp(log)), bounds=_LOG_STRENGTHS, options={"xatol": 0.2}
        )
        return float(np.exp(found.x))


def posterior(log_joint: Floats) -> Floats:
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return np.asarray(joint / joint.sum(axis=1, keepdims=True))


def elapsed(sample: Sample) -> Floats:
    """For each symbol, the share of its sequence that lies before its middle."""
    return np.asarray((positions(sample) + 0.5) / np.repeat(sample.lengths, sample.lengths))
