"""The likeliest path of a hidden Markov chain, by Viterbi's method over stretches.

Scores are logs in single precision, which halves the time. They are kept near 0, so that two paths count as
tied only if their probabilities agree to about six digits.
"""

import numpy as np
from scipy.sparse import csgraph

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.stretches import States, Stretches, relay

_STRETCH = 32
_CELLS_AT_ONCE = 200_000
_STEPS_BETWEEN_SHIFTS = 4
_IMPOSSIBLE = -1e30
_MOST_STATES_TRIED = 40


def likeliest_paths(chain: HiddenChain, codes: Ints, lengths: Ints) -> Ints:
    """(positions,): the state that emits each code."""
    if not len(codes):
        return np.zeros(0, dtype=np.intp)
    return _Viterbi(chain, codes, lengths[lengths > 0]).paths()


class _Phases:
    """The groups of states that paths never cross between: a chain's separate parts, and the phases of a
    periodic one. Scores in different groups drift apart for ever, so each group is kept on its own scale.
    """

    def __init__(self, allowed: Bools) -> None:
        count, parts = csgraph.connected_components(allowed, directed=False)
        self._first, self._period, self._phase = np.zeros((3, len(allowed)), dtype=np.intp)
        for part in range(count):
            members = parts == part
            order, parents = csgraph.breadth_first_order(allowed, int(members.argmax()), directed=False)
            for state in order[1:]:
                self._phase[state] = self._phase[parents[state]] + (
                    1 if allowed[parents[state], state] else -1
                )
            sources, targets = np.nonzero(allowed & members)
            self._first[members] = (self._first + self._period).max()
            self._period[members] = np.gcd.reduce(self._phase[sources] + 1 - self._phase[targets])
        self.groups = self.earlier(np.arange(len(allowed)), np.zeros(1, dtype=np.intp))
        self.count = int(self.groups.max()) + 1

    def earlier(self, states: Ints, steps: Ints) -> Ints:
        """The group in which a path to each state was, so many steps before."""
        return self._first[states] + (self._phase[states] - steps) % self._period[states]

    def peaks(self, scores: States) -> States:
        """(groups, m): the best score in each group, of (n, m)."""
        return np.array([scores[self.groups == group].max(axis=0) for group in range(self.count)])


