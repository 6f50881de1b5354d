"""One matrix of weights, and what PermELearn and Hedge each make of it."""

from collections.abc import Callable

from permlearn_core.arrays import Floats
from permlearn_core.permutations import Balanced, Products
from permlearn_plots.drawing.grid import Grid
from permlearn_plots.drawing.spelling import spell_log
from permlearn_plots.player import Panel


def hedge_panels(
    weights: Floats, balanced: Balanced, marginals: Floats, products: Products | None
) -> list[Panel]:
    """Without `products`, there are too many permutations for the hover to add up."""
    n = len(weights)
    through = products.log_sums_through if products else None

    def scaled(row: int, column: int) -> str:
        if [row, column] in balanced.vanished.tolist():
            return "on no perfect matching, so it tends to"
        return (
            f"{weights[row, column]:.4g} × row factor {spell_log(balanced.log_row[row])} "
            f"× column factor {spell_log(balanced.log_column[column])} ="
        )

    def shared(row: int, column: int) -> str:
        if products is None or through is None:
            return "products through this cell ÷ all products ="
        return (
            f"products through this cell {spell_log(through[row, column])} "
            f"÷ all products {spell_log(products.log_permanent)} ="
        )

    def panel(
        name: str, title: str, values: Floats, story: Callable[[int, int], str], top: float = 1
    ) -> Panel:
        hover = [
            [f"Row {i + 1}, column {j + 1}<br>{story(i, j)} <b>{values[i, j]:.4g}</b>" for j in range(n)]
            for i in range(n)
        ]
        return Grid.of(balanced.axes, 340, 290, top=top).still(name, title, values, hover)

    return [
        panel("weights", "The same weights", weights, lambda *_: "weight", max(weights.max(), 1)),
        panel("permelearn", "PermELearn balances them", balanced.matrix, scaled),
        panel("hedge", "Hedge weighs all n! permutations", marginals, shared),
    ]
