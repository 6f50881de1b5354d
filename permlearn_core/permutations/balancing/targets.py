"""The sums that rows and columns are to have."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import finite_array
from permlearn_core.errors import InputError
from permlearn_core.permutations.names import Axes, ByName
from permlearn_core.sharing import lazy, read_only

_TOTALS_AGREE = 1e-6


@dataclass(frozen=True, eq=False)
class Targets:
    """`rows` (n,) and `columns` (m,), which have the same total."""

    rows: Floats
    columns: Floats

    @staticmethod
    @lru_cache(maxsize=64)
    def ones(n: int) -> "Targets":
        """The sums of a doubly stochastic matrix."""
        ones = read_only(np.ones(n))
        return Targets(ones, ones)

    @lazy
    def all_ones(self) -> bool:
        return bool((self.rows == 1).all() and (self.columns == 1).all())

    @lazy
    def total(self) -> float:
        return float(self.rows.sum())

    def transposed(self) -> "Targets":
        return Targets(self.columns, self.rows)

    def error(self, matrix: Floats) -> float:
        """The largest distance of a sum from its target, as a share of that target."""
        sums = np.concatenate([matrix @ np.ones(len(self.columns)), np.ones(len(self.rows)) @ matrix])
        wanted = np.concatenate([self.rows, self.columns])
        return float((np.abs(sums - wanted) / np.where(wanted > 0, wanted, 1.0)).max())


def requested_targets(axes: Axes, rows: ByName | None, columns: ByName | None) -> Targets:
    """Check what a caller asked for. A side left as None shares the other's total evenly."""
    n, m = axes.size
    if rows is None and columns is None:
        if n != m:  # A line may be missing by mistake, so no other sums are assumed.
            raise InputError(
                f"The matrix is {n}x{m}, not square, so its rows and columns cannot all sum to 1. Give the "
                "sums that the rows or the columns are to have."
            )
        return Targets.ones(n)
    row_sums = None if rows is None else _sums(axes.in_order(rows, 0, "rows"), n, "rows")
    column_sums = None if columns is None else _sums(axes.in_order(columns, 1, "columns"), m, "columns")
    if row_sums is None:
        assert column_sums is not None
        row_sums = np.full(n, column_sums.sum() / n)
    if column_sums is None:
        column_sums = np.full(m, row_sums.sum() / m)
    ratio = row_sums.sum() / column_sums.sum()
    if abs(ratio - 1) > _TOTALS_AGREE:
        raise InputError(
            f"The rows are to sum to {row_sums.sum():.8g} in all, and the columns to "
            f"{column_sums.sum():.8g}. Both are the sum of the whole matrix, so they must agree."
        )
    return Targets(row_sums, column_sums * ratio)


def _sums(values: ArrayLike, count: int, name: str) -> Floats:
    sums = finite_array(values, name, 1).copy()
    if len(sums) != count:
        raise InputError(f"{name} must hold one sum for each of the {count:,} {name}, not {len(sums):,}.")
    if sums.min() < 0 or not 1e-50 <= sums.max() <= 1e50:
        raise InputError(f"{name} must hold sums of at least 0, the largest between 1e-50 and 1e50.")
    return sums
