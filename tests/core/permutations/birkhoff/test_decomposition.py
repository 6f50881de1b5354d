from itertools import islice

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import RULES, balance, decompose, peel
from tests.core.permutations import truth


def assert_decomposes(matrix, result, atol):
    truth.assert_permutations(result.permutations)
    assert result.weights.min() > 0
    assert len(result) <= result.term_limit == len(matrix) ** 2 - 2 * len(matrix) + 2
    error = np.abs(truth.blend(result.weights, result.permutations) - matrix).max()
    assert error <= atol
    assert result.residual == pytest.approx(error, abs=1e-14 * result.scale)
    assert result.weights.sum() == pytest.approx(result.scale, rel=1e-9)


def counts(rng, n, terms, most):
    return truth.blend(rng.integers(1, most, terms), [rng.permutation(n) for _ in range(terms)])


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    "kind", [truth.dense_blend, truth.sparse_blend, truth.nearly_decomposable, truth.chain]
)
def test_rebuilds_the_matrix(rng, rule, kind):
    for n in (2, 3, 5, 9, 16):
        matrix = kind(rng, n)
        result = decompose(matrix, rule)
        assert_decomposes(matrix, result, 1e-9)
        assert (result.scale, result.repair) == (1, 0)


@pytest.mark.parametrize("n", [1, 7, 40])
def test_the_uniform_matrix_takes_n_terms(n):
    assert len(decompose(np.full((n, n), 1 / n))) == n


@pytest.mark.parametrize("ties", [False, True])
def test_every_term_is_the_widest_and_empties_most(rng, ties):
    chosen = truth.all_permutations(6)
    for _ in range(8):
        result = decompose(counts(rng, 6, 15, 4) if ties else truth.dense_blend(rng, 6))
        for term, weight in enumerate(result.weights):
            remainder = result.remainder(term)
            entries = truth.picked(remainder, chosen)
            assert weight == pytest.approx(entries.min(axis=1).max(), abs=1e-14)
            assert remainder[tuple(result.bottlenecks[term])] == pytest.approx(weight, abs=1e-14)
            if ties:
                most = (entries[entries.min(axis=1) == weight] == weight).sum(axis=1).max()
                assert (truth.picked(remainder, result.permutations[term]) == weight).sum() == most


def test_finds_a_bottleneck_far_below_every_rows_largest_entry(rng):
    # Twenty rows are heavy on only nineteen columns, so every permutation must use a light entry.
    matrix = rng.uniform(1, 2, (39, 39))
    matrix[:20, 19:] *= 1e-3
    matrix[20:, :19] = 0
    matrix = balance(matrix, tolerance=1e-14).matrix
    assert next(peel(matrix)).weight == matrix[:20, 19:].max()


def test_the_default_rule_needs_far_fewer_terms_than_any_matching(rng):
    matrix = balance(rng.random((30, 30))).matrix
    heavy_first = decompose(matrix)
    assert (np.diff(heavy_first.weights) <= 0).all()
    assert len(heavy_first) < 0.4 * len(decompose(matrix, "any"))


@pytest.mark.parametrize("most", [3, 1000, 10**11])
def test_integer_multiples_are_exact(rng, most):
    for n in (3, 8, 14):
        matrix = counts(rng, n, 2 * n, most)
        result = decompose(matrix.astype(np.int64))
        assert_decomposes(matrix, result, 0)
        assert result.scale == matrix[0].sum()


@pytest.mark.parametrize("scale", [1e-200, 1.02, 1e6, 1e200])
def test_real_multiples(rng, scale):
    matrix = scale * truth.dense_blend(rng, 6)
    result = decompose(matrix)
    assert_decomposes(matrix, result, 1e-9 * scale)
    assert result.scale == pytest.approx(scale)


@pytest.mark.parametrize("decimals", [2, 3, 4])
@pytest.mark.parametrize("kind", [truth.dense_blend, truth.sparse_blend, truth.nearly_decomposable])
def test_rounding_is_repaired_and_reported(rng, decimals, kind):
    for n in (4, 6, 10, 24):
        matrix = kind(rng, n).round(decimals)
        result = decompose(matrix)
        assert_decomposes(matrix, result, n * 10.0**-decimals / 2)
        assert result.repair == pytest.approx(result.residual, abs=1e-9)
        assert result.scale == pytest.approx(1, abs=n * 10.0**-decimals / 2)


def test_rounded_percentages(rng):
    matrix = (100 * truth.dense_blend(rng, 20)).round()
    assert_decomposes(matrix, decompose(matrix), 1)


def test_float32(rng):
    matrix = truth.dense_blend(rng, 12).astype(np.float32)
    assert_decomposes(matrix, decompose(matrix), 1e-6)


@pytest.mark.parametrize("dust", [1e-17, 1e-13, -1e-12])
def test_dust_adds_no_terms(rng, dust):
    clean = truth.sparse_blend(rng, 10)
    matrix = np.where(clean > 0, clean, dust)
    result = decompose(matrix)
    assert_decomposes(matrix, result, 1e-9)
    assert len(result) == 3


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[0.8, 0.2], [0.7, 0.3]], r"column sums are 1.5 \(column 0\) and 0.5 \(column 1\)"),
        ([[0.8, 0.7], [0.2, 0.3]], "row sums are 1.5"),
        ([[1.5, -0.5], [-0.5, 1.5]], r"negative entry at \(0, 1\)"),
        ([[0.5, 0.5], [np.nan, 0.5]], r"NaN at \(1, 0\)"),
        ([[1, 2], [1, 0], [2, 0]], r"rows must have equal sums.* 3 \(row 0\) and 1 \(row 1\)"),
        (np.ones((2, 4)), "square"),
        (np.zeros((2, 2)), "all zero"),
        (np.full((2, 2), 1e308), "overflow"),
    ],
)
def test_refusals_name_the_cause(matrix, message):
    for job in (decompose, peel):
        with pytest.raises(InputError, match=message):
            job(matrix)


def test_a_large_matrix_normalised_by_rows_only_is_refused(rng):
    matrix = rng.random((50, 50))
    with pytest.raises(InputError, match="column sums"):
        decompose(matrix / matrix.sum(axis=1, keepdims=True))


def test_an_unknown_rule_is_refused():
    with pytest.raises(InputError, match="rule must be one of"):
        decompose([[1]], "best")


def test_stopping_short_gives_the_same_terms_and_reports_the_rest(rng):
    matrix = np.asfortranarray(truth.dense_blend(rng, 8))
    short = decompose(matrix, most_terms=3)
    assert [term.weight for term in islice(peel(matrix), 3)] == short.weights.tolist()
    assert short.residual == pytest.approx(short.remainder().max())
    np.testing.assert_allclose(short.remainder().sum(axis=0), 1 - short.weights.sum())
