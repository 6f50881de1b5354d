"""Learners that see only what they chose."""

from copy import deepcopy

import numpy as np
import pytest

from permlearn_core import InputError
from permlearn_core.permutations import LEARNERS, Bandit, CellCoins, Losses, Shape, Tides, play
from tests.core.permutations import truth

BANDITS = [name for name, entry in LEARNERS.items() if entry.feedback == "chosen"]


def only(loss, chosen):
    return np.where(np.eye(loss.shape[1])[chosen] == 1, loss, np.nan)


@pytest.mark.parametrize("name", BANDITS)
def test_the_cells_not_chosen_make_no_difference(rng, name):
    array = rng.random((30, 4, 4))
    run = play(LEARNERS[name].make(array), array, seed=5)
    seen = np.array([trial.seen for trial in run.trials()])
    for trial in run.trials():
        np.testing.assert_array_equal(seen[trial.t], only(array[trial.t], trial.draw().permutation))
    altered = np.where(np.isnan(seen), 1 - array, array)
    np.testing.assert_array_equal(play(LEARNERS[name].make(altered), altered, 5).weights(30), run.weights(30))
    np.testing.assert_allclose(
        run.trial(29).estimates, np.ma.masked_invalid(seen).mean(axis=0).filled(np.nan)
    )
    assert np.isnan(run.trial(0).estimates).sum() == 12


def test_a_replay_uses_the_draws_that_were_played(monkeypatch):
    shape = Shape(30, 4, 8, forbidden=[(0, 0)])
    run = play(Bandit(shape), CellCoins(shape, 20), seed=3)
    drawn = [trial.draw().permutation for trial in run.trials()]
    monkeypatch.setattr(Bandit, "draw", None)
    np.testing.assert_array_equal([trial.prediction for trial in run.trials()], drawn)
    np.testing.assert_array_equal(run.trial(19).after, run.weights(20))


@pytest.mark.parametrize("shape", [Shape(3), Shape(4, 2), Shape(3, 2, [2, 2], [(0, 1)])], ids=repr)
def test_the_estimates_have_no_bias_and_no_weight_grows_more_than_e_fold(shape):
    losses, learner = CellCoins(shape, 40), Bandit(shape)
    for trial in play(learner, losses).trials():
        learner.update(trial.seen)
    lottery, loss = learner.draw(np.random.default_rng(0), 99), losses[0] / 2
    updates = [deepcopy(learner).update(only(loss, chosen)) for chosen in lottery.permutations]
    mean = np.tensordot(lottery.weights, [update.loss for update in updates], axes=1)
    np.testing.assert_allclose(mean, loss * shape.usable, atol=1e-5)
    assert max(update.log_multiplier.max() for update in updates) <= 1


def test_it_learns_the_coins_within_its_bound():
    coins = CellCoins(4, 1_200)
    run = play(Bandit(4), coins)
    assert run.final_regret < 0.3 * play(LEARNERS["uniform"].make(coins), coins).final_regret
    assert (run.regret <= run.bound).all()
    assert run.bound[-1] < 4 * 1_200 / 2
    assert (np.diff(run.rates) <= 0).all()


@pytest.mark.parametrize("name", ["thompson", "comb_ucb"])
def test_the_rivals_find_the_best_of_steady_losses(name):
    losses = Losses.from_array(np.tile(1 - np.eye(3)[[2, 0, 1]], (150, 1, 1)))
    assert play(LEARNERS[name].make(losses), losses).expected_loss[-50:].mean() < 0.3


def test_comb_ucb_follows_its_formula(rng):
    array, every = rng.random((25, 3, 3)), truth.all_permutations(3)
    trials = list(play(LEARNERS["comb_ucb"].make(array), array).trials())
    for t in range(5, 25):
        counts = sum(trial.before for trial in trials[:t])
        hope = trials[t - 1].estimates - np.sqrt(1.5 * np.log(t) / counts)
        assert (trials[t].before * hope).sum() == pytest.approx(truth.picked(hope, every).sum(axis=1).min())


def test_the_coins_have_their_means_and_the_tides_keep_one_permutation_best():
    coins, tides = CellCoins(3, 1_500), Tides(3, 1_500)
    np.testing.assert_allclose(coins.total() / 1_500, coins.means, atol=0.05)
    assert (truth.picked(tides.means, tides.best_permutation()) == 0).all()
    levels = np.mean(list(tides), axis=(1, 2)).reshape(-1, 50).mean(axis=1)
    assert levels.min() < 0.25 < 0.75 < levels.max()


def test_step_by_step_by_name_is_the_same_as_by_matrix(rng):
    shape = Shape(["Ann", "Bo", "Cy"], ["Day", "Night"], forbidden=[("Ann", "Night")])
    by_name, by_matrix = Bandit(shape), Bandit(shape)
    for _ in range(20):
        choice, loss = by_name.choose(rng), rng.random((3, 3)) * [1, 1, 0]
        places = [shape.places.index(choice[item]) for item in shape.items]
        paid = dict(zip(shape.items, truth.picked(loss, places), strict=True))
        by_name.observe({item: loss for item, loss in paid.items() if choice[item] != "Left out"})
        by_matrix.update(only(loss, places))
        assert choice["Ann"] != "Night"
    np.testing.assert_array_equal(by_name.predict(), by_matrix.predict())


@pytest.mark.parametrize(
    ("losses", "message"),
    [
        ({"A": 0}, "no loss for 'B'"),
        ({"A": 0, "B": 0, "C": 0}, "names 'C'"),
        ({"A": 0, "B": 2}, "loss of 'B' must be"),
        ([0, 1], "a mapping"),
    ],
)
def test_a_bad_observation_is_refused_and_can_be_given_again(rng, losses, message):
    learner = Bandit(Shape("AB"))
    learner.choose(rng)
    with pytest.raises(InputError, match=message):
        learner.observe(losses)
    learner.observe({"A": 0, "B": 1})
    assert learner.counts.sum() == 2
    with pytest.raises(InputError, match="Call choose"):
        learner.observe({"A": 0, "B": 1})
