from functools import partial

import numpy as np
import pytest
from scipy.special import kl_div

from permlearn_core import InputError
from permlearn_core.permutations import (
    LEARNERS,
    SOURCES,
    CoinFlips,
    Heat,
    Hedge,
    Losses,
    PermELearn,
    compare_bounds,
    entropy_progress,
    paper_eta,
    permutation_products,
    play,
    polytope_path,
    race,
    regret_against_eta,
    tuned_eta,
)
from permlearn_core.permutations.game.polytope import polytope_point
from permlearn_core.permutations.learners.hedge import hedge_eta
from tests.core.permutations import truth

flips = partial(CoinFlips, 4, 30)


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("eta", [0.2, 5, 1_000])
def test_each_trial_makes_the_progress_the_lemma_promises(rng, name, eta):
    run = play(PermELearn(5, eta), SOURCES[name].make(5, 30))
    for comparator in (None, rng.permutation(5)):
        progress = entropy_progress(run, comparator)
        assert (progress.multiplication >= progress.lower_bound - 1e-7).all()
        assert (progress.balancing >= -1e-7 * max(eta, 1)).all()
        assert progress.divergence[0] == pytest.approx(5 * np.log(5))
        np.testing.assert_allclose(-np.diff(progress.divergence), progress.total, atol=1e-7)


def test_progress_is_measured_in_relative_entropy(rng):
    run = play(PermELearn(4, 0.7), rng.random((10, 4, 4)))
    progress, target = entropy_progress(run), np.eye(4)[run.best_permutation]
    for trial in run.trials():
        stages = (trial.before, trial.before * np.exp(-0.7 * trial.loss), trial.after)
        falls = -np.diff([kl_div(target, weights).sum() for weights in stages])
        np.testing.assert_allclose(falls, [progress.multiplication[trial.t], progress.balancing[trial.t]])


@pytest.mark.parametrize("name", ["self_tuning", "fixed_share", "hedge"])
def test_the_proof_needs_a_fixed_rate(name):
    with pytest.raises(InputError, match="fixed rate"):
        entropy_progress(play(LEARNERS[name].make(flips(0)), flips(0)))


def test_a_race_is_the_same_as_playing_each_run():
    heats = []
    standings = race(["permelearn", "perturbed_leader"], flips, [4, 7], lambda *report: heats.append(report))
    assert [(done, total, heat.seed) for done, total, heat in heats] == [
        (1, 4, 4),
        (2, 4, 4),
        (3, 4, 7),
        (4, 4, 7),
    ]
    for name, standing in standings.items():
        runs = [play(LEARNERS[name].make(flips(seed)), flips(seed)) for seed in (4, 7)]
        np.testing.assert_array_equal(standing.regret, [run.regret for run in runs])
        least, most = standing.regret_range
        np.testing.assert_allclose(standing.mean_regret, (least + most) / 2)
        assert standing.estimated == (name == "perturbed_leader") == (standing.mean_bound is None)


@pytest.mark.parametrize("name", ["coin_flips", "spoiler"])
def test_a_heat_reports_playing_and_then_finding_the_regret(name):
    source, calls = SOURCES[name].make(3, 4), []
    heat = Heat.play("fixed", PermELearn(3, 1), source, 0, lambda *call: calls.append(call))
    assert calls == [(done, 8) for done in range(1, 9)]
    np.testing.assert_array_equal(heat.regret, play(PermELearn(3, 1), SOURCES[name].make(3, 4)).regret)


@pytest.mark.parametrize("analyse", [entropy_progress, polytope_path])
def test_an_analysis_reports_each_trial(analyse):
    calls = []
    analyse(play(PermELearn(3, 1), CoinFlips(3, 2)), progress=lambda *call: calls.append(call))
    assert calls == [(1, 2), (2, 2)]


