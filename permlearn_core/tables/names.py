"""The options `rename` and `leave_out`, for items and symbols alike."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.errors import InputError
from permlearn_core.tables.reading import Options, listed
from permlearn_core.tables.table import several


def renamed(names: Sequence[str], options: Options) -> tuple[Ints, list[str]]:
    """Each name's number among the new names, or -1 if it is left out; and those. Namesakes merge."""
    new, left_out = options.get("rename", {}), set(map(str, several(options.get("leave_out", []))))
    if not isinstance(new, Mapping) or not all(str(name).strip() for name in new.values()):
        raise InputError("rename must map names to new names that are not blank.")
    new = {str(old): str(name).strip() for old, name in new.items()}
    # A test file, which is read with `keep`, need not hold all the symbols that were renamed for training.
    if (unknown := sorted({*new, *left_out}.difference(names))) and "keep" not in options:
        raise InputError(f"There is no {listed(unknown)} to rename or leave out, among {listed(names, 15)}.")
    numbers, kept = pd.factorize(
        np.array([None if name in left_out else new.get(name, name) for name in names], dtype=object)
    )
    return numbers, kept.tolist()
