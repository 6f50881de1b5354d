import re

import numpy as np
import ot
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import balance, product_ratio
from tests.core.permutations import truth

KINDS = [truth.dense_blend, truth.sparse_blend, truth.nearly_decomposable, truth.chain]


def test_the_worked_example_has_an_irrational_limit():
    assert balance([[1 / 2, 1 / 2], [1 / 2, 1]]).matrix[0, 0] == pytest.approx(
        2**0.5 / (1 + 2**0.5), abs=1e-9
    )


@pytest.mark.parametrize("corner", [1, 1e-4, 1e-8, 1e-16, 1e-300])
def test_nearly_triangular_matches_the_closed_form(corner):
    assert balance([[1, 1], [corner, 1]]).matrix[0, 0] == pytest.approx(1 / (1 + corner**0.5), abs=2e-9)


def test_agrees_with_pot(rng):
    cost = rng.random((40, 40))
    expected = ot.sinkhorn(np.ones(40), np.ones(40), cost, 0.05, stopThr=1e-12, numItermax=100_000)
    np.testing.assert_allclose(balance(-cost / 0.05, log=True).matrix, expected, atol=1e-8)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("spread", [3, 345, 1e5])
def test_undoes_any_scaling(rng, kind, spread):
    for n in [*rng.integers(2, 25, 12), 80]:
        expected = kind(rng, n)
        logs = truth.unbalanced_logs(rng, expected, spread)
        result = balance(logs, log=True)
        assert result.convergence.converged
        assert result.convergence.steps < 100
        np.testing.assert_allclose(result.matrix, expected, atol=1e-7)
        assert not result.matrix[expected == 0].any()
        np.testing.assert_allclose(
            np.exp(logs + result.log_row[:, None] + result.log_column), result.matrix, atol=1e-9
        )


def test_600_orders_of_magnitude_as_plain_weights(rng):
    expected = truth.dense_blend(rng, 5)
    factors = 10.0 ** np.linspace(-150, 150, 5)
    np.testing.assert_allclose(balance(expected * factors * factors[:, None]).matrix, expected, atol=1e-8)


@pytest.mark.parametrize("size", [1e308, 1e-320])
def test_the_ends_of_the_float_range(size):
    np.testing.assert_allclose(
        balance(size * np.array([[1, 1.5], [1.5, 1]])).matrix[0], [0.4, 0.6], atol=1e-3
    )


@pytest.mark.parametrize("coldness", [1e5, 1e12, 1e100, 1e299])
def test_cold_weights_give_the_heaviest_permutation(rng, coldness):
    chosen = truth.all_permutations(6)
    for _ in range(10):
        logs = rng.random((6, 6))
        heaviest = chosen[truth.picked(logs, chosen).sum(axis=1).argmax()]
        np.testing.assert_allclose(balance(coldness * logs, log=True).matrix, np.eye(6)[heaviest], atol=1e-8)


@pytest.mark.parametrize("coldness", [30, 1e3, 1e7])
def test_cold_weights_with_ties_converge(rng, coldness):
    for n in rng.integers(3, 30, 15):
        truth.assert_doubly_stochastic(balance(-coldness * rng.integers(0, 6, (n, n)), log=True).matrix)


def test_a_huge_mask_does_not_drown_the_other_weights(rng):
    logs = 40 * rng.normal(size=(6, 6))
    logs[3:, :3] = -1e30
    result = balance(logs, log=True).matrix
    for block in (np.s_[:3, :3], np.s_[3:, 3:]):
        np.testing.assert_allclose(result[block], balance(logs[block], log=True).matrix, atol=1e-7)


def test_entries_on_no_perfect_matching_vanish_and_other_patterns_are_refused(rng):
    chosen, outcomes = truth.all_permutations(5), set()
    for _ in range(150):
        matrix = rng.random((5, 5)) * (rng.random((5, 5)) < 0.5)
        inside = chosen[truth.picked(matrix, chosen).all(axis=1)]
        if not len(inside):
            with pytest.raises(InputError, match=r"cannot be balanced.*row"):
                balance(matrix)
            outcomes.add("refused")
            continue
        matched = truth.blend(np.ones(len(inside)), inside) > 0
        result = balance(matrix)
        truth.assert_doubly_stochastic(result.matrix)
        assert ((result.matrix > 0) == matched).all()
        assert result.vanished.tolist() == np.argwhere((matrix > 0) & ~matched).tolist()
        outcomes.add(bool(len(result.vanished)))
    assert outcomes == {"refused", True, False}


def test_the_rows_named_really_block(rng):
    for _ in range(30):
        matrix = rng.random((8, 8))
        rows, columns = rng.permutation(8)[:4], rng.permutation(8)[:5]
        matrix[np.ix_(rows, columns)] = 0
        with pytest.raises(InputError) as refusal:
            balance(matrix)
        named_rows, named_columns = (part.indices for part in refusal.value.args[1::2])
        assert set(named_rows) == set(rows)
        assert set(named_columns) == set(range(8)) - set(columns)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 2], [0, 0]], "row 2 is all zero"),
        ([[1, 0], [2, 0]], "column 2 is all zero"),
        ([[0, 3, 0], [1, 1, 1], [0, 2, 0]], "rows 1 and 3 reach only column 2"),
        ([[1, 2], [np.nan, 3]], "NaN at row 2, column 1"),
        ([[1, np.inf], [2, 3]], "infinite entry at row 1, column 2"),
        ([[1, 2], [3, -4]], "negative entry at row 2, column 2"),
        (np.ones((3, 0)), "number of places"),
        (np.ones((0, 0)), "number of items"),
        ([1, 2], "2-dimensional"),
        ([["a"]], "real numbers"),
    ],
)
def test_refusals_name_the_cause(matrix, message):
    with pytest.raises(InputError) as refusal:
        balance(matrix)
    assert re.search(message, refusal.value.on_screen)


def test_an_infinite_log_weight_is_refused():
    with pytest.raises(InputError, match=r"\(0, 1\) is infinite"):
        balance([[0, np.inf], [-np.inf, 0]], log=True)


@pytest.mark.parametrize("limits", [{"most_steps": 2}, {"tolerance": 1e-30}])
def test_says_when_it_did_not_converge(rng, limits):
    result = balance(truth.unbalanced_logs(rng, truth.chain(rng, 12), 5), log=True, **limits)
    sums = np.array([result.matrix.sum(axis=0), result.matrix.sum(axis=1)])
    assert not result.convergence.converged
    assert result.convergence.error == pytest.approx(np.abs(sums - 1).max(), abs=1e-15)


def test_leaves_its_input_alone(rng):
    logs = rng.normal(size=(4, 4))
    kept = logs.copy()
    balance(logs, log=True)
    assert (logs == kept).all()


def test_scaling_keeps_the_ratio_of_products(rng):
    matrix, first, second = rng.random((5, 5)), rng.permutation(5), rng.permutation(5)
    expected = truth.picked(matrix, first).prod() / truth.picked(matrix, second).prod()
    assert product_ratio(matrix, first, second) == pytest.approx(expected)
    assert product_ratio(balance(matrix).matrix, first, second) == pytest.approx(expected)


def test_ratios_through_zeros():
    assert product_ratio([[1, 1], [0, 1]], [0, 1], [1, 0]) == np.inf
    with pytest.raises(InputError, match="no ratio"):
        product_ratio([[1, 1], [0, 1]], [1, 0], [1, 0])
    with pytest.raises(InputError, match="second must be a permutation"):
        product_ratio([[1, 1], [0, 1]], [1, 0], [1, 1])
