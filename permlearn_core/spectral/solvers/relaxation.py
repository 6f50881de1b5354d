"""The convex relaxation: minimise |H B - H_sigma|_F^2 + tau |B|_*. A larger tau regularises more.

With H = U diag(s) V' and U' H_sigma = L Q', the optimum is V Y Q' for a square Y, so no step's cost grows
with the alphabet. ADMM finds Y; its linear step is diagonal, and Anderson mixing speeds it up.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import linalg, sparse

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array, number, whole_number
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.sharing import read_only
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.hankel.blocks import Hankel, numerical_rank
from permlearn_core.spectral.solvers.anderson import Anderson
from permlearn_core.spectral.solvers.path import SolutionPath

_OVER_RELAXATION = 1.7
_STEPS_BETWEEN_GAPS = 3
_SPARE_VECTORS = 16
_MOST_GUESSED_STEPS = 40
"""A tau that takes longer goes on with whole factorisations, for which ADMM is sure to converge."""
_COLUMNS_AT_ONCE = 4_000
_LARGEST_ENTRY = 1e50


@dataclass(frozen=True, eq=False, repr=False)
class ConvexSolution:
    """B = left @ diag(singular_values) @ right. `convergence.error` is the relative duality gap.

    `fit` is |H B - H_sigma|_F^2.
    """

    tau: float
    singular_values: Floats
    fit: float
    convergence: Convergence
    left: Floats
    _right: Floats
    _unmix: Floats
    _shifted: Floats | sparse.csr_array

    def __post_init__(self) -> None:
        read_only(self.singular_values, self.left)

    def __repr__(self) -> str:
        return f"<ConvexSolution: tau {self.tau:.3g}, rank {self.rank}, {self.convergence}>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each singular value of B."""
        return pd.DataFrame(
            {"singular value": self.singular_values}, pd.RangeIndex(1, self.rank + 1, name="state")
        )

    @property
    def rank(self) -> int:
        """The effective number of states."""
        return len(self.singular_values)

    @property
    def objective(self) -> float:
        return self.fit + self.tau * float(self.singular_values.sum())

    @property
    def right(self) -> Floats:
        return np.asarray(self._right @ self._unmix @ self._shifted)

    @property
    def operators(self) -> Floats:
        """(S, k S): B, the operators side by side."""
        return (self.left * self.singular_values) @ self.right


