"""What `plot` draws for a comparison of SVD with the convex method, and for many of them."""

import numpy as np

from permlearn_core import InputError
from permlearn_core.spectral.experiments.comparison import Comparison, Point
from permlearn_core.spectral.experiments.sweeps import BestErrors
from permlearn_core.spectral.solvers.relaxation import ConvexSolution
from permlearn_plots.drawing.style import axis
from permlearn_plots.notebook.registry import Picture, draws, shown_by
from permlearn_plots.pages.svd_vs_convex import contests, dials, live, paper, path, views


@draws(Comparison, "SVD and convex, side by side")
def _dials(comparison: Comparison) -> Picture:
    return shown_by(dials.side_by_side, {"comparison": comparison})


@draws(Comparison, "SVD and convex, as the sample grows", "live")
def _live(comparison: Comparison) -> Picture:
    return shown_by(live.live, {"comparison": comparison})


@draws(Comparison, "Local loss and error", "loss")
def _loss(comparison: Comparison) -> Picture:
    return shown_by(views.local_loss, {"comparison": comparison})


@draws(Comparison, "SVD, convex, EM and n-grams", "baselines")
def _baselines(comparison: Comparison) -> Picture:
    return shown_by(views.baselines, {"comparison": comparison})


@draws(Comparison, "Error against the size of the model", "norms")
def _norms(comparison: Comparison) -> Picture:
    return shown_by(paper.norms, {"comparison": comparison})


@draws(Comparison, "Error against the size of the basis", "bases")
def _bases(comparison: Comparison, seed: int = 0) -> Picture:
    return shown_by(paper.bases, {"comparison": comparison}, seed=seed)


@draws(Comparison, "The convex method as τ tends to 0", "limit")
def _limit(comparison: Comparison) -> Picture:
    return shown_by(paper.limit, {"comparison": comparison})


@draws(list[Point], "One method's models")
def _points(points: list[Point]) -> Picture:
    method = points[0].method
    if any(point.method != method for point in points):
        raise InputError("These points come from several methods. Plot their comparison instead.")
    if method == "convex":
        spectra = (np.zeros(0) if each.singular_values is None else each.singular_values for each in points)
        pairs = zip(points, spectra, strict=True)
        stops = [(point.setting, point.score.error, spectrum, point.convergence) for point, spectrum in pairs]
        return path.path_movie(stops, "Error")
    ranks, errors = [point.rank for point in points], [point.score.error for point in points]
    return [[path.path_panel(ranks, errors, method, axis("Rank"), "Error")]]


@draws(list[ConvexSolution], "A path over τ")
def _solutions(solutions: list[ConvexSolution]) -> Picture:
    stops = [(each.tau, each.fit, each.singular_values, each.convergence) for each in solutions]
    return path.path_movie(stops, "Squared misfit")


@draws(list[BestErrors], "SVD and convex on many targets")
def _targets(results: list[BestErrors]) -> Picture:
    return [contests.target_panels(results)]


@draws(list[BestErrors], "SVD and convex at each sample size", "sizes")
def _sizes(results: list[BestErrors]) -> Picture:
    return [[contests.size_panel(results)]]
