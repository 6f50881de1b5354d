"""Types of sequences: groups that behave differently from start to finish, or that take different courses."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import rel_entr

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.spectral.findings.chain_mixture import Grams
from permlearn_core.spectral.findings.evidence import Evidence, ids_of
from permlearn_core.spectral.findings.type_search import MOST_TYPES, TypeSearch
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.sample import Sample
from permlearn_core.spectral.weights import given_weights

_RUNNER_UP = 0.7
_TOLD_BY_SYMBOLS = 0.35


@dataclass(frozen=True, eq=False, repr=False)
class Types:
    """`probabilities` (m, count) is each sequence's chance of being of each type, the largest type first.

    Types differ `by` "habits" (what follows what) or "course" (what comes when). `typical` holds the index of
    a member close to each type's mean.
    """

    sample: Sample
    probabilities: Floats
    names: tuple[str, ...]
    typical: Ints
    by: str
    convergence: Convergence

    def __repr__(self) -> str:
        if self.count == 1:
            return "<Types: one>"
        parts = (f"{name} ({share:.0%})" for name, share in zip(self.names, self.shares, strict=True))
        return f"<Types: {self.count} by {self.by}: {'; '.join(parts)}>"

    @property
    def count(self) -> int:
        return len(self.names)

    @property
    def labels(self) -> Ints:
        """(m,): each sequence's likeliest type, from 0."""
        return np.asarray(self.probabilities.argmax(axis=1))

    @property
    def shares(self) -> Floats:
        """(count,): the share of the weight that has each label."""
        weights = given_weights(self.sample)
        return np.asarray(np.bincount(self.labels, weights, self.count) / weights.sum())

    @property
    def certainty(self) -> float:
        """The share of labels that the model expects to be right."""
        return float(np.average(self.probabilities.max(axis=1), weights=given_weights(self.sample)))

    def describe(self) -> pd.DataFrame:
        """A row for each type, numbered from 1."""
        columns = {
            "name": self.names,
            "share": self.shares,
            "sequences": np.bincount(self.labels, minlength=self.count),
            "typical id": ids_of(self.sample)[self.typical],
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, self.count + 1, name="type"))

    def to_frame(self) -> pd.DataFrame:
        """A row for each sequence, by its id: its type from 1, the type's name, and its probability."""
        columns = {
            "type": self.labels + 1,
            "name": np.array(self.names, dtype=object)[self.labels],
            "probability": self.probabilities.max(axis=1),
        }
        return pd.DataFrame(columns, ids_of(self.sample))


def find_types(
    sample: Sequences, count: int | None = None, seed: int = 0, *, progress: Report | None = None
) -> Types:
    """Group the sequences into `count` types, or as many as the data shows, which may be one.

    >>> find_types(["abababababab", "babababababa"] * 15 + ["aaaabbbbaaaa", "bbbbbaaaaabb"] * 10).count
    2
    """
    evidence = Evidence.of(sample)
    distinct, weights = evidence.distinct, evidence.weights
    different = np.count_nonzero(weights * distinct.lengths)
    if count is not None and whole_number(count, "count", 1, MOST_TYPES) > different:
        raise InputError(f"count is {count}, but the number of different sequences is only {different}.")
    grouping = TypeSearch(evidence, whole_number(seed, "seed"), progress).run(count)
    members = grouping.members
    sizes = np.bincount(members.argmax(axis=1), weights, grouping.count)
    members = members[:, np.argsort(-sizes, kind="stable")]
    weighted = members * weights[:, None] + 1e-300
    moves, periods = Grams.after_symbols(distinct, weights, 1), Grams.by_period(distinct, weights)
    names = _courses(periods, weighted) if grouping.by == "course" else _habits(moves, weighted)
    typical = _typical(periods if grouping.by == "course" else moves, members, weighted)
    if progress:
        progress(1, 1)
    return Types(
        evidence.sample,
        members[evidence.copy_of],
        tuple(names) if grouping.count > 1 else ("all",),
        np.unique(evidence.copy_of, return_index=True)[1][typical],
        grouping.by,
        grouping.mixture.convergence,
    )


def _courses(periods: Grams, weighted: Floats) -> list[str]:
    """Each type's commonest symbols over time, with the runner-up where it is close."""
    alphabet, names = periods.sample.alphabet, []
    for tallies in weighted.T @ periods.counts:
        table = sparse.coo_array((tallies, (periods.contexts, periods.codes))).toarray()
        stages = []
        for code, rows in groupby(table, key=np.argmax):
            shares = np.sum(list(rows), axis=0)
            close = [other for other in np.argsort(-shares)[:2] if shares[other] > _RUNNER_UP * shares[code]]
            stages.append(" or ".join(alphabet[other] for other in close))
        names.append(" → ".join(stages))
    return names


def _habits(moves: Grams, weighted: Floats) -> list[str]:
    """The two symbols that each type has most in excess of the others, or moves if they tell far more."""
    alphabet, tallies, names = (*moves.sample.alphabet, "start"), weighted.T @ moves.counts, []
    for own in tallies:
        others = np.maximum(tallies.sum(axis=0) - own, 0) + 1 / len(own)
        shares = own / own.sum(), others / others.sum()
        by_move, by_symbol = rel_entr(*shares), rel_entr(*(np.bincount(moves.codes, each) for each in shares))
        if by_symbol.sum() > _TOLD_BY_SYMBOLS * by_move.sum():
            parts = [alphabet[code] for code in _in_excess(by_symbol.astype(float))]
        else:
            parts = [
                f"{alphabet[moves.given[at]]} → {alphabet[moves.codes[at]]}" for at in _in_excess(by_move)
            ]
        names.append(f"often {', '.join(parts)}")
    return names


def _in_excess(excess: Floats) -> Ints:
    best = np.argsort(-excess, kind="stable")[:2]
    return np.asarray(best[excess[best] >= min(excess[best[0]], 0)])


def _typical(grams: Grams, members: Floats, weighted: Floats) -> Ints:
    """The member of each type whose shares of the grams are nearest to the type's, and of usual length."""
    lengths = grams.sample.lengths
    shares = sparse.csr_array(grams.counts / np.maximum(lengths, 1)[:, None])
    totals = weighted.sum(axis=0)
    means, sizes = weighted.T @ shares / totals[:, None], np.log1p(lengths)
    distances = (shares * shares).sum(axis=1)[:, None] - 2 * (shares @ means.T)
    distances += 0.1 * (sizes[:, None] - sizes @ weighted / totals) ** 2
    outsiders = members.argmax(axis=1)[:, None] != np.arange(members.shape[1])
    return np.asarray((distances + 1e3 * outsiders).argmin(axis=0))
