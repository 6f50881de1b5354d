from itertools import islice

import streamlit as st

from permlearn_core import examples, permutations
from permlearn_core.spectral.experiments import Setup
from permlearn_ui import player
from permlearn_ui.figures.home import spectrum_panel, weights_panel
from permlearn_ui.lessons.guide import list_lessons
from permlearn_ui.shell import page
from permlearn_ui.work import cached

DAYS = 90
TAUS = 26


def pictures(_: object) -> tuple[player.Panel, player.Panel]:
    losses = examples.airline_punctuality().losses("distance")
    run = permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
    return weights_panel(run, DAYS), spectrum_panel(list(islice(Setup().comparison().convex_points(), TAUS)))


with page("home", "PermLearn"):
    st.markdown(
        "Two hard, discrete learning problems, and one trick that they share: **swap the discrete choice for "
        "a matrix in a convex set.** Then no local optimum can trap the search, and it is quick."
    )
    weights, spectrum = cached("home", pictures)
    left, right = st.columns(2, gap="medium")
    with left:
        st.subheader("Learning an order", anchor=False)
        st.markdown(
            "There are n! ways to order n items. PermELearn keeps only n² numbers, the chance of each item "
            "in each position. After every trial it shrinks the cells that lost, and rebalances the rest."
        )
        player.show("weights", [weights])
        real = {"data": "airlines", "trial": "1"}
        st.page_link(
            "pages/trials.py",
            label="**Watch it learn from real flights**",
            icon=":material/play_circle:",
            query_params=real,
        )
        list_lessons("permutations")
    with right:
        st.subheader("Learning hidden states", anchor=False)
        st.markdown(
            "How many hidden states lie behind some sequences? The SVD method must be given a whole number. "
            "The convex relaxation charges a price, tau, on the nuclear norm, and the number follows."
        )
        player.show("spectrum", [spectrum])
        st.page_link(
            "pages/svd_vs_convex.py", label="**Drag tau, and compare the two**", icon=":material/tune:"
        )
        list_lessons("spectral")
    st.caption(examples.CREDITS["airline_punctuality"])
