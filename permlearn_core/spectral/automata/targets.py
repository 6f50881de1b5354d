"""Random probabilistic automata to learn."""

import numpy as np

from permlearn_core.checks import generator, whole_number
from permlearn_core.spectral.automata.automaton import Automaton, letters
from permlearn_core.spectral.automata.hmm import hmm

_CONCENTRATION = 0.5
_STOPPING = (0.1, 0.4)


def random_automaton(states: int, symbols: int, rng: np.random.Generator) -> Automaton:
    """Initial and outgoing weights are Dirichlet(0.5); each state stops with a chance from 0.1 to 0.4.

    >>> round(random_automaton(3, 2, np.random.default_rng(0)).to("prefix").value(""), 9)
    1.0
    """
    rng = generator(rng)
    n, k = _check(states, symbols)
    initial, stopping = _rows(rng, 1, n)[0], rng.uniform(*_STOPPING, n)
    outgoing = (1 - stopping)[:, None] * _rows(rng, n, k * n)
    return Automaton(initial, outgoing.reshape(n, k, n).transpose(1, 0, 2).copy(), stopping, letters(k))


def random_hmm(states: int, symbols: int, rng: np.random.Generator) -> Automaton:
    """As `random_automaton`, but the next state does not depend on the symbol."""
    rng = generator(rng)
    n, k = _check(states, symbols)
    return hmm(_rows(rng, 1, n)[0], _rows(rng, n, n), _rows(rng, n, k), rng.uniform(*_STOPPING, n))


def _check(states: int, symbols: int) -> tuple[int, int]:
    return whole_number(states, "states", 1, 200), whole_number(symbols, "symbols", 1, 1000)


def _rows(rng: np.random.Generator, count: int, width: int) -> np.ndarray:
    return rng.dirichlet(np.full(width, _CONCENTRATION), count)
