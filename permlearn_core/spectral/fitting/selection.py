"""What a learner is given to choose its settings with, and what it hands back."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias, TypeVar

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_core.errors import InputError
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.passes.pieces import Pieces
from permlearn_core.spectral.sample import Sample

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


@dataclass(frozen=True, eq=False)
class Fit:
    """`model` has seen all the data. `trial_model` has the same `settings` but not the held-out part.

    `perplexity` is the trial model's on that part. `spectrum` holds the Hankel block's singular values and
    `convergence` the solver's record, for methods that have them. `parts` are the fits that `auto` drew on.
    """

    method: str
    model: Model
    settings: Settings
    perplexity: float
    trial_model: Model = field(repr=False)
    curves: tuple[Curve, ...] = field(repr=False)
    spectrum: Floats | None = field(default=None, repr=False)
    convergence: Convergence | None = None
    parts: tuple["Fit", ...] = field(default=(), repr=False)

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
    """A sample split in two, with a seed, a budget of work, and `report`, which takes the share done."""

    sample: Sample
    training: Pieces
    held_out: Pieces
    seed: int
    budget: float
    report: Callable[[float], None]

    @classmethod
    def of(cls, sample: Sample, seed: int, budget: float, report: Callable[[float], None]) -> "Study":
        symbols = len(sample.codes)
        if not symbols:
            raise InputError("The sample holds no symbols, only empty sequences or none. Add some sequences.")
        longest = _LONGEST_PIECE
        if len(sample) < _ENOUGH_PIECES:  # A few sequences cannot be split fairly, but their pieces can.
            shortest = _SHORTEST_PIECE if len(sample) > 1 else min(_SHORTEST_PIECE, max(symbols // 2, 1))
            longest = min(longest, max(symbols // _ENOUGH_PIECES, shortest))
        pieces = Pieces.whole(sample).cut(longest)
        if len(pieces) < 2:
            raise InputError("One symbol is too little to choose settings on. Add more sequences.")
        most = min(_MOST_HELD_OUT, _MOST_PREDICTED / len(sample.alphabet))
        share = min(0.2 if pieces.events < _LARGE else 0.1, most / pieces.events)
        order = np.random.default_rng(seed).permutation(len(pieces))
        held_out, training = np.split(order, [max(round(share * len(pieces)), 1)])
        return cls(sample, pieces.take(training), pieces.take(held_out), seed, budget, report)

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
