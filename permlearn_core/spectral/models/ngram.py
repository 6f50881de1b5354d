"""Interpolated n-gram models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from permlearn_core.arrays import Floats, Ints
from permlearn_core.sharing import read_only
from permlearn_core.spectral.models.base import Model, Prediction
from permlearn_core.spectral.models.records import BadField, Fields, Record, check_sums, pack
from permlearn_core.spectral.sample import END, START, String, spell

MOST_ORDER = 12
_LEAST_BACKOFF = 1e-20


@dataclass(frozen=True, eq=False)
class Level:
    """The contexts of one length. With w = k + 1, and k standing for both the start and the end:

    `contexts` holds (index of the context less its oldest symbol) w + that symbol, and `grams` holds
    (index of the context) w + the next symbol, both ascending. P = the gram's `share` + the context's
    `backoff` times the P of the level below.
    """

    contexts: Ints
    backoffs: Floats
    grams: Ints
    shares: Floats

    def __post_init__(self) -> None:
        read_only(self.contexts, self.backoffs, self.grams, self.shares)


@dataclass(frozen=True, eq=False, repr=False)
class NgramModel(Model):
    """Predicts from the last `order` - 1 symbols, which are its state. Below `levels[0]` all is uniform.

    >>> from permlearn_core.spectral import learn_ngram
    >>> str(learn_ngram(["abab", "abb", "ab"], order=2).next_symbol("a").idxmax())
    'b'
    """

    kind = "ngram"

    alphabet: String
    levels: tuple[Level, ...]

    def __repr__(self) -> str:
        return f"<NgramModel: order {self.order}, {len(self.alphabet)} symbols>"

    def to_frame(self) -> pd.DataFrame:
        """The probability of each next symbol after each context of the highest order that was seen."""
        width, states = len(self.alphabet) + 1, np.zeros((1, 1), dtype=np.intp)
        for level in self.levels[1:]:
            states = np.column_stack([states[level.contexts // width], level.contexts % width])
        names = np.array([*self.alphabet, START], dtype=object)[states[:, :0:-1]]
        index = pd.Index(list(map(spell, names.tolist())), name="context")
        return pd.DataFrame(self.predict(states.astype(float)).probabilities, index, [*self.alphabet, END])

    @property
    def order(self) -> int:
        return len(self.levels)

    @property
    def start(self) -> Floats:
        """Column j is the symbol j places back; column 0 is the key of the empty context."""
        return np.append(0.0, np.full(self.order - 1, len(self.alphabet)))

    def advance(self, states: Floats, codes: Ints) -> Floats:
        moved = states.copy()
        moved[:, 2:], moved[:, 1:2] = states[:, 1:-1], codes[:, None]
        return moved

    def predict(self, states: Floats) -> Prediction:
        width, rows = len(self.alphabet) + 1, np.arange(len(states))
        found, path = np.zeros(len(states), dtype=np.intp), []
        for level, symbols in zip(self.levels, states.astype(np.intp).T, strict=True):
            found = find(level.contexts, found * width + symbols)
            path.append(found)
        # From the longest context down, `left` is the probability that remains to be handed out.
        left, weights = np.ones(len(rows)), np.zeros((len(rows), self.order))
        for length in reversed(range(self.order)):
            seen = path[length] >= 0
            weights[:, length] = left * seen
            left = left * np.where(seen, self.levels[length].backoffs[path[length]], 1)
        columns = np.maximum(np.column_stack(path), 0) + self._firsts[:-1]
        chosen = sparse.csr_array(
            (weights.ravel(), columns.ravel(), np.arange(len(rows) + 1) * self.order),
            shape=(len(rows), self._firsts[-1]),
        )
        chosen.eliminate_zeros()
        return Prediction((chosen @ self._shares).toarray() + left[:, None] / width)

    @cached_property
    def _firsts(self) -> Ints:
        return np.cumsum([0, *(len(level.contexts) for level in self.levels)])

    @cached_property
    def _shares(self) -> sparse.csr_array:
        """(contexts of all levels, k + 1)."""
        width = len(self.alphabet) + 1
        grams = [level.grams + first * width for level, first in zip(self.levels, self._firsts, strict=False)]
        shares = np.concatenate([level.shares for level in self.levels])
        return sparse.csr_array((shares, np.divmod(np.concatenate(grams), width)), (self._firsts[-1], width))

    def fields(self) -> Fields:
        return {
            "levels": [{name: pack(array) for name, array in vars(level).items()} for level in self.levels]
        }

    @classmethod
    def from_record(cls, record: Record, alphabet: String) -> Self:
        width, levels = len(alphabet) + 1, list[Level]()
        for saved in record.records("levels", MOST_ORDER):
            contexts = saved.indices("contexts", len(levels[-1].contexts) * width if levels else 1)
            backoffs = saved.probabilities("backoffs", len(contexts))
            if backoffs.min() < _LEAST_BACKOFF:
                raise BadField.of("backoffs", "above zero")
            grams = saved.indices("grams", len(contexts) * width)
            shares = saved.probabilities("shares", len(grams))
            check_sums(backoffs + np.bincount(grams // width, shares, len(contexts)), "backoffs and shares")
            levels.append(Level(contexts, backoffs, grams, shares))
        return cls(alphabet, tuple(levels))


def find(keys: Ints, wanted: Ints) -> Ints:
    """The index of each of `wanted` among the ascending `keys`, or -1."""
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, places, -1)
