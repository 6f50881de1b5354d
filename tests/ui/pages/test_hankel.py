import pytest

from tests.ui.screen import Screen

VIEWS = ["product", "block", "rank", "basis", "cuts&tries=3", "tradeoff&draws=1"]


def finished(link):
    screen = Screen(f"hankel?{link}")
    assert screen.panels
    assert not screen.app.error
    return screen


@pytest.mark.parametrize("model", ["three", "endless"])
@pytest.mark.parametrize("view", VIEWS)
def test_the_snippet_prints_what_is_on_screen(view, model):
    finished(f"view={view}&model={model}").check_take_away()


@pytest.mark.parametrize("view", VIEWS)
def test_a_model_that_only_stops_gives_a_picture(view):
    finished(f"view={view}&model=typed&weights=start: 1; a: 0; stop: 1&size=10")


@pytest.mark.parametrize(
    "settings",
    [
        "model=random&states=8&symbols=6&string=",
        "view=rank&size=10&rank=99&basis=cuts&statistic=substring",
        "view=block&model=typed&weights=start: 1 0; a: 0 1; 0 0; stop: 0 1&length=0",
        "view=basis&model=counter&basis=list&list=",
        "view=block&model=typed&weights=start: 1; x: 0.3; y: 0.3; stop: 0.4&basis=list",
        "view=block&model=random&symbols=1&basis=list",
        "view=rank&model=typed&weights=start: 1 0; a: 0.5 0; 0 1; stop: 0.5 0&statistic=substring",
    ],
)
def test_the_ends_of_the_controls_give_a_picture(settings):
    finished(settings)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("string=abz", "'z' is not in the alphabet"),
        ("string=" + "a" * 21, "at most 20"),
        ("view=cuts&model=typed&weights=start: 1; a: 0.99; stop: 0.01", "average 99 symbols"),
        ("view=block&length=6", "127 strings"),
        ("view=block&model=typed&weights=start: .5 .5; a: 1 0; 0 0; stop: 0 1", "does not always stop"),
    ],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"hankel?{settings}").messages


def test_a_faulty_model_stays_in_its_box():
    screen = Screen("hankel?model=typed&weights=start: 1; a: 0.9; stop: 0.2")
    assert "sum to 1.1" in screen.messages
    assert screen.app.text_area[0].value == "start: 1; a: 0.9; stop: 0.2"
