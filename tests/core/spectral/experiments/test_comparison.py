from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest

from permlearn_core import InputError, examples, spectral
from permlearn_core.spectral import experiments
from permlearn_core.spectral.experiments import Comparison, Setup
from permlearn_core.spectral.experiments.judges import TruthJudge
from permlearn_core.spectral.experiments.sweeps import contest


def test_the_truth_judge_shows_the_likeliest_strings_and_scores_validation_by_its_formula():
    rng = np.random.default_rng(0)
    target, other = (spectral.random_automaton(3, 4, rng) for _ in range(2))
    validation = target.sample(300, rng)
    judge = TruthJudge(target, validation)
    score = judge.score(other)
    np.testing.assert_allclose(judge.truth, target.values(judge.strings))
    np.testing.assert_allclose(score.learned, other.values(judge.strings))
    assert judge.truth[-1] == np.sort(judge.l1.truth)[-len(judge.truth)]
    logs = [np.log(other.value(string)) for string in validation if len(string) <= judge.l1.length]
    assert score.validation == pytest.approx(
        other.values_up_to(judge.l1.length).sum() - sum(logs) / 300, rel=1e-5
    )


def test_a_contest_reports_the_least_errors_and_validation_comes_near_them():
    setup = Setup(seed=3)
    result, comparison = contest(setup), setup.comparison()
    error = spectral.L1Error(setup.target())
    assert result.hindsight["svd"] == pytest.approx(
        min(error(spectral.learn_svd(comparison.hankel, rank)) for rank in range(1, 14))
    )
    for method in ("svd", "convex"):
        assert result.hindsight[method] <= result.validation[method] < 1.3 * result.hindsight[method]
    exact = spectral.Hankel.from_automaton(setup.target(), comparison.hankel.basis).H
    assert result.least_singular_value == pytest.approx(np.linalg.svd(exact)[1][setup.states - 1])


@pytest.mark.parametrize("size", [100, 100_000])
def test_the_best_tau_lies_inside_the_grid(size):
    for seed in range(3):
        path = list(Setup(size=size, seed=seed).comparison().convex_points())
        assert 0 < path.index(experiments.in_hindsight(path)) < len(path) - 1
        assert all(point.convergence.converged for point in path)


def test_a_sweep_gives_the_same_with_an_executor_and_averages_its_draws():
    setups = experiments.many_targets(
        Setup(size=500, basis=spectral.BasisRecipe("symbols")), 2, vary_shape=True
    )
    with ThreadPoolExecutor(2) as executor:
        together = experiments.contests(setups, draws=2, executor=executor)
    for setup, result in zip(setups, together, strict=True):
        apart = [contest(replace(setup, draw=draw)).hindsight["convex"] for draw in range(2)]
        assert result.hindsight["convex"] == pytest.approx(np.mean(apart))


def test_on_phonemes_both_methods_beat_single_symbol_frequencies():
    comparison = Comparison.on_data(examples.phonemes(), basis_size=40, most_sequences=5000)
    counts = np.append(np.bincount(comparison.training.codes), len(comparison.training))
    shares = counts[counts > 0] / counts.sum()
    for points in (comparison.svd_points(), comparison.convex_points()):
        assert experiments.on_validation(points).score.error < 0.75 * np.exp(-shares @ np.log(shares))


def test_copies_for_a_survey_weight_stay_on_one_side():
    sample = spectral.Sample.from_sequences(map(str, range(100))).described(weights=np.full(100, 2.5))
    comparison = Comparison.on_data(sample)
    assert len(comparison.training) == 70 * 2.5
    assert not set(comparison.training) & set(comparison.judge.test)


def test_too_few_sequences_to_hold_out_are_refused():
    with pytest.raises(InputError, match="at least 10 sequences"):
        Comparison.on_data(spectral.Sample.from_sequences(["ab"] * 9))
