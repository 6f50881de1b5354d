"""The controls that give a page its matrix: a preset, a random one, typed text or a file."""

import io
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Floats
from permlearn_ui.controls import Controls
from permlearn_ui.figures.matrices import MOST_DRAWN
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.uploads import uploaded_matrix
from permlearn_ui.work import Report, cached

Result = TypeVar("Result")

_IMPORT = "from permlearn_core import permutations"
_MOST_RANDOM_ITEMS = 300


@dataclass(frozen=True)
class Preset:
    label: str
    description: str
    text: str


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
}


@dataclass(frozen=True)
class MatrixChoice:
    """`code` is Python that makes `values` as `matrix`."""

    key: Hashable
    values: Floats
    code: str
    private: bool = False

    @property
    def n(self) -> int:
        return len(self.values)

    def computed(self, key: Hashable, compute: Callable[[Report], Result], label: str) -> Result:
        """A result made from this matrix, cached as privately as the matrix is."""
        return cached((self.key, key), compute, label, private=self.private)

    def balanced(self) -> permutations.Balanced:
        return self.computed("balance", lambda _: permutations.balance(self.values), "Balancing")


def choose_matrix(controls: Controls, presets: Mapping[str, Preset], balanced: bool = False) -> MatrixChoice:
    """With `balanced`, a random matrix comes balanced, and the visitor's own is balanced if they ask."""
    options = {name: preset.label for name, preset in presets.items()}
    options |= {"random": "Random", "typed": "Typed or pasted", "file": "From a file"}
    name = controls.choice("matrix", "Matrix", options, help=explain("Weight matrix"))
    if name in presets:
        preset = presets[name]
        st.caption(preset.description)
        edit = {"matrix": "typed", "cells": preset.text}
        st.button("Edit this matrix", icon=":material/edit:", on_click=controls.settings.update, args=(edit,))
        return _from_text(preset.text)
    if name == "random":
        return _balanced(_random(controls)) if balanced else _random(controls)

    example = next(iter(presets.values())).text
    balance_first = balanced and controls.flag("balance", "Balance it first", help=explain("Balancing"))
    if name == "typed":
        meaning = "A row a line, with spaces, commas or tabs between entries. Fractions such as 1/3 are fine."
        text = controls.text("cells", "Entries", example, lines=5, help=explain("Weight matrix", meaning))
        chosen = _from_text(text)
    else:
        chosen = _from_file(example)
    return _balanced(chosen) if balance_first else chosen


def read_typed(text: str) -> Floats:
    if not text.strip():
        raise InputError("The box is empty. Type a matrix into it, a row on each line.")
    return permutations.read_matrix(io.StringIO(text))


def _from_text(text: str) -> MatrixChoice:
    key = ("typed matrix", text)
    code = f"import io\n\n{_IMPORT}\n\nmatrix = permutations.read_matrix(io.StringIO({text!r}))"
    return MatrixChoice(key, cached(key, lambda _: read_typed(text)), code)


def _from_file(example: str) -> MatrixChoice:
    if own := uploaded_matrix():
        return MatrixChoice(own.token, own.value, f"{_IMPORT}\n\nmatrix = {own.code}", private=True)
    st.caption("Until a file is read, the first example stands in.")
    return _from_text(example)


def _random(controls: Controls) -> MatrixChoice:
    left, right = st.columns(2, gap="xsmall")
    with left:
        n = controls.integer("size", "Rows, n", 6, 1, _MOST_RANDOM_ITEMS, help=explain("Item"))
    with right:
        seed = controls.integer("pick", "Which one", 0, 0, 2**31 - 1, help=explain("Seed"))
    code = (
        f"import numpy as np\n\n{_IMPORT}\n\nmatrix = np.random.default_rng({seed}).random(({n}, {n})) ** 3"
    )
    # Cubing spreads the weights out, so that there is something to see.
    return MatrixChoice(code, np.random.default_rng(seed).random((n, n)) ** 3, code)


def _balanced(matrix: MatrixChoice) -> MatrixChoice:
    result = matrix.balanced()
    if not result.convergence.converged:
        st.warning(f"Balancing {result.convergence}.")
    code = f"{matrix.code}\nmatrix = permutations.balance(matrix).matrix"
    return replace(matrix, key=(matrix.key, "balanced"), values=result.matrix, code=code)


def note_cropping(matrix: MatrixChoice) -> None:
    if matrix.n > MOST_DRAWN:
        st.caption(f"Of {matrix.n:,} rows and columns, the pictures show the first {MOST_DRAWN}.")


def matrix_table(values: Floats) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"column {column + 1}" for column in range(len(values))])
