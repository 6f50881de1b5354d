import pytest

from permlearn_core import permutations, spectral
from permlearn_plots.pages import PAGES
from permlearn_plots.views import own
from permlearn_ui.shell.store import SHARED
from tests.ui.screen import Screen

ORDERS = "Tea,Milk,Soda\nTea,Soda,Milk\nMilk,Tea,Soda\nTea,Milk,Soda\n"
OTHER_ORDERS = ORDERS.replace("Tea", "Beer")
MATRIX = b"3,1,2\n1,4,1\n2,1,5\n"
DATA = {
    "rankings": permutations.noisy_rankings(3, 30, 0.3, 0),
    "sequences": spectral.Sample.from_sequences(["abab", "abb", "ba", "aab"] * 30),
}


@pytest.fixture
def shared():
    """The results that have been put in the shared store, which starts empty."""
    SHARED._entries.clear()
    return SHARED._entries


@pytest.mark.parametrize(
    "link",
    [
        *(f"trials?view={view}&data=own" for view in ("run", "slow")),
        *(f"regret?view={view}&data=own" for view in ("race", "eta", "proof")),
        "birkhoff?view=polytope&data=own",
        *(f"svd_vs_convex?view={view}&target=own&substrings=5" for view in ("tau", "loss")),
        *(
            f"{name}?view={view}"
            for name in ("your_rankings", "your_sequences")
            for view in PAGES[name].views
        ),
    ],
)
def test_nothing_made_from_a_visitors_data_is_shared(link, shared):
    screen = Screen(link, **{kind: own(value, "mine = 1") for kind, value in DATA.items()})
    assert "mine = 1" in screen.shown.code
    assert list(shared) == []


@pytest.mark.parametrize(
    "link",
    ["balancing?view=ratio", "birkhoff?balance=1", "birkhoff?view=draws&balance=1", "regret?view=hedge"],
)
def test_an_uploaded_matrix_stays_private_and_its_snippet_reads_the_file(link, shared, tmp_path):
    screen = Screen(f"{link}&matrix=file")
    shared.clear()
    screen.upload("it's.csv", MATRIX)
    assert list(shared) == []
    assert "it's.csv" in screen.shown.code
    screen.check_take_away(tmp_path)


def items(screen):
    data = screen.visit.data.get("rankings")
    return data and set(data.value.items)


def test_removing_a_file_takes_it_out_of_use():
    screen = Screen("your_rankings")
    screen.upload("drinks.csv", ORDERS)
    assert "Tea" in screen.text
    screen.click("Remove drinks.csv")
    assert (items(screen), "Tea" in screen.text, screen.link) == (None, False, {})


def test_removing_a_bad_file_keeps_the_good_one_before_it():
    screen = Screen("your_rankings")
    screen.upload("drinks.csv", ORDERS)
    screen.upload("bad.csv", b"\0\1\2")
    screen.click("Remove bad.csv")
    assert (items(screen), screen.messages) == ({"Tea", "Milk", "Soda"}, "")


def test_emptying_the_paste_box_takes_its_text_out_of_use():
    screen = Screen("your_rankings")
    screen.upload("drinks.csv", ORDERS)
    screen.set("text_area", "Or paste it", OTHER_ORDERS)
    assert "Beer" in items(screen)
    screen.set("text_area", "Or paste it", "")
    assert items(screen) is None


def test_a_reload_says_that_the_data_is_gone():
    screen = Screen("your_rankings?seed=3")
    screen.upload("drinks.csv", ORDERS)
    assert (screen.link, screen.messages) == ({"seed": "3", "own": "1"}, "")
    reloaded = Screen("your_rankings?seed=3&own=1")
    assert "Your data is no longer here" in reloaded.messages
    reloaded.upload("drinks.csv", ORDERS)
    assert reloaded.messages == ""
    assert "Your data is no longer here" in Screen("trials?data=own&trials=3").messages


def test_what_is_typed_beside_own_data_stays_out_of_the_link_and_is_forgotten_with_it():
    screen = Screen("balancing?view=ratio&matrix=file")
    screen.upload("matrix.csv", MATRIX)
    screen.set("text_input", "First permutation", "3 2 1")
    assert "first" not in screen.link
    assert screen.settings.texts["first"] == "3 2 1"
    screen.click("Forget my data")
    assert (screen.visit.data, screen.link) == ({}, {"view": "ratio", "matrix": "file"})
