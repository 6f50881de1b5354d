"""The likeliest path of a hidden Markov chain: the choice of a method, and Viterbi's own, in lanes."""

import numpy as np

from permlearn_core.arrays import Bools, Ints
from permlearn_core.pulse import pulse
from permlearn_core.spectral.passes.chain import HiddenChain
from permlearn_core.spectral.passes.halving import path_by_halving
from permlearn_core.spectral.passes.lanes import CHECKED, LONG, Lanes, States, unbuffered
from permlearn_core.spectral.passes.max_plus import IMPOSSIBLE, Scores, parts
from permlearn_core.spectral.passes.spells import path_by_spells

_LANES = 2_100
_MOST_LAPS = 4
_LANES_WORTH_A_STEP = 200
_FEW_STATES = 5
_MOST_CELLS_HALVED = 30_000_000
_STICKY = 0.9


@unbuffered()
def likeliest_paths(chain: HiddenChain, codes: Ints, lengths: Ints) -> Ints:
    """(positions,): the state that emits each code. Every method is exact; they differ in speed."""
    if not len(codes):
        return np.zeros(0, dtype=np.intp)
    n, long = len(chain.initial), lengths.max() > LONG
    halvable = n**2 * (len(codes) + len(chain.emitting)) <= _MOST_CELLS_HALVED
    sticky = long and len(chain.moves) == 1 and chain.moves[0].diagonal().min() > _STICKY
    if not (sticky and chain.remembers()):
        viterbi = _Viterbi(chain, codes, Lanes.about(_LANES, lengths))
        if viterbi.advance():
            return viterbi.trace_back()
    if halvable and (n <= _FEW_STATES or not sticky):
        return path_by_halving(chain, codes, lengths)
    method = path_by_spells if sticky else _path_in_turn
    return np.concatenate([method(chain, own) for own in np.split(codes, lengths.cumsum()) if len(own)])


