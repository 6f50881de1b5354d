import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import Adversary, PermELearn, Spoiler, noisy_rankings, play
from tests.core.permutations import truth


@pytest.fixture
def run():
    return play(PermELearn(5, 0.5), noisy_rankings(5, 50, noise=0.6).losses())


def test_regret_is_against_the_best_permutation_of_each_prefix(run):
    for game in (run, play(PermELearn(5), Spoiler(5, 20))):
        chosen = truth.all_permutations(5)
        paid = np.cumsum([truth.picked(trial.loss, chosen).sum(axis=1) for trial in game.trials()], axis=0)
        np.testing.assert_allclose(game.regret, game.expected_loss.cumsum() - paid.min(axis=1))
        assert game.best_loss == pytest.approx(paid[-1].min()) == game.loss_of(game.best_permutation)
        assert game.final_regret == pytest.approx(game.regret[-1])


def test_weights_run_from_uniform_to_final(run):
    assert (run.weights(0) == 0.2).all()
    assert all((run.weights(t + 1) == run.trial(t).after).all() for t in (0, 15, 16, 49))
    assert [trial.t for trial in run.trials(47, 99)] == [47, 48, 49]
    assert not list(run.trials(50))
    for look_up, t in ((run.weights, 51), (run.weights, -1), (run.trial, 50)):
        with pytest.raises(InputError, match="t must be"):
            look_up(t)


def test_the_seed_decides_the_draws_only(run):
    same, other = (play(PermELearn(5, 0.5), run.source, seed) for seed in (0, 1))
    assert (same.sampled_loss == run.sampled_loss).all()
    assert (other.sampled_loss != run.sampled_loss).any()
    assert (other.expected_loss == run.expected_loss).all()


def test_sampled_loss_averages_to_the_expected_loss(rng):
    run = play(PermELearn(4, 0.3), rng.random((800, 4, 4)) ** 3)
    luck = run.sampled_loss - run.expected_loss
    assert abs(luck.mean()) < 4 * luck.std() / 800**0.5


def test_large_matrices_are_drawn_from_without_decomposing():
    trial = play(PermELearn(201, 0.5), noisy_rankings(201, 2).losses()).trial(1)
    draw = trial.draw(leading=2)
    truth.assert_permutations(draw.permutation)
    assert (draw.index, draw.from_components, len(draw.weights)) == (None, False, 2)
    assert (trial.draw(leading=0).permutation == draw.permutation).all()


def test_threads_can_share_a_run(run):
    def read(t):
        return (
            run.trial(t).draw().permutation.tolist(),
            run.weights(t).tolist(),
            run.sampled_loss[t],
            run.regret[t],
        )

    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(read, range(50)))
    assert together == [read(t) for t in range(50)]


def test_a_reader_cannot_spoil_a_run(run):
    for t in (16, 50):
        run.weights(t)[:] = 0
        truth.assert_doubly_stochastic(run.weights(t))
    for name in ("expected_loss", "regret", "bound", "best_permutation"):
        with pytest.raises(ValueError, match="read-only"):
            getattr(run, name)[0] = 0


def test_memory_is_far_below_a_matrix_a_trial():
    losses = noisy_rankings(60, 400, noise=0.8).losses()
    tracemalloc.start()
    try:
        regret = play(PermELearn(60, 0.1), losses).regret
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(regret) * 60 * 60 * 8 / 4


def test_a_solver_that_falls_short_shows_in_the_run(run):
    assert run.convergence.converged
    assert not play(PermELearn(5, 0.5, tolerance=1e-30), run.source).convergence.converged


def test_a_learner_already_trained_claims_no_bound(run):
    learner = PermELearn(5, 0.5)
    learner.update(run.source[0])
    assert play(learner, run.source).bound is None


def test_progress_counts_the_trials():
    calls = []
    play(PermELearn(2), np.zeros((3, 2, 2)), progress=lambda *counts: calls.append(counts))
    assert calls == [(1, 3), (2, 3), (3, 3)]


class Cheat(Adversary):
    def respond(self, expected):
        return 3 * expected


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((PermELearn(3), np.zeros((1, 2, 2))), "n = 3, but the losses are about 2 items"),
        ((PermELearn(2), noisy_rankings(2, 1)), "through a motif"),
        (("permelearn", np.zeros((1, 2, 2))), "learner must be"),
        ((PermELearn(2), np.zeros((1, 2, 2)), -1), "seed"),
        ((PermELearn(2), Cheat(2, 1)), r"adversary's loss must lie in \[0, 1\]"),
    ],
)
def test_bad_games_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        play(*arguments)
