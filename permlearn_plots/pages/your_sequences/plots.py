"""What `plot` draws for sequences, the findings in them, and fitted models."""

from permlearn_core.checks import one_of, whole_number
from permlearn_core.spectral import END, Fit, Model, Sample, Scored, look_ahead, summarise
from permlearn_core.spectral.findings.groups import GroupComparison
from permlearn_core.spectral.findings.outlook import Outlook
from permlearn_core.spectral.findings.overview import Overview
from permlearn_core.spectral.findings.states import States
from permlearn_core.spectral.findings.surprise import Unusual
from permlearn_core.spectral.findings.types import Types
from permlearn_plots.notebook.registry import Picture, draws, shown_by
from permlearn_plots.pages.your_sequences import ahead, models, overview, states, tuning, types, unusual
from permlearn_plots.pages.your_sequences.pictures import Colours


@draws(Sample, "Sequences")
def _sample(sample: Sample) -> Picture:
    return shown_by(overview.show, {"sequences": sample})


@draws(Overview, "Sequences")
def _overview(found: Overview) -> Picture:
    return shown_by(overview.show, {"sequences": found.sample, "overview": found})


@draws(States, "Hidden states")
def _states(found: States, sequence: int | None = None, start: int = 0, path: bool = False) -> Picture:
    number = None if sequence is None else whole_number(sequence, "sequence", 0, len(found.sample) - 1) + 1
    link = {"sequence": number, "from": whole_number(start, "start") + 1, "labels": "path" if path else None}
    return shown_by(states.show, {"sequences": found.sample, "states": found}, **link)


@draws(Types, "Types of sequence")
def _types(found: Types, by: str | None = None, seed: int = 0) -> Picture:
    columns = list(found.sample.columns)
    number = None if by is None else columns.index(one_of(by, "by", columns)) + 1
    return shown_by(types.show, {"sequences": found.sample, "types": found}, by=number, seed=seed)


@draws(GroupComparison, "Groups of sequences")
def _groups(groups: GroupComparison) -> Picture:
    return types.groups_over_time(groups, "Group", summarise(groups.sample)).rows


@draws(Unusual, "Unusual sequences")
def _unusual(found: Unusual) -> Picture:
    return shown_by(unusual.show, {"sequences": found.sample, "unusual": found})


@draws(Outlook, "What comes next")
def _outlook(outlook: Outlook) -> Picture:
    model = outlook.belief.model
    colours = Colours.by(model.after().drop(END).sort_values(ascending=False))
    return ahead.outlook_rows(outlook, colours, type(model).__name__)


@draws(Model, "What a model writes first")
def _model(model: Model) -> Picture:
    return _outlook(look_ahead(model, from_start=True))


@draws(Fit, "How the settings were chosen")
def _fit(fit: Fit) -> Picture:
    return tuning.selection_rows({fit.method: fit})


@draws(dict[str, Scored], "Methods compared on test data")
def _scores(scores: dict[str, Scored]) -> Picture:
    by_method = {scored.fit.method: scored for scored in scores.values()}
    fits = {method: scored.fit for method, scored in by_method.items()}
    return [[models.perplexity_panel(by_method)], *tuning.selection_rows(fits)]
