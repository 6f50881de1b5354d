"""The list of lessons on the home page."""

from collections.abc import Sequence

import streamlit as st

from permlearn_plots.lessons import Course, Lesson
from permlearn_plots.lessons.course import OWN_TOPIC
from permlearn_plots.text import for_markdown
from permlearn_ui.lessons.place import Place, current_course
from permlearn_ui.shell.widgets import Widgets, show_error


def list_own(_: Widgets) -> None:
    """A teacher's lessons are what their class has come for, so these go at the top."""
    course = current_course()
    for mistake in course.mistakes.values():
        show_error(mistake)
    if course.own:
        _list_topic(OWN_TOPIC, course.own)


def list_built_in(_: Widgets) -> None:
    topics = Course.read().topics
    for column, (topic, lessons) in zip(st.columns(len(topics), gap="medium"), topics.items(), strict=True):
        with column:
            _list_topic(topic, lessons)


def _list_topic(topic: str, lessons: Sequence[Lesson]) -> None:
    with st.container(horizontal=True, gap=None, key=f"lessons-{topic}"):
        st.markdown(f"**{topic}**", width="stretch")
        for lesson in lessons:
            start = Place(lesson)
            st.page_link(start.script, label=for_markdown(lesson.label), query_params=start.link())
