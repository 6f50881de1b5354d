"""When the order changed, and who rose or fell."""

from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import scipy

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.losses.streams import Losses
from permlearn_core.permutations.rankings.ballots import check_rankings
from permlearn_core.permutations.rankings.changes.segmentation import (
    LEAST_TRIALS_FOR_CHANGES,
    MOST_CHANGES,
    Segmentation,
)
from permlearn_core.permutations.rankings.order.recommended import (
    Consensus,
    consensus_of_part,
    places_by_part,
)
from permlearn_core.permutations.rankings.residuals import Residuals, ratio
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.rankings.words import named, ordinal
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

if TYPE_CHECKING:
    import pandas as pd

_CLEAR_MOVE = 2.0
_MOST_RUNS = 50


@dataclass(frozen=True)
class Move:
    """An item's places before and after a change, among those seen in both periods, from 1."""

    item: str
    before: int
    after: int

    def __str__(self) -> str:
        verb = "rose" if self.after < self.before else "fell"
        return f"{self.item} {verb} from {ordinal(self.before)} to {ordinal(self.after)}"


@dataclass(frozen=True, eq=False, repr=False)
class Changes:
    """`trials` (C,) has the first trial of each new period, from 0, and `p_values` (C,) their evidence.

    `orders` has the consensus of each of the C + 1 periods. `moves` has for each change the items that moved
    by more than chance, the clearest first.
    """

    rankings: Rankings
    trials: Ints
    p_values: Floats
    orders: tuple[Consensus, ...]
    moves: tuple[tuple[Move, ...], ...]

    def __len__(self) -> int:
        return len(self.trials)

    def __repr__(self) -> str:
        return f"<Changes: {named(self.labels) or 'none'}>"

    @property
    def labels(self) -> list[str]:
        """When each new period began, by the trials' own labels."""
        return [self._when(trial) for trial in self.trials.tolist()]

    @property
    def periods(self) -> list[str]:
        names = [f"from {self._when(first)}" for first in [0, *self.trials.tolist()]]
        return names if len(set(names)) == len(names) else [f"{k}. {name}" for k, name in enumerate(names, 1)]

    @property
    def summary(self) -> str:
        if not self.rankings.timed:
            return "These trials have no time order, so there are no changes to look for."
        if len(self.rankings) < LEAST_TRIALS_FOR_CHANGES:
            return f"It takes at least {LEAST_TRIALS_FOR_CHANGES} trials to look for changes."
        if not len(self):
            return "No change found: earlier and later trials differ no more than by chance."
        moves = self.moves[-1]
        rise, fall = (
            [move for move in moves if (move.after < move.before) == up][:1] for up in (True, False)
        )
        who = ": " + named([str(move) for move in rise + fall]) if moves else ""
        times = {1: "once,", MOST_CHANGES: f"at least {MOST_CHANGES} times, most recently"}.get(
            len(self), f"{len(self)} times, most recently"
        )
        return f"The order changed {times} at {self.labels[-1]} (p ≤ {self.p_values[-1]:.2g}){who}."

    def to_frame(self) -> "pd.DataFrame":
        """By change: its first trial, from 1, its p-value, and who most clearly rose and fell."""
        import pandas as pd

        def who(moves: tuple[Move, ...], rose: bool) -> str:
            chosen = [move for move in moves if (move.after < move.before) == rose]
            return named([f"{move.item} ({move.before} → {move.after})" for move in chosen], 2)

        table = {
            "trial": self.trials + 1,
            "p": self.p_values,
            "rose": [who(moves, rose=True) for moves in self.moves],
            "fell": [who(moves, rose=False) for moves in self.moves],
        }
        return pd.DataFrame(table, pd.Index(self.labels, name="from"))

    def places(self) -> "pd.DataFrame":
        """Items by periods: the place in each period's own order."""
        return places_by_part(dict(zip(self.periods, self.orders, strict=True)))

    def trend(self) -> "pd.DataFrame":
        """Runs of trials, each under its middle trial from 1, by items: the mean place, or NaN if away."""
        import pandas as pd

        rankings, means = self.rankings, {}
        for run in np.array_split(np.arange(len(rankings)), min(len(rankings), _MOST_RUNS)):
            start, stop = rankings.start[run], rankings.stop[run]
            weights = rankings.weights[run, None] * (stop > start)
            mean = ratio((weights * (start + stop + 1)).sum(axis=0) / 2, weights.sum(axis=0))
            means[int(run[len(run) // 2]) + 1] = np.where(mean > 0, mean, np.nan)
        return pd.DataFrame(means, list(rankings.items)).T.rename_axis("trial")

    def _when(self, trial: int) -> str:
        label = self.rankings.labels[trial]
        return f"trial {label}" if label == str(trial + 1) else label


def find_changes(data: Rankings | Losses, *, seed: int = 0, progress: Report | None = None) -> Changes:
    """Cut the trials into periods wherever the items' results before and after differ by more than chance.

    Trials with no time order have no changes. Loss matrices are ranked by each trial's best permutation.

    >>> races = Rankings.from_positions([[1, 2, 3]] * 12 + [[3, 1, 2]] * 12, items="ABC")
    >>> changes = find_changes(races)
    >>> changes.trials.tolist(), str(changes.moves[0][0])
    ([12], 'A fell from 1st to 3rd')
    """
    rng = np.random.default_rng(check_seed(seed))
    found, moves = dict[int, float](), []
    with Meter(progress, 2) as meter:
        rankings = _best_each_trial(data) if isinstance(data, Losses) else check_rankings(data)
        if rankings.timed and len(rankings) >= LEAST_TRIALS_FOR_CHANGES:
            residuals = Residuals(rankings)
            found = Segmentation(rankings, residuals, rng).changes()
        meter.advance()
        spans = [np.arange(*ends) for ends in pairwise([0, *found, len(rankings)])]
        orders = [consensus_of_part(rankings, span, seed) for span in spans]
        for (before, after), (earlier, later) in zip(pairwise(spans), pairwise(orders), strict=True):
            moves.append(_moves(earlier, later, residuals.rises(before, after)))
    trials, p_values = np.array(list(found), dtype=np.intp), np.array(list(found.values()))
    return Changes(rankings, trials, p_values, tuple(orders), tuple(moves))


def _best_each_trial(losses: Losses) -> Rankings:
    return Rankings.from_positions(
        [losses.shape.cheapest(loss) for loss in losses], losses.items, losses.labels
    )


def _moves(earlier: Consensus, later: Consensus, rises: dict[str, float]) -> tuple[Move, ...]:
    old, new = earlier.place_of, later.place_of
    stayed = sorted(old.keys() & new.keys(), key=lambda item: (-abs(rises[item]), item))
    before, after = (scipy.stats.rankdata([period[item] for item in stayed], "min") for period in (old, new))
    moves = [Move(item, int(before[k]), int(after[k])) for k, item in enumerate(stayed)]
    return tuple(
        move for move in moves if rises[move.item] * np.sign(move.before - move.after) >= _CLEAR_MOVE
    )
