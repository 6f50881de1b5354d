import numpy as np
import pandas as pd
import pytest

from permlearn_core.errors import InputError
from permlearn_core.permutations import Rankings, motif

NAN = np.nan


def test_an_absent_item_is_last_or_away():
    positions = [[7, NAN, 3, NAN], [1, 1, 2, 3]]
    last, away = (Rankings.from_positions(positions, absent=absent) for absent in ("last", "away"))
    np.testing.assert_array_equal(last.to_frame(), [[2, 3.5, 1, 3.5], [1.5, 1.5, 3, 4]])
    np.testing.assert_array_equal(away.to_frame(), [[2, NAN, 1, NAN], [1.5, 1.5, 3, 4]])
    assert last.took_part.all()
    assert away.took_part.tolist() == [[True, False, True, False], [True] * 4]


def test_an_item_that_took_no_part_costs_nothing_and_the_rest_fill_the_positions(rng):
    positions = rng.integers(1, 5, (40, 6)).astype(float)
    positions[rng.random(positions.shape) < 0.4] = NAN
    positions[0] = NAN
    matrix = rng.random((6, 6))
    losses = Rankings.from_positions(positions, absent="away").losses(matrix)
    for row, loss in zip(positions, losses, strict=True):
        present = ~np.isnan(row)
        assert not loss[~present].any()
        # With each position cut into as many slices as there are entrants, each entrant holds six slices.
        slices = matrix.repeat(present.sum(), axis=0)
        for item in np.flatnonzero(present):
            held = slices[6 * (row < row[item]).sum() : 6 * (row <= row[item]).sum()]
            np.testing.assert_allclose(loss[item], held.mean(axis=0))
    np.testing.assert_allclose(losses.total(), sum(losses))


def test_with_everyone_present_away_changes_nothing():
    losses = Rankings.from_positions([[3, 1, 2]], absent="away").losses("distance")
    np.testing.assert_array_equal(losses[0], motif("distance", 3)[[2, 0, 1]])


@pytest.mark.parametrize("dtype", ["float64", "Int64", "object"])
def test_a_pivoted_frame_with_a_gap_keeps_its_names_and_dates(dtype):
    days = pd.to_datetime(["2024-05-01", "2024-05-01", "2024-05-08"])
    results = pd.DataFrame({"day": days, "runner": ["Ann", "Bo", "Bo"], "place": [2, 1, 1]})
    frame = results.pivot(index="day", columns="runner", values="place").astype(dtype)
    rankings = Rankings.from_positions(frame, absent="away")
    assert (rankings.items, rankings.labels) == (("Ann", "Bo"), ("2024-05-01", "2024-05-08"))
    np.testing.assert_array_equal(rankings.to_frame(), [[2, 1], [NAN, 1]])


def test_an_index_of_two_levels_labels_the_trials_and_row_numbers_do_not():
    frame = pd.DataFrame({"Ann": [1, 2], "Bo": [2, 1]})
    assert list(Rankings.from_positions(frame).labels) == ["1", "2"]
    frame.index = pd.MultiIndex.from_tuples([(2023, "Spa"), (2024, "Spa")])
    assert Rankings.from_positions(frame).labels == ("2023 Spa", "2024 Spa")


def test_what_is_known_of_each_trial_goes_with_it():
    known = {"weights": [0.5, 2], "ids": [7, 8], "columns": {"town": ["Ayr", None]}, "timed": False}
    taken = Rankings.from_positions([[1, 2], [2, 1]], labels="xy", **known).take([1, 1, 0])
    assert (taken.start[:, 0].tolist(), taken.labels, taken.timed) == ([1, 1, 0], ("y", "y", "x"), False)
    assert (taken.weights.tolist(), taken.ids.tolist()) == ([2, 2, 0.5], ["8", "8", "7"])
    assert taken.columns["town"].tolist() == ["", "", "Ayr"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"absent": "gone"}, "one of last, away"),
        ({"weights": [1]}, "one number for each trial"),
        ({"weights": [1, -1]}, "trial 1 is negative"),
        ({"weights": [0, 0]}, "Every weight is 0"),
        ({"weights": [1, NAN]}, "NaN"),
        ({"columns": {"town": ["Ayr"]}}, "'town' must hold one value for each trial"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        Rankings.from_positions([[1, 2], [2, 1]], **settings)
