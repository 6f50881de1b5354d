"""The experiments that repeat one comparison, and stopping any experiment from within."""

from collections import Counter

import numpy as np
import pytest

from permlearn_core import InputError, pulse, spectral
from permlearn_core.spectral import BasisRecipe, Hankel, Sample, experiments
from permlearn_core.spectral.experiments import TEACHING_MODELS, Comparison, Setup
from permlearn_core.spectral.experiments.sweeps import contest
from permlearn_core.spectral.hankel.bases import sampled_basis

SMALL = Setup(states=3, symbols=2, size=2_000, basis=BasisRecipe("symbols"))
THREE = TEACHING_MODELS["three"].automaton()
# The symbol after a repeats the one before it, which a bigram cannot see.
ECHOES = Sample.from_sequences(["bab" * (1 + n % 3) if n % 2 else "cac" * (1 + n % 3) for n in range(200)])


def test_a_growing_sample_counts_its_beginnings_and_ends_at_the_whole_comparison():
    comparison = SMALL.comparison()
    first, *_, last = experiments.growing_sample(comparison)
    seen = Counter(comparison.training[place] for place in range(first.size))
    assert first.hankel.counts[0].tolist() == [seen[suffix] for suffix in first.hankel.basis.suffixes]
    assert last.convex.score.error == experiments.in_hindsight(comparison.convex_points()).score.error
    assert last.svd.score.error < first.svd.score.error / 2


def test_as_tau_vanishes_b_tends_to_the_pseudoinverse_solution():
    comparison = Setup(size=2_000).comparison()
    H, H_sigma = comparison.hankel.H, comparison.hankel.H_sigma.toarray()
    limit, steps = np.linalg.pinv(H) @ H_sigma, list(experiments.vanishing_tau(comparison))
    assert comparison.relaxation.limit_norm == pytest.approx(np.linalg.norm(limit, "nuc"))
    middle = spectral.solve_convex(H, H_sigma, steps[8].tau, tolerance=1e-9).operators
    assert steps[8].distance == pytest.approx(
        np.linalg.norm(middle - limit) / np.linalg.norm(limit), abs=1e-3
    )
    assert (steps[0].distance, steps[-1].distance < 1e-3) == (1, True)


def test_a_sampled_basis_takes_substrings_by_frequency():
    sample = Sample.from_sequences(["a"] * 9 + ["b"])
    firsts = [sampled_basis(sample, 2, np.random.default_rng(seed)).prefixes[1] for seed in range(300)]
    assert firsts.count(("a",)) / 300 == pytest.approx(0.9, abs=0.05)


def test_models_with_states_see_what_a_bigram_misses():
    comparison = Comparison.on_data(ECHOES, basis_size=20)
    bigram = experiments.ngram_error(comparison, 2)
    assert experiments.ngram_error(comparison, 1) > bigram
    assert list(experiments.larger_bases(comparison))[-1][1].score.next_symbol_error < bigram
    hmms = experiments.growing_hmms(comparison)
    one = next(hmms)
    assert one.next_symbol_error == pytest.approx(experiments.ngram_error(comparison, 1), abs=0.06)
    assert one.nuclear_norm < 1
    with pytest.raises(InputError, match="on_data"):
        experiments.larger_bases(SMALL.comparison())


def test_every_entrant_is_tuned_by_fit():
    comparison = Comparison.on_data(ECHOES)
    tuned = spectral.fit(comparison.training, "svd")
    entry = experiments.enter(comparison, "svd")
    assert (entry.settings, entry.error) == (
        tuned.settings,
        tuned.model.evaluate(comparison.judge.test).perplexity,
    )


def test_a_path_reads_as_a_table_even_after_some_steps():
    comparison = SMALL.comparison()
    path = comparison.convex_points()
    next(path)
    assert path.to_frame()["tau"].tolist() == comparison.taus.tolist()
    solutions = comparison.relaxation.path(comparison.taus).to_frame()
    np.testing.assert_allclose(solutions["nuclear norm"], path.to_frame()["nuclear norm"])
    assert (
        comparison.hankel.to_frame().loc["a", "b"]
        == Hankel.from_sample(comparison.training, spectral.full_basis("ab")).H[1, 2]
    )


@pytest.mark.parametrize(
    "start",
    [
        lambda stop: SMALL.comparison(stop),
        lambda stop: Comparison.on_data(ECHOES, progress=stop),
        lambda stop: contest(SMALL, progress=stop),
        lambda stop: next(SMALL.comparison().convex_points(stop)),
        lambda stop: next(SMALL.comparison().descent_points(stop)),
        lambda stop: next(experiments.random_cuts(THREE, progress=stop)),
        lambda stop: next(experiments.tradeoff(THREE, progress=stop)),
        lambda stop: next(experiments.growing_sample(SMALL.comparison(), stop)),
    ],
)
def test_an_experiment_can_be_stopped_before_its_first_result(start, monkeypatch):
    def stop(done, total):
        raise KeyboardInterrupt(done)

    monkeypatch.setattr(pulse, "_INTERVAL", 0)
    with pytest.raises(KeyboardInterrupt, match="0"):
        start(stop)


def test_the_sweeps_give_the_same_on_a_dask_cluster(dask_executor):
    comparison, on_data = SMALL.comparison(), Comparison.on_data(ECHOES, basis_size=20)
    sweeps = [
        lambda **how: experiments.contests(experiments.many_targets(SMALL, 2), **how),
        lambda **how: list(experiments.random_cuts(THREE, tries=3, **how)),
        lambda **how: list(experiments.tradeoff(THREE, draws=1, **how)),
        lambda **how: [step.convex.row() for step in experiments.growing_sample(comparison, **how)],
        lambda **how: [point.row() for _, point in experiments.larger_bases(on_data, **how)],
        lambda **how: list(experiments.growing_hmms(on_data, **how)),
    ]
    for sweep in sweeps:
        assert sweep(executor=dask_executor) == sweep()
