from collections import Counter

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import Basis, Hankel
from permlearn_core.spectral.automata.automaton import STATISTICS


def occurrences(sample, statistic):
    return Counter(
        string[start:stop]
        for string in sample
        for start in (range(len(string) + 1) if statistic == "substring" else [0])
        for stop in ([len(string)] if statistic == "string" else range(start, len(string) + 1))
    )


@pytest.mark.parametrize("statistic", STATISTICS)
@pytest.mark.parametrize("seed", range(4))
def test_blocks_equal_counting_by_hand(statistic, seed):
    rng = np.random.default_rng(seed)
    sample = spectral.random_automaton(3, 3, rng).sample(200, rng)
    counts = occurrences(sample, statistic)
    for basis in (
        spectral.full_basis("abc", 2),
        spectral.random_basis(sample, 15, rng),
        Basis.from_strings(["cab"], []),
    ):
        hankel = Hankel.from_sample(sample, basis, statistic)
        expected = np.array(
            [
                [[counts[p + x + s] for s in basis.suffixes] for p in basis.prefixes]
                for x in spectral.strings_up_to("abc", 1)
            ]
        )
        np.testing.assert_array_equal(hankel.counts, expected[0])
        np.testing.assert_allclose(hankel.H_x * 200, expected[1:])
        np.testing.assert_allclose(hankel.H_sigma.toarray() * 200, np.hstack(expected[1:]))


@pytest.mark.parametrize("statistic", STATISTICS)
def test_a_sampled_block_approaches_the_exact_one_whose_rank_counts_states(statistic):
    rng = np.random.default_rng(0)
    target, basis = spectral.random_automaton(3, 2, rng), spectral.full_basis("ab", 2)
    exact = Hankel.from_automaton(target, basis, statistic)
    sampled = Hankel.from_sample(target.sample(100_000, rng), basis, statistic)
    assert exact.rank == 3
    np.testing.assert_allclose(sampled.H, exact.H, rtol=0.03, atol=0.003)
    np.testing.assert_allclose(sampled.H_x, exact.H_x, rtol=0.03, atol=0.003)


@pytest.mark.parametrize("size", [1, 2, 9, 40, 2000])
def test_the_frequent_basis_holds_the_most_frequent_substrings(size):
    rng = np.random.default_rng(size)
    sample = spectral.random_automaton(3, 3, rng).sample(300, rng)
    counts = occurrences(sample, "substring")
    leading = sorted((count for string, count in counts.items() if len(string) <= 4), reverse=True)[:size]
    assert [counts[string] for string in spectral.frequent_basis(sample, size).prefixes] == leading


def test_the_cells_of_a_string_are_its_cuts():
    hankel = Hankel.from_sample(spectral.Sample.from_sequences(["ab"]), spectral.full_basis("ab", 2))
    np.testing.assert_array_equal(hankel.cells_of(("a", "b")), hankel.H == 1)


def test_an_outsize_basis_is_refused_before_it_is_built():
    with pytest.raises(InputError, match="at most 2,000 strings"):
        spectral.full_basis("abcdefghij", 30)


@pytest.mark.parametrize("statistic", STATISTICS)
def test_counted_paths_give_the_basis_and_blocks_of_the_same_paths_listed_one_by_one(statistic):
    paths, counts = ["ab", "", "ccc", "bab", "cca"], [50, 3, 0, 20, 1]
    counted = spectral.Sample.from_sequences(paths).described(weights=counts)
    listed = spectral.Sample.from_sequences(np.repeat(paths, counts))
    basis = spectral.frequent_basis(counted, 6)
    assert basis == spectral.frequent_basis(listed, 6)
    ours, theirs = (Hankel.from_sample(sample, basis, statistic) for sample in (counted, listed))
    assert ours.size == theirs.size == 74
    np.testing.assert_allclose(ours.H, theirs.H)
    np.testing.assert_allclose(ours.H_x, theirs.H_x)


def test_a_surveys_weights_shift_the_shares_but_not_the_size():
    sample = spectral.Sample.from_sequences(["a", "b", "c"]).described(weights=[150.5, 451.5, 0])
    hankel = Hankel.from_sample(sample, spectral.full_basis("abc"))
    assert (hankel.size, hankel.H[0].tolist()) == (2, pytest.approx([0, 0.25, 0.75, 0]))
    assert ("c",) not in spectral.random_basis(sample, 30, np.random.default_rng(0)).prefixes
