"""Anderson mixing, which speeds up a fixed-point iteration."""

import numpy as np

from permlearn_core.arrays import Floats

_MEMORY = 6


class Anderson:
    """Extrapolates from the last few steps. Plain ADMM crawls when H has tiny singular values."""

    def __init__(self, size: int) -> None:
        self._points, self._moves = np.empty((2, _MEMORY, size))
        self._gram = np.empty((_MEMORY, _MEMORY))
        self._count, self._last_size = 0, np.inf

    def step(self, point: Floats, move: Floats) -> Floats:
        """The mixture of recent points + moves whose moves most nearly cancel."""
        size = float(np.vdot(move, move))
        if self._count > 1 and not size <= self._last_size:
            # A plain step never lengthens the move, so take the one that this mixture replaced.
            plain: Floats = self._points[(self._count - 1) % _MEMORY].reshape(point.shape).copy()
            self._count = 0
            return plain
        self._last_size = size
        slot, kept = self._count % _MEMORY, min(self._count + 1, _MEMORY)
        self._count += 1
        self._points[slot], self._moves[slot] = (point + move).ravel(), move.ravel()
        self._gram[slot, :kept] = self._gram[:kept, slot] = self._moves[:kept] @ self._moves[slot]
        gram = self._gram[:kept, :kept] / (size or 1.0)
        weights = np.linalg.solve(gram + 1e-10 * np.diag(gram.diagonal() + 1), np.ones(kept))
        return np.asarray(weights / weights.sum() @ self._points[:kept]).reshape(point.shape)
