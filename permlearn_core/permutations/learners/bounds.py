"""The guarantee for a fixed rate, and the rate that makes the most of it."""

import math

import scipy
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.losses.streams import Losses, Source, as_source
from permlearn_core.permutations.shapes import Shape, as_shape


def initial_divergence(n: int | Shape) -> float:
    """The most relative entropy from an assignment to the even weights: n ln n among permutations."""
    if not isinstance(n, Shape):
        return n * math.log(n)
    if n.is_square:
        return initial_divergence(n.n)
    # The even weights are row factors times column factors, so every assignment has the same cross-entropy
    # with them. Empty seats add their own term, since several can share a cell.
    crowding = n.empty_seats * math.log(max(min(n.empty_seats, int(n.capacities.max())), 1))
    return max(float(scipy.special.entr(n.even_weights()).sum()) + crowding, 0.0)


def fixed_rate_bound(divergence: float | Floats, eta: float, best_loss: Floats) -> Floats | None:
    """The regret allowed by loss <= (divergence + eta L_best) / (1 - e^-eta). A rate of 0 has no bound."""
    return (divergence + eta * best_loss) / -math.expm1(-eta) - best_loss if eta > 1e-200 else None


def rate_for(divergence: float, loss_estimate: float) -> float:
    return math.log1p(math.sqrt(2 * divergence / number(loss_estimate, "loss_estimate", above_least=True)))


def tuned_eta(n: int | Shape, loss_estimate: float) -> float:
    """The paper's rate, ln(1 + sqrt(2 n ln n / L_est)), for an estimate L_est >= L_best.

    >>> round(tuned_eta(8, 100), 4)
    0.4554
    """
    return rate_for(initial_divergence(as_shape(n)), loss_estimate)


def loss_estimate(source: Source | ArrayLike, comparator: Comparator = "permutation") -> float:
    """L_est: max(L_best, 1) where the losses are known beforehand, and n T against an adversary."""
    source = as_source(source)
    return max(source.best_loss(comparator), 1.0) if isinstance(source, Losses) else source.n * len(source)


def paper_eta(source: Source | ArrayLike) -> float:
    """`tuned_eta` at the source's `loss_estimate`."""
    source = as_source(source)
    return tuned_eta(source.shape, loss_estimate(source))
