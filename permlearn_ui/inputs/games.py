"""The controls that set up a game of permutations: where the losses come from, and who learns."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import pandas as pd
import streamlit as st

from permlearn_core import InputError, examples, permutations
from permlearn_core.permutations import (
    LEARNERS,
    MOTIFS,
    SOURCES,
    Learner,
    Losses,
    Motif,
    Rankings,
    Run,
    Source,
)
from permlearn_ui.controls import Controls
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.matrix_choice import read_typed
from permlearn_ui.inputs.own_data import OwnData, kept
from permlearn_ui.work import Report, cached, progress_bar

IMPORTS = "from permlearn_core import examples, permutations"
LEARNER_HELP = explain("Learner", options={entry.label: entry.description for entry in LEARNERS.values()})

_EXAMPLES: dict[str, tuple[str, str, Callable[[], Rankings | Losses]]] = {
    "airlines": (
        "Real: airline punctuality",
        "Each day ranks 12 airlines by delay.",
        examples.airline_punctuality,
    ),
    "slots": (
        "Real: carriers and time slots",
        "Positions are two-hour slots from 06:00; the loss is the day's share of late flights.",
        examples.carrier_slots,
    ),
}
_MOST_ETA = 1000
_MOST_TYPED = 30


@dataclass(frozen=True)
class SourceChoice:
    """`make(seed)` gives the losses. `code` is the same as a Python expression in `seed`."""

    key: Hashable
    make: Callable[[int], Source]
    code: str
    private: bool = False
    seeded: bool = False
    """Whether the losses depend on the seed."""


@dataclass(frozen=True)
class LearnerChoice:
    name: str
    settings: tuple[tuple[str, float], ...]

    def make(self, source: Source) -> Learner:
        return LEARNERS[self.name].make(source, **dict(self.settings))

    def code(self, source: str = "losses") -> str:
        arguments = "".join(f", {name}={value!r}" for name, value in self.settings)
        return f"permutations.LEARNERS[{self.name!r}].make({source}{arguments})"


@dataclass(frozen=True)
class Game:
    """A run, with its cache key and the code that makes it as `run`."""

    key: Hashable
    run: Run
    code: str
    private: bool = False


def choose_source(
    controls: Controls, n: int = 8, trials: int = 200, only_n: bool = False, data: str | None = None
) -> SourceChoice:
    """Made-up losses, a real example or the visitor's own data. `n`, `trials` and `data` are the defaults.

    With `only_n`, nothing with another number of items is offered.
    """
    own = kept("rankings")
    options = {name: entry.label for name, entry in SOURCES.items()}
    options |= {name: label for name, (label, _, load) in _EXAMPLES.items() if not only_n or load().n == n}
    if own and (not only_n or own.value.n == n):
        options["own"] = "Your data"
    meaning = explain("Loss matrix", "This chooses where each trial's comes from.")
    name = controls.choice("data", "Data", options, data, help=meaning)
    if name in SOURCES:
        return _made_up(controls, name, n, trials, only_n)
    if own and name == "own":
        return _given(controls, own, private=True)
    _, description, load = _EXAMPLES[name]
    st.caption(f"{description} {examples.CREDITS[load.__name__]}")
    return _given(controls, OwnData(load(), f"examples.{load.__name__}()", token=name), private=False)


def _made_up(controls: Controls, name: str, n: int, trials: int, only_n: bool) -> SourceChoice:
    entry = SOURCES[name]
    st.caption(entry.description)
    left, right = st.columns(2, gap="xsmall")
    with left:
        if only_n:
            st.number_input("Items, n", value=n, disabled=True, help=explain("Item"))
        else:
            n = controls.integer("n", "Items, n", n, 2, permutations.MOST_ITEMS, help=explain("Item"))
    with right:
        trials = controls.integer(
            "trials", "Trials", trials, 1, permutations.MOST_TRIALS, step=50, help=explain("Trial")
        )
    settings: dict[str, Any] = {"n": n, "trials": trials}
    if "noise" in entry.uses:
        settings["noise"] = controls.fraction("noise", "Noise", 0.3, help=explain("Noise"))
    if "motif" in entry.uses:
        settings["motif"] = choose_motif(controls, n)
    arguments = ", ".join(f"{setting}={value!r}" for setting, value in settings.items())
    code = f"permutations.SOURCES[{name!r}].make({arguments}, seed=seed)"
    return SourceChoice(code, lambda seed: entry.make(**settings, seed=seed), code, seeded=entry.seeded)


def _given(controls: Controls, data: OwnData[Rankings | Losses], private: bool) -> SourceChoice:
    value = data.value
    if isinstance(value, Losses):
        return SourceChoice(data.token, lambda _: value, data.code, private)
    motif = choose_motif(controls, value.n)
    code = f"{data.code}.losses({motif!r})"
    return SourceChoice((data.token, code), lambda _: value.losses(motif), code, private)


def choose_motif(controls: Controls, n: int) -> Motif:
    """A named motif, a mixture of two, or a typed matrix: always plain Python values."""
    named = {name: name.replace("_", " ").capitalize() for name in MOTIFS}
    meanings = explain("Motif", options={named[name]: meaning for name, meaning in MOTIFS.items()})
    options = named | {"mixed": "A mixture of two", "typed": "Typed in"}
    name = controls.choice("motif", "Motif", options, "distance", help=meanings)
    if name == "mixed":
        first = controls.choice("first", "First motif", named, "distance", help=meanings)
        second = controls.choice("second", "Second motif", named, "top_k", help=meanings)
        meaning = explain("Motif", "The mixture is this much of the second, and the rest of the first.")
        weight = controls.fraction("mix", "Weight of the second", 0.5, help=meaning)
        return first if first == second else {first: round(1 - weight, 10), second: weight}
    if name == "typed":
        return _typed_motif(controls, n)
    if not permutations.motif(name, n).any():
        st.warning(f"With only {n} items this motif charges nothing, so there is nothing to learn.")
    return name


def _typed_motif(controls: Controls, n: int) -> Motif:
    if n > _MOST_TYPED:
        raise InputError(f"A motif can be typed in for up to {_MOST_TYPED} items, not {n:,}.")
    start = "\n".join(" ".join(f"{loss:.2g}" for loss in row) for row in permutations.motif("distance", n))
    meaning = (
        "Row r, column j: the loss, from 0 to 1, for giving position j to the item whose true position is r."
    )
    text = controls.text(f"motif{n}", "Motif matrix", start, lines=min(n, 8), help=explain("Motif", meaning))
    typed: list[list[float]] = permutations.motif(read_typed(text), n).tolist()
    return typed


def choose_learner(controls: Controls) -> LearnerChoice:
    options = {name: entry.label for name, entry in LEARNERS.items()}
    name = controls.choice("learner", "Learner", options, "permelearn", help=LEARNER_HELP)
    return choose_settings(controls, name)


def choose_settings(controls: Controls, name: str) -> LearnerChoice:
    """The settings that the learner `name` reads."""
    settings = {}
    if "eta" in LEARNERS[name].uses:
        meaning = explain("Learning rate", "Left blank, it is tuned to the losses as in the paper.")
        settings["eta"] = controls.number(
            "eta", "Learning rate, eta", 0, _MOST_ETA, blank="tuned", help=meaning
        )
    if "share" in LEARNERS[name].uses:
        meaning = explain("Fixed share", "The share is how much, from 0 to 1.")
        settings["share"] = controls.number("share", "Share", 0, 1, blank="tuned", step=0.01, help=meaning)
    return LearnerChoice(
        name, tuple((setting, value) for setting, value in settings.items() if value is not None)
    )


def played(source: SourceChoice, learner: LearnerChoice, seed: int, regret: bool = True) -> Game:
    """The game, played once and then cached. `regret` says whether that of every trial will be shown."""

    def compute(report: Report) -> Run:
        losses = source.make(seed)
        return permutations.play(learner.make(losses), losses, seed, report)

    key = ("run", source.key, learner, seed)
    code = (
        f"{IMPORTS}\n\nseed = {seed}\nlosses = {source.code}\nlearner = {learner.code()}\n"
        "run = permutations.play(learner, losses, seed=seed)"
    )
    run = cached(key, compute, "Playing the trials", private=source.private)
    if regret:
        with progress_bar("Finding the regret") as report:
            run.with_regret(report)
    return Game(key, run, code, source.private)


def tables(run: Run) -> dict[str, Callable[[], pd.DataFrame]]:
    """A run's tables, for `take_away`."""

    def trials() -> pd.DataFrame:
        columns = {
            "expected loss": run.expected_loss,
            "regret": run.regret,
            "bound": run.bound,
            "eta": run.rates,
        }
        known = {name: values for name, values in columns.items() if values is not None}
        return pd.DataFrame({"trial": list(run.labels), **known})

    def weights() -> pd.DataFrame:
        positions = [f"position {position}" for position in range(1, run.n + 1)]
        return pd.DataFrame(run.weights(len(run)), pd.Index(run.items, name="item"), positions).reset_index()

    return {"Trials": trials, "Final weights": weights}
