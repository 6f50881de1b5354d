"""Argument checks. Each returns the value in the engine's own type or raises `InputError`."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Bools, Floats
from permlearn_core.errors import Cell, InputError


def real_array(values: ArrayLike, name: str, ndim: int, *, allow_nan: bool = False) -> Floats:
    """An array of floats with `ndim` axes and, unless allowed, no NaN. It may share memory with `values`."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("complex")
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must hold real numbers only, in rows of equal length.") from error
    if array.ndim != ndim:
        raise InputError(f"{name} must be {ndim}-dimensional, but its shape is {array.shape}.")
    if not allow_nan and (missing := np.isnan(array)).any():
        raise InputError(f"{name} has NaN at ", first_cell(missing), ".")
    return array


def finite_array(values: ArrayLike, name: str, ndim: int) -> Floats:
    """As `real_array`, with no infinity either."""
    array = real_array(values, name, ndim, allow_nan=True)
    if np.count_nonzero(finite := np.isfinite(array)) < array.size:
        real_array(array, name, ndim)
        raise InputError(f"{name} has an infinite entry at ", first_cell(~finite), ".")
    return array


def first_cell(faulty: Bools) -> Cell:
    """The first true entry, for a message."""
    return Cell(tuple(int(index) for index in np.unravel_index(faulty.argmax(), faulty.shape)))


def whole_number(value: object, name: str, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least:,}" if math.isinf(most) else f"from {least:,} to {int(most):,}"
        raise InputError(f"{name} must be a whole number {span}, not {value}.")
    return int(value)


def number(
    value: object, name: str, least: float = 0.0, most: float = math.inf, *, above_least: bool = False
) -> float:
    """A finite number from `least` (excluded if `above_least`) to `most`."""
    result = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(result) and least <= result <= most) or (above_least and result == least):
        lower = f"above {least:g}" if above_least else f"of at least {least:g}"
        upper = "" if math.isinf(most) else f" and at most {most:g}"
        raise InputError(f"{name} must be a finite number {lower}{upper}, not {value}.")
    return result


def one_of(value: object, name: str, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}; not {value!r}.")
    return value


def generator(rng: object) -> np.random.Generator:
    if not isinstance(rng, np.random.Generator):
        raise InputError(f"rng must be a generator such as numpy.random.default_rng(0), not {rng!r}.")
    return rng
