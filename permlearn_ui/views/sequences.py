"""The parts of /your_sequences: the data in use, the methods' scores, and one model to explore."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import examples, spectral
from permlearn_core.spectral import METHODS, Model, Sample, Scored
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures.fits import next_symbol_panel
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.own_data import OwnData
from permlearn_ui.inputs.sequences_intake import SequenceFiles
from permlearn_ui.inputs.uploads import Loaded
from permlearn_ui.player import Panel
from permlearn_ui.report import show_table
from permlearn_ui.text import for_markdown
from permlearn_ui.views import sequences_findings as findings
from permlearn_ui.work import Report, cached

Result = TypeVar("Result")

EXAMPLE = f"Example: 2,000 English words as sequences of sounds. {examples.CREDITS['phonemes']}"

_EXAMPLE_WORDS = range(0, 20_000, 10)
_LONGEST_PREFIX = 2_000
_EXAMPLE_PREFIX = "S T"


@dataclass(frozen=True)
class Data:
    """`code` is Python that makes `train` and `test`."""

    key: Hashable
    sample: Sample
    train: Sample
    test: Sample
    code: str
    private: bool


@dataclass(frozen=True)
class Explored:
    """The model under study. `code` is a Python expression for it."""

    key: Hashable
    name: str
    model: Model
    code: str
    private: bool

    def computed(self, key: Hashable, compute: Callable[[Model], Result]) -> Result:
        return cached((self.key, key), lambda _: compute(self.model), private=self.private)


def choose_data(controls: Controls, files: SequenceFiles, seed: int) -> Data:
    loaded, test = files.sample.loaded, files.test.loaded
    if loaded and test:
        code = f"train = {loaded.code}\ntest = {test.code}"
        return Data(
            (loaded.own.token, test.own.token), loaded.own.value, loaded.own.value, test.own.value, code, True
        )
    data = (
        loaded.own
        if loaded
        else OwnData(
            examples.phonemes().take(_EXAMPLE_WORDS),
            f"examples.phonemes().take({_EXAMPLE_WORDS!r})",
            "example",
        )
    )
    meaning = explain("Held-out data")
    percent = controls.integer(
        "test", "Held out for testing, %", 20, 5, 50, step=5, help=meaning, slider=True
    )
    share = percent / 100
    key, private = ("split", data.token, share, seed), bool(loaded)
    train, held_out = cached(key, lambda _: spectral.hold_out(data.value, share, seed), private=private)
    code = f"sample = {data.code}\ntrain, test = spectral.hold_out(sample, {share}, seed={seed})"
    return Data(key, data.value, train, held_out, code, private)


def show_scores(data: Data, methods: Sequence[str], seed: int) -> dict[str, Scored]:
    """The table grows as each method finishes."""
    st.markdown("**On the test data**")
    table, scores = st.empty(), dict[str, Scored]()

    def draw() -> None:
        with table:
            show_table(spectral.scorecard(scores), digits=3)

    def score(method: str, report: Report) -> Scored:
        draw()
        return spectral.score(data.train, data.test, method, seed, report)

    with st.container(gap=None):
        for method in methods:
            label = f"Fitting {METHODS[method].label}"
            scores[method] = cached(
                (data.key, method, seed), partial(score, method), label, private=data.private
            )
    draw()
    return scores


def judge_saved(saved: Loaded[Model], data: Data) -> str:
    test = cached((data.key, saved.own.token), lambda _: saved.own.value.evaluate(data.test), private=True)
    return findings.saved_in_words(saved.file.name, test)


def choose_model(
    controls: Controls, data: Data, scores: Mapping[str, Scored], saved: Loaded[Model] | None, seed: int
) -> Explored:
    """By default a saved model, or else the one that did best in validation, without a look at the test."""
    best = min(scores, key=lambda method: scores[method].fit.perplexity)
    options = {"saved": "Your saved model"} if saved else {}
    options |= {"best": "Best in validation", **{method: METHODS[method].label for method in scores}}
    name = controls.choice("model", "Model", options, help=explain("Model"))
    if saved and name == "saved":
        return Explored((data.key, saved.own.token), "saved", saved.own.value, saved.code, private=True)
    name = best if name == "best" else name
    return Explored(
        (data.key, name, seed), name, scores[name].fit.model, f"scores[{name!r}].fit.model", data.private
    )


def ask_for_prefix(explored: Explored, files: SequenceFiles) -> tuple[str, ...]:
    alphabet = explored.model.alphabet
    hint = f"such as {findings.spelled([alphabet[:2]], alphabet)[0]}"
    box = partial(
        st.text_input, "Prefix", placeholder=hint, max_chars=_LONGEST_PREFIX, help=explain("Prefix")
    )
    name, opening = ("prefix", "") if explored.private else ("example prefix", _EXAMPLE_PREFIX)
    return findings.read_prefix(files.sample.text_box(name, box, opening), alphabet)


def show_prediction(explored: Explored, prefix: Sequence[str]) -> tuple[Panel, pd.DataFrame]:
    probabilities = explored.model.next_symbol(prefix)
    by = METHODS[explored.name].label if explored.name in METHODS else "Your saved model"
    panel = next_symbol_panel(probabilities, explored.name, by)
    player.show("next", [panel])
    if unknown := findings.unknown_in_words(prefix, explored.model.alphabet):
        st.warning(for_markdown(unknown))
    return panel, probabilities.reset_index()


def surprising_table(explored: Explored, data: Data) -> pd.DataFrame:
    table = explored.computed("surprising", lambda model: spectral.most_surprising(model, data.test))
    return table.assign(sequence=findings.spelled(table["sequence"], data.test.alphabet))


def generated_table(explored: Explored, seed: int) -> pd.DataFrame:
    def generate(model: Model) -> Sample:
        return model.generate(findings.GENERATED, np.random.default_rng(seed), findings.LONGEST_GENERATED)

    sample = explored.computed(("generated", seed), generate)
    return pd.DataFrame({"sequence": findings.spelled(sample, sample.alphabet)})
