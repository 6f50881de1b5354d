import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import NOISES, planted, shuffled_strengths
from permlearn_core.permutations import Rankings, find_changes
from tests.core.permutations.rankings.cases import rewritten


@pytest.mark.parametrize(
    ("trials", "cuts", "periods", "settings"),
    [
        (150, (40, 110), [0, 1, 2], {"noise": "mallows"}),
        (300, (140, 170), [0, 1, 0], {}),
        (300, (100, 200), [0, 1, 2], {"field": 6, "noise": "thurstone"}),
        (5_000, (1_234, 3_777), [0, 1, 2], {"listed": 4}),
    ],
)
def test_planted_changes_are_found_within_four_trials(rng, trials, cuts, periods, settings):
    period, hits = np.take(periods, np.searchsorted(cuts, np.arange(trials), "right")), 0
    for _ in range(5):
        found = find_changes(
            planted(rng, shuffled_strengths(rng, 3, 10, 3)[period], trials, **settings)
        ).trials
        hits += len(found) == 2 and abs(found - cuts).max() <= 4
    assert hits >= 4


@pytest.mark.parametrize("noise", NOISES)
def test_steady_streams_seldom_change(rng, noise):
    kinds = [(3, 400, {}), (40, 10, {}), (8, 100, {"listed": 2}), (20, 100, {"field": 4})]
    kinds.append((6, 80, {"weights": rng.lognormal(size=80)}))
    streams = [planted(rng, rng.normal(size=n), trials, noise, **more) for n, trials, more in kinds * 12]
    assert sum(len(find_changes(rankings)) > 0 for rankings in streams) <= 4


@pytest.mark.parametrize("spread", [1, 100])
def test_stronger_rivals_turning_up_is_no_change(rng, spread):
    changed = 0
    for _ in range(10):
        frame = planted(rng, spread * np.linspace(-2, 2, 12), 300, "thurstone").to_frame()
        retired = abs(np.linspace(0, 1, 300)[:, None] - np.linspace(0, 1, 12)) > 0.3
        changed += len(find_changes(Rankings.from_positions(frame.mask(retired), absent="away"))) > 0
    assert changed <= 1


def test_growing_noise_round_one_order_is_no_change(rng):
    strengths = np.outer(np.repeat([4, 1], 300), np.linspace(-2, 2, 5))
    assert not len(find_changes(planted(rng, strengths, 600)))


def test_a_change_is_told_by_its_date_and_its_movers(rng):
    days = pd.date_range("2024-03-01", periods=30)
    frame = pd.DataFrame([[1, 2, 3, 4]] * 18 + [[2, 3, 4, 1]] * 12, days, list("ABCD"))
    changes = find_changes(Rankings.from_positions(frame))
    assert changes.summary.startswith(
        "The order changed once, at 2024-03-19 (p ≤ 0.0025): D rose from 4th to 1st"
    )
    assert changes.to_frame().loc["2024-03-19", ["trial", "rose"]].tolist() == [19, "D (4 → 1)"]
    assert changes.places().loc["D"].to_dict() == {
        "from 2024-03-01": 4,
        "from 2024-03-19": 1,
    }
    assert find_changes(rewritten(changes.rankings, rng)).to_frame().equals(changes.to_frame())


def test_a_tally_and_a_short_series_have_no_changes():
    tally = find_changes(Rankings.from_positions([[1, 2, 3]] * 50 + [[3, 2, 1]] * 30, timed=False))
    assert (tally.trials.tolist(), "no time order" in tally.summary) == ([], True)
    assert "at least 8 trials" in find_changes(Rankings.from_positions([[1, 2]] * 7)).summary
