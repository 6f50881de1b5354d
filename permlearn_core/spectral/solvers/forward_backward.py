"""The expectation step of Baum-Welch, for all the prefixes of one length at a time."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.spectral.passes.chain import HiddenChain, apply_operators
from permlearn_core.spectral.passes.filtering import LEAST_MOVE, Filter
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.passes.prefix_tree import PrefixTree

_MOST_DENSE_CELLS = 4_000
"""Up to this size, a sparse product spends longer on its checks than a dense one on its zeros."""


class Counts(NamedTuple):
    """How often each parameter of a `HiddenStateModel` is expected to be used, in its own shape."""

    initial: Floats
    emissions: Floats
    transitions: Floats


class _Level(NamedTuple):
    """`gather` sums the nodes' rows into the level `above`; it is None if no sequences part there.

    `cuts` weighs the sequences that break off at each node, if any do.
    """

    nodes: slice
    above: slice
    parents: Ints
    codes: Ints
    gather: sparse.csr_array | Floats | None
    cuts: Floats | None


class ForwardBackward:
    """One batch of sequences, none of them `LONG`, laid out once for any number of passes.

    Sequences with a common prefix share its forward vector, and their backward vectors add up, so each node
    of the prefix tree is visited once in each direction. With `single`, the passes use 32-bit floats.
    """

    def __init__(self, tree: PrefixTree, symbols: int, single: bool = False) -> None:
        self.tree, self.symbols = tree, symbols
        self._dtype: np.dtype[Any] = np.dtype(np.float32 if single else np.float64)
        # Products of three parameters must stay clear of the subnormal numbers, which are very slow.
        self._least = 1e-10 if single else LEAST_MOVE
        self._levels = []
        spans = [slice(first, last) for first, last in pairwise(tree.levels.tolist())]
        leaves = np.bincount(tree.leaves, minlength=len(tree))
        branching = np.bincount(tree.parents[1:], minlength=len(tree)) + (leaves > 0) > 1
        cuts = tree.visits - np.bincount(tree.parents[1:], tree.visits[1:], len(tree)) - tree.stops
        cuts = np.where(cuts > 1e-9 * tree.visits, cuts, 0).astype(self._dtype)
        for above, nodes in pairwise(spans):
            parents = tree.parents[nodes]
            gather: sparse.csr_array | Floats | None = None
            if branching[above].any():
                gather = _summing(parents - above.start, above.stop - above.start, self._dtype)
                gather = gather.toarray() if np.prod(gather.shape) <= _MOST_DENSE_CELLS else gather
            own = cuts[nodes, None] if cuts[nodes].any() else None
            self._levels.append(_Level(nodes, above, parents, tree.codes[nodes], gather, own))
        self._by_symbol = _summing(tree.codes[1:], symbols, self._dtype)
        self._stopped = np.flatnonzero(tree.stops)

    def counts(self, model: HiddenStateModel) -> tuple[Counts, float]:
        """The expected counts under `model`, and the log-likelihood."""
        initial, emitting, moves = chain = self._floored(model)
        # Fresh memory costs as much as the arithmetic, so it is asked for once, and spent rows are reused.
        emitted, forward, backward = np.empty((3, len(self.tree), model.states), self._dtype)
        ends, log_likelihood = self._forward(chain, emitted, forward)
        # A node's row first sums the chances of its next state over all that follows. Divided by the forward
        # vector, that is the backward one.
        backward.fill(0)
        occupancy, stopped = forward, self._stopped
        stopping = np.outer(self.tree.stops[stopped] / ends, emitting[-1]) * forward[stopped]
        backward[stopped] = stopping
        returns = moves.mT.copy()
        whole_row = np.dtype((np.void, initial.nbytes))  # NumPy scatters single items much faster.
        backward_rows, occupancy_rows = backward.view(whole_row), occupancy.view(whole_row)
        for nodes, above, parents, codes, gather, cuts in reversed(self._levels):
            following, own = backward[nodes], occupancy[nodes]
            following /= own
            apply_operators(following, codes, returns, own)
            if cuts is not None:
                own += cuts
            own *= emitted[nodes]
            if gather is None:
                backward_rows.put(parents, occupancy_rows[nodes])
            else:
                backward[above] += gather.dot(own)

        if model.by_symbol:
            rows = np.split(1 + self._by_symbol.indices, self._by_symbol.indptr[1:-1])
            transitions = moves * np.array([emitted.take(own, 0).T @ backward.take(own, 0) for own in rows])
        else:
            transitions = moves * (emitted[1:].T @ backward[1:])
        emissions = np.vstack([self._by_symbol @ occupancy[1:], stopping.sum(axis=0)]).T
        return Counts(
            *(array.astype(float) for array in (backward[0], emissions, transitions))
        ), log_likelihood

    def log_likelihood(self, model: HiddenStateModel) -> float:
        """That of `counts`, in a third of the time."""
        return self._forward(self._floored(model), *np.empty((2, len(self.tree), model.states), self._dtype))[
            1
        ]

    def _floored(self, model: HiddenStateModel) -> HiddenChain:
        arrays = model.initial, model.emissions.T, model.transitions
        return HiddenChain(
            *(np.maximum(array, self._least).astype(self._dtype, order="C") for array in arrays)
        )

    def _forward(self, chain: HiddenChain, emitted: Floats, forward: Floats) -> tuple[Floats, float]:
        """The chance of ending at each node where some do, and the log-likelihood.

        Given a node's prefix, `emitted` gets the state that emitted its last symbol, and `forward` the next.
        """
        (initial, emitting, moves), tree = chain, self.tree
        emitting.take(tree.codes, 0, emitted, mode="clip")  # Checking the codes would cost a copy.
        forward[0], ones, states = initial, np.ones_like(initial), len(initial)
        steps, ends = np.ones((2, len(tree)), self._dtype)
        # NumPy sums and broadcasts slowly along short rows, so a product and a copy stand in for those.
        for nodes, _, parents, codes, _, _ in self._levels:
            own = emitted[nodes]
            own *= forward.take(parents, 0)
            own /= own.dot(ones, steps[nodes]).repeat(states).reshape(-1, states)
            apply_operators(own, codes, moves, forward[nodes])
        ends[self._stopped] = forward[self._stopped] @ emitting[-1]
        return ends[self._stopped], tree.log_likelihood(steps.astype(float), ends.astype(float))


class LongForwardBackward:
    """The same counts for sequences of any length, which share no prefixes but are cut into lanes."""

    def __init__(self, pieces: Pieces) -> None:
        codes, lengths = pieces.closed
        self._filter, self._weights = Filter.of(codes, lengths), pieces.weights
        lanes = self._filter.lanes
        self._emitting = pieces.weights.repeat(lengths)[lanes.order]
        self._starting, self._moving = np.zeros(len(codes)), self._emitting.copy()
        self._starting[lanes.firsts], self._moving[lanes.last_places] = self._emitting[lanes.firsts], 0

    def counts(self, model: HiddenStateModel) -> tuple[Counts, float]:
        parts, log_likelihoods = self._filter.smoothed(model.chain)
        initial, emissions, pairs = map(np.zeros_like, (model.initial, model.emissions, model.transitions))
        for span, occupancy, leaving, arriving in parts:
            codes, leaving = self._filter.codes[span], leaving * self._moving[span]
            initial += occupancy @ self._starting[span]
            emissions += [
                np.bincount(codes, own, emissions.shape[1]) for own in occupancy * self._emitting[span]
            ]
            for code in range(len(pairs)):
                own = codes == code if model.by_symbol else slice(None)
                pairs[code] += leaving[:, own] @ arriving[:, own].T
        counts = Counts(initial, emissions, np.maximum(model.transitions, LEAST_MOVE) * pairs)
        return counts, float(self._weights @ log_likelihoods)


def _summing(groups: Ints, count: int, dtype: np.dtype[Any]) -> sparse.csr_array:
    """(count, m): adds up the rows of each group."""
    bounds = np.append(0, np.bincount(groups, minlength=count).cumsum())
    order = np.argsort(groups.astype(np.min_scalar_type(count)), kind="stable")
    return sparse.csr_array((np.ones(len(groups), dtype), order, bounds), shape=(count, len(groups)))
