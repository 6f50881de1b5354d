from collections import Counter

import numpy as np
import pytest

from permlearn_core.spectral import BasisRecipe, L1Error, strings_up_to
from permlearn_core.spectral.experiments import (
    TEACHING_MODELS,
    Recovery,
    growing_basis,
    least_enough,
    least_states,
    random_cuts,
    read_automaton,
    tradeoff,
)

PAIRS = BasisRecipe("length", 2)
THREE = TEACHING_MODELS["three"].automaton()


@pytest.fixture(scope="module")
def recovery():
    return Recovery.of(THREE, PAIRS)


@pytest.mark.parametrize("name", TEACHING_MODELS)
def test_least_states_is_the_rank_of_a_large_block(name):
    target = TEACHING_MODELS[name].automaton()
    strings = list(strings_up_to(target.alphabet, 3))
    block = [[target.value(prefix + suffix) for suffix in strings] for prefix in strings]
    assert least_states(target) == np.linalg.matrix_rank(block) == target.states - (name == "twins")


def test_a_sampled_block_counts_the_start_of_the_sample(recovery):
    seen, basis = Counter(recovery.sample[place] for place in range(200)), recovery.exact.basis
    counts = [[seen[prefix + suffix] for suffix in basis.suffixes] for prefix in basis.prefixes]
    assert recovery.sampled(200).counts.tolist() == counts


def test_the_gap_opens_as_the_sample_grows(recovery):
    assert recovery.above_noise(recovery.sampled(10)) < recovery.above_noise(recovery.sampled(100_000)) == 3


def test_errors_and_negative_values_are_the_learned_automatons(recovery):
    learned = recovery.learn(recovery.sampled(1000), 3)
    values = learned.automaton.values(recovery.strings)
    assert learned.error == pytest.approx(L1Error(THREE)(learned.automaton))
    assert learned.negatives == (values < -1e-12).sum() > 0


def test_endless_strings_are_long_enough_for_every_cell():
    endless = Recovery.of(TEACHING_MODELS["endless"].automaton(), PAIRS, "prefix")
    np.testing.assert_allclose(endless.sampled(100_000).H_x, endless.exact.H_x, atol=0.01)
    assert endless.l1.mass == pytest.approx(1)
    assert endless.learn(endless.exact, 2).error == 0


def test_exact_statistics_are_learned_exactly_only_on_a_complete_basis(recovery):
    corners = growing_basis(recovery)
    # Only the prefix bb, the seventh, reaches the third state.
    assert [corner.hankel.rank == 3 for corner in corners] == [False] * 6 + [True]
    assert [corner.learned.error == 0 for corner in corners] == [False] * 6 + [True]


def test_random_cuts_are_complete_as_often_as_worked_out_by_hand():
    # The only string is aa. Its three states need both the prefixes a and aa and the suffixes a and aa,
    # and so a cut at each of the three places.
    target = read_automaton("start: 1 0 0; a: 0 1 0; 0 0 1; 0 0 0; stop: 0 0 1")
    for result, _ in zip(random_cuts(target, tries=200), range(7), strict=False):
        chance = 1 - 3 * (2 / 3) ** result.cuts + 3 * (1 / 3) ** result.cuts if result.cuts else 0
        assert result.chance == pytest.approx(chance, abs=0.1)
        assert result.interval[0] - 0.02 <= chance <= result.interval[1] + 0.02


def test_more_data_helps_on_a_complete_basis_but_not_on_an_incomplete_one():
    results = {result.strings: result for result in tradeoff(THREE, draws=3)}
    assert not results[3].complete
    assert results[3].median(10_000) > 0.3
    assert results[20].complete
    assert results[20].median(10_000) < min(0.1, results[20].median(100) / 3)
    assert least_enough(list(results.values()), 10_000).complete
