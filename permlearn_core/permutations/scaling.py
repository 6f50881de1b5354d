"""The solver behind balancing: plain steps while they are quick, then damped Newton steps.

With the rows normalised, P = row softmax(log weights + v), balancing minimises the convex function
f(v) = sum_i logsumexp(log weights[i] + v) - sum(v). Its gradient is P's column sums less 1, and its
Hessian is diag(column sums) - P'P.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.linalg.lapack import dposv

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.assignment import cheapest_permutation, column_prices

MOST_STEPS = 2_000

# Weights below exp(_LOG_FLOOR) cannot move a sum, and products of smaller ones are slow subnormals.
_LOG_FLOOR = -200.0
_FLOOR = math.exp(_LOG_FLOOR)
_FIRST_RADIUS = 8.0
_PATIENCE = 12


class Scaling:
    """Weights scaled so that each row sums to 1: `log_matrix` = log weights + `log_row` + `log_column`.

    Each step is folded into `log_matrix`, so the entries that matter stay near 0 and keep full precision
    however large the factors grow.
    """

    __slots__ = ("column_sums", "error", "floored", "log_column", "log_matrix", "log_row", "log_total")

    def __init__(self, log_weights: Floats, log_row: Floats | float, log_column: Floats) -> None:
        """Normalise the rows of `log_weights`, which is overwritten and already holds the given factors."""
        peaks = log_weights.max(axis=1)
        log_weights -= peaks[:, None]
        floored = np.maximum(log_weights, _LOG_FLOOR)
        np.exp(floored, out=floored)
        sums = floored.sum(axis=1)
        log_sums = np.log(sums)
        floored *= (1 / sums)[:, None]
        log_weights -= log_sums[:, None]
        log_sums += peaks
        self.log_matrix: Floats = log_weights
        self.floored: Floats = floored
        self.log_row: Floats = log_row - log_sums
        self.log_column: Floats = log_column
        self.log_total = float(log_sums.sum())
        self.column_sums: Floats = floored.sum(axis=0)
        self.error = float(np.abs(self.column_sums - 1).max())

    @classmethod
    def of(cls, log_weights: Floats) -> "Scaling":
        return cls(log_weights.copy(), 0.0, np.zeros(len(log_weights)))

    def moved(self, step: Floats) -> "Scaling":
        """With the columns scaled by exp(step), and the rows normalised again."""
        return Scaling(self.log_matrix + step, self.log_row, self.log_column + step)

    def matrix(self) -> Floats:
        """exp(log_matrix), with no floor."""
        return np.exp(self.log_matrix) if self.floored.min() <= 2 * _FLOOR else self.floored


def solve(log_weights: Floats, tolerance: float, most_steps: int = MOST_STEPS) -> tuple[Scaling, Convergence]:
    """Balance log weights in which every finite entry lies on a perfect matching."""
    scaling, steps = _plain_steps(Scaling.of(log_weights), tolerance, most_steps)
    if scaling.error > tolerance and steps < most_steps:
        for scaling in newton_steps(scaling):  # noqa: B020
            steps += 1
            if scaling.error <= tolerance or steps >= most_steps:
                break
    return scaling, Convergence(steps, scaling.error, tolerance)


def _plain_steps(scaling: Scaling, tolerance: float, most_steps: int) -> tuple[Scaling, int]:
    """Sinkhorn's steps, for as long as their rate promises to finish sooner than Newton's would."""
    kernel, sums, error = scaling.floored, scaling.column_sums, scaling.error
    affordable = 8 + len(kernel) // 2
    columns, steps = np.ones(len(kernel)), 0
    while error > tolerance and steps < most_steps:
        columns /= sums
        sums = np.dot(1 / np.dot(kernel, columns), kernel)
        sums *= columns
        previous, error = error, float(np.abs(sums - 1).max())
        steps += 1
        if error >= previous or error * (error / previous) ** affordable > tolerance:
            break
    return scaling.moved(np.log(columns)) if steps else scaling, steps


def newton_steps(scaling: Scaling) -> Iterator[Scaling]:
    """Ever better scalings, until rounding leaves nothing to gain.

    Far from balance, with weights so uneven that f is nearly piecewise linear, Newton's model is blind.
    There one step jumps to the prices of the heaviest permutation, which are near the answer at any scale.
    """
    radius, steps_far_off, patience = _FIRST_RADIUS, 0, _PATIENCE
    while scaling.error > 4e-16 and radius > 1e-12:
        steps_far_off += scaling.error > 0.05
        blind = scaling.column_sums.min() < 1e-20
        if blind or steps_far_off > patience:
            scaling = _priced(scaling)
            radius, steps_far_off, patience = _FIRST_RADIUS, 0, 2 * patience
            yield scaling
        elif better := _newton_step(scaling, radius):
            scaling, radius = better, min(2 * radius, 1e3)
            yield scaling
        else:
            radius /= 8


def _newton_step(scaling: Scaling, radius: float) -> Scaling | None:
    """A step that moves no log factor by more than `radius`, or None if f does not fall enough."""
    n = len(scaling.floored)
    shortfall = 1 - scaling.column_sums
    hessian = np.dot(scaling.floored.T, scaling.floored)
    np.negative(hessian, out=hessian)
    # The Hessian is a graph Laplacian, so adding d to its diagonal caps the step at max|shortfall| / d.
    hessian.ravel()[:: n + 1] += scaling.column_sums + (scaling.error / radius + 1e-15)
    _, step, failed = dposv(hessian.T, shortfall, lower=True, overwrite_a=True)
    if failed:
        return None
    moved = scaling.moved(step)
    fall = float(step.sum()) - moved.log_total
    rounding = 1e-15 * n
    promised = float(np.dot(shortfall, step))
    if promised < 100 * rounding:  # Too fine for f to show, so the sums decide.
        return moved if moved.error < scaling.error else None
    return moved if fall >= 0.1 * promised else None


def _priced(scaling: Scaling) -> Scaling:
    cost = -scaling.log_matrix
    return scaling.moved(-column_prices(cost, cheapest_permutation(cost), headroom=1e5))


def centred(log_row: Floats, log_column: Floats) -> tuple[Floats, Floats]:
    """The same scaling, with the constant that rows and columns share split to bring both nearest to 0."""
    shift = (log_row.sum() - log_column.sum()) / (2 * len(log_row))
    return log_row - shift, log_column + shift
