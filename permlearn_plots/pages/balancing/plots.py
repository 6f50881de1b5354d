"""What `plot` draws for a matrix and its balancing."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from permlearn_core import InputError, permutations
from permlearn_core.permutations.balancing.balanced import Balanced
from permlearn_core.permutations.balancing.history import BalancingHistory
from permlearn_core.permutations.birkhoff.approximate import EarlyStop
from permlearn_core.permutations.matrices import check_permutation
from permlearn_plots.inputs.matrices import Matrix, axes_of, cropping
from permlearn_plots.notebook.registry import Picture, draws
from permlearn_plots.pages.balancing import views
from permlearn_plots.pages.balancing.early_stop import early_stop_movie
from permlearn_plots.pages.balancing.steps import ratio_movie, steps_movie
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Part, Player, Shown, Words, own

_STEPS = "Balancing, step by step"
_STOPS = "Stopping balancing early"
_LEAST_EPS = 1e-16
"""An error of 0 has no place on a log axis."""


@draws(BalancingHistory, _STEPS)
def _history(history: BalancingHistory, beside: BalancingHistory | None = None) -> Shown:
    targets, limit, notes = history.targets, None, []
    try:
        start = history.step(0).log_matrix
        limit = permutations.balance(start, log=True, rows=targets.rows, columns=targets.columns)
    except InputError as error:
        notes.append(Words(for_markdown(error.on_screen), "warning"))
    both = {each.method: each for each in (beside, history) if each}
    movie = steps_movie(None, dict(sorted(both.items(), reverse=True)), history.method, limit)
    return Shown([Player(movie, "step"), *notes, *cropping(history.step(0).matrix)])


@draws(Balanced, _STEPS)
def _balanced(balanced: Balanced) -> Picture:
    """Undoing its factors gives back the input, but for the entries that vanished."""
    rows, columns = balanced.rows > 0, balanced.columns > 0
    kept = np.ix_(rows, columns)
    logs = balanced.log_matrix[kept] - balanced.log_row[rows, None] - balanced.log_column[columns]
    names = balanced.to_frame().loc[rows, columns]
    start = pd.DataFrame(logs, names.index, names.columns) if balanced.axes.labels else logs
    history = permutations.balancing_history(
        start, log=True, rows=balanced.rows[rows], columns=balanced.columns[columns]
    )
    parts: list[Part] = [*_history(history).parts]
    if not (rows.all() and columns.all()):
        parts.append(Words("Rows and columns that are to sum to 0 are left out.", "caption"))
    if not history.convergence.converged:
        parts.append(Words("These plain steps stop short of the result, which took faster ones.", "caption"))
    if len(balanced.vanished):
        parts.append(Words("The entries that had to vanish start at 0 here.", "caption"))
    return Shown(parts)


@draws(pd.DataFrame, _STEPS)
@draws(np.ndarray, _STEPS)
def _matrix(weights: Matrix) -> Picture:
    return _history(permutations.balancing_history(weights))


@draws(BalancingHistory, "What balancing leaves alone", "ratio")
def _ratio(history: BalancingHistory, first: ArrayLike, second: ArrayLike) -> Picture:
    pair = (check_permutation(each, history.n, name) for name, each in (("first", first), ("second", second)))
    return ratio_movie(None, history, history.method, *pair)


@draws(EarlyStop, _STOPS)
def _stop(stop: EarlyStop) -> Picture:
    return early_stop_movie(None, {max(stop.prediction.eps, _LEAST_EPS): stop}, axes_of(stop.limit))


@draws(pd.DataFrame, _STOPS, "eps")
@draws(np.ndarray, _STOPS, "eps")
def _stops(weights: Matrix) -> Picture:
    return views.show_stops(own(weights))
