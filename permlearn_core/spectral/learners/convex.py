"""The convex method: the automaton that a solution of the relaxation stands for."""

import numpy as np

from permlearn_core.spectral.automata import Automaton
from permlearn_core.spectral.hankel import Hankel
from permlearn_core.spectral.relaxation import ConvexSolution


def convex_automaton(hankel: Hankel, solution: ConvexSolution) -> Automaton:
    """initial = H[e, :], the operators B, and final the indicator of the empty suffix, in fewer states.

    Every backward vector lies in the span of B's columns and `final`, so rank + 1 states suffice.

    >>> from permlearn_core.spectral import full_basis, random_automaton, solve_convex
    >>> target = random_automaton(2, 2, np.random.default_rng(0))
    >>> hankel = Hankel.from_automaton(target, full_basis("ab"))
    >>> learned = convex_automaton(hankel, solve_convex(hankel.H, hankel.H_sigma, tau=1e-12))
    >>> bool(np.isclose(learned.value("abba"), target.value("abba")))
    True
    """
    suffixes = hankel.H.shape[1]
    span = np.linalg.qr(np.column_stack([solution.left, np.eye(suffixes, 1)]))[0]
    right = solution.right.reshape(solution.rank, len(hankel.alphabet), suffixes).transpose(1, 0, 2)
    operators = (span.T @ solution.left * solution.singular_values) @ (right @ span)
    return hankel.automaton(hankel.H[0] @ span, operators, span[0])
