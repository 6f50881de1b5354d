"""How a learned automaton is scored: against the target that made the data, or on held-out data."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.pulse import pulse
from permlearn_core.spectral.automata.automaton import Automaton, count_strings
from permlearn_core.spectral.automata.distance import L1Error
from permlearn_core.spectral.models.base import Model
from permlearn_core.spectral.models.spectral import SpectralModel
from permlearn_core.spectral.sample import START, Sample, String

_SHOWN = 150


@dataclass(frozen=True, eq=False)
class Score:
    """Lower is better. `validation` uses neither the target nor the test data, so it may choose a setting.

    `learned` holds the raw values of the judge's `strings`.
    """

    error: float
    validation: float
    learned: Floats = field(repr=False)
    next_symbol_error: float | None = None


class Judge(Protocol):
    """`strings` are the likeliest ones, and `truth` their true or observed probabilities."""

    measure: str
    strings: tuple[String, ...]
    truth: Floats

    def score(self, automaton: Automaton) -> Score: ...

    def error_of(self, model: Model) -> float: ...


class TruthJudge:
    """L1 error against a known target.

    The validation score is the Poisson log loss of a second sample, sum |f| - sum p ln |f|, which needs no
    normalised model.
    """

    measure = "L1 error"

    def __init__(self, target: Automaton, validation: Sample) -> None:
        self.l1 = L1Error(target)
        self._places = np.argsort(-self.l1.truth, kind="stable")[:_SHOWN]
        self.truth = self.l1.truth[self._places]
        self.strings = tuple(self._strings(self._places))
        self._seen, counts = np.unique(_places_of(validation, self.l1.length), return_counts=True)
        self._frequencies = counts / len(validation)

    def score(self, automaton: Automaton) -> Score:
        pulse()
        values = self.l1.values(automaton)
        error = self.l1.of_values(values)
        if not np.isfinite(error):
            return Score(error, error, values[self._places])
        loss = np.abs(values).sum() - self._frequencies @ np.log(np.abs(values[self._seen]) + 1e-12)
        return Score(error, float(loss), values[self._places])

    def error_of(self, model: Model) -> float:
        return self.l1.of_values(np.exp(model.log_probability(self._strings(np.arange(len(self.l1.truth))))))

    def _strings(self, places: Ints) -> Sample:
        """The strings at these places in the order of `strings_up_to`."""
        k, longest = len(self.l1.alphabet), self.l1.length
        firsts = np.array([count_strings(k, length - 1) for length in range(longest + 1)])
        lengths = np.searchsorted(firsts, places, side="right") - 1
        powers = np.arange(longest)[::-1]
        digits = (places - firsts[lengths])[:, None] // k**powers % k
        return Sample.from_codes(digits[powers < lengths[:, None]], lengths, self.l1.alphabet)


class HeldOutJudge:
    """Perplexity a symbol on `test`, for automata learned from `sample.with_markers()`.

    Its strings are the commonest beginnings of the test sequences.
    """

    measure = "Held-out perplexity"

    def __init__(self, validation: Sample, test: Sample) -> None:
        self.validation, self.test = validation, test
        beginnings = Counter(
            sequence[:size] for sequence in test for size in range(1, min(len(sequence), 3) + 1)
        )
        common = beginnings.most_common(_SHOWN)
        self.strings = tuple(string for string, _ in common)
        self.truth = np.array([count / len(test) for _, count in common])

    def score(self, automaton: Automaton) -> Score:
        model = SpectralModel.from_marked(automaton)
        tested, learned = (
            model.evaluate(self.test),
            automaton.values((START, *each) for each in self.strings),
        )
        return Score(tested.perplexity, model.evaluate(self.validation).perplexity, learned, tested.error)

    def error_of(self, model: Model) -> float:
        return model.evaluate(self.test).perplexity


def _places_of(sample: Sample, longest: int) -> Ints:
    """Where each string of at most `longest` symbols stands in the order of `strings_up_to`."""
    short = sample.take(np.flatnonzero(sample.lengths <= longest))
    owners = np.repeat(np.arange(len(short)), short.lengths)
    following = short.offsets[1:][owners] - np.arange(len(owners)) - 1
    return np.bincount(owners, (short.codes + 1) * len(sample.alphabet) ** following, len(short)).astype(
        np.intp
    )
