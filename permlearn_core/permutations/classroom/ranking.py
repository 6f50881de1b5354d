"""Many learners on many streams, in one table."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.runs import play
from permlearn_core.permutations.learners import LearnerEntry
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.permutations.names import data_frame
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter

if TYPE_CHECKING:
    import pandas as pd

_TIE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Leaderboard:
    """The final `regret` (k, s) of `learners` on `streams`, the best mean place first.

    Where a learner failed, its regret is NaN and `failures[learner, stream]` says why.
    """

    learners: tuple[str, ...]
    streams: tuple[str, ...]
    regret: Floats
    failures: Mapping[tuple[str, str], str]

    def __repr__(self) -> str:
        size = f"{len(self.learners):,} learners on {len(self.streams):,} streams"
        return f"<Leaderboard: {size}, {len(self.failures):,} games failed, led by {self.learners[0]}>"

    @property
    def places(self) -> Ints:
        """(k, s): 1 + the number of learners with less regret on that stream. A failure comes last."""
        ahead = (self.regret[None] < self.regret[:, None] - _TIE).sum(axis=1)
        return np.where(np.isnan(self.regret), len(self.learners), 1 + ahead)

    @property
    def mean_places(self) -> Floats:
        """(k,)"""
        return np.asarray(self.places.mean(axis=1))

    def to_frame(self) -> "pd.DataFrame":
        """A row for each learner: its mean place, and its regret on each stream."""
        columns = {"mean place": self.mean_places, **dict(zip(self.streams, self.regret.T, strict=True))}
        return data_frame(columns, self.learners).rename_axis("learner")

    @classmethod
    def joined(cls, boards: Iterable["Leaderboard"]) -> "Leaderboard":
        """One board from several on the same streams."""
        parts = list(boards)
        names = [name for board in parts for name in board.learners]
        regret = np.concatenate([board.regret for board in parts])
        failures = {game: why for board in parts for game, why in board.failures.items()}
        order = cls(tuple(names), parts[0].streams, regret, failures).mean_places.argsort(kind="stable")
        return cls(tuple(names[row] for row in order), parts[0].streams, regret[order], failures)


def leaderboard(
    learners: Mapping[str, LearnerEntry],
    streams: Mapping[str, Source],
    seed: int = 0,
    progress: Report | None = None,
) -> Leaderboard:
    """Play every learner on every stream, and rank them by their mean place in final regret.

    Places are averaged, rather than regrets, so that no stream counts for more because its losses are larger.
    A game that raises `InputError` is recorded as a failure, and the others go on.

    >>> from permlearn_core.permutations import LEARNERS, LeaderTrap
    >>> rivals = {name: LEARNERS[name] for name in ("leader", "permelearn")}
    >>> board = leaderboard(rivals, {"trap": LeaderTrap(4, 100)})
    >>> board.learners, board.regret.round().tolist()
    (('permelearn', 'leader'), [[24.0], [200.0]])
    """
    if not learners or not streams:
        raise InputError("A leaderboard needs at least one learner and one stream.")
    regret, failures = np.full((len(learners), len(streams)), np.nan), {}
    with Meter(progress, regret.size) as meter:
        for game, (name, stream) in enumerate(product(learners, streams)):
            try:
                regret.flat[game] = _final_regret(learners[name], streams[stream], seed)
            except InputError as error:
                failures[name, stream] = error.on_screen
            meter.advance()
    return Leaderboard.joined([Leaderboard(tuple(learners), tuple(streams), regret, failures)])


def _final_regret(entry: LearnerEntry, source: Source, seed: int) -> float:
    learner = entry.make(source)
    if learner.comparator != "permutation":
        raise InputError("It lets items share a position, which is an easier game.")
    return play(learner, source, seed).final_regret
