from itertools import permutations

import choix
import numpy as np
import pandas as pd
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import friedmanchisquare, kendalltau

from benchmarks.planted import NOISES, log_likelihoods, planted, ranks
from permlearn_core.errors import InputError
from permlearn_core.permutations import Rankings, consensus, motif
from permlearn_core.permutations.rankings.choices import ChoiceSets
from permlearn_core.permutations.rankings.order import kemeny, ranges
from tests.core.permutations.rankings.cases import ragged, rewritten

NAN = np.nan
ABSENCES = ["last", "away"]


def wins(rankings):
    """(T, n, n): whether the row's item beat the column's."""
    places = rankings.to_frame().to_numpy()
    return places[:, :, None] < places[:, None, :]


def places_of(found):
    return found.to_frame()["place"][list(found.rankings.items)].to_numpy()


@pytest.mark.parametrize("settings", [{}, {"field": 4}, {"listed": 2}, {"field": 55}])
def test_the_likelihood_is_plackett_luces(rng, settings):
    strengths = rng.normal(size=60 if settings.get("field") == 55 else 7)
    rankings = planted(rng, strengths, 20, **settings)
    choices = ChoiceSets(rankings.start, rankings.stop)
    expected = log_likelihoods(rankings, strengths) - log_likelihoods(rankings, 0 * strengths)
    np.testing.assert_allclose(choices.judge(choices.in_slots(np.exp(strengths)))[0], expected)


@pytest.mark.parametrize("absent", ABSENCES)
def test_the_gradient_is_that_of_the_likelihood_with_ties(rng, absent):
    rankings, strengths = ragged(rng, absent, trials=30, n=6), rng.normal(size=6)
    choices = ChoiceSets(rankings.start, rankings.stop)

    def judge(values):
        return choices.judge(choices.in_slots(np.exp(values)))

    slope = approx_fprime(strengths, lambda values: judge(values)[0].sum())
    np.testing.assert_allclose(choices.by_item(choices.chosen - judge(strengths)[1]), slope, atol=1e-4)


def test_with_plenty_of_data_the_strengths_are_choixs(rng):
    rankings = planted(rng, rng.normal(size=10), 1_500, field=5)
    found = consensus(rankings)
    theirs = choix.ilsr_rankings(10, rankings.start.argsort(axis=1)[:, :5].tolist())
    assert (found.end, found.convergence.converged) == ("top", True)
    np.testing.assert_allclose(found.to_frame()["strength"].sort_index(), theirs, atol=0.02)


def test_on_sparse_data_the_order_is_as_near_the_truth_as_choixs(rng):
    lead = 0
    for _ in range(40):
        strengths = rng.normal(size=40)
        rankings = planted(rng, strengths, 40, field=5)
        theirs = choix.ilsr_rankings(40, rankings.start.argsort(axis=1)[:, :5].tolist(), alpha=0.01)
        lead += kendalltau(-places_of(consensus(rankings)), strengths)[0] - kendalltau(theirs, strengths)[0]
    assert lead > 0


@pytest.mark.parametrize("absent", ABSENCES)
def test_the_order_of_rows_and_columns_changes_nothing(rng, absent):
    for _ in range(15):
        rankings = ragged(rng, absent)
        found, again = consensus(rankings), consensus(rewritten(rankings, rng, rows=True))
        pd.testing.assert_frame_equal(found.to_frame(), again.to_frame())
        pd.testing.assert_frame_equal(found.other_orders().to_frame(), again.other_orders().to_frame())


@pytest.mark.parametrize("absent", ABSENCES)
def test_no_item_comes_above_one_that_beat_it_in_all_its_trials(rng, absent):
    checked = 0
    for _ in range(50):
        rankings = ragged(rng, absent, trials=rng.integers(1, 6))
        beats, met = wins(rankings), rankings.took_part & (rankings.field_sizes > 1)[:, None]
        always_there = (met[:, :, None] >= met[:, None, :]).all(axis=0)
        always_there &= (met.sum(axis=0) > 1) | (met.sum(axis=0)[:, None] == 1)
        better, worse = np.nonzero(beats.any(axis=0) & ~beats.any(axis=0).T & always_there)
        places, checked = places_of(consensus(rankings)), checked + len(better)
        assert (places[better] < places[worse]).all()
    assert checked > 60


