"""How far a learned automaton is from its target."""

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton, count_strings

_MOST_STRINGS = 50_000
_LONGEST, _LONGEST_PREFIX = 20, 6
_LEAST_MASS = 1e-12


class L1Error:
    """The sum of |learned - true| over all strings up to `length`, which hold `mass` of the probability.

    By default `length` is as long as it can be, up to 20, without listing more than 50,000 strings. For a
    target that is `endless`, the sum is over the prefixes of exactly `length` symbols, by default 6 at most.

    >>> coin = Automaton.from_arrays([1], [[[0.5]]], [0.5])
    >>> error = L1Error(coin, length=1)
    >>> error.mass, error(Automaton.from_arrays([1], [[[0.5]]], [0.25]))
    (0.75, 0.375)
    """

    def __init__(self, target: Automaton, length: int | None = None) -> None:
        self.alphabet, self.endless, k = target.alphabet, target.endless, len(target.alphabet)
        longest = _LONGEST_PREFIX if self.endless else _LONGEST
        fitting = (size for size in range(longest + 1) if count_strings(k, size) <= _MOST_STRINGS)
        self.length = max(fitting) if length is None else length
        self.truth = self.values(target)
        self._summed = slice(count_strings(k, self.length - 1) if self.endless else 0, None)
        self.mass = float(self.truth[self._summed].sum())
        if np.abs(self.truth).sum() < _LEAST_MASS:
            raise InputError(
                f"The target never stops within {self.length} symbols, so no error would show. "
                "Raise length, or give its states a chance of stopping."
            )

    def values(self, automaton: Automaton) -> Floats:
        """The automaton's values, in the order of `strings_up_to`."""
        if automaton.alphabet != self.alphabet:
            raise InputError("The learned automaton and the target must have the same alphabet.")
        return automaton.to("prefix" if self.endless else "string").values_up_to(self.length)

    def of_values(self, values: Floats) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            error = np.abs(values - self.truth)[self._summed].sum()
        return float(np.nan_to_num(error, nan=np.inf, posinf=np.inf))

    def __call__(self, learned: Automaton) -> float:
        return self.of_values(self.values(learned))
