"""A hidden Markov chain as the passes see it, and the product of states with their symbols' operators."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from permlearn_core.arrays import Floats, Ints

_SLOW_TO_FORGET = 0.04


class HiddenChain(NamedTuple):
    """`initial` (n,), `emitting` (c, n) and `moves` (1 or c, n, n), for c codes.

    The last two codes are the end and an event that was not observed.
    """

    initial: Floats
    emitting: Floats
    moves: Floats

    def logs(self) -> tuple[Floats, Floats, Floats]:
        """For comparing paths: each code's emissions are relative to the greatest of them."""
        with np.errstate(divide="ignore"):
            emitting = self.emitting / self.emitting.max(axis=1, keepdims=True)
            return np.log(self.initial), np.log(emitting), np.log(self.moves)

    def remembers(self) -> bool:
        """A guess that laps are not worth trying: the chain is periodic or divided, or it mixes slowly and
        its symbols do little to tell its states apart.
        """
        mixing = 1 - np.sort(np.append(0, np.abs(np.linalg.eigvals(self.moves.mean(axis=0)))))[-2]
        roots = np.sqrt(self.emitting / self.emitting.sum(axis=0))
        alike = np.triu(roots.T @ roots, 1).max()
        return bool(mixing < 1e-9 or mixing + 8 * (1 - alike) < _SLOW_TO_FORGET)


def apply_operators(states: Floats, codes: Ints, operators: Floats, out: Floats | None = None) -> Floats:
    """(m, n): row i is states[i] @ operators[codes[i]], for `codes` in ascending order.

    A lone operator serves every symbol. `out`, which must be contiguous, takes the result.
    """
    moved = np.empty(states.shape, states.dtype) if out is None else out
    if len(operators) == 1:
        states.dot(operators[0], moved)
    elif codes[0] == codes[-1]:
        states.dot(operators[codes[0]], moved)
    elif len(codes) * operators[0].size < 3_000 * min(len(codes), len(operators)):
        np.matmul(states[:, None], operators.take(codes, 0), moved[:, None])
    else:
        bounds = codes.searchsorted(np.arange(len(operators) + 1)).tolist()
        for code, (first, last) in enumerate(pairwise(bounds)):
            if first < last:
                states[first:last].dot(operators[code], moved[first:last])
    return moved
