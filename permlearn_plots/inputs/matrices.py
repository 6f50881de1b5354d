"""The settings that give a page its matrix: a preset, a random one, typed text or a file."""

import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Floats
from permlearn_core.permutations.balancing.balanced import Balanced
from permlearn_core.permutations.names import Axes, item_names, listed, place_names
from permlearn_core.progress import Report
from permlearn_plots.drawing.matrices import MOST_DRAWN, are_numbered
from permlearn_plots.glossary import explain
from permlearn_plots.views import Derived, Settings, Words, derive
from permlearn_plots.views.settings import MOST_SEED

Matrix: TypeAlias = Floats | pd.DataFrame
"""A DataFrame if its rows or columns have names."""
Sums: TypeAlias = Mapping[str, float | list[float]]
"""Keyword arguments for the engine: `rows` and `columns`, or `capacities`."""

_MOST_RANDOM_ITEMS = 300
_SUMS = {
    "rows": ("Row sums", "Balancing", "What each row is to sum to"),
    "columns": ("Column sums", "Balancing", "What each column is to sum to"),
    "capacities": ("Seats in each column", "Place", "The most items that each can take"),
}


@dataclass(frozen=True)
class Preset:
    """One that is not square has `sums`, as they would be typed."""

    label: str
    description: str
    text: str
    sums: Mapping[str, str] = field(default_factory=dict)


TO_BALANCE = {
    "irrational": Preset(
        "An irrational limit",
        "The paper's example. Every step gives fractions, but the limit, √2 / (1 + √2), is not one.",
        "1/2 1/2\n1/2 1",
    ),
    "small": Preset("Three by three", "Whole numbers, to follow by hand.", "4 1 1\n2 3 1\n1 2 5"),
    "slow": Preset(
        "Slow convergence", "One tiny entry puts the limit close to a permutation.", "1 1\n1/10000 1"
    ),
    "vanishing": Preset(
        "Entries that must vanish",
        "Row 3 needs all of column 3, so the other rows must give it up.",
        "1 1 1\n1 2 1\n0 0 1",
    ),
    "impossible": Preset("No solution", "Rows 2 and 3 both need all of column 3.", "1 1 1\n0 0 1\n0 0 1"),
    "shifts": Preset(
        "Five people, three shifts",
        "How much each likes each shift; 0 is forbidden. The shifts need 2, 2 and 1 people.",
        ",Early,Late,Night\nAnn,4,2,0\nBo,3,3,1\nCy,1,4,2\nDi,5,0,1\nEd,2,1,3",
        {"columns": "2 2 1"},
    ),
}
TO_DECOMPOSE = {
    "small": Preset(
        "Four by four",
        "Every row and column sums to 1.",
        "0.45 0 0.15 0.4\n0.3 0.35 0.25 0.1\n0 0.55 0.1 0.35\n0.25 0.1 0.5 0.15",
    ),
    "uniform": Preset(
        "Uniform",
        "The average of all six permutations, though it takes fewer to make it.",
        "1/3 1/3 1/3\n1/3 1/3 1/3\n1/3 1/3 1/3",
    ),
    "magic": Preset(
        "Dürer's magic square",
        "Every row and column sums to 34, so it is 34 times a doubly stochastic matrix.",
        "16 3 2 13\n5 10 11 8\n9 6 7 12\n4 15 14 1",
    ),
    "shifts": Preset(
        "Five people, three shifts",
        "Each one's chance of each shift; 0 is forbidden. The shifts have 2, 2 and 1 seats.",
        ",Early,Late,Night\nAnn,0.55,0.45,0\nBo,0.35,0.5,0.15\nCy,0.1,0.65,0.25\n"
        "Di,0.8,0,0.2\nEd,0.2,0.4,0.4",
        {"capacities": "2 2 1"},
    ),
}


def choose_square(settings: Settings) -> Derived[Matrix]:
    """Weights, for a view that is about permutations."""
    matrix, _, _ = _choose(settings, {name: each for name, each in TO_BALANCE.items() if not each.sums}, ())
    n, m = matrix.value.shape
    if n != m:
        raise InputError(
            f"This view is about permutations, so it needs a square matrix, and this one is {n:,} × {m:,}. "
            "Balancing's first view takes any shape."
        )
    return matrix


def choose_weights(settings: Settings) -> tuple[Derived[Matrix], Sums]:
    """Weights of any shape, and the sums that they are to have."""
    matrix, sums, _ = _choose(settings, TO_BALANCE, ("rows", "columns"))
    return matrix, sums


