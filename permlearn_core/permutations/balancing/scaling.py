"""The solver behind balancing: plain steps while they are quick, then damped Newton steps.

For row targets r and column targets c, let P = r * row softmax(log weights + v). Balancing minimises the
convex function f(v) = sum_i r[i] logsumexp(log weights[i] + v) - c.v. Its gradient is P's column sums less c,
and its Hessian is diag(column sums) - P' diag(1 / r) P.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.balancing.transport import column_prices
from permlearn_core.permutations.matrices import largest, smallest
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy

MOST_STEPS = 2_000

LOG_FLOOR = -200.0
"""Weights below exp(LOG_FLOOR) cannot move a sum, and products of smaller ones are slow subnormals."""

_MILD_LOG_FACTOR = 10.0
_FIRST_RADIUS = 8.0
_PATIENCE = 12
# With sums other than 1 the jump to prices is dear, so plain steps and Newton's both get longer first.
_PERSISTENCE = 100
_COOLING = 3.0
_PRODUCTS_A_PULSE = 2**31


@dataclass(eq=False)
class Weights:
    """A matrix of weights, as `kernel`. If its tiny entries had to be raised, `true_logs` has them."""

    kernel: Floats
    true_logs: Floats | None = None

    @lazy
    def log_matrix(self) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(self.kernel) if self.true_logs is None else self.true_logs

    def matrix(self) -> Floats:
        """exp(log_matrix), with no floor."""
        return self.kernel if self.true_logs is None else np.exp(self.true_logs)


@dataclass(eq=False)
class Scaling:
    """`weights` whose rows meet their targets: their logs are those given + `log_row` + `log_column`.

    Each step is folded into the weights, so the entries that matter keep full precision however large the
    factors grow. `error` is the largest distance of a column's sum from its target, as a share of it.
    """

    weights: Weights
    targets: Targets
    log_row: Floats
    log_column: Floats
    column_sums: Floats
    error: float

    @classmethod
    def of(cls, log_weights: Floats, targets: Targets | None = None) -> "Scaling":
        """The weights with their rows normalised, by default to 1."""
        n, m = log_weights.shape
        return _rows_normalised(log_weights.copy(), targets or Targets.ones(n), np.zeros(m))

    def moved(self, step: Floats) -> tuple["Scaling", float]:
        """With the columns scaled by exp(step) and the rows normalised again; and how far f fell."""
        moved = _rows_normalised(self.weights.log_matrix + step, self.targets, self.log_column + step)
        fall = float(self.targets.columns.dot(step) + self.targets.rows.dot(moved.log_row))
        moved.log_row += self.log_row
        return moved, fall


def _rows_normalised(logs: Floats, targets: Targets, log_column: Floats) -> Scaling:
    """`logs`, which already hold the factors `log_column`, are overwritten."""
    peaks, kernel, floored = _exponentiate(logs)
    factors = targets.rows / kernel.dot(Targets.ones(len(log_column)).columns)
    log_factors, sums = np.log(factors), factors.dot(kernel)
    kernel *= factors[:, None]
    if floored:
        logs += log_factors[:, None]
    error = largest(np.abs(sums / targets.columns - 1.0))
    weights = Weights(kernel, logs if floored else None)
    return Scaling(weights, targets, log_factors - peaks, log_column, sums, error)


def _exponentiate(logs: Floats) -> tuple[Floats, Floats, bool]:
    """Take each row's peak off `logs`. Returns the peaks, exp of what is left, and whether it is floored."""
    peaks = logs.max(axis=1)
    logs -= peaks[:, None]
    floored = smallest(logs.ravel("K")) < LOG_FLOOR
    pulse()
    kernel = np.maximum(logs, LOG_FLOOR) if floored else logs
    return peaks, np.exp(kernel, out=kernel), floored


