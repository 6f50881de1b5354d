import numpy as np
import pytest

from permlearn_core import examples
from permlearn_core.permutations import (
    SOURCES,
    PermELearn,
    Tracking,
    noisy_rankings,
    play,
    switching_rankings,
)


@pytest.mark.parametrize(
    ("rankings", "most"),
    [
        (examples.airline_punctuality, -30),
        (lambda: switching_rankings(10, 600, 0.3, 1), -750),
        (lambda: noisy_rankings(10, 600, 0.3, 1), 12),
    ],
)
def test_it_follows_a_moving_target_and_loses_little_on_a_steady_one(rankings, most):
    losses = rankings().losses("distance")
    assert play(Tracking(losses.n), losses).final_regret <= most


@pytest.mark.parametrize("name", ["leader_trap", "spoiler", "coin_flips"])
def test_against_the_worst_its_certificate_holds_and_grows_slowly(name):
    run = play(Tracking(4), SOURCES[name].make(4, 400))
    assert (run.regret <= run.bound + 1e-9).all()
    assert run.bound[-1] < 2.5 * run.bound[99]


def test_it_comes_to_trust_permelearn_where_the_leaders_are_trapped():
    trap, learner = SOURCES["leader_trap"].make(4, 200), Tracking(4)
    steady = PermELearn(4)
    for loss in trap:
        learner.update(loss)
        steady.update(loss)
    np.testing.assert_allclose(learner.predict(), steady.predict(), atol=1e-3)
