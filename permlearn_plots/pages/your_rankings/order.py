"""The tab Order: who is best, how sure that is, and what other methods say."""

from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.permutations import Consensus, Motif
from permlearn_core.permutations.rankings.order.methods import OtherOrders
from permlearn_core.permutations.rankings.words import percent
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_plots.inputs import games
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.text import for_markdown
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

_METHODS = (
    "▲ and ▼ mark how far a method's place is from the recommended one, and = marks a tie. **Plackett-Luce** "
    "is the plain fit, from the winner down. **Kemeny** goes against the fewest pairwise preferences. "
    "**Borda** goes by mean place, however seldom an item was seen. **Best for the motif** loses least."
)
_CODE = """
print(found.summary)
print(found.to_frame())
print(found.other_orders({motif!r}).to_frame())
head_to_head, place_shares = found.head_to_head(), found.place_shares()
"""


def order(settings: Settings) -> Shown:
    n, best = inputs.data_of(settings).value.n, inputs.order(settings)
    motif, shown = games.choose_motif(settings, n), inputs.items_shown(settings, n)
    work: list[Derived[Any]] = [derive(_tables, best, shown), derive(_other_orders, best, motif)]
    (table, head_to_head, shares), *compared = finished(work, "Comparing the methods")
    found = best.value
    listed = Listing(_listed(table), names=found.order)
    parts: list[Part] = [
        Columns([[Figures("ranges", [[figures.ranges_panel(table, shown)]])], [listed]], (4, 5)),
        Words("What the trials show", "heading"),
        Figures(
            "observed",
            [
                [
                    figures.head_to_head_panel(head_to_head, shown),
                    figures.chances_panel(
                        "shares", "Share of its trials in each place", shares, shown, "took place"
                    ),
                ]
            ],
        ),
        Words("Other methods", "heading"),
    ]
    tables: Tables = {
        "Order": table.reset_index,
        "Head to head": lambda: found.head_to_head().reset_index(allow_duplicates=True),
        "Place shares": lambda: found.place_shares().add_prefix("place ").reset_index(),
    }
    for others in compared:
        marked = Listing(_marked(others), names=found.order)
        parts += [Words(for_markdown(others.summary)), marked, Words(_METHODS, "caption")]
        tables = {**tables, "Other methods": others.to_frame().reset_index}
    plot = f"found{inputs.shown_code(n, shown)}"
    return Shown(parts, best.code + _CODE.format(motif=motif), tables, caption=found.method, plot=plot)


def _tables(found: Consensus, shown: int, progress: Report | None) -> tuple[pd.DataFrame, ...]:
    """The figures need only the corners of the square tables, but say how many items there are."""
    with Meter(progress):
        corners = (
            table.iloc[:, : 2 * shown].copy() for table in (found.head_to_head(), found.place_shares())
        )
        return found.to_frame(), *corners


def _other_orders(found: Consensus, motif: Motif, progress: Report | None) -> OtherOrders:
    return found.other_orders(motif, progress)


def _listed(table: pd.DataFrame) -> pd.DataFrame:
    best, worst = table["best"].astype(str), table["worst"].astype(str)
    columns = {
        "place": _with_ties(table["place"]),
        "item": table.index,
        "90% range": best.where(best == worst, best + " to " + worst),
        "chance of being best": table["chance of being best"].map(percent),
        "trials": table["trials"],
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def _marked(others: OtherOrders) -> pd.DataFrame:
    table = others.to_frame()
    marked = table.apply(_with_ties)
    for method in table.columns[1:]:
        rise = table.iloc[:, 0] - table[method]
        marked[method] += rise.map(lambda up: f"  {'▲' if up > 0 else '▼'}{abs(up)}" if up else "")
    return marked.reset_index()


def _with_ties(places: "pd.Series[int]") -> "pd.Series[str]":
    return places.astype(str) + np.where(places.duplicated(keep=False), "=", "")
