import numpy as np
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import Sample

USUAL = Sample.from_sequences(["ab" * (1 + k % 3) for k in range(40)])


def test_the_split_keeps_every_sequence_once_and_follows_the_seed():
    sample = Sample.from_sequences([[k] for k in range(50)])
    train, test = spectral.hold_out(sample, 0.2, seed=1)
    assert (len(test), sorted([*train, *test])) == (10, sorted(sample))
    assert list(test) != list(spectral.hold_out(sample, 0.2, seed=2)[1])


def test_one_symbol_cannot_be_split():
    with pytest.raises(InputError, match="too little"):
        spectral.hold_out(Sample.from_sequences(["a"]))


def test_the_scorecard_is_measured_on_the_test_data_alone():
    test = Sample.from_sequences(["ba", "abab"])
    scored = spectral.score(USUAL, test, "ngram")
    model = spectral.fit(USUAL, "ngram").model
    row = spectral.scorecard({"ngram": scored}).iloc[0]
    assert row["perplexity"] == pytest.approx(np.exp(-model.log_probability(test).sum() / 8))
    assert row["next-symbol error, %"] == pytest.approx(100 * model.evaluate(test).error)
