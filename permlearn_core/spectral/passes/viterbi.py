"""The likeliest path of a hidden Markov chain, by Viterbi's method in lanes.

Scores are logs in single precision, which halves the time. They are kept near 0, so that two paths count as
tied only if their probabilities agree to about six digits.
"""

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.lanes import CHECKED, Lanes, States

_CELLS_AT_ONCE = 120_000
_FEWEST_LANES, _MOST_LANES = 100, 1_200
_STEPS_BETWEEN_SHIFTS = 4
_MOST_LAPS = 4
_IMPOSSIBLE = -1e30
# With more, reading a sequence in one lane is quicker than crossing every lane from every state.
_MOST_STATES_CROSSED = 28


def likeliest_paths(chain: HiddenChain, codes: Ints, lengths: Ints) -> Ints:
    """(positions,): the state that emits each code."""
    if not len(codes):
        return np.zeros(0, dtype=np.intp)
    count = min(max(_CELLS_AT_ONCE // len(chain.initial) ** 2, _FEWEST_LANES), _MOST_LANES)
    viterbi = _Viterbi(chain, codes, Lanes.about(count, lengths))
    if not viterbi.advance():
        viterbi = _Viterbi(chain, codes, Lanes(lengths, len(codes)))
        viterbi.advance()
    return viterbi.trace_back()


class _Phases:
    """The groups of states that paths never cross between: a chain's separate parts, and the phases of a
    periodic one. Scores in different groups drift apart for ever, so each group is kept on its own scale.
    """

    def __init__(self, allowed: Bools) -> None:
        self._first, self._period, self._phase = np.zeros((3, len(allowed)), dtype=np.intp)
        directions, unseen = np.where(allowed, 1, -1 * allowed.T), np.ones(len(allowed), dtype=np.bool_)
        while unseen.any():
            part = [int(unseen.argmax())]
            unseen[part] = False
            for state in part:  # It grows as the search goes.
                found = np.flatnonzero(directions[state] * unseen)
                self._phase[found], unseen[found] = self._phase[state] + directions[state, found], False
                part += found.tolist()
            sources, targets = np.nonzero(allowed[part])
            self._first[part] = (self._first + self._period).max()
            self._period[part] = np.gcd.reduce(self._phase[part][sources] + 1 - self._phase[targets])
        self.groups = self.earlier(np.arange(len(allowed)), np.zeros(1, dtype=np.intp))
        self.count = int(self.groups.max()) + 1

    def earlier(self, states: Ints, steps: Ints) -> Ints:
        """The group in which a path to each state was, so many steps before."""
        return self._first[states] + (self._phase[states] - steps) % self._period[states]

    def peaks(self, scores: States) -> States:
        """(groups, m): the best score in each group, of (n, m)."""
        return np.array([scores[self.groups == group].max(axis=0) for group in range(self.count)])


class _Viterbi:
    def __init__(self, chain: HiddenChain, codes: Ints, lanes: Lanes) -> None:
        initial, emitting, moves = chain
        self.lanes, self._codes, self._n = lanes, lanes.rows(codes), len(initial)
        self._initial, self._emissions = _logs(initial), _logs((emitting / emitting.max(axis=1)[:, None]).T)
        self._moves, self._phases = _logs(moves.transpose(1, 2, 0)), _Phases(moves.sum(axis=0) > 0)
        self._width = 16 * (_CELLS_AT_ONCE // self._n**2 // 16 + 1)
        # Adding a whole array is faster than broadcasting one column of it.
        self._repeated = self._moves[:, :, :1].repeat(min(self._width, len(lanes)), axis=2)
        self._spare = np.empty(self._repeated.size, dtype=np.float32)
        self._scores: dict[int, States] = {}
        self._shifts: dict[int, States] = {}
        self._path = np.empty(len(codes), dtype=np.intp)
        self._countdown = np.arange(self._n, dtype=np.min_scalar_type(self._n))[::-1, None]

    def advance(self) -> bool:
        """Score the best path to each state at each position. False if uncut lanes would be quicker."""
        lanes, phases = self.lanes, self._phases
        starts = np.zeros((self._n, len(lanes)), dtype=np.float32)
        starts[:, lanes.firsts] = self._initial[:, None]
        if lanes.laps(starts, self._forward, _same, _MOST_LAPS):
            return True
        if self._n > _MOST_STATES_CROSSED:
            return False
        # The chain does not forget, so cross each lane from every state, and then join the lanes.
        crossings = np.array([self._crossing(state) for state in _logs(np.eye(self._n))]).transpose(2, 0, 1)
        exact = starts.T.astype(float)
        for earlier, later in zip(lanes.earlier.tolist(), lanes.later.tolist(), strict=True):
            exact[later] = (exact[earlier, :, None] + crossings[earlier]).max(axis=0)
        starts[:, lanes.later] = (exact.T - phases.peaks(exact.T)[phases.groups])[:, lanes.later]
        lanes.lap(starts, self._forward)
        return True

    def _forward(self, t: int, scores: States) -> States:
        scores = self._emitted(t, scores)
        if t % _STEPS_BETWEEN_SHIFTS == 0:
            scores -= scores.max(axis=0)
        self._scores[t], scores = scores, self._moved(t, scores)
        if (t + 1) % CHECKED == 0:
            self._shifts[t] = self._phases.peaks(scores)
            scores = np.maximum(scores - self._shifts[t][self._phases.groups], _IMPOSSIBLE)
        return scores

    def _crossing(self, start: States) -> Floats:
        """(n, full lanes): the score of the best path from `start` through each lane."""
        taken = np.zeros(len(self.lanes))

        def step(t: int, scores: States) -> States:
            scores = self._emitted(t, scores)
            if t % _STEPS_BETWEEN_SHIFTS == 0:
                scores -= (peak := scores.max(axis=0))
                taken[: len(peak)] += peak
            return self._moved(t, scores)

        ends = self.lanes.lap(start[:, None].repeat(len(taken), axis=1), step)
        return np.asarray(ends + taken[: ends.shape[1]])

    def _emitted(self, t: int, scores: States) -> States:
        emitted = self._emissions.take(self._codes[t], 1, mode="wrap")
        return np.add(scores, emitted, out=emitted)

    def _moved(self, t: int, scores: States) -> States:
        codes, moved = self._codes[t], np.empty_like(scores)
        for own in (slice(first, first + self._width) for first in range(0, len(codes), self._width)):
            by_symbol = self._moves.shape[2] > 1
            moves = self._moves.take(codes[own], 2) if by_symbol else self._repeated[:, :, : len(codes[own])]
            paths = np.add(scores[:, None, own], moves, out=self._spare[: moves.size].reshape(moves.shape))
            np.maximum.reduce(paths, axis=0, out=moved[:, own])
        return moved

    def trace_back(self) -> Ints:
        """The path. A lane starts from the state after it or, if there is none, from n + its last state."""
        lanes, n, phases = self.lanes, self._n, self._phases
        ends = (lanes.sequence_lengths.cumsum() - 1)[lanes.owners]
        last_states = self._last_states(ends)
        # A first guess that is out of phase would never be corrected.
        groups = phases.earlier(last_states[lanes.later], (ends - lanes.begins)[lanes.later])
        guesses = np.where(phases.groups[:, None] == groups, self._scores[0][:, lanes.later], -np.inf)
        starts = last_states + n
        starts[lanes.earlier] = guesses.argmax(axis=0)
        # Columns 0 to n - 1 score the moves into a state, and the n after them allow one state alone.
        alone = _logs(np.eye(n))[:, :, None].repeat(self._moves.shape[2], axis=2)
        arrivals = np.concatenate([self._moves, 1e3 * alone], axis=1).reshape(n, -1)

        def step(t: int, following: Ints) -> Ints:
            kinds = self._moves.shape[2]
            paths = arrivals.take(
                following * kinds + self._codes[t] if kinds > 1 else following, 1, mode="wrap"
            )
            paths += self._scores[t]
            # As argmax, which is slow along the first axis.
            best = ((paths == paths.max(axis=0)).view(np.uint8) * self._countdown).max(axis=0)
            self._path[lanes.positions(t)] = states = np.subtract(n - 1, best, dtype=np.intp)
            return np.asarray(states)

        if not lanes.laps(starts, step, np.array_equal, _MOST_LAPS, backward=True):
            origins = [
                lanes.lap(np.where(starts < n, state, starts), step, backward=True) for state in range(n)
            ]
            for later, earlier in zip(*lanes.links(backward=True), strict=True):
                starts[earlier] = origins[starts[later] % n][later]
            lanes.lap(starts, step, backward=True)
        return self._path

    def _last_states(self, ends: Ints) -> Ints:
        """For each lane, the state in which its sequence ends."""
        lanes, phases = self.lanes, self._phases
        totals = np.zeros((len(lanes.sequence_lengths), self._n))
        for t, stop in enumerate([*lanes.widths[1:], 0]):
            if stop < lanes.widths[t]:
                ending = lanes.lasts[slice(*lanes.lasts.searchsorted([stop, lanes.widths[t]]))]
                totals[lanes.owners[ending]] = self._scores[t][:, ending].T
        if phases.count > 1:  # Give each state back the shifts of the groups that its path went through.
            for t, shifts in self._shifts.items():
                steps = (ends - lanes.begins - t - 1)[: shifts.shape[1], None]
                undone = np.take_along_axis(shifts.T, phases.earlier(np.arange(self._n), steps), axis=1)
                np.add.at(totals, lanes.owners[: len(steps)], (undone * (steps >= 0)).astype(float))
        return np.asarray(totals.argmax(axis=1)[lanes.owners])


def _logs(probabilities: Floats) -> States:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), _IMPOSSIBLE).astype(np.float32, order="C")


def _same(first: States, second: States) -> bool:
    return bool((np.abs(first - second) <= 1e-6 * (2 - second)).all())
