import numpy as np

from permlearn_core import permutations


def coin_flips(seed):
    return permutations.SOURCES["coin_flips"].make(4, 30, seed=seed)


def test_every_view_shows_the_engines_numbers(visitor):
    visitor.open("/regret?data=coin_flips&n=4&trials=30&learners=permelearn,leader")
    for name, standing in permutations.race(["permelearn", "leader"], coin_flips, seeds=3).items():
        drawn = visitor.plotted("race", permutations.LEARNERS[name].label, "y")
        np.testing.assert_allclose(drawn, standing.mean_regret)
        assert f"{standing.mean_regret[-1]:.2f}" in visitor.text()

    visitor.click("The learning rate", role="radio")
    curve = permutations.regret_against_eta(coin_flips(0))
    np.testing.assert_allclose(visitor.plotted("rates", "PermELearn", "y"), curve.regret)
    np.testing.assert_allclose(visitor.plotted("rates", "Tuned", "x"), curve.tuned_eta)

    visitor.click("The proof", role="radio")
    visitor.scrub("Trial", 12)
    run = permutations.play(permutations.PermELearn(4, eta=curve.tuned_eta), coin_flips(0))
    progress = permutations.entropy_progress(run)
    parts = (progress.lower_bound, progress.multiplication, progress.balancing, progress.total)
    np.testing.assert_allclose(visitor.plotted("trial", 0, "x"), [part[11] for part in parts], atol=1e-6)
    assert visitor.readouts()["= D(U, W) after"] == f"{progress.divergence[12]:.4f}"

    visitor.click("Not Hedge", role="radio")
    assert "0.5858 under PermELearn and 0.6667 under Hedge" in visitor.text()
    assert "products through this cell 0.5 ÷ all products 0.75 = 0.6667" in visitor.hover("hedge", 1, 1)