def choose_chances(settings: Settings) -> tuple[Derived[Matrix], Sums]:
    """A matrix to decompose, and its capacities. A random one is balanced, and another if they ask."""
    matrix, seats, unbalanced = _choose(settings, TO_DECOMPOSE, ("capacities",))
    if not unbalanced:
        return matrix, seats
    if seats:
        code = f"matrix = permutations.balance_to_seats(matrix{arguments(seats)})"
        return derive(_seated, matrix, seats["capacities"], code=code, label="Balancing"), seats
    n, m = matrix.value.shape
    if n != m:
        raise InputError(f"The matrix is {n:,} × {m:,}, not square. Say how many seats each column has.")
    limit = balancing_of(matrix)
    if not limit.value.convergence.converged:
        settings.note(f"Balancing {limit.value.convergence}.", "warning")
    code = f"matrix = permutations.balance(matrix).{'to_frame()' if limit.value.axes.labels else 'matrix'}"
    return derive(_matrix_of, limit, code=code), seats


def _choose(
    settings: Settings, presets: Mapping[str, Preset], asked: Sequence[str]
) -> tuple[Derived[Matrix], Sums, bool]:
    """The matrix, those of the sums `asked` that were given, and whether it is to be balanced first."""
    options = {name: preset.label for name, preset in presets.items()}
    options |= {"random": "Random", "typed": "Typed or pasted", "file": "From a file"}
    name = settings.choice("matrix", "Matrix", options, help=explain("Weight matrix"))
    if preset := presets.get(name):
        settings.note(preset.description)
        editing = {
            "matrix": "typed",
            "cells": preset.text,
            **dict.fromkeys([*_SUMS, "forbid"]),
            **preset.sums,
        }
        settings.button("Edit this matrix", editing, "edit")
        return _from_text(preset.text), _read_sums(preset.sums), False
    if name == "random":
        return _choose_random(settings), {}, True

    # Every control comes before any reading, so that a mistake in one box does not take the others away.
    text, uploaded = next(iter(presets.values())).text, None
    if name == "typed":
        meaning = (
            "A row a line, with spaces, commas or tabs between entries. Fractions such as 1/3 are fine, and "
            "so are names for the rows and columns."
        )
        text = settings.text("cells", "Entries", text, lines=5, help=explain("Weight matrix", meaning))
    elif not (uploaded := settings.upload("matrix")):
        settings.note("Until a file is read, the first example stands in.")
    else:
        uploaded.value  # noqa: B018 - From here on, what is typed may name its rows, and stays out of the link.
    sums = {each: _ask_sums(settings, each) for each in asked}
    meaning = explain("Forbidden pair", "Give a row and a column on each line, by name or number.")
    pairs = settings.text("forbid", "Forbidden pairs", "", lines=2, placeholder="Ann, Night", help=meaning)
    unbalanced = "capacities" in asked and settings.flag(
        "balance", "Balance it first", help=explain("Balancing")
    )
    return _forbidding(uploaded or _from_text(text), pairs), _read_sums(sums), unbalanced


def _ask_sums(settings: Settings, name: str) -> str:
    label, term, note = _SUMS[name]
    meaning = explain(term, f"{note}: one number for all, or one for each. A square matrix needs none.")
    return settings.text(name, label, "", placeholder="such as 2 2 1", help=meaning)


def _read_sums(texts: Mapping[str, str]) -> Sums:
    sums: dict[str, float | list[float]] = {}
    for name, text in texts.items():
        if text.strip():
            try:
                numbers = permutations.read_matrix(io.StringIO(text), square=False).ravel().tolist()
            except InputError:
                raise InputError(f"{_SUMS[name][0]} must be numbers, such as 2 2 1.") from None
            sums[name] = numbers[0] if len(numbers) == 1 else numbers
    return sums


def arguments(sums: Sums) -> str:
    """As they go on from the other arguments of a call."""
    return "".join(f", {name}={value!r}" for name, value in sums.items())


def _forbidding(matrix: Derived[Matrix], text: str) -> Derived[Matrix]:
    if not text.strip():
        return matrix
    axes = axes_of(matrix.value)
    pairs = [_read_pair(line.strip(), axes) for line in re.split(r"[;\n]", text) if line.strip()]
    rows, columns = [row for row, _ in pairs], [column for _, column in pairs]
    code = f"allowed = np.ones(matrix.shape)\nallowed[{rows}, {columns}] = 0\nmatrix = matrix * allowed"
    return derive(_without, matrix, rows, columns, code=code)


