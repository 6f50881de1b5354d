"""A series of rankings, with ties and unranked items, and the losses that a motif makes of them."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import first_cell
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.losses import motifs
from permlearn_core.permutations.losses.streams import Losses, Series
from permlearn_core.sharing import lazy, read_only

if TYPE_CHECKING:
    import pandas as pd

Places = NDArray[np.int16]

_CHUNK_CELLS = 2**18


class Rankings(Series):
    """In trial t, item i and those tied with it share the positions `start[t, i]` to `stop[t, i]` - 1.

    Unranked items tie for the positions that the ranked ones leave. Build one with `from_positions`.

    >>> rankings = Rankings.from_positions([[2, 1, 3], [1, np.nan, np.nan]], items=["Tea", "Milk", "Soda"])
    >>> rankings.to_frame()
       Tea  Milk  Soda
    1  2.0   1.0   3.0
    2  1.0   2.5   2.5
    >>> rankings.losses("mismatch")[1].tolist()
    [[0.0, 1.0, 1.0], [1.0, 0.5, 0.5], [1.0, 0.5, 0.5]]
    """

    def __init__(
        self,
        start: Places,
        stop: Places,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
    ) -> None:
        super().__init__(start.shape[1], len(start), items, labels)
        self.start, self.stop = read_only(start), read_only(stop)

    @classmethod
    def from_positions(
        cls, array: ArrayLike, items: Iterable[object] | None = None, labels: Iterable[object] | None = None
    ) -> "Rankings":
        """From a (T, n) array in which lower is better, equal values tie and NaN is unranked.

        A DataFrame's columns name the items, unless `items` does.
        """
        if hasattr(array, "columns") and hasattr(array, "to_numpy"):
            items = array.columns if items is None else items
            array = array.to_numpy(object, na_value=np.nan)
        values = _table(array)
        start, stop = np.empty(values.shape, np.int16), np.empty(values.shape, np.int16)
        for rows in chunks(*values.shape):
            start[rows], stop[rows] = _shared_positions(values[rows])
        return cls(start, stop, items, labels)

    def to_frame(self) -> "pd.DataFrame":
        """Trials by items: the position from 1, averaged over the positions that an item shares."""
        import pandas as pd  # Slow to import, and nothing else here needs it.

        return pd.DataFrame(
            (self.start + self.stop + 1) / 2, index=list(self.labels), columns=list(self.items)
        )

    def losses(self, motif: motifs.Motif = "distance") -> Losses:
        """L[i, j] = M[true position of i, j], averaged over the positions that i shares."""
        return _MotifLosses(self, motifs.motif(motif, self.n))

    def occupancy(self) -> Floats:
        """(n, n): how often each item held each position, with a tie's positions shared equally."""
        n = self.n
        steps = np.zeros(n * (n + 1))
        offsets = (n + 1) * np.arange(n)
        for rows in chunks(len(self), n):
            share = (1 / (self.stop[rows] - self.start[rows])).ravel()
            steps += np.bincount((self.start[rows] + offsets).ravel(), share, len(steps))
            steps -= np.bincount((self.stop[rows] + offsets).ravel(), share, len(steps))
        return steps.reshape(n, n + 1).cumsum(axis=1)[:, :n].clip(min=0.0)

    def mean_rank_order(self) -> Ints:
        """(n,): the permutation that orders the items by their mean position."""
        totals = self.start.sum(axis=0) + self.stop.sum(axis=0)
        return np.argsort(np.argsort(totals, kind="stable"))


def chunks(trials: int, n: int) -> Iterator[slice]:
    """Runs of trials small enough that temporary arrays cost little beside the rankings."""
    size = max(1, _CHUNK_CELLS // n)
    return (slice(first, min(first + size, trials)) for first in range(0, trials, size))


def _table(array: ArrayLike) -> NDArray[np.floating | np.integer]:
    try:
        values = np.asarray(array)
        if values.dtype.kind == "c":
            raise TypeError("complex")
        if values.dtype.kind not in "iuf":
            values = values.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError("Positions must be numbers, or NaN if unranked, in rows of equal length.") from error
    if values.ndim != 2:
        raise InputError(f"Positions must be a table of trials by items, but their shape is {values.shape}.")
    check_size(values.shape[1], len(values))
    if (infinite := np.isinf(values)).any():
        raise InputError("The position at ", first_cell(infinite), " is infinite. Use NaN for unranked.")
    return values


def _shared_positions(values: NDArray[np.floating | np.integer]) -> tuple[Places, Places]:
    n = values.shape[1]
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.inf, values)
    order = values.argsort(axis=1)
    ordered = np.take_along_axis(values, order, axis=1)
    boundary = np.ones((len(values), n + 1), dtype=np.bool_)
    boundary[:, 1:-1] = ordered[:, 1:] != ordered[:, :-1]
    positions = np.arange(n + 1, dtype=np.int16)
    last_boundary = np.maximum.accumulate(np.where(boundary, positions, 0), axis=1)
    next_boundary = np.minimum.accumulate(np.where(boundary, positions, n)[:, ::-1], axis=1)[:, ::-1]
    start, stop = np.empty(values.shape, np.int16), np.empty(values.shape, np.int16)
    np.put_along_axis(start, order, last_boundary[:, :-1], axis=1)
    np.put_along_axis(stop, order, next_boundary[:, 1:], axis=1)
    return start, stop


class _MotifLosses(Losses):
    def __init__(self, rankings: Rankings, motif: Floats) -> None:
        super().__init__(rankings.n, len(rankings), rankings.items, rankings.labels)
        self._rankings, self._motif = rankings, motif
        self._has_ties = (rankings.stop - rankings.start).max(axis=1) > 1

    @lazy
    def _rows_before(self) -> Floats:
        return np.vstack([np.zeros(self.n), self._motif.cumsum(axis=0)])

    def _matrix(self, t: int) -> Floats:
        start = self._rankings.start[t]
        loss: Floats = self._motif.take(start, axis=0)
        if self._has_ties[t]:
            stop = self._rankings.stop[t]
            tied = np.flatnonzero(stop - start > 1)
            start, stop = start[tied], stop[tied]
            mean = (self._rows_before[stop] - self._rows_before[start]) / (stop - start)[:, None]
            loss[tied] = np.minimum(mean, 1.0)
        return loss

    def _sum(self) -> Floats:
        return self._rankings.occupancy() @ self._motif
