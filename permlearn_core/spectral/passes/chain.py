"""A hidden Markov chain as the passes see it, and the product of states with their symbols' operators."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from permlearn_core.arrays import Floats, Ints


class HiddenChain(NamedTuple):
    """`initial` (n,), `emitting` (c, n) and `moves` (1 or c, n, n), for c codes. The end is one of them."""

    initial: Floats
    emitting: Floats
    moves: Floats


def apply_operators(states: Floats, codes: Ints, operators: Floats) -> Floats:
    """(m, n): row i is states[i] @ operators[codes[i]], for `codes` in ascending order.

    A lone operator serves every symbol.
    """
    if len(operators) == 1:
        return np.asarray(states @ operators[0])
    if codes[0] == codes[-1]:
        return np.asarray(states @ operators[codes[0]])
    if len(codes) * operators[0].size < 3_000 * min(len(codes), len(operators)):
        return np.asarray(states[:, None] @ operators.take(codes, 0))[:, 0]
    moved = np.empty_like(states)
    bounds = codes.searchsorted(np.arange(len(operators) + 1)).tolist()
    for code, (first, last) in enumerate(pairwise(bounds)):
        if first < last:
            np.dot(states[first:last], operators[code], out=moved[first:last])
    return moved
