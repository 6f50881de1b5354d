"""A visitor's matrix, from a file."""

import streamlit as st

from permlearn_plots.inputs.files import read_weights
from permlearn_plots.inputs.matrices import Matrix
from permlearn_ui.uploads.intake import Intake, offer_to_forget

_TEMPLATE = ",Early,Late,Night\nAnn,0.5,0.25,0.25\nBo,0.25,0.5,0.25\nCy,0.25,0.25,0.5\n"


def take_matrix() -> None:
    intake: Intake[Matrix] = Intake.named("matrix")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        intake.upload_box("Matrix file", _TEMPLATE, "CSV, xlsx, NumPy .npy or Matrix Market .mtx.")
        offer_to_forget()
    intake.read(read_weights)
    intake.show_fault()
