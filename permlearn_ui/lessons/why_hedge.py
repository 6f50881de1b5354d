"""Following the leader can be trapped, and no learner escapes a regret of order n ln n."""

import numpy as np

from permlearn_core.permutations import KnockOut
from permlearn_core.permutations.learners.bounds import initial_divergence
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import NOISE, Scene

lesson = Lesson("Why hedge at all?")

RACE = {"n": 6, "trials": 100, "learners": "permelearn,leader"}
TRAP = RACE | {"data": "leader_trap"}
KNOCK_OUT = {"data": "knock_out", "learners": "permelearn,self_tuning,leader"}


def _growth(scene: Scene, learner: str = "permelearn") -> float:
    """Against the shorter run in the trap."""
    return scene.regret(learner) / lesson.steps[1].scene.regret(learner)


def _toll(scene: Scene) -> float:
    return KnockOut(scene.whole("n"), scene.whole("trials")).toll


def _everyone_pays(scene: Scene) -> bool:
    return all(scene.regret(learner) >= _toll(scene) for learner in scene.standings)


@lesson.step("regret", RACE, NOISE, data="noisy", seeds=3)
def steady(scene: Scene) -> Card:
    return Card(
        "Regret is what you lost, less what the best fixed permutation lost. The obvious plan is to follow "
        "the leader: play whichever permutation has lost least so far. On steady data that wins easily, "
        f"with regret **{scene.regret('leader'):,.2f}** against PermELearn's "
        f"**{scene.regret('permelearn'):,.2f}**.",
        {"the leader wins easily": 5 * scene.regret("leader") < scene.regret("permelearn")},
    )


@lesson.step("regret", TRAP)
def trapped(scene: Scene) -> Card:
    regret = scene.standings["leader"].mean_regret
    return Card(
        "Now two permutations take turns to lose, each just as it takes the lead. The leader is wrong every "
        f"time, and its regret is **{regret[-1]:,.2f}**; PermELearn spreads its bets, and has "
        f"**{scene.regret('permelearn'):,.2f}**.",
        {
            "the leader pays in full": scene.standings["leader"].total_loss[0]
            > scene.whole("n") * (len(regret) - 1),
            "PermELearn does better": scene.regret("permelearn") < regret[-1],
        },
        Quiz(
            "With 4 times the trials, PermELearn's regret roughly",
            {
                "Stays level": lambda then: round(_growth(then)) == 1,
                "Doubles": lambda then: round(_growth(then)) == 2,
                "Quadruples": lambda then: round(_growth(then)) == 4,
            },
        ),
    )


@lesson.step("regret", TRAP, trials=400)
def longer(scene: Scene) -> Card:
    return Card(
        f"The leader's regret grew {_growth(scene, 'leader'):.1f} times, to "
        f"**{scene.regret('leader'):,.2f}**. PermELearn's, with its rate tuned to the longer run, grew "
        f"{_growth(scene):.1f} times, to **{scene.regret('permelearn'):,.2f}**: like the square root of the "
        "number of trials. So its regret per trial fades away, and the leader's never does.",
        {
            "4 times the trials": len(scene.losses) == 4 * len(lesson.steps[1].scene.losses),
            "linear against square root": np.allclose(
                [_growth(scene, "leader"), _growth(scene)], [4, 2], 0.05
            ),
        },
    )


@lesson.step("regret", KNOCK_OUT, n=8, trials=7)
def knocked_out(scene: Scene) -> Card:
    return Card(
        f"Could a cleverer learner have no regret? This adversary keeps {scene.whole('n')} permutations, and "
        "each trial knocks out the one that you trust most, so that the last has lost nothing. Any learner "
        f"pays at least **{_toll(scene):,.2f}**, and the best here pays "
        f"**{min(map(scene.regret, scene.standings)):,.2f}**.",
        {"everyone pays": _everyone_pays(scene), "the survivor lost nothing": scene.run.best_loss == 0},
    )


@lesson.step("regret", KNOCK_OUT, n=32, trials=31)
def the_price(scene: Scene) -> Card:
    n, before = scene.whole("n"), lesson.steps[3].scene
    scale = initial_divergence(n)
    return Card(
        f"With {n} items anyone pays at least **{_toll(scene):,.2f}**. That is {_toll(scene) / scale:.0%} "
        f"of n ln n = **{scale:,.2f}**, a share that grows with n. The same n ln n stands in PermELearn's "
        "bound: it is the price of not knowing the best permutation in advance.",
        {
            "everyone pays": _everyone_pays(scene),
            "the share grows": _toll(before) / initial_divergence(before.whole("n"))
            < _toll(scene) / scale
            < 1,
        },
    )
