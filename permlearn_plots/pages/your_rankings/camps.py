"""The tab Camps: groups found in the rankings, and the groups of a column of the file."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from permlearn_core import permutations
from permlearn_core.permutations import Consensus, Groups, Rankings
from permlearn_core.permutations.rankings.camps.groups import MOST_GROUPS
from permlearn_core.progress import Report
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.text import for_markdown, short_name
from permlearn_plots.views import (
    Columns,
    Derived,
    Figures,
    Listing,
    Part,
    Settings,
    Shown,
    Words,
    derive,
    finished,
)
from permlearn_plots.views.shown import Tables

_MOST_SPELLED = 4
_CAPTION = (
    "A camp is a group of trials, such as voters, with an order of its own. Two camps count as different "
    "only if they clearly put some pair of items opposite ways round."
)
_CODE = """
print(camps.summary)
print(camps.to_frame())
members = camps.members()
"""


def camps(settings: Settings) -> Shown:
    data, search = inputs.data_of(settings), inputs.camps(settings)
    shown, columns = inputs.items_shown(settings, data.value.n), derive(group_counts, data).value
    work: list[Derived[Any]] = [search]
    if columns:
        names = list(columns)
        usual = next((index for index, name in enumerate(names) if columns[name] <= MOST_GROUPS), 0)
        column = names[settings.pick("by", "Compare the groups of", names, usual)]
        work.append(derive(_compare, data, column, settings.seed()))
    found, *compared = finished(work, "Looking for camps")
    sizes = _listed("camp", map(str, range(1, len(found) + 1)), found.orders)
    sizes.insert(1, "share", [f"{share:.0%}" for share in found.shares])
    parts: list[Part] = [Listing(sizes, brief=True, names=data.value.items)]
    if len(found) > 1:
        panel = figures.places_panel("camps", "Each camp's order", found.to_frame(), shown)
        parts = [Columns([[Figures("camps", [[panel]])], parts])]
    if found.sampled:
        words = f"The search used a random {found.searched:,} trials, and then gave every trial its camp."
        parts.append(Words(words, "caption"))
    code = search.code + _CODE
    tables: Tables = {"Camps": found.to_frame().reset_index, "Members": lambda: found.members().reset_index()}
    if not columns:
        words = "To compare groups that you already know, such as regions, add a column of them to the file."
        parts.append(Words(words, "caption"))
    for groups in compared:
        parts += [
            Words(f"By {for_markdown(short_name(column, columns, 60))}", "heading"),
            *show_groups(groups, shown),
        ]
        code += f"groups = permutations.compare_groups(data, {column!r}, seed={settings.seed()})\n"
        code += "print(groups.summary)\nprint(groups.to_frame())"
        tables = {**tables, "Groups": groups.to_frame().reset_index(allow_duplicates=True).copy}
    plot = f"camps, by={column!r}, seed={settings.seed()}" if columns else "camps"
    return Shown(parts, code, tables, caption=_CAPTION, plot=plot + inputs.shown_code(data.value.n, shown))


def show_groups(groups: Groups, shown: int) -> list[Part]:
    parts: list[Part] = [Words(for_markdown(groups.summary))]
    if len(groups.orders) > 1:
        table = groups.to_frame()
        panel = figures.places_panel("groups", "Each group's order", table, shown)
        parts += [
            Figures("groups", [[panel]]),
            Listing(_listed("group", groups.orders, groups.orders.values()), names=[*table.index, *table]),
        ]
    return parts


def group_counts(rankings: Rankings) -> dict[str, int]:
    """The columns that put the trials into groups, each with how many."""
    counts = {name: len(pd.unique(cells[cells != ""])) for name, cells in rankings.columns.items()}
    return {name: count for name, count in counts.items() if 2 <= count < len(rankings)}


def _compare(rankings: Rankings, column: str, seed: int, progress: Report | None) -> Groups:
    return permutations.compare_groups(rankings, column, seed=seed, progress=progress)


def _listed(kind: str, names: Iterable[str], orders: Iterable[Consensus]) -> pd.DataFrame:
    rows = [
        (name, len(order.rankings), order.spell(_MOST_SPELLED))
        for name, order in zip(names, orders, strict=True)
    ]
    return pd.DataFrame(rows, columns=[kind, "trials", "order"])
