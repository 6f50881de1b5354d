"""The tab Next: the chances in the next trial, and how earlier forecasts fared."""

import pandas as pd

from permlearn_core.permutations import Forecast
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Figures, Listing, Part, Settings, Shown, Words, derive
from permlearn_plots.views.shown import Tables

_MOST_PLACES_LISTED, _PODIUM = 5, 3
_CODE = """
entrants = {entrants}
chances = ahead.next(entrants)
print(chances[1].sort_values(ascending=False))  # the chance of winning
print(ahead.likeliest(entrants, places={places}))
print(ahead, ahead.calibration(), sep="\\n")
"""


def upcoming(settings: Settings) -> Shown:
    rankings, record = inputs.data_of(settings).value, inputs.forecast(settings)
    names, shown = sorted(rankings.items), inputs.items_shown(settings, rankings.n)
    usual = "those in the latest one" if getattr(rankings, "timed", True) else "all the items"
    picked = [
        names[index]
        for index in settings.picks(
            "entrants", "Entrants", names, help=f"Two or more for the next trial. Left empty, {usual}."
        )
    ]
    ahead = record.value
    if not ahead.can_be_judged:
        return Shown([Words(for_markdown(ahead.summary), "info")], f"{record.code}\nprint(ahead.summary)")
    entrants = picked if len(picked) > 1 else None
    chances, likeliest = derive(_next, record, entrants, label="Forecasting").value
    calibration, places = ahead.calibration(), likeliest.shape[1] - 1
    field = [
        figures.winning_panel(chances, shown),
        figures.chances_panel("next", "The chance of each place", chances, shown, "takes place"),
    ]
    orders = likeliest.assign(chance=likeliest["chance"].map("{:.1%}".format)).rename(columns=str)
    parts: list[Part] = [
        Figures("next", [field]),
        Words("The likeliest orders" if places == len(chances) else "The likeliest top threes", "heading"),
        Listing(orders, brief=True, names=list(chances.index)),
        Words("How earlier forecasts fared", "heading"),
        Words(_how_scored(ahead), "caption"),
        Figures("record", [[figures.calibration_panel(calibration), figures.errors_panel(ahead)]]),
    ]
    if not ahead.has_skill:
        parts.insert(
            0, Words("Earlier forecasts did no better than a coin might, so trust these little.", "warning")
        )
    tables: Tables = {
        "Chances": lambda: chances.add_prefix("place ").reset_index(),
        "Likeliest orders": likeliest.copy,
        "Calibration": calibration.copy,
        "Earlier forecasts": lambda: ahead.to_frame().reset_index(allow_duplicates=True),
    }
    who = f"the {len(chances)} that you picked" if entrants else f"{usual} (or pick your own Entrants)"
    caption = f"The next trial, among {who}. Each item's chances sum to 1, and so do each place's."
    code = record.code + _CODE.format(
        entrants=repr(entrants) if entrants else "ahead.entrants", places=places
    )
    plot = f"ahead{', entrants=entrants' if entrants else ''}{inputs.shown_code(rankings.n, shown)}"
    return Shown(parts, code, tables, caption=caption, plot=plot)


def _next(ahead: Forecast, entrants: list[str] | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    chances = ahead.next(entrants)
    chances = chances.loc[chances[1].sort_values(ascending=False, kind="stable").index]
    places = len(chances) if len(chances) <= _MOST_PLACES_LISTED else _PODIUM
    return chances, ahead.likeliest(entrants, places)


def _how_scored(ahead: Forecast) -> str:
    first = (
        "Each trial was forecast from the earlier ones alone."
        if ahead.rankings.timed
        else "These trials have no time order, so they were shuffled, and each forecast from those before it."
    )
    return f"{first} “Same as last time” expects each item to repeat its latest result."
