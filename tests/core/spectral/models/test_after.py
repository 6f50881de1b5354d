from collections import Counter
from itertools import product

import numpy as np
import pytest

from permlearn_core import spectral
from permlearn_core.spectral import END, HiddenStateModel, Mixture


def short_lived(seed, by_symbol=False):
    rng = np.random.default_rng(seed)
    emissions = np.column_stack([0.2 * rng.dirichlet([1, 1], 3), np.full(3, 0.8)])
    moves = rng.dirichlet(np.full(3, 0.5), (2 if by_symbol else 1, 3))
    return HiddenStateModel.from_arrays(rng.dirichlet(np.ones(3)), emissions, moves, "ab")


def counted_after(strings, weights, context):
    counts = Counter()
    for string, weight in zip(strings, weights, strict=True):
        marked = (*string, END)
        for place in range(len(context), len(marked)):
            if marked[place - len(context) : place] == tuple(context):
                counts[marked[place]] += weight
    return {symbol: count / counts.total() for symbol, count in counts.items()}


def small_models():
    ngram = spectral.learn_ngram(short_lived(2).generate(3_000, np.random.default_rng(0)), 3)
    mixture = Mixture(("a", "b"), (short_lived(3), ngram), np.array([0.6, 0.4]))
    return [short_lived(0), short_lived(1, by_symbol=True), ngram, mixture]


@pytest.mark.parametrize("model", small_models(), ids=["hmm", "automaton", "ngram", "mixture"])
def test_after_is_the_ratio_of_expected_counts_over_all_strings(model):
    strings = [string for length in range(12) for string in product("ab", repeat=length)]
    chances = np.exp(model.log_probability(strings))
    for context in ("", "a", "ba", "abb"):
        assert model.after(context).to_dict() == pytest.approx(
            counted_after(strings, chances, context), abs=1e-4
        )


@pytest.mark.parametrize("method", spectral.METHODS)
def test_a_context_that_starts_no_sequence_gets_the_shares_that_follow_it(method):
    rng = np.random.default_rng(0)
    log = [
        [
            "home",
            *rng.choice(["search", "item"], rng.integers(1, 5)),
            "cart",
            "pay" if rng.random() < 0.9 else "help",
        ]
        for _ in range(400)
    ]
    model = spectral.fit(log, method, budget=0.2).model
    assert model.after(["cart"])["pay"] == pytest.approx(
        counted_after(log, [1] * 400, ["cart"])["pay"], abs=0.04
    )
    assert model.after(["cart", "never seen"]).equals(model.after(["cart"]))


def test_thinning_keeps_the_answer_where_the_states_are_too_many_to_list():
    hmm = HiddenStateModel.random(tuple("abcdefgh"), 4, np.random.default_rng(0))
    disguised = Mixture(hmm.alphabet, (hmm,), np.ones(1))
    for context in ("", "c", "hb"):
        assert disguised.after(context).to_numpy() == pytest.approx(hmm.after(context).to_numpy(), abs=2e-3)


def test_a_model_that_never_ends_is_met_in_its_long_run():
    model = HiddenStateModel.from_arrays([1, 0], [[1, 0, 0], [0, 1, 0]], [[[0.7, 0.3], [0.1, 0.9]]], "ab")
    assert model.after().tolist() == pytest.approx([0.25, 0.75, 0], abs=1e-3)
