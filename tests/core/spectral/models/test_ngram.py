"""N-grams, against Kneser-Ney smoothing written out with dictionaries."""

from collections import Counter

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END, START, learn_ngram

DISCOUNTS, STRENGTH = (0, 0.7, 1.1, 1.4), 1


def kneser_ney(strings, order, prefix, symbols):
    marked = [(START, *string, END) for string in strings]
    seen = Counter(s[i:j] for s in marked for i in range(len(s)) for j in range(i + 1, len(s) + 1))

    def count(gram):
        if len(gram) == order or gram[0] == START:
            return seen[gram]
        return sum((before, *gram) in seen for before in (START, *symbols))

    history, probabilities = (START, *prefix), np.full(len(symbols), 1 / len(symbols))
    for length in range(min(order, len(history) + 1)):
        counts = np.array([count((*history[len(history) - length :], symbol)) for symbol in symbols])
        taken = np.take(DISCOUNTS, np.minimum(counts, 3))
        probabilities = (counts - taken + (STRENGTH + taken.sum()) * probabilities) / (
            STRENGTH + counts.sum()
        )
    return probabilities


@pytest.mark.parametrize("order", [1, 2, 3, 5])
def test_predictions_follow_the_formula(order):
    rng = np.random.default_rng(0)
    strings = list(spectral.random_automaton(3, 3, rng).sample(60, rng))
    model = learn_ngram(strings, order)
    for prefix in [*spectral.strings_up_to("abc", 3), tuple("abcabc"), *strings[:10]]:
        np.testing.assert_allclose(
            model.next_symbol(prefix), kneser_ney(strings, order, prefix, (*"abc", END))
        )


def test_fit_finds_the_order_of_a_markov_chain():
    rng = np.random.default_rng(1)
    bits = [0, 1]
    for flip in rng.random(20_000) < 0.1:
        bits.append(bits[-1] ^ bits[-2] ^ int(flip))
    result = spectral.fit([bits], "ngram")
    assert result.settings["order"] in (3, 4)
    assert result.perplexity == pytest.approx(0.1**-0.1 * 0.9**-0.9, rel=0.03)


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="order"):
        learn_ngram(["ab"], 0)
    with pytest.raises(InputError, match="at least one symbol"):
        learn_ngram([""], 2)
