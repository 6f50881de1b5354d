"""Motifs: M[r, j] is the loss for putting at position j the item whose true position is r."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from permlearn_core.arrays import Floats
from permlearn_core.checks import number, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.permutations.limits import check_items
from permlearn_core.permutations.matrices import loss_matrix

Motif: TypeAlias = str | Mapping[str, float] | ArrayLike
"""A name from `MOTIFS`, a mixture of names by weight, or an (n, n) matrix with entries in [0, 1]."""

MOTIFS: Mapping[str, str] = {
    "mismatch": "1 for each item that is not in its true position.",
    "distance": "How far each item is from its true position.",
    "early_distance": "That distance divided by the true position, so the top of the ranking counts most.",
    "wrong_half": "1 for each item put in the wrong half.",
    "top_k": "1 for each of the true top 2 that is put below position 3.",
    "list_search": "How far down the list the true first item is put.",
}


def motif(name: Motif, n: int, *, k: int = 2, m: int = 3) -> Floats:
    """(n, n): a named motif, a mixture (weights are scaled to sum to 1), or a matrix, checked.

    `top_k` charges the true top `k` for a position below `m`.

    >>> motif("distance", 3).tolist()
    [[0.0, 0.5, 1.0], [0.5, 0.0, 0.5], [1.0, 0.5, 0.0]]
    >>> motif({"mismatch": 3, "list_search": 1}, 2).tolist()
    [[0.0, 1.0], [0.75, 0.0]]
    """
    n = check_items(n)
    if isinstance(name, str):
        return _named(one_of(name, "motif", MOTIFS), n, whole_number(k, "k", 1), whole_number(m, "m", 1))
    if not isinstance(name, Mapping):
        return loss_matrix(name, n, "The motif").copy()
    weights = {part: number(weight, f"The weight of the motif {part}") for part, weight in name.items()}
    if not (total := sum(weights.values())):
        raise InputError("A mixture of motifs needs a weight above 0.")
    mixed = sum(weight / total * motif(part, n, k=k, m=m) for part, weight in weights.items())
    return np.asarray(np.minimum(mixed, 1.0))


def _named(name: str, n: int, k: int, m: int) -> Floats:
    given = np.arange(1, n + 1)
    true = given[:, None]
    span, half = max(n - 1, 1), (n + 1) // 2
    formulas = {
        "mismatch": lambda: true != given,
        "distance": lambda: abs(true - given) / span,
        "early_distance": lambda: abs(true - given) / (span * true),
        "wrong_half": lambda: (true <= half) != (given <= half),
        "top_k": lambda: (true <= k) & (given > m),
        "list_search": lambda: (true == 1) * (given - 1) / span,
    }
    return np.asarray(formulas[name](), dtype=np.float64)  # type: ignore[no-untyped-call]
