"""A learner's random prediction, and the components that it was drawn among."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.birkhoff.decomposition import Term, peel_as_given, stacked
from permlearn_core.permutations.birkhoff.repair import equal_sums
from permlearn_core.permutations.birkhoff.sampling import SUMS_FIT, draw_by_halving

MOST_ITEMS_DECOMPOSED = 200


@dataclass(frozen=True, eq=False)
class Draw:
    """The prediction `permutation` (n,), beside the leading components of the expected matrix.

    `weights` (k,) and `permutations` (k, n) are those components, and `rest` is the weight of all others.
    If the prediction was drawn among the components, `index` is its place among them, which may be k or
    more, and `weight` is its weight. If the learner drew it another way, both are None. For a learner of
    mappings or of a `Shape`'s assignments, "permutation" means one of those throughout.
    """

    permutation: Ints
    weights: Floats
    permutations: Ints
    index: int | None = None
    weight: float | None = None

    @classmethod
    def certain(cls, permutation: Ints, leading: int) -> "Draw":
        """The draw of a learner that leaves nothing to chance."""
        return cls(permutation, np.ones(1)[:leading], permutation[None][:leading], index=0, weight=1.0)

    @property
    def rest(self) -> float:
        return max(0.0, 1 - float(self.weights.sum()))

    @property
    def from_components(self) -> bool:
        return self.index is not None


def draw_component(
    expected: Floats,
    rng: np.random.Generator,
    leading: int,
    capacities: Ints | None = None,
    most_items: int = MOST_ITEMS_DECOMPOSED,
) -> Draw:
    """Peel only as far as a random number reaches, and on to the `leading` terms."""
    if len(expected) > most_items:
        prediction = draw_by_halving(equal_sums(expected, SUMS_FIT, capacities), rng)
        return drawn_otherwise(prediction, expected, leading, capacities)
    peeling = peel_as_given(expected, capacities=capacities)
    terms: list[Term] = []
    ahead = rng.random()
    for term in peeling:
        terms.append(term)
        ahead -= term.weight
        if ahead < 0:
            break
    # Should the number fall in the 1e-9 or so that imperfect sums leave over, the heaviest term takes it.
    index = len(terms) - 1 if ahead < 0 else 0
    terms.extend(islice(peeling, max(0, leading - len(terms))))
    weights, permutations, _ = stacked(terms[:leading], len(expected))
    return Draw(terms[index].permutation, weights, permutations, index, terms[index].weight)


def drawn_otherwise(prediction: Ints, expected: Floats, leading: int, capacities: Ints | None = None) -> Draw:
    """A prediction that did not come from decomposing `expected`, beside that matrix's leading terms."""
    weights, permutations, _ = stacked(
        list(islice(peel_as_given(expected, capacities=capacities), leading)), len(expected)
    )
    return Draw(prediction, weights, permutations)
