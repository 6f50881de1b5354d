"""Compare learners, or rates, on the same losses."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from operator import call
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.game.runs import play
from permlearn_core.permutations.learners import LEARNERS
from permlearn_core.permutations.learners.base import Learner, check_eta
from permlearn_core.permutations.losses.streams import Source, as_source
from permlearn_core.permutations.names import data_frame
from permlearn_core.progress import Report, part_of
from permlearn_core.pulse import Meter, cpu_seconds, pulse
from permlearn_core.sweep import Progress, sweep

if TYPE_CHECKING:
    import pandas as pd

Result = TypeVar("Result")
LearnerMaker: TypeAlias = Callable[[Source], Learner]


@dataclass(frozen=True, eq=False, repr=False)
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

    def __repr__(self) -> str:
        return f"<Heat: {self.name}, seed {self.seed}, regret {self.regret[-1]:.4g}>"

    def to_frame(self) -> "pd.DataFrame":
        """The regret, and any bound, after each trial from 1."""
        return _by_trial({"regret": self.regret, "bound": self.bound})

    @classmethod
    def play(
        cls, name: str, learner: Learner, source: Source, seed: int, progress: Report | None = None
    ) -> "Heat":
        """`progress` counts each trial twice: when it is played, and when its regret is found."""
        start = cpu_seconds()
        run = play(learner, source, seed, part_of(progress, 0, 2))
        seconds = (cpu_seconds() - start) / len(run)
        run.with_regret(part_of(progress, 1, 2))
        total, converged = float(run.expected_loss.sum()), run.convergence.converged
        return cls(
            name, seed, run.regret, run.bound, total, seconds, run.estimated, run.comparator, converged
        )


@dataclass(frozen=True, eq=False, repr=False)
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

    def __repr__(self) -> str:
        seeds, trials = self.regret.shape
        size = f"{seeds:,} seed{'' if seeds == 1 else 's'}, {trials:,} trials"
        return f"<Standing: {size}, mean regret {self.mean_regret[-1]:.4g}>"

    def to_frame(self) -> "pd.DataFrame":
        """The mean, least and most regret over the seeds, and any mean bound, after each trial from 1."""
        least, most = self.regret_range
        return _by_trial({"regret": self.mean_regret, "least": least, "most": most, "bound": self.mean_bound})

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
    *,
    within: Report | None = None,
) -> dict[str, Standing]:
    """Play every learner on `make_source(seed)` for every seed; a number k means seeds 0 to k - 1.

    `learners` are names in `LEARNERS`, each tuned to the source, or a mapping from any name to a function
    that makes a learner for a source. `progress` gets each finished heat. `within(done, total)` is called
    during the heats as well, often enough that raising from it stops the race at once.

    >>> from permlearn_core.permutations import LeaderTrap
    >>> standings = race(["leader", "permelearn"], lambda seed: LeaderTrap(4, 100), seeds=1)
    >>> [round(float(standing.mean_regret[-1])) for standing in standings.values()]
    [200, 24]
    """
    if not isinstance(learners, Mapping):
        learners = {name: LEARNERS[one_of(name, "learner", LEARNERS)].make for name in learners}
    chosen = list(seeds if isinstance(seeds, Iterable) else range(whole_number(seeds, "seeds", 1)))
    sources = {}
    with Meter(within):
        for seed in chosen:
            sources[seed] = as_source(make_source(seed))
            pulse()
    if not learners or not sources:
        raise InputError("A race needs at least one learner and one seed.")
    if len({len(source) for source in sources.values()}) > 1:
        raise InputError("Every seed's source must have the same number of trials.")
    jobs = [
        partial(_run_heat, name, make, source, seed)
        for seed, source in sources.items()
        for name, make in learners.items()
    ]
    heats = _run_all(jobs, progress, executor, within)
    return {name: Standing.of([heat for heat in heats if heat.name == name]) for name in learners}


def _run_heat(
    name: str, make: LearnerMaker, source: Source, seed: int, progress: Report | None = None
) -> Heat:
    with Meter(part_of(progress, 0, 2), len(source)):
        learner = make(source)
    return Heat.play(name, learner, source, seed, progress)


@dataclass(frozen=True, eq=False, repr=False)
class RateCurve:
    """Final `regret` and its `bound` (NaN where there is none) at each of `etas`, all (k,).

    `tuned_eta` is the rate that `learner` takes by default, and `tuned_regret` its regret there.
    """

    etas: Floats
    regret: Floats
    bound: Floats
    tuned_eta: float
    tuned_regret: float
    learner: str

    def __repr__(self) -> str:
        tuned = f"regret {self.tuned_regret:.4g} at the tuned eta {self.tuned_eta:.3g}"
        return f"<RateCurve: {len(self.etas):,} rates, {tuned}>"

    def to_frame(self) -> "pd.DataFrame":
        """The regret and its bound, by rate."""
        return data_frame({"regret": self.regret, "bound": self.bound}, self.etas.tolist()).rename_axis("eta")


def regret_against_eta(
    source: Source | ArrayLike,
    etas: ArrayLike | None = None,
    learner: str = "permelearn",
    progress: Progress[tuple[float, float]] | None = None,
    executor: Executor | None = None,
    *,
    within: Report | None = None,
) -> RateCurve:
    """Play `learner` at each rate; by default at 13, from 1/30 to 30 times the tuned one.

    `progress` gets each finished rate's regret and bound, and `within` is as for `race`.

    >>> from permlearn_core.permutations import CoinFlips
    >>> curve = regret_against_eta(CoinFlips(3, 30), etas=[0.1, 1, 10])
    >>> bool((curve.regret <= curve.bound).all())
    True
    """
    source = as_source(source)
    with_rate = {name: entry for name, entry in LEARNERS.items() if "eta" in entry.uses}
    with Meter(within):
        tuned = with_rate[one_of(learner, "learner", with_rate)].tuned["eta"](source)
    rates = tuned * 30 ** np.linspace(-1, 1, 13) if etas is None else finite_array(etas, "etas", 1)
    distinct = list(dict.fromkeys([*rates.tolist(), tuned]))
    makers = [partial(with_rate[learner].make, eta=check_eta(eta)) for eta in distinct]
    jobs = [partial(_final_regret_and_bound, make, source) for make in makers]
    results = dict(zip(distinct, _run_all(jobs, progress, executor, within), strict=True))
    regret, bound = np.array([results[eta] for eta in rates.tolist()]).reshape(-1, 2).T
    return RateCurve(rates, regret, bound, tuned, results[tuned][0], learner)


def _final_regret_and_bound(
    make: LearnerMaker, source: Source, progress: Report | None = None
) -> tuple[float, float]:
    learner = make(source)
    run = play(learner, source, progress=progress)
    # Only the last entry is wanted, so L_best of the whole run can stand in for that of every prefix.
    bound = learner.bound(np.full(len(run), run.best_loss))
    return run.final_regret, np.nan if bound is None else float(bound[-1])


def _run_all(
    jobs: Sequence[Callable[..., Result]],
    progress: Progress[Result] | None,
    executor: Executor | None,
    within: Report | None,
) -> list[Result]:
    """Jobs that run here count their trials for `within`. Those on an executor are counted as they end."""
    with Meter(within, len(jobs)) as meter:
        if executor is None:
            parts = (part_of(within and meter.update, index, len(jobs)) for index in range(len(jobs)))
            return sweep(call, [partial(job, part) for job, part in zip(jobs, parts, strict=True)], progress)

        def finished(done: int, total: int, result: Result) -> None:
            meter.advance()
            if progress:
                progress(done, total, result)

        return sweep(call, jobs, finished, executor)


def _by_trial(columns: Mapping[str, Floats | None]) -> "pd.DataFrame":
    known = {name: values for name, values in columns.items() if values is not None}
    return data_frame(known, range(1, len(known["regret"]) + 1)).rename_axis("trial")
