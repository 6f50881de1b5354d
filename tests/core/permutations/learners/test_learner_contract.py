"""What every learner in the registry owes the game."""

import pickle

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import LEARNERS, SOURCES, KnockOut, check_learner, noisy_rankings, play
from tests.core.permutations import truth


@pytest.fixture(params=LEARNERS)
def entry(request):
    return LEARNERS[request.param]


@pytest.fixture
def losses():
    return noisy_rankings(4, 40, noise=0.5).losses()


def test_passes_the_public_check(entry):
    assert not check_learner(entry).failures


@pytest.mark.parametrize("source_name", SOURCES)
@pytest.mark.parametrize("name", [name for name, entry in LEARNERS.items() if "eta" in entry.uses])
@pytest.mark.parametrize("eta", [0, 1_000])
def test_stays_on_its_simplex_and_within_its_bound_at_extreme_rates(name, source_name, eta):
    entry = LEARNERS[name]
    source = SOURCES[source_name].make(n=5, trials=25)
    run = play(entry.make(source, eta), source)
    assert run.convergence.converged
    assert np.isfinite(run.regret).all()
    assert run.bound is None or (run.regret <= run.bound + 1e-7).all()
    if run.comparator == "permutation":
        truth.assert_doubly_stochastic(run.weights(25))
    else:
        np.testing.assert_allclose(run.weights(25).sum(axis=1), 1)


def test_replays_are_the_game_itself_and_leave_the_learner_alone(entry, losses):
    for source in (losses, KnockOut(4, 40)):
        learner = entry.make(source)
        run = pickle.loads(pickle.dumps(play(learner, source)))
        assert (play(learner, source).expected_loss == run.expected_loss).all()
        trials = list(run.trials())
        for trial in trials:
            assert (learner.predict() == trial.before).all()
            assert trial.eta == learner.eta
            learner.update(trial.seen)
            assert (learner.predict() == trial.after).all()
        assert [trial.expected_loss for trial in trials] == run.expected_loss.tolist()
        assert (run.trial(35).before == trials[35].before).all()
        assert (run.weights(40) == learner.predict()).all()


def test_draws_match_the_expected_matrix(entry, losses, rng):
    learner = entry.make(losses)
    if learner.estimated:
        learner.draws = 5_000
    for trial in play(entry.make(losses), losses).trials(0, 3):
        learner.update(trial.seen)
    drawn = np.array([learner.draw(rng).permutation for _ in range(400)])
    truth.assert_frequencies_match(drawn, learner.predict())
    if learner.comparator == "permutation":
        truth.assert_permutations(drawn)


def test_the_draw_shown_is_the_draw_charged(entry, losses):
    run = play(entry.make(losses), losses, seed=3)
    for trial in run.trials(0, 12):
        few, every = trial.draw(leading=2), trial.draw(leading=99)
        assert len(few.weights) <= 2
        assert few.rest == pytest.approx(every.weights[2:].sum(), abs=1e-7)
        np.testing.assert_allclose(truth.blend(every.weights, every.permutations), trial.before, atol=1e-7)
        assert (few.permutation == every.permutation).all()
        assert truth.picked(trial.loss, few.permutation).sum() == run.sampled_loss[trial.t]
        if few.from_components:
            assert (every.permutations[few.index] == few.permutation).all()
            assert every.weights[few.index] == few.weight


@pytest.mark.parametrize("eta", [None, 1_000])
def test_the_update_record_is_the_arithmetic(entry, losses, eta):
    for trial in play(entry.make(losses, eta), losses).trials():
        if (update := trial.update) is None:
            continue
        parts = update.log_kept + update.log_multiplier + update.log_row[:, None] + update.log_column
        assert np.isfinite(parts).all()
        assert (parts == update.log_balanced).all()
        if entry.feedback == "full":
            assert (update.log_multiplier == -update.eta * trial.loss).all()
            np.testing.assert_allclose(np.exp(update.log_kept), trial.before**update.exponent, atol=1e-12)
        after = (1 - update.share) * np.exp(parts) + update.share / 4
        np.testing.assert_allclose(after, trial.after, rtol=1e-9, atol=1e-300)


@pytest.mark.parametrize("n", [2, 5, 9])
def test_the_knock_out_takes_its_toll(entry, n):
    adversary = KnockOut(n)
    run = play(entry.make(adversary), adversary)
    assert run.best_loss == 0
    assert adversary.toll == pytest.approx(n * sum(1 / k for k in range(2, n + 1)))
    assert run.expected_loss.sum() >= adversary.toll - 1e-6


def test_one_item_and_one_trial(entry):
    run = play(entry.make([[[0.5]]]), [[[0.5]]])
    assert (run.regret.tolist(), run.sampled_loss.tolist()) == ([0], [0.5])


def test_reads_the_settings_it_says(entry, losses):
    usual = play(entry.make(losses), losses).expected_loss
    for setting in ("eta", "share"):
        changed = play(entry.make(losses, **{setting: 0.9}), losses).expected_loss
        assert np.array_equal(changed, usual) != (setting in entry.uses)


@pytest.mark.parametrize("loss", [np.full((4, 4), 1.5), np.full((4, 4), np.nan), np.zeros((3, 3))])
def test_refuses_bad_losses(entry, losses, loss):
    with pytest.raises(InputError, match="The loss matrix"):
        entry.make(losses).update(loss)
