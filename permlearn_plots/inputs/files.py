"""From a file to data for the views, with the Python that reads it. Uploads and lessons share this."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

import numpy as np

from permlearn_core import InputError, permutations, spectral
from permlearn_core.permutations import Losses, Rankings
from permlearn_core.permutations.readers.crossings import holds_losses
from permlearn_core.permutations.readers.losses import LossOptions
from permlearn_core.permutations.readers.preflib import is_preflib
from permlearn_core.permutations.readers.rankings import RankingOptions
from permlearn_core.spectral import Sample
from permlearn_core.tables import Question, Reading
from permlearn_core.tables.files import File
from permlearn_core.tables.loading import read_table
from permlearn_core.tables.reading import as_arguments
from permlearn_core.tables.table import Table
from permlearn_plots.inputs.matrices import Matrix, as_read, reading_code
from permlearn_plots.views import Derived, own

Data = TypeVar("Data")
Options: TypeAlias = Mapping[str, Any]
Trials: TypeAlias = Rankings | Losses

SHAPING = ("encoding", "delimiter", "sheet", "header", "transpose")
"""The options that decide what a file's table is."""
MEMORY_A_BYTE = 20
"""Of a file, to read it or to work on its data."""
_LEAST_SYMBOLS = 5


def as_own(file: File, reading: Reading[Data], code: str) -> Derived[Data]:
    origin = " ".join([f"{file.name}:", reading.summary, *reading.notes])
    return own(reading.value, code, MEMORY_A_BYTE * len(file.data), origin)


def read_trials(file: File, options: Options, seed: int) -> tuple[Reading[Trials], str]:
    layout = options.get("layout") or _plain_layout(file, options)
    if layout == "losses":
        used = {name: value for name, value in options.items() if name in LossOptions.__annotations__}
        losses = permutations.inspect_losses(file, **used)
        code = call_code("data = permutations.read_losses", file, used)
        return replace(losses, options={**losses.options, "layout": layout}), code
    used = {name: value for name, value in options.items() if name in RankingOptions.__annotations__}
    reading = permutations.inspect_rankings(file, **used, seed=seed)
    used |= {} if reading.value.timed else {"seed": seed}
    return reading, call_code("data = permutations.read_rankings", file, used)


def _plain_layout(file: File, options: Options) -> str | None:
    """Whether the file holds losses, which have a reader of their own."""
    if file.is_array:
        return "losses"
    if not file.is_workbook and is_preflib(file, file.text(options.get("encoding"))):
        return "preflib"
    table = table_in(file, options)
    return "losses" if table and holds_losses(table) else None


def table_in(file: File, options: Options) -> Table | None:
    """The file as a table, if it is one, before any filter."""
    try:
        return read_table(file, **shaping(options))
    except InputError:
        return None


def shaping(options: Options) -> dict[str, Any]:
    return {name: options[name] for name in SHAPING if name in options}


def read_training(file: File, options: Options) -> tuple[Reading[Sample], str]:
    reading = spectral.inspect_sequences(file, **options)
    if (symbols := len(reading.value.codes)) < _LEAST_SYMBOLS:
        raise InputError(
            f"Learning and testing take at least {_LEAST_SYMBOLS} symbols, not {symbols}. Add more."
        )
    return reading, call_code("sample = spectral.read_sequences", file, options)


def read_weights(file: File, options: Options) -> tuple[Reading[Matrix], str]:
    matrix = as_read(permutations.inspect_matrix(file, **options).value)
    if negatives := np.count_nonzero(matrix < 0):
        raise Question(
            f"The matrix has {negatives:,} negative entries, and weights cannot be negative.",
            {"Use absolute values": {"absolute": True}},
        )
    return Reading(matrix, "", options), reading_code(matrix, _arguments(file, options))


def call_code(function: str, file: File, options: Options) -> str:
    return f"{function}({_arguments(file, options)})"


def _arguments(file: File, options: Options) -> str:
    """Names and options go in by `repr`, so that they stay text."""
    return ", ".join(filter(None, [repr(file.name), as_arguments(options)]))
