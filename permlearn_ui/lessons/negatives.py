"""Nothing in the SVD method keeps a learned probability above 0."""

import numpy as np

from permlearn_core import spectral
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import SHORT_STRINGS, Scene

lesson = Lesson("Negative probabilities")

LEARNING = {"view": "rank", "model": "three", "size": 1000, "rank": 3, **SHORT_STRINGS}


def _lowest(scene: Scene) -> float:
    return float(scene.learned.values.min())


def _shrank(scene: Scene) -> bool:
    return _lowest(scene) > _lowest(lesson.steps[1].scene)


@lesson.step("hankel", model="three", string="bbb", symbol=3)
def impossible(scene: Scene) -> Card:
    string = scene.settings["string"]
    return Card(
        "Every weight in this machine is a chance, so no product of them can be negative. The lowest is "
        f"reached by {string}: no arrow writes a third b, so its probability is exactly "
        f"**{scene.target.value(string):g}**. Now we hide the machine, and learn it from its strings.",
        {
            "no weight is negative": scene.target.operators.min() >= 0,
            "the string is impossible": scene.target.value(string) == 0,
        },
    )


@lesson.step("hankel", LEARNING)
def below_zero(scene: Scene) -> Card:
    learned = scene.learned
    near = np.isclose(learned.values, scene.recovery.truth, rtol=0.5)
    return Card(
        "The SVD method solves linear equations, and nothing tells it that these are chances. Its weights "
        "can have either sign, so noise can tip their product below 0. "
        f"Most strings come out well, but **{learned.negatives}** of the **{len(learned.values)}** "
        f"get a value below 0, the lowest **{_lowest(scene):.3g}**.",
        {
            "some weights are negative": learned.automaton.operators.min() < 0,
            "some values are": learned.negatives > 0,
            "most are within a half of the truth": near.mean() > 0.5,
        },
        Quiz(
            "With 100 times the data, the negative values will",
            {
                "Vanish": lambda then: not then.learned.negatives,
                "Shrink, but stay": lambda then: then.learned.negatives and _shrank(then),
                "Grow": lambda then: not _shrank(then),
            },
        ),
    )


@lesson.step("hankel", LEARNING, size=100_000)
def more_data(scene: Scene) -> Card:
    learned, before = scene.learned, lesson.steps[1].scene
    return Card(
        f"The L1 error fell from {before.learned.error:.4g} to **{learned.error:.4g}**, yet "
        f"**{learned.negatives}** values are still negative. Look where the crosses are: all at a true "
        "probability of 0. There the smallest error, if it is downward, goes below 0.",
        {
            "100 times the data": scene.whole("size") == 100 * before.whole("size"),
            "the error fell": learned.error < before.learned.error,
            "only impossible strings": not scene.recovery.truth[learned.values < 0].any(),
        },
    )


@lesson.step("hankel", LEARNING, model="twins", rank=5)
def too_many_states(scene: Scene) -> Card:
    recovery, size = scene.recovery, scene.whole("size")
    right = recovery.learn(recovery.sampled(size), recovery.exact.rank)
    mended = spectral.fit(recovery.sample.take(np.arange(size)), "svd").model
    return Card(
        f"This model has no impossible strings, and at its true rank, **{recovery.exact.rank}**, none of "
        f"these is negative. But at rank **{scene.whole('rank')}** the spare states fit noise, and "
        f"**{scene.learned.negatives}** are. So a model meant for use, as on “Your sequences”, puts a small "
        "floor under each next symbol's chance.",
        {
            "none is impossible": recovery.truth.min() > 0,
            "the spare states are to blame": right.negatives == 0 < scene.learned.negatives,
            "the floor works": np.isfinite(mended.log_probability(recovery.strings)).all(),
        },
    )
