"""The views of the balancing page."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import streamlit as st

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Ints
from permlearn_core.permutations import BalancingHistory, EarlyStop
from permlearn_core.permutations.matrices import check_permutation
from permlearn_ui import player
from permlearn_ui.controls import Controls
from permlearn_ui.figures.balancing import METHODS, ratio_movie, steps_movie
from permlearn_ui.figures.early_stop import early_stop_movie
from permlearn_ui.figures.spelling import spell_permutation
from permlearn_ui.glossary import explain
from permlearn_ui.inputs.matrix_choice import MatrixChoice, matrix_table, note_cropping
from permlearn_ui.takeaway import take_away
from permlearn_ui.text import for_markdown
from permlearn_ui.work import Report

_EPS_LADDER = (permutations.MOST_EPS, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
_MOST_CELLS_STEPPED = 10**8
_MOST_ITEMS_STOPPED = 100
_MOST_CELLS_NAMED = 4

_STEPS_CODE = """
for method in ("plain", "newton"):
    history = permutations.balancing_history(matrix, method, most_steps={most})
    print(method, history.convergence)
"""
_RATIO_CODE = """
for step in permutations.balancing_steps(matrix, {method!r}, most_steps={most}):
    ratio = permutations.product_ratio(step.log_matrix, {first}, {second}, log=True)
    print(f"after {{step.kind}}: {{ratio:.6g}}")
"""
_EPS_CODE = """
for eps in {ladder}:
    stop = permutations.stop_early(matrix, eps)
    extra, bound = stop.prediction.extra_loss(), stop.prediction.bound
    print(f"eps {{eps:.3g}}: {{stop.steps:,}} half-steps, extra loss {{extra:.3g}}, bound {{bound:.3g}}")
