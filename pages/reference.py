import streamlit as st

from permlearn_ui import reference
from permlearn_ui.shell import page

LABELS = {"formulas": "Formulas", "notation": "Notation", "glossary": "Glossary", "papers": "Papers"}

with page("reference", "Reference") as controls:
    view = controls.choice("view", "View", LABELS, tabs=True)
    with st.sidebar:
        reference.look_up(controls)
    if view == "glossary":
        reference.show_glossary()
    else:
        reference.show_file(view)
