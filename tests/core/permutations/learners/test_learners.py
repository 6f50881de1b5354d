from itertools import islice

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.special import softmax, xlogy
from scipy.stats import laplace

from permlearn_core import InputError
from permlearn_core.permutations import (
    LEARNERS,
    SOURCES,
    CoinFlips,
    FollowTheLeader,
    Hedge,
    KnockOut,
    LeaderTrap,
    MapELearn,
    PermELearn,
    balance,
    compare_bounds,
    hedge_marginals,
    noisy_rankings,
    paper_eta,
    play,
    switching_rankings,
    tuned_eta,
)
from permlearn_core.permutations.learners import lucky_cells
from permlearn_core.permutations.learners.bounds import loss_estimate
from tests.core.permutations import truth


@pytest.mark.parametrize("eta", [0.1, 3, 1_000])
def test_order_and_the_moments_of_balancing_do_not_matter(rng, eta):
    losses = rng.random((60, 6, 6))
    balanced_once = balance(-eta * losses.sum(axis=0), log=True).matrix
    for order in (losses, rng.permutation(losses)):
        np.testing.assert_allclose(play(PermELearn(6, eta), order).weights(60), balanced_once, atol=1e-7)


@pytest.mark.parametrize("eta", [0.3, 1_000, None])
def test_long_runs_do_not_drift(eta):
    losses = noisy_rankings(20, 1_500, noise=0.7).losses()
    run = play(PermELearn(20, eta), losses)
    last = run.trial(1_499).update
    assert run.convergence.converged
    assert last.log_row.mean() == pytest.approx(last.log_column.mean())
    np.testing.assert_allclose(
        run.weights(1_500), balance(-last.eta * losses.total(), log=True).matrix, atol=1e-6
    )


@pytest.mark.parametrize("name", SOURCES)
def test_both_of_the_papers_bounds(name):
    source = SOURCES[name].make(7, 120)
    eta, estimate, start = paper_eta(source), loss_estimate(source), 7 * np.log(7)
    run = play(PermELearn(7, eta), source)
    most_loss = (start + eta * run.best_loss) / (1 - np.exp(-eta))
    assert run.expected_loss.sum() <= most_loss == pytest.approx(run.bound[-1] + run.best_loss)
    tuned = compare_bounds([7], estimate).bounds["permelearn"][0]
    assert run.regret[-1] <= run.bound[-1] <= tuned
    assert tuned == pytest.approx(np.sqrt(2 * estimate * start) + start)


def test_the_loss_estimate():
    assert (
        paper_eta(np.zeros((5, 3, 3))) == tuned_eta(3, 1) == pytest.approx(np.log(1 + np.sqrt(6 * np.log(3))))
    )
    assert paper_eta(KnockOut(3, 10)) == tuned_eta(3, 30)


def test_self_tuning_follows_its_definition(rng):
    def potential(total, eta):
        weights = balance(-eta * total, log=True, tolerance=1e-13).matrix
        return (weights * total).sum() + xlogy(weights, 4 * weights).sum() / eta

    losses = rng.random((15, 4, 4))
    run, total = play(PermELearn(4), losses), losses[0].copy()
    gaps = total.sum() / 4 - truth.picked(total, truth.all_permutations(4)).sum(axis=1).min()
    assert run.rates[0] == np.inf
    for t in range(1, 15):
        eta = 4 * np.log(4) / gaps
        assert (run.rates[t], run.bound[t - 1]) == pytest.approx((eta, 2 * gaps))
        weights = balance(-eta * total, log=True).matrix
        np.testing.assert_allclose(run.weights(t), weights, atol=1e-7)
        gaps += (weights * losses[t]).sum() - potential(total + losses[t], eta) + potential(total, eta)
        total += losses[t]


def test_self_tuning_waits_while_all_permutations_pay_alike(rng):
    alike = (rng.random((3, 5, 1)) + rng.random((3, 1, 5))) / 2
    run = play(PermELearn(5), [*alike, np.zeros((5, 5)), *rng.random((3, 5, 5))])
    assert np.isinf(run.rates).tolist() == [True] * 5 + [False] * 2
    assert (run.weights(4) == 0.2).all()
    assert [trial.update.exponent for trial in run.trials(0, 5)] == [1, 1, 1, 1, 0]
    assert (run.regret <= run.bound + 1e-12).all()


def test_self_tuning_ignores_the_scale_of_the_losses(rng):
    losses = rng.random((30, 5, 5))
    large, small = (play(PermELearn(5), scale * losses).weights(30) for scale in (1, 1e-30))
    np.testing.assert_allclose(small, large, atol=1e-6)


def test_the_certificate_survives_losses_that_jump_in_size(rng):
    for n in (2, 3, 8):
        sizes = 10.0 ** np.sort(rng.uniform(-40, 0, (40, 1, 1)), axis=0)
        run = play(PermELearn(n), sizes * rng.integers(0, 2, (40, n, n)))
        assert run.convergence.converged
        assert (run.regret <= run.bound * (1 + 1e-9)).all()