class Relaxation:
    """One problem, factorised once for any number of values of tau."""

    def __init__(self, H: ArrayLike, H_sigma: ArrayLike | sparse.csr_array) -> None:
        block = finite_array(H, "H", 2)
        shifted: Floats | sparse.csr_array
        if sparse.issparse(H_sigma):
            shifted = sparse.csr_array(H_sigma).astype(np.float64)
            entries = finite_array(shifted.data, "The stored part of H_sigma", 1)
        else:
            entries = shifted = finite_array(H_sigma, "H_sigma", 2).copy()
        if not block.size or not shifted.shape[1] or shifted.shape[0] != len(block):
            raise InputError(
                f"H and H_sigma must have the same number of rows, and neither may be empty; their shapes "
                f"are {block.shape} and {shifted.shape}."
            )
        if max(np.abs(block).max(), np.abs(entries).max(initial=0)) > _LARGEST_ENTRY:
            raise InputError(f"H and H_sigma may hold no entry above {_LARGEST_ENTRY:g}. Scale them down.")
        u, spectrum, vt = np.linalg.svd(block, full_matrices=False)
        rank = max(numerical_rank(spectrum, block.shape), 1)
        self._spectrum, self._basis = spectrum[:rank, None], vt[:rank].T
        triangle = _triangle(shifted, u[:, :rank])
        # Q' = L^+ U' H_sigma is dense and as wide as H_sigma, so it is kept as these factors.
        self._target, self._shifted = triangle.T, shifted
        self._unmix = np.linalg.pinv(self._target) @ u[:, :rank].T
        self._total = float(np.vdot(entries, entries))
        self._unreachable = max(self._total - float(np.vdot(triangle, triangle)), 0.0)
        # The size of B's leading part, so that the number of steps does not depend on units.
        self._threshold = float(np.linalg.norm(triangle) / (np.linalg.norm(spectrum) or 1.0)) or 1.0
        self.tau_max = 2 * _spectral_norm(self._spectrum * self._target)
        """From here upward, B = 0."""

    def taus(self, count: int = 40, decades: float = 6) -> Floats:
        """A logarithmic grid from `tau_max` downward."""
        span = number(decades, "decades", 0, 16, above_least=True)
        return (self.tau_max or 1.0) * np.logspace(0, -span, whole_number(count, "count", 1, 10_000))

    def path(
        self, taus: Iterable[float], tolerance: float = 1e-4, most_steps: int = 2_000
    ) -> SolutionPath[ConvexSolution]:
        """A solution for each tau, lazily, each started from the one before."""
        tolerance = number(tolerance, "tolerance", 0, 1, above_least=True)
        return SolutionPath(
            self._solve(taus, tolerance, whole_number(most_steps, "most_steps", 1)), "tau", _row
        )

    @property
    def limit_norm(self) -> float:
        """The nuclear norm of H^+ H_sigma, which B tends to as tau tends to 0."""
        return float(np.linalg.norm(self._limit, "nuc"))

    def distance_to_limit(self, solution: ConvexSolution) -> float:
        """|B - H^+ H_sigma|_F over |H^+ H_sigma|_F."""
        square = (self._basis.T @ solution.left * solution.singular_values) @ solution._right
        return float(np.linalg.norm(square - self._limit) / (np.linalg.norm(self._limit) or 1))

    @property
    def outside(self) -> float:
        """The share of |H_sigma|_F^2 that lies outside the span of H's columns, and that no B can fit."""
        return self._unreachable / (self._total or 1)

    @property
    def _limit(self) -> Floats:
        return self._target / np.where(self._spectrum > 0, self._spectrum, np.inf)

    def _solve(self, taus: Iterable[float], tolerance: float, most_steps: int) -> Iterator[ConvexSolution]:
        # ADMM's whole state is the estimate plus its multiplier. With the penalty in step with tau, one
        # fixed shrinkage parts the two, and it carries over from one tau to the next.
        state, leading = np.zeros_like(self._target), None
        for given in taus:
            tau = number(given, "tau", above_least=True)
            if tau >= self.tau_max:
                state = np.zeros_like(state)
            penalty = tau / self._threshold
            denominator = 2 * self._spectrum**2 + penalty
            pull, keep = 2 * self._spectrum * self._target / denominator, penalty / denominator
            mixer = Anderson(state.size)
            for step in range(1, most_steps + 1):
                pulse()
                guess = leading if step <= _MOST_GUESSED_STEPS else None
                left, values, right, leading = _shrunk(state / self._threshold, guess)
                values *= self._threshold
                estimate = (left * values) @ right
                if step % _STEPS_BETWEEN_GAPS == 1 or step == most_steps:
                    fit, gap = self._fit_and_gap(estimate, float(values.sum()), tau)
                    if gap <= tolerance:
                        break
                state = mixer.step(
                    state, _OVER_RELAXATION * (pull + keep * (2 * estimate - state) - estimate)
                )
            convergence = Convergence(step, gap, tolerance)
            yield ConvexSolution(
                tau, values, fit, convergence, self._basis @ left, right, self._unmix, self._shifted
            )

    def _fit_and_gap(self, estimate: Floats, nuclear_norm: float, tau: float) -> tuple[float, float]:
        """With R = H_sigma - H B and c = min(1, tau / 2|H'R|_2), the dual is 2c <R, H_sigma> - c^2 |R|^2."""
        residual = self._target - self._spectrum * estimate
        fit = float(np.vdot(residual, residual)) + self._unreachable
        scale = tau / max(2 * _spectral_norm(self._spectrum * residual), tau)
        lower = 2 * scale * (float(np.vdot(residual, self._target)) + self._unreachable) - scale**2 * fit
        objective = fit + tau * nuclear_norm
        return fit, max(1 - lower / objective, 0.0) if objective else 0.0


