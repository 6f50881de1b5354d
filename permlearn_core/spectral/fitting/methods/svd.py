"""The SVD method: project the Hankel block on its top right singular vectors, and solve."""

from contextlib import suppress

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import ArpackError, svds

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.methods.marked import (
    basis_sizes,
    floor_curve,
    marked_hankel,
    most_states,
)
from permlearn_core.spectral.fitting.selection import Curve, Fit, Study, scan
from permlearn_core.spectral.hankel.blocks import Hankel, numerical_rank
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.passes.pieces import Pieces

_BASIS_SIZES = (30, 100, 300, 800)
_RANKS = (*range(1, 24), *range(24, 40, 2), *range(40, 64, 4), *range(64, 121, 8))


class SvdMethod:
    """B[x] = (HV)^+ H_x V, initial = H[e, :] V and final = (HV)^+ H[:, e], for every rank up to `most_rank`.

    A lower rank's operators are the leading corner of a higher one's, so one factorisation serves them all.
    """

    def __init__(self, hankel: Hankel, most_rank: int | None = None) -> None:
        self.hankel = hankel
        self.most_rank = hankel.basis.most_rank if most_rank is None else check_rank(most_rank, hankel)
        left, values, right = _factorised(hankel.H, self.most_rank)
        self.projection = right[: self.most_rank].T.copy()
        """V, (S, most_rank)."""
        usable = min(numerical_rank(values, hankel.H.shape), self.most_rank)
        inverse = np.zeros((len(left), self.most_rank))
        inverse[:, :usable] = left[:, :usable] / values[:usable]
        self._initial, self._final = hankel.H[0] @ self.projection, hankel.H[:, 0] @ inverse
        self._operators = np.empty((len(hankel.alphabet), self.most_rank, self.most_rank))
        for symbol, first in enumerate(range(0, hankel.shifted.shape[0], len(left))):
            self._operators[symbol] = inverse.T @ (
                hankel.shifted[first : first + len(left)] @ self.projection
            )

    @property
    def singular_values(self) -> Floats:
        return self.hankel.singular_values

    def automaton(self, rank: int) -> Automaton:
        rank = whole_number(check_rank(rank, self.hankel), "rank", 1, self.most_rank)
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


def fit_svd(study: Study) -> Fit:
    """Scans the ranks on each of several bases, and then the floor."""
    sizes, trials = basis_sizes(_BASIS_SIZES, study.budget), []
    for below, size in zip([0, *sizes], sizes, strict=False):
        stage = study.stage(0.8 * below / sizes[-1], 0.8 * size / sizes[-1])
        hankel = marked_hankel(study.training, size)
        method = SvdMethod(hankel, min(hankel.basis.most_rank, most_states(study), _RANKS[-1]))
        trials.append((_rank_curve(stage, method), method))
        if hankel.basis.most_rank < size:
            break
    ranks, method = min(trials, key=lambda trial: trial[0].lowest)
    size, rank = method.hankel.basis.most_rank, int(ranks.best)
    floors = floor_curve(study.stage(0.8, 0.9), method.automaton(rank))
    final = marked_hankel(Pieces.whole(study.sample), size)
    # Cuts add starts to the training part, so the whole of a tiny sample can have fewer substrings.
    final_rank = min(rank, final.basis.most_rank)
    return Fit(
        "svd",
        SpectralModel.from_marked(learn_svd(final, final_rank), floors.best),
        {"basis_size": size, "rank": final_rank, "floor": floors.best},
        floors.lowest,
        SpectralModel.from_marked(method.automaton(rank), floors.best),
        (*(curve for curve, _ in trials), floors),
        spectrum=final.singular_values,
    )


def _rank_curve(study: Study, method: SvdMethod) -> Curve:
    def score(rank: int) -> float:
        study.report(rank / method.most_rank)
        return study.perplexity(SpectralModel.from_marked(method.automaton(rank)))

    scores = scan((rank for rank in _RANKS if rank <= method.most_rank), score, patience=8)
    return Curve.of("rank", scores.items(), f"basis of {method.hankel.basis.most_rank}")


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
    return np.linalg.svd(block, full_matrices=False)


def _sparse_if_quicker(block: Floats) -> Floats | sparse.csr_array:
    """String statistics leave nearly every cell of a large block empty."""
    cells = np.flatnonzero(block != 0)
    if len(cells) > block.size / 10:
        return block
    return sparse.csr_array((block.take(cells), np.divmod(cells, block.shape[1])), shape=block.shape)


def check_rank(rank: int, hankel: Hankel) -> int:
    if whole_number(rank, "rank", 1) > hankel.basis.most_rank:
        rows, columns = hankel.H.shape
        raise InputError(
            f"rank {rank} is above {hankel.basis.most_rank}, the most that a basis of {rows} prefixes and "
            f"{columns} suffixes allows. Lower the rank or enlarge the basis."
        )
    return int(rank)
