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
_FIRST_RADIUS = 8.0
_PATIENCE = 12


class Scaling:
    """Weights scaled so that each row sums to 1: `log_matrix` = log weights + `log_row` + `log_column`.

    Each step is folded into `log_matrix`, so the entries that matter stay near 0 and keep full precision
    however large the factors grow. `kernel` is exp(log_matrix), with tiny entries raised if `floored`.
    """

    def __init__(
        self, logs: Floats, log_row: Floats, log_column: Floats, kernel: Floats | None = None
    ) -> None:
        """Normalise the rows of `logs`, which holds the given factors already, and of exp(logs) if known.

        Both arrays are overwritten.
        """
        peaks, kernel, self.floored = _exponentiate(logs) if kernel is None else (0.0, kernel, False)
        ones = np.ones(len(logs))
        sums = np.dot(kernel, ones)
        log_sums = np.log(sums)
        kernel *= (1 / sums)[:, None]
        logs -= log_sums[:, None]
        self.log_matrix, self.kernel = logs, kernel
        self.log_row_sums: Floats = log_sums + peaks
        self.log_row: Floats = log_row - self.log_row_sums
        self.log_column = log_column
        self.column_sums: Floats = np.dot(ones, kernel)
        self.error = float(np.abs(self.column_sums - 1).max())

    @classmethod
    def of(cls, log_weights: Floats) -> "Scaling":
        return cls(log_weights.copy(), np.zeros(len(log_weights)), np.zeros(len(log_weights)))

    def moved(self, step: Floats) -> "Scaling":
        """With the columns scaled by exp(step), and the rows normalised again."""
        return Scaling(self.log_matrix + step, self.log_row, self.log_column + step)

    def matrix(self) -> Floats:
        """exp(log_matrix), with no floor."""
        return np.exp(self.log_matrix) if self.floored else self.kernel


def _exponentiate(logs: Floats) -> tuple[Floats, Floats, bool]:
    """Take each row's peak off `logs`. Returns the peaks, exp of what is left, and whether it is floored."""
    peaks = logs.max(axis=1)
    logs -= peaks[:, None]
    floored = bool(logs.min() < _LOG_FLOOR)
    return peaks, np.exp(np.maximum(logs, _LOG_FLOOR) if floored else logs), floored


def solve(logs: Floats, tolerance: float, most_steps: int = MOST_STEPS) -> tuple[Scaling, Convergence]:
    """Balance log weights, which are overwritten. Every finite entry must lie on a perfect matching."""
    peaks, kernel, floored = _exponentiate(logs)
    log_column, steps = _plain_steps(kernel, tolerance, most_steps)
    logs += log_column
    kernel *= np.exp(log_column)
    scaling = Scaling(logs, -peaks, log_column, None if floored else kernel)
    if scaling.error > tolerance and steps < most_steps:
        for scaling in newton_steps(scaling):  # noqa: B020
            steps += 1
            if scaling.error <= tolerance or steps >= most_steps:
                break
    return scaling, Convergence(steps, scaling.error, tolerance)


def _plain_steps(kernel: Floats, tolerance: float, most_steps: int) -> tuple[Floats, int]:
    """Log column factors from Sinkhorn's steps, taken while they promise to finish sooner than Newton's.

    Near balance each step is lengthened by the rule of Barzilai and Borwein, which costs almost nothing.
    """
    n = len(kernel)
    affordable = 6 + n // 2
    best = log_column = last_pull = np.zeros(n)
    errors: list[float] = []
    least, stretch = math.inf, 1.0
    while True:
        columns = np.exp(log_column)
        sums = np.dot(1 / np.dot(kernel, columns), kernel)
        sums *= columns
        error, steps = float(np.abs(sums - 1).max()), len(errors)
        if error < least:
            best, least = log_column, error
        errors.append(least)
        if least <= tolerance or steps >= most_steps:
            return best, steps
        # Lengthened steps do not gain every time, so the rate is judged over several.
        window = min(steps, 2 + n // 32)
        if steps > 1 and least * (least / errors[-1 - window]) ** (affordable / window) > tolerance:
            return best, steps
        pull = -np.log(sums)
        change = last_pull - pull
        if steps and error < 0.1 and (size := float(np.dot(change, change))):
            stretch = min(max(stretch * float(np.dot(last_pull, change)) / size, 1.0), 100.0)
        else:
            stretch = 1.0
        log_column, last_pull = log_column + stretch * pull, pull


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
    n = len(scaling.kernel)
    shortfall = 1 - scaling.column_sums
    hessian = np.dot(scaling.kernel.T, scaling.kernel)
    np.negative(hessian, out=hessian)
    # The Hessian is a graph Laplacian, so adding d to its diagonal caps the step at max|shortfall| / d.
    hessian.ravel()[:: n + 1] += scaling.column_sums + (scaling.error / radius + 1e-15)
    _, step, failed = dposv(hessian.T, shortfall, lower=True, overwrite_a=True)
    if failed:
        return None
    moved = scaling.moved(step)
    fall = float((step - moved.log_row_sums).sum())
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
