import streamlit as st

from permlearn_ui.inputs.matrix_choice import TO_BALANCE, choose_matrix
from permlearn_ui.shell import page
from permlearn_ui.views import balancing as views

LABELS = {"steps": "Step by step", "ratio": "What stays put", "eps": "Stopping early"}
VIEWS = {"steps": views.steps, "ratio": views.ratio, "eps": views.early_stop}
SUGGESTIONS = {
    "steps": "drag the slider: mending the rows spoils the columns, a little less each time.",
    "ratio": "go back to the start and step forward. The entries move, but does the ratio?",
    "eps": "drag eps, and compare the extra loss with its bound.",
}

with page("balancing", "Balancing", SUGGESTIONS) as controls:
    view = controls.choice("view", "View", LABELS, tabs=True)
    with st.sidebar:
        matrix = choose_matrix(controls, TO_BALANCE)
    VIEWS[view](controls, matrix)
