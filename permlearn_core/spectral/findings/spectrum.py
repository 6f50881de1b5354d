"""The spectral evidence for a number of states, which needs no fitting."""

import numpy as np
import pandas as pd
from scipy import sparse

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral.findings.evidence import Evidence, owners, positions

_BASIS = 60
_LONGEST = 4
_SHOWN = 16
_SHUFFLES = 5
# Windows overlap, so they are noisier than as many drawn afresh.
_MARGIN = 1.2
_MOST_WINDOWS = 200_000


def hankel_spectrum(evidence: Evidence) -> pd.DataFrame:
    """The singular values of H[p, s] = count(ps) / sqrt(count(p) count(s)), and the `noise` in them.

    p and s are the commonest strings of one length, with the rest pooled. A model with n states makes H of
    rank n at most, and the first value is 1. `noise` is a fifth more than the second becomes when as
    many pairs are drawn with p and s independent.
    """
    sample, width = evidence.distinct, len(evidence.distinct.alphabet)
    wanted = int(np.ceil(np.log(_SHOWN) / np.log(max(width, 2))))
    length = max(min(wanted, _LONGEST, int(np.median(sample.lengths)) // 3), 1)
    places, owner = positions(sample), owners(sample)
    cuts = np.flatnonzero(
        (places >= length) & (places + length <= sample.lengths[owner]) & (evidence.weights[owner] > 0)
    )
    cuts = cuts[:: len(cuts) // _MOST_WINDOWS + 1]
    weights, block = evidence.weights[owner[cuts]], np.ones((1, 1))
    if len(cuts):
        past, future = (
            _commonest(sample.codes[first[:, None] + np.arange(length)] @ width ** np.arange(length), weights)
            for first in (cuts - length, cuts)
        )
        block = sparse.coo_array((weights, (past, future))).toarray()
    expected, rng = np.outer(block.sum(axis=1), block.sum(axis=0)) / block.sum(), np.random.default_rng(0)
    noise = max(
        correlations_of(rng.poisson(expected).astype(float))[1:].max(initial=0) for _ in range(_SHUFFLES)
    )
    values = correlations_of(block)[:_SHOWN]
    return pd.DataFrame(
        {"singular value": values, "noise": _MARGIN * noise}, pd.RangeIndex(1, len(values) + 1, name="rank")
    )


def _commonest(strings: Ints, weights: Floats) -> Ints:
    """Each string's rank by frequency, with one rank for all the rare ones."""
    kinds = pd.factorize(strings)[0]
    return np.asarray(np.minimum(np.argsort(np.argsort(-np.bincount(kinds, weights))), _BASIS - 1)[kinds])


def correlations_of(block: Floats) -> Floats:
    """The canonical correlations between the rows and the columns of a table of counts, from 1 down."""
    scale = np.sqrt(np.outer(block.sum(axis=1), block.sum(axis=0)))
    return np.asarray(np.linalg.svd(block / np.maximum(scale, 1e-300), compute_uv=False))
