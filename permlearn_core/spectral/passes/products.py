"""A table with the product of the operators for every run of a few codes, to read a lane quickly in turn."""

import math
from functools import reduce

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.lanes import Lanes

_RUNS = (8, 6, 4, 3, 2, 1)
_MOST_CELLS = 1_000_000
_LEAST_USES = 20
_RUNS_AT_ONCE = 40
_UNDERFLOWING = 1e-150


class LaneProducts:
    """With `backward`, a lane is read from its end, by the transposed operators."""

    def __init__(self, chain: HiddenChain, text: Ints, lanes: Lanes, backward: bool) -> None:
        counts, n = np.bincount(text), len(chain.initial)
        used = np.flatnonzero(counts)
        peaks = chain.emitting[used].max(axis=1)
        moves = chain.moves[used] if len(chain.moves) > 1 else chain.moves
        operators = (chain.emitting[used] / peaks[:, None])[:, :, None] * moves
        operators = np.concatenate([operators, np.eye(n)[None]])  # The identity pads a short lane.
        most = min(_MOST_CELLS // n**2, len(text) // _LEAST_USES)
        length = next(length for length in _RUNS if len(operators) ** length <= most or length == 1)
        table = operators
        for _ in range(length - 1):
            table = (table[:, None] @ operators).reshape(-1, n, n)
        self._table = list(table.mT if backward else table)

        in_order, codes = np.argsort(lanes.begins), ((counts > 0).cumsum() - 1).take(text)
        self._rows = np.argsort(in_order)
        padded = np.full((len(lanes), lanes.size), len(used))
        padded[np.arange(lanes.size) < lanes.lengths[in_order, None]] = codes
        runs = reduce(
            lambda run, code: run * len(operators) + code, (padded[:, i::length] for i in range(length))
        )
        self._runs: Ints = runs[:, ::-1] if backward else runs
        self._scales = np.add.reduceat(np.log(peaks).take(codes), lanes.begins[in_order])

    def across(self, lane: int, state: Floats) -> tuple[Floats, float]:
        """The state after the lane, scaled to sum to 1, and the log of its sum."""
        row = self._rows[lane]
        runs, total = self._runs[row].tolist(), self._scales[row]
        for first in range(0, len(runs), _RUNS_AT_ONCE):
            state, log = self._through(state, runs[first : first + _RUNS_AT_ONCE])
            total += log
        return state, total

    def _through(self, state: Floats, runs: list[int]) -> tuple[Floats, float]:
        moved: Floats = reduce(np.ndarray.dot, map(self._table.__getitem__, runs), state)
        if (total := sum(moved.tolist())) > _UNDERFLOWING or len(runs) == 1:
            return moved / total, math.log(total)
        state, first = self._through(state, runs[: len(runs) // 2])
        state, second = self._through(state, runs[len(runs) // 2 :])
        return state, first + second
