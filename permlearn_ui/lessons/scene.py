"""The engine's results for a step's settings, worked out without drawing the page."""

import io
import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from permlearn_core import permutations
from permlearn_core.arrays import Floats
from permlearn_core.permutations import LEARNERS, SOURCES, BalancingHistory, Run, Source, Standing
from permlearn_core.spectral import Automaton, BasisRecipe
from permlearn_core.spectral.experiments import TEACHING_MODELS, Recovery, Setup
from permlearn_core.spectral.experiments.comparison import Point
from permlearn_core.spectral.experiments.recovery import Learned

NOISE = {"noise": 0.3, "motif": "distance"}
"""What made-up rankings need besides their size."""
SHORT_STRINGS = {"basis": "length", "length": 2}


@dataclass(frozen=True, eq=False)
class Scene:
    """A step spells out the settings that it depends on, so a page's defaults are not repeated here."""

    page: str
    settings: Mapping[str, str]

    def whole(self, name: str) -> int:
        return int(self.settings[name])

    def frame(self, name: str) -> int:
        """Where the player `name` rests, counted from 0."""
        return self.whole(name) - 1

    def _numbers(self, *names: str) -> dict[str, float]:
        return {name: float(self.settings[name]) for name in names if name in self.settings}

    @property
    def _seed(self) -> int:
        return int(self.settings.get("seed", 0))

    @cached_property
    def matrix(self) -> Floats:
        return permutations.read_matrix(io.StringIO(self.settings["cells"]))

    def history(self, method: str = "plain") -> BalancingHistory:
        return permutations.balancing_history(self.matrix, method, most_steps=self.whole("most"))

    def _losses(self, seed: int) -> Source:
        entry = SOURCES[self.settings["data"]]
        size = self.whole("n"), self.whole("trials")
        if not entry.uses:
            return entry.make(*size, seed=seed)
        return entry.make(*size, float(self.settings["noise"]), self.settings["motif"], seed)

    @cached_property
    def losses(self) -> Source:
        return self._losses(self._seed)

    @cached_property
    def run(self) -> Run:
        entry = LEARNERS[self.settings.get("learner", "permelearn")]
        learner = entry.make(self.losses, **self._numbers("eta", "share"))
        return permutations.play(learner, self.losses, self._seed)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        seeds = range(self._seed, self._seed + int(self.settings.get("seeds", 1)))
        return permutations.race(self.settings["learners"].split(","), self._losses, seeds)

    def regret(self, learner: str) -> float:
        """In the race, after the last trial."""
        return float(self.standings[learner].mean_regret[-1])

    def bound(self, learner: str) -> float:
        """On that regret; infinite for a learner that promises nothing."""
        bound = self.standings[learner].mean_bound
        return math.inf if bound is None else float(bound[-1])

    @property
    def _basis(self) -> BasisRecipe:
        return BasisRecipe(self.settings["basis"], self.whole("length"))

    @property
    def target(self) -> Automaton:
        return TEACHING_MODELS[self.settings["model"]].automaton()

    @property
    def recovery(self) -> Recovery:
        return _recovery(self.settings["model"], self._basis, self._seed)

    @cached_property
    def learned(self) -> Learned:
        """By the SVD method, from a sample of the target."""
        return self.recovery.learn(self.recovery.sampled(self.whole("size")), self.whole("rank"))

    @property
    def setup(self) -> Setup:
        states, symbols, size = map(self.whole, ("states", "symbols", "size"))
        return Setup(states, symbols, size, self._basis, seed=self._seed)

    def points(self, method: str) -> list[Point]:
        """From small to large: by rank for "svd", and by tau for "convex", like the frames of its player."""
        return _points(self.setup)[method]


@cache
def _recovery(model: str, basis: BasisRecipe, seed: int) -> Recovery:
    return Recovery.of(TEACHING_MODELS[model].automaton(), basis, seed=seed)


@cache
def _points(setup: Setup) -> dict[str, list[Point]]:
    comparison = setup.comparison()
    return {"svd": list(comparison.svd_points()), "convex": list(comparison.convex_points())[::-1]}
