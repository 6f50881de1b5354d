"""A series of rankings, with ties and absent items, and the losses that a motif makes of them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, Literal, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import finite_array, first_cell, one_of
from permlearn_core.errors import InputError, Positions
from permlearn_core.permutations.limits import check_size
from permlearn_core.permutations.losses import motifs
from permlearn_core.permutations.losses.streams import Losses, Series
from permlearn_core.permutations.names import Numbered
from permlearn_core.pulse import pulse
from permlearn_core.sharing import lazy, read_only

if TYPE_CHECKING:
    import pandas as pd

Places = NDArray[np.int16]
Texts = NDArray[np.object_]
Absent = Literal["last", "away"]

_CHUNK_CELLS = 2**18


class Rankings(Series):
    """In trial t, item i and those tied with it share the positions `start[t, i]` to `stop[t, i]` - 1.

    An item that took no part holds no position: its start and stop are both the number who did.
    `timed` says whether the trials are in time order, which those of a tally are not. `weights` (T,) are
    survey weights, `ids` (T,) name the voters, and `columns` has the other things known about each trial,
    as text (T,). Build one with `from_positions`.

    >>> positions, items = [[2, 1, 3], [1, np.nan, np.nan]], ["Tea", "Milk", "Soda"]
    >>> Rankings.from_positions(positions, items).to_frame()
       Tea  Milk  Soda
    1  2.0   1.0   3.0
    2  1.0   2.5   2.5
    >>> Rankings.from_positions(positions, items, absent="away").took_part.tolist()
    [[True, True, True], [True, False, False]]
    """

    def __init__(
        self,
        start: Places,
        stop: Places,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        *,
        timed: bool = True,
        weights: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> None:
        trials = len(start)
        super().__init__(start.shape[1], trials, items, labels)
        self.start, self.stop, self.timed = read_only(start), read_only(stop), bool(timed)
        self.weights = np.broadcast_to(1.0, trials) if weights is None else _weights(weights, trials)
        self.ids = None if ids is None else texts(ids, trials, "ids")
        self.columns = {
            str(name): texts(values, trials, f"The column {name!r}")
            for name, values in ({} if columns is None else columns).items()
        }

    @classmethod
    def from_positions(
        cls,
        array: ArrayLike,
        items: Iterable[object] | None = None,
        labels: Iterable[object] | None = None,
        absent: Absent = "last",
        *,
        timed: bool = True,
        weights: ArrayLike | None = None,
        ids: ArrayLike | None = None,
        columns: Mapping[str, ArrayLike] | None = None,
    ) -> "Rankings":
        """From a (T, n) array in which lower is better and equal values tie.

        NaN ties for last, as on a ballot cut short, or with `absent="away"` took no part.
        A DataFrame's columns name the items and its index labels the trials, unless the arguments do.
        """
        one_of(absent, "absent", get_args(Absent))
        if hasattr(array, "columns") and hasattr(array, "to_numpy"):
            array, own_items, own_labels = _unpack(cast("pd.DataFrame", array))
            items, labels = own_items if items is None else items, own_labels if labels is None else labels
        values = _table(array)
        start, stop = np.empty(values.shape, np.int16), np.empty(values.shape, np.int16)
        for rows in chunks(*values.shape):
            start[rows], stop[rows] = _shared_positions(values[rows])
            if absent == "away":
                np.copyto(stop[rows], start[rows], where=np.isnan(values[rows]))
        return cls(start, stop, items, labels, timed=timed, weights=weights, ids=ids, columns=columns)

    @property
    def took_part(self) -> Bools:
        """(T, n). An item that a ballot leaves for last did take part."""
        return self.stop > self.start

    @lazy
    def field_sizes(self) -> Places:
        """(T,): how many items took part."""
        sizes: Places = self.stop.max(axis=1)
        return sizes

    def take(self, trials: slice | ArrayLike) -> "Rankings":
        """Some of the trials, by a slice, a mask or their numbers from 0, which may repeat."""
        rows = np.arange(len(self))[trials if isinstance(trials, slice) else np.asarray(trials)]
        return Rankings(
            self.start[rows],
            self.stop[rows],
            self.items,
            None if isinstance(self.labels, Numbered) else [self.labels[row] for row in rows.tolist()],
            timed=self.timed,
            weights=self.weights[rows],
            ids=None if self.ids is None else self.ids[rows],
            columns={name: values[rows] for name, values in self.columns.items()},
        )

    def among(self, items: Ints) -> "Rankings":
        """The same trials with only these items, given by their numbers from 0."""
        return Rankings.from_positions(
            np.where(self.stop[:, items] > self.start[:, items], self.start[:, items], np.nan),
            [self.items[item] for item in items.tolist()],
            self.labels,
            "away",
            timed=self.timed,
            weights=self.weights,
            ids=self.ids,
            columns=self.columns,
        )

    def to_frame(self) -> "pd.DataFrame":
        """Trials by items: the position from 1, averaged over those shared; NaN where it took no part."""
        import pandas as pd  # Slow to import, so only where it is needed.

        positions = np.where(self.took_part, (self.start + self.stop + 1) / 2, np.nan)
        return pd.DataFrame(positions, index=list(self.labels), columns=list(self.items))

    def losses(self, motif: motifs.Motif = "distance") -> Losses:
        """L[i, j] = M[true position of i, j], averaged over the positions that i shares.

        An item that took no part costs nothing, and the places of the rest are stretched over all n
        positions: the last of four holds the last quarter.
        """
        return _MotifLosses(self, motifs.motif(motif, self.n))

    def occupancy(self, weights: Floats | None = None, stretched: bool = False) -> Floats:
        """(n, n): how often each item held each position, with a tie's positions shared equally.

        Trials count by `weights` (T,), or once each. `stretched` is as for `losses`.
        """
        n = self.n
        steps = np.zeros(n * (n + 2))
        for rows in chunks(len(self), n):
            trial, item = np.nonzero(self.stop[rows] > self.start[rows])
            scale = n / self.field_sizes[rows][trial] if stretched else 1.0
            start, stop = self.start[rows][trial, item] * scale, self.stop[rows][trial, item] * scale
            height = (1.0 if weights is None else weights[rows][trial]) / (stop - start)
            for edge, step in ((start, height), (stop, -height)):
                whole = edge.astype(np.intp)  # An edge inside a position steps partly there, partly after.
                cell, late = item * (n + 2) + whole, step * (edge - whole)
                steps += np.bincount(cell, step - late, len(steps)) + np.bincount(cell + 1, late, len(steps))
        return steps.reshape(n, n + 2).cumsum(axis=1)[:, :n].clip(min=0.0)

    def mean_rank_order(self) -> Ints:
        """(n,): the permutation that orders the items by their mean position, where they took part."""
        held = self.occupancy(self.weights, stretched=True)
        seen = held.sum(axis=1)
        means = np.divide(held @ np.arange(self.n), seen, out=np.full(self.n, np.inf), where=seen > 0)
        return np.argsort(np.argsort(means.round(9), kind="stable"))


def chunks(trials: int, n: int) -> Iterator[slice]:
    """Runs of trials small enough that temporary arrays cost little beside the rankings."""
    size = max(1, _CHUNK_CELLS // n)
    for first in range(0, trials, size):
        yield slice(first, min(first + size, trials))
        pulse()


def upside_down(start: Places, stop: Places) -> tuple[Places, Places]:
    """The same trials with the worst first."""
    field, away = stop.max(axis=1, keepdims=True), stop == start
    return np.where(away, field, field - stop), np.where(away, field, field - start)


def _unpack(frame: "pd.DataFrame") -> tuple[NDArray[Any], Iterable[object], Iterable[object] | None]:
    """A frame's cells, column names and row labels. Row numbers that pandas supplied are no labels."""
    import pandas as pd

    values = frame.to_numpy()
    if values.dtype == object:
        values = np.where(pd.isna(values), np.nan, values)
    index = frame.index
    if isinstance(index, pd.RangeIndex) and index.name is None:
        return values, frame.columns, None
    levels = [index.get_level_values(level).astype(str).fillna("") for level in range(index.nlevels)]
    return values, frame.columns, map(" ".join, zip(*levels, strict=True))


