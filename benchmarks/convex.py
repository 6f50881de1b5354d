"""`solve_convex` against FISTA and CVXPY, each to a relative duality gap of 1e-4.

FISTA has adaptive restart, our reduction to a square problem and our shrinkage, and runs until it reaches the
gap. CVXPY runs at the loosest tolerance that reaches it.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count

import cvxpy
import numpy as np

from benchmarks.timing import best_seconds, print_table
from permlearn_core import spectral
from permlearn_core.spectral.solvers.relaxation import _shrunk

GAP = 1e-4
STEPS_BETWEEN_GAPS = 20


def relative_gap(H: np.ndarray, H_sigma: np.ndarray, tau: float, B: np.ndarray) -> float:
    residual = H_sigma - H @ B
    fit = np.vdot(residual, residual)
    scale = min(1, tau / (2 * np.linalg.norm(H.T @ residual, 2)))
    return 1 - (2 * scale * np.vdot(residual, H_sigma) - scale**2 * fit) / (
        fit + tau * np.linalg.norm(B, "nuc")
    )


class Fista(spectral.Relaxation):
    def solve(self, tau: float) -> np.ndarray:
        spectrum, target = self._spectrum, self._target
        step, momentum = 0.5 / spectrum.max() ** 2, 1.0
        Y = ahead = np.zeros_like(target)
        for steps in count(1):
            left, values, right = _shrunk(
                (ahead - 2 * step * spectrum * (spectrum * ahead - target)) / (step * tau)
            )
            values *= step * tau
            previous, Y = Y, left * values @ right
            if np.vdot(ahead - Y, Y - previous) > 0:  # O'Donoghue and Candès's gradient restart.
                momentum = 1.0
            last, momentum = momentum, (1 + np.sqrt(1 + 4 * momentum**2)) / 2
            ahead = Y + (last - 1) / momentum * (Y - previous)
            if steps % STEPS_BETWEEN_GAPS == 0 and self._fit_and_gap(Y, values.sum(), tau)[1] <= GAP:
                break
        return self._basis @ Y @ self._unmix @ self._shifted


def fista(H: np.ndarray, H_sigma: np.ndarray, tau: float) -> np.ndarray:
    return Fista(H, H_sigma).solve(tau)


def by_cvxpy(H: np.ndarray, H_sigma: np.ndarray, tau: float, eps: float) -> np.ndarray:
    B = cvxpy.Variable((H.shape[1], H_sigma.shape[1]))
    cvxpy.Problem(cvxpy.Minimize(cvxpy.sum_squares(H @ B - H_sigma) + tau * cvxpy.normNuc(B))).solve(
        "SCS", eps=eps
    )
    return B.value


def ours(H: np.ndarray, H_sigma: np.ndarray, tau: float) -> np.ndarray:
    return spectral.solve_convex(H, H_sigma, tau, GAP).operators


def rows() -> Iterator[list[object]]:
    for length, name, peer in (
        (2, "CVXPY (SCS)", by_cvxpy),
        (2, "FISTA", fista),
        (3, "FISTA", fista),
        (4, "FISTA", fista),
    ):
        for seed in range(2):
            rng = np.random.default_rng(seed)
            target = spectral.random_automaton(5, 3, rng)
            hankel = spectral.Hankel.from_sample(
                target.sample(20_000, rng), spectral.full_basis("abc", length)
            )
            # The tau that a user would want: the one with the least true error.
            relaxation, error = spectral.Relaxation(hankel.H, hankel.H_sigma), spectral.L1Error(target)
            path = relaxation.path(relaxation.taus())
            tau = min(path, key=lambda solution: error(spectral.convex_automaton(hankel, solution))).tau
            problem = (hankel.H, hankel.H_sigma.toarray(), tau)
            if peer is by_cvxpy:
                for eps in np.logspace(-4, -12, 9):
                    rival = partial(by_cvxpy, eps=eps)
                    if relative_gap(*problem, rival(*problem)) <= GAP:
                        break
            else:
                rival = peer
            seconds = best_seconds(
                {"ours": partial(ours, *problem), "peer": partial(rival, *problem)},
                repeats=5 if length == 2 else 1,
            )
            gaps = [f"{relative_gap(*problem, solver(*problem)):.0e}" for solver in (ours, rival)]
            times = [1000 * seconds["ours"], 1000 * seconds["peer"], seconds["peer"] / seconds["ours"]]
            yield [len(hankel.H), seed, name, *times, *gaps]


if __name__ == "__main__":
    header = ["Basis", "Target", "Peer", "Ours, ms", "Peer, ms", "Ratio", "Our gap", "Peer's gap"]
    print_table("The convex relaxation at the best tau", header, rows())
