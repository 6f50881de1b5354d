"""A visitor's place in a lesson, and the settings that spell it in an address."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import streamlit as st

from permlearn_plots.lessons import Course, Lesson, Step
from permlearn_plots.lessons.reading import PLACE
from permlearn_ui.launcher import LESSONS_VARIABLE
from permlearn_ui.shell.address import OWN, PRESENTER

LESSON, PART, GUESS, ANSWERS, CHANGED = PLACE
"""`GUESS` is the option chosen in the step before, and `ANSWERS` has those of the other steps, as "2-1,4-3".

`CHANGED` tells a step whose settings were put back to the page's defaults from a link that names no settings.
"""


def current_course() -> Course:
    folder = os.environ.get(LESSONS_VARIABLE)
    return Course.read(Path(folder) if folder else None)


def page_settings(texts: Mapping[str, str]) -> dict[str, str]:
    """Those that belong to the page itself."""
    return {name: text for name, text in texts.items() if name not in {*PLACE, PRESENTER, OWN}}


@dataclass(frozen=True)
class Place:
    """`guesses` are the options chosen so far, by the part that asked. All count from 1."""

    lesson: Lesson
    part: int = 1
    guesses: Mapping[int, int] = field(default_factory=dict)

    @property
    def step(self) -> Step:
        return self.lesson.step(self.part)

    @property
    def script(self) -> str:
        return f"pages/{self.step.page}.py"

    @property
    def texts(self) -> dict[str, str]:
        """The settings that say which step it is, and those of the step as written."""
        others = [f"{part}-{guess}" for part, guess in sorted(self.guesses.items()) if part != self.part - 1]
        place = {LESSON: self.lesson.name, PART: self.part, GUESS: self.guesses.get(self.part - 1)}
        spelled = {name: str(value) for name, value in (place | {ANSWERS: ",".join(others)}).items() if value}
        return spelled | dict(self.step.settings)

    def link(self) -> dict[str, str]:
        """A link replaces all of a page's settings, so presenter mode has to travel in it."""
        return self.texts | ({PRESENTER: "1"} if st.session_state.get("presenting") else {})

    def moved(self, parts: int) -> "Place":
        return replace(self, part=self.part + parts)

    def guessing(self, guess: int, part: int | None = None) -> "Place":
        """Raises `ValueError` unless that part, by default this one, has such an option."""
        part = self.part if part is None else part
        quiz = self.lesson.step(part).quiz if 1 <= part <= len(self.lesson.steps) else None
        if not (quiz and 1 <= guess <= len(quiz.options)):
            raise ValueError(f"Step {part} has no option {guess}.")
        return replace(self, guesses={**self.guesses, part: guess})

    def answering(self, answers: str) -> "Place":
        """With the guesses that `ANSWERS` spells."""
        place = self
        for part, guess in (map(int, pair.split("-")) for pair in answers.split(",")):
            place = place.guessing(guess, part)
        return place