class _Viterbi:
    def __init__(self, chain: HiddenChain, codes: Ints, lengths: Ints) -> None:
        initial, emitting, moves = chain
        self._codes, self._lengths, self._states = codes, lengths, len(initial)
        self._initial, self._emissions = _logs(initial), _logs((emitting / emitting.max(axis=1)[:, None]).T)
        self._moves = _logs(moves.transpose(1, 2, 0))
        self._arrivals = _logs(moves.mT).reshape(-1, self._states)
        self._phases = _Phases(moves.sum(axis=0) > 0)
        # A relay may take half the work of trying every state. With many, single file is cheaper than that.
        self._many = self._states > _MOST_STATES_TRIED
        self._passes = 3 if self._many else 2 + self._states // 2
        self._width = min(max(_CELLS_AT_ONCE // self._states**2, 1), 4_000)
        # Adding a whole array is faster than broadcasting one column of it.
        self._repeated = self._moves[:, :, :1].repeat(min(self._width, len(codes)), axis=2)
        self._scores = np.empty((len(codes), self._states), dtype=np.float32)
        self._path = np.empty(len(codes), dtype=np.intp)

    def paths(self) -> Ints:
        self._trace_back(self._last_states())
        return self._path

    def _last_states(self) -> Ints:
        """Fills `_scores`: for each position and state, the log-probability of the best path there."""
        stretches, phases = Stretches.of(self._lengths, _STRETCH), self._phases
        starts = np.where(stretches.places[:, None] == 0, self._initial, np.float32(0))
        shifts = np.zeros((len(stretches), phases.count))

        def run(chosen: Ints, starts: States) -> States:
            ends = self._advance(stretches, chosen, starts, keep=True)[0]
            shifts[chosen] = (peaks := phases.peaks(ends)).T
            return np.asarray((ends - peaks[phases.groups]).T)

        if not relay(stretches, starts, run, _same, self._width, self._passes, self._many):
            blocks = stretches.restarted(stretches.apart)
            exact = self._block_starts(Stretches.of(self._lengths, _STRETCH * stretches.apart))
            later = (blocks.places == 0) & (stretches.places > 0)
            starts[later] = (exact - phases.peaks(exact)[phases.groups]).T[later[blocks.places == 0]]
            relay(blocks, starts, run, _same, self._width, guessing=False)

        ends = self._lengths.cumsum() - 1
        totals = self._scores[ends].astype(float)
        if phases.count > 1:  # Give each state back the shifts of the groups that its path went through.
            earlier = np.flatnonzero(stretches.places > 0)
            steps = ends[stretches.owners[earlier]] - stretches.begins[earlier]
            groups = phases.earlier(np.arange(self._states), steps[:, None])
            np.add.at(totals, stretches.owners[earlier], np.take_along_axis(shifts[earlier - 1], groups, 1))
        return np.asarray(totals.argmax(axis=1))

    def _advance(
        self, stretches: Stretches, chosen: Ints, starts: States, keep: bool
    ) -> tuple[States, Floats]:
        """(n, m): the scores after each stretch, and (m,) what was taken off them on the way."""
        ends, taken = starts.T.copy(), np.zeros(len(chosen))
        scores, spare = ends, np.empty(self._states**2 * len(chosen), dtype=np.float32)
        for step, positions in enumerate(stretches.columns(chosen)):
            codes, count = self._codes.take(positions), len(positions)
            scores = scores[:, :count] + self._emissions.take(codes, 1)
            if step % _STEPS_BETWEEN_SHIFTS == 0:
                scores -= (peak := scores.max(axis=0))
                taken[:count] += peak
            if keep:
                self._scores[positions] = scores.T
            moves = self._moves.take(codes, 2) if self._moves.shape[2] > 1 else self._repeated[:, :, :count]
            scores = np.add(scores[:, None], moves, out=spare[: moves.size].reshape(moves.shape)).max(axis=0)
        ends[:, : scores.shape[1]] = np.maximum(scores, _IMPOSSIBLE)
        return ends, taken

    def _block_starts(self, blocks: Stretches) -> Floats:
        """(n, blocks): for a chain that does not forget, cross each block from every state, and join them."""
        n, alone = self._states, _logs(np.eye(self._states))
        chosen, crossings = np.arange(len(blocks)).repeat(n), np.empty((len(blocks) * n, n))
        for batch in blocks.batches(chosen, self._width):
            ends, taken = self._advance(blocks, chosen[batch], alone[batch % n], keep=False)
            crossings[batch] = (ends + taken).T
        starts = np.tile(self._initial.astype(float), (len(blocks), 1))
        for block in np.flatnonzero(blocks.places).tolist():
            starts[block] = (starts[block - 1, :, None] + crossings[(block - 1) * n : block * n]).max(axis=0)
        return starts.T

    def _trace_back(self, last_states: Ints) -> None:
        """A relay again, from the end. A runner guesses the best state in the last state's phase."""
        lengths, last_states = self._lengths[::-1], last_states[::-1]
        stretches = Stretches.of(lengths, _STRETCH)
        groups = self._phases.earlier(last_states[stretches.owners], stretches.places * _STRETCH)
        scores = self._scores[len(self._codes) - 1 - stretches.begins]
        starts = np.where(self._phases.groups == groups[:, None], scores, -np.inf).argmax(axis=1)
        starts[stretches.places == 0] = last_states

        def run(chosen: Ints, starts: Ints) -> Ints:
            return self._retreat(stretches, chosen, starts)

        if not relay(stretches, starts, run, np.equal, 2_000, self._passes, self._many):
            blocks, n = Stretches.of(lengths, _STRETCH * stretches.apart), self._states
            chosen, origins = np.arange(len(blocks)).repeat(n), np.empty(len(blocks) * n, dtype=np.intp)
            for batch in blocks.batches(chosen, 2_000):
                origins[batch] = self._retreat(blocks, chosen[batch], batch % n)
            exact = last_states[blocks.owners]
            for block in np.flatnonzero(blocks.places).tolist():
                exact[block] = origins[(block - 1) * n + exact[block - 1]]
            starts[stretches.places % stretches.apart == 0] = exact
            relay(stretches.restarted(stretches.apart), starts, run, np.equal, 2_000, guessing=False)

    def _retreat(self, stretches: Stretches, chosen: Ints, starts: Ints) -> Ints:
        """Writes the path through stretches that count from the end, and gives the state before each."""
        states, ends = starts, starts.copy()
        for backwards in stretches.columns(chosen):
            positions, states = len(self._codes) - 1 - backwards, states[: len(backwards)]
            self._path[positions] = states
            if self._moves.shape[2] > 1:
                states = states + self._codes.take(positions - 1) * self._states
            states = (self._scores.take(positions - 1, 0) + self._arrivals.take(states, 0)).argmax(axis=1)
        ends[: len(states)] = states
        return ends


def _logs(probabilities: Floats) -> States:
    with np.errstate(divide="ignore"):
        return np.maximum(np.log(probabilities), _IMPOSSIBLE).astype(np.float32, order="C")


def _same(first: States, second: States) -> Bools:
    return np.asarray((np.abs(first - second) <= 1e-6 * (2 - second)).all(axis=1))
