"""Plackett-Luce strengths, under a prior whose width the data chooses."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import scipy

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.permutations.rankings.ballots import Ballots
from permlearn_core.permutations.rankings.choices import ChoiceSets

End = Literal["top", "bottom", "both"]

MOST_STRENGTH = 150.0
"""Beyond it, squares of exp(strength) would overflow."""

_MOST_STEPS = 1_000
_TOLERANCE = 1e-2
_IMAGINED_STRENGTH = 0.25
_WIDTHS = (1e-2, 30.0)
_LEAD_FOR_TOP, _LEAD_FOR_BOTTOM = 0.1, -2.0


@dataclass(frozen=True, eq=False)
class Strengths:
    """`values` (n,) under a normal prior of standard deviation `width`, and each ballot's `fit` (D,).

    The convergence record's error is the largest gradient, in about standard errors.
    """

    choices: list[ChoiceSets]
    values: Floats
    width: float
    fit: Floats
    convergence: Convergence


def fit_strengths(ballots: Ballots, choices: list[ChoiceSets]) -> Strengths:
    """Maximise the likelihood times the prior, and the evidence for the prior's width with them.

    The evidence is Laplace's, with a diagonal Hessian. One imagined item of modest strength keeps the
    width from falling to 0 on little data.
    """
    n, fit = ballots.n, np.zeros(len(ballots.weights))
    wins, information = np.zeros(n), np.zeros(n)
    for part in choices:
        wins += part.by_item(part.chosen * ballots.weights[part.rows])
        information += part.by_item(part.information * ballots.weights[part.rows])
    # The solver works in units of about one standard error. Its last variable is the log of the width.
    unit = np.append((wins + information) / 2 + 1, 2 * n) ** -0.5

    def objective(scaled: Floats) -> tuple[float, Floats]:
        point = scaled * unit
        values, variance = point[:-1], math.exp(2 * point[-1])
        worth, gradient = np.exp(values), np.append(values / variance - wins, 0.0)
        for part in choices:
            fit[part.rows], expected = part.judge(part.in_slots(worth))
            gradient[:-1] += part.by_item(expected * ballots.weights[part.rows])
        spread, signal = (values @ values + _IMAGINED_STRENGTH**2) / variance, variance * information
        gradient[-1] = (signal / (1 + signal)).sum() + 1 - spread
        return (spread + np.log1p(signal).sum()) / 2 + point[-1] - ballots.weights @ fit, gradient * unit

    lowest = np.append(np.full(n, -MOST_STRENGTH), math.log(_WIDTHS[0])) / unit
    highest = np.append(np.full(n, MOST_STRENGTH), math.log(_WIDTHS[1])) / unit
    solved = scipy.optimize.minimize(
        objective,
        np.zeros(n + 1),
        jac=True,
        method="L-BFGS-B",
        bounds=scipy.optimize.Bounds(lowest, highest),
        options={"maxiter": _MOST_STEPS, "gtol": _TOLERANCE / 3, "ftol": 0.0},
    )
    error = float(abs((solved.x - solved.jac).clip(lowest, highest) - solved.x).max())
    point = solved.x * unit
    return Strengths(
        choices, point[:-1], math.exp(point[-1]), fit, Convergence(solved.nit, error, _TOLERANCE)
    )


def telling_end(gains: Floats, weights: Floats, lead_for_top: float = _LEAD_FOR_TOP) -> End:
    """Which way to read rankings, from how much better each fits from the top than from the bottom.

    Choosing the best first suits voters who care about their favourites, and choosing the worst first suits
    races with breakdowns. This is Vuong's statistic, which by default favours the usual reading.
    """
    lead = float(weights @ gains) / (math.sqrt(weights @ gains**2) + 1e-6)
    return "top" if lead > lead_for_top else "bottom" if lead < _LEAD_FOR_BOTTOM else "both"
