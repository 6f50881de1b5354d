"""The forward and backward passes of a hidden Markov chain, over stretches."""

import math
from functools import reduce

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.spectral.passes.chain import HiddenChain, apply_operators
from permlearn_core.spectral.passes.stretches import LONG, Stretches, relay

_STRETCH = 36
_STRETCHES_A_BLOCK = 8
_RUNS = (8, 6, 4, 3, 2, 1)
_MOST_TABLE_CELLS = 1_200_000
_FEW_STATES = 9
_SLOW_TO_FORGET = 0.99
_UNDERFLOWING = 1e-150
# With no move quite impossible, the two passes cannot each rule out every state that the other allows.
LEAST_MOVE = 1e-90


def log_likelihoods(chain: HiddenChain, codes: Ints, lengths: Ints) -> Floats:
    """(m,): one for each sequence."""
    return _Pass(chain, codes, lengths).run()


def states_before(chain: HiddenChain, codes: Ints, stretches: Stretches) -> Floats:
    """(stretches, n): the filter's state where each begins, if their size is a multiple of 36."""
    forward = _Pass(chain, codes, np.bincount(stretches.owners, stretches.lengths).astype(np.intp))
    forward.run(fill=True)
    return forward.starts[forward.stretches.begins.searchsorted(stretches.begins)]


def both_ways(chain: HiddenChain, codes: Ints, lengths: Ints) -> tuple[Floats, Floats, Floats]:
    """(positions, n) twice, and the log-likelihoods.

    The first is the distribution of the state that emits each code, given the codes before it. The second is
    for each state, up to a factor, the probability of that code and of all those after it.
    """
    initial, emitting, moves = (np.maximum(array, LEAST_MOVE) for array in chain)
    before, onward = np.empty((2, len(codes), len(initial)))
    totals = _Pass(HiddenChain(initial, emitting, moves), codes, lengths, before).run(fill=True)
    from_the_end = HiddenChain(np.full(len(initial), 1 / len(initial)), emitting, moves)
    _Pass(from_the_end, codes[::-1].copy(), lengths[::-1], onward[::-1], backward=True).run(fill=True)
    return before, onward, totals


def posteriors(chain: HiddenChain, codes: Ints, lengths: Ints) -> Floats:
    """(positions, n): the distribution of the state that emits each code, given its whole sequence."""
    joint, onward, _ = both_ways(chain, codes, lengths)
    joint *= onward
    return np.asarray(joint / (joint @ np.ones(len(chain.initial)))[:, None])


