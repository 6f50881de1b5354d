"""The tab of hidden states."""

from functools import partial
from typing import Any

import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.spectral import Sample
from permlearn_core.spectral.findings.evidence import ids_of
from permlearn_core.spectral.findings.state_search import MOST_ASKED
from permlearn_core.spectral.findings.states import States
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.glossary import explain
from permlearn_plots.pages.your_sequences import state_figures, words
from permlearn_plots.pages.your_sequences.pictures import (
    Colours,
    Rows,
    key,
    rows_figure,
)
from permlearn_plots.pages.your_sequences.subject import Subject, ask_count
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_name
from permlearn_plots.views import Download, Figures, Part, Settings, Shown, Words, derive
from permlearn_plots.views.shown import Tables

_ROWS = 60
_MOST_LISTED = 2_000
_LABELS = {"posterior": "Each event's likeliest state", "path": "The likeliest path"}


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    count = ask_count(settings, "states", "Hidden states", MOST_ASKED)
    by_path = settings.choice("labels", "Colour events by", _LABELS, help=explain("Likeliest path")) == "path"
    finding, colours = subject.states(count), Colours.by(subject.overview.value.symbols)
    states = finding.value
    sample, palette = states.sample, state_figures.colours_of(states, colours)
    rows = Rows.spread(sample, _ROWS)
    varied = max(rows.spans, key=lambda row: len(set(states.labels[row[0]][row[1]].tolist())))[0]
    index = _ask_sequence(settings, sample, varied)
    first = min(settings.read("from", int, 1), int(sample.lengths[index]))
    clicks = [{"sequence": str(owner + 1), "from": str(span.start + 1)} for owner, span in rows.spans]
    ids = ids_of(sample)
    name = short_name(ids[index], ids, 30)
    paths = derive(_paths, finding, label="Decoding").value
    one = state_figures.posterior(states, paths[index], index, max(first - 1, 0), palette, name)
    labelled = _rows_panel(states, rows, palette, paths if by_path else states.labels)
    spectrum = derive(_spectrum, finding, label="Taking the spectrum").value
    parts: list[Part] = [
        Figures(
            "states", [[state_figures.diagram(states, palette), state_figures.emissions(states, colours)]]
        ),
        Figures(
            "labelled",
            [key("labelled", state_figures.titles(states, 26), palette), [labelled, one]],
            clicks,
        ),
        Words(_evidence_in_words(states, count)),
        Figures("evidence", [state_figures.evidence(states, spectrum)]),
        *_downloads(states),
    ]
    tables: Tables = {
        "States": lambda: states.describe().reset_index(),
        "Events with their states": states.to_frame,
        "Moves": partial(_by_state, states.moves, [*state_figures.titles(states), "end"], states),
        "Emissions": partial(_by_state, states.emissions, list(states.model.alphabet), states),
        "Spectrum": spectrum.reset_index,
    }
    code = f"""{finding.code}
print(states.describe())
print(states.to_frame())
print(states.posterior({index}))"""
    caption = (
        "A hidden state is a situation that makes some symbols likely, and is named after them. Beside each "
        "are its share of the events, and how many it usually lasts."
    )
    plot = f"states, sequence={index}, start={max(first - 1, 0)}{', path=True' if by_path else ''}"
    return Shown(parts, code, tables, caption=caption, plot=plot)


def _downloads(states: States) -> list[Download]:
    sample = states.sample
    rows = states.to_frame if sample.table is None or sample.rows is None else states.with_rows
    return [
        Download("Save this model", "model.json", states.model.to_json),
        Download("Your rows with their states (CSV)", "rows_with_states.csv", lambda: to_csv(rows())),
    ]


def _paths(states: States) -> list[Ints]:
    return states.paths


def _spectrum(states: States) -> pd.DataFrame:
    return states.spectrum


def _by_state(values: Floats, columns: list[str], states: States) -> pd.DataFrame:
    index = pd.Index(state_figures.titles(states), name="from state")
    return pd.DataFrame(values, index, columns).reset_index(allow_duplicates=True)


def _ask_sequence(settings: Settings, sample: Sample, default: int) -> int:
    """By its id, or by its number where the ids are too many for a menu."""
    looks: dict[str, Any] = {
        "resets": ["from"],
        "help": explain("Hidden states", "Those of this one are drawn."),
    }
    if len(sample) <= _MOST_LISTED:
        return settings.pick("sequence", "Sequence", list(ids_of(sample)), default, **looks)
    return settings.integer("sequence", "Sequence number", default + 1, 1, len(sample), **looks) - 1


def _rows_panel(states: States, rows: Rows, palette: list[str], shown: list[Ints]) -> Panel:
    names, cells, notes = list(map(for_plotly, state_figures.titles(states, 60))), [], []
    for owner, span in rows.spans:
        cells.append(shown[owner][span])
        events = zip(cells[-1], states.labels[owner][span], states.certainties[owner][span], strict=True)
        notes.append([_note(names[own], names[likeliest], sure) for own, likeliest, sure in events])
    drawn = rows_figure(rows.heatmap(cells, palette, notes))
    return Panel("labelled", "Sequences by state: point at an event, or click a row", drawn, 260)


def _note(shown: str, likeliest: str, certainty: float) -> str:
    other = "" if shown == likeliest else f"{shown} on the path, but by itself "
    return f"<br>State {other}{likeliest}, {certainty:.0%} sure"


def _evidence_in_words(states: States, asked: int | None) -> str:
    spectrum = "Each singular value above the noise points to a state, if only a faint one."
    if not states.choice:
        return f"**These are the saved model's states.** {spectrum}"
    settled = "" if states.choice.convergence.converged else " EM stopped at its budget, before converging."
    if asked:
        return f"**You asked for {words.counted(asked, 'state')}.** {spectrum}{settled}"
    scores, margins = states.choice.scores, []
    for other, word in ((states.count - 1, "fewer"), (states.count + 1, "more")):
        if other in scores and (margin := scores[states.count] - scores[other]) >= 0:
            margins.append(f"one {word} by {margin:,.0f}")
    beats = f" Its score beats {' and '.join(margins)}; a lead under 5 is a close call." if margins else ""
    return f"**Why {words.counted(states.count, 'state')}?**{beats} {spectrum}{settled}"
