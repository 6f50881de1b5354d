import pytest

from tests.ui.screen import Screen

VIEWS = ["tau", "targets&targets=2", "sizes&samples=1", "loss", "baselines"]
SMALL = "size=300&basis=symbols"


@pytest.mark.parametrize(
    "settings", [*(f"view={view}&{SMALL}" for view in VIEWS), "target=phonemes&substrings=10&sequences=500"]
)
def test_the_snippet_prints_what_is_on_screen(settings):
    Screen(f"svd_vs_convex?{settings}").check_take_away()


@pytest.mark.parametrize("view", VIEWS)
def test_ten_strings_from_the_smallest_target_give_a_picture(view):
    screen = Screen(f"svd_vs_convex?view={view}&size=10&states=1&symbols=1&basis=length&length=0")
    assert screen.panels
    assert not screen.app.error


@pytest.mark.parametrize(
    "settings", ["basis=cuts&statistic=prefix", "basis=frequent&statistic=substring&target=hmm", "basis=list"]
)
def test_every_basis_and_statistic_converges(settings):
    screen = Screen(f"svd_vs_convex?size=500&{settings}")
    assert screen.frames
    assert "not converged" not in screen.text


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("length=6", "1,093 strings"), ("basis=list&list=az", "'z' is not in the alphabet")],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"svd_vs_convex?{settings}").messages
