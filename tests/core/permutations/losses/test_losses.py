import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import rankdata

from permlearn_core import InputError
from permlearn_core.permutations import (
    MOTIFS,
    SOURCES,
    Losses,
    Rankings,
    drifting_rankings,
    motif,
    noisy_rankings,
    switching_rankings,
)
from tests.core.permutations import truth

FORMULAS_FOR_5 = {
    "mismatch": lambda r, j: r != j,
    "distance": lambda r, j: abs(r - j) / 4,
    "early_distance": lambda r, j: abs(r - j) / (4 * r),
    "wrong_half": lambda r, j: (r in (1, 2, 3)) != (j in (1, 2, 3)),
    "top_k": lambda r, j: r in (1, 2) and j in (4, 5),
    "list_search": lambda r, j: (j - 1) / 4 if r == 1 else 0,
}


def partial_positions(rng, trials, n):
    positions = rng.integers(0, n, (trials, n)).astype(float)
    return np.where(rng.random((trials, n)) < 0.3, np.nan, positions)


@pytest.mark.parametrize("name", MOTIFS)
def test_motifs_follow_their_formulas(name):
    assert motif(name, 5).tolist() == [[FORMULAS_FOR_5[name](r, j) for j in range(1, 6)] for r in range(1, 6)]
    assert motif(name, 1).tolist() == [[0]]


def test_motifs_can_be_mixed_or_typed_in():
    rankings = noisy_rankings(4, 3)
    typed = 0.25 * motif("mismatch", 4) + 0.75 * motif("distance", 4)
    np.testing.assert_allclose(rankings.losses({"mismatch": 1, "distance": 3})[2], rankings.losses(typed)[2])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("kendall", "motif must be one of"),
        ({"distance": -1}, "weight of the motif distance"),
        ({}, "weight above 0"),
        (np.zeros((3, 3)), "must be 2x2"),
        ([[0, 2], [1, 0]], r"2 at \(0, 1\)"),
    ],
)
def test_bad_motifs_are_refused(bad, message):
    with pytest.raises(InputError, match=message):
        motif(bad, 2)


def test_ties_and_gaps_get_the_mean_over_every_way_of_breaking_them(rng):
    positions, matrix = partial_positions(rng, 25, 5), rng.random((5, 5))
    positions[0] = np.nan
    losses, chosen = Rankings.from_positions(positions).losses(matrix), truth.all_permutations(5)
    for values, loss in zip(np.nan_to_num(positions, nan=99), losses, strict=True):
        better = values[:, None] < values
        consistent = [order for order in chosen if (order[:, None] < order)[better].all()]
        np.testing.assert_allclose(loss, matrix[consistent].mean(axis=0))
    np.testing.assert_allclose(losses.total(), sum(losses))


def test_the_frame_holds_average_ranks_across_chunks(rng):
    positions = partial_positions(rng, 7_000, 40)
    rankings = Rankings.from_positions(positions, items=range(40))
    ranks = rankdata(np.nan_to_num(positions, nan=99), axis=1)
    frame = rankings.to_frame()
    assert (frame.to_numpy() == ranks).all()
    assert (frame.index[-1], frame.columns[-1]) == ("7000", "39")
    assert (rankings.mean_rank_order() == rankdata(ranks.mean(axis=0), "ordinal") - 1).all()
    truth.assert_doubly_stochastic(rankings.occupancy() / 7_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2],), "table of trials by items"),
        (([[1, 2], [1]],), "equal length"),
        (([[1, np.inf]],), r"\(0, 1\) is infinite"),
        (([[1, 2]], ["a"]), "one name for each item: 2, not 1"),
        (([[1, 2]], ["a", "a"]), "'a' is there 2 times"),
        (([[1, 2]], None, ["x", "y"]), "one name for each trial"),
    ],
)
def test_bad_rankings_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Rankings.from_positions(*arguments)


