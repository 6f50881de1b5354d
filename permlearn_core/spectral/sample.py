"""A sample of sequences, stored as one flat array of integer codes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from permlearn_core.arrays import Floats, Ints
from permlearn_core.checks import finite_array, number
from permlearn_core.errors import InputError
from permlearn_core.sharing import read_only
from permlearn_core.spectral.weights import copies_of, held_copies

if TYPE_CHECKING:
    from permlearn_core.tables.table import Table

String: TypeAlias = tuple[str, ...]
Codes: TypeAlias = NDArray[np.int32]
Texts: TypeAlias = NDArray[np.object_]

MOST_SYMBOLS = 10_000_000
MOST_DISTINCT = 1_000
START, END, RARE = "⟨start⟩", "⟨end⟩", "⟨rare⟩"


@dataclass(frozen=True, eq=False, repr=False)
class Sample:
    """Sequence i is `codes[offsets[i]:offsets[i + 1]]`, as indices into `alphabet`.

    Beyond `MOST_DISTINCT` symbols the rarest become `RARE`, and `pooled` lists them.

    The rest is optional. `ids` (m,) names the sequences, and `columns` holds a file's other columns, each
    (m,) as text. A sequence with `weights[i]` = 3 counts as three equal ones. `rows` gives each symbol's
    place, from 0, among the data rows of the `table` that it was read from.

    >>> sample = Sample.from_sequences(["ba", "", ["a"]])
    >>> sample.alphabet, list(sample)
    (('a', 'b'), [('b', 'a'), (), ('a',)])
    """

    alphabet: String
    codes: Codes
    offsets: Ints
    pooled: String = ()
    ids: Texts | None = None
    weights: Floats | None = None
    columns: Mapping[str, Texts] = field(default_factory=dict)
    rows: Ints | None = None
    table: "Table | None" = None

    def __post_init__(self) -> None:
        read_only(self.codes, self.offsets, self.ids, self.weights, self.rows, *self.columns.values())

    @classmethod
    def from_sequences(cls, sequences: "Sample | Iterable[Iterable[object]]") -> "Sample":
        """Symbols are taken as text, and a `str` as a sequence of characters. A `Sample` is kept."""
        if isinstance(sequences, Sample):
            return sequences
        return cls.from_codes(*flatten(sequences))

    @classmethod
    def from_codes(
        cls,
        codes: ArrayLike,
        lengths: ArrayLike,
        alphabet: Iterable[str],
        keep: Iterable[str] = (),
        *,
        ids: Iterable[object] | None = None,
        weights: ArrayLike | None = None,
        columns: Mapping[str, Iterable[object]] | None = None,
        rows: ArrayLike | None = None,
    ) -> "Sample":
        """From all sequences end to end, as indices into `alphabet`. The alphabet comes out sorted.

        The symbols in `keep` are the last to be pooled, however rare.
        """
        symbols = list(map(str, alphabet))
        flat, sizes = _integers(codes, "codes"), _integers(lengths, "lengths")
        check_size(flat.size, sizes.size)
        if ((sizes < 0) | (sizes > flat.size)).any() or sizes.sum() != flat.size:
            raise InputError(f"lengths must add up to the number of codes, {flat.size:,}.")
        if flat.size and not 0 <= flat.min() <= flat.max() < len(symbols):
            raise InputError(f"codes must lie from 0 to {len(symbols) - 1}, the last place in the alphabet.")
        if reserved := {START, END}.intersection(symbols):
            raise InputError(f"The symbol {min(reserved)} is reserved for the ends of a sequence. Rename it.")

        pooled: list[str] = []
        if len(symbols) > MOST_DISTINCT:
            by_name = np.array(sorted(range(len(symbols)), key=symbols.__getitem__))
            counts = np.bincount(flat, minlength=len(symbols))[by_name]
            kept = set(keep)
            is_spare = np.array([symbol not in kept for symbol in symbols])[by_name]
            for code in by_name[np.lexsort((-counts, is_spare))[MOST_DISTINCT - 1 :]].tolist():
                pooled.append(symbols[code])
                symbols[code] = RARE
        place_of = {symbol: place for place, symbol in enumerate(sorted(set(symbols)))}
        recoded = np.array([place_of[symbol] for symbol in symbols], dtype=np.int32)[flat]
        places = None if rows is None else _integers(rows, "rows").copy()
        if places is not None and places.size != flat.size:
            raise InputError(f"rows must have one entry for each of the {flat.size:,} symbols.")
        sample = cls(tuple(place_of), recoded, offsets_of(sizes), tuple(sorted(pooled)), rows=places)
        return sample.described(ids=ids, weights=weights, columns=columns)

    def described(
        self,
        *,
        ids: Iterable[object] | None = None,
        weights: ArrayLike | None = None,
        columns: Mapping[str, Iterable[object]] | None = None,
    ) -> "Sample":
        """The same sequences with these ids, weights or columns. What is not given stays as it was.

        >>> Sample.from_sequences(["ab", "b"]).described(ids=[7, 9], weights=[3, 1]).take([1]).ids.tolist()
        ['9']
        """
        count = len(self)
        return replace(
            self,
            ids=self.ids if ids is None else _texts(ids, "ids", count),
            weights=self.weights if weights is None else _weights(weights, count),
            columns=self.columns
            if columns is None
            else {str(name): _texts(values, f"The column {name}", count) for name, values in columns.items()},
        )

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[String]:
        symbols = np.array(self.alphabet, dtype=object)[self.codes].tolist()
        return (tuple(symbols[start:stop]) for start, stop in pairwise(self.offsets.tolist()))

    def __getitem__(self, index: int) -> String:
        index = range(len(self))[index]
        return tuple(
            self.alphabet[code] for code in self.codes[self.offsets[index] : self.offsets[index + 1]]
        )

    def __repr__(self) -> str:
        return (
            f"<Sample: {len(self):,} sequences, {len(self.codes):,} symbols, {len(self.alphabet):,} distinct>"
        )

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def take(self, indices: ArrayLike) -> "Sample":
        """The sequences at `indices`, over the same alphabet."""
        chosen = _integers(indices, "indices")
        if chosen.size and not -len(self) <= chosen.min() <= chosen.max() < len(self):
            raise InputError(f"indices must lie below {len(self):,}, the number of sequences.")
        lengths = self.lengths[chosen]
        offsets = offsets_of(lengths)
        sources = np.repeat(self.offsets[:-1][chosen] - offsets[:-1], lengths) + np.arange(offsets[-1])
        return replace(
            self,
            codes=self.codes[sources],
            offsets=offsets,
            ids=None if self.ids is None else self.ids[chosen],
            weights=None if self.weights is None else self.weights[chosen],
            columns={name: values[chosen] for name, values in self.columns.items()},
            rows=None if self.rows is None else self.rows[sources],
        )

    def split(self, held_out: float = 0.2, seed: int = 0) -> tuple["Sample", "Sample"]:
        """The sequences kept and those held out, chosen at random; each part has at least one.

        A count is shared out between the two, as its sequences would be if they were listed one by one.
        """
        copies = copies_of(self)
        held = held_copies(copies, number(held_out, "held_out", 0, 1, above_least=True), seed)

        def part(own: Floats) -> "Sample":
            rows = np.flatnonzero(own)
            weights = None if self.weights is None else self.weights[rows] / copies[rows] * own[rows]
            return replace(self.take(rows), weights=weights)

        return part(copies - held), part(held)

    def with_markers(self) -> "Sample":
        """Each sequence between `START` and `END`, which become the last two symbols of the alphabet."""
        offsets = offsets_of(self.lengths + 2)
        codes = np.full(offsets[-1], -1, dtype=np.int32)
        codes[offsets[:-1]], codes[offsets[1:] - 1] = len(self.alphabet), len(self.alphabet) + 1
        codes[codes < 0] = self.codes
        return replace(self, alphabet=(*self.alphabet, START, END), codes=codes, offsets=offsets, rows=None)

    def separated(self) -> Codes:
        """All the codes, with one that is no symbol's, the size of the alphabet, after each sequence."""
        return np.insert(self.codes, self.offsets[1:], len(self.alphabet))