"""


def steps(controls: Controls, matrix: MatrixChoice) -> None:
    method, most = _choose_steps(controls, matrix)
    histories = {name: _history(matrix, name, most) for name in METHODS}
    limit, refusal = None, ""
    try:
        limit = matrix.balanced()
    except InputError as error:  # The steps of a matrix with no solution are worth watching all the same.
        refusal = error.on_screen
    movie = steps_movie((matrix.key, most), histories, method, limit)
    player.play(controls, movie, "step")
    if limit:
        _describe_limit(limit)
    else:
        st.warning(for_markdown(refusal))
    st.caption(" ".join(f"{METHODS[name]} {history.convergence}." for name, history in histories.items()))
    note_cropping(matrix)

    def errors() -> pd.DataFrame:
        columns = {f"{name} error": pd.Series(history.errors) for name, history in histories.items()}
        return pd.DataFrame(columns).reset_index(names="step")

    tables: dict[str, Callable[[], pd.DataFrame]] = {"Errors": errors}
    if limit:
        tables["Balanced matrix"] = lambda: matrix_table(limit.matrix)
    take_away(matrix.code + _STEPS_CODE.format(most=most), tables, movie)


def _choose_steps(controls: Controls, matrix: MatrixChoice) -> tuple[str, int]:
    meaning = explain("Half-step", "Newton steps are what the engine turns to when those stall.")
    with st.sidebar:
        method = controls.choice("method", "Steps to watch", METHODS, help=meaning)
        affordable = min(200, _MOST_CELLS_STEPPED // matrix.n**2)
        meaning = explain("Balancing", "It stops after this many steps, or sooner if it is close enough.")
        return method, controls.integer("most", "Most steps", affordable, 1, 2_000, step=100, help=meaning)


def _history(matrix: MatrixChoice, method: str, most: int) -> BalancingHistory:
    def record(report: Report) -> BalancingHistory:
        return permutations.balancing_history(matrix.values, method, most_steps=most, progress=report)

    return matrix.computed(("history", method, most), record, METHODS[method])


def _describe_limit(limit: permutations.Balanced) -> None:
    if not limit.convergence.converged:
        st.warning(f"Balancing in full {limit.convergence}.")
    if count := len(limit.vanished):
        cells = "; ".join(f"row {i}, column {j}" for i, j in limit.vanished[:_MOST_CELLS_NAMED] + 1)
        more = f"; and {count - _MOST_CELLS_NAMED:,} more" * (count > _MOST_CELLS_NAMED)
        st.info(
            f"These entries lie on no perfect matching, so they fade to 0 but never reach it: {cells}{more}."
        )


def ratio(controls: Controls, matrix: MatrixChoice) -> None:
    method, most = _choose_steps(controls, matrix)
    one, other = map(spell_permutation, matrix.computed("pair", lambda _: _positive_pair(matrix), "Peeling"))
    meaning = explain("Permutation")
    with st.sidebar:
        first_text = controls.text("first", "First permutation", one, help=meaning)
        second_text = controls.text("second", "Second permutation", other, help=meaning)
    first = _read_permutation(first_text, matrix.n, "The first permutation")
    second = _read_permutation(second_text, matrix.n, "The second permutation")
    history = _history(matrix, method, most)
    given = permutations.product_ratio(matrix.values, first, second)
    movie = ratio_movie((matrix.key, most), history, method, first, second)
    player.play(controls, movie, "step")
    st.caption(f"In the matrix as given, the ratio is {given:.6g}. {METHODS[method]} {history.convergence}.")
    note_cropping(matrix)

    def products() -> pd.DataFrame:
        columns = {
            f"log product of {spell_permutation(one)}": history.log_products(one) for one in (first, second)
        }
        return pd.DataFrame(columns).reset_index(names="step")

    code = _RATIO_CODE.format(method=method, most=most, first=first.tolist(), second=second.tolist())
    take_away(matrix.code + code, {"Products": products}, movie)


def _positive_pair(matrix: MatrixChoice) -> list[Ints]:
    """Two permutations that avoid the zeros: the identity and a swap, or else the heaviest two."""
    rows = np.arange(matrix.n)
    pair = [rows, np.r_[rows[:2][::-1], rows[2:]]]
    if matrix.values[rows, pair].all():
        return pair
    heaviest = permutations.decompose(matrix.balanced().matrix, most_terms=2).permutations
    return [heaviest[0], heaviest[-1]]


def _read_permutation(text: str, n: int, name: str) -> Ints:
    places = {str(place + 1): place for place in range(n)}
    return check_permutation([places.get(word, -1) for word in text.replace(",", " ").split()], n, name)


def early_stop(controls: Controls, matrix: MatrixChoice) -> None:
    if matrix.n > _MOST_ITEMS_STOPPED:
        raise InputError(
            "This view decomposes the matrix in full at every eps, so n may be at most "
            f"{_MOST_ITEMS_STOPPED}, not {matrix.n:,}. The other views take it as it is."
        )

    def climb(report: Report) -> dict[float, EarlyStop]:
        stops = {}
        for eps in _EPS_LADDER:
            stops[eps] = permutations.stop_early(matrix.values, eps)
            report(len(stops), len(_EPS_LADDER))
            if not stops[eps].reached:
                break
        return stops

    stops = matrix.computed("early stops", climb, "Stopping at each eps")
    movie = early_stop_movie(matrix.key, stops)
    player.play(controls, movie, "stop")
    eps, last = list(stops.items())[-1]
    if not last.reached:
        st.caption(f"The slider ends at eps = {eps:.3g}, which {last.steps:,} half-steps did not reach.")

    def costs() -> pd.DataFrame:
        rows = [
            (eps, stop.steps, stop.prediction.eps, stop.prediction.extra_loss(), stop.prediction.bound)
            for eps, stop in stops.items()
        ]
        return pd.DataFrame(rows, columns=["eps", "half-steps", "error", "extra loss", "bound"])

    take_away(matrix.code + _EPS_CODE.format(ladder=list(stops)), {"Costs": costs}, movie)
