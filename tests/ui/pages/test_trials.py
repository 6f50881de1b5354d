import numpy as np
import pytest

from permlearn_core import examples, permutations, pulse
from permlearn_core.permutations import LEARNERS, SOURCES
from permlearn_plots.views import own
from tests.ui.screen import Screen


@pytest.mark.parametrize(
    "settings",
    [
        "trials=12&seed=3&eta=2",
        "data=airlines&motif=mixed",
        "data=slots&learner=self_tuning",
        "data=coins&n=5&places=2&seats=3&trials=12&learner=bandit",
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
        ("view=adversary", "Make the first move"),
    ],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"trials?{settings}").messages


def test_a_bare_link_opens_on_the_airlines_and_stays_there():
    screen = Screen("trials")
    assert (screen.link, screen.resting_frames[0].position) == ({}, "Trial 10 of 365 · 2013-01-10")
    screen.set("number_input", "Seed", 4)
    assert screen.link == {"data": "airlines", "seed": "4"}


def test_any_other_link_starts_from_the_made_up_rankings_and_stays_there():
    screen = Screen("trials?seed=4")
    losses = permutations.noisy_rankings(8, 200, 0.3, seed=4).losses("distance")
    run = permutations.play(LEARNERS["permelearn"].make(losses), losses, seed=4)
    assert screen.link == {"seed": "4"}
    assert screen.resting_frames[0].readouts["Regret so far"] == f"{run.regret[9]:.2f}"
    screen.set("number_input", "Seed", 0)
    assert screen.link == {"data": "noisy"}
    screen.click("Reset")
    assert screen.link == {"data": "airlines"}
    screen.set("selectbox", "Data", "noisy")
    assert screen.link == {"data": "noisy"}


def test_the_predicted_ranking_stands_beside_the_real_one_and_the_caption_tells_of_both():
    screen = Screen("trials?data=airlines&trial=40")
    (frame,), run = screen.resting_frames, screen.run_snippet()["run"]
    real = examples.airline_punctuality().to_frame().iloc[39].sort_values().index.tolist()
    predicted = [run.items[item] for item in run.trial(39).draw().permutation.argsort()]
    assert [frame.changes["ranking"][f"data[{side}].text"] for side in (0, 1)] == [predicted, real]
    assert f"put {predicted[0]} on top" in frame.caption
    worst = max(run.items, key=lambda item: abs(predicted.index(item) - real.index(item)))
    assert f"{worst} was put {predicted.index(worst) + 1}" in frame.caption


def test_an_order_keeps_its_colour_and_its_line_while_its_weight_moves():
    screen = Screen("trials?n=4&trials=40&noise=0&eta=1")
    best = " › ".join(f"Item {item + 1}" for item in screen.run_snippet()["run"].best_permutation.argsort())
    lines = [frame.changes["orders"]["data[0].text"][0] for frame in screen.frames]
    assert all(line.endswith(best) for line in lines)
    assert ("25%" in lines[0], "100%" in lines[-1]) == (True, True)
    strip, key = screen.panels["components"].figure.data, screen.panels["orders"].figure.data[0]
    assert [band["fillcolor"] for band in strip] == list(key["marker"]["color"])
    np.testing.assert_allclose(sum(np.array(band["y"]) for band in strip), 1, atol=1e-6)


def test_items_that_took_no_part_are_not_drawn_as_if_they_had():
    rankings = permutations.Rankings.from_positions([[1, 2, 3], [2, np.nan, 1]], "ABC", absent="away")
    frame = Screen("trials?data=own", rankings=own(rankings)).frames[1]
    assert np.isnan(frame.changes["loss"]["data[0].z"]).all(axis=1).tolist() == [False, True, False]
    assert frame.changes["before"]["data[1].y"].tolist() == [1, 3]
    assert frame.changes["ranking"]["data[1].text"] == ["C", "A"]
    assert sorted(frame.changes["ranking"]["data[0].text"]) == ["A", "C"]
    assert frame.caption.startswith("Only 2 of the 3 took part.")


def test_a_bandits_unseen_cells_are_covered_beside_the_means_of_those_it_saw():
    frames = Screen("trials?data=random&n=3&trials=6&learner=bandit").frames
    seen = np.array([frame.changes["loss"]["data[0].z"] for frame in frames])
    for frame, matrix in zip(frames, seen, strict=True):
        assert (np.argwhere(~np.isnan(matrix))[:, 1] + 1).tolist() == frame.changes["before"][
            "data[1].x"
        ].tolist()
    means = np.ma.masked_invalid(seen).mean(axis=0).filled(np.nan)
    np.testing.assert_allclose(frames[-1].changes["estimates"]["data[0].z"], means)


@pytest.mark.parametrize("view", ["run", "slow"])
@pytest.mark.parametrize("learner", ["fixed_share", "leader", "bandit", "thompson"])
def test_rectangular_losses_keep_their_names_and_forbidden_pairs(view, learner):
    array = np.random.default_rng(0).random((3, 3, 2))
    shifts = {"places": ["Day", "<b>Night"], "capacities": 2, "forbidden": [("Ann", "Day")]}
    losses = permutations.Losses.from_array(array, ["Ann", "Bo", "Cy"], **shifts)
    screen = Screen(f"trials?data=own&view={view}&learner={learner}", rankings=own(losses))
    assert list(screen.panels["loss"].figure.layout.xaxis.ticktext) == ["Day", "&lt;b&gt;Night"]
    loss = screen.frames[-1].changes["loss"]["data[0].z"]
    assert (loss.shape, np.isnan(loss[0, 0])) == ((3, 2), True)


def test_the_adversary_starts_empty_lists_the_moves_and_can_start_over():
    screen = Screen("trials?view=adversary")
    assert not screen.players
    for move in ("c b a", "b a c"):
        screen.widget("text_area", "Your move").set_value(move)
        screen.click("Make the move")
    assert screen.shown.caption.replace("*", "").split() == [
        "Your",
        "moves:",
        "1.",
        "c",
        "b",
        "a",
        "2.",
        "b",
        "a",
        "c",
    ]
    screen.click("Start over")
    assert (screen.players, screen.link) == ([], {"view": "adversary"})


def test_making_a_frame_can_be_stopped(monkeypatch):
    movie = Screen("trials?trials=20").players[0].movie
    monkeypatch.setattr(pulse, "_INTERVAL", 0)

    def stop(done, total):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        next(movie.frames(12, 13, progress=stop))


def test_the_snippet_says_how_to_install_the_package():
    assert "pip install ." in Screen("trials?trials=2").app.code[-1].value.splitlines()[0]


def test_an_uploaded_file_of_rectangular_losses_plays_with_the_seats_given():
    cells = [f"{day},{who},{shift}" for day in (1, 2) for who in "ABCD" for shift in ("Day", "Night")]
    rows = [
        f"{cell},{loss:.2f}" for cell, loss in zip(cells, np.random.default_rng(0).random(16), strict=True)
    ]
    upload = Screen("your_rankings?learners=leader")
    upload.upload("rota.csv", "\n".join(["trial,item,position,loss", *rows]))
    upload.set("number_input", "Seats in each position", 2)
    frame, _ = Screen("trials?data=own", **upload.visit.data).frames
    assert sorted(frame.changes["before"]["data[1].x"]) == [1, 1, 2, 2]
