from itertools import permutations

import numpy as np
import pytest

from permlearn_core.permutations import (
    LEARNERS,
    Losses,
    Rankings,
    consensus,
    drift,
    drifting_rankings,
    noisy_rankings,
    play,
    switching_rankings,
)


@pytest.mark.parametrize("motif", ["distance", "mismatch", "top_k"])
def test_the_best_order_beats_every_permutation(motif):
    rankings = noisy_rankings(5, 30, noise=0.8, seed=1)
    found, total = consensus(rankings, motif), sum(rankings.losses(motif))
    by_name = sum(total[rankings.items.index(name), position] for position, name in enumerate(found.order))
    assert by_name == pytest.approx(min(total[range(5), order].sum() for order in permutations(range(5))))


def test_the_best_order_can_differ_from_the_mean_rank_order():
    rankings = Rankings.from_positions([[1, 2, 3]] * 3 + [[3, 1, 2]] * 2, items="ABC")
    found = consensus(rankings, "mismatch")
    assert found.to_frame().to_dict("list") == {
        "position": [1, 2, 3],
        "item": ["A", "B", "C"],
        "mean rank": pytest.approx([1.8, 1.6, 2.6]),
        "position by mean rank": [2, 1, 3],
    }
    standings = found.standings({"uniform": found.outcome("uniform")})
    np.testing.assert_allclose(standings.iloc[:, 1:], [[6, 0, -4], [10, 4, 0], [10, 4, 0]], atol=1e-12)


def test_loss_matrices_are_ranked_by_each_trials_best_permutation():
    found = consensus(Losses.from_array([[[0.1, 0.2], [0.2, 0.1]]] * 2 + [[[1, 0], [0, 1]]], items="AB"))
    assert (found.order, found.mean_rank.tolist()) == (["B", "A"], [0, 1])


def test_an_outcome_is_that_of_the_game():
    found = consensus(noisy_rankings(4, 20, noise=0.5, seed=0))
    run = play(LEARNERS["permelearn"].make(found.losses), found.losses)
    outcome = found.outcome("permelearn")
    assert found.standings({"permelearn": outcome})["above best order"][2] == pytest.approx(run.regret[-1])
    np.testing.assert_array_equal(outcome.weights, run.weights(20))


def test_large_data_gets_fewer_learners():
    small, large = (consensus(noisy_rankings(n, 200, noise=0.5, seed=0)) for n in (5, 300))
    assert {"permelearn"} <= set(large.affordable_learners()) < set(small.affordable_learners())


@pytest.mark.parametrize("make", [drifting_rankings, switching_rankings])
def test_a_moving_target_is_found(make):
    assert drift(make(8, 120, noise=0.4, seed=0)).drifted


def test_a_steady_target_seldom_passes_for_drift():
    p_values = [drift(noisy_rankings(6, 40, noise=0.5, seed=seed)).p_value for seed in range(100)]
    assert np.mean(np.array(p_values) <= 0.05) <= 0.1
    assert 0.4 < np.mean(p_values) < 0.6


def test_drift_reports_each_period_and_the_widest_mover():
    found = drift(Rankings.from_positions([[1, 2, 3]] * 4 + [[3, 1, 2]] * 4, items="ABC"))
    assert found.to_frame().values.tolist() == [["A", 1, 3], ["B", 2, 1], ["C", 3, 2]]
    assert found.movers[0] == 0


def test_identical_trials_do_not_drift_and_a_few_cannot_be_judged():
    assert drift(Rankings.from_positions([[1, 2]] * 50)).p_value == 1
    assert drift(Rankings.from_positions([[1, 2]] * 7)) is None
