"""The frame around every page: its heading, lesson card, notices, long work and reset."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

from permlearn_core import InputError
from permlearn_plots.glossary import explain
from permlearn_plots.pages import MENU, PAGES
from permlearn_plots.text import for_markdown, shortened
from permlearn_plots.views import Page
from permlearn_ui.lessons import guide
from permlearn_ui.lessons.card import show_card
from permlearn_ui.lessons.place import Place
from permlearn_ui.shell import parts
from permlearn_ui.shell.address import OWN, PRESENTER, Address
from permlearn_ui.shell.progress import Stopped
from permlearn_ui.shell.widgets import Widgets, show_error
from permlearn_ui.uploads.matrices import take_matrix

_SIDEBAR_PIXELS = 270
_DATA_LOST = (
    "**Your data is no longer here, so this page shows an example.** The server forgets it when the page is "
    "reloaded or the connection is lost for two minutes, and a link never carries it. Upload it again."
)


def route() -> None:
    """Run the page that the URL asks for."""
    st.session_state["routed"] = True
    icon = str(Path(__file__).with_name("icon.svg"))  # A built-in icon would be fetched from Google.
    st.set_page_config(page_icon=icon, layout="wide")
    sections = {
        section: [
            st.Page(f"pages/{name}.py", title=page.title, default=name == "home")
            for name, page in pages.items()
        ]
        for section, pages in MENU.items()
    }
    st.navigation(sections, position="top").run()


def show_page(
    name: str,
    before: Callable[[Widgets], object] = lambda _: None,
    after: Callable[[Widgets], object] = lambda _: None,
) -> None:
    """The whole of `pages/<name>.py`. `before` and `after` draw what needs a server, such as uploads."""
    if "routed" not in st.session_state:
        # A cold server runs a deep link's page without app.py, until someone has called st.navigation.
        st.navigation(
            [st.Page(f"pages/{known}.py") for known in dict.fromkeys(["home", name])], position="hidden"
        )
        st.rerun()

    page, address = PAGES[name], Address.enter(name, PAGES[name].opening)
    st.html(Path(__file__).with_name("shell.css"))
    widgets = Widgets(address, {"matrix": take_matrix})
    heading, notices = st.container(horizontal=True, key="heading"), st.container(key="notices")
    complete = False
    try:
        with widgets.work.at_work():
            place = guide.follow(widgets)
            with heading:
                _show_heading(widgets, page, place)
            if place:
                with notices:
                    show_card(widgets, place)
            if not (place and place.step.data):  # The lesson's file stands in for any upload.
                before(widgets)
            if page.lead:
                parts.show(widgets, page, page.lead(widgets))
            parts.show(widgets, page, page.choose_view(widgets).show(widgets))
            after(widgets)
        complete = True
    except InputError as error:
        show_error(error)
    except Stopped as reason:
        st.info(
            f"{for_markdown(str(reason))}. Press **Continue**, or change the settings.",
            icon=":material/pause:",
        )
    script = Path(__file__).with_name("downloads.js").read_text(encoding="utf-8")
    st.html(f"<script>{script}</script>", unsafe_allow_javascript=True)
    with notices:
        _show_notices(widgets, complete)
    if widgets.used - {PRESENTER}:
        st.sidebar.button("Reset", icon=":material/restart_alt:", on_click=guide.reset, args=(widgets,))
    widgets.publish(complete)
    if widgets.work.finish():
        address.ahead_of_browser = True
        st.rerun()
    widgets.visit.tidy()


def _show_heading(widgets: Widgets, page: Page, place: Place | None) -> None:
    st.title(page.title, anchor=False, width="content")
    if place:
        st.markdown(f"**{for_markdown(place.lesson.heading)}**", width="stretch")
    elif suggestion := page.view_in(widgets.texts).suggestion:
        st.markdown(f"**Try:** {suggestion}", width="stretch")
    presenting = widgets.flag(PRESENTER, "Present", help=explain("Presenter mode"), place="here")
    st.session_state["presenting"] = presenting
    if presenting:
        st.html(Path(__file__).with_name("presenter.css"))
    st.set_page_config(initial_sidebar_state="collapsed" if presenting else _SIDEBAR_PIXELS)


def _show_notices(widgets: Widgets, complete: bool) -> None:
    unread = widgets.address.unread
    if widgets.work.private:
        unread.pop(OWN, None)
    if OWN in unread or OWN in unread.values():
        st.warning(_DATA_LOST, icon=":material/history:")
    elif unread and complete:
        pairs = ", ".join(shortened(f"{key}={text}", 40) for key, text in list(unread.items())[:10])
        st.warning(f"Part of the link could not be used and was dropped: {for_markdown(pairs)}")
    if widgets.address.too_long(widgets.used):
        st.caption("What you typed is too long for a link, so the URL leaves it out.")
