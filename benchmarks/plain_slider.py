"""The player's rival: the charts of /trials behind a plain slider, redrawn by a rerun of the script."""

import re

import numpy as np
import streamlit as st

from permlearn_core import permutations
from permlearn_plots.drawing.style import BLUE, figure
from permlearn_plots.pages.trials.board import TrialBoard
from permlearn_plots.player import HoverLayers, Logs


@st.cache_resource
def board_for(n: int) -> TrialBoard:
    losses = permutations.SOURCES["noisy"].make(n, 200)
    run = permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
    return TrialBoard(run, BLUE, terms=permutations.leading_terms(run))


st.set_page_config(layout="wide")
st.title("Plain slider")
board = board_for(int(st.query_params["n"]))
t = st.slider("Trial", 1, len(board.run), 10)
changes = board.changes(board.run.trial(t - 1))
for row in board.panels():
    for column, panel in zip(st.columns(len(row)), row, strict=True):
        drawn = panel.figure.to_dict()
        for path, value in changes[panel.name].items():
            if path == "cursor":
                drawn["layout"]["shapes"] = [
                    {"type": "line", "x0": t, "x1": t, "y0": 0, "y1": 1, "yref": "paper"}
                ]
            elif not isinstance(value, HoverLayers):  # The rival is spared the hover's numbers.
                trace, attribute = re.fullmatch(r"data\[(\d+)\]\.(.+)", path).groups()
                drawn["data"][int(trace)][attribute] = (
                    np.exp(value.values) if isinstance(value, Logs) else value
                )
        chart = figure(*drawn["data"], **drawn["layout"], meta=t)
        column.plotly_chart(chart, height=panel.height, theme=None, key=panel.name)