class _Pass:
    """One direction. States lie in columns, since NumPy is slow along short rows."""

    def __init__(
        self,
        chain: HiddenChain,
        codes: Ints,
        lengths: Ints,
        kept: Floats | None = None,
        backward: bool = False,
    ) -> None:
        self._chain, self._codes, self._lengths = chain, codes, lengths
        self._kept, self._backward = kept, backward
        self._emissions = chain.emitting.T.copy()
        self._moves = chain.moves.mT.copy() if backward else chain.moves
        self.stretches = Stretches.of(lengths, _STRETCH)
        self.starts = np.where(self.stretches.places[:, None] == 0, chain.initial, 1 / len(chain.initial))
        self._logs = np.zeros(len(self.stretches))

    def run(self, fill: bool = False) -> Floats:
        """The log-likelihoods. With `fill`, `starts` and the states kept are complete too."""
        stretches, (initial, emitting, moves) = self.stretches, self._chain
        multiplies = emitting.size * len(initial) <= _MOST_TABLE_CELLS
        hopeless = multiplies and self._lengths.max(initial=0) > LONG and _remembers(moves)
        if hopeless or not relay(stretches, self.starts, self._through, _same, finish=not multiplies):
            blocks = stretches.restarted(_STRETCHES_A_BLOCK)
            self.starts[blocks.places == 0], totals = self._by_products()
            if not fill:
                return totals
            relay(blocks, self.starts, self._through, _same, guessing=False)
        return np.bincount(stretches.owners, self._logs, len(self._lengths)).astype(float)

    def _through(self, chosen: Ints, starts: Floats) -> Floats:
        ends, logs = starts.T.copy(), np.zeros(len(chosen))
        states = ends
        for positions in self.stretches.columns(chosen):
            codes, states = self._codes.take(positions), states[:, : len(positions)]
            if self._backward:
                states = self._moved(states, codes)
            elif self._kept is not None:
                self._kept[positions] = states.T
            states = states * self._emissions.take(codes, 1)
            states /= (totals := states.sum(axis=0))
            logs[: len(totals)] += np.log(totals)
            if not self._backward:
                states = self._moved(states, codes)
            elif self._kept is not None:
                self._kept[positions] = states.T
        # Only a sequence's last stretch can be shorter than the first here, and nothing starts from its end.
        ends[:, : states.shape[1]], self._logs[chosen] = states, logs
        return ends.T

    def _moved(self, states: Floats, codes: Ints) -> Floats:
        if len(self._moves) == 1:
            return np.asarray(self._moves[0].T @ states)
        order, moved = np.argsort(codes), np.empty_like(states)
        moved.T[order] = apply_operators(states.T[order], codes[order], self._moves)
        return moved

    def _by_products(self) -> tuple[Floats, Floats]:
        """The start of each block of stretches, and the log-likelihoods, for a chain that does not forget.

        The blocks are taken in turn, but a table of products lets each step read a run of several codes.
        """
        initial, emitting, moves = self._chain
        size, peaks = _STRETCH * _STRETCHES_A_BLOCK, emitting.max(axis=1)
        operators = (emitting / peaks[:, None])[:, :, None] * moves
        blocks = Stretches.of(self._lengths, size)
        table, runs = _tabulated(operators.mT if self._backward else operators, self._codes, blocks, size)
        whole = None
        if len(initial) <= _FEW_STATES:  # Then a product of matrices costs less than a step in Python.
            whole = reduce(np.matmul, (table.take(column, 0) for column in runs.T))
        state, starts, logs, products = initial, [], [], list(table)
        for block, place in enumerate(blocks.places.tolist()):
            starts.append(state if place else initial)
            state, log = _multiplied(
                starts[-1], products, runs[block], None if whole is None else whole[block]
            )
            logs.append(log)
        scales = np.add.reduceat(np.log(peaks).take(self._codes), blocks.begins)
        return np.array(starts), np.bincount(blocks.owners, scales + logs, len(self._lengths)).astype(float)


def _same(first: Floats, second: Floats) -> Bools:
    """State by state in proportion: a state that is unlikely now may explain what comes next."""
    return np.asarray((np.abs(first - second) <= 1e-12 * second).all(axis=1))


def _remembers(moves: Floats) -> bool:
    """Whether the chain is so sticky, periodic or divided that a relay is not worth trying."""
    sizes = np.sort(np.abs(np.linalg.eigvals(moves.mean(axis=0))))
    return len(sizes) > 1 and bool(sizes[-2] > _SLOW_TO_FORGET)


def _tabulated(operators: Floats, codes: Ints, blocks: Stretches, size: int) -> tuple[Floats, Ints]:
    """The product for every run of a few codes, and (blocks, runs) the runs that make up each block."""
    operators = np.concatenate([operators, np.eye(operators.shape[1])[None]])  # The identity pads a block.
    most = min(_MOST_TABLE_CELLS // operators[0].size, len(codes) // 40)
    length = next(length for length in _RUNS if len(operators) ** length <= most or length == 1)
    table = operators
    for _ in range(length - 1):
        table = (table[:, None] @ operators).reshape(-1, *operators.shape[1:])
    padded = np.full((len(blocks), size), len(operators) - 1)
    padded[np.arange(size) < blocks.lengths[:, None]] = codes
    runs = reduce(
        lambda run, code: run * len(operators) + code, (padded[:, place::length] for place in range(length))
    )
    return table, runs


def _multiplied(
    state: Floats, products: list[Floats], runs: Ints, whole: Floats | None
) -> tuple[Floats, float]:
    """The state after the runs, scaled to sum to 1, and the log of its sum. `whole` is their product."""
    factors = map(products.__getitem__, runs.tolist()) if whole is None else [whole]
    moved: Floats = reduce(np.ndarray.dot, factors, state)
    if (total := sum(moved.tolist())) > _UNDERFLOWING or len(runs) == 1:
        return moved / total, math.log(total)
    state, first = _multiplied(state, products, runs[: len(runs) // 2], None)
    state, second = _multiplied(state, products, runs[len(runs) // 2 :], None)
    return state, first + second
