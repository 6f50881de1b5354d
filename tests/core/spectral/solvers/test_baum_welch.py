"""Hidden-state models and EM, against enumeration of state paths and against hmmlearn."""

from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM

from permlearn_core import InputError, spectral
from permlearn_core.spectral import HiddenStateModel, Sample, baum_welch
from permlearn_core.spectral.fitting.starts import merged
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.solvers.forward_backward import ForwardBackward, LongForwardBackward

ALPHABET = ("a", "b", "c")
STRINGS = ["", "a", "abc", "abc", "abca", "abb", "cb", "b", "ccab", ""]
FAMILIES = pytest.mark.parametrize("by_symbol", [False, True])


def by_enumeration(model, string, ended=True):
    """The probability of the string, and the expected use of each parameter, summed over all state paths."""
    codes = [ALPHABET.index(symbol) for symbol in string]
    parameters = (model.initial, model.emissions, model.transitions)
    total, uses = 0.0, [np.zeros_like(array) for array in parameters]
    for path in product(range(model.states), repeat=len(codes) + 1):
        cells = [(0, path[0])] + [(1, (path[-1], -1))] * ended
        for place, code in enumerate(codes):
            cells += [(1, (path[place], code)), (2, (code * model.by_symbol, *path[place : place + 2]))]
        weight = np.prod([parameters[which][cell] for which, cell in cells])
        total += weight
        for which, cell in cells if ended else cells[:-1]:  # Nothing shows the move after a cut.
            uses[which][cell] += weight
    return total, [use / total for use in uses]


@FAMILIES
def test_forward_probabilities_equal_the_sum_over_state_paths(by_symbol):
    model = HiddenStateModel.random(ALPHABET, 3, np.random.default_rng(0), by_symbol)
    expected = [by_enumeration(model, string)[0] for string in STRINGS]
    np.testing.assert_allclose(np.exp(model.log_probability(STRINGS)), expected, rtol=1e-12)
    np.testing.assert_allclose(model.automaton.values(STRINGS), expected, rtol=1e-12)


@FAMILIES
@pytest.mark.parametrize(("layout", "tolerance"), [("tree", 1e-11), ("single", 1e-5), ("lanes", 1e-11)])
def test_expected_counts_equal_the_sum_over_state_paths(by_symbol, layout, tolerance):
    model = HiddenStateModel.random(ALPHABET, 3, np.random.default_rng(1), by_symbol)
    pieces = Pieces.whole(Sample.from_sequences(STRINGS).described(weights=np.arange(10) / 3)).cut(3)
    assert not pieces.ended.all()
    truths = [
        by_enumeration(model, *piece) for piece in zip(pieces.sample, pieces.ended.tolist(), strict=True)
    ]
    batch = (
        LongForwardBackward(pieces)
        if layout == "lanes"
        else ForwardBackward(pieces.tree, 3, layout == "single")
    )
    counts, log_likelihood = batch.counts(model)
    assert log_likelihood == pytest.approx(
        pieces.weights @ np.log([total for total, _ in truths]), rel=tolerance
    )
    for which, found in enumerate(counts):
        expected = np.tensordot(pieces.weights, [uses[which] for _, uses in truths], 1)
        np.testing.assert_allclose(found, expected, rtol=tolerance)


def test_a_weight_counts_as_repeats_and_a_cut_teaches_no_end():
    start = HiddenStateModel.random(ALPHABET, 2, np.random.default_rng(0))
    weighted = baum_welch(Sample.from_sequences(["abc", "cb", "a"]).described(weights=[3, 1, 0]), start, 5)
    np.testing.assert_allclose(
        weighted.log_likelihoods, baum_welch(["abc"] * 3 + ["cb"], start, 5).log_likelihoods
    )
    assert baum_welch(["abc", "cb"], start, 5, ended=False).model.emissions[:, -1].max() < 1e-50


@FAMILIES
def test_the_likelihood_never_falls_and_describes_the_model_returned(by_symbol):
    rng = np.random.default_rng(2)
    sample = spectral.random_automaton(4, 3, rng).sample(300, rng)
    training = baum_welch(sample, HiddenStateModel.random(ALPHABET, 5, rng, by_symbol), 25, tolerance=0)
    assert (np.diff(training.log_likelihoods) > 0).all()
    assert training.log_likelihoods[-1] == pytest.approx(training.model.log_probability(sample).sum())
    assert (training.convergence.steps, training.convergence.converged) == (25, False)


def test_steps_agree_with_hmmlearn_from_the_same_start():
    rng = np.random.default_rng(3)
    sample, start = spectral.random_hmm(3, 3, rng).sample(200, rng), HiddenStateModel.random(ALPHABET, 4, rng)
    peer = CategoricalHMM(4, n_features=4, n_iter=8, tol=-np.inf, init_params="", implementation="scaling")
    peer.startprob_, peer.emissionprob_ = start.initial.copy(), start.emissions.copy()
    peer.transmat_ = start.transitions[0].copy()
    peer.fit(sample.separated()[:, None], sample.lengths + 1)
    ours = baum_welch(sample, start, most_steps=8, tolerance=0)
    np.testing.assert_allclose(ours.log_likelihoods[:-1], peer.monitor_.history, rtol=1e-10)
    np.testing.assert_allclose(ours.model.initial, peer.startprob_, atol=1e-10)
    np.testing.assert_allclose(ours.model.emissions, peer.emissionprob_, atol=1e-10)
    np.testing.assert_allclose(ours.model.transitions[0], peer.transmat_, atol=1e-10)


@FAMILIES
def test_merging_undoes_the_splitting_of_a_state(by_symbol):
    rng = np.random.default_rng(4)
    model = HiddenStateModel.random(ALPHABET, 3, rng, by_symbol)
    copies, shares = [0, 1, 2, 2], np.array([1, 1, 0.5, 0.5])
    transitions = model.transitions[:, copies][:, :, copies] * shares
    split = HiddenStateModel.from_arrays(
        model.initial[copies] * shares, model.emissions[copies], transitions, ALPHABET
    )
    counts, _ = ForwardBackward(Pieces.whole(model.generate(30_000, rng)).tree, 3).counts(split)
    np.testing.assert_allclose(merged(split, counts, 3).emissions, model.emissions, atol=0.01)


def test_an_impossible_sequence_still_has_a_finite_score():
    model = HiddenStateModel.from_arrays([1], [[0.5, 0, 0.5]], [[[1]]], "ab")
    assert -200 < model.log_probability(["abab"])[0] < -100


def test_bad_arguments_are_named():
    start = HiddenStateModel.random(ALPHABET, 2, np.random.default_rng(0))
    with pytest.raises(InputError, match="alphabet"):
        baum_welch(["az"], start)
    with pytest.raises(InputError, match="most_steps"):
        baum_welch(["a"], start, most_steps=0)
    with pytest.raises(InputError, match="emissions of state 0"):
        HiddenStateModel.from_arrays([1], [[0.5, 0.6]], [[[1]]], "a")
    with pytest.raises(InputError, match="transitions"):
        HiddenStateModel.from_arrays([1], [[0.5, 0.5]], [[[0.5, 0.5]]], "a")
