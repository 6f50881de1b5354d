"""A small HMM or probabilistic automaton, typed as named blocks of numbers."""

import math

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.errors import InputError
from permlearn_core.spectral.automata.automaton import Automaton, check_distribution
from permlearn_core.spectral.automata.hmm import hmm

MOST_TYPED_STATES = 8
MOST_TYPED_SYMBOLS = 6

_NAMES = ("start", "stop", "transitions", "emissions")
_Rows = list[tuple[int, list[float]]]
"""Each row's line number and entries."""


def read_automaton(text: str) -> Automaton:
    """`start:` and `stop:`, with either `transitions:` and `emissions:` or a matrix for each symbol.

    A row ends at a semicolon or at the end of its line. Without `stop:` the model never stops, and its values
    are the probabilities of starting with a string.

    >>> read_automaton("start: 1 0; a: 0 1/2; 0 0; b: 0 0; 1 0; stop: 1/2 0").value("ab")
    0.25
    """
    blocks = _blocks(text)
    if not blocks.get("start"):
        raise InputError("The model needs a line such as “start: 1 0”, with a chance for each state.")
    n = len(blocks["start"][0][1])
    symbols = sorted(set(blocks) - set(_NAMES))
    is_hmm = "transitions" in blocks or "emissions" in blocks
    if is_hmm == bool(symbols):
        raise InputError(
            "Give either “transitions:” and “emissions:”, or a matrix for each symbol, such as “a:”."
        )
    k = len(blocks["emissions"][0][1]) if blocks.get("emissions") else len(symbols)
    if n > MOST_TYPED_STATES or k > MOST_TYPED_SYMBOLS:
        raise InputError(
            f"A typed model may have at most {MOST_TYPED_STATES} states and {MOST_TYPED_SYMBOLS} symbols, "
            f"not {n} and {k}."
        )
    start = _matrix(blocks, "start", 1, n)[0]
    stop = _matrix(blocks, "stop", 1, n)[0] if "stop" in blocks else np.zeros(n)
    if is_hmm:
        transitions, emissions = _matrix(blocks, "transitions", n, n), _matrix(blocks, "emissions", n, k)
        return hmm(start, transitions, emissions, stop if stop.any() else None)
    operators = [_matrix(blocks, symbol, n, n) for symbol in symbols]
    check_distribution(start, "The initial weights")
    check_distribution(np.column_stack([*operators, stop]), "The symbols and the stop", "state")
    if stop.any():
        return Automaton.from_arrays(start, operators, stop, symbols)
    return Automaton.from_arrays(start, operators, np.ones(n), symbols, "prefix")


def _blocks(text: str) -> dict[str, _Rows]:
    blocks: dict[str, _Rows] = {}
    rows: _Rows | None = None
    for line, content in enumerate(text.splitlines(), 1):
        for part in content.split(";"):
            heading, colon, entries = part.rpartition(":")
            if colon:
                name = _name(heading.strip(), line)
                if name in blocks:
                    raise InputError(f"Line {line} gives “{name}:” a second time. Remove one.")
                rows = blocks[name] = []
            if words := entries.replace(",", " ").split():
                if rows is None:
                    raise InputError(f"Line {line} must begin with a name, such as “start:”.")
                rows.append((line, [_number(word, line) for word in words]))
    return blocks


def _name(heading: str, line: int) -> str:
    if heading.lower() in _NAMES:
        return heading.lower()
    if len(heading) == 1 and heading.isalnum() and heading != "ε":
        return heading
    raise InputError(
        f"Line {line} has the name “{heading[:20]}”. Use {', '.join(_NAMES)}, or one letter for a symbol."
    )


def _number(word: str, line: int) -> float:
    top, slash, bottom = word.partition("/")
    try:
        value = float(top) / float(bottom) if slash else float(top)
    except (ValueError, ZeroDivisionError):
        value = math.nan
    if not 0 <= value <= 1:
        raise InputError(f"Line {line} has “{word[:20]}”. Write a probability, such as 0.25 or 1/4.")
    return value


def _matrix(blocks: dict[str, _Rows], name: str, height: int, width: int) -> Floats:
    rows = blocks.get(name, [])
    if len(rows) != height:
        needed = "one row" if height == 1 else f"{height} rows, one for each state"
        raise InputError(f"“{name}:” needs {needed}, but has {len(rows)}.")
    for line, row in rows:
        if len(row) != width:
            raise InputError(f"Line {line}: each row of “{name}:” needs {width} numbers, not {len(row)}.")
    return np.array([row for _, row in rows])
