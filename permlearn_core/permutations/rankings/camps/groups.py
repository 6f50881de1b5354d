"""Whether groups that are known beforehand, such as regions or age bands, rank the items differently."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import one_of
from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.ballots import check_rankings
from permlearn_core.permutations.rankings.order.recommended import (
    Consensus,
    consensus_of_part,
    places_by_part,
)
from permlearn_core.permutations.rankings.residuals import Residuals, ratio
from permlearn_core.permutations.rankings.series import Rankings, texts
from permlearn_core.permutations.rankings.words import named
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter, pulse

if TYPE_CHECKING:
    import pandas as pd

MOST_GROUPS = 20

_LEAST_GROUP, _LEAST_TRIALS = 2, 8
_SHUFFLES = 999
_SHUFFLED_CELLS, _BLOCKS = 50_000, (100, 1_000)
_LEVEL = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class Groups:
    """The `orders` of the groups by name, and the `p_value` of their differences.

    `left_out` counts the trials in no group compared. `p_value` is None if there was too little to test.
    `clearest` is the sharpest difference: a group, an item, and whether the group places it higher.
    """

    orders: dict[str, Consensus]
    p_value: float | None
    left_out: int
    clearest: tuple[str, str, bool] | None

    def __repr__(self) -> str:
        test = "" if self.p_value is None else f", p = {self.p_value:.2g}"
        return f"<Groups: {named(list(self.orders)) or 'none'}{test}>"

    @property
    def summary(self) -> str:
        if self.p_value is None or self.clearest is None:
            return f"A test takes two groups of {_LEAST_GROUP} trials or more, and {_LEAST_TRIALS} in all."
        evidence = f"p {'≤' if self.p_value <= 1 / (_SHUFFLES + 1) else '='} {self.p_value:.2g}"
        group, item, higher = self.clearest
        words = (
            f"The {len(self.orders)} groups differ no more than by chance ({evidence})."
            if self.p_value > _LEVEL
            else f"The {len(self.orders)} groups rank the items differently ({evidence}). Most clearly, "
            f"{item} does {'better' if higher else 'worse'} in the group {group} than in the rest."
        )
        if self.left_out:
            words += f" Trials with no group, or in one too small to show, are left out: {self.left_out:,}."
        return words

    def to_frame(self) -> "pd.DataFrame":
        """Items by groups: the place in each group's own order."""
        return places_by_part(self.orders)


def compare_groups(
    rankings: Rankings, by: str | ArrayLike, *, seed: int = 0, progress: Report | None = None
) -> Groups:
    """A permutation test of the groups' mean results. `by` names one of `rankings.columns`, or is (T,).

    >>> voters = Rankings.from_positions([[1, 2, 3]] * 9 + [[3, 1, 2]] * 8, items="ABC")
    >>> compare_groups(voters, ["north"] * 9 + ["south"] * 8).to_frame().to_dict("list")
    {'north': [1, 2, 3], 'south': [3, 1, 2]}
    """
    import pandas as pd

    rankings, rng = check_rankings(rankings), np.random.default_rng(check_seed(seed))
    if isinstance(by, str) and not rankings.columns:
        raise InputError(f"These rankings have no column {by!r}, nor any other. Pass each trial's group.")
    cells = (
        rankings.columns[one_of(by, "by", rankings.columns)]
        if isinstance(by, str)
        else texts(by, len(rankings), "by")
    )
    codes, names = pd.factorize(np.where(rankings.weights > 0, cells, ""), sort=True)
    sizes = np.bincount(codes) * (names != "")
    kept = np.argsort(-sizes, kind="stable")[: min(MOST_GROUPS, int((sizes >= _LEAST_GROUP).sum()))]
    members = {str(names[group]): np.flatnonzero(codes == group) for group in np.sort(kept)}
    left_out = len(rankings) - int(sizes[kept].sum())
    with Meter(progress, 2) as meter:
        orders = {name: consensus_of_part(rankings, trials, seed) for name, trials in members.items()}
        meter.advance()
        if len(members) < 2 or sizes[kept].sum() < _LEAST_TRIALS:
            return Groups(orders, None, left_out, None)
        residuals = Residuals(rankings)
        p_value = _shuffle_test(residuals, list(members.values()), rng)
        return Groups(orders, p_value, left_out, _clearest_difference(residuals, members))


def _clearest_difference(residuals: Residuals, members: dict[str, Ints]) -> tuple[str, str, bool]:
    differences: dict[tuple[str, str, bool], float] = {}
    for name, trials in members.items():
        rest = np.concatenate([others for group, others in members.items() if group != name])
        rises = residuals.rises(rest, trials)
        differences |= {(name, item, rise > 0): abs(rise) for item, rise in rises.items()}
    return max(differences, key=differences.__getitem__)


def _shuffle_test(residuals: Residuals, groups: list[Ints], rng: np.random.Generator) -> float:
    """Many trials are first pooled at random into blocks within their groups, and the blocks are shuffled."""
    size = -(-sum(map(len, groups)) // int(np.clip(_SHUFFLED_CELLS // len(residuals.items), *_BLOCKS)))
    blocks: list[Ints] = []
    owners: list[int] = []
    for group, trials in enumerate(groups):
        trials = trials[np.lexsort((residuals.weights[trials], residuals.ballot_of[trials]))]
        parts = np.array_split(rng.permutation(trials), -(-len(trials) // size))
        blocks, owners = blocks + parts, owners + [group] * len(parts)
    sums = residuals.sums(np.concatenate(blocks), np.repeat(np.arange(len(blocks)), list(map(len, blocks))))
    centred, pointers = sums.centred, np.arange(len(blocks) + 1)
    seen = (sums.weights > 0).sum(axis=0)
    variances = ratio(ratio(centred**2, sums.squared_weights).sum(axis=0), seen - 1.0)

    def spread(owner: Floats) -> float:
        gather = scipy.sparse.csr_array((np.ones(len(owner)), owner.astype(np.intp), pointers)).T
        pulse()
        totals, weights = np.asarray(gather @ centred), np.asarray(gather @ sums.squared_weights)
        # Less its due for each group that met an item, since real groups may meet fewer than shuffled ones.
        excess = ratio(totals**2, weights).sum() - (weights > 0).sum(axis=0) @ variances
        return round(float(excess), 9)

    test = scipy.stats.permutation_test(
        [np.array(owners, dtype=np.float64)],
        spread,
        permutation_type="pairings",
        vectorized=False,
        n_resamples=_SHUFFLES,
        alternative="greater",
        rng=rng,
    )
    return float(test.pvalue)
