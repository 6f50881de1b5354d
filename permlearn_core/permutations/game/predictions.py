"""The game's check that a learner predicts what it says it does."""

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, first_cell
from permlearn_core.errors import InputError, Positions
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.learners.base import Learner
from permlearn_core.permutations.matrices import sized
from permlearn_core.permutations.shapes import Shape

# The loosest tolerance that a learner's balancing may have.
_SLACK = 1e-3
_DUST = 1e-9


def checked_prediction(learner: Learner, shape: Shape, t: int) -> Floats:
    """(n, m): the learner's expected matrix for trial `t`, if a lottery of its kind can have it."""
    predicted = learner.predict()
    try:
        expected = sized(predicted, shape.size, "it")
        if not (shape.is_square and _plainly_doubly_stochastic(expected)):
            _look_closely(expected, learner, shape)
    except InputError as error:
        kind = learner.comparator if shape.is_square else "assignment"
        opening = f", {type(learner).__name__}'s prediction is not a mixture of {kind}s: "
        raise InputError("In ", Positions("trial", [t]), opening, *error.args) from None
    return expected


def _plainly_doubly_stochastic(expected: Floats) -> bool:
    """This runs in every trial, so it takes as few calls as it can."""
    ones = Targets.ones(len(expected)).rows
    if not expected.min() >= 0:
        return False
    rows, columns = expected.dot(ones) - ones, ones.dot(expected) - ones
    return bool(rows.dot(rows) + columns.dot(columns) <= _SLACK**2)


def _look_closely(expected: Floats, learner: Learner, shape: Shape) -> None:
    finite_array(expected, "it", 2)
    if (negative := expected < -_DUST).any():
        raise InputError("it has a negative entry at ", first_cell(negative), ".")
    if shape.forbidden is not None and (barred := shape.forbidden & (expected > _DUST)).any():
        raise InputError("it has weight on the forbidden pair at ", first_cell(barred), ".")
    # A solver that fell short, and says so, is reported by the run and not refused.
    slack = 1.001 * _SLACK + (0.0 if learner.convergence.converged else min(learner.convergence.error, 1 / 3))
    rows, columns = expected.sum(axis=1), expected.sum(axis=0)
    row = int(np.abs(rows - 1).argmax())
    if abs(rows[row] - 1) > slack:
        raise InputError(Positions("row", [row]), f" sums to {rows[row]:.6g}, not 1.")
    excess = columns / shape.capacities - 1
    column = int(excess.argmax())
    if learner.comparator == "permutation" and excess[column] > slack:
        seats = shape.capacities[column]
        raise InputError(Positions("column", [column]), f" sums to {columns[column]:.6g}, more than {seats}.")
