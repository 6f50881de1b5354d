"""A visitor's matrix, from a file."""

from permlearn_plots.inputs.files import read_weights
from permlearn_plots.inputs.matrices import Matrix
from permlearn_ui.uploads.intake import Intake, offer_to_forget, upload_row

_TEMPLATE = ",Early,Late,Night\nAnn,0.5,0.25,0.25\nBo,0.25,0.5,0.25\nCy,0.25,0.25,0.5\n"


def take_matrix() -> None:
    intake: Intake[Matrix] = Intake.named("matrix")
    with upload_row():
        intake.upload_box("Matrix file", _TEMPLATE, "CSV, xlsx, NumPy .npy or Matrix Market .mtx.")
        offer_to_forget()
    intake.read(read_weights)
    intake.show_fault()
