"""Where a model may be in a sequence whose past is only partly known."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse

if TYPE_CHECKING:
    from permlearn_core.spectral.models.base import Model
    from permlearn_core.spectral.models.hidden import HiddenStateModel

HORIZON = 1_000
"""How far a model that never ends is followed."""

_LINEAR_HORIZON = 1 << 14
_NEGLIGIBLE, _LOST_IN_NOISE = 1e-10, 1e-4
"""The share of sequences that need be followed no further: in an exact sum, and in one that was thinned."""
_MOST_BRANCHES, _FEWEST_BRANCHES = 4_000, 256
# A step costs its branches times the alphabet, so past this many symbols fewer branches are followed.
_WIDE = 200
_MOST_POOLED = 20_000


@dataclass(frozen=True, eq=False)
class Belief:
    """`model` is in `states[i]` (p, d) with the chance `weights[i]`; what they lack of 1 has ended.

    Equal states are merged, so the sums are exact while few states can be reached. Past that, the light
    ones are `thinned` out at random, which leaves every expected value as it was.
    """

    model: "Model"
    states: Floats
    weights: Floats
    thinned: bool = False

    def chances(self) -> Floats:
        """(k + 1,): the chance of each next symbol, and last of ending here."""
        return np.asarray(sum(weights.sum(axis=0) for weights in self._branches()))

    def given(self, codes: Ints) -> Self:
        """Once these symbols are known to have come next."""
        belief = self.at(self.states, self.weights / self.weights.sum())
        for code in codes.tolist():
            weights = np.concatenate([own[:, code] for own in belief._branches()])
            kept, weights = _thinned(weights / weights.sum(), _MOST_BRANCHES, np.random.default_rng(code))
            states = self.model.advance(belief.states[kept], np.full(len(kept), code))
            belief = self.at(*_merged(states, weights / weights.sum()))
        return belief

    def onward(self, rng: np.random.Generator, avoid: int | None = None, most: int = _MOST_BRANCHES) -> Self:
        """One unknown symbol later, among the sequences that go on, and not with the symbol `avoid`."""
        most = most * _WIDE // max(len(self.model.alphabet), _WIDE)
        kept, weights = _thinned(self.weights, most, rng)
        branches = np.concatenate(self.at(self.states[kept], weights)._branches())[:, :-1].T
        if avoid is not None:
            branches[avoid] = 0
        chosen, weights = _thinned(branches.ravel(), most, rng)
        if not len(chosen):
            return self.at(self.states[:1], np.zeros(1))
        codes, parents = np.divmod(chosen, len(kept))
        moved = self.at(*_merged(self.model.advance(self.states[kept[parents]], codes), weights))
        return replace(moved, thinned=self.thinned or len(chosen) < int(np.count_nonzero(branches)))

    def visits(self, steps: int | None = None, avoid: int | None = None) -> Self:
        """The sum of this belief and those `onward` from it: `steps` in all, or up to the end."""
        rng, belief, states, weights = np.random.default_rng(0), self, [self.states], [self.weights]
        for step in range(1, steps or HORIZON):
            # Each step has a share of the work in line with its share of the sum.
            most = max(int(_MOST_BRANCHES * belief.weights.sum() / (1 + step / 4)), _FEWEST_BRANCHES)
            belief = belief.onward(rng, avoid, most)
            pulse()
            if belief.weights.sum() < (_LOST_IN_NOISE if belief.thinned else _NEGLIGIBLE):
                break
            states.append(belief.states)
            weights.append(belief.weights)
            if sum(map(len, weights)) > 2 * _MOST_POOLED:
                states, weights = ([part] for part in _pooled(states, weights, rng))
        return self.at(*_pooled(states, weights, rng))

    def _branches(self) -> list[Floats]:
        """(p, k + 1), in runs of rows: the chance of each state together with each next symbol."""
        runs = np.array_split(np.arange(len(self.weights)), -(-len(self.weights) // _MOST_BRANCHES) or 1)
        return [self.weights[run, None] * self.model.predict(self.states[run]).probabilities for run in runs]

    def at(self, states: Floats, weights: Floats) -> Self:
        return replace(self, states=states, weights=weights)


class LinearBelief(Belief):
    """A hidden Markov model's state is a distribution already, so one state holds any belief exactly."""

    model: "HiddenStateModel"

    def onward(self, rng: np.random.Generator, avoid: int | None = None, most: int = _MOST_BRANCHES) -> Self:
        return self._through(self._step(avoid))

    def visits(self, steps: int | None = None, avoid: int | None = None) -> Self:
        # The corner of [[A, I], [0, I]]^t is I + A + ... + A^(t - 1), even where I - A has no inverse.
        step, eye = self._step(avoid), np.eye(self.model.states)
        power = np.linalg.matrix_power(np.block([[step, eye], [0 * eye, eye]]), steps or _LINEAR_HORIZON)
        return self._through(power[: len(eye), len(eye) :])

    def _step(self, avoid: int | None) -> Floats:
        """(n, n): the sum of the operators of all symbols but `avoid`."""
        emitting, moves = self.model.emissions[:, :-1].T.copy(), self.model.transitions
        if avoid is not None:
            emitting[avoid] = 0
        by_move = emitting if len(moves) > 1 else emitting.sum(axis=0, keepdims=True)
        return np.asarray(np.einsum("xq,xqr->qr", by_move, moves))

    def _through(self, operator: Floats) -> Self:
        moved = self.weights @ self.states @ operator
        total = moved.sum()
        return self.at(moved[None] / total if total > 0 else self.states[:1], np.array([total]))


def _pooled(states: list[Floats], weights: list[Floats], rng: np.random.Generator) -> tuple[Floats, Floats]:
    distinct, totals = _merged(np.concatenate(states), np.concatenate(weights))
    kept, totals = _thinned(totals, _MOST_POOLED, rng)
    return distinct[kept], totals


def _merged(states: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """States are told apart by one projection, which is far quicker than sorting their rows."""
    keys = (states * np.sin(np.arange(1, states.shape[1] + 1))).sum(axis=1)
    _, firsts, groups = np.unique(keys, return_index=True, return_inverse=True)
    return states[firsts], np.bincount(groups, weights).astype(float)


def _thinned(weights: Floats, most: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """At most about `most` of the places, ascending, with weights whose expected values are unchanged."""
    kept = np.flatnonzero(weights > 0)
    if len(kept) <= most:
        return kept, weights[kept]
    quantum = weights.sum() / most
    light = np.where(weights < quantum, weights / quantum, 0)
    drawn = np.diff(np.floor(np.append(0, light.cumsum()) + rng.random())) > 0
    kept = np.flatnonzero(drawn | (weights >= quantum))
    return kept, np.maximum(weights[kept], quantum)