@pytest.mark.parametrize("absent", ABSENCES)
def test_items_that_the_data_cannot_tell_apart_tie(rng, absent):
    for _ in range(20):
        frame = ragged(rng, absent).to_frame()
        twins = frame.rename(columns={"Item 1": "Item 2", "Item 2": "Item 1"})
        found = consensus(Rankings.from_positions(pd.concat([frame, twins]), absent="away"))
        assert any({"Item 1", "Item 2"} <= set(tier) for tier in found.tiers)
        assert found.places().loc["Item 1"].equals(found.places().loc["Item 2"])


def test_a_tie_is_shown_as_one_by_every_method():
    found = consensus(Rankings.from_positions([[1, 2, 3], [2, 1, 3]] * 4, items=["Tea", "Juice", "Water"]))
    assert found.summary.startswith("Juice and Tea tie for first, ahead of Water.")
    assert found.other_orders().to_frame().T.to_numpy().tolist() == [[1, 1, 3]] * 5
    assert found.places().loc["Tea"].tolist() == [1, 2]


def test_exactly_opposed_voters_favour_no_item():
    found = consensus(Rankings.from_positions([[1, 2, 3, 4, 5], [5, 4, 3, 2, 1]] * 200))
    assert (len(found.tiers), found.summary) == (1, "All the items tie: the trials favour none of them.")


@pytest.mark.parametrize("spread", [0.5, 2, 50])
def test_a_late_winner_comes_first_but_not_on_one_race(rng, spread):
    regulars = planted(rng, spread * rng.normal(size=6), 20, "thurstone").to_frame()
    for races, tops in ((1, False), (4, True)):
        frame = regulars.assign(late=[NAN] * (20 - races) + [0] * races)
        assert (consensus(Rankings.from_positions(frame, absent="away")).order[0] == "late") == tops


def test_an_item_that_met_no_other_counts_as_average_and_could_be_anywhere():
    rankings = Rankings.from_positions([[NAN, 1, 2], [NAN, 1, 2], [1, NAN, NAN]], "ABC", absent="away")
    assert consensus(rankings).order == ["B", "A", "C"]
    assert consensus(rankings).places().loc["A"].tolist() == [1, 3]


@pytest.mark.parametrize("absent", ABSENCES)
def test_whole_weights_order_the_items_as_repeated_rows_do(rng, absent):
    for _ in range(15):
        rankings = ragged(rng, absent, trials=15)
        counts = rng.integers(0, 6, 15)
        weighted = consensus(rewritten(rankings, weights=counts))
        repeated = consensus(rankings.take(np.arange(15).repeat(counts)))
        assert weighted.tiers == repeated.tiers
        pd.testing.assert_frame_equal(weighted.other_orders().to_frame(), repeated.other_orders().to_frame())
        pd.testing.assert_frame_equal(weighted.head_to_head(), repeated.head_to_head())
        pd.testing.assert_frame_equal(weighted.place_shares(), repeated.place_shares())


@pytest.mark.parametrize("scale", [1e-3, 1_000])
def test_large_or_small_weights_make_nothing_surer(rng, scale):
    rankings = planted(rng, np.linspace(-1, 1, 8), 60)
    plain, scaled = consensus(rankings), consensus(rewritten(rankings, weights=np.full(60, scale)))
    assert scaled.p_value == pytest.approx(plain.p_value)
    assert abs(scaled.places().sort_index() - plain.places().sort_index()).to_numpy().max() <= 1


@pytest.mark.parametrize("noise", NOISES)
def test_ranges_hold_the_true_place_nine_times_in_ten_and_not_always(rng, noise):
    held = []
    for _ in range(25):
        strengths = rng.normal(size=25)
        table = consensus(planted(rng, strengths, 120, noise, field=6)).places(0.9).sort_index()
        held.append((table["best"] <= ranks(-strengths) + 1) & (ranks(-strengths) + 1 <= table["worst"]))
    assert 0.88 <= np.mean(held) <= 0.95


