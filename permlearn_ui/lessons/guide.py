"""A visitor's place in a lesson, kept among the page's settings, and the card that shows it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import streamlit as st

from permlearn_core import checks
from permlearn_plots.views import derive
from permlearn_ui.lessons import LESSONS, TOPICS
from permlearn_ui.lessons.model import Card, Quiz, Step
from permlearn_ui.shell.address import PRESENTER, Address
from permlearn_ui.shell.widgets import Widgets

_LESSON, _PART, _GUESS = _PLACE = ("lesson", "part", "guess")
_CHANGED = "changed"
"""Tells a step whose settings were all put back to the page's defaults from a link that names no settings."""


@dataclass(frozen=True)
class Place:
    """All count from 1. `guess` is the option chosen for the question of the step before."""

    lesson: int
    part: int = 1
    guess: int | None = None

    @property
    def title(self) -> str:
        return f"Lesson {self.lesson}: {LESSONS[self.lesson].title}"

    @property
    def parts(self) -> int:
        return len(LESSONS[self.lesson].steps)

    @property
    def step(self) -> Step:
        return LESSONS[self.lesson].steps[self.part - 1]

    @property
    def script(self) -> str:
        return f"pages/{self.step.scene.page}.py"

    @property
    def texts(self) -> dict[str, str]:
        """The settings of the step as written, and those that say which step it is."""
        place = zip(_PLACE, (self.lesson, self.part, self.guess), strict=True)
        return {name: str(number) for name, number in place if number} | dict(self.step.scene.settings)

    def link(self) -> dict[str, str]:
        """A link replaces all of a page's settings, so presenter mode has to travel in it."""
        return self.texts | ({PRESENTER: "1"} if st.session_state.get("presenting") else {})

    def card(self) -> Card:
        return derive(_card, self.lesson, self.part, label="Writing the lesson").value

    def asked(self) -> Quiz | None:
        """The question that this step answers."""
        return Place(self.lesson, self.part - 1).card().question if self.part > 1 else None


def _card(lesson: int, part: int) -> Card:
    return Place(lesson, part).step.card()


def _answer(lesson: int, part: int) -> str:
    asked = Place(lesson, part).asked()
    return asked.answer(Place(lesson, part).step.scene) if asked else ""


def follow(widgets: Widgets) -> Place | None:
    """The step that the page is on. Given a step and no other settings, this sets the step up on its page."""
    address = widgets.address
    _undo_switch(address)
    bare = not _own(address.texts) and _CHANGED not in address.texts

    def read(name: str, allowed: Iterable[int]) -> int | None:
        spelled = [str(number) for number in allowed]
        return widgets.read(name, lambda text: int(checks.one_of(text, name, spelled)), None)

    def belongs_here(lesson: int) -> bool:
        steps = {str(part): step for part, step in enumerate(LESSONS[lesson].steps, start=1)}
        return bare or steps.get(address.texts.get(_PART, ""), steps["1"]).scene.page == address.page

    if _LESSON not in address.texts or not (lesson := read(_LESSON, filter(belongs_here, LESSONS))):
        return None
    place = Place(lesson, read(_PART, range(1, Place(lesson).parts + 1)) or 1)
    if _GUESS in address.texts and (asked := place.asked()):
        place = replace(place, guess=read(_GUESS, range(1, len(asked.options) + 1)))
    if place.step.scene.page != address.page:
        _switch_page(address, place)
    if bare:
        address.replace(place.texts)
    address.write(_CHANGED, None if _own(address.texts) == place.step.scene.settings else "1")
    read(_CHANGED, [1])
    return place


def _own(texts: Mapping[str, str]) -> dict[str, str]:
    """The settings that belong to the page itself."""
    return {name: text for name, text in texts.items() if name not in {*_PLACE, _CHANGED, PRESENTER}}


def _switch_page(address: Address, place: Place) -> None:
    # Whatever was mangled goes along, to be reported on the page that the visitor sees.
    link, address.unread = place.link() | address.unread, {}
    left = st.query_params.to_dict()
    st.session_state[f"switched:{address.page}"] = link, left if _own(left) else {}
    address.replace({})
    st.switch_page(place.script, query_params=link)


def _undo_switch(address: Address) -> None:
    """Streamlit puts the new query in the browser's history under the old path, where Back finds it."""
    link, left = st.session_state.get(f"switched:{address.page}", (None, {}))
    if address.texts == link:
        address.unread = {}
        address.replace(left)


def show_card(widgets: Widgets, place: Place) -> None:
    address = widgets.address
    with st.container(horizontal=True, key="lesson"):
        with st.container(key="lesson-words"):
            card = place.card()
            st.markdown(_verdict(place) + card.text)
            if card.question:
                _ask(address, place, card.question)
        with st.container(width="content", key="lesson-moves"):
            _show_moves(address, place)


def _verdict(place: Place) -> str:
    if not (asked := place.asked()):
        return ""
    right = derive(_answer, place.lesson, place.part).value
    if place.guess is None:
        return f"*The answer is “{right}”.* "
    guess = list(asked.options)[place.guess - 1]
    return f"✓ *Yes: “{right}”.* " if guess == right else f"✗ *You said “{guess}”, but it is “{right}”.* "


def _ask(address: Address, place: Place, question: Quiz) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown(f"**Predict:** {question.prompt}", width="content")
        for guess, option in enumerate(question.options, start=1):
            answered = Place(place.lesson, place.part + 1, guess)
            st.button(option, key=f"lesson-guess-{guess}", on_click=_go, args=(address, answered))


def _show_moves(address: Address, place: Place) -> None:
    last = place.part == place.parts
    back = Place(place.lesson, place.part - 1)
    onward = Place(place.lesson + 1) if last else Place(place.lesson, place.part + 1)
    with st.container(horizontal=True, gap="xsmall", width="content"):
        st.button("Back", key="lesson-back", on_click=_go, args=(address, back), disabled=not back.part)
        st.button(
            "Next lesson" if last and onward.lesson in LESSONS else "Next",
            key="lesson-next",
            type="primary",
            on_click=_go,
            args=(address, onward),
            disabled=onward.lesson not in LESSONS,
        )
        leave = dict.fromkeys([*_PLACE, _CHANGED])
        st.button("Leave", key="lesson-leave", on_click=address.update, args=(leave,))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", width="content"):
        st.caption(f"Step {place.part} of {place.parts}", width="content")
        if _CHANGED in address.texts:
            meaning = "You have changed the settings. The text still describes the step's own."
            st.button("Undo my changes", type="tertiary", help=meaning, on_click=_go, args=(address, place))


def _go(address: Address, place: Place) -> None:
    """A callback cannot change page, so this only names the step, and `follow` sets it up."""
    address.unread = {}
    address.replace({name: text for name, text in place.texts.items() if name in _PLACE})


def reset(widgets: Widgets) -> None:
    """To the page's defaults or, in a lesson, to the step as written."""
    widgets.address.unread = {}
    widgets.address.replace({name: text for name, text in widgets.texts.items() if name in _PLACE})


def list_lessons(_: Widgets) -> None:
    for column, topic in zip(st.columns(len(TOPICS), gap="medium"), TOPICS, strict=True):
        with column:
            _list_topic(topic)


def _list_topic(topic: str) -> None:
    with st.container(horizontal=True, gap=None, key=f"lessons-{topic}"):
        st.markdown("**Guided lessons**", width="stretch")
        for number, lesson in LESSONS.items():
            if lesson in TOPICS[topic]:
                start = Place(number)
                st.page_link(start.script, label=f"{number}\\. {lesson.title}", query_params=start.link())
