"""Starting points for EM that beat random ones: from a spectral model, and from a larger solution."""

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.hidden import HiddenStateModel, normalised
from permlearn_core.spectral.passes.prefix_tree import PrefixTree
from permlearn_core.spectral.solvers.baum_welch import maximised
from permlearn_core.spectral.solvers.forward_backward import Counts

_CLUSTERED = 5_000
_CLUSTERING_STEPS = 8
_BLUR = 0.05


class SpectralStarts:
    """Prefixes with similar spectral states have similar futures, so each cluster of them is a state."""

    def __init__(self, model: Model, tree: PrefixTree) -> None:
        self._alphabet, self._tree = model.alphabet, tree
        self._directions = _unit(np.concatenate(list(model.states_along(tree))))

    def draw(self, states: int, by_symbol: bool, rng: np.random.Generator) -> HiddenStateModel:
        tree, k = self._tree, len(self._alphabet)
        points = self._directions[rng.choice(len(tree), _CLUSTERED, p=normalised(tree.visits))]
        cluster = (self._directions @ _centres(points, states, rng).T).argmax(axis=1)
        sources, codes, visits = cluster[tree.parents[1:]], tree.codes[1:], tree.visits[1:]
        emissions, transitions = np.zeros((states, k + 1)), np.zeros((k if by_symbol else 1, states, states))
        np.add.at(emissions, (sources, codes), visits)
        np.add.at(emissions, (cluster, k), tree.stops)
        np.add.at(transitions, (codes * by_symbol, sources, cluster[1:]), visits)
        # EM cannot revive a zero.
        counts = (np.eye(states)[cluster[0]], emissions, transitions)
        return maximised(Counts(*(normalised(own + 1e-3) for own in counts)), self._alphabet, _BLUR)


def merged(model: HiddenStateModel, counts: Counts, states: int) -> HiddenStateModel:
    """Down to `states`, by joining those that are little used or agree on the next two symbols."""
    usage = counts.emissions.sum(axis=1) + 1e-9
    roots, following = np.sqrt(model.emissions), np.sqrt(model.transitions @ model.emissions)
    # The Bhattacharyya coefficient: for each first symbol, the agreement on it times that on the second.
    agreement = np.outer(roots[:, -1], roots[:, -1])
    firsts = roots.T[:-1, :, None] if model.by_symbol else roots[None, :, :-1]
    agreement += ((firsts @ firsts.mT) * (following @ following.mT)).sum(axis=0)
    cost = (1 - agreement) * np.outer(usage, usage) / np.add.outer(usage, usage)
    np.fill_diagonal(cost, np.inf)
    group: Ints = np.arange(model.states)
    for _ in range(model.states - states):
        absorbed, kept = sorted(divmod(int(cost.argmin()), model.states), key=lambda state: usage[state])
        group[group == absorbed] = kept
        cost[absorbed] = cost[:, absorbed] = np.inf
    join = np.equal.outer(group, np.unique(group)).astype(float)
    joined = Counts(counts.initial @ join, join.T @ counts.emissions, join.T @ counts.transitions @ join)
    return maximised(joined, model.alphabet, pseudocount=1)


def _centres(points: Floats, count: int, rng: np.random.Generator) -> Floats:
    """Spherical k-means, seeded as in k-means++."""
    seeds, distances = [points[0]], np.full(len(points), np.inf)
    for _ in range(count - 1):
        distances = np.minimum(distances, np.abs(1 - points @ seeds[-1]) + 1e-12)
        seeds.append(points[rng.choice(len(points), p=normalised(distances))])
    centres = np.array(seeds)
    for _ in range(_CLUSTERING_STEPS):
        members = np.eye(count)[(points @ centres.T).argmax(axis=1)]
        centres = _unit(members.T @ points + 1e-9 * centres)
    return centres


def _unit(rows: Floats) -> Floats:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-100))
