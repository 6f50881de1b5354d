"""The findings above the tabs, and the tab that shows the sequences as they are."""

from typing import Any

import pandas as pd

from permlearn_core.spectral import Evaluation, Model, Sample, summarise
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.pictures import Colours, Rows, rows_figure, stacked
from permlearn_plots.pages.your_sequences.subject import Subject
from permlearn_plots.player import Panel
from permlearn_plots.views import (
    Derived,
    Figures,
    Link,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    derive,
    finished,
)
from permlearn_plots.views.shown import Tables

_ROWS = 100
_PATHS = 10


def lead(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    if not subject.sequences:
        assert subject.saved
        symbols = words.counted(len(subject.saved.value.alphabet), "symbol")
        return Shown(
            [Words(f"**The saved model** is in use. It knows {symbols}. Add a test file to score it.")]
        )
    # The quickest first. Each line has its place from the start, so that the tabs stay where they are.
    findings: list[tuple[Derived[Any], Any, str]] = [
        (subject.overview, words.of_overview, ""),
        (subject.unusual, words.of_unusual, "Looking for unusual sequences…"),
        (subject.types(), words.of_types, "Looking for types…"),
        (subject.states(), words.of_states, "Looking for hidden states…"),
    ]
    if subject.saved:
        findings.insert(1, (evaluation(subject), words.of_saved, "Scoring the saved model…"))
    known = finished([finding for finding, _, _ in findings], "Findings")
    lines = [say(known[at]) if at < len(known) else wait for at, (_, say, wait) in enumerate(findings)]
    lines[-3:] = lines[-3:][::-1]
    origin = [] if subject.sample.private else [Words(subject.sample.origin, "caption")]
    return Shown([*origin, Words("\n".join(f"- {line}" for line in lines))])


def evaluation(subject: Subject) -> Derived[Evaluation]:
    """The saved model's, on the test file or else on the sequences."""
    name, cut = "test" if subject.test else "sample", subject.ended_code
    code = f"print(model.evaluate({name}, ended=~spectral.summarise({name}{cut}).cut_off))"
    return derive(_evaluate, subject.saved, subject.test or subject.sample, subject.ended, code=code)


def _evaluate(model: Model, sample: Sample, ended: bool | None) -> Evaluation:
    return model.evaluate(sample, ~summarise(sample, ended=ended).cut_off)


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    found = subject.overview.value
    sample, colours, shares = found.sample, Colours.by(found.symbols), found.to_frame()
    rows = Rows.spread(sample, _ROWS)
    shown = len(set(rows.owners.tolist()))
    which = "The sequences" if shown == len(sample) else f"{shown} of the sequences"
    panels = [
        Panel("shares", "The share of each symbol over time", stacked(shares, colours, "Position"), 280),
        Panel("rows", f"{which}, one to a row", rows_figure(rows.by_symbol(colours)), 280),
    ]
    paths = pd.DataFrame(
        {"share, %": 100 * found.paths["share"], "path": found.paths["path"].map(words.spelled)}
    )
    spells = ", with a spell of one symbol counted once" if found.in_spells else ""
    parts: list[Part] = [
        Figures("overview", [colours.key("overview", colours.pooled(shares).columns), panels]),
        Words(f"**The commonest paths**{spells}"),
        Listing(paths.head(_PATHS), 1, brief=True, names=sample.alphabet),
    ]
    if "sequences" in settings.data:
        parts.append(Link("Open in SVD or convex?", "svd_vs_convex", {"target": "own"}))
    tables: Tables = {
        "Shares over time": lambda: shares.reset_index(allow_duplicates=True),
        "Paths": lambda: paths,
        "Symbols": found.symbols.reset_index,
    }
    code = f"{subject.overview.code}\nprint(overview.to_frame())\nprint(overview.paths)"
    return Shown(parts, code, tables, plot="overview")
