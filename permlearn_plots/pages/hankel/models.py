"""The settings that give a page a small known model: a named one, a random one or a typed one."""

import numpy as np

from permlearn_core import spectral
from permlearn_core.spectral import Automaton, experiments
from permlearn_core.spectral.automata.typed import MOST_TYPED_STATES, MOST_TYPED_SYMBOLS
from permlearn_plots.glossary import explain
from permlearn_plots.views import Derived, Settings, derive
from permlearn_plots.views.settings import MOST_SEED

_FORMAT = explain(
    "Weighted automaton",
    "`start:` and `stop:` have a chance for each state. For an HMM add `transitions:` and `emissions:`; for "
    "an automaton, a matrix for each symbol, such as `a:`. A row goes on each line, and 1/3 is fine. Leave "
    "out `stop:` for a model that never stops.",
)


def choose_model(settings: Settings) -> Derived[Automaton]:
    if given := settings.data.get("target"):
        return given
    models = experiments.TEACHING_MODELS
    options = {name: model.label for name, model in models.items()} | {
        "random": "Random",
        "typed": "Your own",
    }
    name = settings.choice("model", "Model", options, help=explain("Weighted automaton"))
    if name == "random":
        states = settings.integer("states", "States", 3, 1, MOST_TYPED_STATES, help=explain("State"))
        symbols = settings.integer("symbols", "Symbols", 2, 1, MOST_TYPED_SYMBOLS, help=explain("Symbol"))
        pick = settings.integer("pick", "Which one", 0, 0, MOST_SEED, help=explain("Seed"))
        code = f"target = spectral.random_automaton({states}, {symbols}, np.random.default_rng({pick}))"
        return derive(_random, states, symbols, pick, code=code)
    if name == "typed":
        text = settings.text("weights", "Weights", models["weather"].text, lines=10, help=_FORMAT)
    else:
        text = models[name].text
        settings.note(models[name].description)
        settings.button("Edit this model", {"model": "typed", "weights": text}, "edit")
    return derive(experiments.read_automaton, text, code=f"target = experiments.read_automaton({text!r})")


def _random(states: int, symbols: int, seed: int) -> Automaton:
    return spectral.random_automaton(states, symbols, np.random.default_rng(seed))
