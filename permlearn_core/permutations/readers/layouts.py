"""Choosing how a table holds its rankings."""

from collections.abc import Iterator
from itertools import chain

from permlearn_core.permutations.readers.grids import grid_candidates, grid_entries
from permlearn_core.permutations.readers.orders import order_candidates, order_entries
from permlearn_core.permutations.readers.results import result_entries, result_rounds
from permlearn_core.tables.reading import Options, Proposal, choose, listed
from permlearn_core.tables.table import Table

LAYOUTS = {
    "orders": "A row lists the items, best first",
    "ranks": "A column for each item holds its rank or score",
    "across": "A row for each item holds its ranks or scores",
    "long": "A row holds a trial, an item and its rank or score",
    "preflib": "PrefLib",
}
ENTRIES = {"orders": order_entries, "ranks": grid_entries, "across": grid_entries, "long": result_entries}


def choose_layout(table: Table, options: Options) -> Options:
    layout = options.get("layout")
    if layout is None and ("value" in options or "item" in options):
        layout = "across" if "columns" in options else "long"

    def rounds() -> Iterator[Iterator[Proposal]]:
        may_be_long = layout == "long" or (layout is None and "columns" not in options)
        long = result_rounds(table, options) if may_be_long else iter([])
        yield chain(
            order_candidates(table, options) if layout in (None, "orders") else [],
            grid_candidates(table, {**options, "layout": layout})
            if layout in (None, "ranks", "across")
            else [],
            next(long, []),
        )
        yield from long

    fault = (
        f"No ranking was found in the columns {listed(table.names)}. Is a column missing? A row should list "
        "items, or give each its rank, or hold a trial, an item that is in it once, and a rank or score."
    )
    return choose(rounds(), options, fault)
