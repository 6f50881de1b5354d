import io

import numpy as np
import pandas as pd
import pytest

from permlearn_plots.views import Download
from tests.ui.screen import Screen

MATRIX_VIEWS = ["peel", "rules", "draws", "lottery"]


@pytest.mark.parametrize(
    "settings",
    [
        *(f"view={view}" for view in [*MATRIX_VIEWS, "polytope"]),
        "matrix=magic&rule=any",
        "view=draws&matrix=random&size=5&seed=4",
        "view=rules&matrix=typed&cells=1 2;3 4&balance=1",
    ],
)
def test_the_snippet_prints_what_is_on_screen(settings):
    Screen(f"birkhoff?{settings}").check_take_away()


@pytest.mark.parametrize("view", MATRIX_VIEWS)
@pytest.mark.parametrize("cells", ["7", "1e-300 2e-300;2e-300 1e-300"])
def test_extreme_matrices_are_drawn(view, cells):
    assert Screen(f"birkhoff?view={view}&matrix=typed&cells={cells}").panels


@pytest.mark.parametrize("view", MATRIX_VIEWS)
def test_an_unbalanced_matrix_is_refused_with_the_cure(view):
    screen = Screen(f"birkhoff?view={view}&matrix=typed&cells=1 2;3 4")
    assert "Balance it first" in screen.messages
    assert screen.app.toggle(key="birkhoff.balance").label == "Balance it first"


@pytest.mark.parametrize("view", MATRIX_VIEWS)
def test_mending_rounded_sums_is_reported(view):
    assert (
        "first moved by up to" in Screen(f"birkhoff?view={view}&matrix=typed&cells=.33 .67;.66 .33").messages
    )


def test_draws_are_compared_with_the_matrix_as_it_was_typed():
    screen = Screen("birkhoff?view=draws&matrix=typed&cells=0.96 0.04;0 1")
    assert "moved by up to 0.04" in screen.messages
    assert screen.frames[-1].readouts["Largest difference from W"] == "0.04"


def test_peeling_that_is_cut_short_says_so():
    screen = Screen("birkhoff?matrix=random&size=300&most=2")
    assert "did not finish: after 2 terms" in screen.messages
    assert "show the first 200" in screen.text


def test_a_large_matrix_is_drawn_from_without_decomposing():
    screen = Screen("birkhoff?view=draws&matrix=random&size=201")
    assert "without decomposing" in screen.text
    screen.check_take_away()


@pytest.mark.parametrize("learner", ["permelearn", "leader", "perturbed_leader"])
def test_the_point_is_the_mixture_of_corners_that_the_discs_show(learner):
    screen = Screen(f"birkhoff?view=polytope&learner={learner}&trials=1")
    corners, last = screen.panels["hexagon"].figure.data[2], screen.frames[-1].changes["hexagon"]
    areas = last["data[2].marker.size"] ** 2
    for axis in "xy":
        assert last[f"data[4].{axis}"][0] == pytest.approx(areas @ corners[axis] / areas.sum(), abs=1e-6)


def test_a_learner_of_mappings_is_no_mixture_of_corners():
    assert "balances rows only" in Screen("birkhoff?view=polytope&learner=mapelearn&trials=2").text


def test_a_motif_that_charges_nothing_says_so():
    assert "charges nothing" in Screen("birkhoff?view=polytope&motif=top_k&trials=2").messages


@pytest.mark.parametrize("settings", ["matrix=typed&cells=", "view=polytope&motif=typed&motif3="])
def test_an_empty_box_asks_for_a_matrix(settings):
    assert "Type a matrix" in Screen(f"birkhoff?{settings}").messages


ROTA = "matrix=typed&cells=,Day,Night%0AAnn,3,1%0A=Bo,1,1%0ACy,1,2&forbid=Cy Night&balance=1"


@pytest.mark.parametrize("view", MATRIX_VIEWS)
@pytest.mark.parametrize(
    "settings",
    [
        "matrix=shifts",
        *(f"{ROTA}&capacities={seats}" for seats in ("2 1", "2", "1")),
        "matrix=typed&cells=1 0;.5 .5;.5 .5",
    ],
)
def test_seats_may_be_exact_spare_or_too_few(view, settings):
    screen = Screen(f"birkhoff?view={view}&{settings}")
    screen.check_take_away()
    assert screen.messages == ""
    assert view not in ("peel", "draws") or screen.frames


@pytest.mark.parametrize("seats", [2, 1])
def test_the_assignment_drawn_is_a_ticket_of_a_lottery_that_keeps_the_rules(seats):
    screen = Screen(f"birkhoff?view=lottery&{ROTA}&capacities={seats}&seed=5")
    files = [part.make() for part in screen.parts if isinstance(part, Download)]
    assignment, lottery = (pd.read_csv(io.BytesIO(file)) for file in files)
    tickets = lottery[["Ann", "'=Bo", "Cy"]]
    assert tickets[lottery["Drawn"] == "with seed 5"].to_numpy().tolist() == [assignment["Place"].tolist()]
    assert assignment["Place"].tolist() == screen.run_snippet()["assignment"].tolist()
    assert "Night" not in tickets["Cy"].tolist()
    assert max((tickets == shift).sum(axis=1).max() for shift in ("Day", "Night")) <= seats
    np.testing.assert_allclose(
        lottery["Chance"].to_numpy() @ (tickets.to_numpy() == assignment["Place"].to_numpy()),
        assignment["Its chance"],
    )
    screen.click("Draw with the next seed")
    assert screen.link["seed"] == "6"
