"""Which assignments of items to places are valid: the seats of each place, and the forbidden pairs."""

import math
from collections.abc import Iterable
from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import finite_array, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.assignment import least_loss_permutation
from permlearn_core.permutations.balancing.scaling import solve
from permlearn_core.permutations.balancing.support import Shortage, unusable
from permlearn_core.permutations.balancing.targets import Targets
from permlearn_core.permutations.limits import MOST_ITEMS, check_items
from permlearn_core.permutations.matrices import check_permutation
from permlearn_core.permutations.names import Axes, ByName, item_names, listed, place_names
from permlearn_core.sharing import lazy, read_only

LEFT_OUT = "Left out"

_MOST_ITEMS_BY_SEATS = 2 * MOST_ITEMS**2


class Shape:
    """Each of `n` items takes one of `m` places. An assignment `p` (n,) puts item i in place `p[i]`.

    `items` and `places` are names or counts. `capacities` is the seats of every place, or of each, and is 1
    by default. `forbidden` is (item, place) pairs, by name or index, or a boolean matrix. Seats may be left
    empty. With too few, as in a top-k list, all are filled and a last place, "Left out", holds the rest.

    >>> Shape(["Ann", "Bo", "Cy"], ["Day", "Night"], capacities=[2, 1], forbidden=[("Ann", "Night")])
    <Shape: 3 items, 2 places, 3 seats, 1 forbidden>
    >>> Shape(10, ["First", "Second"]).places
    ('First', 'Second', 'Left out')
    """

    def __init__(
        self,
        items: int | Iterable[object],
        places: int | Iterable[object] | None = None,
        capacities: ByName | None = None,
        forbidden: ArrayLike | Iterable[tuple[object, object]] | None = None,
    ) -> None:
        named_items = list(items) if isinstance(items, Iterable) else None
        named_places = list(places) if isinstance(places, Iterable) else None
        self.n = n = check_items(items if named_items is None else len(named_items))
        count = len(named_places) if named_places is not None else n if places is None else places
        m = whole_number(count, "The number of places", 1, MOST_ITEMS)
        self.items, self.places = item_names(named_items, n), place_names(named_places, m)
        seats = whole_capacities(capacities, Axes((n, m), (self.items, tuple(named_places or self.places))))
        self.forbidden = None if forbidden is None else self._marked(forbidden)
        """(n, m), or None if every pair is allowed."""
        self.leaves_out = bool(seats.sum() < n)
        if self.leaves_out:
            self.places = place_names([*self.places, LEFT_OUT], m + 1)
            seats = np.append(seats, n - seats.sum())
            self.forbidden = None if self.forbidden is None else np.pad(self.forbidden, ((0, 0), (0, 1)))
        self.capacities, self.m = read_only(seats, self.forbidden), len(seats)
        self.size = (n, self.m)
        self.empty_seats = int(seats.sum()) - n
        self.is_square = self.m == n and self.forbidden is None and bool((seats == 1).all())
        """Whether the valid assignments are all the permutations."""
        if n * seats.sum() > _MOST_ITEMS_BY_SEATS:
            raise InputError(
                f"{n:,} items and {seats.sum():,} seats are too many: items × seats may be at most "
                f"{_MOST_ITEMS_BY_SEATS:,}. Lower the capacities."
            )
        self.targets = self._targets()
        self._unusable = self._find_unusable()

    def __repr__(self) -> str:
        forbidden = "" if self.forbidden is None else f", {self.forbidden.sum():,} forbidden"
        seats = self.capacities[: self.m - self.leaves_out]
        return f"<Shape: {self.n:,} items, {len(seats):,} places, {seats.sum():,} seats{forbidden}>"

    def __deepcopy__(self, memo: object) -> Self:
        return self  # Nothing changes it, and the game copies learners often.

    @property
    def axes(self) -> Axes:
        return Axes(self.size, (self.items, self.places))

    def allows_the_same(self, other: "Shape") -> bool:
        """Whether the same assignments are valid, whatever the names."""
        same_seats = self.n == other.n and np.array_equal(self.capacities, other.capacities)
        return same_seats and (
            (self.is_square and other.is_square) or np.array_equal(self.usable, other.usable)
        )

    @lazy
    def usable(self) -> Bools:
        """(n, m): the pairs that some valid assignment uses."""
        return np.ones(self.size, dtype=np.bool_) if self._unusable is None else ~self._unusable[: self.n]

    def even_weights(self) -> Floats:
        """The matrix of most entropy with the sums `targets`. A last row holds the empty seats, if any."""
        if self._unusable is None:
            return np.outer(self.targets.rows, self.targets.columns / self.targets.total)
        return self._even_on_usable

    def cheapest(self, cost: Floats) -> Ints:
        """(n,): the valid assignment of least `cost` (n, m)."""
        if self.is_square:
            return least_loss_permutation(cost)
        # A place of k seats is k equal columns.
        seats = np.repeat(np.arange(self.m), self.capacities)
        return seats[least_loss_permutation(np.where(self.usable, cost, np.inf).take(seats, axis=1))]

    def check(self, assignment: ArrayLike, name: str) -> Ints:
        """(n,): `assignment`, if it is valid."""
        if self.is_square:
            return check_permutation(assignment, self.n, name)
        values = finite_array(assignment, name, 1)
        if len(values) != self.n or not set(values.tolist()).issubset(range(self.m)):
            raise InputError(f"{name} must give each of the {self.n} items a place from 0 to {self.m - 1}.")
        places = values.astype(np.intp)
        if (over := np.bincount(places, minlength=self.m) > self.capacities).any():
            raise InputError(f"{name} puts more items in {self.places[over.argmax()]!r} than it has seats.")
        if not (allowed := self.usable[np.arange(self.n), places]).all():
            item = int(allowed.argmin())
            raise InputError(f"{name} puts {self.items[item]!r} in {self.places[places[item]]!r}: forbidden.")
        return places

    def named(self, assignment: ArrayLike) -> dict[str, str]:
        """Each item's place, by name."""
        places = self.check(assignment, "The assignment")
        return {item: self.places[place] for item, place in zip(self.items, places.tolist(), strict=True)}

    def _marked(self, forbidden: Any) -> Bools | None:
        size = (len(self.items), len(self.places))
        if hasattr(forbidden, "columns"):
            forbidden = [
                pair for pair, marked in forbidden.rename(index=str, columns=str).stack().items() if marked
            ]
        rows = [tuple(row) if np.iterable(row) else (row,) for row in forbidden]
        if rows and all(isinstance(entry, bool | np.bool_) for entry in rows[0]):
            if {(len(rows), len(row)) for row in rows} != {size}:
                raise InputError(f"forbidden, as a boolean matrix, must be {size[0]}x{size[1]}.")
            marked = np.array(rows, dtype=np.bool_)
        elif any(len(row) != 2 for row in rows):
            raise InputError("forbidden must be (item, place) pairs, or a matrix of True and False.")
        else:
            marked = np.zeros(size, dtype=np.bool_)
            items = _indices([item for item, _ in rows], self.items, "item")
            marked[items, _indices([place for _, place in rows], self.places, "place")] = True
        return marked if marked.any() else None

    def _targets(self) -> Targets:
        if self.is_square:
            return Targets.ones(self.n)
        rows = np.append(np.ones(self.n), [self.empty_seats] if self.empty_seats else [])
        return Targets(rows, self.capacities.astype(np.float64))

    def _find_unusable(self) -> Bools | None:
        if self.forbidden is None:
            return None
        support = np.pad(~self.forbidden, ((0, self.empty_seats > 0), (0, 0)), constant_values=True)
        return ~support | unusable(support, self.targets, self._impossible)

    @lazy
    def _even_on_usable(self) -> Floats:
        assert self._unusable is not None
        return solve(np.where(self._unusable, -np.inf, 0.0), 1e-13, targets=self.targets)[0].weights.matrix()

    def _impossible(self, shortage: Shortage) -> InputError:
        axis, needy, reached = shortage
        items, places = (reached, needy) if axis else (needy, reached)
        who = listed([self.items[item] for item in items if item < self.n])
        where, seats = listed([self.places[place] for place in places]), self.capacities[places].sum()
        if axis:
            seats -= self.empty_seats
            cause = f"{where} must take at least {seats:,}, but " + (f"only {who}" if who else "no item")
            return InputError(f"No assignment is possible: {cause} may go there.")
        cause = f"may take only {where}, with room for {seats:,}" if where else "may take no place"
        return InputError(f"No assignment is possible: {who} {cause}.")


