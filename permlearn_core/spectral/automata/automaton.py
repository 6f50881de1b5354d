"""Weighted automata: f(x1..xt) = initial' A[x1] ... A[xt] final."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from string import ascii_lowercase

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from permlearn_core.arrays import Bools, Floats, Ints
from permlearn_core.checks import finite_array, first_cell, generator, one_of, whole_number
from permlearn_core.errors import InputError, Positions
from permlearn_core.pulse import pulse
from permlearn_core.sharing import read_only
from permlearn_core.spectral.sample import MOST_SYMBOLS, Sample, String, check_size, encode

STATISTICS = {
    "string": "The probability of being the whole string.",
    "prefix": "The probability of starting the string.",
    "substring": "The expected number of occurrences in the string.",
}
MOST_ENUMERATED = 5_000_000

_SUM_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False, repr=False)
class Automaton:
    """`initial` (n,), `operators` (k, n, n) and `final` (n,); `statistic` says what its values are.

    >>> coin = Automaton.from_arrays([1], [[[0.25]], [[0.25]]], [0.5])
    >>> coin.value("ab"), coin.to("prefix").value("ab")
    (0.03125, 0.0625)
    """

    initial: Floats
    operators: Floats
    final: Floats
    alphabet: String
    statistic: str = "string"

    def __post_init__(self) -> None:
        read_only(self.initial, self.operators, self.final)

    @classmethod
    def from_arrays(
        cls,
        initial: ArrayLike,
        operators: ArrayLike,
        final: ArrayLike,
        alphabet: Iterable[object] | None = None,
        statistic: str = "string",
    ) -> "Automaton":
        """Checks and copies its arguments. The alphabet defaults to a, b, c..."""
        start, stop = finite_array(initial, "initial", 1).copy(), finite_array(final, "final", 1).copy()
        moves = finite_array(operators, "operators", 3).copy()
        n = len(start)
        if not n or len(stop) != n or moves.shape[1:] != (n, n) or not len(moves):
            raise InputError(
                f"With {n} states in initial, final must have {n} entries and operators the shape "
                f"(symbols, {n}, {n}), not {len(stop)} and {moves.shape}."
            )
        symbols = letters(len(moves)) if alphabet is None else tuple(map(str, alphabet))
        if len(symbols) != len(moves) or len(set(symbols)) != len(moves):
            raise InputError(f"alphabet must hold {len(moves)} different symbols, one for each operator.")
        return cls(start, moves, stop, symbols, one_of(statistic, "statistic", STATISTICS))

    def __repr__(self) -> str:
        return f"<Automaton: {self.states} states, {len(self.alphabet)} symbols, {self.statistic} statistics>"

    def to_frame(self) -> pd.DataFrame:
        """A row for each state: its initial weight, its row of each operator, and its final weight."""
        blocks = (self.initial[:, None], *self.operators, self.final[:, None])
        frames = [pd.DataFrame(block).rename_axis("state") for block in blocks]
        return pd.concat(frames, axis=1, keys=["initial", *self.alphabet, "final"])

    @property
    def states(self) -> int:
        return len(self.initial)

    @property
    def endless(self) -> bool:
        """Whether its values are those of a process that never stops: a prefix's probability."""
        return self.statistic == "prefix" and bool(np.allclose(self.final, 1))

    @property
    def nuclear_norm(self) -> float:
        """The sum of the singular values of its operators, side by side."""
        return float(np.linalg.norm(np.hstack(list(self.operators)), "nuc"))

    def forward(self, string: Iterable[object]) -> Floats:
        """(t + 1, n): the row vector before any symbol, and after each."""
        vectors = [self.initial]
        for code in encode([string], self.alphabet)[0]:
            vectors.append(vectors[-1] @ self.operators[code])
        return np.array(vectors)

    def value(self, string: Iterable[object]) -> float:
        return float(self.forward(string)[-1] @ self.final)

    def values(self, strings: Iterable[Iterable[object]]) -> Floats:
        """(m,): the raw values. A learned automaton's can be negative."""
        return self.forward_vectors(strings) @ self.final

    def forward_vectors(self, strings: Iterable[Iterable[object]]) -> Floats:
        """(m, n): initial' A[x1] ... A[xt] for each string."""
        return _products(self.initial, self.operators, encode(strings, self.alphabet))

    def backward_vectors(self, strings: Iterable[Iterable[object]]) -> Floats:
        """(m, n): A[x1] ... A[xt] final for each string."""
        reversed_codes = [codes[::-1] for codes in encode(strings, self.alphabet)]
        return _products(self.final, self.operators.transpose(0, 2, 1), reversed_codes)

    def values_up_to(self, length: int) -> Floats:
        """The value of every string up to `length`, shorter ones first and then in alphabet order."""
        if count_strings(len(self.alphabet), whole_number(length, "length", 0, 1000)) > MOST_ENUMERATED:
            raise InputError(f"There are over {MOST_ENUMERATED:,} strings up to length {length}. Lower it.")
        # Each string is a first half times a second half, so only the halves need vectors.
        heads, tails, values = self.initial[None], self.final[None], [self.initial[None] @ self.final]
        with np.errstate(over="ignore", invalid="ignore"):
            for size in range(length):
                if size % 2:
                    tails = (tails @ self.operators.transpose(0, 2, 1)).reshape(-1, self.states)
                else:
                    heads = (heads @ self.operators).transpose(1, 0, 2).reshape(-1, self.states)
                values.append((heads @ tails.T).ravel())
        return np.concatenate(values)

    def to(self, statistic: str) -> "Automaton":
        """The automaton for another statistic of the same distribution.

        With A the sum of the operators, (I - A)^-1 on the final side turns strings into prefixes, and on
        the initial side too, into substrings.
        """
        order = list(STATISTICS)
        have, want = order.index(self.statistic), order.index(one_of(statistic, "statistic", STATISTICS))
        total = self.operators.sum(axis=0)
        if want > have:
            total = total * _reachable(self.initial, self.operators)[:, None]  # The others never count.
            if np.abs(np.linalg.eigvals(total)).max() > 1 - 1e-9:
                raise InputError(f"This automaton does not always stop, so it has no {statistic} statistics.")
        step = np.eye(self.states) - total
        initial, final = self.initial, self.final
        if (have > 0) != (want > 0):
            final = np.linalg.solve(step, final) if want else step @ final
        if (have > 1) != (want > 1):
            initial = np.linalg.solve(step.T, initial) if want > 1 else initial @ step
        return replace(self, initial=initial, final=final, statistic=statistic)

    def sample(self, count: int, rng: np.random.Generator, length: int | None = None) -> Sample:
        """Strings from a probabilistic automaton, cut off at `length`, which one that never stops needs."""
        rng = generator(rng)
        count = whole_number(count, "count", 1, MOST_SYMBOLS)
        longest = MOST_SYMBOLS if length is None else whole_number(length, "length")
        choices = self._outgoing(must_stop=length is None)
        width, n = choices.shape[1], self.states
        # State q's choices fill the interval from q to q + 1, so that one search serves every state.
        edges = (choices.cumsum(axis=1) / choices.sum(axis=1, keepdims=True) + np.arange(n)[:, None]).ravel()
        state, alive = rng.choice(n, count, p=self.initial / self.initial.sum()), np.arange(count)
        steps: list[tuple[Ints, Ints]] = []
        lengths, total = np.zeros(count, dtype=np.intp), 0
        while len(alive) and len(steps) < longest:
            choice = np.searchsorted(edges, state + rng.random(len(alive)), side="right") % width
            goes_on = choice < width - 1
            alive, (symbol, state) = alive[goes_on], np.divmod(choice[goes_on], n)
            steps.append((alive, symbol))
            lengths[alive] += 1
            check_size(total := total + len(alive), count)
            pulse()
        codes, starts = np.empty(total, dtype=np.intp), lengths.cumsum() - lengths
        for position, (rows, symbol) in enumerate(steps):
            codes[starts[rows] + position] = symbol
            pulse()
        return Sample.from_codes(codes, lengths, self.alphabet)

    def _outgoing(self, must_stop: bool) -> Floats:
        """(n, k n + 1): each state's chance of every symbol and next state, and last of stopping."""
        moves = self.operators.transpose(1, 0, 2).reshape(self.states, -1)
        if self.statistic != "string" and not self.endless:
            raise InputError('Sampling needs string probabilities: convert with .to("string") first.')
        check_distribution(self.initial, "The initial weights")
        if (negative := self.operators < 0).any():
            raise InputError(
                "Sampling needs probabilities, but operators is negative at ", first_cell(negative), "."
            )
        choices = np.column_stack([moves, np.zeros(self.states) if self.endless else self.final])
        check_distribution(choices, "The weights of going on and of stopping", "state")
        if must_stop:
            self.to("substring")  # Refuses an automaton that can run for ever.
        return choices


