"""Awkward little data sets, and ways of rewriting them that should change no finding."""

import numpy as np

from permlearn_core.permutations import Rankings


def ragged(rng, absent="last", trials=None, n=None):
    """A few trials of a few items, with ties and gaps."""
    shape = (trials or rng.integers(2, 12), n or rng.integers(3, 7))
    positions = rng.integers(0, 2 * shape[1], shape).astype(float)
    positions[rng.random(shape) < rng.choice([0, 0.3])] = np.nan
    return Rankings.from_positions(positions, absent=absent)


def rewritten(rankings, rng=None, *, rows=False, **known):
    """The same rankings with other weights and so on, and with `rng` the columns, or also rows, shuffled."""
    frame = rankings.to_frame()
    if rng is not None:
        frame = frame.sample(frac=1, axis=1, random_state=rng)
    if rows:
        frame = frame.sample(frac=1, random_state=rng)
    return Rankings.from_positions(frame, absent="away", **{"timed": rankings.timed, **known})
