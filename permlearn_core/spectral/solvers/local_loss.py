"""The local loss, |H V final - H[:, e]|^2 + sum over x of |H V B[x] - H_x V|^2, and descent on it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg, optimize

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.solvers.svd import SvdMethod


@dataclass(frozen=True, eq=False, repr=False)
class Descent:
    """`losses` starts at the SVD method's. `convergence.error` is the gradient relative to the first."""

    automaton: Automaton
    projection: Floats
    losses: Floats
    convergence: Convergence

    def __repr__(self) -> str:
        return f"<Descent: local loss from {self.losses[0]:.3g} to {self.losses[-1]:.3g}, {self.convergence}>"


def local_loss(hankel: Hankel, automaton: Automaton, projection: Floats | None = None) -> float:
    """The loss of an automaton whose states are the orthonormal columns of `projection`, V (S, n).

    Without V, the automaton may be any: its states are first matched to its own values on the suffixes.
    """
    if automaton.alphabet != hankel.alphabet:
        raise InputError("The automaton and the Hankel block must have the same alphabet.")
    automaton = automaton.to(hankel.statistic)
    operators, final = automaton.operators, automaton.final * hankel.column_scale[0]
    if projection is None:
        backward = automaton.backward_vectors(hankel.basis.suffixes) * hankel.column_scale[:, None]
        projection = np.asarray(linalg.orth(backward), dtype=np.float64)
        change = backward.T @ projection
        inverse = np.linalg.pinv(change)
        operators, final = inverse @ operators @ change, inverse @ final
    elif projection.shape != (hankel.H.shape[1], automaton.states):
        raise InputError("projection must have a row for each suffix and a column for each state.")
    shifts, end = _residuals(hankel, projection, operators, final)
    return float(np.vdot(shifts, shifts) + end @ end)


def descend(hankel: Hankel, rank: int, tolerance: float = 1e-3, most_steps: int = 500) -> Descent:
    """Lower the local loss over V and the operators jointly, from the SVD method's solution.

    For any V the best operators are a least-squares fit, so L-BFGS searches over the span of V alone.
    """
    tolerance = number(tolerance, "tolerance", 0, 1, above_least=True)
    start = SvdMethod(hankel, rank).projection
    first_loss, first_gradient = _loss_and_gradient(hankel, start)
    losses, best, error = [first_loss], start, 0.0

    def relative(flat: Floats) -> tuple[float, Floats]:
        pulse()
        loss, gradient = _loss_and_gradient(hankel, flat.reshape(start.shape))
        return loss / first_loss, gradient.ravel() / first_loss

    def record(intermediate_result: optimize.OptimizeResult) -> None:
        losses.append(intermediate_result.fun * first_loss)

    # At full rank there is no other span, and at a loss of rounding error there is nothing to gain.
    if rank < len(start) and first_loss > 1e-26 * np.vdot(hankel.H, hankel.H) and first_gradient.any():
        size = np.abs(first_gradient).max() / first_loss
        options: Any = {
            "maxiter": whole_number(most_steps, "most_steps", 1),
            "gtol": tolerance * size,
            "ftol": 0,
        }
        found = optimize.minimize(
            relative, start.ravel(), jac=True, method="L-BFGS-B", callback=record, options=options
        )
        best, error = np.linalg.qr(found.x.reshape(start.shape))[0], float(np.abs(found.jac).max() / size)
    automaton = hankel.automaton(hankel.H[0] @ best, *_best_operators(hankel, best))
    return Descent(automaton, best, np.array(losses), Convergence(len(losses) - 1, error, tolerance))


def _projected_shifts(hankel: Hankel, projection: Floats) -> Floats:
    return np.asarray(hankel.shifted @ projection).reshape(
        len(hankel.alphabet), len(hankel.H), projection.shape[1]
    )


def _best_operators(hankel: Hankel, projection: Floats) -> tuple[Floats, Floats]:
    inverse = np.linalg.pinv(hankel.H @ projection)
    return inverse @ _projected_shifts(hankel, projection), inverse @ hankel.H[:, 0]


def _residuals(hankel: Hankel, projection: Floats, operators: Floats, final: Floats) -> tuple[Floats, Floats]:
    states = hankel.H @ projection
    return states @ operators - _projected_shifts(hankel, projection), states @ final - hankel.H[:, 0]


def _loss_and_gradient(hankel: Hankel, spanning: Floats) -> tuple[float, Floats]:
    projection, triangle = np.linalg.qr(spanning)
    operators, final = _best_operators(hankel, projection)
    shifts, end = _residuals(hankel, projection, operators, final)
    through_states = (shifts @ operators.transpose(0, 2, 1)).sum(axis=0) + np.outer(end, final)
    gradient = 2 * (hankel.H.T @ through_states - hankel.shifted.T @ shifts.reshape(-1, len(final)))
    gradient -= projection @ (projection.T @ gradient)
    return float(np.vdot(shifts, shifts) + end @ end), np.linalg.solve(triangle, gradient.T).T