def flatten(sequences: Iterable[Iterable[object]]) -> tuple[Ints, Ints, String]:
    """The codes end to end, the lengths, and the symbols in order of first appearance."""
    if isinstance(sequences, str):
        raise InputError("sequences must be a list of sequences. Put a single sequence inside a list.")
    if hasattr(sequences, "keys") and getattr(sequences, "ndim", 2) == 2:
        raise InputError(
            "Going through a DataFrame or a dict gives its keys, not its sequences. Pass a list of the rows "
            "or values, or read the table with read_sequences."
        )
    if isinstance(sequences, np.ndarray) and sequences.shape[1:] == (1,) and len(sequences) > 1:
        raise InputError(
            f"An array of shape {sequences.shape} could be one sequence or {len(sequences):,} of one symbol. "
            "Pass [array.ravel()] for one, numpy.split(array.ravel(), numpy.cumsum(lengths)[:-1]) for "
            "several laid end to end, or array.tolist() for sequences of one symbol."
        )
    code_of: dict[str, int] = {}
    codes: list[int] = []
    lengths: list[int] = []
    try:
        for sequence in sequences:
            symbols, known = list(sequence), len(code_of)
            codes += [code_of.setdefault(symbol, len(code_of)) for symbol in map(str, symbols)]
            if len(code_of) > known and any(map(_is_missing, symbols)):
                raise InputError(f"Sequence {len(lengths)} holds None or NaN. Remove any padding from it.")
            lengths.append(len(symbols))
            check_size(len(codes), len(lengths))
    except TypeError as error:
        raise InputError("sequences must be a list of sequences, each a list of symbols.") from error
    return np.array(codes, dtype=np.intp), np.array(lengths, dtype=np.intp), tuple(code_of)


