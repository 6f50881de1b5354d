"""The controls that give a page a small known model: a named one, a random one or a typed one."""

from dataclasses import dataclass

import numpy as np
import streamlit as st

from permlearn_core import spectral
from permlearn_core.spectral import experiments
from permlearn_core.spectral.automata.typed import MOST_TYPED_STATES, MOST_TYPED_SYMBOLS
from permlearn_ui.controls import Controls
from permlearn_ui.glossary import explain

_IMPORTS = "from permlearn_core import spectral\nfrom permlearn_core.spectral import experiments"
_FORMAT = explain(
    "Weighted automaton",
    "`start:` and `stop:` have a chance for each state. For an HMM add `transitions:` and `emissions:`; for "
    "an automaton, a matrix for each symbol, such as `a:`. A row goes on each line, and 1/3 is fine. Leave "
    "out `stop:` for a model that never stops.",
)


@dataclass(frozen=True)
class ModelChoice:
    """`code` is Python that makes `target`, and so also serves as its key."""

    target: spectral.Automaton
    code: str


def choose_model(controls: Controls) -> ModelChoice:
    models = experiments.TEACHING_MODELS
    options = {name: model.label for name, model in models.items()} | {
        "random": "Random",
        "typed": "Your own",
    }
    with st.sidebar:
        name = controls.choice("model", "Model", options, help=explain("Weighted automaton"))
        if name == "random":
            states = controls.integer("states", "States", 3, 1, MOST_TYPED_STATES, help=explain("State"))
            symbols = controls.integer("symbols", "Symbols", 2, 1, MOST_TYPED_SYMBOLS, help=explain("Symbol"))
            pick = controls.integer("pick", "Which one", 0, 0, 2**31 - 1, help=explain("Seed"))
            call = f"spectral.random_automaton({states}, {symbols}, np.random.default_rng({pick}))"
            target = spectral.random_automaton(states, symbols, np.random.default_rng(pick))
            return ModelChoice(target, f"import numpy as np\n\n{_IMPORTS}\n\ntarget = {call}")
        if name == "typed":
            text = controls.text("weights", "Weights", models["weather"].text, lines=10, help=_FORMAT)
        else:
            text = models[name].text
            st.caption(models[name].description)
            edit = {"model": "typed", "weights": text}
            st.button(
                "Edit this model", icon=":material/edit:", on_click=controls.settings.update, args=(edit,)
            )
    return ModelChoice(
        experiments.read_automaton(text), f"{_IMPORTS}\n\ntarget = experiments.read_automaton({text!r})"
    )
