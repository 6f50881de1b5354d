import numpy as np
import pytest

from permlearn_core import spectral
from permlearn_core.spectral import END, Sample
from permlearn_core.spectral.findings.chain import Chain
from permlearn_core.spectral.findings.evidence import Evidence
from tests.core.spectral.findings.planted import chain_mixture, emitted, endless_hmm, sample_of


def cycles(count, rng):
    """Each symbol is followed by one of the next two."""
    return rng.integers(1, 3, (count, 60)).cumsum(axis=1) % 6


def test_forgetting_a_sequence_gives_what_leaving_it_out_would(monkeypatch):
    monkeypatch.setattr("permlearn_core.spectral.findings.chain._tuned", lambda *_: 0.7)
    rng = np.random.default_rng(0)
    sample = sample_of(chain_mixture(1, 3, 150, 9, rng)[0], rng.integers(0, 10, 150))
    evidence = Evidence.of(sample, ended=True)
    chain = Chain(evidence)
    assert chain.model.order > 1
    for index in range(6):
        rest = spectral.learn_chain(sample.take(np.delete(np.arange(150), index)), ended=True)
        events = np.arange(*chain.events.offsets[evidence.copy_of[index] :][:2])
        assert np.log(chain.chances[events]).sum() == pytest.approx(rest.log_probability([sample[index]])[0])
        assert chain.expected(events[-1:])[1] == pytest.approx(rest.next_symbol(sample[index]).max())


@pytest.mark.parametrize("seed", range(3))
def test_one_process_raises_no_flag_and_the_top_is_neither_the_long_nor_the_short(seed):
    rng = np.random.default_rng(seed)
    lengths = np.minimum(rng.geometric(1 / 25, 800), 200)
    found = spectral.find_unusual(
        sample_of(emitted(endless_hmm(3, 6, 0.6, rng, 1), 800, 200, rng)[0], lengths)
    )
    assert not found.flagged.any()
    assert 0.25 < (lengths < np.median(lengths[found.order[:40]])).mean() < 0.8


def test_one_impossible_move_outranks_any_length_and_is_marked_with_what_was_expected():
    rng = np.random.default_rng(0)
    codes, lengths = cycles(300, rng), rng.integers(5, 61, 300)
    codes[7, 3:], lengths[7] = (codes[7, 2] + 4 + codes[7, 3:] - codes[7, 3]) % 6, 8
    sample = sample_of(codes, lengths).described(ids=[f"user {index}" for index in range(300)])
    for model in (None, spectral.learn_chain(sample_of(cycles(2_000, rng), rng.integers(5, 61, 2_000)))):
        frame = spectral.find_unusual(sample, model).to_frame()
        assert (frame.index[0], frame["position"].iloc[0]) == ("user 7", 4)
        assert not frame["flagged"].iloc[1:].any()
        assert (int(frame["expected"].iloc[0]) - codes[7, 2]) % 6 in (1, 2)


def test_a_new_symbol_is_flagged_however_long_its_sequence_and_however_often_it_comes_there():
    sequences = [list(map(str, row)) for row in cycles(20, np.random.default_rng(0))]
    known = spectral.learn_chain(sequences)
    sequences[4] = sequences[4] * 30 + ["new"] * 50
    for model in (None, known):
        found = spectral.find_unusual(sequences, model)
        assert np.flatnonzero(found.novel & found.flagged).tolist() == [4]
        assert found.symbols[4] == "new"


def test_a_given_model_gives_the_probabilities_that_it_predicts():
    model = spectral.HiddenStateModel.random(tuple("abc"), 3, np.random.default_rng(0))
    sequences = ["", "a", "cab?c", "?", "bbbbca"]
    found = spectral.find_unusual(sequences, model, ended=True)
    for index, sequence in enumerate(sequences):
        ahead = model.next_symbol(sequence[: found.positions[index]])
        assert found.symbols[index] == [*sequence, END][found.positions[index]]
        assert found.chances[index] == pytest.approx(ahead.get(found.symbols[index], 1e-6))
        assert (found.expected[index], found.expected_chances[index]) == (
            ahead.idxmax(),
            pytest.approx(ahead.max()),
        )


def test_a_lone_sequence_is_judged_stretch_by_stretch():
    found = spectral.find_unusual(Sample.from_sequences(["abc" * 200 + "c" + "abc" * 100]))
    assert (found.positions[0], found.expected[0]) == (600, "a")
