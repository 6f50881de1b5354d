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


def expanded(sample):
    return [
        sequence for sequence, count in zip(sample, sample.weights, strict=True) for _ in range(int(count))
    ]


@pytest.mark.parametrize("counts", [[90, 0, 7, 1, 30], [0, 0, 25, 0, 0]])
@pytest.mark.parametrize("method", ["svd", "ngram"])
def test_counted_paths_are_split_and_scored_as_the_same_paths_listed_one_by_one(counts, method):
    counted = Sample.from_sequences(["ab", "bb", "abab", "b", "aab"]).described(weights=counts)
    parts, plain = (
        spectral.hold_out(sample, 0.2, 3) for sample in (counted, Sample.from_sequences(expanded(counted)))
    )
    assert list(map(expanded, parts)) == list(map(list, plain))
    ours, theirs = (spectral.score(*each, method).test.perplexity for each in (parts, plain))
    assert ours == pytest.approx(theirs, rel=1e-9)


def test_counts_too_large_to_list_are_shared_out_too():
    counts = np.array([9e11, 1e11, 1, 2])
    train, test = spectral.hold_out(
        Sample.from_sequences(["a", "b", "c", "d"]).described(weights=counts), 0.2
    )
    assert test.weights[:2] == pytest.approx(0.2 * counts[:2], abs=1)
    assert train.weights.sum() + test.weights.sum() == counts.sum()


def test_a_surveys_answer_stays_whole_on_one_side():
    weights = {("a",): 2.5, ("b",): 0.5, ("c",): 0, ("d",): 40.5}
    sample = Sample.from_sequences(list(weights)).described(weights=list(weights.values()))
    for seed in range(5):
        rows = [
            row
            for part in spectral.hold_out(sample, 0.3, seed)
            for row in zip(part, part.weights, strict=True)
        ]
        assert sorted(rows) == [row for row in weights.items() if row[1]]