def _row(solution: ConvexSolution) -> dict[str, object]:
    return {
        "tau": solution.tau,
        "rank": solution.rank,
        "nuclear norm": float(solution.singular_values.sum()),
        "fit": solution.fit,
        "duality gap": solution.convergence.error,
        "converged": solution.convergence.converged,
    }


def solve_convex(
    H: ArrayLike,
    H_sigma: ArrayLike | sparse.csr_array,
    tau: float,
    tolerance: float = 1e-4,
    most_steps: int = 2_000,
) -> ConvexSolution:
    """Minimise |H B - H_sigma|_F^2 + tau |B|_* to a relative duality gap of `tolerance`.

    >>> solution = solve_convex(np.eye(2), np.diag([3.0, 0.5]), tau=2.0, tolerance=1e-10)
    >>> solution.rank, solution.singular_values.round(3).tolist(), solution.convergence.converged
    (1, [2.0], True)
    """
    return next(Relaxation(H, H_sigma).path([tau], tolerance, most_steps))


def convex_automaton(hankel: Hankel, solution: ConvexSolution) -> Automaton:
    """initial = H[e, :], the operators B, and final the indicator of the empty suffix, in fewer states.

    Every backward vector lies in the span of B's columns and `final`, so rank + 1 states suffice.

    >>> from permlearn_core.spectral import full_basis, random_automaton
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


def _triangle(shifted: Floats | sparse.csr_array, directions: Floats) -> Floats:
    """The R of the QR factorisation of shifted' directions, from a slab of its rows at a time."""
    rows: Floats | sparse.csc_array | sparse.csr_array = shifted.T
    if isinstance(shifted, sparse.csr_array) and shifted.nnz:
        rows = shifted.T.tocsr()[np.unique(shifted.indices)]
    triangle: Floats = np.zeros((0, directions.shape[1]))
    for first in range(0, rows.shape[0], _COLUMNS_AT_ONCE):
        pulse()
        slab = rows[first : first + _COLUMNS_AT_ONCE] @ directions
        triangle = np.asarray(linalg.qr(np.vstack([triangle, slab]), mode="raw", check_finite=False)[1])
    return triangle


def _shrunk(matrix: Floats, guess: Floats | None) -> tuple[Floats, Floats, Floats, Floats | None]:
    """The SVD of `matrix` with 1 taken off each singular value, and those that reach 0 dropped.

    Last comes a `guess` for a matrix close to this one: the leading left vectors with some to spare, if they
    are few. One power step from those stands in for the whole factorisation. The gap judges the outcome.
    """
    if np.vdot(matrix, matrix) > 1e6:  # Squaring would blur the values near 1.
        left, values, right = np.linalg.svd(matrix, full_matrices=False)
        rank = int((values > 1).sum())
        return left[:, :rank], values[:rank] - 1, right[:rank], None
    span = None if guess is None else np.linalg.qr(matrix @ (matrix.T @ guess)).Q
    within = matrix if span is None else span.T @ matrix
    squares, vectors = np.linalg.eigh(within @ within.T)
    rank = int((squares > 1).sum())
    vectors, values = vectors[:, ::-1], np.sqrt(squares[::-1][:rank])
    leading = vectors[:, : rank + _SPARE_VECTORS].copy() if span is None else span @ vectors.copy()
    left = leading[:, :rank]
    pays = rank + _SPARE_VECTORS // 2 <= leading.shape[1] <= len(matrix) // 2 - _SPARE_VECTORS
    return left, values - 1, left.T @ matrix / values[:, None], leading if pays else None


def _spectral_norm(matrix: Floats) -> float:
    return float(np.sqrt(max(np.linalg.eigvalsh(matrix @ matrix.T)[-1], 0.0)))
