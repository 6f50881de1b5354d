"""Compare learners, or rates, on the same losses."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.game.runs import play
from permlearn_core.permutations.learners import LEARNERS
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.losses.streams import Source, as_source
from permlearn_core.progress import Report
from permlearn_core.sweep import Progress, sweep

LearnerMaker: TypeAlias = Callable[[Source], Learner]


@dataclass(frozen=True, eq=False)
class Heat:
    """One learner's run on one seed's losses."""

    name: str
    seed: int
    regret: Floats
    bound: Floats | None
    total_loss: float
    seconds_per_trial: float
    estimated: bool
    comparator: Comparator
    converged: bool

    @classmethod
    def play(
        cls, name: str, learner: Learner, source: Source, seed: int, progress: Report | None = None
    ) -> "Heat":
        """`progress` counts each trial twice: when it is played, and when its regret is found."""

        def after(earlier: int) -> Report | None:
            return progress and (lambda done, total: progress(earlier + done, 2 * total))

        start = time.thread_time()
        run = play(learner, source, seed, after(0))
        seconds = (time.thread_time() - start) / len(run)
        run.with_regret(after(len(run)))
        total, converged = float(run.expected_loss.sum()), run.convergence.converged
        return cls(
            name, seed, run.regret, run.bound, total, seconds, run.estimated, run.comparator, converged
        )


@dataclass(frozen=True, eq=False)
class Standing:
    """One learner over all seeds: `regret` and `bound` are (seeds, T), and `total_loss` is (seeds,).

    `seconds_per_trial` is the processor time of predicting the expected matrix and updating.
    """

    regret: Floats
    bound: Floats | None
    total_loss: Floats
    seconds_per_trial: float
    estimated: bool
    comparator: Comparator
    converged: bool

    @classmethod
    def of(cls, heats: Sequence[Heat]) -> "Standing":
        bounds = [heat.bound for heat in heats if heat.bound is not None]
        return cls(
            np.array([heat.regret for heat in heats]),
            np.array(bounds) if len(bounds) == len(heats) else None,
            np.array([heat.total_loss for heat in heats]),
            float(np.median([heat.seconds_per_trial for heat in heats])),
            heats[0].estimated,
            heats[0].comparator,
            all(heat.converged for heat in heats),
        )

    @property
    def mean_regret(self) -> Floats:
        """(T,)"""
        mean: Floats = self.regret.mean(axis=0)
        return mean

    @property
    def regret_range(self) -> tuple[Floats, Floats]:
        """The least and the most regret (T,) over the seeds."""
        return self.regret.min(axis=0), self.regret.max(axis=0)

    @property
    def mean_bound(self) -> Floats | None:
        """(T,): a bound on `mean_regret`."""
        return None if self.bound is None else np.asarray(self.bound.mean(axis=0))


def race(
    learners: Iterable[str] | Mapping[str, LearnerMaker],
    make_source: Callable[[int], Source | ArrayLike],
    seeds: int | Iterable[int] = 5,
    progress: Progress[Heat] | None = None,
    executor: Executor | None = None,
) -> dict[str, Standing]:
    """Play every learner on `make_source(seed)` for every seed; a number k means seeds 0 to k - 1.

    `learners` are names in `LEARNERS`, each tuned to the source, or a mapping from any name to a function
    that makes a learner for a source.

    >>> from permlearn_core.permutations import LeaderTrap
    >>> standings = race(["leader", "permelearn"], lambda seed: LeaderTrap(4, 100), seeds=1)
    >>> [round(float(standing.mean_regret[-1])) for standing in standings.values()]
    [200, 24]
    """
    if not isinstance(learners, Mapping):
        learners = {name: LEARNERS[one_of(name, "learner", LEARNERS)].make for name in learners}
    chosen = list(seeds if isinstance(seeds, Iterable) else range(whole_number(seeds, "seeds", 1)))
    sources = {seed: as_source(make_source(seed)) for seed in chosen}
    if not learners or not sources:
        raise InputError("A race needs at least one learner and one seed.")
    if len({len(source) for source in sources.values()}) > 1:
        raise InputError("Every seed's source must have the same number of trials.")
    jobs = [(name, make, source, seed) for seed, source in sources.items() for name, make in learners.items()]
    heats = sweep(_run_heat, jobs, progress, executor)
    return {name: Standing.of([heat for heat in heats if heat.name == name]) for name in learners}


def _run_heat(job: tuple[str, LearnerMaker, Source, int]) -> Heat:
    name, make, source, seed = job
    return Heat.play(name, make(source), source, seed)


@dataclass(frozen=True, eq=False)
class RateCurve:
    """Final `regret` and its `bound` (NaN where there is none) at each of `etas`, all (k,).

    `tuned_eta` is the rate that the learner takes by default, and `tuned_regret` its regret there.
    """

    etas: Floats
    regret: Floats
    bound: Floats
    tuned_eta: float
    tuned_regret: float


def regret_against_eta(
    source: Source | ArrayLike,
    etas: ArrayLike | None = None,
    learner: str = "permelearn",
    progress: Progress[tuple[float, float]] | None = None,
    executor: Executor | None = None,
) -> RateCurve:
    """Play `learner` at each rate; by default at 13, from 1/30 to 30 times the tuned one.

    >>> from permlearn_core.permutations import CoinFlips
    >>> curve = regret_against_eta(CoinFlips(3, 30), etas=[0.1, 1, 10])
    >>> bool((curve.regret <= curve.bound).all())
    True
    """
    source = as_source(source)
    with_rate = {name: entry for name, entry in LEARNERS.items() if "eta" in entry.uses}
    tuned = with_rate[one_of(learner, "learner", with_rate)].tuned["eta"](source)
    rates = tuned * 30 ** np.linspace(-1, 1, 13) if etas is None else finite_array(etas, "etas", 1)
    distinct = list(dict.fromkeys([*rates.tolist(), tuned]))
    jobs = [(with_rate[learner].make(source, eta), source) for eta in distinct]
    results = dict(zip(distinct, sweep(_final_regret_and_bound, jobs, progress, executor), strict=True))
    regret, bound = np.array([results[eta] for eta in rates.tolist()]).reshape(-1, 2).T
    return RateCurve(rates, regret, bound, tuned, results[tuned][0])


def _final_regret_and_bound(job: tuple[Learner, Source]) -> tuple[float, float]:
    learner, source = job
    run = play(learner, source)
    # Only the last entry is wanted, so L_best of the whole run can stand in for that of every prefix.
    bound = learner.bound(np.full(len(run), run.best_loss))
    return run.final_regret, np.nan if bound is None else float(bound[-1])
