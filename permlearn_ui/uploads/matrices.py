"""A visitor's matrix, from a file."""

import streamlit as st

from permlearn_core import permutations
from permlearn_core.arrays import Floats
from permlearn_core.tables import File, Question, Reading
from permlearn_ui.uploads.intake import Intake, Options, call_code, offer_to_forget

_TEMPLATE = "1/2,1/4,1/4\n1/4,1/2,1/4\n1/4,1/4,1/2\n"


def take_matrix() -> None:
    intake: Intake[Floats] = Intake.named("matrix")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        intake.upload_box("Matrix file", _TEMPLATE, "CSV, xlsx, NumPy .npy or Matrix Market .mtx.")
        offer_to_forget()
    intake.read(_read_matrix)
    intake.show_fault()


def _read_matrix(file: File, options: Options) -> tuple[Reading[Floats], str]:
    matrix = permutations.read_matrix(file, **options)
    if matrix.min() < 0:
        raise Question(
            f"The matrix has {(matrix < 0).sum():,} negative entries, and weights cannot be negative.",
            {"Use absolute values": {"absolute": True}},
        )
    return Reading(matrix, "", options), call_code("matrix = permutations.read_matrix", file, options)
