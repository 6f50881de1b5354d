"""Samples, models and results are cached and shared between threads, so their arrays are read-only."""

import numpy as np
from numpy.typing import NDArray


def freeze(*arrays: NDArray[np.generic]) -> None:
    for array in arrays:
        array.flags.writeable = False
