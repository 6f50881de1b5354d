"""The 2009 paper's headline: three learners' bounds on regret, as the number of items grows."""

import numpy as np
import pandas as pd

from permlearn_core import permutations
from permlearn_core.permutations import LEARNERS
from permlearn_core.permutations.game.guarantees import Guarantees
from permlearn_core.permutations.limits import MOST_ITEMS, MOST_TRIALS
from permlearn_plots.drawing.style import colour_of, figure, line, log_axis
from permlearn_plots.glossary import explain
from permlearn_plots.pages.regret.races import marked
from permlearn_plots.player import Panel
from permlearn_plots.views import Columns, Figures, Part, Settings, Shown, Words, derive

_SIZES = (2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1_000)
_FORMULAS = {
    "permelearn": (r"\sqrt{2 L\, n \ln n} + n \ln n", "It weighs cells, and a cell loses at most 1 a trial."),
    "hedge": (r"\sqrt{2 L\, n \ln n!} + n \ln n!", "It weighs whole orders, which can lose $n$ a trial."),
    "perturbed_leader": (
        r"\varepsilon L + 8 n^3 (1 + \ln n) / \varepsilon",
        r"That is at the best $\varepsilon \le 1$, which sets its noise.",
    ),
}
_CODE = """
for name, bounds in guarantees.bounds.items():
    print(f"{{name}}: {{bounds[{place}]:,.0f}}")
"""


def three_bounds(settings: Settings) -> Shown:
    n = settings.integer("items", "Items, n", 100, 2, MOST_ITEMS, 10, help=explain("Item"))
    meaning = explain("Bound", "Each depends on what the best fixed order loses in all.")
    best = settings.integer("best", "The best order's loss, L", 10_000, 0, MOST_TRIALS, 1_000, help=meaning)
    sizes = sorted({*_SIZES, n})
    code = f"guarantees = permutations.compare_bounds({sizes}, best_loss={best})"
    compared = derive(permutations.compare_bounds, sizes, best, code=code)
    guarantees, place = compared.value, sizes.index(n)
    at_n = {name: f"{values[place]:,.0f}" for name, values in guarantees.bounds.items()}
    caption = (
        f"The most regret that each learner's theorem allows, if the best order loses $L$ = {best:,}. With "
        f"$n$ = {n:,} items it is **{at_n['permelearn']}** for PermELearn, **{at_n['hedge']}** for Hedge "
        f"and **{at_n['perturbed_leader']}** for the perturbed leader."
    )
    formulas = [
        [Words(f"**{LEARNERS[name].label}:** ${formula}$"), Words(reason, "caption")]
        for name, (formula, reason) in _FORMULAS.items()
    ]
    parts: list[Part] = [Figures("bounds", [[bounds_panel(guarantees, n)]]), Columns(formulas)]

    def table() -> pd.DataFrame:
        return guarantees.to_frame().reset_index()

    readouts = {f"Bound of {name}": value for name, value in at_n.items()}
    code = compared.code + _CODE.format(place=place)
    return Shown(parts, code, {"Bounds": table}, readouts, caption, f"guarantees, n={n}")


def bounds_panel(guarantees: Guarantees, n: int | None) -> Panel:
    every = np.concatenate(list(guarantees.bounds.values()))
    rule = {"type": "line", "x0": n, "x1": n, "y0": 0, "y1": 1, "yref": "paper", "opacity": 0.5}
    drawn = figure(
        *(
            line(guarantees.sizes, values, LEARNERS[name].label, colour_of(name), **marked(name))
            for name, values in guarantees.bounds.items()
        ),
        xaxis=log_axis("Items, n", 1.9, 1.05 * guarantees.sizes[-1]),
        yaxis=log_axis("Bound on regret", every.min() / 2, 2 * every.max()) | {"hoverformat": ",.0f"},
        shapes=[rule | {"line": {"color": colour_of("uniform"), "dash": "dot"}}] if n else [],
        hovermode="x unified",
        showlegend=True,
    )
    return Panel("bounds", "The three bounds, on logarithmic axes", drawn, 340)
