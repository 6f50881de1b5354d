"""The settings of a game of permutations: where the losses come from, and who learns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from permlearn_core import InputError, examples, permutations
from permlearn_core.permutations import LEARNERS, MOTIFS, SOURCES, Losses, Rankings, Run, Shape
from permlearn_core.permutations.limits import MOST_ITEMS, MOST_TRIALS
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.permutations.losses.streams import Source
from permlearn_core.progress import Report, part_of
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.learners import OFFERED, entry_code
from permlearn_plots.inputs.matrices import read_typed
from permlearn_plots.views import Derived, Settings, Words, derive
from permlearn_plots.views.shown import Tables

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
class Stream:
    """The losses for any seed. `expression` is the same in Python, from the variables `seed` and `data`."""

    losses: Callable[[int], Derived[Source]]
    expression: str
    shape: Shape
    seeded: bool = False
    data: Derived[Rankings | Losses] | None = None
    noun: str = "items"


@dataclass(frozen=True)
class LearnerChoice:
    name: str
    settings: Mapping[str, float]

    def code(self, source: str = "losses") -> str:
        arguments = "".join(f", {name}={value!r}" for name, value in self.settings.items())
        return f"learner = {entry_code(self.name)}.make({source}{arguments})"


def choose_source(
    settings: Settings, n: int = 8, trials: int = 200, only_n: bool = False, data: str | None = None
) -> Stream:
    """Made-up losses, a real example or the visitor's own data. `n`, `trials` and `data` are the defaults.

    With `only_n`, nothing but the permutations of that many items is offered.
    """
    own = settings.data.get("rankings")
    options = {name: entry.label for name, entry in SOURCES.items()}
    options |= {name: label for name, (label, _, load) in _EXAMPLES.items() if not only_n or load().n == n}
    if own and (not only_n or (own.value.n == n and _shape_of(own.value).is_square)):
        options["own"] = "Your data"
    meaning = explain("Loss matrix", "This chooses where each trial's comes from.")
    name = settings.choice("data", "Data", options, data, help=meaning)
    if name in SOURCES:
        return _choose_made_up(settings, name, n, trials, only_n)
    if own and name == "own":
        return _given(settings, own)
    settings.note(example(name).origin)
    return replace(_given(settings, example(name)), noun="airlines")


def example(name: str) -> Derived[Rankings | Losses]:
    _, description, load = _EXAMPLES[name]
    origin = f"{description} {examples.CREDITS[load.__name__]}"
    return derive(load, code=f"data = examples.{load.__name__}()", origin=origin)


def _choose_made_up(settings: Settings, name: str, n: int, trials: int, only_n: bool) -> Stream:
    entry = SOURCES[name]
    settings.note(entry.description)
    n = n if only_n else choose_items(settings, n)
    chosen: dict[str, Any] = {"trials": choose_trials(settings, trials)}
    if "noise" in entry.uses:
        chosen["noise"] = settings.fraction("noise", "Noise", 0.3, help=explain("Noise"))
    if "motif" in entry.uses:
        chosen["motif"] = choose_motif(settings, n)
    places = _choose_places(settings, n) if entry.any_shape and not only_n else None
    return made_up(name, n, places, **chosen)


def choose_items(settings: Settings, default: int) -> int:
    return settings.integer("n", "Items, n", default, 2, MOST_ITEMS, help=explain("Item"), place="half")


def choose_trials(settings: Settings, default: int) -> int:
    meaning = explain("Trial")
    return settings.integer("trials", "Trials", default, 1, MOST_TRIALS, 50, help=meaning, place="half")


def _choose_places(settings: Settings, n: int) -> tuple[int, int] | None:
    """How many places, and the seats of each. None stands for a ranking's n places of one seat."""
    meaning = explain("Place", "With fewer seats than items, the rest are left out, at no cost.")
    places = settings.integer("places", "Places", n, 1, MOST_ITEMS, help=meaning, place="half")
    seats = settings.integer("seats", "Seats each", 1, 1, MOST_ITEMS, help=meaning, place="half")
    return None if (places, seats) == (n, 1) else (places, seats)


def made_up(name: str, n: int, places: tuple[int, int] | None = None, **chosen: Any) -> Stream:
    """One of `SOURCES`. `chosen` has its `trials`, and any other settings."""
    shape = Shape(n, *places) if places else Shape(n)
    size = f"permutations.Shape{(n, *places)}" if places else f"n={n}"
    arguments = "".join(f"{setting}={value!r}, " for setting, value in chosen.items())
    call = f"permutations.SOURCES[{name!r}].make({size}, {arguments}seed="

    def losses(seed: int) -> Derived[Source]:
        code, memory = f"losses = {call}{seed})", memory_to_play(max(shape.size), chosen["trials"])
        return derive(
            _make, name, n, places, chosen, seed, code=code, label="Making the losses", memory=memory
        )

    return Stream(losses, f"{call}seed)", shape, SOURCES[name].seeded)


