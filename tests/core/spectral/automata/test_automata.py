from collections import Counter
from itertools import product

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral.automata.automaton import STATISTICS

INITIAL, TRANSITIONS = [0.3, 0.7], np.array([[0.9, 0.1], [0.4, 0.6]])
EMISSIONS, STOPPING = np.array([[0.2, 0.8], [0.75, 0.25]]), np.array([0.6, 0.7])


@pytest.mark.parametrize("stopping", [None, STOPPING])
def test_forward_probabilities_equal_the_sum_over_state_paths(stopping):
    model = spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS, stopping)
    goes_on = np.ones(2) if stopping is None else 1 - stopping
    for string in spectral.strings_up_to("ab", 4):
        total = 0
        for path in product(range(2), repeat=len(string) + 1):
            chance = INITIAL[path[0]] * (1 if stopping is None else stopping[path[-1]])
            for here, there, symbol in zip(path, path[1:], string, strict=False):
                chance *= goes_on[here] * EMISSIONS[here, "ab".index(symbol)] * TRANSITIONS[here, there]
            total += chance
        assert model.value(string) == pytest.approx(total)


def test_every_way_of_evaluating_agrees():
    target = spectral.random_automaton(4, 3, np.random.default_rng(0))
    strings = list(spectral.strings_up_to(target.alphabet, 5))
    one_by_one = [target.value(string) for string in strings]
    np.testing.assert_allclose(target.values_up_to(5), one_by_one)
    np.testing.assert_allclose(target.values(strings), one_by_one)
    np.testing.assert_allclose(target.backward_vectors(strings) @ target.initial, one_by_one)


def test_prefix_and_substring_statistics_equal_sums_over_strings():
    model = spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS, STOPPING)
    chances = dict(zip(map("".join, spectral.strings_up_to("ab", 14)), model.values_up_to(14), strict=True))
    starting = sum(chance for string, chance in chances.items() if string.startswith("ab"))
    occurring = sum(chance * string.count("ab") for string, chance in chances.items())
    assert model.to("prefix").value("ab") == pytest.approx(starting, rel=1e-4)
    assert model.to("substring").value("ab") == pytest.approx(occurring, rel=1e-4)
    for first, second in product(STATISTICS, repeat=2):
        assert model.to(first).to(second).value("ba") == pytest.approx(model.to(second).value("ba"))


@pytest.mark.parametrize("make", [spectral.random_automaton, spectral.random_hmm])
def test_sampled_frequencies_match_the_probabilities(make):
    rng = np.random.default_rng(1)
    target, size = make(3, 2, rng), 40_000
    counts = Counter(target.sample(size, rng))
    for string in spectral.strings_up_to("ab", 3):
        expected = size * target.value(string)
        assert abs(counts[string] - expected) < 4 * np.sqrt(expected) + 1


def test_a_model_that_never_stops_is_sampled_to_a_length():
    model, rng = spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS), np.random.default_rng(0)
    counts = Counter(model.sample(20_000, rng, length=2))
    assert counts["a", "b"] / 20_000 == pytest.approx(model.value("ab"), abs=0.01)
    with pytest.raises(InputError, match="does not always stop"):
        model.sample(1, rng)


def test_l1_error_sums_over_strings():
    target, other = (spectral.random_automaton(3, 2, np.random.default_rng(seed)) for seed in (0, 1))
    strings = list(spectral.strings_up_to("ab", 4))
    error = spectral.L1Error(target, 4)
    assert error(other.to("substring")) == pytest.approx(
        sum(abs(other.value(x) - target.value(x)) for x in strings)
    )
    assert error.mass == pytest.approx(sum(map(target.value, strings)))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: spectral.hmm(INITIAL, [[1, 0], [0.5, 0.6]], EMISSIONS),
            "transitions of state 1 .* sum to 1.1",
        ),
        (lambda: spectral.hmm(INITIAL, TRANSITIONS, [[np.nan, 1], [0, 1]]), r"emissions has NaN at \(0, 0\)"),
        (lambda: spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS, [0.1, 2]), "stopping .* state 1"),
        (lambda: spectral.L1Error(spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS, [0, 0])), "never stops"),
        (lambda: spectral.Automaton.from_arrays([1, 0], [[[1]]], [1, 0]), "shape"),
        (lambda: spectral.hmm(INITIAL, TRANSITIONS, EMISSIONS).value("az"), "'z' is not in the alphabet"),
    ],
)
def test_bad_models_are_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
