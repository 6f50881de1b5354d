"""The tab of types, and of the groups of a column."""

from collections.abc import Sequence

import numpy as np

from permlearn_core import InputError, spectral
from permlearn_core.arrays import Ints
from permlearn_core.progress import Report
from permlearn_core.spectral.findings.groups import SHUFFLES, GroupComparison
from permlearn_core.spectral.findings.overview import Overview
from permlearn_core.spectral.findings.type_search import MOST_TYPES
from permlearn_core.spectral.findings.types import Types
from permlearn_plots.glossary import explain
from permlearn_plots.pages.your_sequences import words
from permlearn_plots.pages.your_sequences.pictures import Colours, Rows, rows_figure, stacked
from permlearn_plots.pages.your_sequences.subject import Subject, ask_count
from permlearn_plots.player import Panel
from permlearn_plots.text import for_markdown, short_names
from permlearn_plots.views import (
    Columns,
    Figures,
    Folded,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    derive,
)

_IN_A_ROW, _TITLE_CHARACTERS = 4, 150
_ROWS = 40
_DIFFERENCES = 6
_CAPTIONS = {
    "habits": "Sequences of one type keep to the same habits from start to finish.",
    "course": "These are long spells that change with age, so they are grouped by the course they take.",
}


def show(settings: Settings) -> Shown:
    subject = Subject.of(settings)
    count = ask_count(settings, "types", "Types", MOST_TYPES)
    columns = list(subject.sample.value.columns)
    meaning = explain("Types", "Groups that the file names can be compared too, with a permutation test.")
    column = columns[settings.pick("by", "Compare the groups of", columns, help=meaning)] if columns else None
    finding, overview = subject.types(count), subject.overview.value
    types, colours = finding.value, Colours.by(overview.symbols)
    titles = [
        f"{number} ({share:.0%}): {name}"
        for number, (name, share) in enumerate(zip(_in_titles(types.names), types.shares, strict=True), 1)
    ]
    table = types.describe().reset_index()
    table.insert(2, "share, %", 100 * table.pop("share"))
    table["typical member"] = [words.spelled(types.sample[index]) for index in types.typical]
    parts: list[Part] = [
        _over_time("type", overview, types.labels, titles),
        Listing(table, 0, names=[*table["typical id"], *types.sample.alphabet]),
        Folded("Some sequences of each type", [_members(types, colours)]),
    ]
    if not types.convergence.converged:
        parts.append(Words("The search stopped at its budget, before converging.", "caption"))
    tables = {"Types": lambda: table, "Sequences with their types": lambda: types.to_frame().reset_index()}
    code = f"{finding.code}\nprint(types.describe())\nprint(types.to_frame())"
    if column is None:
        parts.append(Words("Other columns in a file, such as a region, can be compared here too.", "caption"))
    else:
        statement = f"groups = spectral.compare_groups(sample, {column!r}, seed={subject.seed})"
        comparing = derive(
            _compare, subject.sample, columns.index(column), subject.seed, label="Shuffling groups"
        )
        try:
            groups = comparing.value
        except InputError as error:
            parts.append(Words(f"{words.named(column, columns)}: {for_markdown(error.on_screen)}", "info"))
        else:
            parts += _group_parts(groups, column, types, overview)
            tables["Differences between groups"] = groups.to_frame
            code += f"\n{statement}\nprint(groups, groups.to_frame().head())"
    plot = "types" if column is None else f"types, by={column!r}, seed={subject.seed}"
    return Shown(parts, code, tables, caption=_caption(types, count), plot=plot)


def _compare(sample: spectral.Sample, column: int, seed: int, progress: Report | None) -> GroupComparison:
    return spectral.compare_groups(sample, list(sample.columns)[column], seed, progress=progress)


def _caption(types: Types, asked: int | None) -> str:
    if types.count == 1 and not asked:
        return "One type is all that the data shows. To split the sequences anyway, choose a number of types."
    forced = f" You asked for {asked}, whether or not the data shows them." if asked else ""
    return f"{_CAPTIONS[types.by]} Each picture is one type's share of each symbol over time.{forced}"


def _over_time(name: str, overview: Overview, labels: Ints, titles: Sequence[str]) -> Figures:
    colours = Colours.by(overview.symbols)
    shares = (
        stacked(overview.to_frame(labels == group), colours, "Position") for group in range(len(titles))
    )
    panels = [
        Panel(f"{name}-{group}", titles[group], drawn, 220, least_width=200)
        for group, drawn in enumerate(shares)
    ]
    return Figures(name, [colours.key(name, colours.pooled(overview.to_frame()).columns), *_in_rows(panels)])


def _members(types: Types, colours: Colours) -> Figures:
    panels = []
    for number in np.unique(types.labels).tolist():
        rows = Rows.spread(types.sample, _ROWS, np.flatnonzero(types.labels == number))
        drawn = rows_figure(rows.by_symbol(colours))
        panels.append(Panel(f"members-{number}", f"Type {number + 1}", drawn, 170, least_width=200))
    return Figures("members", _in_rows(panels))


def _in_titles(names: Sequence[str]) -> list[str]:
    """Short enough to leave room for a number and a share."""
    return short_names(names, _TITLE_CHARACTERS // _across(len(names)) - len("10 (10%): "))


def _across(count: int) -> int:
    return -(-count // -(-count // _IN_A_ROW))


def _in_rows(panels: Sequence[Panel]) -> list[list[Panel]]:
    across = _across(len(panels))
    return [list(panels[first : first + across]) for first in range(0, len(panels), across)]


def groups_over_time(groups: GroupComparison, column: str, overview: Overview) -> Figures:
    sizes = np.bincount(groups.labels)
    names = _in_titles([f"{column}: {name}" for name in groups.names])
    titles = [f"{name} ({size:,})" for name, size in zip(names, sizes, strict=True)]
    return _over_time("group", overview, groups.labels, titles)


def _group_parts(groups: GroupComparison, column: str, types: Types, overview: Overview) -> list[Part]:
    verdict = "differ" if groups.differ else "show no clear difference"
    as_far = round(groups.p_value * (SHUFFLES + 1)) - 1
    rarity = f"They lie as far apart in {as_far} of {SHUFFLES} random regroupings"
    name = words.named(column, types.sample.columns)
    parts: list[Part] = [
        Words(f"**The groups of {name} {verdict}.** {rarity} (p = {groups.p_value:.3f})."),
        groups_over_time(groups, column, overview),
    ]
    sides: list[list[Part]] = []
    names = [*groups.names, *types.sample.alphabet]
    clear = groups.differences.query("p <= 0.05 and here > elsewhere").head(_DIFFERENCES)
    if groups.differ and len(clear):
        sides.append(
            [
                Words("**The clearest differences**, as shares, or as a mean for length"),
                Listing(clear, 3, names=names),
            ]
        )
    if types.count > 1:
        mix = (100 * groups.shares_of(types.labels + 1)).add_prefix("type ").reset_index()
        sides.append([Words("**Each group's mix of types**, in %"), Listing(mix, 0, names=names)])
    return [*parts, Columns(sides)] if sides else parts
