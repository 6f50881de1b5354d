"""Paths and posteriors against all state paths, and one long sequence against plain loops and hmmlearn."""

from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from scipy.linalg import block_diag

from permlearn_core import InputError, spectral
from permlearn_core.spectral import HiddenStateModel, Sample
from permlearn_core.spectral.passes.halving import path_by_halving
from permlearn_core.spectral.passes.spells import path_by_spells
from permlearn_core.spectral.passes.viterbi import likeliest_paths

STRINGS = ["", "a", "abc", "cb", "ccabb", "", "a?b", "??"]


def all_paths(model, string, ended):
    """The probability of each path of states together with the string. A "?" is any symbol."""
    weights = dict.fromkeys(product(range(model.states), repeat=len(string) + ended), 0.0)
    for path, codes in product(
        weights, product(*(range(3) if s == "?" else ["abc".index(s)] for s in string))
    ):
        emitted = [model.emissions[state, code] for state, code in zip(path, [*codes, 3], strict=False)]
        moves = [
            model.transitions[code * model.by_symbol, *path[t : t + 2]]
            for t, code in enumerate(codes[: len(path) - 1])
        ]
        weights[path] += np.prod([*model.initial[list(path[:1])], *emitted, *moves])
    return weights


@pytest.mark.parametrize("by_symbol", [False, True])
@pytest.mark.parametrize("ended", [True, False, np.arange(len(STRINGS)) % 2 == 0])
def test_paths_and_posteriors_agree_with_all_state_paths(by_symbol, ended):
    model = HiddenStateModel.random(("a", "b", "c"), 3, np.random.default_rng(5), by_symbol)
    flags = np.broadcast_to(ended, len(STRINGS)).tolist()
    found = (
        model.decode(STRINGS, ended),
        model.posteriors(STRINGS, ended),
        model.log_probability(STRINGS, ended),
    )
    for string, flag, path, posterior, score in zip(STRINGS, flags, *found, strict=True):
        weights = all_paths(model, string, flag)
        assert tuple(path) == max(weights, key=weights.get)[: len(string)]
        expected = sum(weight * np.eye(3)[list(own[: len(string)])] for own, weight in weights.items())
        np.testing.assert_allclose(posterior, expected / sum(weights.values()), rtol=1e-10)
        if "?" not in string:
            assert np.exp(score) == pytest.approx(sum(weights.values()))