def _weights(weights: ArrayLike, trials: int) -> Floats:
    values = finite_array(weights, "weights", 1)
    if len(values) != trials:
        raise InputError(f"weights must hold one number for each trial: {trials:,}, not {len(values):,}.")
    if (values < 0).any():
        raise InputError("The weight of ", Positions("trial", [int(values.argmin())]), " is negative.")
    if not values.any():
        raise InputError("Every weight is 0, so no trial counts.")
    return read_only(values.copy())


def texts(values: ArrayLike, trials: int, name: str) -> Texts:
    """Equal texts share one string, and a missing one is empty."""
    import pandas as pd

    cells = np.asarray(values, dtype=object)
    if cells.shape != (trials,):
        raise InputError(f"{name} must hold one value for each trial: {trials:,}, not {cells.size:,}.")
    codes, distinct = pd.factorize(cells)
    return read_only(np.array([*map(str, distinct), ""], dtype=object)[codes])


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
    rankings: Rankings

    def __init__(self, rankings: Rankings, motif: Floats) -> None:
        super().__init__(rankings.n, len(rankings), rankings.items, rankings.labels)
        self.rankings, self._motif = rankings, motif
        self._is_strict = (rankings.stop - rankings.start == 1).all(axis=1)

    @lazy
    def _rows_before(self) -> Floats:
        return np.vstack([np.zeros(self.n), self._motif.cumsum(axis=0)])

    def _sum_before(self, edges: Floats) -> Floats:
        """The sum of the motif's rows up to each edge, which may lie inside a row."""
        whole = np.minimum(edges.astype(np.intp), self.n - 1)
        sums: Floats = self._rows_before[whole] + (edges - whole)[:, None] * self._motif[whole]
        return sums

    def _matrix(self, t: int) -> Floats:
        start, stop = self.rankings.start[t], self.rankings.stop[t]
        loss: Floats = self._motif.take(start, axis=0)
        if self._is_strict[t]:
            return loss
        field = int(self.rankings.field_sizes[t])
        loss[stop == start] = 0.0
        spread = np.flatnonzero(stop - start > 1 if field == self.n else stop > start)
        # Tied items share one row, which is worked out once.
        _, first, tier = np.unique(start[spread], return_index=True, return_inverse=True)
        low, high = (edge[spread[first]] * (self.n / max(field, 1)) for edge in (start, stop))
        means = (self._sum_before(high) - self._sum_before(low)) / (high - low)[:, None]
        loss[spread] = means.clip(0.0, 1.0)[tier]
        return loss

    def _sum(self) -> Floats:
        occupancy = self.rankings.occupancy(stretched=True)
        return np.vstack([occupancy[rows] @ self._motif for rows in chunks(self.n, self.n)])
