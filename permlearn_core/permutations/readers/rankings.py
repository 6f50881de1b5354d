"""Rankings from a table or a PrefLib file."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Literal, Unpack

from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers.entries import assemble
from permlearn_core.permutations.readers.grids import across_proposals, grid_entries, rank_proposals
from permlearn_core.permutations.readers.orders import order_entries, order_proposals
from permlearn_core.permutations.readers.preflib import is_preflib, preflib_entries
from permlearn_core.permutations.readers.results import result_entries, result_proposals
from permlearn_core.tables.loading import TableOptions, TableSource, opened, read_best
from permlearn_core.tables.reading import Options, Proposal, Reading, asking_once, given
from permlearn_core.tables.table import Table

LAYOUTS = {
    "orders": "A row lists the items, best first",
    "ranks": "A column for each item holds its rank or score",
    "across": "A row for each item holds its ranks or scores",
    "long": "A row holds a trial, an item and its rank or score",
    "preflib": "PrefLib",
}

_LAYOUTS = {
    "orders": (order_proposals, order_entries),
    "ranks": (rank_proposals, grid_entries),
    "across": (across_proposals, grid_entries),
    "long": (result_proposals, result_entries),
}
_SUITED = {"columns": {"orders", "ranks", "across"}, "item": {"across", "long"}, "value": {"long"}}
_NO_RANKING = (
    "No ranking was found in the columns {}. Is a column missing? A row should list items, or give each its "
    "rank, or hold a trial, an item that is in it once, and a rank or score."
)
_COUNTED_ORDERS = re.compile(r"\d+ 1\s*\n0 \d+ \d")


class RankingOptions(TableOptions, total=False):
    """docs/files.md describes each. None leaves an option to be inferred."""

    layout: Literal["orders", "ranks", "across", "long", "preflib"] | None
    columns: Sequence[str] | None
    trial: str | Sequence[str] | None
    count: str | None
    padding: bool | None
    weight: str | None
    item: str | Sequence[str] | None
    value: str | None
    better: Literal["lower", "higher"] | None
    absent: Literal["last", "away"] | None
    unranked: Sequence[object] | None
    gaps: Literal["skip"] | None
    rename: Mapping[str, str] | None
    leave_out: Sequence[str] | None
    words: Literal["unranked"] | None
    repeats: Literal["best"] | None
    lookalikes: Literal["merge", "keep"] | None
    conjunctions: Literal["split", "keep"] | None
    trials: tuple[int, int] | None
    most_items: int | None
    seed: int | None


def read_rankings(source: TableSource, **options: Unpack[RankingOptions]) -> Rankings:
    """From a path, a file object or a DataFrame. Options override what is inferred; a doubt is a `Question`.

    >>> import io
    >>> read_rankings(io.StringIO("Tea, Milk, Soda\\nsoda, tea"), absent="last").to_frame()
       Tea  Milk  Soda
    1  1.0   2.0   3.0
    2  2.0   3.0   1.0
    """
    return inspect_rankings(source, **options).value


def inspect_rankings(source: TableSource, **options: Unpack[RankingOptions]) -> Reading[Rankings]:
    """As `read_rankings`, with what was inferred and assumed."""
    chosen = given(options, RankingOptions.__annotations__)
    (content, file), layout = opened(source, chosen), chosen.get("layout")
    if isinstance(content, str) and (layout == "preflib" or (not layout and is_preflib(file, content))):
        return asking_once(partial(assemble, preflib_entries(content)), {"layout": "preflib", **chosen})
    if isinstance(content, str) and _COUNTED_ORDERS.match(content) and not layout:
        raise InputError(
            "This is the .order format of the sushi data, which is not read. Use PrefLib's copy, or remove "
            'the first line and the first two numbers of the others, and pass layout="orders".'
        )
    return read_best(content, chosen, _proposals, _build, _NO_RANKING)


def _proposals(table: Table, options: Options) -> Iterator[Proposal]:
    layouts = {options["layout"]} if "layout" in options else set(_LAYOUTS)
    for option, suited in _SUITED.items():
        layouts = (layouts & suited or layouts) if option in options else layouts
    for layout in sorted(layouts & _LAYOUTS.keys()):
        yield from _LAYOUTS[layout][0](table, options)


def _build(table: Table, options: Options) -> Reading[Rankings]:
    return assemble(_LAYOUTS[options["layout"]][1](table, options), options)
