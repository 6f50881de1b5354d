import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import balancing_history, balancing_steps

MATRIX = np.random.default_rng(0).random((4, 4)) ** 6


@pytest.mark.parametrize("method", ["plain", "newton"])
def test_any_step_is_rebuilt_as_it_was_taken(method):
    history, taken = balancing_history(MATRIX, method), list(balancing_steps(MATRIX, method))
    assert history.errors.tolist() == [step.error for step in taken]
    for t, step in enumerate(taken):
        assert history.step(t).kind == step.kind
        np.testing.assert_allclose(history.step(t).matrix, step.matrix, rtol=1e-12)
        np.testing.assert_array_equal(history.step(t).log_row, step.log_row)


@pytest.mark.parametrize("method", ["plain", "newton"])
def test_products_are_those_of_each_steps_entries(method):
    permutation = [2, 0, 3, 1]
    products = [step.matrix[range(4), permutation].prod() for step in balancing_steps(MATRIX, method)]
    np.testing.assert_allclose(np.exp(balancing_history(MATRIX, method).log_products(permutation)), products)


def test_running_out_of_steps_is_not_convergence():
    reports = []
    history = balancing_history([[1, 1], [0, 1]], most_steps=3, progress=lambda *done: reports.append(done))
    assert (history.convergence.steps, history.convergence.converged) == (3, False)
    assert reports == [(1, 3), (2, 3), (3, 3)]
    with pytest.raises(InputError, match="from 0 to 3"):
        history.step(4)
