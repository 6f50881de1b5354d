"""Scaling rows and columns, a step at a time."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Ints
from permlearn_core.permutations.balancing.balanced import Balanced
from permlearn_core.permutations.balancing.history import BalancingHistory
from permlearn_core.permutations.birkhoff.approximate import MOST_EPS, EarlyStop
from permlearn_core.permutations.matrices import check_permutation
from permlearn_core.progress import Report, reported
from permlearn_plots.drawing.spelling import counted, spell_cell, spell_permutation
from permlearn_plots.glossary import explain
from permlearn_plots.inputs.matrices import (
    Matrix,
    Sums,
    arguments,
    axes_of,
    balancing_of,
    choose_square,
    choose_weights,
    cropping,
    matrix_table,
)
from permlearn_plots.pages.balancing.early_stop import early_stop_movie
from permlearn_plots.pages.balancing.steps import METHODS, ratio_movie, steps_movie
from permlearn_plots.text import for_markdown, shortened
from permlearn_plots.views import Derived, Page, Part, Player, Settings, Shown, View, Words, derive

_EPS_LADDER = (MOST_EPS, 0.2, 0.1, 0.03, 0.01, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 1e-6)
_MOST_CELLS_STEPPED = 10**8
_MOST_ITEMS_STOPPED = 100
_MOST_CELLS_NAMED = 4

_STEP_CODE = 'print(f"The worst sum is off by {history.errors[frame]:.3g}")  # history.step(frame).matrix'
_LIMIT_CODE = """
limit = permutations.balance(matrix{sums}).matrix
print(f"The top left entry tends to {{limit[0, 0]:.6g}}")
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
    matrix, sums = choose_weights(settings)
    method, most = _choose_steps(settings, matrix.value.size)
    watched = _history(matrix, method, most, sums)
    histories = {name: _history(matrix, name, most, sums).value for name in METHODS}

    def errors() -> pd.DataFrame:
        columns = {f"{name} error": pd.Series(history.errors) for name, history in histories.items()}
        return pd.DataFrame(columns).reset_index(names="step")

    (other,) = METHODS.keys() - {method}
    code = f"{watched.code}\nother = {_history_call(other, most, sums)}"
    tables = dict[str, Callable[[], pd.DataFrame]](Errors=errors)
    try:
        limit = balancing_of(matrix, sums).value
    except InputError as error:  # The steps of a matrix with no solution are worth watching all the same.
        movie, notes = (
            steps_movie(watched.key, histories, method, None),
            [Words(for_markdown(error.on_screen), "warning")],
        )
    else:
        movie, notes = steps_movie(watched.key, histories, method, limit), _describe_limit(limit)
        code += _LIMIT_CODE.format(sums=arguments(sums))
        tables["Balanced matrix"] = lambda: matrix_table(limit.matrix, limit.axes)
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
    goal = "all sum to 1" if watched.value.targets.all_ones else "all have the sums asked for"
    caption = f"Balancing scales a matrix's rows, then its columns, again and again, until {goal}."
    return Shown(parts, code, tables, readouts, caption, "history, beside=other")


