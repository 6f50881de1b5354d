import numpy as np
import pytest

from permlearn_plots.inputs.matrices import TO_BALANCE
from tests.ui.screen import Screen

VIEWS = ["steps", "ratio", "eps"]


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("matrix", ["irrational", "random&size=4&pick=3&method=newton"])
def test_the_snippet_prints_what_is_on_screen(view, matrix):
    Screen(f"balancing?view={view}&matrix={matrix}").check_take_away()


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("cells", ["7", "1e300 1e-300;1e-300 1", "1e308 1e308;1e308 1e308"])
def test_extreme_matrices_are_drawn(view, cells):
    assert Screen(f"balancing?view={view}&matrix=typed&cells={cells}").frames


@pytest.mark.parametrize("name", TO_BALANCE)
def test_only_the_hard_presets_fail_to_converge(name):
    failed = "Plain half-steps did not converge" in Screen(f"balancing?matrix={name}").text
    assert failed == (name in ("slow", "vanishing", "impossible"))


def test_a_matrix_with_no_solution_is_stepped_and_its_rows_are_named():
    screen = Screen("balancing?matrix=impossible")
    assert screen.frames[-1].readouts["Worst sum is off by"] == "1"
    assert "rows 2 and 3 reach only column 3" in screen.messages
    assert "no perfect matching" in Screen("balancing?matrix=impossible&view=eps").messages


def test_entries_that_must_vanish_are_named():
    assert "row 1, column 3; row 2, column 3" in Screen("balancing?matrix=vanishing").messages


def test_the_ratio_stays_put_while_the_products_move():
    frames = Screen("balancing?view=ratio&matrix=small&first=1 2 3&second=3,1,2").frames
    assert {frame.readouts["First ÷ second"] for frame in frames} == {"15"}
    assert len({frame.readouts["Product on the first"] for frame in frames}) > 2


def test_the_permutations_offered_avoid_the_zeros():
    frames = Screen("balancing?view=ratio&matrix=typed&cells=0 1 2;2 0 1;1 2 0").frames
    assert frames[0].readouts["First ÷ second"] == "8"


@pytest.mark.parametrize(
    ("setting", "typed", "cause"),
    [
        ("cells", "1 2;3 -4", "negative entry at row 2, column 2"),
        ("cells", "1 2 3;4 5 6", "square"),
        ("cells", "0 0;1 1", "row 1 is all zero"),
        ("first", "1 one", "first permutation must be a permutation"),
        ("first", "", "first permutation must be a permutation"),
    ],
)
def test_bad_input_is_explained_and_kept(setting, typed, cause):
    screen = Screen(f"balancing?view=ratio&matrix=typed&{setting}={typed}")
    assert cause in screen.messages
    assert screen.app.session_state[f"balancing.{setting}"] == typed


def test_a_large_matrix_is_cropped_or_declined_in_words():
    assert "show the first 200" in Screen("balancing?matrix=random&size=300&most=1").text
    assert "at most 100, not 300" in Screen("balancing?matrix=random&size=300&view=eps").messages


def test_a_permutation_typed_for_another_size_waits_until_it_fits_again():
    screen = Screen("balancing?view=ratio&matrix=small&first=3 1 2")
    ratio = screen.frames[0].readouts["First ÷ second"]
    screen.set("selectbox", "Matrix", "irrational")
    assert (screen.messages, screen.frames[0].readouts["First ÷ second"]) == (
        "The first is for 3 items, so 1, 2 stands in.",
        "2",
    )
    screen.set("selectbox", "Matrix", "small")
    assert screen.frames[0].readouts["First ÷ second"] == ratio


def test_a_named_rectangle_is_balanced_to_its_sums_and_downloads_with_its_names():
    screen = Screen("balancing?matrix=shifts")
    screen.check_take_away()
    screen.click("Edit this matrix")
    screen.set("text_area", "Forbidden pairs", "bo, night\n3 1")
    screen.check_take_away()
    table = screen.shown.tables["Balanced matrix"]().set_index("")
    np.testing.assert_allclose([*table.sum(), *table.sum(axis=1)], [2, 2, 1, 1, 1, 1, 1, 1])
    assert table.stack()[lambda cells: cells == 0].index.tolist() == [
        ("Ann", "Night"),
        ("Bo", "Night"),
        ("Cy", "Early"),
        ("Di", "Late"),
    ]
    layout = screen.panels["matrix"].figure.layout
    assert (list(layout.xaxis.ticktext), list(layout.yaxis.ticktext)) == (list(table), list(table.index))


def test_an_uploaded_rectangle_keeps_its_names_out_of_the_link(tmp_path):
    screen = Screen("balancing?matrix=file")
    screen.upload("rota.csv", "who,Day,Night\nAnn,3,1\nBo,1,1\nCy,1,2")
    assert "3x2, not square" in screen.messages
    screen.set("text_input", "Column sums", "2, 1")
    screen.set("text_area", "Forbidden pairs", "Cy, Night")
    screen.check_take_away(tmp_path)
    assert "Cy" not in str(screen.link)
    assert screen.shown.tables["Balanced matrix"]().iloc[2].tolist() == ["Cy", pytest.approx(1), 0]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("columns=two", "Column sums must be numbers"),
        ("columns=1 1 1", "one sum for each of the 2 columns"),
        ("rows=1&columns=2 2", "must agree"),
        ("columns=2 1&forbid=Ann, Dawn", "'Ann, Dawn' is not a row and then a column"),
        ("columns=1 2&forbid=Ann Night;Bo Night", "column 'Night' reaches only row 'Cy'"),
    ],
)
def test_sums_and_pairs_that_cannot_be_met_are_explained(settings, cause):
    screen = Screen(f"balancing?matrix=typed&cells=,Day,Night%0AAnn,3,1%0ABo,1,1%0ACy,1,2&{settings}")
    assert cause in screen.messages
    assert screen.widget("text_area", "Forbidden pairs")
