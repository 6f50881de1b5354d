"""The registry of made-up sources of losses."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from permlearn_core.permutations.losses.adversaries import CoinFlips, KnockOut, LeaderTrap, Spoiler
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.permutations.losses.synthetic import (
    CellCoins,
    RandomLosses,
    Tides,
    drifting_rankings,
    noisy_rankings,
    switching_rankings,
)
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.shapes import Shape
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter


@dataclass(frozen=True)
class SourceEntry:
    """`uses` says which of "noise" and "motif" the source reads, and `seeded` whether it reads the seed.

    With `any_shape`, a `Shape` may stand for the number of items.

    >>> SOURCES["noisy"].make(n=5, trials=20, noise=0.3, motif="distance", seed=0)[0].shape
    (5, 5)
    """

    label: str
    description: str
    build: Callable[..., Source | Rankings]
    uses: frozenset[str] = frozenset()
    seeded: bool = True
    any_shape: bool = False

    def make(
        self,
        n: int | Shape,
        trials: int,
        noise: float = 0.3,
        motif: Motif = "distance",
        seed: int = 0,
        progress: Report | None = None,
    ) -> Source:
        settings: dict[str, float] = {"seed": seed} if self.seeded else {}
        if "noise" in self.uses:
            settings["noise"] = noise
        with Meter(progress):
            made = self.build(n, trials, **settings)
            return made.losses(motif) if isinstance(made, Rankings) else made


_RANKED = frozenset({"noise", "motif"})

SOURCES: Mapping[str, SourceEntry] = {
    "noisy": SourceEntry(
        "Noisy rankings", "One hidden ranking, seen through noise.", noisy_rankings, _RANKED
    ),
    "drifting": SourceEntry(
        "Drifting target", "The hidden ranking glides from one order to another.", drifting_rankings, _RANKED
    ),
    "switching": SourceEntry(
        "Switching target", "The hidden ranking is replaced three times.", switching_rankings, _RANKED
    ),
    "random": SourceEntry(
        "Random matrices", "Every loss is uniform in [0, 1].", RandomLosses, any_shape=True
    ),
    "coins": SourceEntry(
        "Biased coins",
        "Each cell is a coin of its own, which loses with a chance from 0.2 to 0.8.",
        CellCoins,
        any_shape=True,
    ),
    "tides": SourceEntry(
        "Tides",
        "One permutation is always a little cheaper, while all losses rise and fall together.",
        Tides,
        any_shape=True,
    ),
    "leader_trap": SourceEntry(
        "Trap for the leader",
        "Two permutations take turns at losing, each just as it takes the lead.",
        LeaderTrap,
        seeded=False,
    ),
    "coin_flips": SourceEntry("Coin flips", "Each cyclic shift loses or not by a fair coin.", CoinFlips),
    "knock_out": SourceEntry(
        "Knock-out adversary",
        "Knocks out the cyclic shift that the learner trusts most, until one is left.",
        KnockOut,
        seeded=False,
    ),
    "spoiler": SourceEntry(
        "Spoiler", "Charges each item for the positions that the learner favours.", Spoiler, seeded=False
    ),
}
