from itertools import permutations

import numpy as np
import pytest

from benchmarks.planted import log_likelihoods, planted
from permlearn_core.errors import InputError
from permlearn_core.permutations import Rankings, forecast, switching_rankings
from tests.core.permutations import truth
from tests.core.permutations.rankings.cases import ragged, rewritten


@pytest.mark.parametrize("cut", [1, 37, 1_101])
def test_no_forecast_knows_its_own_trial_or_a_later_one(rng, cut):
    frame = planted(rng, rng.normal(size=8), cut + 30, field=5).to_frame()
    altered = frame.iloc[: cut + 1].copy()
    altered.iloc[cut] *= -1
    first, second = (forecast(Rankings.from_positions(each, absent="away")) for each in (frame, altered))
    np.testing.assert_allclose(first.expected_places[: cut + 1], second.expected_places, atol=1e-9)
    assert not np.allclose(first.expected_places[cut], first.expected_places[cut + 1], equal_nan=True)


@pytest.mark.parametrize("absent", ["last", "away"])
def test_the_score_is_a_count_of_pairs(rng, absent):
    rankings = ragged(rng, absent, trials=700, n=5)
    ahead, places = forecast(rankings), rankings.to_frame()
    field = rankings.field_sizes[:, None]
    np.testing.assert_allclose(np.nansum(ahead.expected_places, axis=1), (field * (field + 1) / 2).ravel())
    latest = ((places - (field + 1) / 2) / np.maximum(field - 1, 1)).ffill().shift().fillna(0).to_numpy()
    beat = places.to_numpy()[:, :, None] < places.to_numpy()[:, None, :]
    for called, error in ((ahead.expected_places.round(9), ahead.error), (latest, ahead.stale_error)):
        assert (1 + np.sign(called[:, :, None] - called[:, None, :])[beat]).mean() / 2 == pytest.approx(error)


def test_the_chances_approach_the_true_ones(rng):
    strengths = np.array([1.5, 0.7, 0.0, -0.4, -1.0, -1.2])
    ahead = forecast(planted(rng, strengths, 3_000, timed=False))
    names, every = ["item 0004", "item 0000", "item 0002"], np.array([*permutations(range(3))])
    odds = np.exp(log_likelihoods(Rankings.from_positions(every), strengths[[4, 0, 2]]))
    chances = ahead.next(names)
    assert chances.index.tolist() == names
    truth.assert_doubly_stochastic(chances.to_numpy())
    np.testing.assert_allclose(chances, truth.blend(odds, every), atol=0.03)
    likeliest = ahead.likeliest(names, count=1).iloc[0].tolist()
    assert likeliest == ["item 0000", "item 0002", "item 0004", pytest.approx(odds.max(), abs=0.03)]


def test_forecasts_follow_a_moving_order_and_are_calibrated():
    ahead = forecast(switching_rankings(8, 500, noise=0.5, seed=3))
    table = ahead.calibration()
    assert ahead.error < ahead.stale_error - 0.04
    assert np.average(abs(table["forecast"] - table["came true"]), weights=table["pairs"]) < 0.03


@pytest.mark.parametrize(("n", "timed"), [(9, True), (300, True), (300, False)])
def test_a_constant_winner_is_expected_to_win_and_a_constant_loser_to_lose(rng, n, timed):
    ahead = forecast(planted(rng, np.array([50, -50, *rng.normal(size=n - 2)]), 50, timed=timed))
    chances = ahead.next()
    assert min(chances.loc["item 0000", 1], chances.loc["item 0001", n]) > 0.9
    assert ahead.summary.startswith("item 0000 is likeliest to win")


def test_a_favourite_among_hundreds_gets_about_its_true_chance(rng):
    strengths = np.append(6, rng.normal(size=199))
    true = np.exp(strengths[0]) / np.exp(strengths).sum()
    assert forecast(planted(rng, strengths, 150)).next().loc["item 0000", 1] == pytest.approx(true, abs=0.15)


@pytest.mark.parametrize(("lapses", "least", "most"), [(1, 0.6, 1), (15, 0, 0.3)])
def test_a_champion_survives_one_bad_result_but_not_many(rng, lapses, least, most):
    places = planted(rng, np.append(50, np.zeros(8)), 60 + lapses).to_frame()
    places.iloc[60:, 0] = 5.5
    assert least < forecast(Rankings.from_positions(places)).next().loc["item 0000", 1] <= most


def test_the_calibration_counts_every_pair_of_a_wide_field_by_its_weight(rng):
    rankings = planted(rng, rng.normal(size=250), 6, weights=[1, 2, 3, 1, 2, 3])
    ahead, places = forecast(rankings), rankings.to_frame().to_numpy()
    table, called = ahead.calibration(), ahead.expected_places.round(9)
    signs = np.sign(called[:, :, None] - called[:, None, :]) * np.sign(
        places[:, :, None] - places[:, None, :]
    )
    right = np.average((1 + signs.sum(axis=(1, 2)) / (250 * 249)) / 2, weights=rankings.weights)
    assert table["pairs"].sum() == pytest.approx(rankings.weights.sum() * 250 * 249 / 2)
    assert np.average(table["came true"], weights=table["pairs"]) == pytest.approx(right)
    assert ahead.error == pytest.approx(1 - right)
    assert table["forecast"].is_monotonic_increasing


def test_chance_alone_seldom_has_a_favourite(rng):
    assert sum(forecast(planted(rng, np.zeros(5), 40)).has_skill for _ in range(40)) <= 3
    assert "at least 5 trials" in forecast(Rankings.from_positions([[1, 2]] * 4)).summary


def test_a_tallys_forecast_does_not_depend_on_its_rows_or_columns(rng):
    rankings = planted(rng, rng.normal(size=5), 80, listed=3, timed=False)
    first, second = forecast(rankings).next(), forecast(rewritten(rankings, rng, rows=True)).next()
    np.testing.assert_allclose(first, second.loc[first.index], atol=1e-4)


def test_weights_count_in_a_forecast():
    voters = Rankings.from_positions([[1, 2], [2, 1]] * 200, "AB", timed=False, weights=[1, 4] * 200)
    assert forecast(voters).next().loc["B", 1] == pytest.approx(0.8, abs=0.05)


@pytest.mark.parametrize(
    ("items", "message"), [(["A", "Z"], "named 'Z'"), ([], "at least one"), ("AA", "twice")]
)
def test_bad_entrants_are_refused(items, message):
    with pytest.raises(InputError, match=message):
        forecast(Rankings.from_positions([[1, 2]], "AB")).next(items)
