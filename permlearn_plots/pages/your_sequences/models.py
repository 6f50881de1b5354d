"""The tab that compares the learning methods on test data."""

from collections.abc import Mapping
from functools import partial
from operator import getitem

import pandas as pd

from permlearn_core import spectral
from permlearn_core.progress import Report
from permlearn_core.spectral import METHODS, UNSEEN_PROBABILITY, Fit, Sample, Scored
from permlearn_core.spectral.weights import copies_of
from permlearn_plots.drawing.style import axis, colour_of, dots, figure
from permlearn_plots.glossary import explain
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.overview import evaluation
from permlearn_plots.pages.your_sequences.pictures import named_ticks
from permlearn_plots.pages.your_sequences.subject import Subject
from permlearn_plots.pages.your_sequences.tuning import selection_rows
from permlearn_plots.player import Panel
from permlearn_plots.views import (
    Columns,
    Derived,
    Download,
    Figures,
    Folded,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    code_of,
    derive,
    finished,
)

_USUAL_METHODS = ["ngram", "svd", "convex", "em"]
"""The quickest first, so that only the slowest is waited for."""
_CAPTION = (
    "Each method learns from part of the sequences, and predicts the rest symbol by symbol. Its "
    "perplexity is how many equally likely symbols would be as hard to guess among, so lower is better."
)


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    if subject.saved and "sequences" not in settings.data:
        return _saved_alone(subject)
    labels = {name: method.label for name, method in METHODS.items()}
    meanings = explain("Model", options={method.label: method.description for method in METHODS.values()})
    methods = settings.choices("methods", "Methods", labels, _USUAL_METHODS, help=meanings) or _USUAL_METHODS
    train, test = _choose_split(settings, subject)
    options = {"best": "Best in validation", **{method: labels[method] for method in methods}}
    name = settings.choice("model", "Model to save", options, help=explain("Model"))
    seed, ended = subject.seed, not subject.overview.value.cut_off.all()
    scoring = [derive(_score, train, test, method, seed, ended) for method in methods]
    scores = dict(zip(methods, finished(scoring, "Methods fitted"), strict=False))
    fits = {method: scored.fit for method, scored in scores.items()}
    # The default has had no look at the test data.
    name = name if name in fits else min(fits, key=lambda method: fits[method].perplexity)
    card: list[Part] = [
        Words("**On the test data**"),
        Listing(spectral.scorecard(scores), 3),
        Words(_remarks(scores, train.value, test.value), "caption"),
        Download(f"Save the {labels[name]} model", "model.json", fits[name].model.to_json),
    ]
    parts: list[Part] = [
        Columns([card, [Figures("perplexities", [[perplexity_panel(scores)]])]]),
        Folded("How each method's settings were chosen", [Figures("selection", selection_rows(fits))]),
    ]
    code = f"""{code_of(train, test)}
methods = {list(scores)!r}
scores = {{method: spectral.score(train, test, method, seed={seed}, ended={ended}) for method in methods}}
print(spectral.scorecard(scores))
model = scores[{name!r}].fit.model"""
    tables = {
        "Scores": partial(spectral.scorecard, scores),
        "Validation curves": partial(_curves_table, fits),
        "Spectrum": partial(_spectrum_table, fits),
    }
    return Shown(parts, code, tables, caption=_CAPTION, plot="scores")


def _saved_alone(subject: Subject) -> Shown:
    scoring = evaluation(subject)
    test = scoring.value
    row = {
        "perplexity": test.perplexity,
        "next-symbol error, %": 100 * test.error,
        "unknown symbols, %": 100 * test.unseen,
    }
    table = pd.DataFrame([{"model": "Your saved model", **row}])
    caption = f"The saved model, on all {words.counted(test.positions, 'event')} of the test file."
    return Shown([Listing(table, 3)], scoring.code, {"Scores": lambda: table}, caption=caption)


def _choose_split(settings: Settings, subject: Subject) -> tuple[Derived[Sample], Derived[Sample]]:
    if subject.test:
        return derive(Sample.from_sequences, subject.sample, code="train = sample"), subject.test
    percent = settings.integer(
        "test", "Held out for testing, %", 20, 5, 50, 5, help=explain("Held-out data"), kind="slider"
    )
    code = f"train, test = spectral.hold_out(sample, {percent / 100}, seed={subject.seed})"
    split = derive(spectral.hold_out, subject.sample, percent / 100, subject.seed, code=code)
    return derive(getitem, split, 0), derive(getitem, split, 1)


def _score(
    train: Sample, test: Sample, method: str, seed: int, ended: bool, progress: Report | None
) -> Scored:
    return spectral.score(train, test, method, seed, progress, ended=ended)


def perplexity_panel(scores: Mapping[str, Scored]) -> Panel:
    marker = {"size": 14, "color": list(map(colour_of, scores))}
    values = [scored.test.perplexity for scored in scores.values()]
    drawn = figure(
        dots(values, list(range(len(scores))), "Perplexity", marker, hovertemplate="%{x:.3f}<extra></extra>"),
        xaxis=axis("Perplexity"),
        yaxis=named_ticks([METHODS[method].label for method in scores], autorange="reversed", showgrid=True),
    )
    return Panel("perplexities", "Further left predicts better", drawn, 200)


def _remarks(scores: Mapping[str, Scored], train: Sample, test: Sample) -> str:
    learned, tested = (copies_of(part) @ part.lengths for part in (train, test))
    remarks = [
        f"Learned from {learned:,.0f} symbols and tested on {tested:,.0f} others.",
        "Settings were chosen on a validation part of the training data.",
    ]
    if unseen := next(iter(scores.values())).test.unseen:
        remarks.append(
            f"{unseen:.1%} of the test symbols are not in the alphabet, and each gets a probability of "
            f"{UNSEEN_PROBABILITY:g}."
        )
    for method, scored in scores.items():
        if scored.fit.convergence and not scored.fit.convergence.converged:
            remarks.append(f"{METHODS[method].label} stopped at its budget, before converging.")
    return " ".join(remarks)


def _curves_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    frames = {METHODS[method].label: fitted.curves_frame() for method, fitted in fits.items()}
    return pd.concat(frames, names=["method"]).reset_index(level="method")


def _spectrum_table(fits: Mapping[str, Fit]) -> pd.DataFrame:
    spectra = {
        METHODS[name].label: pd.Series(each.spectrum)
        for name, each in fits.items()
        if each.spectrum is not None
    }
    return pd.DataFrame(spectra)