def chain(kind, n, rng):
    """One that soon forgets its start, and several that never do."""
    emissions, dense = rng.dirichlet(np.ones(4), n), rng.dirichlet(np.ones(n), n)
    half = dense[: n // 2, : n // 2]
    moves = {
        "mixing": dense,
        "sticky": np.eye(n) + 1e-6 * dense,
        "cycle": np.roll(np.eye(n), 1, axis=1),
        "two phases": np.roll(block_diag(half, half.T), n // 2, axis=1),
        "two parts": block_diag(half, half.T),
        "one way": np.eye(n) + 0.002 * np.eye(n, k=1),
    }[kind]
    if kind == "sticky":
        emissions = 0.25 + 0.05 * (emissions - 0.25)
    moves = moves / moves.sum(axis=1, keepdims=True)
    ours = HiddenStateModel.from_arrays(dense[0], np.pad(emissions, [(0, 0), (0, 1)]), [moves], "abcd")
    peer = CategoricalHMM(n, n_features=4, n_iter=1, init_params="")
    peer.startprob_, peer.transmat_, peer.emissionprob_ = dense[0], moves, emissions
    return ours, peer


@pytest.mark.parametrize("kind", ["mixing", "sticky", "cycle", "two phases", "two parts", "one way"])
@pytest.mark.parametrize("states", [4, 12])
def test_long_sequences_agree_with_hmmlearn(kind, states):
    rng = np.random.default_rng(states)
    ours, peer = chain(kind, states, rng)
    lengths = [4_001, 3, 1_200]
    drawn = spectral.hmm(peer.startprob_, peer.transmat_, peer.emissionprob_).sample(3, rng, lengths[0])
    codes = np.concatenate(
        [own[:length] for own, length in zip(drawn.codes.reshape(3, -1), lengths, strict=True)]
    )
    sample, column = Sample.from_codes(codes, lengths, "abcd"), codes[:, None]

    score, posteriors = peer.score_samples(column, lengths)
    assert ours.log_probability(sample, ended=False).sum() == pytest.approx(score, rel=1e-11)
    assert ours.evaluate(sample, ended=False).perplexity == pytest.approx(
        np.exp(-score / len(codes)), rel=1e-11
    )
    np.testing.assert_allclose(np.concatenate(ours.posteriors(sample, ended=False)), posteriors, atol=1e-8)
    paths = ours.decode(sample, ended=False)
    moves = sum(
        np.log(peer.startprob_[path[0]]) + np.log(peer.transmat_[path[:-1], path[1:]]).sum() for path in paths
    )
    best = moves + np.log(peer.emissionprob_[np.concatenate(paths), codes]).sum()
    assert best == pytest.approx(peer.decode(column, lengths)[0], abs=1e-8)

    learned = spectral.baum_welch(sample, ours, most_steps=1, ended=False).model
    peer.fit(column, lengths)
    used = posteriors.sum(axis=0) > 1e-3
    np.testing.assert_allclose(learned.transitions[0][used], peer.transmat_[used], atol=1e-7)
    np.testing.assert_allclose(learned.emissions[used, :-1], peer.emissionprob_[used], atol=1e-7)


def test_the_best_phase_is_chosen_on_the_whole_sequence():
    turns = HiddenStateModel.from_arrays([0.5, 0.5], [[0.9, 0.1, 0], [0.1, 0.9, 0]], [[[0, 1], [1, 0]]], "ab")
    early, late = turns.decode(["ab" * 900 + "ba" * 800, "ab" * 800 + "ba" * 900], ended=False)
    assert (early.tolist(), late.tolist()) == ([0, 1] * 1_700, [1, 0] * 1_700)


@pytest.mark.parametrize("states", [2, 150])
def test_an_automaton_that_counts_is_followed_through_a_long_sequence(states):
    moves = [np.roll(np.eye(states), 1, axis=1), np.eye(states)]
    emissions = np.random.default_rng(0).dirichlet(np.ones(3), states)
    counter = HiddenStateModel.from_arrays(np.eye(states)[0], emissions, moves, "ab")
    codes = counter.generate(1, np.random.default_rng(1)).codes.tolist() + [0, 1, 1, 0, 0] * 300
    sample, path = (
        Sample.from_codes(codes, [len(codes)], "ab"),
        np.cumsum([0, *(1 - np.array(codes))]) % states,
    )
    assert counter.decode(sample)[0].tolist() == path[:-1].tolist()
    assert counter.log_probability(sample)[0] == pytest.approx(np.log(emissions[path, [*codes, 2]]).sum())


@pytest.mark.parametrize(("states", "stay"), [(3, 0.0), (3, 0.999), (7, 0.999)])
@pytest.mark.parametrize("length", [5, 1_025])
def test_a_near_tie_is_decided_rightly(states, stay, length):
    emissions = np.tile([0.5, 0.5, 0], (states, 1))
    emissions[1] += [1e-10, -1e-10, 0]
    moves = stay * np.eye(states) + (1 - stay) / states
    model = HiddenStateModel.from_arrays(np.full(states, 1 / states), emissions, [moves], "ab")
    favoured, other = model.decode(["a" * length, "b" * length], ended=False)
    assert (favoured == 1).all()
    assert (other != 1).all()


@pytest.mark.parametrize("seed", range(12))
def test_every_method_finds_as_good_a_path_as_the_plain_loop(seed):
    rng, n, by_symbol = np.random.default_rng(seed), [2, 5, 9][seed % 3], seed % 4 == 0
    shape = (2 if by_symbol else 1, n, n)
    moves = np.eye(n) + rng.random(shape) * (rng.random(shape) < 0.4) * [1, 0.01][seed % 2]
    moves /= moves.sum(axis=2, keepdims=True)
    hidden = HiddenStateModel.from_arrays(np.eye(n)[0], rng.dirichlet(np.ones(3), n), moves, "ab").chain
    initial, emitting, moves = hidden.logs()
    lengths = np.array([1, 1_025, 0, 7, 96, 1_300])
    codes = rng.integers(0, 4, lengths.sum())
    sequences = [own for own in np.split(codes, lengths.cumsum()) if len(own)]

    def score(paths):
        firsts, inner = (lengths.cumsum() - lengths)[lengths > 0], np.arange(len(codes))
        inner = np.delete(inner, firsts) - 1
        moved = moves[codes[inner] % len(moves), paths[inner], paths[inner + 1]]
        return initial[paths[firsts]].sum() + emitting[codes, paths].sum() + moved.sum()

    best = 0
    for own in sequences:
        scores = initial
        for code in own[:-1]:
            scores = ((scores + emitting[code])[:, None] + moves[code % len(moves)]).max(axis=0)
        best += (scores + emitting[own[-1]]).max()
    found = [likeliest_paths(hidden, codes, lengths), path_by_halving(hidden, codes, lengths)]
    if not by_symbol:
        found.append(np.concatenate([path_by_spells(hidden, own) for own in sequences]))
    assert [score(paths) for paths in found] == pytest.approx([best] * len(found), abs=1e-8)


def test_a_vocabulary_too_large_for_short_codes():
    model = HiddenStateModel.random(tuple(map(str, range(70_000))), 1, np.random.default_rng(0))
    chances = model.emissions[0, [69_999, 40_000, -1]]
    assert model.log_probability([[69_999, 40_000]])[0] == pytest.approx(np.log(chances).sum())
    assert model.evaluate([[69_999, 40_000]]).perplexity == pytest.approx(chances.prod() ** (-1 / 3))


def test_no_sequences_and_bad_flags():
    model = HiddenStateModel.random(("a",), 2, np.random.default_rng(0))
    assert model.decode([]) == model.posteriors([]) == []
    assert model.posteriors([""], ended=False)[0].shape == (0, 2)
    with pytest.raises(InputError, match="each of the 2 sequences"):
        model.decode(["a", "aa"], ended=[True])