@pytest.mark.parametrize(
    ("n", "trials", "message"),
    [(3_001, 1, "number of items"), (2, 10**12, "number of trials"), (3_000, 10**6, "at most 111 trials")],
)
def test_limits_are_checked_before_allocating(n, trials, message):
    for source in SOURCES.values():
        with pytest.raises(InputError, match=message):
            source.make(n, trials)
    with pytest.raises(InputError, match=message):
        Rankings.from_positions(np.broadcast_to(np.int8(1), (trials, n)))
    with pytest.raises(InputError, match=message):
        Losses.from_array(np.broadcast_to(np.int8(1), (trials, n, n)))


@pytest.mark.parametrize(
    ("array", "message"),
    [
        ([[[0, 1], [1.5, 0]]], r"1.5 at \(0, 1, 0\)"),
        ([[[0, np.nan], [1, 0]]], r"NaN at \(0, 0, 1\)"),
        (np.zeros((4, 2, 0)), "number of places"),
        (np.zeros((2, 2)), "3-dimensional"),
        (np.zeros((0, 2, 2)), "number of trials"),
    ],
)
def test_bad_loss_arrays_are_refused(array, message):
    with pytest.raises(InputError, match=message):
        Losses.from_array(array)


def test_stored_losses_do_not_follow_the_callers_array():
    array = np.zeros((3, 2, 2))
    losses = Losses.from_array(array, labels="abc")
    array[:] = 1
    assert not losses[-1].any()
    assert losses.labels == ("a", "b", "c")
    with pytest.raises(IndexError):
        losses[3]


@pytest.mark.parametrize("name", [name for name in SOURCES if isinstance(SOURCES[name].make(2, 1), Losses)])
def test_streams_are_in_range_and_read_only_what_they_say(name):
    entry = SOURCES[name]
    losses = entry.make(5, 30)
    array = np.array(list(losses))
    assert array.shape == (30, 5, 5)
    assert 0 <= array.min() < array.max() <= 1
    np.testing.assert_allclose(losses.total(), array.sum(axis=0))
    reads = {"noise": "noise" in entry.uses, "motif": "motif" in entry.uses, "seed": entry.seeded}
    for setting, value in {"noise": 0.9, "motif": "mismatch", "seed": 1}.items():
        assert np.array_equal(list(entry.make(5, 30, **{setting: value})), array) != reads[setting]


def test_noise_runs_from_none_to_pure_chance():
    best = [noisy_rankings(5, 2_000, noise).losses("mismatch").best_loss() for noise in (0, 0.3, 0.6, 1)]
    assert best[0] == 0
    assert best == sorted(best)
    truth.assert_frequencies_match(noisy_rankings(5, 2_000, 1).start, np.full((5, 5), 0.2))


def test_targets_switch_at_once_or_drift_by_small_steps():
    def moves(rankings):
        return np.abs(np.diff(rankings.start, axis=0)).sum(axis=1)

    assert np.flatnonzero(moves(switching_rankings(10, 100, noise=0))).tolist() == [24, 49, 74]
    drift = moves(drifting_rankings(10, 1_000, noise=0))
    assert drift.max() <= 10 < np.count_nonzero(drift)


def test_the_best_permutation_of_a_large_tied_total_is_optimal(rng):
    positions = np.full((4, 520), np.nan)
    for row in positions:
        row[rng.permutation(520)[:60]] = np.arange(60)
    for losses in (Rankings.from_positions(positions).losses(), noisy_rankings(520, 3).losses()):
        total = losses.total()
        assert losses.best_loss() == pytest.approx(total[linear_sum_assignment(total)].sum(), abs=1e-8)


def test_a_data_frame_names_the_items():
    frame = pd.DataFrame({"Tea": [1, None], "Milk": [2, 1]}, dtype="Int64")
    assert Rankings.from_positions(frame).to_frame().to_dict("list") == {"Tea": [1, 2], "Milk": [2, 1]}
