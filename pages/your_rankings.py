from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from permlearn_core import examples, permutations
from permlearn_core.permutations import LEARNERS, Rankings
from permlearn_ui import player
from permlearn_ui.figures.consensus import drift_panel, standings_panel, weights_panel
from permlearn_ui.glossary import explain
from permlearn_ui.inputs import games
from permlearn_ui.inputs.own_data import OwnData
from permlearn_ui.inputs.rankings_intake import Trials, ask_for_rankings, load_rankings
from permlearn_ui.inputs.uploads import STAND_IN, Intake, share
from permlearn_ui.report import Sections, offer_report, show_table
from permlearn_ui.shell import page
from permlearn_ui.takeaway import take_away
from permlearn_ui.text import for_markdown
from permlearn_ui.views import rankings_findings as findings
from permlearn_ui.work import cached

EXAMPLE = f"Example: each day ranks 12 airlines by delay. {examples.CREDITS['airline_punctuality']}"

with page(
    "your_rankings", "Your rankings", "drop a file of your own into the box, or paste a few rankings."
) as controls:
    intake: Intake[Trials] = Intake.named("rankings")
    with st.sidebar:
        ask_for_rankings(intake)
        sharing, choices = st.container(), st.container()
        seed = controls.seed()
    with st.container():
        loaded = load_rankings(intake, seed)
        if not loaded:
            st.caption(STAND_IN * bool(intake.file) + EXAMPLE)
    with sharing:
        share(intake, "rankings", {"trials": "Trials", "regret": "Regret"}, "data")

    reading = loaded.reading if loaded else None
    data = (
        loaded.own
        if loaded
        else OwnData[Trials](examples.airline_punctuality(), "examples.airline_punctuality()", "example")
    )
    is_timed = not reading or reading.options["layout"] != "preflib"
    compute = partial(cached, private=bool(loaded))
    with choices:
        motif = games.choose_motif(controls, data.value.n) if isinstance(data.value, Rankings) else None
    key = ("consensus", data.token, repr(motif))
    with st.container(), st.spinner("Finding the best order"):
        found = compute(
            key, lambda _: permutations.consensus(data.value, "distance" if motif is None else motif)
        )
    with choices:
        able = {name: entry.label for name, entry in LEARNERS.items() if data.value.n <= entry.most_items}
        usual = found.affordable_learners()
        meaning = "On large data, only the quick ones are chosen at first. The weights shown are the first's."
        learners = controls.choices("learners", "Learners", able, usual, help=explain("Learner", meaning))
        learners = learners or usual[:1]

    order, order_table = findings.order_in_words(found), findings.order_table(found, reading)
    st.markdown(f"**Best order:** {for_markdown(order)}")
    drift = compute((key, seed), lambda _: permutations.drift(found.rankings, seed) if is_timed else None)
    order_place, weights_place = st.columns([4, 5])
    learners_place, drift_place = st.columns(2)
    with order_place:
        show_table(order_table)
    with drift_place:
        drift_words, drift_panels = (
            findings.drift_in_words(drift, is_timed),
            [drift_panel(drift)] if drift else [],
        )
        if drift_panels:
            player.show("drift", drift_panels)
        st.markdown(for_markdown(drift_words))

    def outcome_of(name: str) -> permutations.Outcome:
        return compute((key, name, seed), partial(found.outcome, name, seed), f"Playing {able[name]}")

    with weights_place:
        first = outcome_of(learners[0])
        weights = weights_panel(found, first.weights, able[learners[0]])
        player.show("weights", [weights])
    with learners_place:
        chart, progress = st.container(), st.container(gap=None)
        with progress:
            outcomes = {name: outcome_of(name) for name in learners}
        standings, learners_words = found.standings(outcomes), findings.learners_in_words(outcomes)
        bars = standings_panel(standings, learners)
        with chart:
            player.show("standings", [bars])
            show_table(standings)
            st.caption(learners_words)

    def sections() -> Sections:
        return {
            "The data": [loaded.in_words if loaded else EXAMPLE],
            "Best order": [order, order_table, weights],
            "Learners": [bars, standings, learners_words],
            "Drift": [drift_words, *drift_panels],
        }

    code = findings.snippet(data.code, motif, learners, seed, is_timed)
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "Best order": lambda: order_table,
        "Learners": lambda: standings,
        "Final weights": partial(findings.weights_table, found, first),
    }
    offer_report("PermLearn: your rankings", sections, code)
    take_away(code, {**tables, "Drift": drift.to_frame} if drift else tables)
