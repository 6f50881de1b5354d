"""The engine's one error, whose positions count from 0 in code and from 1 on screen."""

from collections.abc import Iterable
from dataclasses import dataclass

_MOST_LISTED = 12


@dataclass(frozen=True)
class Cell:
    """An entry of an array, as part of a message."""

    index: tuple[int, ...]

    def spell(self, first: int) -> str:
        numbers = [int(position) + first for position in self.index]
        if first and len(numbers) == 2:
            return f"row {numbers[0]}, column {numbers[1]}"
        return f"({', '.join(map(str, numbers))})"


class Positions:
    """Rows, columns or trials, as part of a message: `Positions("row", [0, 1])` is "rows 0 and 1"."""

    def __init__(self, noun: str, indices: Iterable[int]) -> None:
        self.noun = noun
        self.indices = tuple(int(index) for index in indices)

    def spell(self, first: int) -> str:
        words = [str(index + first) for index in self.indices[:_MOST_LISTED]]
        if len(self.indices) > _MOST_LISTED:
            words.append(f"{len(self.indices) - _MOST_LISTED} more")
        if len(words) == 1:
            return f"{self.noun} {words[0]}"
        return f"{self.noun}s {', '.join(words[:-1])} and {words[-1]}"


class InputError(ValueError):
    """Input that the engine cannot use. The message names the cell or setting at fault.

    >>> error = InputError("The matrix has NaN at ", Cell((0, 1)), ".")
    >>> str(error)
    'The matrix has NaN at (0, 1).'
    >>> error.on_screen
    'The matrix has NaN at row 1, column 2.'
    """

    def __init__(self, *parts: str | Cell | Positions) -> None:
        super().__init__(*parts)

    def __str__(self) -> str:
        return self._spell(first=0)

    @property
    def on_screen(self) -> str:
        """The message with its positions counted from 1."""
        return self._spell(first=1)

    def _spell(self, first: int) -> str:
        return "".join(part if isinstance(part, str) else part.spell(first) for part in self.args)
