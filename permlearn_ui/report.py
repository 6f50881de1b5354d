"""A page's findings: its tables on screen, and everything as one HTML file that opens offline."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import pandas as pd
import plotly.io
import streamlit as st
from plotly.offline import get_plotlyjs

from permlearn_ui.player import Panel

Part: TypeAlias = str | pd.DataFrame | Panel
Sections: TypeAlias = Mapping[str, Sequence[Part]]

_ROWS_IN_VIEW = 12
_SCROLLING_PIXELS = 355
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"
_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; }
.table { max-height: 32rem; overflow: auto; margin: 1rem 0; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 0.15rem 0.8rem; border-bottom: 1px solid #ddd; text-align: left; }
pre { background: #f4f5f7; padding: 1rem; white-space: pre-wrap; }
@media print { .table { max-height: none; } }
"""


def show_table(table: pd.DataFrame, digits: int = 2) -> None:
    """On the page. Streamlit's grid draws cells as plain text."""
    fractional = st.column_config.NumberColumn(format=f"%.{digits}f")
    formats = dict.fromkeys(table.select_dtypes(float).columns, fractional)
    height: Any = "content" if len(table) <= _ROWS_IN_VIEW else _SCROLLING_PIXELS
    st.dataframe(table, hide_index=True, column_config=formats, height=height, row_height=26, placeholder="")


def offer_report(title: str, sections: Callable[[], Sections], code: str) -> None:
    """`sections` runs only on the click."""
    st.download_button(
        "Report (one HTML file)",
        lambda: to_html(title, sections(), code),
        "permlearn_report.html",
        "text/html",
        on_click="ignore",
        icon=":material/description:",
    )


def to_html(title: str, sections: Sections, code: str) -> bytes:
    body = "\n".join(
        f"<h2>{html.escape(heading)}</h2>\n" + "\n".join(map(_part, parts))
        for heading, parts in sections.items()
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<style>{_STYLE}</style>
<script>{get_plotlyjs()}</script>
<h1>{html.escape(title)}</h1>
{body}
<h2>The code that reproduces this</h2>
<pre>{html.escape(code.strip())}</pre>
</html>
""".encode()


def _part(part: Part) -> str:
    if isinstance(part, str):
        return f"<p>{html.escape(part)}</p>"
    if isinstance(part, pd.DataFrame):
        table = part.to_html(index=False, border=0, na_rep="", float_format="{:,.3f}".format)
        return f'<div class="table">{table}</div>'
    figure = plotly.io.to_html(
        part.figure,
        config={"displaylogo": False},
        include_plotlyjs=False,
        full_html=False,
        default_height=f"{part.height + 100}px",
        validate=False,
    )
    return f"<h3>{html.escape(part.title)}</h3>{figure}"
