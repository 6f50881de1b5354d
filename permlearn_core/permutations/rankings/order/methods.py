"""Other well-known ways to order the items, to set beside the recommended one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.losses import motifs
from permlearn_core.permutations.rankings.order.kemeny import kemeny_order
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.rankings.words import named
from permlearn_core.pulse import pulse

if TYPE_CHECKING:
    import pandas as pd

MOST_ITEMS_ASSIGNED = 1_500

_MOTIF = "Best for the motif"


@dataclass(frozen=True, eq=False, repr=False)
class OtherOrders:
    """Each method's `places` (n,) for the `items`, from 1; tied items share the first of their places.

    `reversed_pairs` counts the trials' pairwise preferences that each order goes against, a tie as half.
    `kemeny_is_exact` says whether Kemeny's order is proven to have the fewest.
    """

    items: tuple[str, ...]
    places: Mapping[str, Ints]
    reversed_pairs: Mapping[str, float]
    kemeny_is_exact: bool

    def __repr__(self) -> str:
        return f"<OtherOrders: {self.summary}>"

    @property
    def summary(self) -> str:
        """Where the methods disagree with the recommended order."""
        (_, usual), *others = self.places.items()
        if not (moved := int(np.any([places != usual for _, places in others], axis=0).sum())):
            words = "Every method gives the same order."
        else:
            rivals: dict[str, list[str]] = {}
            for method, places in others:
                if ((places == 1) != (usual == 1)).any():
                    leaders = named([self.items[item] for item in np.flatnonzero(places == 1)])
                    rivals.setdefault(leaders, []).append(method)
            claims = [f"{named(methods)} would put {leaders} first" for leaders, methods in rivals.items()]
            first = "; ".join(claims) or "all agree on first place"
            words = f"The methods disagree on the places of {moved:,} of {len(usual):,} items: {first}."
        if not self.kemeny_is_exact:
            words += " Kemeny's order is the best that a search found, and is not proven best."
        if _MOTIF not in self.places:
            words += (
                f" The best order for the motif is left out, as it is above {MOST_ITEMS_ASSIGNED:,} items."
            )
        return words

    def to_frame(self) -> "pd.DataFrame":
        import pandas as pd

        table = pd.DataFrame(dict(self.places), pd.Index(self.items, name="item"))
        return table if self.kemeny_is_exact else table.rename(columns={"Kemeny": "Kemeny (not proven)"})


def other_orders(
    rankings: Rankings,
    items: Sequence[str],
    known: Mapping[str, Ints],
    ahead: Floats,
    motif: motifs.Motif,
) -> OtherOrders:
    """`items` are in the recommended order, as are the places already `known` and the head-to-head table."""
    row_of = {name: row for row, name in enumerate(rankings.items)}
    held = rankings.occupancy(rankings.weights, stretched=True)[[row_of[name] for name in items]]
    pulse()
    seen = held.sum(axis=1)
    points = np.divide(-held @ np.arange(rankings.n), seen, out=np.full(rankings.n, -np.inf), where=seen > 0)
    kemeny, exact = kemeny_order(ahead)
    places = {
        **known,
        "Kemeny": _kemeny_places(kemeny, ahead),
        "Borda": places_by(points, 1e-9),
    }
    if rankings.n <= MOST_ITEMS_ASSIGNED:
        places[_MOTIF] = _least_loss_places(held @ motifs.motif(motif, rankings.n))
    against = {
        method: float((ahead[each[:, None] > each].sum() + ahead[each[:, None] >= each].sum()) / 2)
        for method, each in places.items()
    }
    return OtherOrders(tuple(items), {method: each + 1 for method, each in places.items()}, against, exact)


def places_by(scores: Floats, within: float) -> Ints:
    """(n,): places from 0, highest score first. Scores that are equal to `within` rounding share a place.

    >>> places_by(np.array([0.3, 0.1 + 0.2, 0.0, 1.0]), 1e-9).tolist()
    [1, 1, 3, 0]
    """
    order = np.argsort(-scores)
    drops = np.append(True, scores[order[1:]] < scores[order[:-1]] - within)
    return np.maximum.accumulate(np.arange(len(order)) * drops)[np.argsort(order)]


def _kemeny_places(order: Ints, ahead: Floats) -> Ints:
    """Neighbours share a place if no majority parts them."""
    level = np.isclose(ahead, ahead.T, rtol=1e-12, atol=0.0)
    places, first = np.empty_like(order), 0
    for place, item in enumerate(order.tolist()):
        if not level[item, order[first:place]].all():
            first = place
        places[item] = first
    return places


def _least_loss_places(losses: Floats) -> Ints:
    """Of the best permutations, the nearest to 0, 1, 2, ... Neighbours that swap for free are tied."""
    n = len(losses)
    losses = losses / (losses.max() or 1.0)
    steps = np.arange(n) / n
    order = np.argsort(least_loss_permutation(losses + 1e-9 * np.subtract.outer(steps, steps) ** 2))
    places, first = np.empty_like(order), 0
    for place, item in enumerate(order.tolist()):
        # Any order of a run costs the same if its rows differ only by constants over its positions.
        block = losses[order[first : place + 1], first : place + 1]
        last_row, last_column = block[-1] - block[0], block[:, -1] - block[:, 0]
        if max(np.ptp(last_row), np.ptp(last_column)) > 1e-12:
            first = place
        places[item] = first
    return places
