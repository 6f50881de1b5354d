"""The contract that every kind of model keeps."""

import io
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END, RARE, UNSEEN_PROBABILITY, HiddenStateModel, Mixture, Sample

_RNG = np.random.default_rng(0)
SAMPLE = spectral.random_automaton(4, 3, _RNG).sample(400, _RNG)
STRINGS = list(SAMPLE)[:60]


@pytest.fixture(scope="module", params=["hmm", "automaton", "ngram", "spectral", "mixture"])
def model(request):
    rng = np.random.default_rng(1)
    marked = SAMPLE.with_markers()
    hankel = spectral.Hankel.from_sample(marked, spectral.frequent_basis(marked, 30), "substring").scaled()
    models = {
        "hmm": HiddenStateModel.random(SAMPLE.alphabet, 3, rng),
        "automaton": HiddenStateModel.random(SAMPLE.alphabet, 40, rng, by_symbol=True),
        "ngram": spectral.learn_ngram(SAMPLE, 4),
        "spectral": spectral.SpectralModel.from_marked(spectral.learn_svd(hankel, 12)),
    }
    return models.get(request.param) or Mixture(SAMPLE.alphabet, tuple(models.values()), np.arange(1, 5) / 10)


def predictions(model, string):
    return [(model.next_symbol(string[:cut]), symbol) for cut, symbol in enumerate((*string, END))]


def test_next_symbol_is_a_positive_distribution_with_the_end_last(model):
    for prefix in STRINGS:
        following = model.next_symbol(prefix)
        assert list(following.index) == ["a", "b", "c", END]
        assert following.min() > 0
        assert following.sum() == pytest.approx(1, abs=1e-12)


def test_scores_and_evaluation_follow_from_next_symbol(model):
    steps = [predictions(model, string) for string in STRINGS]
    expected = [sum(math.log(following[symbol]) for following, symbol in own) for own in steps]
    np.testing.assert_allclose(model.log_probability(STRINGS), expected, rtol=1e-10)
    wrong = [following.idxmax() != symbol for own in steps for following, symbol in own]
    result = model.evaluate(STRINGS)
    assert result.positions == len(wrong)
    assert result.error == pytest.approx(np.mean(wrong))
    assert result.perplexity == pytest.approx(math.exp(-sum(expected) / len(wrong)))


def test_a_score_does_not_depend_on_its_batch(model):
    alone = [model.log_probability([string])[0] for string in STRINGS]
    crowd = spectral.random_automaton(3, 4, np.random.default_rng(2)).sample(21_000, np.random.default_rng(3))
    together = model.log_probability([*crowd, *STRINGS, map(str, range(2_000)), *STRINGS])
    np.testing.assert_allclose(together[21_000 : 21_000 + len(STRINGS)], alone, rtol=1e-10)
    np.testing.assert_allclose(model.log_probability(SAMPLE)[: len(STRINGS)], alone, rtol=1e-10)


def test_long_sequences_score_as_they_do_symbol_by_symbol(model):
    codes = np.random.default_rng(4).integers(3, size=1_500)
    state, logs = model.start[None], []
    for code in codes[:, None]:
        logs.append(math.log(model.predict(state).probabilities[0, code[0]]))
        state = model.advance(state, code)
    long = ["abc"[code] for code in codes]
    scores = model.log_probability([long, long[:2], [], long[:700]], ended=False)
    np.testing.assert_allclose(scores, [sum(logs[:size]) for size in (1_500, 2, 0, 700)], rtol=1e-10)
    np.testing.assert_allclose(model.next_symbol(long), model.predict(state).probabilities[0], rtol=1e-9)


def test_evaluation_counts_a_weight_as_repeats(model):
    weighted = model.evaluate(Sample.from_sequences(["ab", "c?"]).described(weights=[1, 3]))
    assert vars(weighted) == pytest.approx(vars(model.evaluate(["ab"] + ["c?"] * 3)))


def test_an_unseen_symbol_has_its_stated_price_and_is_passed_over(model):
    plain, strange, only = model.log_probability(["abc", "a?bc?", "?"])
    assert strange == pytest.approx(plain + 2 * math.log(UNSEEN_PROBABILITY))
    assert only == pytest.approx(math.log(model.next_symbol("?")[END] * UNSEEN_PROBABILITY))
    assert model.evaluate(["a?b"]).unseen == 0.25


def test_generated_strings_come_as_often_as_their_probability(model):
    drawn = list(model.generate(20_000, np.random.default_rng(5)))
    strings = list(spectral.strings_up_to(model.alphabet, 2))
    shares = [drawn.count(string) / len(drawn) for string in strings]
    np.testing.assert_allclose(shares, np.exp(model.log_probability(strings)), atol=0.012)
    assert model.generate(50, np.random.default_rng(5), longest=2).lengths.max() == 2


def test_a_saved_model_scores_identically(model, tmp_path):
    model.save(path := tmp_path / "model.json")
    for source in (path, str(path), io.BytesIO(path.read_bytes())):
        loaded = spectral.load_model(source)
        assert loaded.log_probability(SAMPLE).tolist() == model.log_probability(SAMPLE).tolist()
        assert loaded.to_json() == model.to_json()


def test_threads_can_share_a_model(model):
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(model.evaluate, [SAMPLE] * 6))) == 1


def test_no_sequences_and_a_bare_string(model):
    assert model.log_probability([]).shape == (0,)
    with pytest.raises(InputError, match="at least one"):
        model.evaluate([])
    with pytest.raises(InputError, match="inside a list"):
        model.log_probability("abc")


def test_a_model_with_pooled_symbols_reads_any_other_as_rare():
    model = spectral.learn_ngram(Sample.from_sequences([range(1_200), range(500)]), 2)
    assert len(set(model.log_probability([[RARE], ["999"], ["new"]]))) == 1


def test_a_mixture_checks_its_parts():
    coin, other = (HiddenStateModel.random(alphabet, 1, _RNG) for alphabet in (("a",), ("b",)))
    for components, weights, message in [
        ((coin, coin), [1.0], "one weight for each"),
        ((coin, other), [0.5, 0.5], "alphabet"),
        ((coin, coin), [1.5, -0.5], "probabilities"),
    ]:
        with pytest.raises(InputError, match=message):
            Mixture(("a",), components, np.array(weights))
