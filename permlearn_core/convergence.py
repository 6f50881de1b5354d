"""The record that every iterative solver returns with its result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Convergence:
    """How far a solver got. `error` is measured on the result that was returned.

    >>> Convergence(steps=1000, error=1e-4, tolerance=1e-9).converged
    False
    """

    steps: int
    error: float
    tolerance: float

    @property
    def converged(self) -> bool:
        return bool(self.error <= self.tolerance)

    def __str__(self) -> str:
        verdict = "converged" if self.converged else "did not converge"
        steps = f"{self.steps:,} step{'' if self.steps == 1 else 's'}"
        return f"{verdict} in {steps} (error {self.error:.2g}, tolerance {self.tolerance:.2g})"
