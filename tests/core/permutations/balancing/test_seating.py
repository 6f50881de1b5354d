import numpy as np
import pytest

from permlearn_core import InputError, permutations


@pytest.mark.parametrize("capacities", [[2, 2, 1], [3, 3, 2], [1, 1, 0], 1, 9])
def test_the_chances_fit_the_seats_and_make_a_lottery(capacities):
    weights = np.random.default_rng(0).random((5, 3))
    weights[0, 1] = 0
    chances = permutations.balance_to_seats(weights, capacities).to_numpy()
    seats = np.broadcast_to(capacities, 3)
    assert chances[0, 1] == 0
    assert (chances.sum(axis=0) <= seats + 1e-8).all()
    assert chances.sum(axis=1).max() <= 1 + 1e-8
    assert chances.sum() == pytest.approx(min(5, seats.sum()))
    assert permutations.decompose(chances, capacities=capacities).residual < 1e-7


def test_the_scale_of_the_weights_does_not_matter_and_the_keenest_get_in_most():
    weights = np.array([[1.0], [2.0], [5.0]])
    chances = permutations.balance_to_seats(weights, 1).to_numpy()
    np.testing.assert_allclose(permutations.balance_to_seats(1e6 * weights, 1), chances)
    odds = (chances / (1 - chances) / weights).ravel()
    np.testing.assert_allclose(odds, odds[0], rtol=1e-6)


def test_too_few_allowed_seats_are_named():
    with pytest.raises(InputError, match=r"No assignment is possible: .*'Position"):
        permutations.balance_to_seats([[1, 0], [1, 0]], [1, 2])
