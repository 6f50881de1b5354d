"""What a step says once its readouts are known. The dashboard and the site both show this."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from permlearn_plots.lessons.conditions import holds
from permlearn_plots.lessons.model import Lesson, Mistake, Passage
from permlearn_plots.lessons.quotes import QUOTE, filled_in, readout


@dataclass(frozen=True)
class Prompt:
    """A question and its options, in Markdown."""

    text: str
    options: Sequence[str]
    predicts: bool

    @property
    def asking(self) -> str:
        return f"**{'Predict' if self.predicts else 'Question'}:** {self.text}"


@dataclass(frozen=True)
class Card:
    """`text` is Markdown. `settles` is the prediction of the step before, whose answer this step shows."""

    text: str
    asks: Prompt | None
    settles: Prompt | None


def card_of(lesson: Lesson, part: int) -> Card:
    earlier = _prompt(lesson, part - 1) if part > 1 else None
    settled = earlier if earlier and earlier.predicts else None
    return Card(filled_in(lesson, part, lesson.step(part).words), _prompt(lesson, part), settled)


def _prompt(lesson: Lesson, part: int) -> Prompt | None:
    if not (quiz := lesson.step(part).quiz):
        return None
    options = [filled_in(lesson, part, option.words) for option in quiz.options]
    return Prompt(filled_in(lesson, part, quiz.words), options, quiz.predicts)


def right_answer(lesson: Lesson, part: int) -> int:
    """To the question of step `part`, counted from 1."""
    quiz = lesson.step(part).quiz
    assert quiz
    right = [
        number
        for number, option in enumerate(quiz.options, start=1)
        if option.marked or (option.condition and holds(lesson, part, option.condition))
    ]
    if len(right) != 1:
        conditions = [option.condition for option in quiz.options if option.condition]
        raise quiz.words.mistake(
            f"Exactly one answer must be right, and {len(right) or 'none'} of these are."
            + (_values(lesson, part, conditions) or " Put [x] before the right one.")
        )
    return right[0]


def verdict(prompt: Prompt, right: int, guess: int | None) -> str:
    """Markdown, to follow the question.

    >>> verdict(Prompt("Which?", ["This", "That"], predicts=True), right=2, guess=1)
    '✗ You said “This”, but it is “That”.'
    """
    answer = f"“{prompt.options[right - 1]}”"
    if guess is None:
        return f"The answer is {answer}."
    return (
        f"✓ Yes: {answer}."
        if guess == right
        else f"✗ You said “{prompt.options[guess - 1]}”, but it is {answer}."
    )


def check_lesson(lesson: Lesson) -> Iterator[Mistake]:
    """Compute every step, and yield the first mistake in each."""
    for part, step in enumerate(lesson.steps, start=1):
        try:
            step.readouts()
            card_of(lesson, part)
            if step.quiz:
                right_answer(lesson, part)
            for check in step.checks:
                if not holds(lesson, part, check):
                    raise check.mistake(f"This check does not hold.{_values(lesson, part, [check])}")
            for changes in step.variants().values():
                step.show(changes)
        except Mistake as mistake:
            yield mistake


def _values(lesson: Lesson, part: int, conditions: Sequence[Passage]) -> str:
    quoted = {
        quote[0]: readout(lesson, part, condition, quote)
        for condition in conditions
        for quote in QUOTE.finditer(condition.text)
    }
    return "".join(f" {quote} is {value}." for quote, value in quoted.items())
