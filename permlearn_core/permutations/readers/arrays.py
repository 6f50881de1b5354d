"""NumPy's .npy files and Matrix Market files, with the size they claim checked before they are loaded."""

import io
import math
import re
import tokenize
import warnings

import numpy as np
from numpy.lib import format as npy
from scipy.io import mminfo, mmread
from scipy.sparse import issparse

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_items
from permlearn_core.tables.files import MOST_UNPACKED_BYTES

MOST_STORED = MOST_UNPACKED_BYTES // 8


def read_array(data: bytes, axes: tuple[str, ...]) -> Floats:
    stream = io.BytesIO(data)
    try:
        with warnings.catch_warnings(action="ignore"):  # NumPy warns of headers written by Python 2.
            is_first_version = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_first_version else npy.read_array_header_2_0
            shape, is_fortran, dtype = read_header(stream)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError) as error:
        raise InputError(
            "The .npy file's header is damaged. Save the array again with numpy.save."
        ) from error
    if dtype.kind not in "biuf":
        raise InputError(f"The array must hold real numbers, not {dtype}. Save it as floats.")
    if len(shape) != len(axes) or min(shape) < 1:
        raise InputError(f"The array must be {' × '.join(axes)}, but its shape is {shape}.")
    size = math.prod(shape)
    check_stored(size)
    if size * dtype.itemsize > len(data) - stream.tell():
        raise InputError(f"The .npy file is too short for its shape, {shape}. Save the array again.")
    values = np.frombuffer(data, dtype, size, stream.tell())
    with np.errstate(all="ignore"):
        return values.reshape(shape, order="F" if is_fortran else "C").astype(np.float64)


def check_stored(size: int) -> None:
    if size > MOST_STORED:
        raise InputError(f"That makes {size:,} numbers, over the limit of {MOST_STORED:,}. Keep fewer.")


def read_matrix_market(text: str) -> Floats:
    data = "".join(f"{' '.join(line.split())}\n" for line in text.split("\n") if line.strip()).encode()
    try:
        rows, columns, entries, layout, kind, symmetry = mminfo(io.BytesIO(data))
        check_items(rows), check_items(columns)
        if kind == "complex":
            raise InputError("The matrix must be real, but it is complex.")
        found = _count_entries(
            text, 1 if layout == "array" else 2 if kind == "pattern" else 3, kind == "integer"
        )
        if layout == "array" and symmetry != "general":
            entries = rows * (rows + (-1 if symmetry == "skew-symmetric" else 1)) // 2
        if found < entries:
            raise InputError(f"The file holds {found:,} of {entries:,} values. Is it whole?")
        # As an integer, SciPy would read 1e2 as 1.
        matrix = mmread(io.BytesIO(re.sub(rb"(?i) integer ", b" real ", data, count=1)), spmatrix=False)
    except InputError:
        raise
    except (ValueError, OverflowError, RuntimeError) as error:
        raise InputError(f"The Matrix Market file cannot be read. {error}") from error
    return np.asarray(matrix.toarray() if issparse(matrix) else matrix, dtype=np.float64)


def _count_entries(text: str, fields: int, whole: bool) -> int:
    """SciPy stops at the first character that it cannot use, and would read 0,5 as 0."""
    lines = ((number, line.split()) for number, line in enumerate(text.split("\n"), 1))
    entries = ((number, words) for number, words in lines if words and not words[0].startswith("%"))
    next(entries, None)
    count = 0
    for number, words in entries:
        try:
            is_entry = len(words) == fields and (float(words[-1]).is_integer() or not whole)
        except ValueError:
            is_entry = False
        if not is_entry:
            raise InputError(f"Line {number} is not an entry of the kind that the first line announces.")
        count += 1
    return count
