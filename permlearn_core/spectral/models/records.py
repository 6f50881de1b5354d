"""The parts of a saved model: JSON objects, whose arrays are little-endian bytes in base64."""

import base64
import json
import math
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import number
from permlearn_core.errors import InputError
from permlearn_core.spectral.sample import END, MOST_DISTINCT, START, String
from permlearn_core.tables.files import MOST_BYTES

FORMAT, VERSION = "permlearn-model", 1
SUM_TOLERANCE = 1e-9

Fields: TypeAlias = dict[str, object]
Choice = TypeVar("Choice")

_LARGEST_VALUE = 1e50


def pack(array: Floats | Ints) -> Fields:
    dtype = "<f8" if array.dtype.kind == "f" else "<i4"
    data = base64.b64encode(array.astype(dtype).tobytes()).decode()
    return {"shape": list(array.shape), "dtype": dtype, "data": data}


class BadField(InputError):
    """`fault` says what is wrong, for a model that is being saved as for one that is being read."""

    @classmethod
    def of(cls, name: str, need: str) -> "BadField":
        return cls("The model file is damaged: ", f"{name} must be {need}", ". Save the model again.")

    @property
    def fault(self) -> str:
        return str(self.args[1])


def model_text(fields: Fields, read: Callable[["Record", String], object]) -> str:
    """The text of a file, once it is sure that `read` accepts it and that it is small enough to load."""
    fields = {"format": FORMAT, "version": VERSION, **fields}
    text = json.dumps(fields, indent=1) + "\n"
    if len(text) > MOST_BYTES:
        raise InputError(
            f"This model would take {len(text) / 2**20:.0f} MB, and a model file may have at most "
            f"{MOST_BYTES >> 20}. Learn a smaller one: a lower order, or fewer states."
        )
    try:
        read(Record(fields), Record(fields).alphabet())
    except BadField as error:
        raise InputError(
            f"This model could not be loaded again, so it is not saved: {error.fault}."
        ) from None
    return text


def replace_file(path: str | os.PathLike[str], text: str) -> None:
    """Whatever goes wrong, the file holds either all its old text or all the new."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"{path} is a folder or a device. Give the name of a file.")
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as folder:
        with (draft := Path(folder, target.name)).open("w", encoding="ascii", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)


class Record:
    """A JSON object from a file that nobody vouches for. Each getter checks its field."""

    def __init__(self, fields: object, name: str = "the model") -> None:
        if not isinstance(fields, dict):
            raise BadField.of(name, "a JSON object")
        self.get = fields.get

    def number(self, name: str, least: float, most: float) -> float:
        try:
            return number(self.get(name), name, least, most)
        except (InputError, OverflowError):
            raise BadField.of(name, f"a number from {least:g} to {most:g}") from None

    def choice(self, name: str, choices: Mapping[str, Choice]) -> Choice:
        key = self.get(name)
        if not isinstance(key, str) or key not in choices:
            raise BadField.of(name, f"one of {', '.join(choices)}")
        return choices[key]

    def alphabet(self) -> String:
        symbols = self.get("alphabet")
        if (
            not isinstance(symbols, list)
            or not 1 <= len(symbols) <= MOST_DISTINCT
            or not all(isinstance(symbol, str) and _is_text(symbol) for symbol in symbols)
            or len(set(symbols) - {START, END}) != len(symbols)
        ):
            raise BadField.of("alphabet", f"a list of 1 to {MOST_DISTINCT:,} different symbols")
        return tuple(symbols)

    def records(self, name: str, most: int) -> list["Record"]:
        items = self.get(name)
        if not isinstance(items, list) or not 1 <= len(items) <= most:
            raise BadField.of(name, f"a list of 1 to {most} objects")
        return [Record(item, f"each of {name}") for item in items]

    def floats(self, name: str, *shape: int | None) -> Floats:
        """None in `shape` stands for any size above zero."""
        array = self._array(name, "<f8", shape).astype(np.float64)
        if not np.isfinite(array).all() or np.abs(array).max() > _LARGEST_VALUE:
            raise BadField.of(name, f"numbers no larger than {_LARGEST_VALUE:g}")
        return array

    def probabilities(self, name: str, *shape: int | None) -> Floats:
        array = self.floats(name, *shape)
        if array.min() < 0 or array.max() > 1 + SUM_TOLERANCE:
            raise BadField.of(name, "probabilities")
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
            raise BadField.of(name, f"ascending indices below {below:,}")
        return array

    def _array(self, name: str, dtype: str, wanted: tuple[int | None, ...]) -> NDArray[Any]:
        record = Record(self.get(name), name)
        shape, data = record.get("shape"), record.get("data")
        fault = BadField.of(name, f"an array of type {dtype} and shape {wanted}".replace("None", "any"))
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


def _is_text(symbol: str) -> bool:
    """JSON can spell half of a surrogate pair, which nothing can display."""
    return symbol.encode(errors="replace").decode() == symbol


def check_sums(sums: Floats, name: str) -> None:
    if np.abs(sums - 1).max() > SUM_TOLERANCE:
        raise BadField.of(name, "probabilities that sum to 1")
