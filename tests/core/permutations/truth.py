"""Brute force, and matrices whose answers are known by construction."""

from itertools import pairwise, permutations, product

import numpy as np
from scipy.stats import binom


def all_permutations(n):
    return np.array(list(permutations(range(n))))


def picked(matrix, chosen):
    """The entries that each permutation picks."""
    return np.asarray(matrix)[np.arange(len(matrix)), chosen]


def blend(weights, chosen, places=None):
    return np.tensordot(weights, np.eye(places or len(chosen[0]))[np.asarray(chosen)], axes=1)


def random_blend(rng, n, terms=None):
    """A doubly stochastic matrix made without balancing."""
    terms = terms or 3 * n
    return blend(rng.dirichlet(np.ones(terms)), [rng.permutation(n) for _ in range(terms)])


def dense_blend(rng, n):
    return 0.9 * random_blend(rng, n) + 0.1 / n


def nearly_decomposable(rng, n):
    matrix = np.zeros((n, n))
    cuts = np.unique([0, *rng.integers(1, n, 3), n])
    for start, stop in pairwise(cuts):
        matrix[start:stop, start:stop] = random_blend(rng, stop - start)
    coupling = 10.0 ** -rng.uniform(3, 14)
    return (1 - coupling) * matrix + coupling * random_blend(rng, n)


def chain(rng, n):
    """Tridiagonal, with links of very different strengths: the slowest case for plain steps."""
    links = 10.0 ** -rng.uniform(0.4, 10, n - 1)
    matrix = np.diag(links, 1) + np.diag(links, -1)
    return matrix + np.diag(1 - matrix.sum(axis=1))


def sparse_blend(rng, n):
    return random_blend(rng, n, terms=3)


def log_of(matrix):
    with np.errstate(divide="ignore"):
        return np.log(matrix)


def unbalanced_logs(rng, matrix, spread):
    """Log weights whose balancing is `matrix`."""
    n = len(matrix)
    return log_of(matrix) + rng.uniform(-spread, spread, (n, 1)) + rng.uniform(-spread, spread, n)


def assert_doubly_stochastic(matrix, atol=2e-9):
    assert matrix.min() >= 0
    np.testing.assert_allclose([matrix.sum(axis=0), matrix.sum(axis=1)], 1, rtol=0, atol=atol)


def assert_permutations(chosen):
    chosen = np.atleast_2d(chosen)
    assert (np.sort(chosen, axis=1) == np.arange(chosen.shape[1])).all()


def assert_frequencies_match(chosen, expected):
    """Every cell's count is one that the binomial law gives more often than once in a million."""
    counts, chance = blend(np.ones(len(chosen)), chosen, expected.shape[1]), np.clip(expected, 0, 1)
    assert binom.cdf(counts, len(chosen), chance).min() > 1e-6
    assert binom.sf(counts - 1, len(chosen), chance).min() > 1e-6


def all_assignments(n, capacities, forbidden=None):
    every = np.array(list(product(range(len(capacities)), repeat=n)))
    fits = (np.eye(len(capacities))[every].sum(axis=1) <= capacities).all(axis=1)
    return every[fits if forbidden is None else fits & ~picked(forbidden, every).any(axis=1)]


def assert_among(chosen, valid):
    assert {*map(tuple, np.atleast_2d(chosen))} <= {*map(tuple, valid)}
