"""The tab of unusual sequences."""

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.spectral.findings.evidence import ids_of
from permlearn_core.spectral.findings.surprise import Unusual
from permlearn_plots.drawing.style import dots
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.pictures import (
    Colours,
    Rows,
    labels,
    named_ticks,
    rows_figure,
)
from permlearn_plots.pages.your_sequences.subject import Subject
from permlearn_plots.player import Panel
from permlearn_plots.text import short_names
from permlearn_plots.views import Figures, Listing, Part, Settings, Shown, Words

_DRAWN, _LISTED = 12, 500
_WINDOW, _BEFORE = 72, 4


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    found = subject.unusual.value
    listed, table = found.order[:_LISTED], found.to_frame().reset_index()
    shown = table.head(_LISTED).drop(columns=["length", "probability", "probability of expected"])
    shown["leading up to it"] = [_leading_up(found, index) for index in listed.tolist()]
    colours = Colours.by(subject.overview.value.symbols)
    parts: list[Part] = [
        Figures(
            "unusual",
            [colours.key("unusual", found.sample.alphabet), [_panel(found, listed[:_DRAWN], colours)]],
        ),
        Listing(shown, 1, names=[*shown["id"], *found.sample.alphabet, *shown["expected"]]),
    ]
    if len(table) > _LISTED:
        parts.append(
            Words(f"These are the first {_LISTED}. The CSV below has all {len(table):,}.", "caption")
        )
    judge = "the saved model" if subject.saved else "a model of the others"
    judge = "a model of your sequences" if subject.test and not subject.saved else judge
    caption = (
        f"Each sequence{' of the test file' if subject.test else ''} is scored by {judge}, and length does "
        "not count against it. A score of 10 bits comes by chance to at most one in a thousand."
    )
    code = f"{subject.unusual.code}\nprint(unusual.to_frame())"
    return Shown(parts, code, {"Every sequence's score": lambda: table}, caption=caption, plot="unusual")


def _leading_up(found: Unusual, index: int) -> str:
    sample, place = found.sample, int(found.positions[index])
    first = max(place - _BEFORE, 0)
    codes = sample.codes[sample.offsets[index] + first : sample.offsets[index] + place]
    before = [*(["…"] if first else []), *(sample.alphabet[code] for code in codes)]
    return words.spelled([*before, f"[{found.symbols[index]}]"])


def _panel(found: Unusual, chosen: Ints, colours: Colours) -> Panel:
    """A long sequence shows the stretch around its surprise."""
    sample, places = found.sample, found.positions[chosen]
    firsts = np.where(places < _WINDOW, 0, places - _WINDOW // 2)
    rows = Rows(sample, chosen, firsts, np.minimum(firsts + _WINDOW, sample.lengths[chosen]))
    symbols = [*(found.symbols[index] for index in chosen), *(found.expected[index] for index in chosen)]
    short = dict(zip(symbols, labels(symbols, 60), strict=True))
    notes = [
        f"{short[found.symbols[index]]} had a chance of {found.chances[index]:.2g}<br>"
        f"Expected: {short[found.expected[index]]}, {found.expected_chances[index]:.0%}"
        for index in chosen.tolist()
    ]
    marker = {"symbol": "x", "size": 11, "color": "white", "line": {"color": "black", "width": 1.5}}
    marks = dots(
        places - firsts + 1, np.arange(len(chosen)), "the surprise", marker, hovertext=notes, hoverinfo="text"
    )
    names = pd.Series(short_names(ids_of(sample)[chosen], 18))
    names = names.mask(firsts > 0, names + [f", from {first + 1:,}" for first in firsts])
    names = names.mask(found.flagged[chosen], "⚑ " + names)
    yaxis = named_ticks(list(names), 36, autorange="reversed")
    drawn = rows_figure(rows.by_symbol(colours), marks, yaxis=yaxis)
    return Panel(
        "unusual",
        "The most unusual first. × is the surprise, and ⚑ marks what chance does not explain",
        drawn,
        280,
    )
