"""Which models to mix, and with what weights, judged on held-out data."""

from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.mixture import Mixture
from permlearn_core.spectral.passes.prefix_tree import PrefixTree

_STEPS = 40
_LEAST_GAIN = 0.5
_SLIGHT = 0.05


def choose_mixture(models: Sequence[Model], tree: PrefixTree, most: int) -> dict[Model, float]:
    """The weights of up to `most` of the models.

    It starts from the first, and keeps adding the one that raises the log-likelihood most, while that is by
    more than the half that fitting one useless weight gains on average.
    """
    stopped = np.flatnonzero(tree.stops)
    counts = np.append(tree.visits[1:], tree.stops[stopped])
    chances = np.array(
        [np.append(steps[1:], ends[stopped]) for steps, ends in (m.along(tree) for m in models)]
    )
    chosen = [0]
    best, weights = _weighted(chances[chosen], counts)
    while len(chosen) < min(most, len(models)):
        tried = {i: _weighted(chances[[*chosen, i]], counts) for i in range(len(models)) if i not in chosen}
        added = max(tried, key=lambda place: tried[place][0])
        if tried[added][0] < best + _LEAST_GAIN:
            break
        chosen.append(added)
        best, weights = tried[added]
    # Those that later ones have made redundant only cost time.
    needed = [place for place, weight in zip(chosen, weights, strict=True) if weight > _SLIGHT]
    log_likelihood, lean = _weighted(chances[needed], counts)
    if log_likelihood > best - _LEAST_GAIN:
        chosen, weights = needed, lean
    return {models[place]: float(weight) for place, weight in zip(chosen, weights, strict=True)}


def mixed(models: Sequence[Model], weights: Sequence[float]) -> Model:
    return Mixture(models[0].alphabet, tuple(models), np.array(weights)) if len(models) > 1 else models[0]


def _weighted(chances: Floats, counts: Floats) -> tuple[float, Floats]:
    """The log-likelihood and weights after EM from equal weights. Stopping early keeps equals near equal."""
    weights = np.full(len(chances), 1 / len(chances))
    for _ in range(_STEPS):
        weights *= chances @ (counts / (weights @ chances))
        weights /= weights.sum()
    return float(counts @ np.log(weights @ chances)), weights
