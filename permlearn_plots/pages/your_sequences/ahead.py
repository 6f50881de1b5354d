"""The tab of what comes next."""

from collections.abc import Sequence

import pandas as pd

from permlearn_core import spectral
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.spectral import END, METHODS, RARE, Model
from permlearn_core.spectral.findings.outlook import Outlook
from permlearn_core.spectral.findings.overview import Overview
from permlearn_core.spectral.findings.states import States
from permlearn_core.spectral.models.belief import HORIZON
from permlearn_plots.drawing.style import figure
from permlearn_plots.glossary import explain
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.pictures import Colours, labels, named_ticks, stacked
from permlearn_plots.pages.your_sequences.subject import Subject
from permlearn_plots.player import Panel
from permlearn_plots.text import for_markdown, short_name
from permlearn_plots.views import Derived, Download, Figures, Listing, Part, Settings, Shown, Words, derive

_LONGEST_CONTEXT = 12
_MOST_STEPS = 100
_MOST_BARS = 8
_UNLIKELY = 1e-3
_HARDLY_ENDING = 1e-4
_EXAMPLE_QUESTION = "reviews", "pay"


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    chosen, name = _choose_model(settings, subject)
    model, overview = chosen.value, subject.overview.value if subject.sequences else None
    shares = overview.symbols if overview else model.after().drop(END).sort_values(ascending=False)
    symbols = sorted({*model.alphabet, *shares.index})
    usual, goal = _usual_question(model, shares, overview) if chosen.private else _EXAMPLE_QUESTION
    places = _ask_context(settings, symbols, symbols.index(usual))
    from_start = settings.flag("start", "From the start", help=explain("Context"), place="main")
    steps = settings.integer("steps", "Steps ahead", 12, 1, _MOST_STEPS)
    aim = settings.pick("reach", "Chance of reaching", model.alphabet, model.alphabet.index(goal))

    context, colours = [symbols[place] for place in places], Colours.by(shares)
    longest = int(overview.sample.lengths.max()) if overview and overview.cut_off.any() else None
    length = longest if longest and longest <= HORIZON else None
    looking = derive(
        _look_ahead, chosen, context, steps, from_start, length, subject.seed, label="Looking ahead"
    )
    outlook = looking.value
    soon, ever = derive(_reach, looking, aim, label="Looking ahead").value
    goal = model.alphabet[aim]
    drawn = pd.DataFrame(
        {"How it might go on, drawn at random": list(map(words.spelled, outlook.continuations))}
    )
    parts: list[Part] = [
        *(Words(warning, "warning") for warning in _warnings(outlook, model, overview)),
        Figures("next", outlook_rows(outlook, colours, name)),
        Listing(drawn, names=symbols),
        Download("Save this model", "model.json", model.to_json),
    ]
    asked: dict[str, str | bool] = {
        "context": words.spelled(context),
        "from the start": from_start,
        "skipped": ", ".join(outlook.skipped),
    }
    ahead = pd.Series(outlook.to_frame().stack())
    reach = {"symbol": [goal], f"within {steps} steps": [soon], "before the end": [ever]}
    tables = {
        "Next symbol": lambda: outlook.next.reset_index().assign(**asked),
        "Steps ahead": lambda: (
            ahead.rename("share").rename_axis(["step", "symbol"]).reset_index().assign(**asked)
        ),
        "Reach": lambda: pd.DataFrame(reach).assign(**asked),
        "Continuations": lambda: drawn.assign(**asked),
    }
    how = f"from_start={from_start}, length={length}, seed={subject.seed}"
    code = f"""{chosen.code}
outlook = spectral.look_ahead(model, {context!r}, {steps}, {how})
print(outlook.next, outlook.to_frame(), outlook.continuations, sep="\\n")
print(outlook.reach({goal!r}, within={steps}){f", outlook.reach({goal!r})" if ever is not None else ""})"""
    before_end = "" if ever is None else f", and **{words.percent(ever)}** before the end"
    caption = (
        f"{_where(outlook, symbols)}, {words.named(str(outlook.next.idxmax()), symbols)} is likeliest, at "
        f"**{words.percent(outlook.next.max())}**. The chance of reaching {words.named(goal, symbols)} is "
        f"**{words.percent(soon)}** within {words.counted(steps, 'step')}{before_end}."
    )
    return Shown(parts, code, tables, caption=caption, plot="outlook")


def _choose_model(settings: Settings, subject: Subject) -> tuple[Derived[Model], str]:
    options = {"saved": "Your saved model"} if subject.saved else {}
    if subject.sequences:
        options |= {"chain": "Counts of what followed", "states": "The hidden states"}
        options |= {name: method.label for name, method in METHODS.items()}
    name = settings.choice("predictor", "Model", options, help=explain("Model"))
    if subject.saved and name == "saved":
        return subject.saved, options[name]
    if name == "chain":
        return subject.chain, options[name]
    if name == "states":
        return derive(_model_of, subject.states(), code="model = states.model"), options[name]
    code = f"model = spectral.fit(sample, {name!r}, seed={subject.seed}, ended=~overview.cut_off).model"
    return derive(_fit, subject.overview, name, subject.seed, code=code, label="Fitting"), options[name]


