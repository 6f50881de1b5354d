import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import hedge_marginals, permutation_products


def test_the_products_through_a_cell_give_hedges_marginal():
    matrix = np.random.default_rng(0).random((5, 5))
    matrix[0, 1] = 0
    products = permutation_products(matrix)
    shares = np.exp(products.log_sums_through - products.log_permanent)
    np.testing.assert_allclose(shares, hedge_marginals(matrix), atol=1e-12)
    assert (np.diff(products.chances) <= 0).all()


def test_the_permanent_of_ones_counts_the_permutations():
    assert np.exp(permutation_products(np.ones((4, 4))).log_permanent) == pytest.approx(24)


@pytest.mark.parametrize(("matrix", "cause"), [(np.ones((9, 9)), "up to 8"), ([[1, 0], [1, 0]], "all zero")])
def test_what_cannot_be_listed_is_refused(matrix, cause):
    with pytest.raises(InputError, match=cause):
        permutation_products(matrix)
