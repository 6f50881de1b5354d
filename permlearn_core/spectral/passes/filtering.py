"""The forward and backward passes of a hidden Markov chain, in lanes."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy
from permlearn_core.spectral.passes.chain import HiddenChain, apply_operators
from permlearn_core.spectral.passes.crossings import Crossings, softmax
from permlearn_core.spectral.passes.lanes import CHECKED, LONG, Lanes, unbuffered
from permlearn_core.spectral.passes.products import LaneProducts

LEAST_MOVE = 1e-90
"""With no move quite impossible, the two passes cannot each rule out every state that the other allows."""

_LANES = 750
_MOST_LAPS = 4
_UNLIKELY = 1e-6
_FEW_STATES = 8
_CELLS_AT_ONCE = 40_000


class Smoothed(NamedTuple):
    """For a `span` of the lanes' order, (n, m) each: the chance that each state emitted the code, and two
    factors whose outer product, times the moves, is the chance of each move after it.
    """

    span: slice
    occupancy: Floats
    leaving: Floats
    arriving: Floats


class Filter:
    """Sequences of codes, laid out once for any number of passes."""

    def __init__(self, codes: Ints, lanes: Lanes) -> None:
        self.lanes, self.text, self.rows = lanes, codes, lanes.rows(codes)

    @classmethod
    def of(cls, codes: Ints, lengths: Ints) -> "Filter":
        return cls(codes, Lanes.about(_LANES, lengths))

    @lazy
    def codes(self) -> Ints:
        """In the lanes' order."""
        return np.concatenate([self.text[:0], *self.rows]).astype(np.intp)

    def log_likelihoods(self, chain: HiddenChain) -> Floats:
        """(m,): one for each sequence."""
        return _Pass(self, chain).run()

    def starts(self, chain: HiddenChain) -> Floats:
        """(n, lanes): the distribution of the state in which each lane begins, given what came before."""
        forward = _Pass(self, chain)
        forward.run()
        return forward.starts

    def smoothed(self, chain: HiddenChain) -> tuple[Iterator[Smoothed], Floats]:
        """Both passes: what they say of each position, and the log-likelihoods."""
        initial, emitting, moves = (np.maximum(array, LEAST_MOVE) for array in chain)
        emitted, following = np.empty((2, len(initial), len(self.codes)))
        forward = _Pass(self, HiddenChain(initial, emitting, moves), emitted)
        totals = forward.run()
        anywhere = np.full(len(initial), 1 / len(initial))
        backward = _Pass(self, HiddenChain(anywhere, emitting, moves), following, forward)
        backward.run()

        def parts(size: int) -> Iterator[Smoothed]:
            for span in (slice(first, first + size) for first in range(0, len(self.codes), size)):
                joint = backward.moved(following[:, span], self.codes[span]) * emitted[:, span]
                scale = 1 / joint.sum(axis=0)
                yield Smoothed(span, joint * scale, emitted[:, span] * scale, following[:, span])

        return parts(_CELLS_AT_ONCE // len(initial)), totals


def posteriors(chain: HiddenChain, codes: Ints, lengths: Ints) -> Floats:
    """(positions, n): the distribution of the state that emits each code, given its whole sequence."""
    laid_out, result = Filter.of(codes, lengths), np.empty((len(codes), len(chain.initial)))
    whole_row = np.dtype((np.void, result.itemsize * result.shape[1]))  # NumPy scatters single items faster.
    for part in laid_out.smoothed(chain)[0]:
        result.view(whole_row).put(laid_out.lanes.order[part.span], part.occupancy.T.copy().view(whole_row))
    return result


class _Pass:
    """One direction. At each position, the states before the move are `kept`, up to a factor.

    It goes backward if it is given the `forward` pass.
    """

    def __init__(
        self, laid_out: Filter, chain: HiddenChain, kept: Floats | None = None, forward: "_Pass | None" = None
    ) -> None:
        self._laid_out, self._lanes, self._chain = laid_out, laid_out.lanes, chain
        self._kept, self._forward, self._backward = kept, forward, forward is not None
        # So many steps cannot underflow, unless the other pass's numbers are to multiply them.
        self._unscaled_steps = 4 if (chain.emitting[:-2] < _UNLIKELY).any() else CHECKED
        self._emissions = chain.emitting.T.copy()
        self._moves = chain.moves.mT.copy() if self._backward else chain.moves
        lanes = self._lanes
        self._sources, self._targets = lanes.links(self._backward)
        self.starts = chain.initial[:, None].repeat(len(lanes), axis=1)
        self.starts[:, self._targets] = 1 / len(chain.initial)
        self._totals: dict[int, Floats] = {}

    @unbuffered()
    def run(self) -> Floats:
        """The log-likelihoods, if it goes forward. Afterwards `starts` are the true ones."""
        lanes = self._lanes
        hopeless = len(self._sources) and lanes.sequence_lengths.max() > LONG and self._chain.remembers()
        if not hopeless and lanes.laps(self.starts, self._step, _same, _MOST_LAPS, self._backward):
            logs = self._logs(self.starts.shape[1:])
        else:
            logs = self._by_crossings() if len(self.starts) <= _FEW_STATES else self._by_products()
            if self._kept is not None:
                lanes.lap(self.starts, self._step, self._backward)
        return np.bincount(lanes.owners, logs, len(lanes.sequence_lengths)).astype(float)

    def _step(self, t: int, states: Floats) -> Floats:
        span, widths = self._lanes.spans[t], self._lanes.widths
        codes, kept = self._laid_out.rows[t], self._kept if states.ndim == 2 else None
        if self._backward:
            if kept is not None:
                kept[:, span] = states
            states = self.moved(states, codes)
        states = states * self._emissions.take(codes, 1, mode="wrap")
        ending = t + 1 == len(widths) or widths[t + 1] < len(codes)
        if kept is not None or ending or (t + (not self._backward)) % self._unscaled_steps == 0:
            self._totals[t] = states.sum(axis=-2)
            states *= 1 / self._totals[t][..., None, :]
        if self._backward:
            return states
        if kept is not None:
            kept[:, span] = states
        return self.moved(states, codes)

    def moved(self, states: Floats, codes: Ints) -> Floats:
        if len(self._moves) == 1:
            return np.asarray(self._moves[0].T @ states)
        if states.ndim == 3:
            return np.array([self.moved(own, codes) for own in states])
        order, moved = np.argsort(codes), np.empty_like(states)
        moved.T[order] = apply_operators(states.T[order], codes[order], self._moves)
        return moved

    def _logs(self, shape: tuple[int, ...]) -> Floats:
        """For each lane, the log of all that its states were divided by."""
        logs = np.zeros(shape)
        for totals in self._totals.values():
            logs[..., : totals.shape[-1]] += np.log(totals)
        return logs

    @lazy
    def _crossings(self) -> Crossings:
        lanes, n = self._lanes, len(self.starts)
        self._totals.clear()
        ends = np.eye(n)[:, :, None].repeat(len(lanes), axis=2)
        states = ends.copy()
        for t, (width, stop) in enumerate(pairwise([*lanes.widths, 0])):
            states = self._step(t, states[..., :width])
            ends[..., stop:width] = states[..., stop:]
            pulse()
        return Crossings(ends.swapaxes(0, 1), self._logs((n, len(lanes))))

    def _by_crossings(self) -> Floats:
        """For a chain that does not forget: cross each lane from every state, and then join the lanes."""
        crossings = self._forward._crossings.reversed() if self._forward else self._crossings
        sources, targets = self._sources, self._targets
        afresh = np.flatnonzero(sources != np.append(-1, targets[:-1]))
        self.starts[:, targets] = crossings.take(sources).in_turn(self.starts[:, sources], afresh)
        return softmax(self.starts, crossings.logs)[1]

    def _by_products(self) -> Floats:
        """The same with many states: take the lanes in turn, but several codes at a step."""
        lanes, logs = self._lanes, np.zeros(len(self._lanes))
        products = LaneProducts(self._chain, self._laid_out.text, lanes, self._backward)
        following = dict(zip(self._sources.tolist(), self._targets.tolist(), strict=True))
        for lane in np.argsort(-lanes.begins if self._backward else lanes.begins).tolist():
            state, logs[lane] = products.across(lane, self.starts[:, lane])
            if lane in following:
                self.starts[:, following[lane]] = state
        return logs


def _same(first: Floats, second: Floats) -> bool:
    """State by state in proportion: a state that is unlikely now may explain what comes next."""
    return bool((np.abs(first - second) <= 1e-12 * second).all())
