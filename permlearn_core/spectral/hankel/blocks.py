"""Hankel blocks: H[p, s] = f(ps) and H_x[p, s] = f(pxs)."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from permlearn_core.arrays import Bools, Floats
from permlearn_core.checks import number, one_of
from permlearn_core.errors import InputError
from permlearn_core.sharing import read_only
from permlearn_core.spectral.automata.automaton import STATISTICS, Automaton
from permlearn_core.spectral.hankel.bases import Basis
from permlearn_core.spectral.hankel.counting import count_blocks
from permlearn_core.spectral.sample import Sample, String, spell
from permlearn_core.spectral.weights import observations

_MOST_DENSE_CELLS = 50_000_000


@dataclass(frozen=True, eq=False, repr=False)
class Hankel:
    """`H` (P, S), and in `shifted` (k P, S) the sparse H_x one below another.

    `size` is the number of sequences counted, or None for exact values. Rows and columns have been
    multiplied by `row_scale` and `column_scale`, which the learners undo.

    >>> from permlearn_core.spectral import full_basis
    >>> Hankel.from_sample(Sample.from_sequences(["a", "aa", "aa", ""]), full_basis("a")).H.tolist()
    [[0.25, 0.25], [0.25, 0.5]]
    """

    H: Floats
    shifted: sparse.csr_array
    basis: Basis
    alphabet: String
    statistic: str
    size: int | None
    row_scale: Floats
    column_scale: Floats

    def __post_init__(self) -> None:
        read_only(self.H, self.row_scale, self.column_scale)

    @classmethod
    def from_sample(cls, sample: Sample, basis: Basis, statistic: str = "string") -> "Hankel":
        """Counts divided by the number of sequences. A sample's weights count."""
        one_of(statistic, "statistic", STATISTICS)
        if not len(sample) or not sample.alphabet:
            raise InputError("A Hankel block needs a sample with at least one sequence and one symbol.")
        block, shifted = count_blocks(sample, basis, statistic)
        size = float(observations(sample).sum())
        return cls(
            np.divide(block, size, out=block),
            shifted * (1 / size),
            basis,
            sample.alphabet,
            statistic,
            round(size),
            *map(np.ones, block.shape),
        )

    @classmethod
    def from_automaton(cls, target: Automaton, basis: Basis, statistic: str | None = None) -> "Hankel":
        """The exact values, by default of the automaton's own statistic."""
        _check_dense(len(target.alphabet), basis)
        target = target.to(statistic or target.statistic)
        forward, backward = target.forward_vectors(basis.prefixes), target.backward_vectors(basis.suffixes).T
        block = forward @ backward
        shifted = sparse.csr_array((forward @ target.operators @ backward).reshape(-1, block.shape[1]))
        return cls(block, shifted, basis, target.alphabet, target.statistic, None, *map(np.ones, block.shape))

    def __repr__(self) -> str:
        origin = "exact" if self.size is None else f"from {self.size:,} sequences"
        return f"<Hankel: {self.H.shape[0]} x {self.H.shape[1]}, {self.statistic} statistics, {origin}>"

    def to_frame(self) -> pd.DataFrame:
        """H, with a row for each prefix and a column for each suffix."""
        prefixes, suffixes = (list(map(spell, side)) for side in (self.basis.prefixes, self.basis.suffixes))
        return pd.DataFrame(self.H, pd.Index(prefixes, name="prefix"), pd.Index(suffixes, name="suffix"))

    @property
    def H_x(self) -> Floats:
        """(k, P, S), dense."""
        _check_dense(len(self.alphabet), self.basis)
        return self.shifted.toarray().reshape(-1, *self.H.shape)

    @property
    def H_sigma(self) -> sparse.csr_array:
        """(P, k S): the H_x side by side."""
        cells, (rows, columns) = self.shifted.tocoo(), self.H.shape
        symbol, row = np.divmod(cells.row, rows)
        return sparse.csr_array(
            (cells.data, (row, symbol * columns + cells.col)), (rows, len(self.alphabet) * columns)
        )

    @cached_property
    def singular_values(self) -> Floats:
        values = np.asarray(np.linalg.svd(self.H, compute_uv=False), dtype=np.float64)
        read_only(values)
        return values

    @property
    def rank(self) -> int:
        """How many singular values stand above rounding error."""
        return numerical_rank(self.singular_values, self.H.shape)

    @property
    def counts(self) -> Floats:
        """(P, S): how often each cell's string was counted."""
        if self.size is None:
            raise InputError("An exact Hankel block has no counts.")
        return np.rint(self.H / self.row_scale[:, None] / self.column_scale * self.size)

    def cells_of(self, string: String) -> Bools:
        """(P, S): the cells that hold the value of `string`, one for each way to cut it."""
        cells = np.zeros(self.H.shape, dtype=np.bool_)
        prefixes, suffixes = self.basis.prefixes, self.basis.suffixes
        for cut in range(len(string) + 1):
            if string[:cut] in prefixes and string[cut:] in suffixes:
                cells[prefixes.index(string[:cut]), suffixes.index(string[cut:])] = True
        return cells

    def scaled(self, smoothing: float = 5) -> "Hankel":
        """Rows and columns multiplied by (count + smoothing)^-1/2, which evens out their noise.

        The count is that of the row's or column's own string, so this suits substring statistics.
        """
        smoothing, counts = number(smoothing, "smoothing", above_least=True), self.counts
        row_scale, column_scale = (counts[:, 0] + smoothing) ** -0.5, (counts[0] + smoothing) ** -0.5
        rows, columns = row_scale / self.row_scale, column_scale / self.column_scale
        shifted = (
            sparse.diags_array(np.tile(rows, len(self.alphabet))) @ self.shifted @ sparse.diags_array(columns)
        )
        block = rows[:, None] * self.H * columns
        return replace(
            self, H=block, shifted=sparse.csr_array(shifted), row_scale=row_scale, column_scale=column_scale
        )

    def automaton(self, initial: Floats, operators: Floats, final: Floats) -> Automaton:
        """A learner's result, with the scaling of the empty prefix and suffix undone."""
        return Automaton(
            initial / self.row_scale[0],
            operators,
            final / self.column_scale[0],
            self.alphabet,
            self.statistic,
        )


def numerical_rank(singular_values: Floats, shape: tuple[int, ...]) -> int:
    return int((singular_values > singular_values.max(initial=0) * max(shape) * np.finfo(float).eps).sum())


def _check_dense(symbols: int, basis: Basis) -> None:
    if symbols * len(basis.prefixes) * len(basis.suffixes) > _MOST_DENSE_CELLS:
        raise InputError(
            f"Dense blocks may hold at most {_MOST_DENSE_CELLS:,} cells. Choose a smaller basis."
        )
