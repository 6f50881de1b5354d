"""The regret bound follows from a budget of relative entropy."""

import math

import numpy as np

from permlearn_core.permutations import entropy_progress
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import NOISE, Scene

lesson = Lesson("The proof as a picture")

GAME = NOISE | {"data": "noisy", "n": 5, "trials": 40, "noise": 0.5, "eta": 0.5}
_ROUNDING = 1e-7


def _setbacks(scene: Scene) -> int:
    """The trials in which balancing moved W away from U."""
    return int((entropy_progress(scene.run).balancing < -_ROUNDING).sum())


@lesson.step("trials", GAME, view="slow", trial=2, stage=4)
def two_moves(scene: Scene) -> Card:
    trial = scene.run.trial(scene.frame("trial"))
    return Card(
        "An update is two moves: multiply, so that costly cells shrink, and then balance. We want W to close "
        "in on U, the best permutation in hindsight, but balancing looks at neither U nor the losses.",
        {"the update multiplies": trial.update is not None and trial.update.eta > 0},
        Quiz(
            "How often will balancing push W away from U?",
            {
                "Never": lambda then: _setbacks(then) == 0,
                "Now and then": lambda then: 0 < _setbacks(then) < len(then.run) / 3,
                "Often": lambda then: _setbacks(then) >= len(then.run) / 3,
            },
        ),
    )


@lesson.step("regret", GAME, view="proof", trial=2)
def balancing(scene: Scene) -> Card:
    progress = entropy_progress(scene.run)
    return Card(
        "Measure the distance from U to W by relative entropy, D(U, W). Balancing is a projection onto a "
        "convex set that holds U, so it can only shorten that distance: by "
        f"**{progress.balancing[scene.frame('trial')]:.4f}** in this trial. No orange bar points down.",
        {"balancing never loses": _setbacks(scene) == 0},
    )


@lesson.step("regret", GAME, view="proof", trial=3)
def promise(scene: Scene) -> Card:
    progress, t = entropy_progress(scene.run), scene.frame("trial")
    return Card(
        "Multiplying comes with a promise: the more the learner loses beyond what U loses, the further D "
        f"must fall. Here the promise is **{progress.lower_bound[t]:z.4f}**, and multiplying makes "
        f"**{progress.multiplication[t]:z.4f}**. Step through the trials: it never falls short.",
        {
            "something is promised here": progress.lower_bound[t] > 0,
            "the promise is kept": (progress.multiplication >= progress.lower_bound - _ROUNDING).all(),
        },
    )


@lesson.step("regret", GAME, view="proof", trial=27)
def setback(scene: Scene) -> Card:
    progress, t = entropy_progress(scene.run), scene.frame("trial")
    return Card(
        "When U itself has a bad trial, the promise is negative and W may move away. Here D rises from "
        f"**{progress.divergence[t]:.4f}** to **{progress.divergence[t + 1]:.4f}**. That does no harm, "
        "since the learner lost less than U did, and regret only compares the two.",
        {
            "D rises, as it may": progress.lower_bound[t] < progress.total[t] < 0,
            "the learner beat U": scene.run.expected_loss[t]
            < scene.run.trial(t).loss[np.arange(scene.run.n), scene.run.best_permutation].sum(),
        },
    )


@lesson.step("regret", GAME, view="proof", trial=40)
def budget(scene: Scene) -> Card:
    run, progress = scene.run, entropy_progress(scene.run)
    eta, start, paid = float(scene.settings["eta"]), progress.divergence[0], run.expected_loss.sum()
    limit = (start + eta * run.best_loss) / -math.expm1(-eta)
    return Card(
        f"D starts at n ln n = **{start:,.2f}** and cannot go below 0, so all the promises together come to "
        "no more than that. Rearrange, and you have the theorem: the learner's total loss is at most "
        f"**{limit:,.2f}**, where U's is **{run.best_loss:,.2f}**. It was in fact **{paid:,.2f}**.",
        {
            "D starts at n ln n": math.isclose(start, run.n * math.log(run.n)),
            "the budget holds": progress.divergence.min() >= 0 and progress.lower_bound.sum() <= start,
            "the theorem holds": paid <= limit,
        },
    )
