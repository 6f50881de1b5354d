"""The tab Changes: when the order changed, and who rose or fell."""

from collections import Counter
from dataclasses import astuple
from functools import partial

import pandas as pd

from permlearn_core.permutations import Changes
from permlearn_core.permutations.rankings.changes.segmentation import LEAST_TRIALS_FOR_CHANGES
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Figures, Listing, Part, Settings, Shown, Words
from permlearn_plots.views.shown import Tables

_USUAL_LINES = 5
_CAPTION = (
    "The trials are cut into periods wherever the results before and after differ by more than chance, "
    "allowing for who took part. A gradual drift shows as a few steps."
)
_MOVES = "Those named moved by more than chance. Their places are among the items seen before and after."
_CODE = """
print(changes.summary)
print(changes.to_frame())
places, trend = changes.places(), changes.trend()
"""


def changes(settings: Settings) -> Shown:
    search = inputs.changes(settings)
    found = search.value
    rankings, code = found.rankings, search.code + _CODE
    if not rankings.timed or len(rankings) < LEAST_TRIALS_FOR_CHANGES:
        return Shown([Words(for_markdown(found.summary), "info")], code)
    names, shown = sorted(rankings.items), inputs.items_shown(settings, rankings.n)
    usual = [names.index(item) for item in _worth_following(found)]
    followed = [names[index] for index in settings.picks("follow", "Items to follow", names, usual) or usual]
    parts: list[Part] = [Figures("trend", [[figures.trend_panel(found, followed)]])]
    tables: Tables = {"Mean places": lambda: found.trend().reset_index(allow_duplicates=True)}
    if len(found):
        table, places = found.to_frame().reset_index(), found.places()
        panel = figures.places_panel("periods", "Each period's order", places, shown)
        parts += [Listing(table, 4, names=names), Words(_MOVES, "caption"), Figures("periods", [[panel]])]
        tables = {
            "Changes": table.copy,
            "Moves": partial(_moves, found),
            "Periods": places.reset_index,
            **tables,
        }
    plot = f"changes, follow={followed!r}{inputs.shown_code(rankings.n, shown)}"
    return Shown(parts, code, tables, caption=_CAPTION, plot=plot)


def _moves(found: Changes) -> pd.DataFrame:
    rows = [
        (when, *astuple(move))
        for when, moves in zip(found.labels, found.moves, strict=True)
        for move in moves
    ]
    return pd.DataFrame(rows, columns=["from", "item", "place before", "place after"])


def _worth_following(found: Changes) -> list[str]:
    """Those that led longest, then those that moved most clearly, then the rest of the latest order."""
    led: Counter[str] = Counter()
    for order in found.orders:
        led[order.order[0]] += len(order.rankings)
    movers = [move.item for moves in reversed(found.moves) for move in moves[:2]]
    leaders = [item for item, _ in led.most_common()]
    return list(dict.fromkeys([*leaders, *movers, *found.orders[-1].order]))[:_USUAL_LINES]
