"""Keeping text as text, wherever markup would be read."""

import html
import re

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def for_markdown(text: str) -> str:
    """For Streamlit's labels and messages, which render Markdown, LaTeX, emoji codes and bare links."""
    # Links and emoji codes are found after escapes are undone; an invisible word joiner breaks them.
    unlinked = re.sub(r"(:(?=\S)|@|(?<=www)(?=\.))", "\\1\u2060", text, flags=re.IGNORECASE)
    return _PUNCTUATION.sub(r"\\\1", unlinked)


def for_plotly(text: str) -> str:
    """For Plotly's labels and hover text, which render some HTML and fill in `%{...}`."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