def test_the_sweeps_give_the_same_on_a_dask_cluster(dask_executor):
    learners = {"eager": partial(LEARNERS["permelearn"].make, eta=2), "bandit": LEARNERS["bandit"].make}
    counts = []
    apart = race(learners, flips, 2, executor=dask_executor, within=lambda *count: counts.append(count))
    assert counts[-1] == (4, 4)
    for name, standing in race(learners, flips, 2).items():
        np.testing.assert_allclose(apart[name].regret, standing.regret)
    curves = [regret_against_eta(flips(0), [0.1, 2], executor=executor) for executor in (dask_executor, None)]
    np.testing.assert_allclose(curves[0].regret, curves[1].regret)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((["best"], flips), "learner must be one of"),
        (([], flips), "at least one learner"),
        ((["leader"], lambda seed: CoinFlips(3, 5 + seed)), "same number of trials"),
    ],
)
def test_bad_races_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        race(*arguments)


def test_regret_against_eta():
    source = flips(0)
    curve, run = regret_against_eta(source, [0, 2]), play(PermELearn(4, 2), source)
    assert np.isnan(curve.bound[0])
    assert (curve.regret[1], curve.bound[1]) == pytest.approx((run.regret[-1], run.bound[-1]))
    around = regret_against_eta(source)
    assert around.etas[6] == around.tuned_eta == paper_eta(source)
    assert around.regret[6] == around.tuned_regret
    assert around.bound.argmin() == 6


def test_the_path_stays_in_a_regular_hexagon_and_ends_at_the_best_corner(rng):
    run = play(PermELearn(3, 1), SOURCES["noisy"].make(3, 60))
    picture = polytope_path(run)
    np.testing.assert_allclose(np.linalg.norm(picture.corners, axis=1), 1)
    np.testing.assert_allclose(
        np.linalg.norm(picture.corners - np.roll(picture.corners, 1, axis=0), axis=1), 1
    )
    best = picture.permutations.tolist().index(run.best_permutation.tolist())
    np.testing.assert_allclose(picture.path[[0, 60]], [[0, 0], picture.corners[best]], atol=1e-6)
    weights = rng.dirichlet(np.ones(6))
    np.testing.assert_allclose(
        polytope_point(truth.blend(weights, picture.permutations)), weights @ picture.corners
    )
    with pytest.raises(InputError, match="n = 3 only"):
        polytope_point(np.eye(4))


def test_the_bounds_side_by_side_are_the_learners_own():
    found = compare_bounds([3, 7], best_loss=[50, 1e6]).to_frame()
    for n, loss in ((3, 50), (7, 1e6)):
        tuned = {"permelearn": PermELearn(n, tuned_eta(n, loss)), "hedge": Hedge(n, hedge_eta(n, loss))}
        for name, learner in tuned.items():
            assert 0.7 * found.loc[n, name] < learner.bound(np.array([loss]))[0] <= found.loc[n, name]
        eps = np.geomspace(1e-3, 1, 10_000)
        least = (eps * loss + 8 * n**3 * (1 + np.log(n)) / eps).min()
        assert found.loc[n, "perturbed_leader"] == pytest.approx(least)


def test_results_show_themselves_and_come_out_as_frames():
    losses = Losses.from_array([np.eye(2), np.eye(2)], "AB", ["Mon", "Tue"], places="XY")
    run = play(PermELearn(2, 1), losses)
    assert run.to_frame().loc["Tue"].tolist() == [run.expected_loss[1], run.regret[1], run.bound[1], 1]
    assert run.to_frame(2).loc["A", "Y"] == run.weights(2)[0, 1]
    standing, curve = race(["leader"], lambda seed: losses, 2)["leader"], regret_against_eta(losses, [1])
    assert standing.to_frame().loc[2].to_dict() == {"regret": 1, "least": 1, "most": 1}
    assert curve.to_frame().loc[1, "regret"] == pytest.approx(run.final_regret)
    assert repr(standing) == "<Standing: 2 seeds, 2 trials, mean regret 1>"
    proof, products = entropy_progress(run), permutation_products(run.to_frame(2))
    assert proof.to_frame().loc[2, "divergence"] == proof.divergence[-1]
    assert products.to_frame().loc[0].tolist() == [products.chances[0], "Y", "X"]
    results = (run, curve, run.trial(0), run.trial(0).update, proof, products)
    assert all(len(repr(result)) < 80 for result in results)
