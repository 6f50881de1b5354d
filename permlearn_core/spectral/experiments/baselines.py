"""EM and n-grams beside the two spectral methods, with the time that each takes."""

import time
from dataclasses import dataclass, replace

from permlearn_core import spectral
from permlearn_core.checks import one_of
from permlearn_core.convergence import Convergence
from permlearn_core.progress import Report
from permlearn_core.spectral.experiments.comparison import Comparison, on_validation

ENTRANTS = ("svd", "convex", "ngram", "em")


@dataclass(frozen=True)
class Entry:
    """`settings` were chosen without the target or the test data, and `seconds` includes that choice."""

    method: str
    error: float
    seconds: float
    settings: dict[str, object]
    convergence: Convergence | None


def enter(comparison: Comparison, method: str, progress: Report | None = None) -> Entry:
    """One method's result on the comparison's training data, by its judge."""
    start = time.perf_counter()
    if one_of(method, "method", ENTRANTS) in ("svd", "convex"):
        fresh = replace(comparison)  # So that factorisations already made are timed too.
        point = on_validation(fresh.svd_points() if method == "svd" else fresh.convex_points())
        settings: dict[str, object] = {"rank": point.rank} | (
            {"tau": point.setting} if method == "convex" else {}
        )
        return Entry(method, point.score.error, time.perf_counter() - start, settings, point.convergence)
    fit = spectral.fit(comparison.training, method, progress=progress)
    seconds = time.perf_counter() - start
    return Entry(method, comparison.judge.error_of(fit.model), seconds, dict(fit.settings), fit.convergence)
