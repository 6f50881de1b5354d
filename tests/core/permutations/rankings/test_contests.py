import numpy as np
import pytest

from benchmarks.planted import planted
from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS, Losses, Rankings, contest, noisy_rankings, play


def test_the_standings_are_total_losses():
    rankings = Rankings.from_positions([[1, 2, 3]] * 3 + [[3, 1, 2]] * 2, items="ABC")
    np.testing.assert_allclose(
        contest(rankings, "mismatch", ["uniform"]).to_frame(), [[6, 0], [10, 4], [10, 4]]
    )


def test_an_outcome_is_that_of_the_game():
    played = contest(noisy_rankings(4, 20, noise=0.5))
    run = play(LEARNERS["tracking"].make(played.losses), played.losses)
    assert played.to_frame().loc["Tracking", "regret"] == pytest.approx(run.final_regret)
    np.testing.assert_array_equal(played.bet("tracking").sort_index(), run.weights(20))


def test_loss_matrices_have_a_contest_too():
    played = contest(Losses.from_array([[[0.1, 0.2], [0.2, 0.1]]] * 2 + [[[1, 0], [0, 1]]], items="AB"))
    assert played.bet("leader").index.tolist() == ["B", "A"]


def test_large_rankings_are_cut_down_and_it_says_so(rng):
    rankings = planted(rng, rng.normal(size=50), 1_000, field=5)
    cut, whole = (contest(rankings, learners=["uniform"], whole=whole) for whole in (False, True))
    assert (cut.losses.n, whole.losses.n, whole.left_out) == (40, 50, "")
    assert f"the latest {len(cut.losses)} of the 1,000 trials, and the 40 of the 50 items" in cut.summary


def test_a_sorted_tally_gives_the_trackers_nothing_to_follow():
    tally = Rankings.from_positions([[1, 2, 3]] * 100 + [[3, 2, 1]] * 100, timed=False)
    assert contest(tally, learners=["tracking"]).to_frame().loc["Tracking", "regret"] > -10


@pytest.mark.parametrize("name", ["consensus", "find_camps", "find_changes", "forecast", "contest"])
def test_every_finding_reports_progress_and_stops_when_told(name):
    def stop(done, total):
        raise KeyboardInterrupt(done <= total)

    with pytest.raises(KeyboardInterrupt, match="True"):
        getattr(permutations, name)(noisy_rankings(4, 30), progress=stop)


@pytest.mark.parametrize("name", ["consensus", "find_camps", "find_changes", "forecast", "contest"])
@pytest.mark.parametrize(
    "positions", [[[1]], [[1, 1, 1]] * 20, [[np.nan] * 3] * 20, [[1, np.nan, np.nan], [np.nan, 2, 1]] * 10]
)
def test_every_finding_copes_with_data_that_holds_nothing(name, positions):
    found = getattr(permutations, name)(Rankings.from_positions(positions, absent="away"))
    assert found.summary.endswith(".")
    assert len(repr(found)) < 100
    assert found.to_frame().ndim == 2
