"""The frame around every page: its heading, lesson card, settings, error messages and reset."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import Page

from permlearn_core import InputError
from permlearn_ui.controls import Controls
from permlearn_ui.glossary import explain
from permlearn_ui.lessons import guide
from permlearn_ui.settings import PRESENTER, Settings
from permlearn_ui.text import for_markdown, shortened
from permlearn_ui.work import take_unfinished

_SIDEBAR_PIXELS = 270
_SENDING_SECONDS = 0.05
"""A new run discards whatever the last one drew and the server has not yet sent."""


def route(sections: Mapping[str, Sequence[Page]]) -> None:
    """Run the page that the URL asks for."""
    st.session_state["routed"] = True
    icon = str(Path(__file__).with_name("icon.svg"))  # A built-in icon would be fetched from Google.
    st.set_page_config(page_icon=icon, layout="wide")
    st.navigation(sections, position="top").run()


@contextmanager
def page(name: str, title: str, suggestion: str | Mapping[str, str] = "") -> Iterator[Controls]:
    """Wrap the body of `pages/<name>.py`. An `InputError` ends the body and is shown as a message.

    `suggestion` may map each value of the setting "view" to its own, the default view first.
    """
    if "routed" not in st.session_state:
        # A cold server runs a deep link's page without app.py, until someone has called st.navigation.
        st.navigation(
            [st.Page(f"pages/{known}.py") for known in dict.fromkeys(["home", name])], position="hidden"
        )
        st.rerun()

    settings = Settings.enter(name)
    controls = Controls(settings)
    place = guide.follow(settings)
    if not isinstance(suggestion, str):
        suggestion = suggestion.get(settings.texts.get("view", ""), next(iter(suggestion.values())))
    with st.container(horizontal=True, key="heading"):
        st.title(title, anchor=False, width="content")
        if place:
            st.markdown(f"**{place.title}**", width="stretch")
        elif suggestion:
            st.markdown(f"**Try:** {suggestion}", width="stretch")
        presenting = st.session_state["presenting"] = controls.flag(
            PRESENTER, "Present", help=explain("Presenter mode")
        )
    st.html(Path(__file__).with_name("shell.css"))
    if presenting:
        st.html(Path(__file__).with_name("presenter.css"))
    st.set_page_config(initial_sidebar_state="collapsed" if presenting else _SIDEBAR_PIXELS)
    notices = st.container(key="notices")
    if place:
        with notices:
            guide.show_card(settings, place)
    try:
        yield controls
    except InputError as error:
        show_error(error)
    else:
        if dropped := settings.take_dropped():
            pairs = ", ".join(shortened(f"{key}={text}", 40) for key, text in list(dropped.items())[:10])
            notices.warning(f"Part of the link could not be used and was dropped: {for_markdown(pairs)}")
    if settings.too_long():
        st.caption("What you typed is too long for a link, so the URL leaves it out.")
    if settings.has_controls:
        start = place.texts if place else {}
        st.sidebar.button("Reset", icon=":material/restart_alt:", on_click=settings.replace, args=(start,))
    settings.publish()
    if take_unfinished():
        settings.ahead_of_browser = True
        time.sleep(_SENDING_SECONDS)
        st.rerun()


def show_error(error: InputError) -> None:
    st.error(for_markdown(error.on_screen), icon=":material/error:")
