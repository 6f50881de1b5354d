"""What the SVD and convex methods share: the block that they learn from, and the choice of the floor."""

import math

from permlearn_core.spectral.automata.automaton import Automaton
from permlearn_core.spectral.fitting.selection import Curve, Study
from permlearn_core.spectral.hankel.bases import MOST_BASIS_STRINGS, frequent_basis
from permlearn_core.spectral.hankel.blocks import Hankel
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.passes.pieces import Pieces

_FLOORS = (1e-5, 1e-4, 3e-4, 1e-3, 3e-3, 0.01, 0.03, 0.1, 0.3, 1.0)
# Strings rarer than this share of the sample would otherwise be scaled up until their noise led the SVD.
_SMOOTHING = 1e-3
_MOST_OPERATOR_CELLS = 1_000_000


def marked_hankel(pieces: Pieces, size: int) -> Hankel:
    """Scaled substring counts, with start and end markers, on the `size` most frequent substrings."""
    # A small alphabet needs longer strings to fill the basis.
    longest = max(math.ceil(math.log(size + 1, max(len(pieces.sample.alphabet), 2))), 4)
    basis = frequent_basis(pieces.marked, size, longest)
    return Hankel.from_sample(pieces.marked, basis, "substring").scaled(max(pieces.events * _SMOOTHING, 5))


def basis_sizes(usual: tuple[int, ...], budget: float) -> list[int]:
    """Factorising takes work in proportion to the cube of the size."""
    return sorted({min(math.ceil(size * budget ** (1 / 3)), MOST_BASIS_STRINGS) for size in usual})


def most_states(study: Study) -> int:
    """The most states whose operators stay small enough to score with quickly and to save."""
    return math.isqrt(_MOST_OPERATOR_CELLS // (len(study.sample.alphabet) + 2))


def floor_curve(study: Study, automaton: Automaton) -> Curve:
    scores = dict[float, float]()
    for floor in _FLOORS:
        scores[floor] = study.perplexity(SpectralModel.from_marked(automaton, floor))
        study.report(len(scores) / len(_FLOORS))
    return Curve.of("floor", scores.items())
