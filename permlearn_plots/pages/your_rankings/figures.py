"""The figures of /your_rankings. Each draws one of the engine's tables, whose rows are named by item."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.permutations import Changes, Contest, Forecast
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.style import BLUE, GREY, OLIVE, ORANGE, SKY, axis, colour_of, dots, figure, line
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_names

_LONGEST_NAME = 24
_MOST_WRITTEN_COLUMNS = 14
_MOST_NAMED_ROWS = 60
_LETTERS_ACROSS = 50
_LOSING_TO_WINNING = [[0, "#a83e05"], [0.25, "#f7ad62"], [0.5, "#f4f4f4"], [0.75, "#7db8dc"], [1, "#0a5596"]]
_FIRST_TO_LAST = [[0, "#0a5596"], [0.3, "#7db8dc"], [1, "#f1f5f9"]]


def ranges_panel(table: pd.DataFrame, shown: int) -> Panel:
    """`table` is `Consensus.to_frame()`."""
    top = table[:shown]
    rows, hover = np.arange(1, len(top) + 1), top[["best", "worst"]].to_numpy()
    bars = {
        "type": "bar",
        "orientation": "h",
        "base": top["best"].to_numpy() - 0.4,
        "x": (top["worst"] - top["best"]).to_numpy() + 0.8,
        "y": rows,
        "width": 0.55,
        "marker": {"color": SKY, "opacity": 0.45},
        "hoverinfo": "skip",
    }
    template = "%{text}: place %{x}, and 90% surely from %{customdata[0]} to %{customdata[1]}<extra></extra>"
    marks = dots(
        top["place"].to_numpy(),
        rows,
        "place",
        {"color": BLUE, "size": 9},
        text=_texts(top.index),
        customdata=hover,
        hovertemplate=template,
    )
    places = matrices.position_axis(int(top["worst"].max()), "Place", showgrid=True)
    drawn = figure(bars, marks, xaxis=places, yaxis=_rows(top.index), showlegend=False)
    return Panel(
        "ranges", f"Each item's place, and its 90% range{_cropped(shown, len(table))}", drawn, _height(top)
    )


def head_to_head_panel(table: pd.DataFrame, shown: int) -> Panel:
    top = table.iloc[:shown, :shown]
    colours = {"colorscale": _LOSING_TO_WINNING, "zmin": 0, "zmax": 1}
    trace = _cells(top, colours, "%{text} is ahead of %{customdata} in %{z:.0%} of their meetings", ".0%")
    drawn = figure(trace, xaxis=_columns(top.columns), yaxis=_rows(top.index))
    title = f"How often the row beats the column{_cropped(shown, len(table))}"
    return Panel("head_to_head", title, drawn, _height(top) + 60)


def chances_panel(name: str, title: str, table: pd.DataFrame, shown: int, verb: str) -> Panel:
    """Items by places. `verb` joins an item to a place in the hover text."""
    top = table.iloc[:shown, : max(shown, min(table.shape[1], 2 * shown))]
    trace = _cells(
        top, matrices.weight_colours(table.shape[1]), f"%{{text}} {verb} %{{customdata}}: %{{z:.1%}}", ".0%"
    )
    numbered = list(map(str, top.columns)) == [str(place + 1) for place in range(top.shape[1])]
    places = matrices.position_axis(top.shape[1], "Place") if numbered else _columns(top.columns)
    drawn = figure(trace, xaxis=places, yaxis=_rows(top.index))
    return Panel(name, f"{title}{_cropped(shown, len(table))}", drawn, _height(top))


def losses_panel(means: pd.DataFrame, shown: int) -> Panel:
    top = means.iloc[:shown, : 2 * shown]
    colours = {**matrices.loss_colours(), "zmax": float(top.to_numpy().max()) or 1}
    trace = _cells(top, colours, "%{text} at %{customdata}: %{z:.3f}", ".2f")
    drawn = figure(trace, xaxis=_columns(top.columns), yaxis=_rows(top.index))
    return Panel("losses", f"Mean loss in each place{_cropped(shown, len(means))}", drawn, _height(top))


def places_panel(name: str, title: str, table: pd.DataFrame, shown: int) -> Panel:
    """Items by parts of the trials, such as camps. Of many items, those that some part places high."""
    top = table.iloc[np.sort(np.lexsort((table.mean(axis=1), table.min(axis=1)))[:shown])]
    colours = {"colorscale": _FIRST_TO_LAST, "zmin": 1, "zmax": min(len(table), 2 * shown)}
    trace = _cells(top, colours, "%{text} is placed %{z} in %{customdata}", "d", most_written=25)
    drawn = figure(trace, xaxis=_columns(top.columns) | {"side": "top"}, yaxis=_rows(top.index))
    return Panel(name, f"{title}{_cropped(shown, len(table))}", drawn, _height(top) + 40 * (top.shape[1] > 6))


def trend_panel(changes: Changes, items: Sequence[str]) -> Panel:
    trend, labels = changes.trend(), changes.rankings.labels
    when = [for_plotly(labels[trial - 1]) for trial in trend.index]
    lines = [
        {
            "type": "scatter",
            "mode": "lines+markers",
            "marker": {"size": 4},
            "x": trend.index.to_numpy(),
            "y": trend[item].to_numpy(),
            "name": name,
            "text": when,
            "hovertemplate": "Mean place %{y:.1f} around %{text}",
        }
        for item, name in zip(items, _texts(items, _LONGEST_NAME), strict=True)
    ]
    cuts = [
        {
            "type": "line",
            "x0": x,
            "x1": x,
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": GREY, "dash": "dot", "width": 1.5},
        }
        for x in (changes.trials + 0.5).tolist()
    ]
    ticks = np.unique(np.linspace(1, len(labels), 7).round().astype(int)).tolist()
    named = {"tickvals": ticks, "ticktext": _texts([labels[trial - 1] for trial in ticks], 12)}
    drawn = figure(
        *lines,
        xaxis=axis("Trial", range=[0.5, len(labels) + 0.5], showgrid=False, **named),
        yaxis=axis("Mean place", autorange="reversed", zeroline=False),
        legend={"orientation": "v", "x": 1, "y": 1, "yanchor": "top"},
        showlegend=True,
        shapes=cuts,
    )
    return Panel(
        "trend", "Mean place over time" + (", with a dotted line at each change" if cuts else ""), drawn, 290
    )


def winning_panel(chances: pd.DataFrame, shown: int) -> Panel:
    top = chances[:shown]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": top[1].to_numpy(),
        "y": np.arange(1, len(top) + 1),
        "marker": {"color": BLUE},
        "customdata": _texts(top.index),
        "texttemplate": "%{x:.0%}",
        "textposition": "outside",
        "cliponaxis": False,
        "hovertemplate": "%{customdata} wins: %{x:.1%}<extra></extra>",
    }
    shares = axis("Chance", tickformat=".0%", range=[0, 1.2 * float(top[1].max())])
    return Panel(
        "winning",
        "The chance of winning",
        figure(bars, xaxis=shares, yaxis=_rows(top.index)),
        _height(top),
        0.6,
    )


def calibration_panel(table: pd.DataFrame) -> Panel:
    """`table` is `Forecast.calibration()`."""
    sizes = 6 + 12 * np.sqrt(table["pairs"] / table["pairs"].max()).to_numpy()
    points = dots(
        table["forecast"].to_numpy(),
        table["came true"].to_numpy(),
        "Earlier forecasts",
        {"color": BLUE, "size": sizes},
        customdata=table["pairs"].to_numpy(),
        hovertemplate="Given %{x:.0%}, the favourite won %{y:.0%} of %{customdata:,.0f} pairs<extra></extra>",
    )
    drawn = figure(
        line([0.5, 1], [0.5, 1], "Perfect calibration", GREY, "dot", hoverinfo="skip"),
        points,
        xaxis=axis("Chance given to the favourite of a pair", tickformat=".0%"),
        yaxis=axis("Came true", tickformat=".0%"),
    )
    return Panel("calibration", "Did the chances come true?", drawn)


def errors_panel(ahead: Forecast) -> Panel:
    bars = {
        "type": "bar",
        "x": ["These forecasts", "Same as last time", "A coin"],
        "y": [ahead.error, ahead.stale_error, 0.5],
        "marker": {"color": [BLUE, ORANGE, GREY]},
        "texttemplate": "%{y:.1%}",
        "hoverinfo": "skip",
    }
    return Panel("errors", "Pairs called the wrong way round", figure(bars, yaxis={"tickformat": ".0%"}))


def standings_panel(played: Contest) -> Panel:
    regrets = played.to_frame()["regret"][1:]
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": regrets.to_numpy(),
        "y": regrets.index.tolist(),
        "marker": {"color": [*[OLIVE] * (len(played.fixed) - 1), *map(colour_of, played.outcomes)]},
        "hovertemplate": "%{y}: %{x:,.2f}<extra></extra>",
    }
    regret = axis("Total expected loss, less the best fixed order's")
    return Panel(
        "standings",
        "Regret: lower is better",
        figure(bars, xaxis=regret, yaxis={"autorange": "reversed"}),
        290,
    )


def _cells(
    table: pd.DataFrame,
    colours: dict[str, Any],
    hover: str,
    spelling: str,
    most_written: int = _MOST_WRITTEN_COLUMNS,
) -> dict[str, Any]:
    """In `hover`, `text` is the row's name and `customdata` the column's."""
    rows, columns = table.shape
    written = {"texttemplate": f"%{{z:{spelling}}}", "textfont": {"size": 10}}
    return matrices.heatmap(
        colours,
        table.to_numpy(np.float64),
        text=[[name] * columns for name in _texts(table.index)],
        customdata=[_texts(table.columns)] * rows,
        hovertemplate=f"{hover}<extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
        **(written if columns <= most_written and rows <= _MOST_NAMED_ROWS else {}),
    )


def _rows(names: "pd.Index[Any]") -> dict[str, Any]:
    if len(names) > _MOST_NAMED_ROWS:
        return matrices.item_axis(names.tolist())
    every = {"tickvals": list(range(1, len(names) + 1)), "ticktext": _texts(names, _LONGEST_NAME)}
    return matrices.item_axis(names.tolist(), **every)


def _columns(names: "pd.Index[Any]") -> dict[str, Any]:
    is_crowded = len(names) * max(len(str(name)) for name in names) > _LETTERS_ACROSS
    return {**_rows(names), "range": [0.5, len(names) + 0.5], "tickangle": -35 if is_crowded else 0}


def _texts(names: "pd.Index[Any] | Sequence[str]", most: int = 80) -> list[str]:
    return list(map(for_plotly, short_names(map(str, names), most)))


def _height(table: pd.DataFrame) -> int:
    return max(190, 60 + min(len(table), _MOST_NAMED_ROWS) * (20 if len(table) <= 12 else 16))


def _cropped(shown: int, n: int) -> str:
    return f" ({shown} of {n:,} items)" if shown < n else ""
