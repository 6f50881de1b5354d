"""What the SVD and convex methods share: the block that they learn from, and the order of their choices."""

import math
from collections.abc import Callable
from typing import NamedTuple

from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.selection import Curve, Fit, Settings, Study
from permlearn_core.spectral.hankel.bases import MOST_BASIS_STRINGS, Basis, frequent_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import String

_FLOORS = (1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0)
# Strings rarer than this share of the sample would otherwise be scaled up until their noise led the SVD.
_SMOOTHING = 1e-3
_MOST_OPERATOR_CELLS = 1_000_000


class Relearned(NamedTuple):
    automaton: Automaton
    settings: Settings
    convergence: Convergence | None = None


def fit_marked(
    study: Study,
    method: str,
    setting: str,
    usual_sizes: tuple[int, ...],
    scan: Callable[[Study, Hankel], tuple[dict[float, float], Automaton] | None],
    relearn: Callable[[Study, Hankel, float], Relearned],
) -> Fit:
    """`scan` the setting on each of several bases, choose the floor, and `relearn` from all the data."""
    # Factorising takes work in proportion to the cube of the size.
    sizes = sorted(
        {min(math.ceil(size * study.budget ** (1 / 3)), MOST_BASIS_STRINGS) for size in usual_sizes}
    )
    trials = []
    for below, size in zip([0, *sizes], sizes, strict=False):
        hankel = marked_hankel(study.training, size)
        strings = hankel.basis.most_rank
        if scanned := scan(study.stage(0.8 * below / sizes[-1], 0.8 * size / sizes[-1]), hankel):
            trials.append((Curve.of(setting, scanned[0].items(), f"basis of {strings}"), scanned[1], strings))
        if strings < size:
            break
    if not trials:
        raise InputError(
            f"{setting} may be at most {strings}, the size of the largest basis for this sample."
        )
    curve, automaton, strings = min(trials, key=lambda trial: trial[0].lowest)
    floors = _floor_curve(study.stage(0.8, 0.9), automaton)
    final = marked_hankel(study.whole, strings)
    learned = relearn(study.stage(0.9, 1), final, curve.best)
    return Fit(
        method,
        SpectralModel.from_marked(learned.automaton, floors.best),
        {"basis_size": strings, **learned.settings, "floor": floors.best},
        floors.lowest,
        SpectralModel.from_marked(automaton, floors.best),
        (*(trial[0] for trial in trials), floors),
        final.singular_values,
        learned.convergence,
    )


def marked_hankel(pieces: Pieces, basis: Basis | int) -> Hankel:
    """Scaled substring counts, with start and end markers, on a basis or on so many frequent substrings."""
    if not isinstance(basis, Basis):
        # A small alphabet needs longer strings to fill the basis.
        longest = max(math.ceil(math.log(basis + 1, max(len(pieces.sample.alphabet), 2))), 4)
        basis = frequent_basis(pieces.marked, basis, longest)
    return Hankel.from_sample(pieces.marked, basis, "substring").scaled(max(pieces.events * _SMOOTHING, 5))


def most_states(alphabet: String) -> int:
    """The most states whose operators stay small enough to score with quickly and to save."""
    return math.isqrt(_MOST_OPERATOR_CELLS // (len(alphabet) + 2))


def _floor_curve(study: Study, automaton: Automaton) -> Curve:
    scores = dict[float, float]()
    for floor in _FLOORS:
        scores[floor] = study.perplexity(SpectralModel.from_marked(automaton, floor))
        study.report(len(scores) / len(_FLOORS))
    return Curve.of("floor", scores.items())