def _read_pair(line: str, axes: Axes) -> tuple[int, int]:
    """A name may itself hold commas and spaces, so every cut is tried."""
    rows, columns = (
        {str(place + 1): place for place in range(len(names))}
        | {str(name).casefold(): place for place, name in enumerate(names)}
        for names in (axes.items, axes.places)
    )
    for cut in re.finditer(r"[,:\s]+", line):
        row, column = line[: cut.start()].casefold(), line[cut.end() :].casefold()
        if row in rows and column in columns:
            return rows[row], columns[column]
    raise InputError(
        f"The forbidden pair {line!r} is not a row and then a column. The rows are {listed(axes.items)}, and "
        f"the columns are {listed(axes.places)}."
    )


def _without(matrix: Matrix, rows: list[int], columns: list[int]) -> Matrix:
    allowed = np.ones(matrix.shape)
    allowed[rows, columns] = 0
    return matrix * allowed


def balancing_of(matrix: Derived[Matrix], sums: Sums | None = None) -> Derived[Balanced]:
    return derive(_balance, matrix, dict(sums or {}), label="Balancing")


def _balance(matrix: Matrix, sums: Sums, progress: Report | None) -> Balanced:
    return permutations.balance(matrix, rows=sums.get("rows"), columns=sums.get("columns"), progress=progress)


def _seated(matrix: Matrix, capacities: float | list[float], progress: Report | None) -> Matrix:
    return permutations.balance_to_seats(matrix, capacities, progress)


def _matrix_of(balanced: Balanced) -> Matrix:
    return balanced.to_frame() if balanced.axes.labels else balanced.matrix


def axes_of(matrix: Matrix) -> Axes:
    return Axes.of(matrix, matrix.shape)


def as_read(frame: pd.DataFrame) -> Matrix:
    """Plain numbers if no line has a name. Otherwise a side without names is counted from 1, as on screen."""
    (n, m), items, places = frame.shape, list(frame.index), list(frame.columns)
    if are_numbered(items) and are_numbered(places):
        return frame.to_numpy(np.float64)
    frame = frame.set_axis(list(item_names(None, n))) if are_numbered(items) else frame
    return frame.set_axis(list(place_names(None, m)), axis=1) if are_numbered(places) else frame


def reading_code(matrix: Matrix, given: str) -> str:
    """Python that reads `matrix`, from the arguments `given`."""
    if isinstance(matrix, pd.DataFrame):
        return f"matrix = permutations.inspect_matrix({given}).value"
    shape = "" if len(matrix) == matrix.shape[1] else ", square=False"
    return f"matrix = permutations.read_matrix({given}{shape})"


def read_typed(text: str) -> Matrix:
    if not text.strip():
        raise InputError("The box is empty. Type a matrix into it, a row on each line.")
    return as_read(permutations.inspect_matrix(io.StringIO(text)).value)


def _from_text(text: str) -> Derived[Matrix]:
    return derive(
        read_typed, text, code=reading_code(derive(read_typed, text).value, f"io.StringIO({text!r})")
    )


def _choose_random(settings: Settings) -> Derived[Matrix]:
    n = settings.integer("size", "Rows, n", 6, 1, _MOST_RANDOM_ITEMS, help=explain("Item"), place="half")
    seed = settings.integer("pick", "Which one", 0, 0, MOST_SEED, help=explain("Seed"), place="half")
    return derive(_random, n, seed, code=f"matrix = np.random.default_rng({seed}).random(({n}, {n})) ** 3")


def _random(n: int, seed: int) -> Floats:
    """Cubing spreads the weights out, so that there is something to see."""
    return np.random.default_rng(seed).random((n, n)) ** 3


def cropping(matrix: Matrix) -> list[Words]:
    n, m = matrix.shape
    note = f"Of {n:,} rows and {m:,} columns, the pictures show the first {MOST_DRAWN}."
    return [Words(note, "caption")] if max(n, m) > MOST_DRAWN else []


def matrix_table(values: Floats, axes: Axes) -> pd.DataFrame:
    """In a layout that reads back as the same matrix."""
    if axes.labels:
        return axes.frame(values).reset_index(names="", allow_duplicates=True)
    return pd.DataFrame(values, columns=[f"column {column + 1}" for column in range(values.shape[1])])
