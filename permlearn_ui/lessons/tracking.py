"""Mixing in a little of the uniform matrix lets a learner follow a target that moves."""

import numpy as np

from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import NOISE, Scene

lesson = Lesson("Tracking a target that moves")

GAME = {"data": "switching", "n": 6, "trials": 200, **NOISE}
RACE = GAME | {"learners": "permelearn,fixed_share", "seeds": 1}
_STRETCHES = 4


def _loss(scene: Scene) -> float:
    """Expected, in the trial on screen."""
    return float(scene.run.expected_loss[scene.frame("trial")])


def _by_stretch(scene: Scene) -> list[float]:
    """The mean loss over the later half of each target's time."""
    losses = scene.run.expected_loss.reshape(_STRETCHES, 2, -1)
    return [float(loss) for loss in losses[:, 1].mean(axis=1)]


@lesson.step("trials", GAME, trial=50)
def settled(scene: Scene) -> Card:
    first = scene.run.expected_loss[0]
    return Card(
        f"For {scene.whole('trial')} trials the hidden ranking has stood still, and the loss per trial has "
        f"come down from {first:.3f} to **{_loss(scene):.3f}**. Now the ranking is replaced, and twice more "
        "after that. Press play, and watch W try to keep up.",
        {
            "the first stretch ends here": scene.whole("trial") * _STRETCHES == len(scene.run),
            "the loss has come down": _loss(scene) < first / 2,
        },
    )


@lesson.step("trials", GAME, trial=190)
def stuck(scene: Scene) -> Card:
    since = scene.whole("trial") % (len(scene.run) // _STRETCHES)
    return Card(
        f"{since} trials after the last change the loss is still **{_loss(scene):.3f}**, because W remembers "
        "old losses as well as new ones. Fixed share forgets: after each trial it mixes in a little of the "
        "uniform matrix.",
        {"no better than at the start": _by_stretch(scene)[-1] > scene.run.expected_loss[0]},
        Quiz(
            "Beside PermELearn's, its regret will be",
            {
                "Higher": lambda then: then.regret("fixed_share") >= then.regret("permelearn"),
                "Lower, but above 0": lambda then: (
                    0 <= then.regret("fixed_share") < then.regret("permelearn")
                ),
                "Below 0": lambda then: then.regret("fixed_share") < 0,
            },
        ),
    )


@lesson.step("regret", RACE)
def race(scene: Scene) -> Card:
    return Card(
        f"Fixed share ends at **{scene.regret('fixed_share'):,.2f}**, and PermELearn at "
        f"**{scene.regret('permelearn'):,.2f}**. Regret compares you with the best fixed permutation. "
        "No single one suits all four rankings, so a learner that moves with them can beat it.",
        {"only fixed share beats it": scene.regret("fixed_share") < 0 < scene.regret("permelearn")},
    )


@lesson.step("trials", GAME, learner="fixed_share", trial=190)
def recovered(scene: Scene) -> Card:
    run, plain = scene.run, lesson.steps[1].scene
    least, least_before = (one.run.weights(scene.whole("trial")).min() for one in (scene, plain))
    return Card(
        f"Here is trial {scene.whole('trial')} again: fixed share loses **{_loss(scene):.3f}**, where "
        f"PermELearn lost {_loss(plain):.3f}. Its smallest weight is {least:.1e} rather than "
        f"{least_before:.1e}, so a cell that becomes right has less far to climb. Drag back to see W "
        "re-form after each change.",
        {
            "it loses less, with a higher floor": _loss(scene) < _loss(plain) and least > least_before,
            "it recovers every time": max(_by_stretch(scene)) < 0.6 * run.expected_loss[0],
        },
    )


@lesson.step("regret", RACE, data="noisy")
def premium(scene: Scene) -> Card:
    shared, plain = scene.regret("fixed_share"), scene.regret("permelearn")
    late = [np.diff(scene.standings[name].mean_regret)[-50:].mean() for name in ("fixed_share", "permelearn")]
    return Card(
        "Forgetting is insurance, and it has a premium. When the ranking never changes, fixed share keeps "
        f"paying for doubts that it does not need. Its regret climbs on to **{shared:,.2f}**, while "
        f"PermELearn's levels off at **{plain:,.2f}**.",
        {"it costs more": shared > plain, "one climbs as the other levels off": late[0] > 3 * late[1]},
    )
