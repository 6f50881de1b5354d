"""A weighted mean of several models' next-symbol distributions."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array
from permlearn_core.errors import InputError
from permlearn_core.sharing import read_only
from permlearn_core.spectral.models.base import Model, Prediction
from permlearn_core.spectral.models.hidden import HiddenStateModel
from permlearn_core.spectral.models.ngram import NgramModel
from permlearn_core.spectral.models.records import SUM_TOLERANCE, Fields, Record, pack
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.passes.lanes import Lanes
from permlearn_core.spectral.sample import String

MOST_COMPONENTS = 32
COMPONENT_KINDS: Mapping[str, type[Model]] = {
    model.kind: model for model in (HiddenStateModel, NgramModel, SpectralModel)
}


@dataclass(frozen=True, eq=False, repr=False)
class Mixture(Model):
    """P(x | prefix) = the sum of weights[i] P_i(x | prefix). The components share an alphabet.

    A position counts as negative or floored if it is so for any component.

    >>> coins = [HiddenStateModel.from_arrays([1], [[p, 1 - p]], [[[1]]], "a") for p in (0.2, 0.6)]
    >>> Mixture(("a",), tuple(coins), np.array([0.75, 0.25])).next_symbol().round(3).tolist()
    [0.3, 0.7]
    """

    kind = "mixture"

    alphabet: String
    components: tuple[Model, ...]
    weights: Floats

    def __post_init__(self) -> None:
        weights = finite_array(self.weights, "weights", 1).copy()
        if not 1 <= len(weights) == len(self.components) <= MOST_COMPONENTS:
            raise InputError(f"A mixture needs 1 to {MOST_COMPONENTS} components, and one weight for each.")
        if any(own.alphabet != self.alphabet or own.kind not in COMPONENT_KINDS for own in self.components):
            raise InputError("components must all have the mixture's alphabet, and may not be mixtures.")
        if weights.min() < 0 or abs(weights.sum() - 1) > SUM_TOLERANCE:
            raise InputError("weights must be probabilities that sum to 1.")
        read_only(weights)
        object.__setattr__(self, "weights", weights)

    def __repr__(self) -> str:
        terms = (
            f"{weight:.2g} {model!r}" for weight, model in zip(self.weights, self.components, strict=True)
        )
        return f"<Mixture: {' + '.join(terms)}>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each component."""
        return pd.DataFrame({"weight": self.weights, "model": list(map(repr, self.components))})

    @property
    def start(self) -> Floats:
        return np.concatenate([model.start for model in self.components])

    def advance(self, states: Floats, codes: Ints) -> Floats:
        return np.concatenate([model.advance(own, codes) for model, own in self._split(states)], axis=1)

    def predict(self, states: Floats) -> Prediction:
        probabilities = np.zeros((len(states), len(self.alphabet) + 1))
        negative, floored = np.zeros((2, len(states)), dtype=np.bool_)
        for weight, (model, own) in zip(self.weights, self._split(states), strict=True):
            prediction = model.predict(own)
            probabilities += weight * prediction.probabilities
            negative |= prediction.negative
            floored |= prediction.floored
        return Prediction(probabilities, negative, floored)

    def states_before(self, lanes: Lanes, codes: Ints) -> Floats:
        return np.concatenate([model.states_before(lanes, codes) for model in self.components], axis=1)

    def _split(self, states: Floats) -> Iterator[tuple[Model, Floats]]:
        return ((model, states[:, own]) for model, own in zip(self.components, self._columns, strict=True))

    @cached_property
    def _columns(self) -> list[slice]:
        bounds = np.cumsum([0, *(len(model.start) for model in self.components)]).tolist()
        return [slice(first, last) for first, last in pairwise(bounds)]

    def fields(self) -> Fields:
        components = [{"kind": model.kind} | model.fields() for model in self.components]
        return {"weights": pack(self.weights), "components": components}

    @classmethod
    def from_record(cls, record: Record, alphabet: String) -> Self:
        parts = record.records("components", MOST_COMPONENTS)
        components = (part.choice("kind", COMPONENT_KINDS).from_record(part, alphabet) for part in parts)
        return cls(alphabet, tuple(components), record.floats("weights", len(parts)))
