"""What a lesson is: steps, each a link to a page and a card written from the engine's results there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from permlearn_ui.lessons.scene import Scene


@dataclass(frozen=True)
class Quiz:
    """Each option's test is put to the next step's scene, whose picture shows the answer."""

    prompt: str
    options: Mapping[str, Callable[[Scene], object]]

    def answer(self, scene: Scene) -> str:
        (right,) = (option for option, holds in self.options.items() if holds(scene))
        return right


@dataclass(frozen=True)
class Card:
    """`text` is Markdown in which bold marks what is quoted from the page.

    `claims` maps each thing that the text asserts in words to whether the engine bears it out.
    """

    text: str
    claims: Mapping[str, object]
    question: Quiz | None = None


Writer = Callable[[Scene], Card]


@dataclass(frozen=True)
class Step:
    scene: Scene
    write: Writer

    def card(self) -> Card:
        return self.write(self.scene)


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    steps: list[Step] = field(default_factory=list)

    def step(self, page: str, *shared: Mapping[str, object], **own: object) -> Callable[[Writer], Writer]:
        """Add a step that opens `page` with these settings, named as in its URL. Later ones win."""
        settings = {name: str(value) for group in (*shared, own) for name, value in group.items()}

        def add(write: Writer) -> Writer:
            self.steps.append(Step(Scene(page, settings), write))
            return write

        return add
