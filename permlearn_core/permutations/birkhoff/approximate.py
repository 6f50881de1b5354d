"""Predicting from a matrix whose sums are only near 1, and what that costs."""

from collections import deque
from dataclasses import dataclass

from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.balancing.balanced import balance
from permlearn_core.permutations.balancing.stepping import balancing_steps
from permlearn_core.permutations.balancing.support import require_perfect_matching
from permlearn_core.permutations.birkhoff.decomposition import peel_as_given, stacked
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.matrices import imbalance, loss_matrix, mixture, non_negative, square, table

MOST_EPS = 1 / 3


@dataclass(frozen=True, eq=False, repr=False)
class ApproximatePrediction:
    """The `permutations` (q, n), drawn by `weights` (q,), of a `matrix` whose sums are within 1 +- `eps`.

    `residual` is the weight that was missing when the last perfect matching went; `weights` are
    renormalised to make up for it.
    """

    matrix: Floats
    eps: float
    weights: Floats
    permutations: Ints
    residual: float

    def __repr__(self) -> str:
        extra = f"extra loss {self.extra_loss():.2g} of at most {self.bound:.2g}"
        return f"<ApproximatePrediction: {len(self.weights):,} terms, eps {self.eps:.2g}, {extra}>"

    @property
    def expected(self) -> Floats:
        """(n, n): the expectation of the draw, which is doubly stochastic."""
        return mixture(self.weights, self.permutations)

    @property
    def bound(self) -> float:
        """3 n^3 eps, the paper's bound on `extra_loss`."""
        return 3 * len(self.matrix) ** 3 * self.eps

    def extra_loss(self, loss: ArrayLike | None = None) -> float:
        """The draw's expected loss less matrix.loss. By default, under the loss that makes this largest."""
        difference = self.expected - self.matrix
        charged = difference > 0 if loss is None else loss_matrix(loss, len(difference))
        return float((difference * charged).sum())


def approximate_prediction(matrix: ArrayLike) -> ApproximatePrediction:
    """Divide `matrix` (n, n) by its smallest sum and peel until no perfect matching is left.

    >>> prediction = approximate_prediction([[0.9, 0, 0.05], [0, 0.9, 0.05], [0.05, 0.05, 0.9]])
    >>> [round(value, 4) for value in (prediction.residual, prediction.extra_loss(), prediction.bound)]
    [0.0526, 0.3, 4.05]
    """
    weights = square(non_negative(matrix))
    eps = imbalance(weights)
    if eps > MOST_EPS + 1e-12:
        raise InputError(f"The sums must be within 1/3 of 1, but one is off by {eps:.3g}. Balance further.")
    require_perfect_matching(weights > 1e-14)
    smallest = min(weights.sum(axis=0).min(), weights.sum(axis=1).min())
    peeled, permutations, _ = stacked(list(peel_as_given(weights / smallest, tolerance=1e-14)), len(weights))
    total = float(peeled.sum())
    return ApproximatePrediction(weights, eps, peeled / total, permutations, max(0.0, 1 - total))


@dataclass(frozen=True, eq=False, repr=False)
class EarlyStop:
    """The `prediction` after `steps` plain half-steps, beside the `limit` (n, n) of full balancing.

    `reached` is False if the steps ran out before the sums came within the eps asked for.
    """

    steps: int
    reached: bool
    prediction: ApproximatePrediction
    limit: Floats

    def __repr__(self) -> str:
        return f"<EarlyStop: {self.steps:,} steps, eps {self.prediction.eps:.2g}>"


def stop_early(matrix: ArrayLike, eps: float, log: bool = False, most_steps: int = 2_000) -> EarlyStop:
    """Take plain half-steps until every sum is within 1 +- `eps`, and predict from there.

    >>> stop = stop_early([[1 / 2, 1 / 2], [1 / 2, 1]], eps=0.01)
    >>> stop.steps, stop.prediction.extra_loss() <= stop.prediction.bound
    (3, True)
    """
    eps = number(eps, "eps", most=MOST_EPS, above_least=True)
    square(table(matrix))
    limit = balance(matrix, log, tolerance=1e-13).matrix
    steps = balancing_steps(matrix, "plain", log, eps, whole_number(most_steps, "most_steps"))
    [(count, last)] = deque(enumerate(steps), maxlen=1)
    return EarlyStop(count, last.error <= eps, approximate_prediction(last.matrix), limit)


def safe_eps(n: int, trials: int) -> float:
    """1 / (3 T n^3): the eps at which stopping early costs at most 1 in the whole run."""
    n, trials = check_size(n, trials)
    return 1 / (3 * trials * n**3)