def _is_missing(symbol: object) -> bool:
    return not isinstance(symbol, str) and str(symbol) in ("None", "nan", "<NA>")


def _integers(values: ArrayLike, name: str) -> Ints:
    """Casting would quietly turn fractions, and the flags of a mask, into other numbers."""
    fault = InputError(f"{name} must be a flat list of integers.")
    try:
        array = np.asarray(values)
    except ValueError:
        raise fault from None
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise fault
    return array.astype(np.intp, copy=False)


def _texts(values: Iterable[object], name: str, count: int) -> Texts:
    texts = np.array(list(map(str, values)) if isinstance(values, Iterable) else [], dtype=object)
    if len(texts) != count:
        raise InputError(f"{name} must have one entry for each of the {count:,} sequences.")
    return texts


def _weights(values: ArrayLike, count: int) -> Floats:
    weights = finite_array(values, "weights", 1).copy()
    if len(weights) != count:
        raise InputError(f"weights must have one entry for each of the {count:,} sequences.")
    if count and (weights.min() < 0 or not weights.any()):
        raise InputError("weights may not be negative, and at least one must be above 0.")
    return weights


def check_size(symbols: int, sequences: int) -> None:
    if max(symbols, sequences) > MOST_SYMBOLS:
        raise InputError(f"A sample may hold at most {MOST_SYMBOLS:,} symbols, and as many sequences.")


def offsets_of(lengths: Ints) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths)]).astype(np.intp)


def encode(strings: Iterable[Iterable[object]], alphabet: Sequence[str]) -> list[list[int]]:
    """Each string as indices into `alphabet`."""
    code_of = {symbol: code for code, symbol in enumerate(alphabet)}
    try:
        return [[code_of[str(symbol)] for symbol in string] for string in strings]
    except KeyError as unknown:
        listed = ", ".join(alphabet[:20]) + ", …" * (len(alphabet) > 20)
        raise InputError(f"The symbol {unknown} is not in the alphabet: {listed}.") from None


def spell(string: Sequence[str]) -> str:
    """A string for people: ε if empty, and spaced unless every symbol is one character.

    >>> spell(()), spell(("a", "b")), spell(("AH", "N"))
    ('ε', 'ab', 'AH N')
    """
    return ("" if all(len(symbol) == 1 for symbol in string) else " ").join(string) or "ε"


def read_string(text: str, alphabet: Sequence[str]) -> String:
    """The reverse of `spell`: a word that is not a symbol is read as characters."""
    return tuple(
        symbol for word in text.split() for symbol in ([word] if word in alphabet else word.strip("ε"))
    )
