from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import (
    approximate_prediction,
    balance,
    balancing_steps,
    safe_eps,
    stop_early,
)
from tests.core.permutations import truth

SLOW = [[1, 1], [1e-6, 1]]


@pytest.mark.parametrize("method", ["plain", "newton"])
def test_steps_scale_by_their_factors_and_end_at_the_limit(rng, method):
    matrix = rng.random((5, 5))
    steps = list(balancing_steps(matrix, method))
    np.testing.assert_allclose(steps[0].matrix, matrix)
    for before, step in pairwise(steps):
        np.testing.assert_allclose(
            step.matrix, before.matrix * np.exp(step.log_row[:, None] + step.log_column)
        )
        np.testing.assert_allclose(step.column_sums if step.kind == "columns" else step.row_sums, 1)
    np.testing.assert_allclose(steps[-1].matrix, balance(matrix).matrix, atol=1e-8)


def test_fractions_are_exact_until_they_grow_too_long():
    matrix = [[Fraction(1, 3), 2, 1], [1, Fraction(1, 7), 3], [5, 1, 1]]
    steps = list(balancing_steps(matrix))
    assert steps[1].fractions[0] == (Fraction(1, 10), Fraction(3, 5), Fraction(3, 10))
    assert [sum(column) for column in zip(*steps[2].fractions, strict=True)] == [1, 1, 1]
    np.testing.assert_allclose(np.array(steps[2].fractions, dtype=float), steps[2].matrix)
    assert steps[-1].fractions is None
    assert next(balancing_steps([[np.pi]])).fractions is None


@pytest.mark.parametrize("matrix", [SLOW, [[1, 1], [0, 1]]])
def test_newton_finishes_where_plain_steps_crawl(matrix):
    plain, newton = (list(balancing_steps(matrix, method)) for method in ("plain", "newton"))
    assert len(plain) == 201
    assert plain[-1].error > 1e-3
    assert len(newton) < 30
    assert newton[-1].error <= 1e-9


def test_with_no_solution_plain_steps_swing_and_newton_stops():
    blocked = [[1, 0, 0], [1, 0, 0], [1, 1, 1]]
    assert min(step.error for step in balancing_steps(blocked)) >= 0.5
    assert [step.kind for step in balancing_steps(blocked, "newton")] == ["start", "rows"]
    with pytest.raises(InputError, match="row 0 is all zero"):
        balancing_steps([[0, 0], [1, 1]])


@pytest.mark.parametrize("eps", [0.3, 1e-2, 1e-5])
def test_the_extra_loss_is_within_the_papers_bound(rng, eps):
    for n in (2, 4, 7):
        matrix = truth.random_blend(rng, n) * rng.uniform(1 - eps, 1 + eps, (n, n))
        prediction, loss = approximate_prediction(matrix), rng.random((n, n))
        truth.assert_doubly_stochastic(prediction.expected)
        paid = prediction.weights @ truth.picked(loss, prediction.permutations).sum(axis=1)
        assert prediction.extra_loss(loss) == pytest.approx(paid - (matrix * loss).sum(), abs=1e-12)
        assert prediction.extra_loss(loss) <= prediction.extra_loss() <= prediction.bound <= 3 * n**3 * eps


def test_peeling_can_run_out_of_matchings_before_a_row_empties():
    prediction = approximate_prediction([[0.9, 0, 0.05], [0, 0.9, 0.05], [0.05, 0.05, 0.9]])
    assert prediction.residual > 0.05
    assert prediction.weights.sum() == pytest.approx(1)


def test_sums_too_far_from_1_are_refused():
    with pytest.raises(InputError, match="within 1/3"):
        approximate_prediction([[1, 1], [1, 1]])


def test_stopping_later_costs_less(rng):
    matrix = rng.random((4, 4)) ** 3
    stops = [stop_early(matrix, eps) for eps in (0.3, 1e-3, safe_eps(4, 1000))]
    assert all(stop.reached for stop in stops)
    for early, late in pairwise(stops):
        assert early.steps < late.steps
        misses = [np.abs(stop.prediction.expected - stop.limit).max() for stop in (early, late)]
        assert misses[0] > misses[1]
    assert 1000 * stops[-1].prediction.bound <= 1
    assert not stop_early(SLOW, 1e-9, most_steps=20).reached
