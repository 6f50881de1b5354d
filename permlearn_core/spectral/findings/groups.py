"""Whether the groups of a column have different sequences, by shuffling the groups among the sequences."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import sparse, stats

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report, reported
from permlearn_core.spectral.findings.chain_mixture import PERIODS, Grams
from permlearn_core.spectral.findings.evidence import Evidence
from permlearn_core.spectral.models.base import Sequences
from permlearn_core.spectral.sample import END, Sample
from permlearn_core.spectral.weights import are_counts, given_weights

MOST_GROUPS = 12
SHUFFLES = 999

_AT_ONCE = 27
_MOST_TRAITS = 80
_TINY = 1e-12
_MOST_SHUFFLED, _MOST_OBSERVATIONS = 20_000, 1_000_000
_OTHERS, _BLANK = "(others)", "(blank)"


@dataclass(frozen=True, eq=False, repr=False)
class GroupComparison:
    """`labels` (m,) index `names`. `p_value` is the share of shuffles that left the groups as far apart.

    `differences` has a row for each group's traits, the clearest first: the value `here` and `elsewhere`,
    and a `p` that allows for having looked at all of them.
    """

    sample: Sample
    names: tuple[str, ...]
    labels: Ints
    p_value: float
    differences: pd.DataFrame

    def __repr__(self) -> str:
        verdict = "differ" if self.differ else "show no clear difference"
        return f"<GroupComparison: {len(self.names)} groups {verdict}, p = {self.p_value:.3g}>"

    @property
    def differ(self) -> bool:
        return self.p_value <= 0.05

    def shares_of(self, labels: ArrayLike) -> pd.DataFrame:
        """A row for each group: how its weight is spread over other `labels` (m,), such as types."""
        weights = given_weights(self.sample)
        table = pd.crosstab(self.labels, np.asarray(labels), weights, aggfunc="sum", normalize="index")
        return table.set_axis(pd.Index(self.names, name="group")).rename_axis(columns=None)

    def to_frame(self) -> pd.DataFrame:
        return self.differences.copy()


def compare_groups(
    sample: Sequences, by: str | Iterable[object], seed: int = 0, *, progress: Report | None = None
) -> GroupComparison:
    """A permutation test of the groups in the column named `by`, or given as a value for each sequence.

    The traits compared are length, and each symbol's share overall, after each other, and in each sixth of
    a sequence. Past 12 values, numbers are cut into quarters and the rarest of other values are joined.

    >>> compare_groups(["aab", "aaab", "abb", "abbb"] * 10, ["x", "x", "y", "y"] * 10).differ
    True
    """
    evidence, rng = Evidence.of(sample), np.random.default_rng(whole_number(seed, "seed"))
    sample = evidence.sample
    if isinstance(by, str) and not sample.columns:
        raise InputError(f"The sample has no column {by!r}, nor any other. Give a value for each sequence.")
    columns = sample.columns if isinstance(by, str) else sample.described(columns={"by": by}).columns
    labels, names = _groups(columns[one_of(by, "by", columns) if isinstance(by, str) else "by"], sample)
    amounts, chances, trait_names = _traits(evidence)
    members = sparse.coo_array(
        (given_weights(sample), (labels, evidence.copy_of)), (len(names), amounts.shape[0])
    )
    totals, sizes = (members @ amounts).toarray(), (members @ chances).toarray()
    units, worth, table = _units(evidence, labels, rng)
    pooled = totals.sum(axis=0) / np.maximum(sizes.sum(axis=0), _TINY)
    excess = amounts[units].toarray() - pooled * chances[units].toarray()
    p_value, scores, p_values = _shuffled(excess, worth, table, rng, progress)
    differences = pd.DataFrame(
        {
            "group": np.repeat(names, len(trait_names)),
            "trait": np.tile(trait_names, len(names)),
            "here": (totals / np.maximum(sizes, _TINY)).ravel(),
            "elsewhere": (
                (totals.sum(axis=0) - totals) / np.maximum(sizes.sum(axis=0) - sizes, _TINY)
            ).ravel(),
            "p": p_values.ravel(),
        }
    )
    clearest = np.lexsort((-scores.ravel(), -np.abs(scores).ravel().round(3)))
    return GroupComparison(sample, names, labels, p_value, differences.iloc[clearest].reset_index(drop=True))


def _groups(values: ArrayLike, sample: Sample) -> tuple[Ints, tuple[str, ...]]:
    texts, weights = pd.Series(np.asarray(values), dtype=object).replace("", _BLANK), given_weights(sample)
    sizes = pd.Series(weights).groupby(texts).sum().sort_values(ascending=False, kind="stable")
    numbers = pd.to_numeric(texts, errors="coerce")
    are_numbers = (np.isfinite(numbers) | (texts == _BLANK)).all()
    if len(sizes) > MOST_GROUPS and are_numbers:
        known = numbers.notna().to_numpy()
        edges = np.quantile(numbers[known], [0.25, 0.5, 0.75], weights=weights[known], method="inverted_cdf")
        quarters = numbers.groupby(np.where(known, edges.searchsorted(numbers), -1))
        spans = (
            quarters.transform("min").map("{:g}".format)
            + " to "
            + quarters.transform("max").map("{:g}".format)
        )
        texts = spans.where(known, _BLANK)
    elif len(sizes) > MOST_GROUPS:
        texts = texts.where(texts.isin(sizes.index[: MOST_GROUPS - 1]), _OTHERS)
    counted = pd.DataFrame({"text": texts, "number": numbers if are_numbers else 0})[weights > 0]
    names = pd.Index(counted.sort_values(["number", "text"])["text"].unique())
    if len(names) < 2:
        raise InputError("Every sequence is in the same group, so there is nothing to compare.")
    # A sequence whose whole group has no weight counts for nothing wherever it is put.
    return np.maximum(names.get_indexer(pd.Index(texts)), 0), tuple(names)


def _units(evidence: Evidence, labels: Ints, rng: np.random.Generator) -> tuple[Ints, Floats, Ints]:
    """What is shuffled: a survey's rows, each with its weight, or else the repeats of each sequence.

    For each: its distinct sequence, its weight, and (units, groups) how often it is in each group.
    """
    weights = given_weights(evidence.sample)
    if are_counts(evidence.sample):
        units, worth = np.arange(len(evidence.distinct)), np.ones(len(evidence.distinct))
        table = sparse.coo_array((weights, (evidence.copy_of, labels))).toarray()
    else:
        units, worth, table = evidence.copy_of, weights / weights.mean(), np.eye(labels.max() + 1)[labels]
    share = min(1, _MOST_SHUFFLED / len(table), _MOST_OBSERVATIONS / table.sum())
    drawn = rng.binomial(table.astype(np.int64), share)
    kept = drawn.any(axis=1)
    return units[kept], worth[kept], drawn[kept]


def _traits(evidence: Evidence) -> tuple[sparse.csr_array, sparse.csr_array, list[str]]:
    """(d, traits) twice, and their names. A group's trait is its sum of the first over that of the second."""
    sample, weights, alphabet = evidence.distinct, evidence.weights, evidence.distinct.alphabet
    symbols, periods = Grams.after_symbols(sample, weights, 0), Grams.by_period(sample, weights)
    moves = Grams.after_symbols(evidence.with_ends, weights, 1)
    after = [*(f"after {symbol}" for symbol in (*alphabet, END)), "first"]
    amounts, chances = (
        [sparse.csr_array(sample.lengths[:, None])],
        [sparse.csr_array(np.ones((len(sample), 1)))],
    )
    # A long sequence tells more than a short one, but not in proportion, since its events hang together.
    names, worth = ["length"], sparse.diags_array(np.maximum(sample.lengths, 1) ** -0.5)
    for grams, contexts in (
        (symbols, ["overall"]),
        (moves, after),
        (periods, [f"in sixth {period + 1}" for period in range(PERIODS)]),
    ):
        common = np.argsort(-grams.totals, kind="stable")[:_MOST_TRAITS]
        amounts.append(worth @ grams.counts[:, common])
        chances.append(worth @ grams.met[:, grams.contexts[common]])
        names += [f"{(*alphabet, END)[grams.codes[at]]} {contexts[grams.given[at]]}" for at in common]
    return sparse.csr_array(sparse.hstack(amounts)), sparse.csr_array(sparse.hstack(chances)), names


