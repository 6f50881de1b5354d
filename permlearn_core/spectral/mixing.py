"""The weights of a mixture, fitted on held-out data."""

from collections.abc import Sequence

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.mixture import Mixture
from permlearn_core.spectral.models.prefix_tree import PrefixTree

_STEPS = 200
_LEAST_WEIGHT = 0.02


def mixture_weights(models: Sequence[Model], tree: PrefixTree) -> Floats:
    """The likeliest weights, by EM from equal ones. Those too small to repay their cost become zero."""
    stopped = np.flatnonzero(tree.stops)
    chances = np.array(
        [np.append(steps[1:], ends[stopped]) for steps, ends in (m.along(tree) for m in models)]
    )
    shares = np.append(tree.visits[1:], tree.stops[stopped]) / tree.events
    weights = np.full(len(models), 1 / len(models))
    for _ in range(_STEPS):
        weights *= chances @ (shares / (weights @ chances))
    weights[weights < min(_LEAST_WEIGHT, weights.max())] = 0
    return np.asarray(weights / weights.sum())


def mixed(models: Sequence[Model], weights: Floats) -> Model:
    """The mixture of the models that have any weight, or the only such model."""
    kept = tuple(model for model, weight in zip(models, weights, strict=True) if weight)
    return Mixture(kept[0].alphabet, kept, weights[weights > 0]) if len(kept) > 1 else kept[0]
