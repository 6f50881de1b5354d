"""Capacities for drawing and peeling: a place of k seats is k equal columns, and an empty seat is an item."""

import numpy as np

from permlearn_core.arrays import Floats, Ints

# A sum this far over a whole number of seats is rounding, and needs no further seat.
_OVERFLOW = 1e-7


def fill_empty_seats(matrix: Floats, capacities: Ints, scale: float = 1.0) -> tuple[Floats, Ints]:
    """`matrix` (n, m) with a row added for each empty seat, and the seats (m,) that it then fills exactly.

    Seats that are always empty are dropped. The added rows take the room that is left in turn, like a
    staircase, so they have few entries and add few terms.
    """
    n = len(matrix)
    if capacities.sum() == n:
        return matrix, capacities
    used = matrix.sum(axis=0) / scale
    seats = np.minimum(capacities, np.ceil(used - _OVERFLOW).astype(np.intp))
    if (empty := int(seats.sum()) - n) <= 0:
        return matrix, seats
    edges = np.append(0.0, np.maximum(scale * seats - matrix.sum(axis=0), 0.0).cumsum())
    steps = np.arange(empty + 1) * (edges[-1] / empty)
    overlaps = np.minimum(edges[1:], steps[1:, None]) - np.maximum(edges[:-1], steps[:-1, None])
    return np.vstack([matrix, np.where(overlaps > 1e-14 * edges[-1], overlaps, 0.0)]), seats


def place_of_seat(seats: Ints) -> Ints:
    return np.repeat(np.arange(len(seats)), seats)
