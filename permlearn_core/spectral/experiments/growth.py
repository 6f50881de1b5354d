"""One comparison again and again: as its sample grows, as its basis grows, and as tau vanishes."""

from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial

import numpy as np

from permlearn_core.checks import whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.progress import Report
from permlearn_core.pulse import metered
from permlearn_core.spectral.experiments.comparison import Comparison, Point, in_hindsight, on_validation
from permlearn_core.spectral.hankel.bases import Basis, sampled_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.sweep import as_they_come

BASIS_SIZES = (12, 25, 50, 100, 200, 300, 400, 500)

_SIZES, _SMALLEST = 13, 20
_TAUS_A_DECADE, _DECADES = 2, 16
_ARRIVED = 1e-3


@dataclass(frozen=True, eq=False)
class SampleTried:
    """The block of the first `size` sequences, and each method's best model in hindsight."""

    size: int
    hankel: Hankel
    svd: Point
    convex: Point


def sample_sizes(comparison: Comparison) -> list[int]:
    """Round numbers in equal ratios, up to all the training sequences."""
    most = len(comparison.training)
    sizes = np.geomspace(min(_SMALLEST, most), most, _SIZES)[:-1]
    return sorted({*(min(int(float(f"{size:.2g}")), most) for size in sizes), most})


def growing_sample(
    comparison: Comparison, progress: Report | None = None, executor: Executor | None = None
) -> Iterator[SampleTried]:
    """One result for each of about 13 sizes, lazily. Each sample is the start of the next."""
    sizes = sample_sizes(comparison)
    return metered(as_they_come(partial(_try_sample, comparison), sizes, executor), len(sizes), progress)


def _try_sample(comparison: Comparison, size: int) -> SampleTried:
    smaller = comparison.recounted(size)
    return SampleTried(
        size, smaller.hankel, in_hindsight(smaller.svd_points()), in_hindsight(smaller.convex_points())
    )


def larger_bases(
    comparison: Comparison, seed: int = 0, progress: Report | None = None, executor: Executor | None = None
) -> Iterator[tuple[int, Point]]:
    """Table 2 of the 2012 paper, for `Comparison.on_data`: the size of each basis, and the SVD model whose
    rank is chosen on validation data. Each basis adds substrings, drawn by frequency, to the one before.
    """
    comparison.held_out()
    rng = np.random.default_rng(whole_number(seed, "seed"))
    strings = sampled_basis(comparison.training.with_markers(), BASIS_SIZES[-1], rng).prefixes
    bases = list(dict.fromkeys(Basis.from_strings(strings[:size]) for size in BASIS_SIZES))
    return metered(as_they_come(partial(_try_basis, comparison), bases, executor), len(bases), progress)


def _try_basis(comparison: Comparison, basis: Basis) -> tuple[int, Point]:
    return basis.most_rank, on_validation(comparison.recounted(basis=basis).svd_points())


@dataclass(frozen=True)
class TauTried:
    """`distance` is |B - H^+ H_sigma|_F as a share of |H^+ H_sigma|_F, and `nuclear_norm` is B's."""

    tau: float
    distance: float
    nuclear_norm: float
    convergence: Convergence


def vanishing_tau(comparison: Comparison, progress: Report | None = None) -> Iterator[TauTried]:
    """Proposition 3 of the 2012 paper: B tends to H^+ H_sigma. Lowers tau until it is within a thousandth."""

    def results() -> Iterator[TauTried]:
        relaxation = comparison.relaxation
        for solution in relaxation.path(relaxation.taus(count, _DECADES), tolerance=1e-5, most_steps=500):
            distance = relaxation.distance_to_limit(solution)
            yield TauTried(
                solution.tau, distance, float(solution.singular_values.sum()), solution.convergence
            )
            if distance < _ARRIVED:
                break

    count = _TAUS_A_DECADE * _DECADES + 1
    return metered(results(), count, progress)
