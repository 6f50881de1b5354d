"""Hidden Markov models, as weighted automata."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.checks import finite_array
from permlearn_core.errors import InputError, Positions
from permlearn_core.spectral.automata.automaton import Automaton, check_distribution


def hmm(
    initial: ArrayLike,
    transitions: ArrayLike,
    emissions: ArrayLike,
    stopping: ArrayLike | None = None,
    alphabet: Iterable[object] | None = None,
) -> Automaton:
    """A[s] = diag(O[:, s]) T, from `initial` (n,), `transitions` T (n, n) and `emissions` O (n, k).

    With `stopping` (n,), each state's chance of ending the string, the values are string probabilities.
    Without it the model never stops, and they are the probabilities of starting with a string.

    >>> hmm([1, 0], [[0, 1], [1, 0]], [[1, 0], [0.5, 0.5]]).value("ab")
    0.5
    """
    start = finite_array(initial, "initial", 1)
    moves, symbols = finite_array(transitions, "transitions", 2), finite_array(emissions, "emissions", 2)
    n = len(start)
    stops = np.zeros(n) if stopping is None else finite_array(stopping, "stopping", 1)
    if moves.shape != (n, n) or len(symbols) != n or len(stops) != n:
        raise InputError(
            f"With {n} states, transitions must be {n} x {n}, and emissions and stopping must have a row "
            f"for each state; their shapes are {moves.shape}, {symbols.shape} and {stops.shape}."
        )
    check_distribution(start, "The initial weights")
    check_distribution(moves, "The transitions", "state")
    check_distribution(symbols, "The emissions", "state")
    if len(faulty := np.flatnonzero((stops < 0) | (stops > 1))):
        raise InputError("The chance of stopping must lie from 0 to 1 for ", Positions("state", faulty), ".")
    operators = ((1 - stops)[:, None] * symbols).T[:, :, None] * moves
    if stopping is None:
        return Automaton.from_arrays(start, operators, np.ones(n), alphabet, "prefix")
    return Automaton.from_arrays(start, operators, stops, alphabet)
