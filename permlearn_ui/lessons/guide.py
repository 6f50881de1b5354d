"""Following a lesson: from the address to the step, and from a step's name to its page and settings."""

from collections import ChainMap

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from permlearn_core import checks
from permlearn_plots.lessons.reading import PLACE
from permlearn_ui.lessons.place import (
    ANSWERS,
    CHANGED,
    GUESS,
    LESSON,
    PART,
    Place,
    current_course,
    page_settings,
)
from permlearn_ui.shell.widgets import Widgets, show_error


def follow(widgets: Widgets) -> Place | None:
    """The step that the page is on. Given a step and none of its own changes, this sets the step up."""
    address = widgets.address
    if LESSON not in address.texts:
        return None
    arriving, before = LESSON in address.unread, dict(address.unread)
    if not (place := _read_place(widgets)):
        return None
    own, written = page_settings(address.texts), place.step.settings
    as_written = CHANGED not in address.texts and (not own or (arriving and own.items() <= written.items()))
    if place.step.page != address.page:
        _leave_wrong_page(widgets, place, as_written, before)
        return None
    if as_written and own != written:
        address.replace(place.texts)
    address.write(CHANGED, None if page_settings(address.texts) == written else "1")
    widgets.read(CHANGED, str, "")
    widgets.data = ChainMap(dict(place.step.data), widgets.visit.data)
    return place


def _read_place(widgets: Widgets) -> Place | None:
    course = current_course()
    if widgets.texts[LESSON] in course.mistakes.keys() - course.lessons.keys():
        show_error(course.mistakes[widgets.texts[LESSON]])
    lesson = widgets.read(
        LESSON, lambda text: course.lessons[checks.one_of(text, LESSON, course.lessons)], None
    )
    if not lesson:
        return None
    part = widgets.read(PART, lambda text: checks.whole_number(int(text), PART, 1, len(lesson.steps)), 1)
    start = Place(lesson, part)
    place = widgets.read(ANSWERS, start.answering, start)
    return widgets.read(GUESS, lambda text: place.guessing(int(text), part - 1), place)


def _leave_wrong_page(widgets: Widgets, place: Place, as_written: bool, arrival: dict[str, str]) -> None:
    address, context = widgets.address, get_script_run_ctx()
    if not as_written:  # Settings for this page, and a lesson that is elsewhere: the settings win.
        address.update(dict.fromkeys(PLACE))
        address.unread = arrival
        return
    # Whatever was mangled goes along, to be reported on the page that the visitor sees.
    mangled = {
        name: text for name, text in address.unread.items() if name not in place.texts or name in PLACE
    }
    address.unread = {}
    address.replace({})
    # Switching leaves entries in the browser's history, and Back has to get past them.
    if not (context and context.is_history_navigation):
        st.switch_page(place.script, query_params=place.link() | mangled)


def reset(widgets: Widgets) -> None:
    """To the page's defaults or, in a lesson, to the step as written."""
    widgets.address.unread = {}
    kept = set(PLACE) - {CHANGED}
    widgets.address.replace({name: text for name, text in widgets.texts.items() if name in kept})
