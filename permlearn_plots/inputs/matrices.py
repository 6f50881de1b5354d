"""The settings that give a page its matrix: a preset, a random one, typed text or a file."""

import io
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Floats
from permlearn_core.permutations.balancing.balanced import Balanced
from permlearn_plots.drawing.matrices import MOST_DRAWN
from permlearn_plots.glossary import explain
from permlearn_plots.views import Derived, Settings, Words, derive
from permlearn_plots.views.settings import MOST_SEED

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


def choose_matrix(
    settings: Settings, presets: Mapping[str, Preset], balanced: bool = False
) -> Derived[Floats]:
    """With `balanced`, a random matrix comes balanced, and the visitor's own is balanced if they ask."""
    options = {name: preset.label for name, preset in presets.items()}
    options |= {"random": "Random", "typed": "Typed or pasted", "file": "From a file"}
    name = settings.choice("matrix", "Matrix", options, help=explain("Weight matrix"))
    if name in presets:
        settings.note(presets[name].description)
        settings.button("Edit this matrix", {"matrix": "typed", "cells": presets[name].text}, "edit")
        return _from_text(presets[name].text)

    example = next(iter(presets.values())).text
    if balanced and name != "random":
        balanced = settings.flag("balance", "Balance it first", help=explain("Balancing"))
    if name == "random":
        matrix = _choose_random(settings)
    elif name == "typed":
        meaning = "A row a line, with spaces, commas or tabs between entries. Fractions such as 1/3 are fine."
        matrix = _from_text(
            settings.text("cells", "Entries", example, lines=5, help=explain("Weight matrix", meaning))
        )
    elif uploaded := settings.upload("matrix"):
        matrix = uploaded
    else:
        settings.note("Until a file is read, the first example stands in.")
        matrix = _from_text(example)
    if not balanced:
        return matrix
    limit = balancing_of(matrix)
    if not limit.value.convergence.converged:
        settings.note(f"Balancing {limit.value.convergence}.", "warning")
    return derive(_matrix_of, limit, code="matrix = permutations.balance(matrix).matrix")


def balancing_of(matrix: Derived[Floats]) -> Derived[Balanced]:
    return derive(permutations.balance, matrix, label="Balancing")


def _matrix_of(balanced: Balanced) -> Floats:
    return balanced.matrix


def read_typed(text: str) -> Floats:
    if not text.strip():
        raise InputError("The box is empty. Type a matrix into it, a row on each line.")
    return permutations.read_matrix(io.StringIO(text))


def _from_text(text: str) -> Derived[Floats]:
    return derive(read_typed, text, code=f"matrix = permutations.read_matrix(io.StringIO({text!r}))")


def _choose_random(settings: Settings) -> Derived[Floats]:
    n = settings.integer("size", "Rows, n", 6, 1, _MOST_RANDOM_ITEMS, help=explain("Item"), place="half")
    seed = settings.integer("pick", "Which one", 0, 0, MOST_SEED, help=explain("Seed"), place="half")
    return derive(_random, n, seed, code=f"matrix = np.random.default_rng({seed}).random(({n}, {n})) ** 3")


def _random(n: int, seed: int) -> Floats:
    """Cubing spreads the weights out, so that there is something to see."""
    return np.random.default_rng(seed).random((n, n)) ** 3


def cropping(matrix: Floats) -> list[Words]:
    note = f"Of {len(matrix):,} rows and columns, the pictures show the first {MOST_DRAWN}."
    return [Words(note, "caption")] if len(matrix) > MOST_DRAWN else []


def matrix_table(values: Floats) -> pd.DataFrame:
    return pd.DataFrame(values, columns=[f"column {column + 1}" for column in range(len(values))])