def _make(
    name: str,
    n: int,
    places: tuple[int, int] | None,
    chosen: dict[str, Any],
    seed: int,
    progress: Report | None,
) -> Source:
    return SOURCES[name].make(Shape(n, *places) if places else n, **chosen, seed=seed, progress=progress)


def _shape_of(data: Rankings | Losses) -> Shape:
    return Shape(data.items) if isinstance(data, Rankings) else data.shape


def _given(settings: Settings, data: Derived[Rankings | Losses]) -> Stream:
    n, trials = data.value.n, len(data.value)
    motif = choose_motif(settings, n) if isinstance(data.value, Rankings) else None
    expression = "data" if motif is None else f"data.losses({motif!r})"
    losses = derive(_losses_of, data, motif, code=f"losses = {expression}", memory=memory_to_play(n, trials))
    return Stream(lambda _: losses, expression, _shape_of(data.value), data=data)


def _losses_of(data: Rankings | Losses, motif: Motif) -> Source:
    return data.losses(motif) if isinstance(data, Rankings) else data


def memory_to_play(n: int, trials: int) -> int:
    """A dozen matrices at a time, and a few numbers for each item in each trial."""
    return 100 * n**2 + 10 * n * trials


def choose_motif(settings: Settings, n: int) -> Motif:
    """A named motif, a mixture of two, or a typed matrix: always plain Python values."""
    named = {name: name.replace("_", " ").capitalize() for name in MOTIFS}
    meanings = explain("Motif", options={named[name]: meaning for name, meaning in MOTIFS.items()})
    options = named | {"mixed": "A mixture of two", "typed": "Typed in"}
    name = settings.choice("motif", "Motif", options, "distance", help=meanings)
    if name == "mixed":
        first = settings.choice("first", "First motif", named, "distance", help=meanings)
        second = settings.choice("second", "Second motif", named, "top_k", help=meanings)
        meaning = explain("Motif", "The mixture is this much of the second, and the rest of the first.")
        weight = settings.fraction("mix", "Weight of the second", 0.5, help=meaning)
        return first if first == second else {first: round(1 - weight, 10), second: weight}
    if name == "typed":
        return _typed_motif(settings, n)
    if n <= _MOST_TYPED and not permutations.motif(name, n).any():
        settings.note(
            f"With only {n} items this motif charges nothing, so there is nothing to learn.", "warning"
        )
    return name


def _typed_motif(settings: Settings, n: int) -> Motif:
    if n > _MOST_TYPED:
        raise InputError(f"A motif can be typed in for up to {_MOST_TYPED} items, not {n:,}.")
    start = "\n".join(" ".join(f"{loss:.2g}" for loss in row) for row in permutations.motif("distance", n))
    meaning = (
        "Row r, column j: the loss, from 0 to 1, for giving position j to the item whose true position is r."
    )
    text = settings.text(f"motif{n}", "Motif matrix", start, lines=min(n, 8), help=explain("Motif", meaning))
    typed: list[list[float]] = permutations.motif(read_typed(text), n).tolist()
    return typed


def choose_learner(settings: Settings) -> LearnerChoice:
    options = {name: entry.label for name, entry in OFFERED.items()}
    return choose_rates(
        settings, settings.choice("learner", "Learner", options, "permelearn", help=LEARNER_HELP)
    )


def choose_rates(settings: Settings, name: str) -> LearnerChoice:
    """The settings that the learner `name` reads."""
    rates = {}
    if "eta" in OFFERED[name].uses:
        meaning = explain("Learning rate", "Left blank, it is tuned to the losses as in the paper.")
        rates["eta"] = settings.number(
            "eta", "Learning rate, η", 0, _MOST_ETA, placeholder="tuned", help=meaning
        )
    if "share" in OFFERED[name].uses:
        meaning = explain("Fixed share", "The share is how much, from 0 to 1.")
        rates["share"] = settings.number("share", "Share", 0, 1, 0.01, placeholder="tuned", help=meaning)
    return LearnerChoice(name, {rate: value for rate, value in rates.items() if value is not None})


def played(stream: Stream, learner: LearnerChoice, seed: int, regret: bool = True) -> Derived[Run]:
    """`regret` says whether that of every trial will be shown."""
    code = f"{learner.code()}\nrun = permutations.play(learner, losses, seed={seed})"
    return derive(_play, stream.losses(seed), learner, seed, regret, code=code, label="Playing the trials")


def _play(losses: Source, learner: LearnerChoice, seed: int, regret: bool, progress: Report | None) -> Run:
    passes = 2 if regret else 1

    run = permutations.play(
        OFFERED[learner.name].make(losses, **learner.settings), losses, seed, part_of(progress, 0, passes)
    )
    return run.with_regret(part_of(progress, 1, passes)) if regret else run


def unconverged(run: Run) -> list[Words]:
    return (
        []
        if run.convergence.converged
        else [Words(f"In at least one trial, balancing {run.convergence}.", "warning")]
    )


def tables(run: Run) -> Tables:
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
        return run.to_frame(len(run)).reset_index(names="item", allow_duplicates=True)

    return {"Trials": trials, "Final weights": weights}
