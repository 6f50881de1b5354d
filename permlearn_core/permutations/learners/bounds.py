"""The guarantee for a fixed rate, and the rate that makes the most of it."""

import math

from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number
from permlearn_core.permutations.game.comparators import Comparator
from permlearn_core.permutations.limits import check_items
from permlearn_core.permutations.losses.streams import Losses, Source, as_source


def initial_divergence(n: int) -> float:
    """n ln n: the relative entropy from any permutation to the uniform matrix."""
    return n * math.log(n)


def fixed_rate_bound(divergence: float | Floats, eta: float, best_loss: Floats) -> Floats | None:
    """The regret allowed by loss <= (divergence + eta L_best) / (1 - e^-eta). A rate of 0 has no bound."""
    return (divergence + eta * best_loss) / -math.expm1(-eta) - best_loss if eta > 1e-200 else None


def rate_for(divergence: float, loss_estimate: float) -> float:
    return math.log1p(math.sqrt(2 * divergence / number(loss_estimate, "loss_estimate", above_least=True)))


def tuned_eta(n: int, loss_estimate: float) -> float:
    """The paper's rate, ln(1 + sqrt(2 n ln n / L_est)), for an estimate L_est >= L_best.

    >>> round(tuned_eta(8, 100), 4)
    0.4554
    """
    return rate_for(initial_divergence(check_items(n)), loss_estimate)


def tuned_bound(n: int, loss_estimate: float) -> float:
    """sqrt(2 L_est n ln n) + n ln n: the most regret at `tuned_eta`, provided that L_est >= L_best."""
    divergence = initial_divergence(check_items(n))
    return math.sqrt(2 * number(loss_estimate, "loss_estimate") * divergence) + divergence


def loss_estimate(source: Source | ArrayLike, comparator: Comparator = "permutation") -> float:
    """L_est: max(L_best, 1) where the losses are known beforehand, and n T against an adversary."""
    source = as_source(source)
    return max(source.best_loss(comparator), 1.0) if isinstance(source, Losses) else source.n * len(source)


def paper_eta(source: Source | ArrayLike) -> float:
    """`tuned_eta` at the source's `loss_estimate`."""
    source = as_source(source)
    return tuned_eta(source.n, loss_estimate(source))
