import math

import pytest

from permlearn_core.permutations import LEARNERS
from tests.ui.screen import Screen

GAME_VIEWS = ["race", "eta", "proof"]


@pytest.mark.parametrize(
    "settings",
    [
        *(f"view={view}&n=4&trials=12&seed=5" for view in GAME_VIEWS),
        "view=race&data=knock_out&trials=7",
        "view=proof&eta=0&trials=3",
        "view=both&n=3&trials=10",
        "view=bandit&trials=10&seeds=2",
        "view=bounds&items=7",
        *(f"view={view}&data=coins&n=5&places=2&seats=2&trials=12" for view in ("race", "eta")),
        "view=hedge",
        "view=hedge&matrix=vanishing",
        "view=hedge&matrix=random&size=12",
        "view=hedge&matrix=random&size=1",
    ],
)
def test_the_snippet_prints_what_is_on_screen(settings):
    Screen(f"regret?{settings}").check_take_away()


@pytest.mark.parametrize("view", GAME_VIEWS)
@pytest.mark.parametrize("settings", ["n=2&trials=1", "n=2&trials=3&noise=0&eta=1000"])
def test_the_smallest_games_are_drawn(view, settings):
    assert Screen(f"regret?view={view}&{settings}&learners={','.join(LEARNERS)}").panels


def test_a_learner_that_refuses_the_size_is_named_and_the_rest_race():
    screen = Screen("regret?n=13&trials=5&learners=hedge,leader")
    assert "Hedge sits this race out" in screen.messages
    assert screen.table("Learner")["Learner"].tolist() == ["Follow the leader"]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("learners=", "No learner is racing"),
        ("view=eta&learner=hedge&n=13&trials=2", "at most 12"),
        ("view=proof&data=coins&places=2&trials=2", "permutations"),
        ("view=hedge&matrix=random&size=13", "at most 12"),
        ("view=hedge&matrix=impossible", "no perfect matching"),
    ],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"regret?{settings}").messages


@pytest.mark.parametrize("view", ["race", "eta"])
def test_an_estimate_is_labelled(view):
    (panel,) = Screen(f"regret?view={view}&trials=3&learner=perturbed_leader").panels.values()
    assert "Perturbed leader (Monte Carlo estimate)" in [trace["name"] for trace in panel.figure.data]


def test_a_far_bound_is_left_to_the_table():
    screen = Screen("regret?data=random&n=10&trials=3&learners=hedge&seeds=1")
    row = screen.table("Learner").iloc[0]
    _, top = screen.panels["race"].figure.layout.yaxis.range
    assert float(row["Final regret"]) < top < 2 * float(row["Final regret"]) < float(row["Bound"])


def test_the_page_opens_on_an_easy_and_a_hostile_stream_that_bear_out_its_words():
    screen = Screen("regret")
    assert list(screen.panels) == ["noisy", "leader_trap"]
    regret = {name: float(value.replace(",", "")) for name, value in screen.shown.readouts.items()}
    assert regret["Regret of leader on the easy stream"] < regret["Regret of permelearn on the easy stream"]
    assert (
        regret["Regret of leader on the hostile stream"]
        > 5 * regret["Regret of permelearn on the hostile stream"]
    )


def test_a_link_that_names_no_view_is_still_a_race():
    assert list(Screen("regret?trials=5").panels) == ["race"]


def test_the_bounds_are_the_papers():
    readouts = Screen("regret?view=bounds&items=7&best=50").shown.readouts
    for name, start in (("permelearn", 7 * math.log(7)), ("hedge", 7 * math.log(5040))):
        assert readouts[f"Bound of {name}"] == f"{math.sqrt(100 * start) + start:,.0f}"
    assert readouts["Bound of perturbed_leader"] == f"{50 + 8 * 7**3 * (1 + math.log(7)):,.0f}"


def test_a_learner_of_permutations_sits_out_a_race_with_seats():
    screen = Screen("regret?data=coins&n=4&places=2&seats=2&trials=5&learners=hedge,leader")
    assert "Hedge sits this race out: it plays only one item to a place" in screen.messages
    assert screen.table("Learner")["Learner"].tolist() == ["Follow the leader"]
