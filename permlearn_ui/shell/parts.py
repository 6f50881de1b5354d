"""Drawing what a view shows, and what a visitor can take away from it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any
from unicodedata import east_asian_width

import pandas as pd
import streamlit as st

from permlearn_plots.exports import document, naming
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.player.wire import fingerprint
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Download,
    Figures,
    Folded,
    Link,
    Listing,
    Page,
    Part,
    Player,
    Settings,
    Shown,
    Words,
)
from permlearn_ui.lessons.place import LESSON, Place, current_course
from permlearn_ui.shell import player
from permlearn_ui.shell.tasks import QuietWorker
from permlearn_ui.shell.widgets import Widgets, show_words

_ROWS_IN_VIEW = 12
_SCROLLING_PIXELS = 355
_LONGEST_NAME = 30
_CELL_MARGINS = 20


def show(widgets: Widgets, page: Page, shown: Shown) -> None:
    # One container, so that what a view adds or leaves out does not remount what follows.
    body = st.container()
    show_code = _offer(widgets, page, shown) if shown.code else lambda: None
    with body:
        if shown.caption:
            st.container(key=f"caption-{fingerprint(shown.caption, shown.code)}").markdown(shown.caption)
        _draw(widgets, shown.parts, show_code)
    widgets.new_line()


def _draw(widgets: Widgets, parts: Sequence[Part], on_frame: Callable[[], object]) -> None:
    for part in parts:
        match part:
            case Words():
                show_words(part)
            case Figures():
                player.show(widgets, part)
            case Player():
                player.play(widgets, part, on_frame)
            case Listing():
                show_table(part)
            case Link():
                show_link(part)
            case Download():
                _download(widgets, part.label, part.file_name, part.make)
            case Columns():
                places = st.columns(part.shares or len(part.columns), gap="medium")
                for place, column in zip(places, part.columns, strict=True):
                    with place:
                        _draw(widgets, column, on_frame)
            case Folded():
                with st.expander(part.label):
                    _draw(widgets, part.parts, on_frame)


def show_link(link: Link) -> None:
    icon, settings = f":material/{link.icon}:" if link.icon else None, dict(link.settings)
    script = f"pages/{link.page}.py"
    if LESSON in settings:  # Straight to its page, since a detour would stay in the browser's history.
        start = Place(current_course().lessons[settings[LESSON]])
        script, settings = start.script, start.link()
    st.page_link(script, label=link.label, icon=icon, query_params=settings)


def show_table(listing: Listing) -> None:
    table = listing.with_short_names(_LONGEST_NAME)
    if listing.brief:  # Its cells are Markdown, while the grid's are plain text.
        texts = table.round(listing.digits).astype(str).fillna("").map(for_markdown)
        st.table(texts.rename(columns=for_markdown), border="horizontal", hide_index=True)
        return
    fraction = st.column_config.NumberColumn(format=f"%.{listing.digits}f")
    formats = dict.fromkeys(table.select_dtypes(float).columns, fraction)
    # Left to itself the grid fits a column to its first rows, and clips longer names further down.
    for heading, cells in table.select_dtypes(["object", "str"]).items():
        width = max(_pixels(str(cell)) for cell in {heading, *cells})
        formats[str(heading)] = st.column_config.Column(width=_CELL_MARGINS + width)
    height: Any = "content" if len(table) <= _ROWS_IN_VIEW else _SCROLLING_PIXELS
    st.dataframe(table, hide_index=True, column_config=formats, height=height, row_height=26, placeholder="")


def _pixels(text: str) -> int:
    """A generous guess at its width in the grid."""
    return sum(15 if east_asian_width(letter) in "WF" else 9 if letter.isupper() else 7 for letter in text)


def _offer(widgets: Widgets, page: Page, shown: Shown) -> Callable[[], object]:
    """Returns the function that brings the code up to date with the frame on screen."""
    title, whole = naming.title_of(page, widgets), naming.title_of(page, widgets, whole=True)

    def report() -> bytes:
        return document.report(page, Settings(widgets.texts, widgets.data))

    def players() -> bytes:
        parts: list[Part] = [*shown.players, Words(naming.settings_of(widgets), "caption")]
        return document.to_html(title, {"": Shown(parts, caption=shown.caption)}, widgets.frame)

    if page.lead:
        _download(widgets, "Report (one HTML file)", naming.file_name(whole, "html"), report, "description")
    with st.expander("Take it away: tables, figures and code", icon=":material/download:"):
        with st.container(horizontal=True):
            for name, make in shown.tables.items():
                _download(widgets, f"{name} (CSV)", naming.file_name(name, "csv"), partial(_made, make))
            if shown.players:
                _download(widgets, "This player (offline HTML)", naming.file_name(title, "html"), players)
        st.caption("To save a figure, point at it and press the camera for PNG or the disk for SVG.")
        slot = st.code(shown.snippet(widgets.frame), language="python")
    return lambda: slot.code(shown.snippet(widgets.frame), language="python")


def _download(
    widgets: Widgets, label: str, file_name: str, make: Callable[[], str | bytes], icon: str = ""
) -> None:
    def made() -> str | bytes:
        with QuietWorker(widgets.visit).at_work():
            return make()

    symbol = f":material/{icon}:" if icon else None
    st.download_button(for_markdown(label), made, file_name, on_click="ignore", icon=symbol)


def _made(make: Callable[[], pd.DataFrame]) -> bytes:
    return to_csv(make())
