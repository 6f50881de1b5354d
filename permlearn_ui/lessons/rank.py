"""The rank of a Hankel block counts states, and sampling noise can hide it."""

from permlearn_core.spectral import Hankel
from permlearn_core.spectral.experiments.recovery import SAMPLE_SIZES
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import SHORT_STRINGS, Scene

lesson = Lesson("Rank counts states, until noise hides the gap")

BLOCK = {"view": "block", "model": "three", **SHORT_STRINGS}


def _strings(size: int) -> dict[str, int]:
    return {"sample": SAMPLE_SIZES.index(size) + 1}


def _sampled(scene: Scene) -> Hankel:
    return scene.recovery.sampled(SAMPLE_SIZES[scene.frame("sample")])


def _seen(scene: Scene) -> int:
    return scene.recovery.above_noise(_sampled(scene))


@lesson.step("hankel", model="three", string="abba", symbol=2)
def memory(scene: Scene) -> Card:
    states, then = scene.target.states, lesson.steps[1].scene
    side = len(then.recovery.exact.H)
    return Card(
        f"Step through the string: all that this machine remembers of it is {states} numbers, one for each "
        f"state. So a table of probabilities, {side} beginnings by {side} endings, has rank "
        f"{then.recovery.exact.rank}. Now we estimate it by counting {_sampled(then).size:,} strings.",
        {"the rank is the number of states": then.recovery.exact.rank == states},
        Quiz(
            "What rank will the estimate have?",
            {
                f"Still {states}": lambda then: _sampled(then).rank == states,
                "A little more": lambda then: states < _sampled(then).rank < side,
                f"The full {side}": lambda then: _sampled(then).rank == side,
            },
        ),
    )


@lesson.step("hankel", BLOCK, _strings(100_000))
def gap(scene: Scene) -> Card:
    values, rank = _sampled(scene).singular_values, scene.recovery.exact.rank
    drop = values[rank - 1] / values[rank]
    return Card(
        f"The two Hankel blocks look alike, but the slightest noise lifts the rank from **{rank}** to "
        f"**{_sampled(scene).rank}**. So look at the singular values instead. After number {rank} they drop "
        f"by a factor of {drop:.0f}, and that gap counts the states.",
        {"it is the widest gap": (values[:-1] / values[1:]).argmax() + 1 == rank == _seen(scene)},
    )


@lesson.step("hankel", BLOCK, _strings(20))
def hidden(scene: Scene) -> Card:
    sampled = _sampled(scene)
    return Card(
        f"With only **{sampled.size}** strings the noise, the dashed line, has risen to "
        f"**{scene.recovery.noise(sampled):.3g}**. Just **{_seen(scene)}** of the {scene.target.states} "
        "states can be told from it. Press play, and watch the gap open as the line sinks.",
        {"states are hidden, then not": _seen(scene) < scene.target.states == _seen(lesson.steps[1].scene)},
    )


@lesson.step("hankel", BLOCK, _strings(200), model="weather")
def faint(scene: Scene) -> Card:
    recovery, sampled = scene.recovery, _sampled(scene)
    rank, first = recovery.exact.rank, lesson.steps[1].scene.recovery
    faintest = recovery.exact.singular_values[rank - 1]
    return Card(
        f"This model has only **{rank}** states, but the last is faint: its singular value is "
        f"{faintest:.3g}. At **{sampled.size}** strings, plenty for the first model, it is still under the "
        f"noise of **{recovery.noise(sampled):.3g}**. The faintest state decides how much data you need.",
        {
            "it is hidden": faintest < recovery.noise(sampled) and _seen(scene) < rank,
            "the first model's are not": first.above_noise(first.sampled(sampled.size or 0)) > rank,
        },
    )


@lesson.step("hankel", BLOCK, _strings(100_000), model="twins")
def redundant(scene: Scene) -> Card:
    rank, target = scene.recovery.exact.rank, scene.target
    return Card(
        f"This one was built with **{target.states}** states, yet even the exact block has rank **{rank}**. "
        "Two of its states behave alike, so no data could tell them apart. Rank counts the states that are "
        "needed, not those that were drawn.",
        {
            "a state is not needed": rank == target.states - 1,
            "two behave alike": (target.operators[:, 1] == target.operators[:, 2]).all()
            and target.final[1] == target.final[2],
        },
    )
