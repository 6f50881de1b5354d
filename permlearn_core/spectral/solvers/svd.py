"""The SVD method: project the Hankel block on its top right singular vectors, and solve."""

from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, svds

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.pulse import in_background, pulse
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.hankel.blocks import Hankel, numerical_rank

_QUICK_CELLS = 200_000


class SvdMethod:
    """B[x] = (HV)^+ H_x V, initial = H[e, :] V and final = (HV)^+ H[:, e], for every rank up to `most_rank`.

    A lower rank's operators are the leading corner of a higher one's, so one factorisation serves them all.
    """

    def __init__(self, hankel: Hankel, most_rank: int | None = None) -> None:
        self.hankel = hankel
        self.most_rank = hankel.basis.most_rank if most_rank is None else _check_rank(most_rank, hankel)
        left, values, right = _factorised(hankel.H, self.most_rank)
        self.projection = right[: self.most_rank].T.copy()
        """V, (S, most_rank)."""
        usable = min(numerical_rank(values, hankel.H.shape), self.most_rank)
        inverse = np.zeros((len(left), self.most_rank))
        inverse[:, :usable] = left[:, :usable] / values[:usable]
        self._initial, self._final = hankel.H[0] @ self.projection, hankel.H[:, 0] @ inverse
        self._operators = np.empty((len(hankel.alphabet), self.most_rank, self.most_rank))
        for symbol, first in enumerate(range(0, hankel.shifted.shape[0], len(left))):
            pulse()
            self._operators[symbol] = inverse.T @ (
                hankel.shifted[first : first + len(left)] @ self.projection
            )

    def automaton(self, rank: int) -> Automaton:
        rank = whole_number(_check_rank(rank, self.hankel), "rank", 1, self.most_rank)
        operators = self._operators[:, :rank, :rank].copy()
        return self.hankel.automaton(self._initial[:rank], operators, self._final[:rank])


def learn_svd(hankel: Hankel, rank: int) -> Automaton:
    """The automaton with `rank` states, for the block's own statistic.

    >>> from permlearn_core.spectral import full_basis, random_automaton
    >>> target = random_automaton(2, 2, np.random.default_rng(0))
    >>> learned = learn_svd(Hankel.from_automaton(target, full_basis("ab")), rank=2)
    >>> bool(np.isclose(learned.value("abba"), target.value("abba")))
    True
    """
    return SvdMethod(hankel, rank).automaton(rank)


def _factorised(block: Floats, rank: int) -> tuple[Floats, Floats, Floats]:
    """The SVD, or its leading `rank` terms if they are few enough for Lanczos to be much faster."""
    if min(block.shape) >= max(200, 15 * rank) and block.any():
        with suppress(ArpackError):
            start = np.random.default_rng(0).random(min(block.shape))
            left, values, right = svds(_sparse_if_quicker(block), rank, v0=start)
            # Lanczos squares the matrix, which blurs small singular values.
            if values.min() > 1e-5 * values.max():
                order = np.argsort(-values)
                return left[:, order], values[order].astype(float), right[order]
    whole = partial(np.linalg.svd, block, full_matrices=False)
    return in_background(whole) if block.size > _QUICK_CELLS else whole()


def _sparse_if_quicker(block: Floats) -> Floats | sparse.csr_array:
    """String statistics leave nearly every cell of a large block empty."""
    cells = np.flatnonzero(block != 0)
    if len(cells) > block.size / 10:
        return block
    return sparse.csr_array((block.take(cells), np.divmod(cells, block.shape[1])), shape=block.shape)


def _check_rank(rank: int, hankel: Hankel) -> int:
    if whole_number(rank, "rank", 1) > hankel.basis.most_rank:
        rows, columns = hankel.H.shape
        raise InputError(
            f"rank {rank} is above {hankel.basis.most_rank}, the most that a basis of {rows} prefixes and "
            f"{columns} suffixes allows. Lower the rank or enlarge the basis."
        )
    return int(rank)
