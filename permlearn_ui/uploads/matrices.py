"""A visitor's matrix, from a file."""

import streamlit as st

from permlearn_core.arrays import Floats
from permlearn_plots.inputs.files import read_weights
from permlearn_ui.uploads.intake import Intake, offer_to_forget

_TEMPLATE = "1/2,1/4,1/4\n1/4,1/2,1/4\n1/4,1/4,1/2\n"


def take_matrix() -> None:
    intake: Intake[Floats] = Intake.named("matrix")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        intake.upload_box("Matrix file", _TEMPLATE, "CSV, xlsx, NumPy .npy or Matrix Market .mtx.")
        offer_to_forget()
    intake.read(read_weights)
    intake.show_fault()
