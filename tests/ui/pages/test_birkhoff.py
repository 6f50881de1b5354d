import pytest

from tests.ui.screen import Screen

MATRIX_VIEWS = ["peel", "rules", "draws"]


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


def test_mending_rounded_sums_is_reported():
    assert "first moved by up to" in Screen("birkhoff?matrix=typed&cells=.33 .67;.66 .33").messages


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
