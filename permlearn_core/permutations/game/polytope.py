"""A flat picture of the doubly stochastic 3x3 matrices."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array
from permlearn_core.errors import InputError
from permlearn_core.permutations.game.runs import Run
from permlearn_core.permutations.matrices import permutation_matrix
from permlearn_core.permutations.names import data_frame
from permlearn_core.progress import Report, reported

if TYPE_CHECKING:
    import pandas as pd

# Neighbours differ by a swap of adjacent positions.
_ROUND_THE_HEXAGON = ((0, 1, 2), (0, 2, 1), (1, 2, 0), (2, 1, 0), (2, 0, 1), (1, 0, 2))
_PLANE = np.array([[-1, 2, -1], [-np.sqrt(3), 0, np.sqrt(3)]]).T / (2 * np.sqrt(3))


@dataclass(frozen=True, eq=False, repr=False)
class PolytopePath:
    """The six `permutations` (6, 3) at `corners` (6, 2), round the hexagon, and a `path` (T + 1, 2)."""

    permutations: Ints
    corners: Floats
    path: Floats
    run: Run

    def __repr__(self) -> str:
        return f"<PolytopePath: {len(self.path) - 1:,} trials>"

    def to_frame(self) -> "pd.DataFrame":
        """The point after each number of trials."""
        return data_frame(self.path, range(len(self.path)), ["x", "y"]).rename_axis("trials")


def polytope_point(matrix: ArrayLike) -> Floats:
    """(2,): the items' expected positions under a 3x3 matrix, in the plane where they sum to a constant.

    The polytope has four dimensions and this is its shadow, a regular hexagon of radius 1 with the uniform
    matrix at the centre. A mixture of permutations lands on the same mixture of corners.

    >>> polytope_point(np.eye(3)).round(9).tolist()
    [0.0, 1.0]
    """
    weights = finite_array(matrix, "The matrix", 2)
    if weights.shape != (3, 3):
        raise InputError(f"The polytope is drawn for n = 3 only, but the matrix's shape is {weights.shape}.")
    point: Floats = weights @ np.arange(3) @ _PLANE
    return point


def polytope_path(run: Run, progress: Report | None = None) -> PolytopePath:
    """The `polytope_point` of W before each trial of a run with n = 3, and at its end."""
    trials = reported(run.trials(), len(run), progress)
    path = [polytope_point(run.weights(0)), *(polytope_point(trial.after) for trial in trials)]
    corners = [polytope_point(permutation_matrix(corner)) for corner in _ROUND_THE_HEXAGON]
    return PolytopePath(np.array(_ROUND_THE_HEXAGON), np.array(corners), np.array(path), run)
