"""`fit`, for every method in the registry: accuracy against the target, and awkward samples."""

import io
from functools import cache

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END, METHODS, HiddenStateModel, fit
from permlearn_core.spectral.fitting.mixing import choose_mixture
from permlearn_core.spectral.passes.pieces import Pieces

# A string ends only after an even number of a's, which no n-gram can follow.
PARITY = HiddenStateModel.from_arrays(
    [1, 0], [[0.3, 0.5, 0.2], [0.2, 0.8, 0]], [[[0, 1], [1, 0]], [[1, 0], [0, 1]]], "ab"
)
TRAINING, TEST = PARITY.generate(3_000, np.random.default_rng(0)).split(0.5)
EVERY_METHOD = pytest.mark.parametrize("method", METHODS)
SMALL = 0.02
AWKWARD = {
    "ten sequences": ["ab", "abb", "a", "ba", "abab", "b", "aab", "ab", "bb", "abba"],
    "mostly empty": [""] * 40 + ["a"],
    "one empty and one not": ["", "ab"],
    "two symbols in all": ["ab"],
    "one symbol each": ["a", "b", "c"] * 30,
    "one distinct symbol": ["a" * length for length in range(12)],
    "all alike": ["abc"] * 30,
    "nothing repeats": [[f"{row}.{column}" for column in range(3)] for row in range(12)],
}


@cache
def fitted(method):
    calls = []
    return fit(TRAINING, method, budget=0.25, progress=lambda *call: calls.append(call)), calls


def excess(model):
    return model.evaluate(TEST).perplexity / PARITY.evaluate(TEST).perplexity - 1


@pytest.mark.parametrize(("method", "most"), [("svd", 0.01), ("convex", 0.01), ("em", 0.01), ("auto", 0.002)])
def test_models_with_states_come_close_to_the_target_and_beat_ngrams(method, most):
    assert excess(fitted(method)[0].model) < most < excess(fitted("ngram")[0].model)


def test_auto_finds_the_two_states():
    found = [(part.settings.get("family"), part.settings.get("states")) for part in fitted("auto")[0].parts]
    assert ("automaton", 2) in found


@EVERY_METHOD
def test_progress_rises_to_its_total(method):
    done, totals = np.transpose(fitted(method)[1])
    assert len(done) > 3
    assert (np.diff(done) >= 0).all()
    assert set(totals) == {done[-1]}


@pytest.mark.parametrize(("method", "setting"), [("svd", "rank"), ("svd", "floor"), ("convex", "floor")])
def test_the_setting_chosen_is_the_lowest_point_of_its_curves(method, setting):
    result = fitted(method)[0]
    points = result.curves_frame().query(f"setting == '{setting}'")
    assert result.settings[setting] == points.value[points.perplexity.idxmin()]
    assert len(result.spectrum) == result.settings["basis_size"]


@EVERY_METHOD
def test_the_same_seed_gives_the_same_model(method):
    first, second = (fit(AWKWARD["ten sequences"], method, seed=3, budget=SMALL) for _ in range(2))
    assert first.model.to_json() == second.model.to_json()


@EVERY_METHOD
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_samples_give_a_sound_model(name, method):
    sequences = AWKWARD[name]
    model = spectral.load_model(io.StringIO(fit(sequences, method, budget=SMALL).model.to_json()))
    assert model.evaluate(sequences).perplexity < 1.1 * (len(model.alphabet) + 1)
    assert np.isfinite(model.log_probability(["", "cab", "?", model.alphabet * 9])).all()


@EVERY_METHOD
def test_one_long_sequence_teaches_its_pattern_and_not_its_cuts(method):
    model = fit(["aab" * 400], method, budget=SMALL).model
    assert model.next_symbol("aabaa")["b"] > 0.95
    assert model.next_symbol("aabaab")[END] < 0.025  # One in 20 of these places is a cut.


def test_a_fixed_setting_picks_its_method_and_is_the_models():
    states, rank, tau = (
        fit(TRAINING, budget=0.25, **fixed) for fixed in ({"states": 5}, {"rank": 7}, {"tau": 1e3})
    )
    assert (states.method, states.model.states, rank.method, rank.model.automaton.states) == (
        "em",
        5,
        "svd",
        7,
    )
    assert excess(states.model) < 0.01
    assert (tau.method, tau.settings["tau"], tau.settings["rank"]) == ("convex", 1e3, 0)
    chosen = fitted("convex")[0]
    again = fit(TRAINING, tau=chosen.settings["tau"], budget=0.25)
    assert excess(again.model) == pytest.approx(excess(chosen.model), abs=1e-3)


@EVERY_METHOD
@pytest.mark.parametrize("weights", [[90, 10, 0], np.tile([0.009, 0.001, 0], 100)], ids=["counts", "shares"])
def test_weights_count(method, weights):
    sample = spectral.Sample.from_sequences(["ab", "ac", "aa"] * (len(weights) // 3)).described(
        weights=weights
    )
    assert fit(sample, method, budget=0.25).model.next_symbol("a")["b"] == pytest.approx(0.9, abs=0.06)


@EVERY_METHOD
def test_sequences_that_were_cut_off_teach_no_end(method):
    model = fit(["ab" * 6, "ba" * 6, ""] * 50, method, budget=SMALL, ended=False).model
    assert model.next_symbol("ab" * 6)[END] < 0.01


def test_results_show_themselves():
    result = fitted("auto")[0]
    assert len(repr(result)) < 250
    assert result.to_frame()["perplexity"].tolist() == [own.perplexity for own in (result, *result.parts)]
    assert PARITY.to_frame().loc[0, ("emits", "b")] == 0.5
    assert PARITY.automaton.to_frame().loc[1, ("a", 0)] == 0.2
    ngram = spectral.learn_ngram(TRAINING, 3)
    np.testing.assert_allclose(ngram.to_frame().loc["ab"], ngram.next_symbol("bab"))


def test_raising_from_progress_stops_the_fit():
    def stop(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fit(TRAINING, progress=stop)


def test_mixture_weights_recover_the_source_and_leave_out_a_useless_model():
    def coin(heads, tails):
        return HiddenStateModel.from_arrays([1], [[heads, tails, 1 - heads - tails]], [[[1]]], "ab")

    useless, first, second = coin(0.05, 0.05), coin(0.8, 0.1), coin(0.1, 0.8)
    tree = Pieces.whole(coin(0.625, 0.275).generate(3_000, np.random.default_rng(1))).tree
    weights = choose_mixture([useless, first, second], tree, most=3)
    assert weights == pytest.approx({first: 0.75, second: 0.25}, abs=0.02)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample": []}, "no symbols"),
        ({"sample": ["", ""]}, "only empty"),
        ({"sample": ["a"]}, "Add more"),
        ({"sample": "abab"}, "inside a list"),
        ({"method": "hmm"}, "method"),
        ({"states": 2, "rank": 2}, "one setting at most"),
        ({"method": "ngram", "tau": 1}, "one setting at most"),
        ({"rank": 50}, "size of the largest basis"),
        ({"states": 0}, "states"),
        ({"seed": -1}, "seed"),
        ({"budget": 0}, "budget"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(InputError, match=message):
        fit(**{"sample": ["ab", "b"]} | arguments)
