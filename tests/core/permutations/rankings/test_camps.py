import numpy as np
import pytest

from benchmarks.planted import NOISES, log_likelihoods, planted, share_right, shuffled_strengths
from permlearn_core.errors import InputError
from permlearn_core.permutations import Rankings, compare_groups, find_camps
from permlearn_core.permutations.rankings.camps import search
from tests.core.permutations.rankings.cases import rewritten


def in_camps(rng, shares, n, trials, **settings):
    strengths, truth = shuffled_strengths(rng, len(shares), n), rng.choice(len(shares), trials, p=shares)
    return planted(rng, strengths[truth], trials, **settings), strengths, truth


@pytest.mark.parametrize(
    ("shares", "n", "settings"),
    [([0.5, 0.3, 0.2], 9, {}), ([0.7, 0.3], 12, {"listed": 4}), ([0.5, 0.5], 14, {"field": 7})],
)
def test_labels_are_nearly_as_right_as_the_true_models(rng, shares, n, settings):
    rankings, strengths, truth = in_camps(rng, shares, n, 700, **settings)
    best = np.argmax([log_likelihoods(rankings, row) for row in strengths] + np.log(shares)[:, None], axis=0)
    camps = find_camps(rankings)
    assert share_right(camps.labels, truth) >= np.mean(best == truth) - 0.03
    np.testing.assert_allclose(camps.shares, shares, atol=0.07)


@pytest.mark.parametrize("noise", ["thurstone", "mallows"])
def test_camps_with_other_noise_are_not_split_further(rng, noise):
    rankings, _, truth = in_camps(rng, [0.6, 0.4], 10, 1_200, noise=noise)
    camps = find_camps(rankings)
    assert (len(camps), share_right(camps.labels, truth) > 0.75) == (2, True)


@pytest.mark.parametrize("noise", NOISES)
def test_noise_round_one_order_is_one_camp(rng, noise):
    kinds = [(4, 3_000, {}), (7, 30, {}), (12, 600, {}), (12, 800, {"field": 4}), (9, 800, {"listed": 3})]
    kinds.append((7, 1_500, {"listed": rng.integers(1, 7, (1_500, 1))}))
    kinds.append((6, 300, {"weights": rng.integers(1, 3_000, 300)}))
    found = [
        find_camps(planted(rng, spread * rng.normal(size=n), trials, noise, **settings))
        for n, trials, settings in kinds
        for spread in (0, 1, 2.5)
    ]
    assert sum(len(camps) > 1 for camps in found) <= 1


@pytest.mark.parametrize("n", [3, 4, 8])
def test_exactly_opposed_voters_are_two_camps(n):
    up = list(range(n))
    frame = {"ids": [f"voter {k}" for k in range(20)], "items": up}
    camps = find_camps(Rankings.from_positions([up] * 8 + [up[::-1]] * 12, **frame))
    assert camps.labels.tolist() == [1] * 8 + [0] * 12
    assert camps.to_frame().loc["0"].tolist() == [n, 1]
    assert camps.members().loc["voter 0", "camp"] == "Camp 2"
    assert f"favourites are {n - 1} (60%) and 0 (40%)" in camps.summary


def test_rows_columns_and_a_sample_of_a_large_poll_change_no_label(rng, monkeypatch):
    rankings, _, truth = in_camps(rng, [0.6, 0.4], 8, 900)
    monkeypatch.setattr(search, "_MOST_SEARCHED_CELLS", 2_400)
    camps, again = find_camps(rankings), find_camps(rewritten(rankings, rng, rows=True))
    assert (camps.searched, share_right(camps.labels, truth) > 0.85) == (300, True)
    assert camps.members().sort_index().equals(again.members().sort_index())


def test_weights_set_the_sizes_of_the_camps():
    voters = Rankings.from_positions([[1, 2, 3, 4]] * 30 + [[4, 3, 2, 1]] * 20, weights=[1] * 30 + [4.5] * 20)
    camps = find_camps(voters)
    assert (camps.shares.tolist(), camps.labels[0]) == ([0.75, 0.25], 1)


def test_a_few_voters_get_a_plain_sentence():
    camps = find_camps(Rankings.from_positions([[1, 2, 3], [3, 2, 1]] * 3))
    assert (camps.labels.tolist(), camps.summary) == (
        [0] * 6,
        "It takes at least 12 trials to look for camps.",
    )


@pytest.mark.parametrize(("trials", "settings"), [(90, {}), (4_000, {"field": 3})])
def test_groups_that_differ_in_one_item_are_told_apart(rng, trials, settings):
    town = rng.choice(["Ayr", "Bath", ""], trials, p=[0.6, 0.3, 0.1])
    strengths = np.linspace(1, -1, 6) + 3 * np.outer(town == "Bath", np.arange(6) == 5)
    groups = compare_groups(planted(rng, strengths, trials, columns={"town": town}, **settings), "town")
    assert (groups.p_value, groups.left_out) == (0.001, (town == "").sum())
    assert groups.clearest[1] == "item 0005"
    assert groups.to_frame().loc["item 0005", "Bath"] == 1


def test_groups_that_only_meet_different_rivals_do_not_differ(rng):
    p_values = []
    for _ in range(12):
        frame = planted(rng, np.linspace(2, -2, 8), 100, "thurstone").to_frame().copy()
        frame.iloc[:50, :2] = frame.iloc[50:, -2:] = np.nan
        rankings = Rankings.from_positions(frame, absent="away", weights=rng.lognormal(size=100))
        p_values.append(compare_groups(rankings, np.arange(100) < 50).p_value)
    assert np.sort(p_values)[2] > 0.05


def test_groups_too_small_or_unknown_are_not_tested():
    rankings = Rankings.from_positions([[1, 2]] * 9, columns={"name": list("abcdefghi")})
    assert compare_groups(rankings, "name").summary.startswith("A test takes two groups")
    with pytest.raises(InputError, match="one of name; not 'town'"):
        compare_groups(rankings, "town")
