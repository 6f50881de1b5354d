"""A visitor's rankings or losses: the upload box, the preview and its corrections."""

import streamlit as st

from permlearn_core.permutations import Rankings
from permlearn_core.permutations.limits import MOST_TRIALS
from permlearn_core.permutations.readers.crossings import holds_losses
from permlearn_core.permutations.readers.rankings import LAYOUTS
from permlearn_core.tables.files import File
from permlearn_core.tables.table import Table
from permlearn_plots.inputs.files import Trials, read_trials
from permlearn_ui.shell.widgets import Widgets
from permlearn_ui.uploads.corrections import Corrections, control_row, preview
from permlearn_ui.uploads.intake import Intake, offer_to_forget, say_if_unread, upload_row

TEMPLATE = """date,first,second,third,fourth
2026-03-02,Tea,Juice,Coffee,Water
2026-03-03,Coffee,Tea,Juice,Water
2026-03-04,Tea,Coffee,Water,Juice
2026-03-05,Tea,Coffee,,
"""

_LAYOUTS = {**LAYOUTS, "losses": "Loss matrices: a row holds a trial, an item, a position and a loss"}
_FORMATS = (
    "CSV or xlsx with a ranking in each row, a column of ranks for each item, or a row for each trial and "
    "item; PrefLib; loss matrices as a long table or a .npy array. It stays in this session's memory."
)


def take_rankings(widgets: Widgets) -> None:
    """Read the newest file, and show how it was understood."""
    intake: Intake[Trials] = Intake.named("rankings")
    with upload_row():
        intake.upload_box("Rankings or losses", TEMPLATE, _FORMATS)
    with st.sidebar, st.container():
        intake.paste_box("Tea, Juice, Water\nJuice, Tea, Water")
        offer_to_forget()
    intake.read(read_trials, widgets.seed())
    with st.container():
        if file := intake.file:
            with preview(intake) as corrections:
                _correct(corrections, file)
        say_if_unread(intake)


def _correct(fix: Corrections, file: File) -> None:
    layout = fix.understood.get("layout")
    table = None if file.is_array or layout == "preflib" else fix.table
    if table:
        layout = layout or ("losses" if holds_losses(table) else None)
    if not file.is_array:
        fix.pick("layout", "Layout", _LAYOUTS)
    if table:
        _choose_columns(fix, table, layout)
    with control_row():
        if layout == "losses" or file.is_array:
            fix.pick("gains", "The values are", {False: "Losses", True: "Gains"}, "Losses")
            fix.pick("rescale", "Rescale to [0, 1]", {True: "Yes", False: "No"}, "No")
            fix.number("blank", "A blank counts as", "Ask", step=0.1)
            fix.number("capacities", "Seats in each position", "1", 1)
        else:
            fix.pick("absent", "An item left out", {"last": "Came last", "away": "Took no part"})
            fix.number("most_items", "Keep the most frequent items", "All", 2)
        fix.span("trials", ("From trial", "To trial"), MOST_TRIALS)
        if table:
            fix.row_filter(table)
    if isinstance(data := fix.data, Rankings):
        with control_row():
            fix.rename(data.items, "item")
    if not file.is_array:
        with control_row():
            fix.file_format(table, is_table=layout != "preflib")


def _choose_columns(fix: Corrections, table: Table, layout: str | None) -> None:
    if layout in ("orders", "ranks", "across"):
        fix.pick_many("columns", "Columns of the ranking", table.names)
    with control_row():
        if layout != "across":
            fix.pick_many("trial", "Trial or date", table.names)
        if layout in ("orders", "ranks"):
            fix.pick("count", "Times given", table.names)
            fix.pick("weight", "Weight", table.names)
        else:
            fix.pick_many("item", "Item", table.names)
        if layout in (None, "long", "losses"):
            fix.pick("value", "Loss" if layout == "losses" else "Rank or score", table.names)
        if layout == "losses":
            fix.pick("divide_by", "Divided by", table.names, "Nothing")
            fix.pick("position", "Position", table.names)
        elif layout != "orders":
            fix.pick("better", "Direction", {"lower": "Lower is better", "higher": "Higher is better"})
