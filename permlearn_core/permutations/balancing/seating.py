"""From weights to each item's chance of each place, where the seats need not be as many as the items."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.balanced import balance
from permlearn_core.permutations.matrices import non_negative
from permlearn_core.permutations.names import Axes, ByName, data_frame
from permlearn_core.permutations.shapes import LEFT_OUT, Shape, whole_capacities
from permlearn_core.progress import Report

if TYPE_CHECKING:
    import pandas as pd


def balance_to_seats(matrix: ArrayLike, capacities: ByName, progress: Report | None = None) -> "pd.DataFrame":
    """(n, m): chances that `decompose` and `sample` take with the same `capacities`. A weight of 0 stays 0.

    Spare seats are balanced as one more row of equal weights, so the places with most weight fill first.
    Items beyond the seats go to one more such column, so those with most weight get in most often.

    >>> balance_to_seats([[3, 1], [3, 1]], capacities=2).round(3).to_numpy().tolist()
    [[0.634, 0.366], [0.634, 0.366]]
    """
    weights = non_negative(matrix)
    axes, (n, m) = Axes.of(matrix, weights.shape), weights.shape
    seats = whole_capacities(capacities, axes, least=0)
    items, places, spare = list(axes.items), list(axes.places), int(seats.sum()) - n
    if seats.all() and len(set(map(str, items))) == n and len(set(map(str, places))) == m:
        Shape(items, places, seats, weights == 0)  # It refuses in terms of items and seats.
    rows, columns = [1] * n, seats.tolist()
    if spare > 0:
        items, rows = [*items, "the empty seats"], [*rows, spare]
    elif spare < 0:
        places, columns = [*places, LEFT_OUT], [*columns, -spare]
    filled = np.pad(weights, ((0, len(items) - n), (0, len(places) - m)), constant_values=weights.max())
    balanced = balance(data_frame(filled, items, places), rows=rows, columns=columns, progress=progress)
    if not balanced.convergence.converged:
        raise InputError(f"Balancing to these capacities {balanced.convergence}.")
    return axes.frame(balanced.matrix[:n, :m])
