"""Scaling rows and columns, a step at a time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations.balancing.balanced import Balanced
from permlearn_core.permutations.balancing.history import BalancingHistory
from permlearn_core.permutations.birkhoff.approximate import MOST_EPS, EarlyStop
from permlearn_core.permutations.matrices import check_permutation
from permlearn_core.progress import Report, reported
from permlearn_plots.drawing.spelling import spell_permutation
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.matrices import TO_BALANCE, balancing_of, choose_matrix, cropping, matrix_table
from permlearn_plots.pages.balancing.early_stop import early_stop_movie
from permlearn_plots.pages.balancing.steps import METHODS, ratio_movie, steps_movie
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Derived, Page, Part, Player, Settings, Shown, View, Words, derive

_EPS_LADDER = (MOST_EPS, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
_MOST_CELLS_STEPPED = 10**8
_MOST_ITEMS_STOPPED = 100
_MOST_CELLS_NAMED = 4

_STEP_CODE = 'print(f"The worst sum is off by {history.errors[frame]:.3g}")  # history.step(frame).matrix'
_LIMIT_CODE = """
limit = permutations.balance(matrix).matrix
print(f"The top left entry tends to {limit[0, 0]:.6g}")
"""
_RATIO_CODE = """
ratio = permutations.product_ratio(history.step(frame).log_matrix, {first}, {second}, log=True)
print(f"First ÷ second: {{ratio:.6g}}")
"""
_EPS_CODE = """
stop = permutations.stop_early(matrix, eps={ladder}[frame])
extra, bound = stop.prediction.extra_loss(), stop.prediction.bound
print(f"{{stop.steps:,}} half-steps, extra loss {{extra:.3g}}, bound {{bound:.3g}}")
"""


def steps(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_BALANCE)
    method, most = _choose_steps(settings, len(matrix.value))
    watched = _history(matrix, method, most)
    histories = {name: _history(matrix, name, most).value for name in METHODS}

    def errors() -> pd.DataFrame:
        columns = {f"{name} error": pd.Series(history.errors) for name, history in histories.items()}
        return pd.DataFrame(columns).reset_index(names="step")

    code, tables = watched.code, dict[str, Callable[[], pd.DataFrame]](Errors=errors)
    try:
        limit = balancing_of(matrix).value
    except InputError as error:  # The steps of a matrix with no solution are worth watching all the same.
        movie, notes = (
            steps_movie(watched.key, histories, method, None),
            [Words(for_markdown(error.on_screen), "warning")],
        )
    else:
        movie, notes = steps_movie(watched.key, histories, method, limit), _describe_limit(limit)
        code, tables["Balanced matrix"] = code + _LIMIT_CODE, lambda: matrix_table(limit.matrix)
    ends = " ".join(f"{METHODS[name]} {history.convergence}." for name, history in histories.items())
    parts: list[Part] = [
        Player(movie, "step", _STEP_CODE),
        *notes,
        Words(ends, "caption"),
        *cropping(matrix.value),
    ]
    readouts = {
        "Half-steps": f"{len(histories['plain']) - 1:,}",
        "Newton steps": f"{len(histories['newton']) - 1:,}",
    }
    return Shown(parts, code, tables, readouts)


def _choose_steps(settings: Settings, n: int) -> tuple[str, int]:
    meaning = explain("Half-step", "Newton steps are what the engine turns to when those stall.")
    method = settings.choice("method", "Steps to watch", METHODS, help=meaning)
    affordable = min(200, _MOST_CELLS_STEPPED // n**2)
    meaning = explain("Balancing", "It stops after this many steps, or sooner if it is close enough.")
    return method, settings.integer("most", "Most steps", affordable, 1, 2_000, 100, help=meaning)


def _history(matrix: Derived[Floats], method: str, most: int) -> Derived[BalancingHistory]:
    code = f"history = permutations.balancing_history(matrix, {method!r}, most_steps={most})"
    return derive(_record, matrix, method, most, code=code, label=METHODS[method])


def _record(matrix: Floats, method: str, most: int, progress: Report | None) -> BalancingHistory:
    return permutations.balancing_history(matrix, method, most_steps=most, progress=progress)


def _describe_limit(limit: Balanced) -> list[Words]:
    notes = (
        [] if limit.convergence.converged else [Words(f"Balancing in full {limit.convergence}.", "warning")]
    )
    if count := len(limit.vanished):
        cells = "; ".join(f"row {i}, column {j}" for i, j in limit.vanished[:_MOST_CELLS_NAMED] + 1)
        more = f"; and {count - _MOST_CELLS_NAMED:,} more" if count > _MOST_CELLS_NAMED else ""
        fading = "These entries lie on no perfect matching, so they fade to 0 but never reach it"
        notes.append(Words(f"{fading}: {cells}{more}.", "info"))
    return notes


def ratio(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_BALANCE)
    n = len(matrix.value)
    method, most = _choose_steps(settings, n)
    offered = map(spell_permutation, derive(_positive_pair, matrix, label="Peeling").value)
    typed = {
        name: settings.text(name, f"{name.capitalize()} permutation", default, help=explain("Permutation"))
        for name, default in zip(("first", "second"), offered, strict=True)
    }
    first, second = (_read_permutation(text, n, f"The {name} permutation") for name, text in typed.items())
    watched = _history(matrix, method, most)
    history, given = watched.value, permutations.product_ratio(matrix.value, first, second)
    movie = ratio_movie((watched.key, *typed.values()), history, method, first, second)
    player = Player(movie, "step", _RATIO_CODE.format(first=first.tolist(), second=second.tolist()))
    caption = f"In the matrix as given, the ratio is {given:.6g}. {METHODS[method]} {history.convergence}."

    def products() -> pd.DataFrame:
        columns = {
            f"log product of {spell_permutation(one)}": history.log_products(one) for one in (first, second)
        }
        return pd.DataFrame(columns).reset_index(names="step")

    return Shown(
        [player, Words(caption, "caption"), *cropping(matrix.value)], watched.code, {"Products": products}
    )


def _positive_pair(matrix: Floats) -> list[Ints]:
    """Two permutations that avoid the zeros: the identity and a swap, or else the heaviest two."""
    rows = np.arange(len(matrix))
    pair = [rows, np.r_[rows[:2][::-1], rows[2:]]]
    if matrix[rows, pair].all():
        return pair
    heaviest = permutations.decompose(permutations.balance(matrix).matrix, most_terms=2).permutations
    return [heaviest[0], heaviest[-1]]


def _read_permutation(text: str, n: int, name: str) -> Ints:
    places = {str(place + 1): place for place in range(n)}
    return check_permutation([places.get(word, -1) for word in text.replace(",", " ").split()], n, name)


def early_stop(settings: Settings) -> Shown:
    matrix = choose_matrix(settings, TO_BALANCE)
    if (n := len(matrix.value)) > _MOST_ITEMS_STOPPED:
        raise InputError(
            "This view decomposes the matrix in full at every eps, so n may be at most "
            f"{_MOST_ITEMS_STOPPED}, not {n:,}. The other views take it as it is."
        )
    stops = derive(_climb, matrix, label="Stopping at each eps").value
    parts: list[Part] = [
        Player(early_stop_movie(matrix.key, stops), "stop", _EPS_CODE.format(ladder=list(stops)))
    ]
    eps, last = list(stops.items())[-1]
    if not last.reached:
        parts.append(
            Words(
                f"The slider ends at eps = {eps:.3g}, which {last.steps:,} half-steps did not reach.",
                "caption",
            )
        )

    def costs() -> pd.DataFrame:
        rows = [
            (eps, stop.steps, stop.prediction.eps, stop.prediction.extra_loss(), stop.prediction.bound)
            for eps, stop in stops.items()
        ]
        return pd.DataFrame(rows, columns=["eps", "half-steps", "error", "extra loss", "bound"])

    return Shown(parts, matrix.code, {"Costs": costs})


def _climb(matrix: Floats, progress: Report | None) -> dict[float, EarlyStop]:
    stops = {}
    for eps in reported(_EPS_LADDER, len(_EPS_LADDER), progress):
        stops[eps] = permutations.stop_early(matrix, eps)
        if not stops[eps].reached:
            break
    return stops


PAGE = Page(
    "Balancing",
    {
        "steps": View(
            "Step by step",
            steps,
            "drag the slider: mending the rows spoils the columns, a little less each time.",
        ),
        "ratio": View(
            "What stays put",
            ratio,
            "go back to the start and step forward. The entries move, but does the ratio?",
        ),
        "eps": View("Stopping early", early_stop, "drag eps, and compare the extra loss with its bound."),
    },
)
