import pytest

from permlearn_core.permutations import LEARNERS, SOURCES
from tests.ui.screen import Screen


@pytest.mark.parametrize(
    "settings",
    [
        "trials=12&seed=3&eta=2",
        "data=airlines&motif=mixed",
        "data=slots&learner=self_tuning",
        "n=3&motif=typed&trials=4",
        "view=adversary&moves3=C B A|0 1 0;1 0 0;0 0 1",
    ],
)
def test_the_snippet_prints_what_is_on_screen(settings):
    Screen(f"trials?{settings}").check_take_away()


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize("view", ["run", "slow"])
def test_every_learner_plays_the_smallest_game(learner, view):
    screen = Screen(f"trials?learner={learner}&view={view}&n=2&trials=1")
    assert screen.frames
    assert "nan" not in screen.text.split()


@pytest.mark.parametrize(
    "settings", [*(f"data={name}" for name in SOURCES), "eta=0", "eta=1000&noise=1", "noise=0&n=201"]
)
def test_every_source_and_extreme_gives_a_picture(settings):
    screen = Screen(f"trials?trials=2&{settings}")
    assert (len(screen.frames), screen.messages) == (2, "")


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("n=3000&trials=1000000", "too many"),
        ("n=13&learner=hedge", "at most 12"),
        ("n=2&motif=typed&motif2=0 2;1 0", "row 1, column 2"),
        ("view=adversary&moves3=", "Make the first move"),
    ],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"trials?{settings}").messages
