"""What a visitor's sequences show."""

from functools import partial
from operator import getitem

import numpy as np
import pandas as pd

from permlearn_core import examples, spectral
from permlearn_core.spectral import METHODS, Model, Sample, Scored
from permlearn_plots.glossary import explain
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.figures import next_symbol_panel, sample_panels, selection_rows
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Derived,
    Download,
    Figures,
    Link,
    Listing,
    Page,
    Part,
    Settings,
    Shown,
    View,
    Words,
    code_of,
    derive,
    finished,
)

_USUAL_METHODS = ["svd", "convex", "em", "ngram"]
_EXAMPLE_WORDS = range(0, 20_000, 10)


def _sample(settings: Settings) -> Derived[Sample]:
    if own := settings.data.get("sequences"):
        return own
    origin = f"Example: 2,000 English words as sequences of sounds. {examples.CREDITS['phonemes']}"
    code = f"sample = examples.phonemes().take({_EXAMPLE_WORDS!r})"
    return derive(Sample.take, derive(examples.phonemes), _EXAMPLE_WORDS, code=code, origin=origin)


def overview(settings: Settings) -> Shown:
    sample = _sample(settings)
    elsewhere = Link("Open in SVD or convex?", "svd_vs_convex", {"target": "own"})
    return Shown(
        [
            elsewhere if sample.private else Words(sample.origin, "caption"),
            Figures("sample", [sample_panels(sample.value)]),
        ]
    )


def _choose_split(settings: Settings, seed: int) -> tuple[Derived[Sample], Derived[Sample]]:
    sample, test = _sample(settings), settings.data.get("test")
    if sample.private and test:
        return derive(Sample.from_sequences, sample, code="train = sample"), test
    percent = settings.integer(
        "test", "Held out for testing, %", 20, 5, 50, 5, help=explain("Held-out data"), kind="slider"
    )
    code = f"train, test = spectral.hold_out(sample, {percent / 100}, seed={seed})"
    split = derive(spectral.hold_out, sample, percent / 100, seed, code=code)
    return derive(getitem, split, 0), derive(getitem, split, 1)


def _model_of(scored: Scored) -> Model:
    return scored.fit.model


def _evaluate(model: Model, test: Sample) -> spectral.Evaluation:
    return model.evaluate(test)


def models(settings: Settings) -> Shown:
    labels = {name: method.label for name, method in METHODS.items()}
    meanings = explain("Model", options={method.label: method.description for method in METHODS.values()})
    methods = settings.choices("methods", "Methods", labels, _USUAL_METHODS, help=meanings) or _USUAL_METHODS
    seed = settings.seed()
    train, test = _choose_split(settings, seed)
    scoring = {method: derive(spectral.score, train, test, method, seed) for method in methods}
    scores = dict(zip(methods, finished(list(scoring.values()), "Methods fitted"), strict=False))
    remarks = words.scores_in_words(scores, train.value, test.value)
    if saved := settings.data.get("model"):
        remarks += " " + words.saved_in_words(saved.origin.rstrip(": "), derive(_evaluate, saved, test).value)

    # By default a saved model, or else the one that did best in validation, without a look at the test.
    options = {"saved": "Your saved model"} if saved else {}
    options |= {"best": "Best in validation", **{method: labels[method] for method in methods}}
    name = settings.choice("model", "Model", options, help=explain("Model"), place="main")
    if saved and name == "saved":
        chosen, choosing = saved, saved.code
    else:
        name = name if name in scores else min(scores, key=lambda method: scores[method].fit.perplexity)
        chosen, choosing = derive(_model_of, scoring[name]), f"model = scores[{name!r}].fit.model"
    model = chosen.value
    typed = settings.text(
        "prefix", "Prefix", "" if chosen.private else "S T", help=explain("Prefix"), place="main"
    )
    prefix = words.read_prefix(typed, model.alphabet)
    following = model.next_symbol(prefix)
    prediction: list[Part] = [Figures("next", [[next_symbol_panel(following, name, options[name])]])]
    if unknown := words.unknown_in_words(prefix, model.alphabet):
        prediction.append(Words(for_markdown(unknown), "warning"))

    surprising = derive(spectral.most_surprising, chosen, test).value
    surprising = surprising.assign(sequence=words.spelled(surprising["sequence"], test.value.alphabet))
    drawn = model.generate(words.GENERATED, np.random.default_rng(seed), words.LONGEST_GENERATED)
    generated = pd.DataFrame({"sequence": words.spelled(drawn, drawn.alphabet)})
    fits = {method: scored.fit for method, scored in scores.items()}
    card: list[Part] = [
        Words("**On the test data**"),
        Listing(spectral.scorecard(scores), 3),
        Words(for_markdown(remarks), "caption"),
    ]
    listings = {"Most surprising test sequences": surprising, "Generated sequences": generated}
    parts: list[Part] = [
        Columns([card, prediction]),
        Figures("selection", selection_rows(fits)),
        Columns([[Words(f"**{title}**"), Listing(table)] for title, table in listings.items()]),
        Download("Save this model", "model.json", model.to_json),
    ]
    code = f"""{code_of(train, test)}
scores = {{method: spectral.score(train, test, method, seed={seed}) for method in {list(scores)!r}}}
{choosing}
print(spectral.scorecard(scores))
print(model.next_symbol({list(prefix)!r}))
print(spectral.most_surprising(model, test))
rng = np.random.default_rng({seed})
print(list(model.generate({words.GENERATED}, rng, longest={words.LONGEST_GENERATED})))"""
    sample = _sample(settings).value
    tables = {
        "Scores": partial(spectral.scorecard, scores),
        "Alphabet": lambda: spectral.symbol_counts(sample).reset_index(),
        "Validation curves": partial(words.curves_table, fits),
        "Spectrum": partial(words.spectrum_table, fits),
        "Next symbol": following.reset_index,
        "Most surprising": lambda: surprising,
        "Generated": lambda: generated,
    }
    return Shown(parts, code, tables)


PAGE = Page(
    "Your sequences",
    {
        "models": View(
            "Models", models, "change the prefix to see what follows it, then drop in a file of your own."
        )
    },
    lead=overview,
    reads=["sequences", "test", "model"],
)