def whole_capacities(capacities: ByName | None, axes: Axes, least: int = 1) -> Ints:
    """(m,): each place's seats, 1 by default. Seats beyond the number of items are dropped."""
    n, m = axes.size
    given = axes.in_order(1 if capacities is None else capacities, 1, "capacities")
    seats = finite_array(given, "capacities", 1)
    if len(seats) != m:
        raise InputError(f"capacities must hold one number for each place: {m:,}, not {len(seats):,}.")
    if (bad := (seats < least) | (seats != np.rint(seats))).any():
        place = int(bad.argmax())
        raise InputError(
            f"capacities must be whole numbers of at least {least}, but {axes.places[place]!r} has "
            f"{seats[place]:g}."
        )
    return np.minimum(seats, n).astype(np.intp)


def _indices(keys: list[object], names: tuple[str, ...], noun: str) -> Ints:
    """Names are tried first, so an item that is named 3 is not taken for the fourth."""
    known = {name: index for index, name in enumerate(names)}
    found = [known.get(str(key), key if isinstance(key, Integral) else math.inf) for key in keys]
    for key, index in zip(keys, found, strict=True):
        if not 0 <= float(index) < len(names):
            raise InputError(f"forbidden names the {noun} {key!r}, but the {noun}s are {listed(names)}.")
    return np.array(found, dtype=np.intp)


def as_shape(n: "int | Shape") -> Shape:
    return n if isinstance(n, Shape) else Shape(check_items(n))
