"""Bases: the prefixes and suffixes that name a Hankel block's rows and columns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from permlearn_core.checks import generator, one_of, whole_number
from permlearn_core.errors import InputError
from permlearn_core.pulse import pulse
from permlearn_core.spectral.automata.automaton import count_strings
from permlearn_core.spectral.sample import Sample, String, read_string

MOST_BASIS_STRINGS = 2_000

_DRAWS_A_STRING = 50


@dataclass(frozen=True)
class Basis:
    """Both lists begin with the empty string and hold no string twice. Build one with `from_strings`."""

    prefixes: tuple[String, ...]
    suffixes: tuple[String, ...]

    @classmethod
    def from_strings(
        cls, prefixes: Iterable[Iterable[object]], suffixes: Iterable[Iterable[object]] | None = None
    ) -> "Basis":
        """The suffixes default to the prefixes.

        >>> Basis.from_strings(["a", "ab", "a"]).suffixes
        ((), ('a',), ('a', 'b'))
        """
        rows = _distinct(prefixes)
        return cls(rows, rows if suffixes is None else _distinct(suffixes))

    @property
    def most_rank(self) -> int:
        return min(len(self.prefixes), len(self.suffixes))


@dataclass(frozen=True)
class BasisRecipe:
    """How to make a basis for any sample, for experiments that draw many.

    `kind` is "symbols", "length" (all strings up to `size`), "frequent" (`size` substrings), "cuts"
    (`size` random cuts) or "list" (`strings`, with commas between them).

    >>> BasisRecipe("list", strings="ab, b a").make(Sample.from_sequences(["ab"])).prefixes
    ((), ('a', 'b'), ('b', 'a'))
    """

    kind: str
    size: int = 0
    strings: str = ""

    def make(self, sample: Sample, seed: int = 0) -> Basis:
        match one_of(self.kind, "kind", ("symbols", "length", "frequent", "cuts", "list")):
            case "frequent":
                return frequent_basis(sample, self.size)
            case "cuts":
                return random_basis(sample, self.size, np.random.default_rng(seed))
            case "list":
                return Basis.from_strings(
                    read_string(text, sample.alphabet) for text in self.strings.split(",")
                )
        return full_basis(sample.alphabet, self.size if self.kind == "length" else 1)


def strings_up_to(alphabet: Sequence[str], length: int) -> Iterator[String]:
    """Shorter ones first, then in alphabet order: the order of `Automaton.values_up_to`."""
    return (string for size in range(length + 1) for string in product(alphabet, repeat=size))


def full_basis(alphabet: Sequence[str], length: int = 1) -> Basis:
    """All strings up to `length`. At 1 these are the single symbols of the classic HMM method."""
    _check_size(count_strings(len(alphabet), whole_number(length, "length", 0, 100)))
    return Basis.from_strings(strings_up_to(alphabet, length))


def frequent_basis(sample: Sample, size: int, longest: int = 4) -> Basis:
    """The `size` most frequent substrings of at most `longest` symbols, the empty one included.

    >>> frequent_basis(Sample.from_sequences(["abab", "ab"]), 4).prefixes
    ((), ('a',), ('b',), ('a', 'b'))
    """
    size = whole_number(size, "The size of the basis", 1, MOST_BASIS_STRINGS)
    text, width = sample.separated(), len(sample.alphabet) + 1
    starts, ids = np.arange(len(text)), np.zeros(len(text), dtype=np.intp)
    weights = None if sample.weights is None else sample.weights.repeat(sample.lengths + 1)
    level: list[String] = [()]
    found: list[tuple[float, String]] = []
    # A string is no more frequent than its prefix, so only each length's leaders are worth extending.
    for position in range(whole_number(longest, "longest", 1, 100)):
        pulse()
        keys = ids * width + text[starts + position]
        counts = np.bincount(keys, None if weights is None else weights[starts], len(level) * width)
        counts[width - 1 :: width] = 0
        leaders = np.argsort(-counts, kind="stable")[: min(size - 1, np.count_nonzero(counts))]
        level = [(*level[key // width], sample.alphabet[key % width]) for key in leaders.tolist()]
        found += zip(counts[leaders].tolist(), level, strict=True)
        place = np.full(len(counts), -1)
        place[leaders] = np.arange(len(leaders))
        ids = place[keys]
        starts, ids = starts[ids >= 0], ids[ids >= 0]
    found.sort(key=lambda entry: -entry[0])
    return Basis.from_strings(string for _, string in found[: size - 1])


def sampled_basis(sample: Sample, size: int, rng: np.random.Generator, longest: int = 4) -> Basis:
    """Up to `size` substrings, the empty one included, drawn with chances in proportion to their counts."""
    text, draws = sample.separated(), _DRAWS_A_STRING * whole_number(size, "size", 1, MOST_BASIS_STRINGS)
    starts, lengths = rng.integers([len(text), longest], size=(draws, 2)).T.tolist()
    drawn = (
        tuple(text[start : start + length + 1].tolist())
        for start, length in zip(starts, lengths, strict=True)
    )
    within = [codes for codes in dict.fromkeys(drawn) if len(sample.alphabet) not in codes]
    return Basis.from_strings([sample.alphabet[code] for code in codes] for codes in within[: size - 1])


def random_basis(sample: Sample, cuts: int, rng: np.random.Generator) -> Basis:
    """Cut `cuts` sampled strings, each at a uniform position, into a prefix and a suffix."""
    rng = generator(rng)
    if not len(sample):
        raise InputError("A random basis needs at least one sequence to cut.")
    cuts = whole_number(cuts, "cuts", 0, 100_000)
    chances = None if sample.weights is None else sample.weights / sample.weights.sum()
    chosen = sample.take(rng.choice(len(sample), cuts, chances is not None or cuts > len(sample), chances))
    pieces = [
        (string[:cut], string[cut:])
        for string, cut in zip(chosen, rng.integers(chosen.lengths + 1), strict=True)
    ]
    return Basis.from_strings((left for left, _ in pieces), (right for _, right in pieces))


def _distinct(strings: Iterable[Iterable[object]]) -> tuple[String, ...]:
    distinct = tuple(dict.fromkeys([(), *(tuple(map(str, string)) for string in strings)]))
    _check_size(len(distinct))
    return distinct


def _check_size(count: int) -> None:
    if count > MOST_BASIS_STRINGS:
        raise InputError(
            f"A basis may hold at most {MOST_BASIS_STRINGS:,} strings a side. Choose a smaller one."
        )
