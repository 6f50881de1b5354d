"""One assignment, drawn from a seed, beside the lottery that it came from."""

import numpy as np
import pandas as pd

from permlearn_core.permutations import Decomposition
from permlearn_plots.drawing.grid import CellOutline, Grid
from permlearn_plots.drawing.matrices import MOST_DRAWN
from permlearn_plots.drawing.style import GREEN, SKY, axis, figure
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly

_HEIGHT = 250
_MOST_BARS = 40


def assignment_table(terms: Decomposition, drawn: int, seed: int) -> pd.DataFrame:
    places = terms.permutations[drawn]
    return pd.DataFrame(
        {
            "Item": terms.items,
            "Place": [terms.places[place] for place in places],
            "Its chance": terms.matrix[np.arange(len(places)), places] / terms.scale,
            "Ticket": drawn + 1,
            "Seed": seed,
        }
    )


def lottery_table(terms: Decomposition, drawn: int, seed: int) -> pd.DataFrame:
    """A row for each ticket, and a column for each item."""
    tickets = np.arange(len(terms))
    heading = {
        "Ticket": tickets + 1,
        "Chance": terms.weights / terms.weights.sum(),
        "Drawn": np.where(tickets == drawn, f"with seed {seed}", ""),
    }
    return pd.concat([pd.DataFrame(heading), terms.axes.assignments(terms.permutations)], axis=1)


def lottery_panels(terms: Decomposition, drawn: int) -> list[Panel]:
    chances, weights = terms.matrix / terms.scale, terms.weights / terms.weights.sum()
    grid = Grid.of(terms.axes, 520, _HEIGHT, outlines=[CellOutline("The assignment drawn", GREEN)])
    items, places = (
        [for_plotly(str(name)) for name in side[:MOST_DRAWN]] for side in (terms.items, terms.places)
    )
    hover = [
        [f"{item}, {place}<br>chance <b>{chances[i, j]:.4g}</b>" for j, place in enumerate(places)]
        for i, item in enumerate(items)
    ]
    matrix = grid.still(
        "chances", "Each item's chance of each place", chances, hover, terms.permutations[drawn]
    )
    shown = np.union1d(np.arange(min(len(terms), _MOST_BARS)), [drawn])
    bars = figure(
        {"type": "bar", "x": [str(ticket + 1) for ticket in shown], "y": weights[shown]}
        | {"marker": {"color": [GREEN if ticket == drawn else SKY for ticket in shown]}}
        | {"hovertemplate": "Ticket %{x}: %{y:.2%}<extra></extra>"},
        xaxis=axis("Ticket", type="category"),
        yaxis=axis("Chance", tickformat=".0%"),
    )
    title = "The lottery" if len(terms) <= _MOST_BARS else f"The lottery's first {_MOST_BARS} tickets"
    return [matrix, Panel("tickets", f"{title}; the one drawn is green", bars, _HEIGHT, share=1.5)]
