from functools import partial

import streamlit as st

from permlearn_core import spectral
from permlearn_ui import player
from permlearn_ui.figures.fits import sample_panels, selection_rows
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.sequences_intake import SequenceFiles
from permlearn_ui.inputs.uploads import STAND_IN, share
from permlearn_ui.report import Sections, offer_report, show_table
from permlearn_ui.shell import page
from permlearn_ui.takeaway import take_away
from permlearn_ui.text import for_markdown
from permlearn_ui.views import sequences as views
from permlearn_ui.views import sequences_findings as findings

METHODS = {name: method.label for name, method in spectral.METHODS.items()}
USUAL_METHODS = ["svd", "convex", "em", "ngram"]
MEANINGS = explain(
    "Model", options={method.label: method.description for method in spectral.METHODS.values()}
)
SUGGESTION = "change the prefix to see what follows it, then drop in a file of your own."

with page("your_sequences", "Your sequences", SUGGESTION) as controls:
    files = SequenceFiles()
    with st.sidebar:
        files.ask_for_sample()
        sharing = st.container()
        files.ask_for_others()
        methods = (
            controls.choices("methods", "Methods", METHODS, USUAL_METHODS, help=MEANINGS) or USUAL_METHODS
        )
        seed = controls.seed()
    with st.container():
        files.load()
        if not files.sample.loaded:
            st.caption(STAND_IN * bool(files.sample.file) + views.EXAMPLE)
    with sharing:
        share(
            files.sample, "sequences", {"svd_vs_convex": "SVD or convex?"}, "target", files.test, files.model
        )
    with st.sidebar:
        data = views.choose_data(controls, files, seed)
    overview = sample_panels(data.sample)
    player.show("sample", overview)

    scores_place, model_place = st.columns(2)
    with scores_place:
        scores = views.show_scores(data, methods, seed)
        remarks = [findings.scores_in_words(scores, data.train, data.test)]
        if saved := files.model.loaded:
            remarks.append(views.judge_saved(saved, data))
        st.caption(for_markdown(" ".join(remarks)))
    with model_place:
        with st.container(horizontal=True):
            explored = views.choose_model(controls, data, scores, saved, seed)
            prefix = views.ask_for_prefix(explored, files)
        prediction, next_symbols = views.show_prediction(explored, prefix)

    fits = {method: scored.fit for method, scored in scores.items()}
    selection = selection_rows(fits)
    player.show("selection", *selection)
    surprising, generated = views.surprising_table(explored, data), views.generated_table(explored, seed)
    listings = {"Most surprising test sequences": surprising, "Generated sequences": generated}
    for place, (title, table) in zip(st.columns(2), listings.items(), strict=True):
        with place:
            st.markdown(f"**{title}**")
            show_table(table)

    def sections() -> Sections:
        used = [each.loaded for each in (files.sample, files.test) if each.loaded and data.private]
        return {
            "The data": [*([each.in_words for each in used] or [views.EXAMPLE]), *overview],
            "On the test data": [spectral.scorecard(scores), *remarks],
            "Choosing the settings": [panel for row in selection for panel in row],
            "Prediction": [f"After: {findings.spelled([prefix], explored.model.alphabet)[0]}", prediction],
            **{title: [table] for title, table in listings.items()},
        }

    code = findings.snippet(data.code, methods, explored.code, prefix, seed)
    with st.container(horizontal=True):
        offer_report("PermLearn: your sequences", sections, code)
        model_json, icon = explored.model.to_json, ":material/save:"
        st.download_button(
            "Save this model", model_json, "model.json", "application/json", on_click="ignore", icon=icon
        )
    take_away(
        code,
        {
            "Scores": partial(spectral.scorecard, scores),
            "Alphabet": lambda: spectral.symbol_counts(data.sample).reset_index(),
            "Validation curves": partial(findings.curves_table, fits),
            "Spectrum": partial(findings.spectrum_table, fits),
            "Next symbol": lambda: next_symbols,
            "Most surprising": lambda: surprising,
            "Generated": lambda: generated,
        },
    )
