import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from permlearn_core import pulse
from permlearn_core.permutations import MOTIFS, SOURCES, Losses, Rankings, Shape, assignment
from tests.core.permutations import truth

N = 150


@pytest.fixture(params=[24, 1e-9], ids=["usual list", "empty list"])
def by_shortlist(request, monkeypatch):
    """With an empty list, every cell that matters has to be found as a bargain."""
    monkeypatch.setattr(assignment, "_SHORTLIST_PAYS_FROM", 1)
    monkeypatch.setattr(assignment, "_FEW_CELLS_SEARCHED", -1)
    monkeypatch.setattr(assignment, "_LISTED_A_ROW", request.param)


def top_lists(rng, absent):
    positions = np.full((4, N), np.nan)
    for row in positions:
        row[rng.permutation(N)[:20]] = np.arange(20)
    return Rankings.from_positions(positions, absent=absent).losses().total()


COSTS = {
    **{name: lambda rng, name=name: SOURCES["noisy"].make(N, 2, motif=name).total() for name in MOTIFS},
    **{name: lambda rng, name=name: SOURCES[name].make(N, 3).total() for name in ("random", "coins")},
    "unranked last": lambda rng: top_lists(rng, "last"),
    "unranked away": lambda rng: top_lists(rng, "away"),
    "all equal": lambda rng: np.zeros((N, N)),
    "equal but for rounding": lambda rng: rng.random((N, 1)) + rng.random(N),
    "products of either sign": lambda rng: np.outer(*rng.normal(size=(2, N))),
    "two scales": lambda rng: rng.integers(0, 2, (N, N)) + 1e-9 * rng.random((N, N)),
    "tiny": lambda rng: 1e-300 * rng.random((N, N)),
    "one row matters": lambda rng: np.outer(np.arange(N) == 1, 1e9 * rng.random(N)),
}


def assert_as_cheap_as_scipy(cost, chosen):
    least = cost[linear_sum_assignment(cost)].sum()
    assert len(set(chosen)) == len(cost)
    assert abs(truth.picked(cost, chosen).sum() - least) <= 1e-11 * np.abs(cost[cost < np.inf]).max()


@pytest.mark.parametrize("kind", COSTS)
def test_the_shortlist_finds_a_cheapest_permutation(by_shortlist, rng, kind):
    cost = COSTS[kind](rng)
    assert_as_cheap_as_scipy(cost, assignment.solve_by_shortlist(cost).places)


@pytest.mark.parametrize("penalty", [1e9, 1e15, 1e300])
def test_huge_penalties_do_not_drown_the_costs_that_decide(by_shortlist, rng, penalty):
    cost = np.where(rng.random((N, N)) < 0.9, penalty, rng.random((N, N)))
    chosen = assignment.least_loss_permutation(cost)
    assert (chosen == linear_sum_assignment(cost)[1]).all()


def test_only_rows_that_compete_go_to_the_shortlist(monkeypatch, rng):
    solve, listed = assignment.solve_by_shortlist, []
    monkeypatch.setattr(assignment, "solve_by_shortlist", lambda cost: listed.append(cost) or solve(cost))
    alone, alike = 1 - np.eye(500)[rng.permutation(500)], np.outer(*rng.random((2, 500)))
    for cost in (alone, alike):
        assert_as_cheap_as_scipy(cost, assignment.least_loss_permutation(cost))
    assert [cost is alike for cost in listed] == [True]


@pytest.mark.parametrize("columns", [N, N + 1, 2 * N])
@pytest.mark.parametrize("allowed", [0.01, 0.5, 1.0])
def test_it_leaves_spare_columns_and_avoids_infinite_costs(by_shortlist, rng, columns, allowed):
    cost = np.where(
        rng.random((N, columns)) < allowed, rng.random((N, columns)) + rng.random(columns), np.inf
    )
    cost[np.arange(N), rng.permutation(columns)[:N]] = 2.0
    assert_as_cheap_as_scipy(cost, assignment.least_loss_permutation(cost))


@pytest.mark.parametrize("capacities", [[1], [1, 1], [1] * 5, [2, 3], [3, 1, 1]])
@pytest.mark.parametrize("spare", [0, 1])
def test_it_agrees_with_brute_force_on_capacities_and_forbidden_pairs(by_shortlist, rng, capacities, spare):
    n, m = max(sum(capacities) - spare, 1), len(capacities)
    for levels in (2, 3, 10**6):
        forbidden = rng.random((n, m)) < 0.3
        forbidden[np.arange(n), rng.permutation(np.repeat(np.arange(m), capacities))[:n]] = False
        cost, valid = rng.integers(levels, size=(n, m)) / 7, truth.all_assignments(n, capacities, forbidden)
        chosen = Shape(n, m, capacities, forbidden).cheapest(cost)
        truth.assert_among(chosen, valid)
        assert truth.picked(cost, chosen).sum() == pytest.approx(truth.picked(cost, valid).sum(axis=1).min())


def test_a_large_solve_keeps_reporting_and_stops_when_told(monkeypatch, rng):
    monkeypatch.setattr(pulse, "_INTERVAL", 0.0)
    losses, reports = Losses.from_array([np.outer(*rng.random((2, 500)))]), []
    losses.total()

    def stop_at_the_twelfth(done, total):
        reports.append(done)
        if len(reports) == 12:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), pulse.Meter(stop_at_the_twelfth):
        losses.best_permutation()
    assert_as_cheap_as_scipy(losses.total(), losses.best_permutation())
