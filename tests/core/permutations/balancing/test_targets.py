"""Balancing to other sums than 1, in any shape."""

import re

import numpy as np
import ot
import pandas as pd
import pytest
from scipy.optimize import linprog

from permlearn_core import InputError
from permlearn_core.permutations import balance, balancing_history
from tests.core.permutations import truth


def sums_of(matrix):
    return {"rows": matrix.sum(axis=1), "columns": matrix.sum(axis=0)}


@pytest.mark.parametrize("size", [(30, 7), (7, 30), (12, 12), (1, 5), (5, 1)])
def test_agrees_with_pot(rng, size):
    cost, (rows, columns) = rng.random(size), (rng.dirichlet(np.ones(count)) for count in size)
    expected = ot.sinkhorn(rows, columns, cost, 0.05, stopThr=1e-13, numItermax=100_000)
    result = balance(-cost / 0.05, log=True, rows=rows, columns=columns)
    np.testing.assert_allclose(result.matrix, expected, atol=1e-8)
    np.testing.assert_allclose(result.log_matrix, -cost / 0.05 + result.log_row[:, None] + result.log_column)


@pytest.mark.parametrize("coldness", [1e4, 1e9, 1e40, 1e299])
def test_cold_weights_give_pots_exact_plan(rng, coldness):
    for size in rng.integers(2, 12, (4, 2)):
        cost, (rows, columns) = rng.random(size), (rng.dirichlet(np.ones(count)) for count in size)
        result = balance(-coldness * cost, log=True, rows=rows, columns=columns)
        assert result.convergence.converged
        np.testing.assert_allclose(result.matrix, ot.emd(rows, columns, cost), atol=max(100 / coldness, 1e-8))


@pytest.mark.parametrize("spread", [3, 345, 1e5])
@pytest.mark.parametrize("density", [1, 0.3])
def test_undoes_any_scaling(rng, spread, density):
    for n, m in rng.integers(2, 20, (10, 2)):
        expected = 10.0 ** rng.uniform(-6, 3, (n, m)) * (rng.random((n, m)) < density)
        logs = truth.log_of(expected) + rng.uniform(-spread, spread, (n, 1)) + rng.uniform(-spread, spread, m)
        result = balance(logs, log=True, **sums_of(expected))
        assert result.convergence.converged
        assert not len(result.vanished)
        np.testing.assert_allclose(result.matrix, expected, atol=1e-4)


def test_targets_with_tails_far_below_rounding_are_met_too():
    x = np.arange(100.0)
    rows, columns = ot.datasets.make_1D_gauss(100, 20, 5), ot.datasets.make_1D_gauss(100, 60, 10)
    result = balance(-((x[:, None] - x) ** 2) / 10, log=True, rows=rows, columns=columns)
    np.testing.assert_allclose([*sums_of(result.matrix).values()], [rows, columns], rtol=2e-9)


def test_refuses_and_vanishes_as_linear_programs_say(rng):
    equations, outcomes = np.vstack([np.kron(np.eye(4), np.ones(3)), np.kron(np.ones(4), np.eye(3))]), set()
    for _ in range(50):
        support = rng.random((4, 3)) < 0.7
        # Tenths, whose sums tie only to within rounding.
        rows, columns = rng.multinomial(7, [1 / 4] * 4) / 10, rng.multinomial(7, [1 / 3] * 3) / 10
        problem = {
            "A_eq": equations,
            "b_eq": [*rows, *columns],
            "bounds": [(0, cell) for cell in support.flat],
        }
        if not linprog(np.zeros(12), **problem).success:
            with pytest.raises(InputError, match="cannot be balanced"):
                balance(support, rows=rows, columns=columns)
            outcomes.add("refused")
            continue
        usable = np.reshape([linprog(-cell, **problem).fun < -1e-6 for cell in np.eye(12)], (4, 3))
        result = balance(support, rows=rows, columns=columns)
        assert result.convergence.converged
        assert ((result.matrix > 0) == usable).all()
        assert result.vanished.tolist() == np.argwhere(support & ~usable).tolist()
        outcomes.add(bool(len(result.vanished)))
    assert outcomes == {"refused", True, False}


@pytest.mark.parametrize(
    ("given", "rows", "columns"),
    [({"columns": [6, 2]}, [2] * 4, [6, 2]), ({"rows": 0.5}, [0.5] * 4, [1, 1])],
)
def test_a_side_left_out_shares_the_total_evenly(rng, given, rows, columns):
    found = sums_of(balance(rng.random((4, 2)), **given).matrix)
    assert [*found["rows"], *found["columns"]] == pytest.approx([*rows, *columns])


SHIFTS = pd.DataFrame([[1, 0], [2, 0], [1, 1]], index=["Ann", "Bo", "Cy"], columns=["Day", "Night"])


@pytest.mark.parametrize(
    ("matrix", "given", "message"),
    [
        (
            SHIFTS,
            {"columns": [1, 2]},
            "column 'Night' reaches only row 'Cy', with room for 1 of the 2 needed",
        ),
        ([[1, 0, 0], [1, 1, 1]], {"rows": [2, 1]}, "row 1 reaches only column 1, with room for 1 of the 2"),
        (SHIFTS, {"rows": 1, "columns": [2, 2]}, "to sum to 3 in all, and the columns to 4"),
        (SHIFTS, {}, "3x2, not square"),
        (SHIFTS, {"rows": [1, 1]}, "one sum for each of the 3 rows"),
        (SHIFTS, {"rows": [1, -1, 3]}, "at least 0"),
        (SHIFTS, {"rows": "many"}, "real numbers"),
        (SHIFTS, {"columns": {"Day": 3}}, "no number for 'Night'"),
        (SHIFTS, {"columns": {"Day": 2, "Night": 1, "Dusk": 0}}, "names 'Dusk'"),
    ],
)
def test_refusals_name_the_cause(matrix, given, message):
    with pytest.raises(InputError) as refusal:
        balance(matrix, **given)
    assert re.search(message, refusal.value.on_screen)


def test_labels_match_the_targets_and_come_back():
    result = balance(SHIFTS, columns=pd.Series({"Night": 0.5, "Day": 2.5}))
    assert result.to_frame().sum().to_dict() == pytest.approx({"Day": 2.5, "Night": 0.5})
    assert (result.items, result.places) == (("Ann", "Bo", "Cy"), ("Day", "Night"))
    assert repr(result).startswith("<Balanced: 3 x 2, converged in ")


@pytest.mark.parametrize("method", ["plain", "newton"])
def test_the_steps_reach_the_same_limit(method):
    history = balancing_history(SHIFTS + 1, method, columns=[2, 1])
    limit = balance(SHIFTS + 1, columns=[2, 1]).to_frame()
    pd.testing.assert_frame_equal(history.to_frame(len(history) - 1), limit, atol=1e-8)
    assert history.to_frame()["error"].tolist() == history.errors.tolist()
    for step in map(history.step, range(3 if method == "plain" else 2)):
        np.testing.assert_allclose(np.array(step.fractions, dtype=float), step.matrix)