def _model_of(states: States) -> Model:
    return states.model


def _fit(overview: Overview, method: str, seed: int, progress: Report | None) -> Model:
    return spectral.fit(overview.sample, method, seed, progress=progress, ended=~overview.cut_off).model


def _look_ahead(
    model: Model,
    context: list[str],
    steps: int,
    start: bool,
    length: int | None,
    seed: int,
    progress: Report | None,
) -> Outlook:
    return spectral.look_ahead(
        model, context, steps, from_start=start, length=length, seed=seed, progress=progress
    )


def _reach(outlook: Outlook, code: int, progress: Report | None) -> tuple[float, float | None]:
    """Within the steps shown, and before the end if the model has one."""
    model = outlook.belief.model
    with Meter(progress):
        symbol, ends = model.alphabet[code], model.after()[END] > _HARDLY_ENDING
        return outlook.reach(symbol, len(outlook.shares)), outlook.reach(symbol) if ends else None


def _usual_question(model: Model, shares: "pd.Series[float]", overview: Overview | None) -> tuple[str, str]:
    """After the commonest first symbol, the chance of reaching the commonest other one."""
    firsts = overview.to_frame().iloc[0] if overview else shares
    known = [symbol for symbol in shares.index if symbol in model.alphabet] or list(model.alphabet)
    first = max(known, key=lambda symbol: firsts.get(symbol, 0))
    return first, next((symbol for symbol in known if symbol != first), first)


def _ask_context(settings: Settings, symbols: Sequence[str], usual: int) -> list[int]:
    """A menu for each symbol, and an empty one after the last. Typing in a menu completes a symbol."""
    names, places = [f"after{place + 1}" for place in range(_LONGEST_CONTEXT)], list[int]()
    for name in names:
        title, default = ("then", 0) if places else ("After", usual + 1)
        if not (place := settings.pick(name, title, ["(nothing)", *symbols], default, place="main")):
            break
        places.append(place - 1)
    return places


def _where(outlook: Outlook, symbols: Sequence[str]) -> str:
    if not outlook.context:
        return "At the start" if outlook.from_start else "Anywhere in a sequence"
    where = "After the beginning" if outlook.from_start else "After"
    context = words.spelled([short_name(symbol, symbols, 60) for symbol in outlook.context])
    return f"{where} “{for_markdown(context)}”"


def _warnings(outlook: Outlook, model: Model, overview: Overview | None) -> list[str]:
    def listed(symbols: Sequence[str]) -> str:
        return ", ".join(words.named(symbol, [*model.alphabet, *symbols]) for symbol in symbols)

    warnings = []
    if outlook.skipped:
        warnings.append(f"The model does not know {listed(outlook.skipped)}, which was skipped.")
    if rare := [symbol for symbol in outlook.context if symbol not in (*model.alphabet, *outlook.skipped)]:
        warnings.append(f"The model does not know {listed(rare)}, and read it as {RARE}.")
    if overview and not overview.occurrences(outlook.context, outlook.from_start):
        nowhere = "No sequence starts that way" if outlook.from_start else "That occurs in no sequence"
        warnings.append(f"{nowhere}, so this is only the model's guess.")
    elif not overview and outlook.least_likely_step < _UNLIKELY:
        nowhere = "hardly any sequence starts that way" if outlook.from_start else "that hardly ever occurs"
        warnings.append(f"By this model {nowhere}, so this is only a guess.")
    return warnings


def outlook_rows(outlook: Outlook, colours: Colours, by: str) -> list[list[Panel]]:
    """`by` names the model."""
    shares = outlook.to_frame()
    ahead = Panel("ahead", "The shares at each step ahead", stacked(shares, colours, "Step"), 250, 1.5)
    return [colours.key("next", colours.pooled(shares).columns), [_next_panel(outlook, colours, by), ahead]]


def _next_panel(outlook: Outlook, colours: Colours, by: str) -> Panel:
    likeliest = outlook.next.sort_values(ascending=False, kind="stable").head(_MOST_BARS)
    bars = {
        "type": "bar",
        "y": likeliest.to_numpy(),
        "hovertext": labels(likeliest.index, 60),
        "marker": {"color": [colours.of(symbol) for symbol in likeliest.index]},
        "hovertemplate": "%{hovertext}: %{y:.1%}<extra></extra>",
    }
    xaxis, yaxis = named_ticks(list(likeliest.index), 12), {"tickformat": ".0%", "rangemode": "tozero"}
    return Panel("next", f"What comes next ({by})", figure(bars, xaxis=xaxis, yaxis=yaxis), 250)
