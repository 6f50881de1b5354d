"""The 2009 paper's headline: how three learners' bounds on regret grow with the number of items."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import scipy
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.names import data_frame

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Guarantees:
    """`bounds` maps "permelearn", "hedge" and "perturbed_leader" to the most regret at `sizes` (k,)."""

    sizes: Ints
    best_loss: Floats
    bounds: Mapping[str, Floats]

    def __repr__(self) -> str:
        last = ", ".join(f"{name} {bounds[-1]:.3g}" for name, bounds in self.bounds.items())
        return f"<Guarantees: at n = {self.sizes[-1]:,}, {last}>"

    def to_frame(self) -> "pd.DataFrame":
        """A row for each number of items, and a column for each learner."""
        return data_frame(self.bounds, self.sizes.tolist()).rename_axis("n")


def compare_bounds(sizes: Iterable[int], best_loss: ArrayLike) -> Guarantees:
    """Each learner's bound on regret for n in `sizes`, with its rate tuned to L = `best_loss`, one or (k,).

    PermELearn's is sqrt(2 L n ln n) + n ln n. Hedge's is the same with n ln n! for n ln n. The perturbed
    leader's is the least of eps L + 8 n^3 (1 + ln n) / eps for eps up to 1.

    >>> compare_bounds([10, 100], best_loss=1_000).to_frame().round().astype(int).values.tolist()
    [[238, 701, 27421], [1420, 44903, 44842361]]
    """
    counts = np.array([whole_number(size, "Each size", 1, 10**9) for size in sizes], dtype=np.intp)
    loss = finite_array(np.atleast_1d(best_loss), "best_loss", 1)
    if not len(counts) or len(loss) not in (1, len(counts)) or loss.min() < 0:
        raise InputError("Give at least one size, and a best_loss of at least 0 for all sizes or for each.")
    n, loss = counts.astype(np.float64), np.broadcast_to(loss, counts.shape)
    divergences = {"permelearn": n * np.log(n), "hedge": n * scipy.special.gammaln(n + 1)}
    bounds = {name: np.sqrt(2 * loss * divergence) + divergence for name, divergence in divergences.items()}
    noise = 8 * n**3 * (1 + np.log(n))
    eps = np.sqrt(noise / np.maximum(loss, noise))
    return Guarantees(counts, loss, {**bounds, "perturbed_leader": eps * loss + noise / eps})
