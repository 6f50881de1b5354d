"""What every finding owes to its sample: weights, order, cut-offs, small inputs and progress."""

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError, examples, spectral
from permlearn_core.spectral import END, Sample
from tests.core.spectral.findings.planted import chain_mixture, noise, sample_of

FINDERS = [spectral.summarise, spectral.find_states, spectral.find_types, spectral.find_unusual]


def test_weights_equal_repeated_rows_in_any_order():
    rng = np.random.default_rng(0)
    plain = sample_of(chain_mixture(2, 4, 80, 14, rng)[0], rng.integers(8, 15, 80))
    plain = plain.described(columns={"group": rng.integers(2, size=80)})
    counts = rng.integers(1, 4, 80)
    rows = rng.permutation(np.repeat(np.arange(80), counts))
    weighted, repeated = plain.described(weights=counts), plain.take(rows)

    def both(find):
        return find(weighted), find(repeated)

    first, second = both(spectral.find_states)
    assert first.model.to_json() == second.model.to_json()
    first, second = both(spectral.find_types)
    assert first.count > 1
    assert first.probabilities[rows] == pytest.approx(second.probabilities)
    assert first.shares == pytest.approx(second.shares)
    first, second = both(spectral.find_unusual)
    assert first.scores[rows] == pytest.approx(second.scores)
    for find in (spectral.summarise, lambda sample: spectral.compare_groups(sample, "group")):
        pd.testing.assert_frame_equal(*(found.to_frame() for found in both(find)))


def test_a_surveys_weights_shift_the_shares_but_are_no_evidence():
    rng = np.random.default_rng(0)
    sample = sample_of(noise(100, 15, 4, rng)).described(weights=rng.uniform(500, 3_000, 100))
    assert spectral.find_states(sample).count == spectral.find_types(sample).count == 1
    shares = spectral.summarise(Sample.from_sequences(["a", "b"]).described(weights=[0.3, 0.1])).symbols
    assert shares.to_dict() == pytest.approx({"a": 0.75, "b": 0.25})


def test_sequences_that_were_cut_off_are_not_taught_as_ending():
    rng = np.random.default_rng(0)
    codes, lengths = noise(600, 10, 3, rng), rng.geometric(0.1, 600)
    for sample, ending in ((sample_of(codes), 0), (sample_of(codes, np.minimum(lengths, 10)), 0.1)):
        assert spectral.summarise(sample).cut_off.tolist() == (sample.lengths == 10).tolist()
        for model in (spectral.learn_chain(sample), spectral.find_states(sample).model):
            assert model.after(["00"])[END] == pytest.approx(ending, rel=0.35, abs=1e-4)
    assert spectral.learn_chain(sample_of(codes), ended=True).after()[END] > 0.08


def test_true_ends_are_not_taken_for_cuts():
    rng = np.random.default_rng(0)
    codes = noise(500, 60, 3, rng)
    closing = [[*map(str, row[:5]), "bye"] for row in codes]
    for lengths in (rng.integers(10, 21, 500), rng.poisson(8, 500), rng.geometric(0.3, 500)):
        assert not spectral.summarise(sample_of(codes, lengths)).cut_off.any()
    assert not spectral.summarise(closing).cut_off.any()


def test_the_overview_counts():
    found = spectral.summarise(["abab", "ab", "b", "abab"])
    assert found.to_frame().loc[2].tolist() == [0, 0.75, 0.25]
    assert found.to_frame(np.array([False, True, True, False])).loc[1].tolist() == [0.5, 0.5, 0]
    assert found.paths.iloc[0].tolist() == [tuple("abab"), 0.5]
    assert [found.occurrences(own) for own in ("ab", "ba", "bb", "z")] == [5, 2, 0, 0]
    assert [found.occurrences(own, from_start=True) for own in ("ab", "ba")] == [3, 0]


@pytest.mark.parametrize("find", FINDERS)
@pytest.mark.parametrize(
    "sequences", [["a"], ["a", "b"], ["", "ab", ""], ["aaaa"] * 3, ["abcdefgh"]], ids=str
)
def test_tiny_samples_give_a_finding_that_shows_itself(find, sequences):
    found = find(sequences)
    assert len(repr(found)) < 120
    assert not found.to_frame().isna().any(axis=None)


@pytest.mark.parametrize("find", FINDERS)
def test_a_sample_without_symbols_is_refused(find):
    for sequences in ([], [""]):
        with pytest.raises(InputError, match="no symbols"):
            find(sequences)


@pytest.mark.parametrize("find", FINDERS[1:])
def test_progress_rises_and_can_stop_the_work(find):
    sample, calls = sample_of(chain_mixture(2, 3, 40, 10, np.random.default_rng(0))[0]), []
    find(sample, progress=lambda done, total: calls.append(done / total))
    assert calls == sorted(calls)
    assert calls[0] < 0.5 < calls[-1] <= 1
    with pytest.raises(ZeroDivisionError):
        find(sample, progress=lambda *_: 1 / 0)


def test_the_example_shows_what_was_put_into_it():
    visits = examples.shop_visits()
    assert (spectral.find_states(visits).count, spectral.find_types(visits).count) == (6, 3)
    assert [spectral.compare_groups(visits, column).differ for column in ("device", "day")] == [True, False]
    flagged = spectral.find_unusual(visits).to_frame().query("flagged")
    assert sorted(flagged["symbol"]) == ["admin", "pay", "pay"]