def _choose_steps(settings: Settings, cells: int) -> tuple[str, int]:
    meaning = explain("Half-step", "Newton steps are what the engine turns to when those stall.")
    method = settings.choice("method", "Steps to watch", METHODS, help=meaning)
    affordable = min(200, _MOST_CELLS_STEPPED // cells)
    meaning = explain("Balancing", "It stops after this many steps, or sooner if it is close enough.")
    return method, settings.integer("most", "Most steps", affordable, 1, 2_000, 100, help=meaning)


def _history(matrix: Derived[Matrix], method: str, most: int, sums: Sums) -> Derived[BalancingHistory]:
    code = f"history = {_history_call(method, most, sums)}"
    return derive(_record, matrix, method, most, sums, code=code, label=METHODS[method])


def _history_call(method: str, most: int, sums: Sums) -> str:
    return f"permutations.balancing_history(matrix, {method!r}, most_steps={most}{arguments(sums)})"


def _record(matrix: Matrix, method: str, most: int, sums: Sums, progress: Report | None) -> BalancingHistory:
    rows, columns = sums.get("rows"), sums.get("columns")
    return permutations.balancing_history(
        matrix, method, most_steps=most, progress=progress, rows=rows, columns=columns
    )


def _describe_limit(limit: Balanced) -> list[Words]:
    notes = (
        [] if limit.convergence.converged else [Words(f"Balancing in full {limit.convergence}.", "warning")]
    )
    if count := len(limit.vanished):
        cells = "; ".join(
            for_markdown(spell_cell(limit.axes, *cell)) for cell in limit.vanished[:_MOST_CELLS_NAMED]
        )
        more = f"; and {count - _MOST_CELLS_NAMED:,} more" if count > _MOST_CELLS_NAMED else ""
        fading = "No matrix with these sums can use these entries, so they fade to 0 but never reach it"
        notes.append(Words(f"{fading}: {cells}{more}.", "info"))
    return notes


def ratio(settings: Settings) -> Shown:
    matrix = choose_square(settings)
    n = len(matrix.value)
    method, most = _choose_steps(settings, n * n)
    offered = dict(
        zip(("first", "second"), derive(_positive_pair, matrix, label="Peeling").value, strict=True)
    )
    meaning = explain("Permutation")
    typed = {
        name: settings.text(
            name, f"{name.capitalize()} permutation", spell_permutation(default), help=meaning
        )
        for name, default in offered.items()
    }
    first, second = (_read_permutation(settings, name, text, offered[name]) for name, text in typed.items())
    watched = _history(matrix, method, most, {})
    history, given = watched.value, permutations.product_ratio(matrix.value, first, second)
    movie = ratio_movie(watched.key, history, method, first, second)
    player = Player(movie, "step", _RATIO_CODE.format(first=first.tolist(), second=second.tolist()))
    caption = f"In the matrix as given, the ratio is {given:.6g}. {METHODS[method]} {history.convergence}."

    def products() -> pd.DataFrame:
        columns = {
            f"log product of {spell_permutation(one)}": history.log_products(one) for one in (first, second)
        }
        return pd.DataFrame(columns).reset_index(names="step")

    parts: list[Part] = [player, Words(caption, "caption"), *cropping(matrix.value)]
    plot = f"history, 'ratio', first={first.tolist()}, second={second.tolist()}"
    return Shown(parts, watched.code, {"Products": products}, plot=plot)


def _positive_pair(matrix: Matrix) -> list[Ints]:
    """Two permutations that avoid the zeros: the identity and a swap, or else the heaviest two."""
    rows = np.arange(len(matrix))
    pair = [rows, np.r_[rows[:2][::-1], rows[2:]]]
    if np.asarray(matrix)[rows, pair].all():
        return pair
    heaviest = permutations.decompose(permutations.balance(matrix).matrix, most_terms=2).permutations
    return [heaviest[0], heaviest[-1]]


def _read_permutation(settings: Settings, name: str, text: str, offered: Ints) -> Ints:
    """One that was typed for a matrix of another size waits in its box, and `offered` stands in."""
    words = text.replace(",", " ").split()
    places = {str(place + 1): place for place in range(len(words))}
    if words and places.keys() == set(words) and len(words) != len(offered):
        standing_in = shortened(spell_permutation(offered), 40)
        settings.note(f"The {name} is for {counted(len(words), 'item')}, so {standing_in} stands in.", "info")
        return offered
    return check_permutation(
        [places.get(word, -1) for word in words] or [-1], len(offered), f"The {name} permutation"
    )


def early_stop(settings: Settings) -> Shown:
    return show_stops(choose_square(settings))


def show_stops(matrix: Derived[Matrix]) -> Shown:
    if (n := len(matrix.value)) > _MOST_ITEMS_STOPPED:
        raise InputError(
            "This view decomposes the matrix in full at every ε, so n may be at most "
            f"{_MOST_ITEMS_STOPPED}, not {n:,}. The other views take it as it is."
        )
    stops = derive(_climb, matrix, label="Stopping at each ε").value
    parts: list[Part] = [
        Player(
            early_stop_movie(matrix.key, stops, axes_of(matrix.value)),
            "stop",
            _EPS_CODE.format(ladder=list(stops)),
        )
    ]
    eps, last = list(stops.items())[-1]
    if not last.reached:
        parts.append(
            Words(
                f"The slider ends at ε = {eps:.3g}, which {last.steps:,} half-steps did not reach.",
                "caption",
            )
        )

    def costs() -> pd.DataFrame:
        rows = [
            (eps, stop.steps, stop.prediction.eps, stop.prediction.extra_loss(), stop.prediction.bound)
            for eps, stop in stops.items()
        ]
        return pd.DataFrame(rows, columns=["eps", "half-steps", "error", "extra loss", "bound"])

    return Shown(parts, matrix.code, {"Costs": costs}, plot="matrix, 'eps'")


def _climb(matrix: Matrix, progress: Report | None) -> dict[float, EarlyStop]:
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
        "eps": View(
            "Stopping early",
            early_stop,
            "drag ε, the error allowed, and compare the extra loss with its bound.",
        ),
    },
)
