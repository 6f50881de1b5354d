"""Rankings from a table or a PrefLib file."""

import re
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Literal, Unpack

from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers.entries import assemble
from permlearn_core.permutations.readers.grids import grid_candidates, grid_entries
from permlearn_core.permutations.readers.orders import order_candidates, order_entries
from permlearn_core.permutations.readers.preflib import is_preflib, preflib_entries
from permlearn_core.permutations.readers.results import result_entries, result_rounds
from permlearn_core.tables.files import File
from permlearn_core.tables.loading import Content, TableOptions, TableSource, opened, read_as, table_of
from permlearn_core.tables.reading import (
    Options,
    Reading,
    asking_once,
    choose,
    given,
    listed,
    looking_ahead,
)
from permlearn_core.tables.table import Table

LAYOUTS = {
    "orders": "A row lists the items, best first",
    "ranks": "A column for each item holds its rank or score",
    "across": "A row for each item holds its ranks or scores",
    "long": "A row holds a trial, an item and its rank or score",
    "preflib": "PrefLib",
}

_ENTRIES = {"orders": order_entries, "ranks": grid_entries, "across": grid_entries, "long": result_entries}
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
    chosen: Options = given(
        options,
        RankingOptions.__annotations__,
        layout=LAYOUTS,
        absent=("last", "away"),
        gaps=["skip"],
        better=("lower", "higher"),
        words=["unranked"],
        repeats=["best"],
        lookalikes=("merge", "keep"),
        conjunctions=("split", "keep"),
    )
    return looking_ahead(partial(_inspect, *opened(source, chosen)), chosen)


def _inspect(content: Content, file: File, chosen: Options) -> Reading[Rankings]:
    layout = chosen.get("layout")
    if isinstance(content, str) and (layout == "preflib" or (not layout and is_preflib(file, content))):
        entries = preflib_entries(content)
        return asking_once(lambda settled: assemble(entries, settled), {"layout": "preflib", **chosen})
    if isinstance(content, str) and _COUNTED_ORDERS.match(content) and not layout:
        raise InputError(
            "This is the .order format of the sushi data, which is not read. Use PrefLib's copy, or remove "
            'the first line and the first two numbers of the others, and pass layout="orders".'
        )
    table = table_of(content, chosen)
    roles = _choose_layout(table, chosen)
    if "layout" not in roles:  # The rankings run down the columns.
        return _inspect(content, file, roles)
    return read_as(table, lambda read, way: assemble(_ENTRIES[way["layout"]](read, way), way), roles)


def _choose_layout(table: Table, options: Options) -> Options:
    layout = options.get("layout")
    if layout is None and ("value" in options or "item" in options):
        layout = "across" if "columns" in options else "long"
    may_be_long = layout == "long" or (layout is None and "columns" not in options)
    long = result_rounds(table, options) if may_be_long else iter([])
    first = chain(
        order_candidates(table, options) if layout in (None, "orders") else [],
        grid_candidates(table, {**options, "layout": layout}) if layout in (None, "ranks", "across") else [],
        next(long, []),
    )
    fault = (
        f"No ranking was found in the columns {listed(table.names)}. Is a column missing? A row should list "
        "items, or give each its rank, or hold a trial, an item that is in it once, and a rank or score."
    )
    return choose(chain([first], long), options, fault)
