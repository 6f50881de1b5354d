"""Balancing one step at a time, to be watched."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import cycle, islice
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.permutations.balancing.scaling import Scaling, newton_steps
from permlearn_core.permutations.balancing.support import largest_matching, refuse_empty_lines
from permlearn_core.permutations.matrices import imbalance, log_weights

Fractions: TypeAlias = tuple[tuple[Fraction, ...], ...]
StepKind: TypeAlias = Literal["start", "rows", "columns", "newton"]

_MOST_EXACT_ITEMS = 6
_MOST_DENOMINATOR = 10**12


@dataclass(frozen=True, eq=False)
class BalancingStep:
    """The matrix after a step, whose `kind` is "start", "rows", "columns" or "newton".

    The step added `log_row` (n,) and `log_column` (n,) to the log weights. `fractions` is the matrix
    exactly, while it is small, the steps are plain and its denominators are short enough to read.
    """

    kind: StepKind
    log_matrix: Floats
    log_row: Floats
    log_column: Floats
    fractions: Fractions | None = None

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
        """The largest distance of a row or column sum from 1."""
        with np.errstate(over="ignore"):
            return imbalance(self.matrix)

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
) -> Iterator[BalancingStep]:
    """The start, then up to `most_steps` steps, ending early once the error is within `tolerance`.

    "plain" normalises rows and columns in turn, as the paper does. "newton" normalises the rows and then
    takes the steps that `balance` takes when plain ones stall. Nothing is set to zero beforehand, so entries
    that must vanish are seen to fade. With no perfect matching, plain steps swing for ever and Newton's have
    no minimum to go to, so they end after the rows. Only a row or column of zeros is refused.

    >>> steps = list(balancing_steps([[1 / 2, 1 / 2], [1 / 2, 1]], most_steps=3))
    >>> [(step.kind, str(step.fractions[0][0])) for step in steps]
    [('start', '1/2'), ('rows', '1/2'), ('columns', '3/5'), ('rows', '7/12')]
    """
    logs = log_weights(matrix, log)
    refuse_empty_lines(logs > -np.inf)
    plain = one_of(method, "method", ("plain", "newton")) == "plain"
    nothing = np.zeros(len(logs))
    start = BalancingStep("start", logs, nothing, nothing, None if log else _as_fractions(matrix))
    steps = islice(_plain(start) if plain else _newton(start), whole_number(most_steps, "most_steps") + 1)
    return _until_within(steps, number(tolerance, "tolerance"))


def _until_within(steps: Iterator[BalancingStep], tolerance: float) -> Iterator[BalancingStep]:
    for step in steps:
        yield step
        if step.error <= tolerance:
            return


def _plain(step: BalancingStep) -> Iterator[BalancingStep]:
    nothing = np.zeros(len(step.log_matrix))
    for rows in cycle((True, False)):
        yield step
        logs, exact = step.log_matrix, step.fractions
        if rows:
            factor = -logsumexp(logs, axis=1)
            step = BalancingStep("rows", logs + factor[:, None], factor, nothing, _rows_normalised(exact))
        else:
            factor = -logsumexp(logs, axis=0)
            exact = _transposed(_rows_normalised(_transposed(exact)))
            step = BalancingStep("columns", logs + factor, nothing, factor, exact)


def _newton(start: BalancingStep) -> Iterator[BalancingStep]:
    yield start
    last = Scaling.of(start.log_matrix)
    yield BalancingStep(
        "rows", last.log_matrix, last.log_row, last.log_column, _rows_normalised(start.fractions)
    )
    if largest_matching(start.log_matrix > -np.inf).min() < 0:
        return
    for scaling in newton_steps(last):
        log_row, log_column = scaling.log_row - last.log_row, scaling.log_column - last.log_column
        yield BalancingStep("newton", scaling.log_matrix, log_row, log_column)
        last = scaling


def _as_fractions(matrix: ArrayLike) -> Fractions | None:
    """Each entry as the short fraction that rounds to it, if all have one."""
    values = np.asarray(matrix, dtype=np.float64)
    if len(values) > _MOST_EXACT_ITEMS or values.max() > _MOST_DENOMINATOR:
        return None
    exact = tuple(tuple(Fraction(value).limit_denominator(10**6) for value in row) for row in values.tolist())
    return exact if np.array_equal(np.array(exact, dtype=np.float64), values) else None


def _rows_normalised(exact: Fractions | None) -> Fractions | None:
    if exact is None:
        return None
    scaled = tuple(tuple(entry / sum(row) for entry in row) for row in exact)
    return scaled if all(entry.denominator <= _MOST_DENOMINATOR for row in scaled for entry in row) else None


def _transposed(exact: Fractions | None) -> Fractions | None:
    return None if exact is None else tuple(zip(*exact, strict=True))
