"""No amount of data makes up for a basis that cannot reach a state."""

from permlearn_core.spectral import spell
from permlearn_core.spectral.experiments.completeness import Corner, growing_basis
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import SHORT_STRINGS, Scene

lesson = Lesson("The basis decides what can be learned")

LEARNING = {"view": "rank", "model": "counter", "size": 1000, "rank": 4, **SHORT_STRINGS}
GROWING = {"view": "basis", "model": "counter", **SHORT_STRINGS, "length": 3}


def _gain(scene: Scene) -> float:
    """How many times smaller the error is than at the first try."""
    return lesson.steps[1].scene.learned.error / scene.learned.error


def _corner(scene: Scene) -> Corner:
    return growing_basis(scene.recovery)[scene.frame("rows")]


@lesson.step("hankel", model="counter", string="aaaa", symbol=1)
def counting(scene: Scene) -> Card:
    target = scene.target
    return Card(
        f"This machine counts a's round a ring of {target.states} states, and can stop only when the count "
        f"is a multiple of {target.states}. Step through {scene.settings['string']}: it takes the whole ring "
        f"to reach its probability, **{target.value(scene.settings['string']):.4g}**.",
        {"it counts": all((target.value("a" * k) > 0) == (k % target.states == 0) for k in range(13))},
    )


@lesson.step("hankel", LEARNING)
def first_try(scene: Scene) -> Card:
    return Card(
        f"We learn it from {scene.whole('size'):,} strings, at the right rank. The basis, which names the "
        f"Hankel block's rows and columns, is every string up to length {scene.whole('length')}. The L1 "
        f"error is a poor **{scene.learned.error:.4g}**.",
        {"the right rank": scene.whole("rank") == scene.target.states, "poor": scene.learned.error > 0.3},
        Quiz(
            "With 100 times the data, the error will",
            {
                "Fall about tenfold": lambda then: _gain(then) >= 5,
                "Roughly halve": lambda then: 1.3 <= _gain(then) < 5,
                "Barely move": lambda then: _gain(then) < 1.3,
            },
        ),
    )


@lesson.step("hankel", LEARNING, size=100_000)
def more_data(scene: Scene) -> Card:
    recovery = scene.recovery
    exact = recovery.learn(recovery.exact, recovery.exact.rank)
    return Card(
        f"It is still **{scene.learned.error:.4g}**. Even exact probabilities would leave {exact.error:.4g}, "
        "so noise is not the trouble. The dots along the bottom are real strings that the learner thinks "
        "impossible.",
        {
            "100 times the data": scene.whole("size") == 100 * lesson.steps[1].scene.whole("size"),
            "exact ones do no better": exact.error > 0.9 * scene.learned.error,
            "real strings get 0": recovery.truth[scene.learned.values == 0].any(),
        },
    )


@lesson.step("hankel", GROWING, rows=7)
def incomplete(scene: Scene) -> Card:
    block, target = _corner(scene).hankel, scene.target
    reached = target.forward_vectors(block.basis.prefixes).any(axis=0)
    left = target.backward_vectors(block.basis.suffixes).any(axis=0)
    return Card(
        f"Here is that block, exact, and its rank is only **{block.rank} of {target.states}**. No prefix is "
        f"long enough to reach state {reached.argmin() + 1}, and no suffix long enough to get from state "
        f"{left.argmin() + 1} to a stop. What the block cannot see, the SVD method cannot learn.",
        {
            "it is that block": block.basis == lesson.steps[1].scene.recovery.exact.basis,
            "those states are the missing ones": (~reached).sum() == (~left).sum() == 1
            and (reached & left).sum() == block.rank,
        },
    )


@lesson.step("hankel", GROWING, rows=8)
def complete(scene: Scene) -> Card:
    corner, states = _corner(scene), scene.target.states
    return Card(
        f"Add one string, {spell(corner.hankel.basis.prefixes[-1])}, as a prefix and as a suffix. The rank "
        f"jumps to **{corner.hankel.rank} of {states}**, and the error drops to "
        f"**{corner.learned.error:.4g}**. Such a basis is called complete.",
        {"complete and exact": corner.hankel.rank == states and corner.learned.error == 0},
    )


@lesson.step("hankel", LEARNING, length=3)
def second_try(scene: Scene) -> Card:
    return Card(
        f"Back to just {scene.whole('size'):,} strings, with a basis up to length {scene.whole('length')}. "
        f"The error is **{scene.learned.error:.4g}**, far below what 100 times the data gave on the short "
        "basis. Open “Random cuts” to see a way of finding a complete basis without knowing the machine.",
        {"far below": 3 * scene.learned.error < lesson.steps[2].scene.learned.error},
    )
