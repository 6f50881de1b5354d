import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import balance, sample, sample_many
from permlearn_core.permutations.birkhoff import sampling
from permlearn_core.permutations.birkhoff.whole_part import whole_part
from tests.core.permutations import truth


def banded(rng, n):
    return balance(-np.abs(rng.permutation(n)[:, None] - np.arange(n)) / 2, log=True).matrix


def thin_cut(rng, n):
    """Every permutation crosses a block whose entries are all too small for coarse units."""
    matrix = rng.uniform(1, 2, (n, n))
    matrix[n // 2 + 1 :, : n // 2] = 0
    return balance(matrix).matrix


KINDS = [truth.dense_blend, truth.sparse_blend, truth.nearly_decomposable, truth.chain, banded, thin_cut]


@pytest.mark.parametrize(
    ("kind", "n", "count"), [(truth.dense_blend, 3, 1200), (truth.sparse_blend, 7, 400), (banded, 12, 400)]
)
def test_frequencies_match_the_matrix(rng, kind, n, count):
    matrix = kind(rng, n)
    drawn = np.array([sample(matrix, rng) for _ in range(count)])
    truth.assert_permutations(drawn)
    truth.assert_frequencies_match(drawn, matrix)


def test_frequencies_match_when_cycles_are_found_as_in_a_large_matrix(rng, monkeypatch):
    monkeypatch.setattr(sampling, "_GRAPH_PAYS_FROM", 0)
    matrix = truth.dense_blend(rng, 4)
    drawn = sample_many(matrix, 400, rng, method="halve").permutations
    truth.assert_permutations(drawn)
    truth.assert_frequencies_match(drawn, matrix)


def test_the_light_entries_of_a_large_matrix_get_their_share(rng):
    # These are the entries that rounding down drops, so any bias would show here first.
    matrix = balance(rng.random((120, 120)) ** 2).matrix
    light = matrix < 1 / 120
    hits = np.array([truth.picked(light, sample(matrix, rng)).sum() for _ in range(300)])
    assert abs(hits.mean() - matrix[light].sum()) < 4 * hits.std() / 300**0.5


def test_places_of_many_seats_get_their_share_of_the_light_entries_and_none_of_the_zeros(rng):
    seats = [1, 2, 3, 4, 5, 5, 8, 12]
    matrix = balance(rng.random((40, 8)) ** 4 * (rng.random((40, 8)) > 0.2), columns=seats).matrix
    drawn = sample_many(matrix, 600, rng, method="halve").permutations
    assert (np.eye(8)[drawn].sum(axis=1) == seats).all()
    assert truth.picked(matrix, drawn).all()
    truth.assert_frequencies_match(drawn, matrix)
    light = matrix < 1 / 50
    hits = truth.picked(light, drawn).sum(axis=1)
    assert abs(hits.mean() - matrix[light].sum()) < 4 * hits.std() / 600**0.5


@pytest.mark.parametrize("kind", KINDS)
def test_whole_parts_fit_under_the_matrix_and_use_it_up(rng, kind):
    for seats in map(np.array, ([1, 1], [1] * 9, [1] * 61, [1, 30, 2, 7, 1, 20])):
        remainder, left = np.add.reduceat(kind(rng, seats.sum()), seats.cumsum() - seats), 1.0
        while left > 1e-5:
            counts, bits, unit = whole_part(remainder, seats, left, rng)
            assert counts.min() >= 0
            assert {*counts.sum(axis=0), *counts.sum(axis=1) / seats} == {2**bits}
            assert unit * 2**bits > 0.15 * left
            remainder, left = remainder - unit * counts, left - unit * 2**bits
            assert remainder.min() > -1e-15


@pytest.mark.parametrize("kind", KINDS)
def test_draws_from_large_matrices_avoid_zeros(rng, kind):
    matrix = kind(rng, 101)
    for _ in range(3):
        drawn = sample(matrix, rng)
        truth.assert_permutations(drawn)
        assert truth.picked(matrix, drawn).all()


def test_the_seed_decides(rng):
    matrix = truth.dense_blend(rng, 20)
    first, again, other = (sample(matrix, np.random.default_rng(seed)).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_one_item_and_multiples(rng):
    assert sample([[1]], rng).tolist() == [0]
    assert sample([[0, 5, 0], [0, 0, 5], [5, 0, 0]], rng).tolist() == [1, 2, 0]


def test_bad_arguments_are_refused(rng):
    with pytest.raises(InputError, match="not doubly stochastic"):
        sample([[1, 0], [1, 0]], rng)
    with pytest.raises(InputError, match="rng must be"):
        sample([[1]], 0)
    with pytest.raises(InputError, match="count"):
        sample_many([[1]], 10**12, rng)


def test_the_mean_of_many_draws_approaches_the_matrix(rng):
    matrix = truth.dense_blend(rng, 5)
    draws = sample_many(3 * matrix, 10_000, rng)
    truth.assert_frequencies_match(draws.permutations, matrix)
    assert (draws.mean(1) == np.eye(5)[draws.permutations[0]]).all()
    assert draws.error(1) > draws.error(100) > draws.error()
