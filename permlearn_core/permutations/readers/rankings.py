"""Rankings from a table or a PrefLib file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, Unpack

from permlearn_core.errors import InputError
from permlearn_core.permutations.rankings.series import Rankings
from permlearn_core.permutations.readers.entries import assemble
from permlearn_core.permutations.readers.layouts import ENTRIES, LAYOUTS, choose_layout
from permlearn_core.permutations.readers.preflib import is_preflib, preflib_entries
from permlearn_core.tables.files import File
from permlearn_core.tables.loading import Content, TableOptions, TableSource, opened, table_of
from permlearn_core.tables.reading import Options, Reading, asking_once, given, looking_ahead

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
    if (
        isinstance(content, str)
        and chosen.get("layout", is_preflib(file, content) and "preflib") == "preflib"
    ):
        entries = preflib_entries(content)
        return asking_once(lambda settled: assemble(entries, settled), {"layout": "preflib", **chosen})
    if isinstance(content, str) and _COUNTED_ORDERS.match(content) and "layout" not in chosen:
        raise InputError(
            "This is the .order format of the sushi data, which is not read. Use PrefLib's copy, or remove "
            'the first line and the first two numbers of the others, and pass layout="orders".'
        )
    table = table_of(content, chosen)
    chosen = choose_layout(table, chosen)
    if "layout" not in chosen:  # The rankings run down the columns.
        table = table_of(content, chosen)
        chosen = choose_layout(table, chosen)

    def build(settled: Options) -> Reading[Rankings]:
        read = replace(table, options={**table.options, **settled})
        reading = assemble(ENTRIES[settled["layout"]](read, settled), settled)
        notes = [*table.notes, *reading.notes]
        return replace(reading, options={**table.options, **reading.options}, notes=notes, table=table)

    return asking_once(build, chosen)
