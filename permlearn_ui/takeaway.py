"""What a visitor can take from a page: its tables as CSV, and the code behind its numbers."""

from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd
import streamlit as st

from permlearn_ui.player import Movie
from permlearn_ui.player.standalone import to_html

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def take_away(
    code: str, tables: Mapping[str, Callable[[], pd.DataFrame]], movie: Movie | None = None
) -> None:
    """`tables` maps a name to a function, which runs only on the click. Their indexes are left out.

    Values go into `code` by `repr`, so that a visitor's text stays text.
    """
    with st.expander("Take it away: tables, figures and code", icon=":material/download:"):
        with st.container(horizontal=True):
            for name, make in tables.items():
                file_name = f"{name.lower().replace(' ', '_')}.csv"
                st.download_button(
                    f"{name} (CSV)", partial(_made, make), file_name, "text/csv", on_click="ignore"
                )
            if movie:
                page = partial(to_html, movie, "PermLearn")
                st.download_button(
                    "This player (offline HTML)", page, "permlearn.html", "text/html", on_click="ignore"
                )
        st.caption("To save a figure as an image, point at it and press its camera button.")
        st.code(code.strip(), language="python")


def _made(make: Callable[[], pd.DataFrame]) -> bytes:
    return to_csv(make())


def to_csv(table: pd.DataFrame) -> bytes:
    """With a byte-order mark, which Excel needs, and an apostrophe before text that it would run."""
    safe = table.apply(
        lambda column: column if pd.api.types.is_numeric_dtype(column) else column.map(_as_text)
    )
    text: str = safe.rename(columns=_as_text).to_csv(index=False)
    return text.encode("utf-8-sig")


def _as_text(value: object) -> object:
    return f"'{value}" if isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS) else value