def regret_of(name, source):
    return play(LEARNERS[name].make(source), source).final_regret


def test_self_tuning_beats_the_papers_rate_on_steady_data():
    losses = noisy_rankings(8, 200).losses()
    assert regret_of("self_tuning", losses) < regret_of("permelearn", losses) / 2


def test_fixed_share_beats_every_fixed_permutation_when_the_target_switches():
    losses = switching_rankings(8, 600).losses()
    assert regret_of("fixed_share", losses) < -100 < 0 < regret_of("permelearn", losses)


def test_the_trap_catches_the_leader_but_not_those_who_hedge():
    trap = LeaderTrap(5, 200)
    assert (play(FollowTheLeader(5), trap).expected_loss[1:] == 5).all()
    assert regret_of("leader", trap) > 490 > 4 * regret_of("perturbed_leader", trap)


def test_coin_flips_cost_any_learner_the_square_root():
    runs = [play(FollowTheLeader(8), CoinFlips(8, 200, seed)) for seed in range(20)]
    assert np.mean([run.final_regret / np.sqrt(run.best_loss * 8 * np.log(8)) for run in runs]) > 0.4


@pytest.mark.parametrize(("n", "eta"), [(2, 0.7), (4, 0.7), (7, 0.2), (6, 1_000)])
def test_hedge_matches_enumeration(rng, n, eta):
    losses, chosen = rng.random((5, n, n)), truth.all_permutations(n)
    chances = softmax(-eta * truth.picked(losses.sum(axis=0), chosen).sum(axis=1))
    np.testing.assert_allclose(
        play(Hedge(n, eta), losses).weights(5), truth.blend(chances, chosen), atol=1e-10
    )


def test_hedge_draws_whole_permutations_by_their_weight(rng):
    learner, loss, chosen = Hedge(3, 2), rng.random((3, 3)), truth.all_permutations(3)
    learner.update(loss)
    drawn = np.array([learner.draw(rng).permutation for _ in range(2_000)])
    shares = (drawn[:, None] == chosen).all(axis=2).mean(axis=0)
    np.testing.assert_allclose(shares, softmax(-2 * truth.picked(loss, chosen).sum(axis=1)), atol=0.04)


def test_hedge_marginals_with_zeros():
    np.testing.assert_allclose(hedge_marginals(np.triu(np.ones((4, 4)))), np.eye(4))
    with pytest.raises(InputError, match="no perfect matching"):
        hedge_marginals([[1, 0, 0], [1, 0, 0], [1, 1, 1]])


def test_hedge_goes_to_12_items(rng):
    truth.assert_doubly_stochastic(play(Hedge(12, 1), rng.random((2, 12, 12))).weights(2))
    with pytest.raises(InputError, match="at most 12, not 13"):
        Hedge(13, 1)


def test_mapelearn_is_a_softmax_for_each_item_against_the_best_mapping(rng):
    losses = rng.random((20, 4, 4)) * [0.2, 1, 1, 1]
    run = play(MapELearn(4, 0.5), losses)
    np.testing.assert_allclose(run.weights(20), softmax(-0.5 * losses.sum(axis=0), axis=1))
    assert run.best_comparator.tolist() == [0, 0, 0, 0]
    assert run.best_loss == pytest.approx(losses[:, :, 0].sum())
    truth.assert_permutations(run.best_permutation)


@pytest.mark.parametrize(
    "settings", [{"eta": -1}, {"eta": np.nan}, {"eta": np.inf}, {"share": 2}, {"tolerance": 0}]
)
def test_bad_settings_are_named(settings):
    with pytest.raises(InputError, match=next(iter(settings))):
        PermELearn(3, **settings)


def test_the_leader_gains_nothing_from_the_order_in_which_items_are_listed():
    first_trials = (1 - np.eye(3), 1 - np.eye(3)[::-1])
    assert [play(FollowTheLeader(3), [loss]).expected_loss[0] for loss in first_trials] == pytest.approx(
        [2, 2]
    )


@pytest.mark.parametrize("scale", [0, 5, 300, 1e6])
@pytest.mark.parametrize("threshold", [2.0, 4.0])
def test_the_shortlist_finds_the_leader_of_the_whole_matrix(monkeypatch, scale, threshold):
    monkeypatch.setattr(lucky_cells, "_THRESHOLD", threshold)  # At the lower one, most lists fall short.
    cost, luck = scale * noisy_rankings(90, 3).losses().total(), np.random.default_rng(1)
    for leader in islice(lucky_cells.perturbed_leaders(cost.copy(), np.random.default_rng(1)), 12):
        noise = laplace.ppf(luck.random(cost.shape, dtype=np.float32).astype(float) + 2.0**-25)
        assert (leader == linear_sum_assignment(cost + noise)[1]).all()
