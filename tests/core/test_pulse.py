"""Work can be stopped from inside a step. No test here depends on how long anything takes."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from permlearn_core import permutations, pulse
from permlearn_core.permutations import SOURCES, CoinFlips, PermELearn


class Stopped(Exception):
    pass


def stop_before_any_step_ends(done, total):
    if done == 0:
        raise Stopped


@pytest.fixture(autouse=True)
def _every_pulse_is_due(monkeypatch):
    monkeypatch.setattr(pulse, "_INTERVAL", 0.0)


UNEVEN = np.random.default_rng(0).random((5, 5))
WORK = {
    "play": lambda report: permutations.play(PermELearn(5, 1), [UNEVEN], progress=report),
    "balance": lambda report: permutations.balance(UNEVEN, progress=report),
    "decompose": lambda report: permutations.decompose([[0.5, 0.49], [0.5, 0.52]], progress=report),
    "stream": lambda report: SOURCES["noisy"].make(5, 10, progress=report),
    "race": lambda report: permutations.race(["permelearn"], lambda seed: CoinFlips(3, 1), within=report),
    "rates": lambda report: permutations.regret_against_eta(CoinFlips(3, 1), within=report),
}


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_work_stops_inside_its_first_step_and_leaves_no_meter_open(work):
    with pytest.raises(Stopped):
        work(stop_before_any_step_ends)
    work(None)


def test_a_race_counts_its_trials_and_still_hands_over_each_heat():
    shares, heats = [], []
    permutations.race(
        ["leader", "permelearn"],
        lambda seed: permutations.Spoiler(3, 5),
        seeds=1,
        progress=lambda done, total, heat: heats.append(heat.name),
        within=lambda done, total: shares.append(done / total),
    )
    assert heats == ["leader", "permelearn"]
    assert shares == sorted(shares)
    assert set(shares) == {step / 20 for step in range(21)}


def test_waiting_for_another_thread_can_be_stopped():
    release = threading.Event()
    with ThreadPoolExecutor(1) as pool:
        for wait in (
            lambda: pulse.in_background(release.wait),
            lambda: pulse.awaited(pool.submit(release.wait)),
        ):
            with pytest.raises(Stopped), pulse.Meter(stop_before_any_step_ends):
                wait()
        release.set()


def test_a_run_stops_between_the_parts_of_a_learner_that_it_is_copying():
    copies = []

    class Part:
        def __deepcopy__(self, memo):
            copies.append(Part())
            return copies[-1]

    def stop_once_a_checkpoint_is_begun(done, total):
        if len(copies) > 5:
            raise Stopped

    learner = PermELearn(5)
    learner.parts = [Part() for _ in range(5)]
    with pytest.raises(Stopped):
        permutations.play(learner, [UNEVEN], progress=stop_once_a_checkpoint_is_begun)
    assert len(copies) == 6
