"""What a model expects after a context: the next symbol, the steps beyond, and where they may lead."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from permlearn_core.arrays import Floats
from permlearn_core.checks import whole_number
from permlearn_core.errors import InputError
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.belief import HORIZON, Belief
from permlearn_core.spectral.sample import END, RARE, String, encode

_CONTINUATIONS = 8


@dataclass(frozen=True, eq=False, repr=False)
class Outlook:
    """`shares` (steps, k + 1) is the chance of each symbol at each step ahead, and last of having ended.

    `skipped` lists the symbols of the context that the model does not know. `continuations` are drawn at
    random; one that ends within the steps closes with `END`.
    """

    context: String
    from_start: bool
    skipped: String
    shares: Floats
    continuations: tuple[String, ...]
    belief: Belief

    def __repr__(self) -> str:
        likeliest = ", ".join(f"{symbol} {chance:.0%}" for symbol, chance in self.next.nlargest(3).items())
        return f"<Outlook: next {likeliest}; {len(self.shares)} steps>"

    @property
    def next(self) -> "pd.Series[float]":
        return self.to_frame().iloc[0].rename("probability").rename_axis("symbol")

    @property
    def least_likely_step(self) -> float:
        """The lowest probability of a symbol of the context, given those before it."""
        model = self.belief.model
        codes = model.encode([self.context])[0]
        steps = (
            model.belief(self.context[:place], 1 if self.from_start else None).chances()[code]
            for place, code in enumerate(codes)
            if code >= 0
        )
        return float(min(steps, default=1))

    def reach(self, symbol: object, within: int | None = None) -> float:
        """The chance of meeting `symbol` before the end, or `within` so many steps."""
        [[code]] = encode([[symbol]], self.belief.model.alphabet)
        steps = None if within is None else whole_number(within, "within", 1, HORIZON)
        return min(float(self.belief.visits(steps, avoid=code).chances()[code]), 1)

    def to_frame(self) -> pd.DataFrame:
        steps = pd.RangeIndex(1, len(self.shares) + 1, name="step")
        return pd.DataFrame(self.shares, steps, [*self.belief.model.alphabet, END])


def look_ahead(
    model: Model,
    context: Iterable[object] = (),
    steps: int = 12,
    *,
    from_start: bool = False,
    length: int | None = None,
    seed: int = 0,
    progress: Report | None = None,
) -> Outlook:
    """Follow `model` on from `context`, met anywhere in a sequence or, with `from_start`, as its beginning.

    For sequences that were cut off, give their `length`: "anywhere" is then within that, not in the long run.

    >>> from permlearn_core.spectral import HiddenStateModel
    >>> dice = HiddenStateModel.from_arrays([1], [[0.5, 0.25, 0.25]], [[[1]]], "ab")
    >>> round(look_ahead(dice, "a").reach("b"), 6)
    0.5
    """
    if not isinstance(model, Model):
        raise InputError("model must be a model, such as learn_chain(sample) or fit(sample).model.")
    steps, rng = whole_number(steps, "steps", 1, HORIZON), np.random.default_rng(whole_number(seed, "seed"))
    symbols = tuple(map(str, context))
    places = None if length is None else max(whole_number(length, "length", 1, HORIZON) - len(symbols), 1)
    shares = np.empty((steps, len(model.alphabet) + 1))
    with Meter(progress, steps) as meter:
        first = belief = model.belief(symbols, 1 if from_start else places)
        for step in range(steps):
            shares[step], belief = belief.chances(), belief.onward(rng)
            meter.advance()
    shares[:, -1] = shares[:, -1].cumsum()
    unknown = () if RARE in model.alphabet else (own for own in symbols if own not in model.alphabet)
    drawn = tuple(_continuation(first, steps, rng) for _ in range(_CONTINUATIONS))
    shares /= shares.sum(axis=1, keepdims=True)
    return Outlook(symbols, from_start, tuple(dict.fromkeys(unknown)), shares, drawn, first)


def _continuation(belief: Belief, steps: int, rng: np.random.Generator) -> String:
    model, drawn = belief.model, list[str]()
    state = belief.states[rng.choice(len(belief.weights), 1, p=belief.weights / belief.weights.sum())]
    for _ in range(steps):
        code = model.predict(state).probabilities[0, :-1].cumsum().searchsorted(rng.random(1), "right")
        if code[0] == len(model.alphabet):
            return (*drawn, END)
        drawn.append(model.alphabet[code[0]])
        state = model.advance(state, code)
    return tuple(drawn)