def _shuffled(
    traits: Floats, worth: Floats, table: Ints, rng: np.random.Generator, progress: Report | None
) -> tuple[float, Floats, Floats]:
    """The p-value, and (groups, traits) twice: standard scores, and their p-values by the largest score.

    `table` (units, groups) counts observations. The sum of squared scores finds many small differences and
    the largest finds one large one, so the test takes whichever is rarer.
    """
    weights = worth * table.sum(axis=1)
    centred = traits - np.average(traits, axis=0, weights=weights)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    standard = (worth[:, None] * centred / (spread + 1e-6)).astype(np.float32)

    def scores(tables: Ints | Floats) -> Floats:
        members = tables.mT.reshape(-1, len(worth)).astype(np.float32)
        variances = members @ worth**2 * (1 - members @ worth / weights.sum())
        return np.asarray(members @ standard / np.sqrt(np.abs(variances) + 1e-9)[:, None]).reshape(
            len(tables), -1
        )

    shuffle, rounds = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=rng), SHUFFLES // _AT_ONCE
    drawn = [scores(shuffle.rvs(_AT_ONCE)) for _ in reported(range(rounds), rounds, progress)]
    observed = scores(table[None])
    # Rounded, so that equal tables tie.
    squares = np.concatenate([observed, *drawn]) ** 2
    sums, largest = (np.log(own + 1e-6).round(4) for own in (squares.sum(axis=1), squares.max(axis=1)))
    rarest = np.minimum(stats.rankdata(-sums, "max"), stats.rankdata(-largest, "max"))
    p_values = (largest[:, None] >= np.log(squares[0] + 1e-6).round(4)).mean(axis=0)
    groups = table.shape[1]
    return float((rarest <= rarest[0]).mean()), observed.reshape(groups, -1), p_values.reshape(groups, -1)