def check_distribution(weights: Floats, name: str, noun: str = "row") -> None:
    """Each row, or the one vector, must be non-negative and sum to 1."""
    rows = np.atleast_2d(weights)
    faulty = (rows < 0).any(axis=1) | (np.abs(rows.sum(axis=1) - 1) > _SUM_TOLERANCE)
    if faulty.any():
        row = rows[faulty.argmax()]
        fault = f"include {row.min():.6g}" if row.min() < 0 else f"sum to {row.sum():.6g}"
        where: list[str | Positions] = (
            [" of ", Positions(noun, [int(faulty.argmax())])] if weights.ndim > 1 else []
        )
        raise InputError(name, *where, f" must be probabilities that sum to 1, but they {fault}.")


def letters(count: int) -> String:
    return tuple(ascii_lowercase[:count]) if count <= 26 else tuple(f"s{code:03}" for code in range(count))


def count_strings(symbols: int, length: int) -> int:
    """How many strings there are up to `length`."""
    return sum(int(symbols**size) for size in range(length + 1))


def _reachable(initial: Floats, operators: Floats) -> Bools:
    """(n,): the states that some string leads to."""
    moves, reached = operators.any(axis=0), initial != 0
    while (more := reached @ moves & ~reached).any():
        reached |= more
    return np.asarray(reached)


def _products(start: Floats, operators: Floats, strings: list[list[int]]) -> Floats:
    vectors = np.tile(start, (len(strings), 1))
    rows = list(range(len(strings)))
    for position in range(max(map(len, strings), default=0)):
        rows = [row for row in rows if len(strings[row]) > position]
        chosen, codes = np.array(rows), np.array([strings[row][position] for row in rows])
        for code in np.unique(codes):
            vectors[chosen[codes == code]] @= operators[code]
    return vectors
