"""Balancing one step at a time, to be watched."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice
from typing import Literal, TypeAlias

import numpy as np
import scipy
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.scaling import Scaling, newton_steps
from permlearn_core.permutations.balancing.support import refuse_empty_lines, vanishing_entries
from permlearn_core.permutations.balancing.targets import Targets, requested_targets
from permlearn_core.permutations.matrices import log_weights
from permlearn_core.permutations.names import Axes, ByName

Fractions: TypeAlias = tuple[tuple[Fraction, ...], ...]
StepKind: TypeAlias = Literal["start", "rows", "columns", "newton"]

_MOST_EXACT_ITEMS = 6
_MOST_DENOMINATOR = 10**12


@dataclass(frozen=True, eq=False, repr=False)
class BalancingStep:
    """The matrix after a step, whose `kind` is "start", "rows", "columns" or "newton".

    The step added `log_row` (n,) and `log_column` (m,) to the log weights. `fractions` is the matrix
    exactly, while it is small, the steps are plain and its denominators are short enough to read.
    """

    kind: StepKind
    log_matrix: Floats
    log_row: Floats
    log_column: Floats
    targets: Targets
    fractions: Fractions | None = None

    def __repr__(self) -> str:
        return f"<BalancingStep: {self.kind}, error {self.error:.2g}>"

    @property
    def matrix(self) -> Floats:
        with np.errstate(over="ignore"):
            return np.exp(self.log_matrix)

    @property
    def row_sums(self) -> Floats:
        return self._sums(axis=1)

    @property
    def column_sums(self) -> Floats:
        return self._sums(axis=0)

    @property
    def error(self) -> float:
        """The largest distance of a row or column sum from its target, as a share of the target."""
        with np.errstate(over="ignore"):
            return self.targets.error(self.matrix)

    def _sums(self, axis: int) -> Floats:
        with np.errstate(over="ignore"):
            sums: Floats = self.matrix.sum(axis=axis)
        return sums


def balancing_steps(
    matrix: ArrayLike,
    method: str = "plain",
    log: bool = False,
    tolerance: float = 1e-9,
    most_steps: int = 200,
    *,
    rows: ByName | None = None,
    columns: ByName | None = None,
) -> Iterator[BalancingStep]:
    """The start, then up to `most_steps` steps, ending early once the error is within `tolerance`.

    "plain" normalises rows and columns in turn, as the paper does. "newton" normalises the rows and then
    takes the steps that `balance` takes when plain ones stall. Nothing is set to zero beforehand, so entries
    that must vanish are seen to fade. If the sums cannot be met, plain steps swing for ever and Newton's
    have no minimum to go to, so they end after the rows. Only a row or column of zeros is refused. `rows` and
    `columns` are as for `balance`, and must be above 0.

    >>> steps = list(balancing_steps([[1 / 2, 1 / 2], [1 / 2, 1]], most_steps=3))
    >>> [(step.kind, str(step.fractions[0][0])) for step in steps]
    [('start', '1/2'), ('rows', '1/2'), ('columns', '3/5'), ('rows', '7/12')]
    """
    logs = log_weights(matrix, log)
    axes = Axes.of(matrix, logs.shape)
    targets = requested_targets(axes, rows, columns)
    if not (targets.rows.all() and targets.columns.all()):
        raise InputError("No step scales a line to a sum of 0. Leave that row or column out.")
    refuse_empty_lines(logs > -np.inf, targets, axes)
    plain = one_of(method, "method", ("plain", "newton")) == "plain"
    exact = None if log else _as_fractions(matrix)
    start = BalancingStep("start", logs, 0 * targets.rows, 0 * targets.columns, targets, exact)
    steps = islice(_plain(start) if plain else _newton(start), whole_number(most_steps, "most_steps") + 1)
    return _until_within(steps, number(tolerance, "tolerance"))


def _until_within(steps: Iterator[BalancingStep], tolerance: float) -> Iterator[BalancingStep]:
    for step in steps:
        yield step
        if step.error <= tolerance:
            return


def _plain(step: BalancingStep) -> Iterator[BalancingStep]:
    targets = step.targets
    for rows in cycle((True, False)):
        yield step
        logs, exact = step.log_matrix, step.fractions
        if rows:
            factor = np.log(targets.rows) - scipy.special.logsumexp(logs, axis=1)
            exact = _rows_scaled(exact, targets.rows)
            step = BalancingStep("rows", logs + factor[:, None], factor, 0 * targets.columns, targets, exact)
        else:
            factor = np.log(targets.columns) - scipy.special.logsumexp(logs, axis=0)
            exact = _transposed(_rows_scaled(_transposed(exact), targets.columns))
            step = BalancingStep("columns", logs + factor, 0 * targets.rows, factor, targets, exact)


def _newton(start: BalancingStep) -> Iterator[BalancingStep]:
    yield start
    logs, targets = start.log_matrix, start.targets
    last, exact = Scaling.of(logs, targets), _rows_scaled(start.fractions, targets.rows)
    yield BalancingStep("rows", last.weights.log_matrix, last.log_row, last.log_column, targets, exact)
    try:
        vanishing_entries(logs > -np.inf, targets, Axes(logs.shape))
    except InputError:
        return
    for scaling in newton_steps(last):
        log_row, log_column = scaling.log_row - last.log_row, scaling.log_column - last.log_column
        yield BalancingStep("newton", scaling.weights.log_matrix, log_row, log_column, targets)
        last = scaling


def _as_fractions(matrix: ArrayLike) -> Fractions | None:
    """Each entry as the short fraction that rounds to it, if all have one."""
    values = np.asarray(matrix, dtype=np.float64)
    if max(values.shape) > _MOST_EXACT_ITEMS or values.max() > _MOST_DENOMINATOR:
        return None
    exact = tuple(tuple(Fraction(value).limit_denominator(10**6) for value in row) for row in values.tolist())
    return exact if np.array_equal(np.array(exact, dtype=np.float64), values) else None


def _rows_scaled(exact: Fractions | None, sums: Floats) -> Fractions | None:
    if exact is None or (wanted := _as_fractions([sums])) is None:
        return None
    factors = (target / sum(row) for row, target in zip(exact, wanted[0], strict=True))
    scaled = tuple(tuple(entry * factor for entry in row) for row, factor in zip(exact, factors, strict=True))
    return scaled if all(entry.denominator <= _MOST_DENOMINATOR for row in scaled for entry in row) else None


def _transposed(exact: Fractions | None) -> Fractions | None:
    return None if exact is None else tuple(zip(*exact, strict=True))
