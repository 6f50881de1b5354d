"""Whether the items' positions changed over time by more than chance."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.order import mean_positions
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.seeds import check_seed

SHUFFLES = 199
LEAST_TRIALS_FOR_DRIFT = 8

_MOST_PERIODS = 6
_LEAST_PERIOD = 4
_MOST_TESTED_CELLS = 200_000
_LEVEL = 0.05


@dataclass(frozen=True, eq=False)
class Drift:
    """Period k is trials `edges[k]` to `edges[k + 1]` - 1, and `positions[k]` (n,) its mean positions.

    `p_value` is the share of orders of the trials, the true one and `SHUFFLES` random ones, in which the
    periods differ at least as much as they do.
    """

    items: tuple[str, ...]
    edges: Ints
    positions: Floats
    p_value: float

    @property
    def drifted(self) -> bool:
        return self.p_value <= _LEVEL

    @property
    def movers(self) -> Ints:
        """(n,): the items, the one whose mean position ranged widest first."""
        return np.argsort(-np.ptp(self.positions, axis=0), kind="stable")

    def to_frame(self) -> pd.DataFrame:
        periods = [f"trials {first + 1} to {last}" for first, last in pairwise(self.edges)]
        return pd.DataFrame(self.positions.T, pd.Index(self.items, name="item"), periods).reset_index()


def drift(rankings: Rankings, seed: int = 0) -> Drift | None:
    """A permutation test of the squared differences between periods; None with too few trials.

    >>> from permlearn_core.permutations import drifting_rankings
    >>> drift(drifting_rankings(6, 100, noise=0.2, seed=0)).drifted
    True
    """
    trials, rng = len(rankings), np.random.default_rng(check_seed(seed))
    if trials < LEAST_TRIALS_FOR_DRIFT:
        return None
    periods = min(_MOST_PERIODS, trials // _LEAST_PERIOD)
    edges = np.arange(periods + 1) * trials // periods
    positions = np.array([mean_positions(rankings, slice(*ends)) for ends in pairwise(edges)])

    count = min(trials, _MOST_TESTED_CELLS // rankings.n)
    tested = np.arange(count) * trials // count  # Evenly spaced trials keep the test valid, and quick.
    values = (rankings.start[tested] + rankings.stop[tested]).astype(np.float64)
    member = np.equal.outer(np.arange(periods), np.searchsorted(edges, tested, "right") - 1).astype(
        np.float64
    )

    def spread(order: Ints) -> float:
        return float((((member[:, order] @ values) ** 2).sum(axis=1) / member.sum(axis=1)).sum())

    observed = spread(np.arange(count))
    as_large = sum(spread(rng.permutation(count)) >= observed * (1 - 1e-12) for _ in range(SHUFFLES))
    return Drift(rankings.items, edges, positions, (as_large + 1) / (SHUFFLES + 1))