def solve(
    logs: Floats, tolerance: float, most_steps: int = MOST_STEPS, targets: Targets | None = None
) -> tuple[Scaling, Convergence]:
    """Balance log weights, which are overwritten, to positive `targets`, by default all 1.

    No finite entry may be one that has to vanish.
    """
    targets = targets or Targets.ones(len(logs))
    peaks, kernel, floored = _exponentiate(logs)
    scaling, steps = _plain_steps(kernel, targets, tolerance, most_steps)
    if floored:
        logs += scaling.log_column
        if largest(np.abs(scaling.log_column)) < _MILD_LOG_FACTOR:
            logs += scaling.log_row[:, None]
            scaling.weights.true_logs = logs
        else:  # The factors may have lifted raised entries into view, so the true ones are looked at again.
            scaling = _rows_normalised(logs, targets, scaling.log_column)
    scaling.log_row -= peaks
    return _finished(scaling, steps, tolerance, most_steps)


def solve_from_cold(
    logs: Floats, tolerance: float, most_steps: int, targets: Targets
) -> tuple[Scaling, Convergence]:
    """`solve` for log weights that peak at 0 and are nowhere near balance.

    With sums other than 1, uneven weights are first flattened, and balanced roughly as they are restored.
    """
    spread = 0.0 if targets.all_ones else -logs.min(where=logs > -np.inf, initial=0.0)
    stages = math.ceil(math.log(spread / -LOG_FLOOR, _COOLING)) if -LOG_FLOOR < spread < 1e9 else 0
    even = np.log(targets.columns)
    start, steps = even, 0
    for stage in range(stages, 0, -1):
        budget = min(_PERSISTENCE, (most_steps - steps) // 4)
        scaling, record = solve(logs / _COOLING**stage + start, 1e-2, budget, targets)
        start, steps = even + _COOLING * (start + scaling.log_column - even), steps + record.steps
    logs += start
    scaling, record = solve(logs, tolerance, most_steps - steps, targets)
    scaling.log_column = scaling.log_column + start
    return scaling, Convergence(steps + record.steps, record.error, tolerance)


def solve_weights(
    weights: Floats, tolerance: float, most_steps: int, targets: Targets
) -> tuple[Scaling, Convergence]:
    """`solve` for the weights themselves, which is quicker. They must span no more than exp(-LOG_FLOOR)."""
    return _finished(*_plain_steps(weights, targets, tolerance, most_steps), tolerance, most_steps)


def _finished(scaling: Scaling, steps: int, tolerance: float, most_steps: int) -> tuple[Scaling, Convergence]:
    if scaling.error > tolerance and steps < most_steps:
        for scaling in newton_steps(scaling):  # noqa: B020
            steps += 1
            if scaling.error <= tolerance or steps >= most_steps:
                break
    return scaling, Convergence(steps, scaling.error, tolerance)


def _plain_steps(kernel: Floats, targets: Targets, tolerance: float, most_steps: int) -> tuple[Scaling, int]:
    """Sinkhorn's steps, taken while they promise to finish sooner than Newton's. `kernel` is overwritten.

    Where they slow down near balance, each is lengthened by the rule of Barzilai and Borwein.
    """
    m = len(targets.columns)
    affordable, persistence = 6 + m // 2, 1 if targets.all_ones else _PERSISTENCE // 2
    columns = last_excess = Targets.ones(m).columns
    errors: list[float] = []
    least, stretch = math.inf, 1.0
    while True:
        rows = targets.rows / kernel.dot(columns)
        sums = rows.dot(kernel) * columns
        fullness = sums / targets.columns
        excess = fullness - 1.0
        error, steps = largest(np.abs(excess)), len(errors)
        slow = 0.03 * least < error < 0.1
        if error < least or not steps:
            best, least = (rows, columns, sums), error
        errors.append(least)
        if least <= tolerance or steps >= most_steps:
            break
        # Lengthened steps do not gain every time, so the rate is judged over several.
        window = min(steps, 2 + m // 32)
        judged = steps > (persistence if least > 0.05 else 1)
        if judged and least * (least / errors[-1 - window]) ** (affordable / window) > tolerance:
            break
        if slow and (size := float((change := last_excess - excess).dot(change))):
            stretch = min(max(stretch * float(last_excess.dot(change)) / size, 1.0), 100.0)
            columns = columns / fullness**stretch
        else:
            columns, stretch = columns / fullness, 1.0
        last_excess = excess
        pulse()
    rows, columns, sums = best
    kernel *= rows[:, None]
    kernel *= columns
    return Scaling(Weights(kernel), targets, np.log(rows), np.log(columns), sums, least), steps


def newton_steps(scaling: Scaling) -> Iterator[Scaling]:
    """Ever better scalings, until rounding leaves nothing to gain.

    Far from balance, with weights so uneven that f is nearly piecewise linear, Newton's model is blind.
    There one step jumps to the prices of the heaviest plan, which are near the answer at any scale.
    """
    radius, idle_steps, patience = _FIRST_RADIUS, 0, _PATIENCE if scaling.targets.all_ones else _PERSISTENCE
    last_error, rough = math.inf, False
    while scaling.error > 4e-16 and radius > 1e-12:
        pulse()
        idle_steps += scaling.error > 0.05 or scaling.error > max(0.99 * last_error, 1e-12)
        last_error = scaling.error
        blind = rough or (
            scaling.error > 0.9 and (scaling.column_sums / scaling.targets.columns).min() < 1e-20
        )
        if blind or idle_steps > patience:
            prices = column_prices(-scaling.weights.log_matrix, scaling.targets, headroom=1e5)
            scaling, _ = scaling.moved(-prices)
            radius, idle_steps, patience = _FIRST_RADIUS, 0, patience if blind else 2 * patience
            rough = bool(np.ptp(prices) > 1e13)  # The rounding of such prices takes another jump to mend.
            yield scaling
        elif better := _newton_step(scaling, radius):
            scaling, radius = better, min(2 * radius, 1e3)
            yield scaling
        else:
            radius /= 8


def _newton_step(scaling: Scaling, radius: float) -> Scaling | None:
    """A step that moves no log factor by more than `radius`, or None if f does not fall enough."""
    targets = scaling.targets
    shortfall = targets.columns - scaling.column_sums
    # The Hessian is a graph Laplacian, so a diagonal of at least |shortfall| / radius caps the step.
    least_damping = min(scaling.error, 1.0) / radius + 1e-15
    damping = np.maximum(np.abs(shortfall) / radius, least_damping * targets.columns)
    m = len(shortfall)
    hessian = np.zeros((m, m), order="F")
    hessian.ravel("F")[:: m + 1] = scaling.column_sums + damping
    kernel = scaling.weights.kernel
    factor = kernel if targets.all_ones else kernel / np.sqrt(targets.rows)[:, None]
    block = _PRODUCTS_A_PULSE // hessian.size
    for first in range(0, len(factor), block):
        part = factor[first : first + block].T
        hessian = scipy.linalg.blas.dsyrk(-1.0, part, 1.0, hessian, lower=True, overwrite_c=True)
        pulse()
    _, step, failed = scipy.linalg.lapack.dposv(hessian, shortfall, lower=True, overwrite_a=True)
    if failed:
        return None
    pulse()
    moved, fall = scaling.moved(step)
    promised = float(shortfall.dot(step))
    if promised < 1e-13 * targets.total:  # Too fine for f to show, so the sums decide.
        return moved if moved.error < scaling.error else None
    return moved if fall >= 0.1 * promised else None


def centred(log_row: Floats, log_column: Floats) -> tuple[Floats, Floats]:
    """The same scaling, with the constant that rows and columns share split to bring both nearest to 0."""
    shift = (log_row.sum() - log_column.sum()) / (len(log_row) + len(log_column))
    return log_row - shift, log_column + shift