def _path_in_turn(chain: HiddenChain, codes: Ints) -> Ints:
    """The plain loop over one sequence."""
    scores, emitting, moves = chain.logs()
    arrivals, states = moves.mT.copy(), np.arange(len(scores))
    origins = np.empty((len(codes), len(scores)), dtype=np.min_scalar_type(len(scores)))
    for t, code in enumerate(codes[:-1].tolist()):
        paths = arrivals[code % len(arrivals)] + (scores + emitting[code])
        origins[t] = best = paths.argmax(axis=1)
        scores = paths[states, best]
        pulse()
    path = np.full(len(codes), (scores + emitting[codes[-1]]).argmax())
    for t in reversed(range(len(codes) - 1)):
        path[t] = origins[t, path[t + 1]]
    return path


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
        n, allowed = len(chain.initial), chain.moves.sum(axis=0) > 0
        self._lanes, self._codes, self._phases = lanes, lanes.rows(codes), _Phases(allowed)
        self._scores = scores = Scores(chain, lanes.sequence_lengths.max())
        self._emissions = scores.emitting.T.copy()
        self._moves = scores.moves.transpose(1, 2, 0) + np.arange(n)[:, None, None]
        # If each state can be reached from only a few, row k holds the k-th of those, and its move.
        self._sources: Ints | None = None
        if 2 * (most := allowed.sum(axis=0).max()) <= n:
            self._sources = np.argsort(~allowed, axis=0)[:most]
            self._moves = self._moves[self._sources, np.arange(n)]
        self._starts = np.zeros((n, len(lanes)), dtype=np.int64)
        self._starts[:, lanes.firsts] = scores.initial[:, None]
        self._finals = np.zeros_like(self._starts)
        self._origins = [np.empty((n, width), scores.state_type) for width in lanes.widths]
        checks = {t: width for t, width in enumerate(lanes.widths) if (t + 1) % CHECKED == 0}
        self._shifts = {t: np.empty((self._phases.count, width), np.int64) for t, width in checks.items()}
        self._seen = {t: np.empty((n, width), np.int64) for t, width in checks.items() if len(lanes.later)}
        self._stops = [*lanes.widths[1:], 0]

    def advance(self) -> bool:
        """Find the best way into each state at each position. False if the chain does not forget."""
        lanes, following = self._lanes, np.full(len(self._lanes), -1)
        following[lanes.earlier] = lanes.later
        running, budget, again = np.arange(len(lanes)), _MOST_LAPS * (len(lanes) + _LANES_WORTH_A_STEP), False
        while len(running) and (budget := budget - len(running) - _LANES_WORTH_A_STEP) >= 0:
            running, scores = self._lap(running, again)
            continued = following[running] >= 0
            self._starts[:, following[running[continued]]] = scores[:, continued]
            running, again = np.sort(following[running[continued]]), True
        return not len(running)

    def _lap(self, running: Ints, again: bool) -> tuple[Ints, States]:
        """The lanes that go the whole way, and their scores. One that repeats its last lap drops out."""
        scores = self._starts.take(running, 1)
        for t, width in enumerate(self._lanes.widths):
            if not len(running := running[: running.searchsorted(width)]):
                return running, scores[:, :0]
            own = slice(width) if len(running) == width else running
            scores = self._step(t, scores[:, : len(running)], running, own)
            if t in self._shifts:
                self._shifts[t][:, own] = shifts = self._phases.peaks(scores := _levelled(scores))
                scores = _levelled(scores - shifts[self._phases.groups])
            if t in self._seen:
                changed = (scores != self._seen[t][:, own]).any(axis=0) if again else slice(None)
                self._seen[t][:, own] = scores
                running, scores = running[changed], scores[:, changed]
        return running, scores

    def _step(self, t: int, scores: States, running: Ints, own: slice | Ints) -> States:
        codes, stop = self._codes[t][own], running.searchsorted(self._stops[t])
        if stop < len(running):
            self._finals[:, running[stop:]] = scores[:, stop:] + self._emissions.take(codes[stop:], 1)
        moved, origins = np.empty(scores.shape, np.int64), np.empty(scores.shape, self._scores.state_type)
        for part in parts(len(codes), len(scores)):
            emitted = self._emissions.take(codes[part], 1, mode="wrap")
            emitted += scores[:, part]
            leaving = (
                emitted[:, None] if self._sources is None else np.maximum(emitted, IMPOSSIBLE)[self._sources]
            )
            moves = self._moves.take(codes[part], 2) if self._moves.shape[2] > 1 else self._moves
            self._scores.best(leaving, moves, moved[:, part], origins[:, part])
        self._origins[t][:, own] = origins
        return moved

    def trace_back(self) -> Ints:
        """The path. Each lane is traced from the state after it."""
        lanes, phases = self._lanes, self._phases
        ends = (lanes.sequence_lengths.cumsum() - 1)[lanes.owners]
        last_states = self._last_states(ends)
        for t, origins in enumerate(self._origins):  # Whatever follows a sequence leads to its last state.
            if self._stops[t] < lanes.widths[t]:
                ending = lanes.lasts[slice(*lanes.lasts.searchsorted([self._stops[t], lanes.widths[t]]))]
                origins[:, ending] = last_states[ending]
        # A first guess that is out of phase would never be corrected.
        groups = phases.earlier(last_states[lanes.later], (ends - lanes.begins)[lanes.later])
        guesses = np.where(phases.groups[:, None] == groups, self._starts[:, lanes.later], 2 * IMPOSSIBLE)
        starts, columns = np.zeros(len(lanes), dtype=np.intp), np.arange(len(lanes))
        starts[lanes.earlier] = guesses.argmax(axis=0)
        path = np.empty(lanes.offsets[-1], self._scores.state_type)

        def step(t: int, following: States) -> States:
            width = len(following)
            states = self._scores.named(self._origins[t].take(following * np.intp(width) + columns[:width]))
            path[t:][lanes.begins[:width]] = states
            return np.asarray(states)

        if not lanes.laps(starts, step, np.array_equal, _MOST_LAPS, backward=True):
            firsts = [lanes.lap(np.full_like(starts, q), step, backward=True) for q in range(len(guesses))]
            for later, earlier in zip(*lanes.links(backward=True), strict=True):
                starts[earlier] = firsts[starts[later]][later]
            lanes.lap(starts, step, backward=True)
        return path.astype(np.intp)

    def _last_states(self, ends: Ints) -> Ints:
        """For each lane, the state in which its sequence ends."""
        lanes, phases, n = self._lanes, self._phases, len(self._finals)
        totals = np.zeros((len(lanes.sequence_lengths), n))
        totals[lanes.owners[lanes.lasts]] = self._finals.T[lanes.lasts]
        if phases.count > 1:  # Give each state back the shifts of the groups that its path went through.
            undone = np.zeros((n, len(lanes)))
            for t, shifts in self._shifts.items():
                steps = (ends - lanes.begins - t - 1)[: shifts.shape[1]]
                places = phases.earlier(np.arange(n)[:, None], steps) * len(steps) + np.arange(len(steps))
                undone[:, : len(steps)] += shifts.take(places) * (steps >= 0)
            totals += np.transpose([np.bincount(lanes.owners, own, len(totals)) for own in undone])
        return np.asarray(totals.argmax(axis=1)[lanes.owners])


def _levelled(scores: States) -> States:
    """Makes all impossible scores equal, so that laps can agree."""
    scores[scores < IMPOSSIBLE // 2] = IMPOSSIBLE
    return scores
