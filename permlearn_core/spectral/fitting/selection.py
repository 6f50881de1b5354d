"""What a learner is given to choose its settings with, and what it hands back."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import String
from permlearn_core.spectral.weights import split_at_random

Settings: TypeAlias = Mapping[str, int | float | str]
Value = TypeVar("Value")

_ROUNDING = 1e-9
_ENOUGH_PIECES = 20
_SHORTEST_PIECE, _LONGEST_PIECE = 20, 500
_LARGE = 50_000
_MOST_HELD_OUT = 100_000
_MOST_PREDICTED = 20_000_000


@dataclass(frozen=True)
class Curve:
    """Held-out perplexity at each value tried for one setting, ascending. `label` says what was fixed."""

    setting: str
    values: tuple[float, ...]
    perplexities: tuple[float, ...]
    label: str = ""

    @classmethod
    def of(cls, setting: str, scores: Iterable[tuple[float, float]], label: str = "") -> "Curve":
        values, perplexities = zip(*sorted(scores), strict=True)
        return cls(setting, values, perplexities, label)

    @property
    def lowest(self) -> float:
        return min(self.perplexities)

    @property
    def best(self) -> float:
        """The value with the lowest perplexity."""
        return self.values[self.perplexities.index(self.lowest)]


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """`model` has seen all the data. `trial_model` has the same `settings` but not the held-out part.

    `perplexity` is the trial model's on that part. `spectrum` holds the Hankel block's singular values and
    `convergence` the solver's record, for methods that have them. `parts` are the fits that `auto` drew on.
    """

    method: str
    model: Model
    settings: Settings
    perplexity: float
    trial_model: Model
    curves: tuple[Curve, ...]
    spectrum: Floats | None = None
    convergence: Convergence | None = None
    parts: tuple["Fit", ...] = ()

    def __repr__(self) -> str:
        solver = "" if not self.convergence or self.convergence.converged else f"; {self.convergence}"
        chosen = spell_settings(self.settings)
        return f"<Fit: {self.method}, {chosen}; held-out perplexity {self.perplexity:.4g}{solver}>"

    def to_frame(self) -> pd.DataFrame:
        """The settings and the held-out perplexity: a row for the fit, and one for each of its `parts`."""
        return pd.DataFrame(
            {"method": fit.method, **fit.settings, "perplexity": fit.perplexity}
            for fit in (self, *self.parts)
        )

    def curves_frame(self) -> pd.DataFrame:
        """One row for each point of each curve."""
        rows = [
            (curve.setting, curve.label, value, perplexity)
            for curve in self.curves
            for value, perplexity in zip(curve.values, curve.perplexities, strict=True)
        ]
        return pd.DataFrame(rows, columns=["setting", "label", "value", "perplexity"])


@dataclass(frozen=True, eq=False)
class Study:
    """The `whole` sample and its two parts, with a seed, a budget of work, and `report`, which takes the
    share done. `fixed` is the method's main setting, if that is not to be chosen.
    """

    whole: Pieces
    training: Pieces
    held_out: Pieces
    seed: int
    budget: float
    report: Callable[[float], None]
    fixed: float | None = None

    @classmethod
    def of(cls, whole: Pieces, seed: int, budget: float, report: Callable[[float], None]) -> "Study":
        rng = np.random.default_rng(seed)
        whole = whole.splittable(rng)
        if not (symbols := len(whole.sample.codes)):
            raise InputError("The sample holds no symbols, only empty sequences or none. Add some sequences.")
        longest = _LONGEST_PIECE
        if len(whole) < _ENOUGH_PIECES:  # A few sequences cannot be split fairly, but their pieces can.
            shortest = _SHORTEST_PIECE if len(whole) > 1 else min(_SHORTEST_PIECE, max(symbols // 2, 1))
            longest = min(longest, max(symbols // _ENOUGH_PIECES, shortest))
        pieces = whole.cut(longest)
        pieces = pieces.take(np.flatnonzero(pieces.sample.lengths + pieces.ended))
        if len(pieces) < 2:
            raise InputError("One symbol is too little to choose settings on. Add more sequences.")
        most = min(_MOST_HELD_OUT, _MOST_PREDICTED / len(whole.sample.alphabet))
        share = min(0.2 if pieces.events < _LARGE else 0.1, most / pieces.events)
        training, held_out = (
            pieces.take(part).repeated(rng) for part in split_at_random(len(pieces), share, seed)
        )
        return cls(whole.repeated(rng), training, held_out, seed, budget, report)

    @property
    def alphabet(self) -> String:
        return self.whole.sample.alphabet

    @property
    def events(self) -> int:
        """The number of symbols and ends in the whole sample."""
        return self.training.events + self.held_out.events

    def stage(self, first: float, last: float) -> "Study":
        """The same study, for a step that takes the progress from `first` to `last`."""
        return replace(self, report=lambda done: self.report(first + min(done, 1) * (last - first)))

    def perplexity(self, model: Model) -> float:
        tree = self.held_out.tree
        return math.exp(-tree.log_likelihood(*model.along(tree)) / tree.events)


def spell_settings(settings: Settings) -> str:
    """In words.

    >>> spell_settings({"basis_size": 300, "tau": 1 / 3})
    'basis size 300, tau 0.333'
    """
    return ", ".join(
        f"{name.replace('_', ' ')} {value:{'.3g' if isinstance(value, float) else ''}}"
        for name, value in settings.items()
    )


def scan(values: Iterable[Value], score: Callable[[Value], float], patience: int) -> dict[Value, float]:
    """Each value's score, in turn, until `patience` of them in a row are worse than the best.

    >>> scan(range(9), lambda value: abs(value - 2), patience=2)
    {0: 2, 1: 1, 2: 0, 3: 1, 4: 2}
    """
    scores, best, waited = {}, math.inf, 0
    for value in values:
        scores[value] = score(value)
        best = min(best, scores[value])
        waited = waited + 1 if scores[value] > best * (1 + _ROUNDING) else 0
        if waited == patience:
            break
    return scores
