"""The likeliest path of a chain that seldom changes state, a window of positions at a time.

A state's score is what it would have earned by staying put since the window began, which is a running sum,
plus a bonus for the best moment so far at which to have entered it, which is a running maximum.
"""

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse
from permlearn_core.spectral.passes.chain import HiddenChain

_WINDOW = 1_024


def path_by_spells(chain: HiddenChain, codes: Ints) -> Ints:
    """(positions,), for one sequence. Moves must not depend on the code, and must allow every stay."""
    initial, emitting, (moves,) = chain.logs()
    staying, switching = (emitting + moves.diagonal()).T.copy(), moves - moves.diagonal()
    np.fill_diagonal(switching, -np.inf)
    scores, windows = initial + emitting[codes[0]], []
    for first in range(0, len(codes) - 1, _WINDOW):  # Each begins at the last position of the one before.
        earned = staying.take(codes[first : first + _WINDOW + 1], 1, mode="wrap")
        earned[:, 0] = 0
        bonuses = _bonuses(scores - scores.max(), earned.cumsum(axis=1, out=earned), switching)
        scores = earned[:, -1] + bonuses[:, -1]
        windows.append((first, bonuses))

    path = np.full(len(codes), state := scores.argmax())
    for first, bonuses in reversed(windows):
        last = bonuses.shape[1] - 1
        while entry := bonuses[state].searchsorted(bonuses[state, last]):
            path[first + entry : first + last + 1], last = state, entry - 1
            scores = staying.take(codes[first + 1 : first + entry], 1).sum(axis=1) + bonuses[:, last]
            state = (scores + switching[:, state]).argmax()
            pulse()
        path[first : first + last + 1] = state
    return path


def _bonuses(start: Floats, earned: Floats, switching: Floats) -> Floats:
    """(n, positions). Tries the switches out of one state after another, best first, until none helps."""
    bonuses = start[:, None].repeat(earned.shape[1], axis=1)
    # Measured against one good state, scores vary little, so their extremes rule out most switches.
    earned = earned[:, :-1] - earned[(start + earned[:, -1]).argmax(), :-1]
    untried = earned.max(axis=1) + start
    lowest = earned.min(axis=1) + start
    while (useful := (untried[:, None] + switching > lowest)).any():
        source = np.where(useful.any(axis=1), untried, -np.inf).argmax()
        targets, untried[source] = np.flatnonzero(useful[source]), -np.inf
        offers = earned[source] + bonuses[source, :-1] - earned[targets]
        offers += switching[source, targets, None]
        held = bonuses[targets, 1:]
        if (better := (offers > held).any(axis=1)).any():
            targets = targets[better]
            bonuses[targets, 1:] = np.fmax.accumulate(np.maximum(offers, held)[better], axis=1)
            scores = earned[targets] + bonuses[targets, :-1]
            untried[targets], lowest[targets] = scores.max(axis=1), scores.min(axis=1)
        pulse()
    return bonuses
