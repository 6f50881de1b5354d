"""The card above a page in a lesson.

Moves to another step are links. Streamlit gives a link one entry in the browser's history, where a button
that changes the page leaves a second, with the new settings under the old path.
"""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from permlearn_plots.lessons import Mistake, Prompt, card_of, right_answer, verdict
from permlearn_plots.lessons.reading import PLACE
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Derived
from permlearn_plots.views.derived import Worker
from permlearn_ui.lessons.guide import reset
from permlearn_ui.lessons.place import ANSWERS, CHANGED, Place, current_course
from permlearn_ui.shell.widgets import Widgets, show_error


class _PatientWorker(Worker):
    """Shares the page's work, but waits for all of it: a card may not quote half a race."""

    def __init__(self, page_worker: Worker) -> None:
        self._page_worker = page_worker

    def values(self, wanted: Sequence[Derived[Any]], label: str, partly: bool) -> list[Any]:
        return self._page_worker.values(wanted, label, partly=False)


def show_card(widgets: Widgets, place: Place) -> None:
    with st.container(horizontal=True, key="lesson"):
        words = st.container(key="lesson-words")
        with st.container(width="content", key="lesson-moves"):
            _show_moves(widgets, place)
        with words, _PatientWorker(widgets.work).at_work():
            try:
                _show_words(widgets, place)
            except Mistake as mistake:
                show_error(mistake)


def _show_words(widgets: Widgets, place: Place) -> None:
    card = card_of(place.lesson, place.part)
    if card.settles:
        st.markdown(f"{card.settles.text} **{_verdict(place.moved(-1), card.settles)}**")
    st.markdown(card.text)
    if card.asks:
        _ask(widgets, place, card.asks)
    if place.step.variation and st.session_state.get("presenting"):
        _offer_choices(widgets, place)


def _verdict(place: Place, prompt: Prompt) -> str:
    return verdict(prompt, right_answer(place.lesson, place.part), place.guesses.get(place.part))


def _ask(widgets: Widgets, place: Place, prompt: Prompt) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-options"):
        st.markdown(prompt.asking, width="content")
        for guess, option in enumerate(prompt.options, start=1):
            answered, chosen = place.guessing(guess), guess == place.guesses.get(place.part)
            icon = ":material/radio_button_checked:" if chosen else None
            if prompt.predicts:
                _link(option, answered.moved(1), icon)
            else:
                changes = {ANSWERS: answered.texts[ANSWERS]}
                st.button(
                    option, f"lesson-guess-{guess}", icon=icon, on_click=widgets.change, args=(changes,)
                )
        if not prompt.predicts and place.part in place.guesses:
            st.markdown(f"**{_verdict(place, prompt)}**", width="content")


def _offer_choices(widgets: Widgets, place: Place) -> None:
    """A presenter's controls are folded away, so the one that the step names comes onto the card."""
    choices = place.step.choices()
    assert choices
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="lesson-choices"):
        st.markdown(f"{choices.label}:", width="content")
        for value, label in choices.labels.items():
            chosen = value == widgets.texts.get(choices.setting, choices.own)
            st.button(
                for_markdown(label),
                f"lesson-choice-{value}",
                type="primary" if chosen else "secondary",
                on_click=widgets.change,
                args=({choices.setting: value},),
            )


def _show_moves(widgets: Widgets, place: Place) -> None:
    parts, following = len(place.lesson.steps), current_course().after(place.lesson)
    with st.container(horizontal=True, gap="xsmall", width="content"):
        if place.part > 1:
            _link("Back", place.moved(-1))
        with st.container(width="content", key="lesson-next"):
            if place.part < parts:
                _link("Next", place.moved(1))
            elif following:
                _link("Next lesson", Place(following))
            else:
                st.page_link("pages/home.py", label="All lessons")
        st.button("Leave", key="lesson-leave", on_click=widgets.change, args=(dict.fromkeys(PLACE),))
    with st.container(horizontal=True, gap="xsmall", vertical_alignment="center", width="content"):
        st.caption(f"Step {place.part} of {parts}", width="content")
        if CHANGED in widgets.texts:
            meaning = "You have changed the settings. The text still describes the step's own."
            st.button("Undo my changes", type="tertiary", help=meaning, on_click=reset, args=(widgets,))


def _link(label: str, place: Place, icon: str | None = None) -> None:
    st.page_link(place.script, label=label, icon=icon, query_params=place.link())
