"""Lotteries over assignments to places of several seats."""

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import RULES, RepairWarning, balance, decompose, sample, sample_many
from tests.core.permutations import truth

SEATS = {"full": [3, 2, 1], "spare": [3, 3, 2, 1], "square": [2, 0, 1, 1, 2, 0]}


def lottery(rng, capacities):
    forbidden = np.eye(6, len(capacities), dtype=bool)
    valid = truth.all_assignments(6, capacities, forbidden)
    return truth.blend(rng.dirichlet(np.ones(12)), rng.choice(valid, 12), len(capacities)), valid


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize("capacities", SEATS.values(), ids=SEATS)
def test_the_terms_are_valid_and_rebuild_the_matrix(rng, rule, capacities):
    for scale in (1, 1, 7.5):
        matrix, valid = lottery(rng, capacities)
        result = decompose(scale * matrix, rule, capacities=capacities)
        truth.assert_among(result.permutations, valid)
        rebuilt = truth.blend(result.weights, result.permutations, len(capacities))
        np.testing.assert_allclose(rebuilt, scale * matrix, atol=1e-8)
        assert result.repair == 0
        assert len(result) <= result.term_limit
        assert result.remainder().max() < 1e-8


@pytest.mark.parametrize("capacities", SEATS.values(), ids=SEATS)
def test_draws_are_valid_and_match_the_matrix(rng, capacities):
    matrix, valid = lottery(rng, capacities)
    drawn = np.array([sample(matrix, rng, capacities=capacities) for _ in range(250)])
    truth.assert_among(drawn, valid)
    truth.assert_frequencies_match(drawn, matrix)


@pytest.mark.parametrize(
    ("size", "columns", "capacities"), [((9, 3), [4, 3, 2], None), ((9, 4), None, 9), ((3, 7), None, 2)]
)
def test_no_place_takes_more_than_its_sum_rounded_up(rng, size, columns, capacities):
    matrix = balance(rng.random(size), rows=1, columns=columns).matrix
    result = decompose(matrix, capacities=capacities)
    assert result.residual < 1e-8
    assert (np.eye(size[1])[result.permutations].sum(axis=1) <= np.ceil(matrix.sum(axis=0) - 1e-6)).all()


@pytest.mark.parametrize("capacities", [None, 1])
def test_a_top_k_list_leaves_the_rest_out(rng, capacities):
    matrix = balance(rng.random((7, 3)), columns=[1, 1, 5]).matrix
    result = decompose(matrix[:, :2], capacities=capacities)
    assert result.places == ("Position 1", "Position 2", "Left out")
    truth.assert_among(result.permutations, truth.all_assignments(7, [1, 1, 5]))
    np.testing.assert_allclose(result.rebuilt(), matrix, atol=1e-8)


@pytest.mark.parametrize("capacities", SEATS.values(), ids=SEATS)
def test_rounding_is_repaired_and_reported(rng, capacities):
    for _ in range(5):
        matrix, valid = lottery(rng, capacities)
        result = decompose(matrix.round(2), capacities=capacities)
        truth.assert_among(result.permutations, valid)
        assert result.residual == pytest.approx(result.repair, abs=1e-8)
        assert result.repair < 0.03


@pytest.mark.parametrize(
    ("capacities", "message"),
    [([1, 2], "overfills column 0, which holds 2.5 items"), ([2.5, 1], "whole numbers"), (0, "some place")],
)
def test_refusals_name_the_cause(capacities, message):
    with pytest.raises(InputError, match=message):
        decompose([[1, 0], [1, 0], [0.5, 0.5]], capacities=capacities)


def test_labels_come_back(rng):
    chances = pd.DataFrame([[0.75, 0.25], [0.25, 0.75], [1, 0]], ["Ann", "Bo", "Cy"], ["Day", "Night"])
    terms = decompose(chances)
    assert terms.to_frame().to_dict("list") == {
        "weight": [0.75, 0.25],
        "Ann": ["Day", "Night"],
        "Bo": ["Night", "Day"],
        "Cy": ["Day", "Day"],
    }
    assert np.mean([terms.draw(rng) for _ in range(400)]) == pytest.approx(0.25, abs=0.08)
    assert set(sample_many(chances, 9, rng).to_frame()["Cy"]) == {"Day"}
    assert repr(terms) == "<Decomposition: 3 x 2, 2 terms, repair 0, residual 0>"


@pytest.mark.parametrize("method", ["decompose", "halve"])
def test_draws_tell_of_a_repair(rng, method):
    nearly = [[0.96, 0.04], [0, 1]]
    draws = sample_many(nearly, 20, rng, method=method)
    assert (draws.repair, draws.error()) == pytest.approx((0.04, 0.04))
    with pytest.warns(RepairWarning, match="changed by 0.04") as caught:
        sample(nearly, rng)
    assert caught[0].message.repair == pytest.approx(0.04)
