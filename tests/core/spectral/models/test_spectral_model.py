"""The scoring recipe, against the automaton that generated the statistics."""

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END, Hankel, SpectralModel


def learned(sample, rank, floor=1e-3):
    marked = sample.with_markers()
    hankel = Hankel.from_sample(marked, spectral.frequent_basis(marked, 60), "substring").scaled()
    return SpectralModel.from_marked(spectral.learn_svd(hankel, rank), floor)


def test_a_large_sample_gives_nearly_the_true_probabilities():
    rng = np.random.default_rng(0)
    target = spectral.random_automaton(3, 2, rng)
    model = learned(target.sample(100_000, rng), rank=5)
    strings = list(spectral.strings_up_to(target.alphabet, 4))
    np.testing.assert_allclose(np.exp(model.log_probability(strings)), target.values(strings), atol=4e-3)
    np.testing.assert_allclose(model.raw_values(strings), target.values(strings), atol=4e-3)


def test_negative_values_are_counted_and_floored():
    rng = np.random.default_rng(1)
    target = spectral.random_automaton(4, 3, rng)
    model, test = learned(target.sample(60, rng), rank=20), target.sample(40, rng)
    prefixes = [string[:cut] for string in test for cut in range(len(string) + 1)]
    lowest = np.array([model.raw_next_symbol(prefix).min() for prefix in prefixes])
    result = model.evaluate(test)
    assert 0 < result.negative == pytest.approx((lowest < -1e-12).mean())
    assert result.floored == pytest.approx((lowest < 1e-3 / 4).mean())
    assert all(model.next_symbol(prefix).min() > 0 for prefix in prefixes)


def test_the_zero_automaton_predicts_uniformly():
    alphabet = ("a", spectral.START, END)
    zero = spectral.Automaton.from_arrays([0], np.zeros((3, 1, 1)), [0], alphabet, "substring")
    np.testing.assert_allclose(SpectralModel.from_marked(zero).log_probability(["aa"]), 3 * np.log(0.5))


def test_an_automaton_without_markers_is_refused():
    with pytest.raises(InputError, match="with_markers"):
        SpectralModel.from_marked(spectral.random_automaton(2, 2, np.random.default_rng(0)))


@pytest.mark.parametrize("statistic", ["string", "substring", None], ids=["sparse", "dense", "exact"])
def test_the_truncated_factorisation_of_a_large_block_agrees_with_the_full_one(statistic):
    rng = np.random.default_rng(2)
    target, basis = spectral.random_automaton(3, 2, rng), spectral.full_basis("ab", 7)
    sample = target.sample(5_000, rng)
    hankel = (
        Hankel.from_sample(sample, basis, statistic) if statistic else Hankel.from_automaton(target, basis)
    )
    truncated, full = spectral.learn_svd(hankel, 6), spectral.SvdMethod(hankel).automaton(6)
    np.testing.assert_allclose(truncated.values_up_to(5), full.values_up_to(5), atol=1e-9)
