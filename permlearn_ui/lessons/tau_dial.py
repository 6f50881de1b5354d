"""The price on the nuclear norm sets the rank, with settings between the whole numbers."""

import numpy as np

from permlearn_core.spectral.experiments.comparison import Point, in_hindsight, on_validation
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import SHORT_STRINGS, Scene

lesson = Lesson("Tau is a continuous rank dial")

TARGET = {"states": 5, "symbols": 3, "size": 20_000, "seed": 2, **SHORT_STRINGS}


def _shown(scene: Scene) -> Point:
    """With no frame set, the page opens on the tau chosen on validation data."""
    path = scene.points("convex")
    return path[scene.frame("tau")] if "tau" in scene.settings else on_validation(path)


def _best_error(scene: Scene, method: str) -> float:
    return in_hindsight(scene.points(method)).score.error


def _shrinkage(point: Point) -> float:
    """B's last singular value, as a share of what it was when states were cheap."""
    unshrunk = np.asarray(_shown(lesson.steps[1].scene).singular_values)
    return float(np.asarray(point.singular_values)[-1] / unshrunk[point.rank - 1])


def _tau_change(scene: Scene) -> float:
    """The factor by which the chosen tau differs from that of the first sample."""
    return _shown(scene).setting / _shown(lesson.steps[2].scene).setting


@lesson.step("svd_vs_convex", TARGET, tau=24)
def large(scene: Scene) -> Card:
    point, smaller = _shown(scene), scene.points("convex")[: scene.whole("tau")]
    return Card(
        "The SVD method is told a whole number of states, and each orange line is its error for one number. "
        "The convex method pays for its states instead, the dots under “Singular values of B”: at the price "
        f"tau = **{point.setting:.3g}** it keeps only **{point.rank}**. Drag Tau left to see more grow in.",
        {"too few, then more": point.rank < scene.setup.states < smaller[0].rank},
    )


@lesson.step("svd_vs_convex", TARGET, tau=8)
def small(scene: Scene) -> Card:
    point, best = _shown(scene), in_hindsight(scene.points("convex"))
    return Card(
        f"When states are cheap, B takes **{point.rank}** of them, though the target has "
        f"{scene.setup.states}. The extra ones fit the noise in the sample, and the error is back up to "
        f"**{point.score.error:.4g}**.",
        {
            "too many states": point.rank > scene.setup.states,
            "a closer fit, a worse model": point.local_loss < best.local_loss
            and point.score.error > 1.2 * best.score.error,
        },
    )


@lesson.step("svd_vs_convex", TARGET)
def wins(scene: Scene) -> Card:
    point, svd = _shown(scene), _best_error(scene, "svd")
    return Card(
        f"In between, at tau = **{point.setting:.3g}**, the error is **{point.score.error:.4g}**, below the "
        f"best SVD rank's **{svd:.4g}**. SVD must keep a faint state whole or drop it. Tau has settings in "
        "between: the last dot of B is there, but shrunken.",
        {"convex wins": point.score.error < svd, "the last dot is shrunken": _shrinkage(point) < 1 / 2},
        Quiz(
            "With 10 times the data, the best tau will be",
            {
                "Smaller": lambda then: _tau_change(then) < 1 / 2,
                "About the same": lambda then: 1 / 2 <= _tau_change(then) <= 2,
                "Larger": lambda then: _tau_change(then) > 2,
            },
        ),
    )


@lesson.step("svd_vs_convex", TARGET, size=200_000)
def more_data(scene: Scene) -> Card:
    point, before = _shown(scene), lesson.steps[2].scene
    return Card(
        f"It fell from {_shown(before).setting:.3g} to **{point.setting:.3g}**, and the error to "
        f"**{point.score.error:.4g}**. Tau is there to hold back noise, and a larger sample has less of it.",
        {
            "10 times the data": scene.setup.size == 10 * before.setup.size,
            "the error fell": point.score.error < _shown(before).score.error,
            "these taus are the best": all(
                _shown(one).score.error < 1.02 * _best_error(one, "convex") for one in (scene, before)
            ),
        },
    )


@lesson.step("svd_vs_convex", TARGET, seed=0)
def loses(scene: Scene) -> Card:
    convex, svd = _best_error(scene, "convex"), in_hindsight(scene.points("svd"))
    return Card(
        f"Convex does not always win: on this other target its best is **{convex:.4g}**, and SVD at rank "
        f"**{svd.rank}** has **{svd.score.error:.4g}**. "
        "One target proves little, so open “Many targets” to see how often each side wins.",
        {"convex loses at every tau": convex > svd.score.error},
    )
