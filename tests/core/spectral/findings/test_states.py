import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError, spectral
from permlearn_core.spectral import END
from tests.core.spectral.findings.planted import agreement, emitted, endless_hmm, noise, sample_of


@pytest.mark.parametrize(("seed", "stay"), [(0, 0.7), (3, 0.3), (2, 0.9)])
def test_planted_states_are_counted_and_labelled_nearly_as_by_the_true_model(seed, stay):
    rng = np.random.default_rng(seed)
    truth = endless_hmm(3, 8, stay, rng)
    codes, states = emitted(truth, 400, 25, rng)
    found = spectral.find_states(sample := sample_of(codes))
    best = (np.array(truth.posteriors(sample, ended=False)).argmax(axis=2) == states).mean()
    assert found.count == found.model.states == 3
    assert agreement(states, found.labels) > best - 0.03
    assert found.certainty == pytest.approx(agreement(states, found.labels), abs=0.04)
    assert found.shares == pytest.approx(np.sort(np.bincount(states.ravel()))[::-1] / states.size, abs=0.08)
    assert (found.spectrum["singular value"] > found.spectrum["noise"]).sum() in (2, 3)


@pytest.mark.parametrize(
    ("count", "length", "symbols"), [(200, 30, 5), (8, 12, 2), (1, 3000, 4), (60, 20, 30)]
)
def test_noise_has_one_state_whatever_its_lengths(count, length, symbols):
    rng = np.random.default_rng(count)
    lengths = rng.integers(length * 2 // 3, length + 1, count)
    found = spectral.find_states(sample_of(noise(count, length, symbols, rng), lengths))
    assert found.count == found.model.states == 1
    assert [len(labels) for labels in found.labels] == lengths.tolist()


def test_rare_symbols_buy_no_states():
    codes = np.minimum(np.random.default_rng(0).zipf(1.3, (200, 20)), 300)
    assert spectral.find_states(sample_of(codes)).count == 1


def test_labels_and_paths_are_those_of_brute_force_over_all_paths():
    rng = np.random.default_rng(0)
    codes, _ = emitted(endless_hmm(3, 4, 0.5, rng), 60, 6, rng)
    found = spectral.find_states(sample_of(codes, rng.integers(1, 7, 60)), count=3, ended=True)
    model, frame = found.model, found.to_frame()
    for index in range(8):
        own = model.encode([found.sample[index]])[0]
        paths = np.array(list(product(range(model.states), repeat=len(own) + 1)))
        chances = model.initial[paths[:, 0]] * model.emissions[paths, np.append(own, 4)].prod(axis=1)
        chances *= model.transitions[0, paths[:, :-1], paths[:, 1:]].prod(axis=1)
        posterior = np.array([np.bincount(column, chances) for column in paths.T[:-1]])[:, :3] / chances.sum()
        assert found.posterior(index) == pytest.approx(posterior, abs=1e-6)
        rows = frame[frame["id"] == str(index + 1)]
        assert (
            (rows["state"] - 1).tolist() == found.labels[index].tolist() == posterior.argmax(axis=1).tolist()
        )
        assert rows["probability"].to_numpy() == pytest.approx(posterior.max(axis=1), abs=1e-6)
        assert (rows["state on likeliest path"] - 1).tolist() == paths[chances.argmax(), :-1].tolist()


def test_a_symbol_that_always_comes_last_leads_to_the_end():
    rng = np.random.default_rng(0)
    log = [[*rng.choice(["search", "item"], rng.geometric(0.25)), "cart", "pay"] for _ in range(300)]
    found = spectral.find_states(log)
    assert sorted(found.names[1:]) == ["cart", "pay"]
    assert found.stays == pytest.approx([4, 1, 1], rel=0.15)
    assert min(found.model.after(["cart"])["pay"], found.model.after(["pay"])[END]) > 0.99
    assert found.moves.sum(axis=1) == pytest.approx(1)


def test_a_model_learned_before_labels_as_it_did_and_its_silent_state_is_no_state():
    log = [["search"] * (1 + index % 4) + ["cart", "pay"] for index in range(60)]
    found = spectral.find_states(log)
    again = spectral.label_states(log, found.model)
    assert found.model.states == again.count + 1
    pd.testing.assert_frame_equal(again.to_frame(), found.to_frame())
    with pytest.raises(InputError, match="must have hidden states"):
        spectral.label_states(log, spectral.learn_chain(log))


def test_states_are_added_to_the_rows_that_their_events_came_from():
    emissions, moves = [[0.9, 0, 0.1], [0, 0.9, 0.1]], np.full((1, 2, 2), 0.5)
    plain = spectral.HiddenStateModel.from_arrays([0.5, 0.5], emissions, moves, "ab")
    log = io.StringIO("user,time,state,note\nu,2,b,w\nv,1,b,x\nu,1,a,y\nv,2,a,z\n")
    events = spectral.read_sequences(log, id="user", time="time", symbol="state")
    joined = spectral.label_states(events, plain).with_rows()
    assert dict(zip(joined["note"], joined["state (found)"], strict=True)) == {"w": 2, "x": 2, "y": 1, "z": 1}
    wide = spectral.read_sequences(io.StringIO("id,step1,step2\nu,b,\nv,a,b\n"), columns=["step1", "step2"])
    joined = spectral.label_states(wide, plain).with_rows()
    assert joined[["state at 1", "state at 2"]].fillna(0).to_numpy().tolist() == [[2, 0], [1, 2]]
    with pytest.raises(InputError, match="not read from a table"):
        spectral.label_states(["ab"], plain).with_rows()


def test_the_count_asked_for_is_the_count_given():
    codes = noise(30, 10, 3, np.random.default_rng(0))
    assert [spectral.find_states(sample_of(codes), count).count for count in (1, 4)] == [1, 4]
    for count in (0, 2.5, 41):
        with pytest.raises(InputError, match="count must be a whole number from 1 to 40"):
            spectral.find_states(["ab"], count)
