"""Groups of voters who hold different orders, found in the rankings alone."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.rankings.ballots import Ballots, check_rankings
from permlearn_core.permutations.rankings.camps.mixture import CampModel, Poll
from permlearn_core.permutations.rankings.order.recommended import (
    Consensus,
    consensus_of_part,
    places_by_part,
)
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.rankings.words import named, ordinal, percent
from permlearn_core.permutations.seeds import check_seed
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

if TYPE_CHECKING:
    import pandas as pd

MOST_CAMPS = 6
LEAST_TRIALS_FOR_CAMPS = 12

_MOST_SEARCHED_CELLS = 60_000
_LEAST_SEARCHED = 120
_FAILURES_ALLOWED = 2


@dataclass(frozen=True, eq=False, repr=False)
class Camps:
    """`labels` (T,) gives each trial's camp, from 0 and largest first, and `chances` (T, K) how surely.

    `shares` (K,) are the camps' shares of the weight, and `orders` the consensus of each one's members.
    The search looked at `searched` trials, which were `sampled` at random if there were too many.
    """

    rankings: Rankings
    labels: Ints
    chances: Floats
    shares: Floats
    orders: tuple[Consensus, ...]
    searched: int
    sampled: bool

    def __len__(self) -> int:
        return len(self.shares)

    def __repr__(self) -> str:
        return (
            f"<Camps: {named([f'{share:.0%}' for share in self.shares], MOST_CAMPS)}>"
            if len(self) > 1
            else "<Camps: one>"
        )

    @property
    def names(self) -> list[str]:
        return [f"Camp {camp + 1}" for camp in range(len(self))]

    @property
    def summary(self) -> str:
        if self.rankings.n < 3:
            return "It takes at least three items to tell camps from chance."
        if self.searched < LEAST_TRIALS_FOR_CAMPS:
            return f"It takes at least {LEAST_TRIALS_FOR_CAMPS} trials to look for camps."
        if len(self) == 1:
            return "One camp: no group of trials clearly holds an order of its own."
        sure = percent(float(np.average(self.chances.max(axis=1), weights=self.rankings.weights)))
        count = f"{len(self)} or more" if len(self) == MOST_CAMPS else len(self)
        return (
            f"The trials fall into {count} camps, so no one order speaks for all. {self._contrast()}. "
            f"A trial's camp is {sure} sure on average."
        )

    def _contrast(self) -> str:
        """The camps' favourites or, if they share one, the item that the two largest dispute most."""
        support: dict[str, float] = {}
        for share, order in zip(self.shares.tolist(), self.orders, strict=True):
            leader = named(order.tiers[0], 2)
            support[leader] = support.get(leader, 0.0) + share
        if len(support) > 1:
            favourites = [f"{leader} ({percent(share)})" for leader, share in support.items()]
            return f"Their favourites are {named(favourites, MOST_CAMPS)}"
        first, second = (order.place_of for order in self.orders[:2])
        item = max(first, key=lambda item: abs(np.log(first[item] / second.get(item, first[item]))))
        return f"The largest puts {item} {ordinal(first[item])}, and the next puts it {ordinal(second[item])}"

    def to_frame(self) -> "pd.DataFrame":
        """Items by camps: the place in each camp's own order."""
        return places_by_part(dict(zip(self.names, self.orders, strict=True)))

    def members(self) -> "pd.DataFrame":
        """By trial, under its id or label: its camp's name, and the chance that this is right."""
        import pandas as pd

        trials = pd.Index(
            self.rankings.labels if self.rankings.ids is None else self.rankings.ids, name="trial"
        )
        return pd.DataFrame(
            {"camp": np.array(self.names)[self.labels], "chance": self.chances.max(axis=1)}, trials
        )


def find_camps(rankings: Rankings, *, seed: int = 0, progress: Report | None = None) -> Camps:
    """Fit mixtures of Plackett-Luce models, and keep the best of those whose camps truly disagree.

    >>> voters = Rankings.from_positions([[1, 2, 3, 4]] * 30 + [[4, 3, 2, 1]] * 10, items="ABCD")
    >>> camps = find_camps(voters)
    >>> camps, camps.orders[1]
    (<Camps: 75% and 25%>, <Consensus: D > C > B > A>)
    """
    rankings, rng = check_rankings(rankings), np.random.default_rng(check_seed(seed))
    with Meter(progress, MOST_CAMPS) as meter:
        ballots = Ballots(rankings)
        chances, searched = np.ones((len(ballots.weights), 1)), int(ballots.counts.sum())
        if searched >= LEAST_TRIALS_FOR_CAMPS and ballots.n >= 3:
            poll, searched = _poll(ballots, rng)
            chances = _memberships(ballots, _best_mixture(poll, rng, meter))
        chances = chances[ballots.ballot_of]
        labels = chances.argmax(axis=1)
        shares = np.bincount(labels, rankings.weights) / rankings.weights.sum()
        orders = tuple(consensus_of_part(rankings, labels == camp, seed) for camp in range(len(shares)))
    return Camps(rankings, labels, chances, shares, orders, searched, bool(searched < ballots.counts.sum()))


def _memberships(ballots: Ballots, mixture: CampModel) -> Floats:
    """(D, K): each ballot's chance of each camp that has members, the largest camp first."""
    chances = np.hstack([mixture.weigh(part)[1] for part in ballots.from_top])
    sizes = np.bincount(chances.argmax(axis=0), ballots.weights, len(chances))
    chances = chances[np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]] + 1e-300
    return np.asarray((chances / chances.sum(axis=0)).T)


def _poll(ballots: Ballots, rng: np.random.Generator) -> tuple[Poll, int]:
    """All the ballots, or as many trials drawn from them as can be searched in seconds; and their number."""
    most = max(_LEAST_SEARCHED, _MOST_SEARCHED_CELLS // int(ballots.stop.max()))
    counts = ballots.counts.astype(np.intp)
    drawn = counts if np.count_nonzero(counts) <= most else rng.multivariate_hypergeometric(counts, most)
    rows = np.flatnonzero(drawn)
    part = drawn[rows] / counts[rows]
    poll = Poll(
        ballots.start[rows], ballots.stop[rows], ballots.weights[rows] * part, ballots.squares[rows] * part
    )
    return poll, int(drawn.sum())


def _best_mixture(poll: Poll, rng: np.random.Generator, meter: Meter) -> CampModel:
    best = latest = poll.fit(1, None, rng)
    score = poll.score(best)
    for count in range(2, MOST_CAMPS + 1):
        latest = poll.fit(count, latest, rng)
        meter.advance()
        if (reached := poll.score(latest)) > score and poll.camps_disagree(latest):
            best, score = latest, reached
        elif count - len(best.shares) == _FAILURES_ALLOWED:
            break
    return best