def test_ranges_among_very_many_items_are_nearly_the_full_ones(rng, monkeypatch):
    rankings = planted(rng, rng.normal(size=80), 30, listed=30)
    full = consensus(rankings).places()
    monkeypatch.setattr(ranges, "_MOST_COUPLED_ITEMS", 10)
    assert abs(consensus(rankings).places() - full).to_numpy().mean() < 1.5


def test_the_test_of_no_order_is_friedmans(rng):
    positions = rng.integers(0, 6, (30, 5))
    assert consensus(Rankings.from_positions(positions)).p_value == pytest.approx(
        friedmanchisquare(*positions.T)[1]
    )


@pytest.mark.parametrize("settings", [{}, {"field": 3}, {"listed": 2}])
def test_pure_chance_seldom_gets_a_leader(rng, settings):
    found = [consensus(planted(rng, np.zeros(6), 40, **settings)) for _ in range(60)]
    assert sum("truly the best" in each.summary for each in found) <= 7


@pytest.mark.parametrize("absent", ABSENCES)
def test_kemeny_and_the_motifs_order_beat_every_permutation(rng, absent):
    for _ in range(15):
        rankings = ragged(rng, absent)
        others, every = (
            consensus(rankings).other_orders("early_distance"),
            np.array([*permutations(range(rankings.n))]),
        )
        table, ahead = others.to_frame().loc[list(rankings.items)], wins(rankings).sum(axis=0)
        least = ((every[:, :, None] > every[:, None, :]) * ahead).sum(axis=(1, 2)).min()
        assert (others.reversed_pairs["Kemeny"], others.kemeny_is_exact) == (least, True)
        total, items = sum(rankings.losses("early_distance")), np.arange(rankings.n)
        best = ranks(table["Best for the motif"].to_numpy())
        assert total[items, best].sum() == pytest.approx(total[items, every].sum(axis=1).min())


def test_kemeny_is_exact_at_fifty_items_and_says_when_it_is_not(rng, monkeypatch):
    found = consensus(planted(rng, 0.4 * rng.normal(size=50), 9))
    exact = found.other_orders()
    monkeypatch.setattr(kemeny, "_MOST_PIVOTS", 1)
    rough = found.other_orders()
    assert exact.kemeny_is_exact
    assert (
        exact.reversed_pairs["Kemeny"] < rough.reversed_pairs["Kemeny"] < rough.reversed_pairs["Recommended"]
    )
    assert "Kemeny (not proven)" in rough.to_frame()
    assert "not proven" in rough.summary


def test_the_tables_are_plain_counts():
    found = consensus(Rankings.from_positions([[1, 2, 3]] * 3 + [[3, 1, 2], [1, NAN, NAN]], items="ABC"))
    np.testing.assert_allclose(found.place_shares(), [[0.8, 0, 0.2], [0.2, 0.7, 0.1], [0, 0.3, 0.7]])
    np.testing.assert_allclose(found.head_to_head(), [[NAN, 0.8, 0.8], [0.2, NAN, 1], [0.2, 0, NAN]])


def test_the_methods_disagreement_is_named():
    others = consensus(Rankings.from_positions([[1, 2, 3, 4]] * 6 + [[4, 1, 2, 3]] * 4, "ABCD")).other_orders(
        motif("mismatch", 4)
    )
    assert others.to_frame().loc["A", ["Kemeny", "Borda"]].tolist() == [1, 2]
    assert "Kemeny and Best for the motif would put A first" in others.summary


def test_a_long_unanimous_order_survives_the_limits_of_arithmetic():
    rankings = Rankings.from_positions([np.arange(400)] * 3, items=range(400), weights=[1e6] * 3)
    assert consensus(rankings).tiers == [[str(item)] for item in range(400)]


def test_too_little_data_gets_a_plain_sentence():
    assert "two trials are too few" in consensus(Rankings.from_positions([[1, 2], [1, 2]])).summary
    assert "no order" in consensus(Rankings.from_positions([[1]])).summary
    with pytest.raises(InputError, match="Rankings are needed, not list"):
        consensus([[1, 2]])
