"""Sequences merged on their common prefixes, so that a pass over them handles each prefix once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.spectral.passes.lanes import LONG, UNIT, Lanes, compact

# Deeper prefixes are seldom shared, and looking costs a sort for each level. No lane is shorter.
_DEEPEST_SHARED = 2 * UNIT
_LANES = 600


@dataclass(frozen=True, eq=False)
class PrefixTree:
    """One node for each prefix, in order of length and then of last symbol. Node 0 is the empty prefix.

    `parents`, `codes` (the last symbol), `visits` and `stops` (how many sequences reach the node, and
    end there) are (nodes,). The prefixes of length t are the nodes `levels[t]:levels[t + 1]`. `path`
    is the node that each symbol of the input leads to, and `leaves` the last node of each sequence.

    If a sequence is longer than `LONG`, the tree is folded so that its levels stay wide: each of the
    `lanes` starts at level 1 again, although its parent is in the last level.

    >>> tree = PrefixTree.build(np.array([0, 1, 0]), lengths=np.array([2, 1]))
    >>> tree.parents, tree.visits, tree.stops
    (array([0, 0, 1]), array([2., 2., 1.]), array([0., 1., 1.]))
    """

    parents: Ints
    codes: Ints
    visits: Floats
    stops: Floats
    levels: Ints
    path: Ints
    leaves: Ints
    lanes: Lanes | None

    @classmethod
    def build(
        cls, codes: Ints, lengths: Ints, ended: Bools | None = None, weights: Floats | None = None
    ) -> "PrefixTree":
        """From sequences laid end to end. Those not `ended` break off, and count as no stop."""
        codes, ends = codes.astype(np.intp), np.cumsum(lengths)
        depths = np.arange(1, len(codes) + 1) - np.repeat(ends - lengths, lengths)
        twins = _first_twins(codes, ends - lengths, lengths)
        firsts = np.flatnonzero(twins == np.arange(len(codes)))
        lanes = Lanes.about(_LANES, lengths) if lengths.max(initial=0) > LONG else None
        levels = ((depths[firsts] - 1) % lanes.size + 1 if lanes else depths[firsts]).astype(np.int16)
        firsts = firsts[np.lexsort((compact(codes[firsts], codes.max(initial=0)), levels))]
        size = len(firsts) + 1
        nodes = np.zeros(len(codes), dtype=np.intp)
        nodes[firsts] = np.arange(1, size)
        path = nodes[twins]
        leaves = np.where(lengths > 0, np.append(0, path)[ends], 0)
        counts = np.ones(len(lengths)) if weights is None else weights
        return cls(
            parents=np.append(0, np.where(depths[firsts] > 1, path[firsts - 1], 0)),
            codes=np.append(0, codes[firsts]),
            visits=np.append(counts.sum(), np.bincount(path, counts.repeat(lengths), size)[1:]),
            stops=np.bincount(leaves, counts if ended is None else counts * ended, size).astype(float),
            levels=np.append(0, 1 + np.cumsum(np.bincount(levels, minlength=1))),
            path=path,
            leaves=leaves,
            lanes=lanes,
        )

    def __len__(self) -> int:
        return len(self.parents)

    @cached_property
    def events(self) -> float:
        """The number of symbols and ends."""
        return float(self.visits[1:].sum() + self.stops.sum())

    def record(self, nodes: slice, probabilities: Floats, steps: Floats, ends: Floats) -> None:
        """Copy the predictions at `nodes`, (m, k + 1), into their `ends` and their children's `steps`."""
        order, parents = self._by_parent
        first, last = parents.searchsorted([nodes.start, nodes.stop])
        children = order[first:last]
        steps[children] = probabilities[parents[first:last] - nodes.start, self.codes[children]]
        ends[nodes] = probabilities[:, -1]

    @cached_property
    def _by_parent(self) -> tuple[Ints, Ints]:
        order = 1 + np.argsort(self.parents[1:], kind="stable")
        return order, self.parents[order]

    def log_likelihood(self, steps: Floats, ends: Floats) -> float:
        """The total, given each node's probability of its last symbol and of ending there."""
        stopped = np.flatnonzero(self.stops)
        return float(self.visits[1:] @ np.log(steps[1:]) + self.stops[stopped] @ np.log(ends[stopped]))


def _first_twins(codes: Ints, starts: Ints, lengths: Ints) -> Ints:
    """For each position, the first position that ends the same prefix."""
    twins = np.arange(len(codes))
    width = codes.max(initial=0) + 1
    groups = np.zeros(len(starts), dtype=np.intp)
    for depth in range(_DEEPEST_SHARED):
        alive = lengths > depth
        starts, lengths, groups = starts[alive], lengths[alive], groups[alive]
        if len(starts) < 2:
            break
        positions = starts + depth
        _, first, groups, counts = np.unique(
            groups * width + codes[positions], return_index=True, return_inverse=True, return_counts=True
        )
        twins[positions] = positions[first[groups]]
        lengths = np.where(counts[groups] > 1, lengths, 0)
    return twins
