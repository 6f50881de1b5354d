"""Many comparisons, each boiled down to the best that either method does."""

from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from permlearn_core.checks import whole_number
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.spectral.experiments.comparison import Setup, in_hindsight, on_validation
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.sweep import Progress, sweep


@dataclass(frozen=True, repr=False)
class BestErrors:
    """L1 errors by method, with rank and tau chosen in `hindsight` and on `validation` data.

    `least_singular_value` is the smallest nonzero one of the target's exact Hankel block, and `converged`
    says whether every convex solution that was chosen reached its duality gap.
    """

    setup: Setup
    least_singular_value: float
    hindsight: dict[str, float]
    validation: dict[str, float]
    converged: bool

    def __repr__(self) -> str:
        errors = ", ".join(f"{method} {error:.4g}" for method, error in self.hindsight.items())
        verdict = "" if self.converged else ", did not converge"
        return f"<BestErrors: seed {self.setup.seed}, {self.setup.size:,} strings, at best {errors}{verdict}>"

    def to_frame(self) -> pd.DataFrame:
        """A row of errors for each method."""
        return pd.DataFrame({"hindsight": self.hindsight, "validation": self.validation}).rename_axis(
            "method"
        )


def contest(setup: Setup, draws: int = 1, progress: Report | None = None) -> BestErrors:
    """The errors are means over `draws` samples from the one target."""
    errors, converged = [], True
    with Meter(progress, whole_number(draws, "draws", 1)) as meter:
        for draw in reversed(range(draws)):
            comparison = replace(setup, draw=setup.draw + draw).comparison()
            paths = list(comparison.svd_points()), list(comparison.convex_points())
            chosen = [choose(points) for choose in (in_hindsight, on_validation) for points in paths]
            errors.append([point.score.error for point in chosen])
            converged &= all(point.convergence.converged for point in chosen if point.convergence)
            meter.advance()
    svd, convex, validated_svd, validated_convex = np.mean(errors, axis=0).tolist()
    exact = Hankel.from_automaton(setup.target(), comparison.hankel.basis, setup.statistic)
    return BestErrors(
        setup,
        float(exact.singular_values[exact.rank - 1]),
        {"svd": svd, "convex": convex},
        {"svd": validated_svd, "convex": validated_convex},
        converged,
    )


def contests(
    setups: Sequence[Setup],
    draws: int = 1,
    progress: Progress[BestErrors] | None = None,
    executor: Executor | None = None,
) -> list[BestErrors]:
    return sweep(partial(contest, draws=draws), setups, progress, executor)


def many_targets(setup: Setup, count: int, vary_shape: bool = False) -> list[Setup]:
    """Targets with consecutive seeds. With `vary_shape`, each has 2 to 10 states and symbols, as in 2012."""
    setups = [replace(setup, seed=setup.seed + offset) for offset in range(whole_number(count, "count", 1))]
    if not vary_shape:
        return setups
    shapes = [np.random.default_rng([each.seed, 2]).integers(2, 11, size=2).tolist() for each in setups]
    return [replace(each, states=n, symbols=k) for each, (n, k) in zip(setups, shapes, strict=True)]


def many_sizes(setup: Setup, draws: int, count: int = 6) -> list[Setup]:
    """One target at sizes from a hundredth of `setup.size` up to it, one whole curve after another."""
    sizes = np.unique(np.geomspace(max(setup.size / 100, 1), setup.size, count).round().astype(int)).tolist()
    return [
        replace(setup, size=size, draw=draw)
        for draw in range(whole_number(draws, "draws", 1))
        for size in sizes
    ]
