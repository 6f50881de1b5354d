"""The parts of a saved model: JSON objects, whose arrays are little-endian bytes in base64."""

import base64
import math
from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number
from permlearn_core.errors import InputError

FORMAT, VERSION = "permlearn-model", 1
SUM_TOLERANCE = 1e-9

Fields: TypeAlias = dict[str, object]
Choice = TypeVar("Choice")

_LARGEST_VALUE = 1e50


def pack(array: Floats | Ints) -> Fields:
    dtype = "<f8" if array.dtype.kind == "f" else "<i4"
    data = base64.b64encode(array.astype(dtype).tobytes()).decode()
    return {"shape": list(array.shape), "dtype": dtype, "data": data}


def damaged(name: str, need: str) -> InputError:
    return InputError(f"The model file is damaged: {name} must be {need}. Save the model again.")


class Record:
    """A JSON object from a file that nobody vouches for. Each getter checks its field."""

    def __init__(self, fields: object, name: str = "the model") -> None:
        if not isinstance(fields, dict):
            raise damaged(name, "a JSON object")
        self.get = fields.get

    def number(self, name: str, least: float, most: float) -> float:
        try:
            return number(self.get(name), name, least, most)
        except (InputError, OverflowError):
            raise damaged(name, f"a number from {least:g} to {most:g}") from None

    def choice(self, name: str, choices: Mapping[str, Choice]) -> Choice:
        key = self.get(name)
        if not isinstance(key, str) or key not in choices:
            raise damaged(name, f"one of {', '.join(choices)}")
        return choices[key]

    def records(self, name: str, most: int) -> list["Record"]:
        items = self.get(name)
        if not isinstance(items, list) or not 1 <= len(items) <= most:
            raise damaged(name, f"a list of 1 to {most} objects")
        return [Record(item, f"each of {name}") for item in items]

    def floats(self, name: str, *shape: int | None) -> Floats:
        """None in `shape` stands for any size above zero."""
        array = self._array(name, "<f8", shape).astype(np.float64)
        if not np.isfinite(array).all() or np.abs(array).max() > _LARGEST_VALUE:
            raise damaged(name, f"numbers no larger than {_LARGEST_VALUE:g}")
        return array

    def probabilities(self, name: str, *shape: int | None) -> Floats:
        array = self.floats(name, *shape)
        if array.min() < 0 or array.max() > 1 + SUM_TOLERANCE:
            raise damaged(name, "probabilities")
        return array

    def distributions(self, name: str, *shape: int | None) -> Floats:
        """Probabilities that sum to 1 along the last axis."""
        array = self.probabilities(name, *shape)
        check_sums(array.sum(axis=-1), name)
        return array

    def indices(self, name: str, below: int) -> Ints:
        """Distinct and in ascending order."""
        array = self._array(name, "<i4", (None,)).astype(np.intp)
        if array[0] < 0 or array[-1] >= below or (np.diff(array) <= 0).any():
            raise damaged(name, f"ascending indices below {below:,}")
        return array

    def _array(self, name: str, dtype: str, wanted: tuple[int | None, ...]) -> NDArray[Any]:
        record = Record(self.get(name), name)
        shape, data = record.get("shape"), record.get("data")
        fault = damaged(name, f"an array of type {dtype} and shape {wanted}".replace("None", "any"))
        if not isinstance(shape, list) or len(shape) != len(wanted) or record.get("dtype") != dtype:
            raise fault
        for size, need in zip(shape, wanted, strict=True):
            if type(size) is not int or size < 1 or need not in (None, size):
                raise fault
        # The shape is only a claim: memory is taken for the bytes that are there.
        try:
            raw = base64.b64decode(data, validate=True) if isinstance(data, str) else b""
        except ValueError:
            raise fault from None
        if len(raw) != math.prod(shape) * np.dtype(dtype).itemsize:
            raise fault
        return np.frombuffer(raw, dtype).reshape(shape)


def check_sums(sums: Floats, name: str) -> None:
    if np.abs(sums - 1).max() > SUM_TOLERANCE:
        raise damaged(name, "probabilities that sum to 1")
