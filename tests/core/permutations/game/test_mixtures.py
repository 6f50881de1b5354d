import numpy as np
import pytest

from permlearn_core import InputError, permutations
from permlearn_core.permutations import PermELearn, Shape


@pytest.mark.parametrize("shape", [Shape(5), Shape(6, 3, 2), Shape(3, 5), Shape(4, 2, 3), Shape(5, 2)])
def test_what_the_leading_terms_leave_is_still_a_mixture_of_assignments(shape):
    run = permutations.play(PermELearn(shape, eta=0.5), permutations.CellCoins(shape, 150))
    terms = permutations.leading_terms(run)
    assert terms.weights.sum(axis=1).mean() > 0.4
    for t, weights in list(zip(terms.trials.tolist(), terms.weights, strict=True))[::9]:
        np.testing.assert_allclose(terms.weights_in(run.weights(t)), weights)
        pictures = [permutations.permutation_matrix(each, shape.m) for each in terms.permutations]
        left, rest = run.weights(t) - np.tensordot(weights, pictures, 1), 1 - weights.sum()
        assert min(left.min(), weights.min()) > -1e-12
        np.testing.assert_allclose(left.sum(axis=1), rest, atol=1e-7)
        assert (left.sum(axis=0) <= shape.capacities * rest + 1e-7).all()


def test_each_target_of_a_switching_stream_is_found():
    rankings = permutations.switching_rankings(6, 200, noise=0, seed=1)
    terms = permutations.leading_terms(permutations.play(PermELearn(6, 5, 0.02), rankings.losses("mismatch")))
    assert set(map(tuple, rankings.start.tolist())) == set(map(tuple, terms.permutations[:4].tolist()))


def test_a_learner_of_mappings_is_refused():
    with pytest.raises(InputError, match="mappings"):
        permutations.leading_terms(permutations.play(permutations.MapELearn(2, 1), [[[0, 1], [1, 0]]]))
