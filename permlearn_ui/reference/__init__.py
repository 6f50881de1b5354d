"""The views of the reference page. Each is a column for each topic; the Markdown files hold the words."""

import re
from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from permlearn_ui.controls import Controls
from permlearn_ui.glossary import GLOSSARY, explain


def show_file(name: str) -> None:
    text = Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
    _side_by_side(re.split(r"^(?=### )", text, flags=re.MULTILINE)[1:])


def show_glossary() -> None:
    _side_by_side(["\n\n".join([f"### {topic}", *map(explain, terms)]) for topic, terms in GLOSSARY.items()])


def look_up(controls: Controls) -> None:
    """Entries named by the word come before those that only use it."""
    if wanted := controls.text("find", "Look up a word", "").strip().casefold():
        found = [term for terms in GLOSSARY.values() for term in terms if wanted in explain(term).casefold()]
        found.sort(key=lambda term: wanted not in term.casefold())
        st.markdown("\n\n".join(map(explain, found)) or "The glossary does not have that word.")


def _side_by_side(sections: Sequence[str]) -> None:
    columns = st.columns(2, gap="large")
    for place, section in enumerate(sections):
        columns[place % len(columns)].markdown(section)
