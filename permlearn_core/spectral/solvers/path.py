"""A lazy series of solutions that can also be read as a table."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import Generic, TypeVar

import pandas as pd

Solution = TypeVar("Solution")


class SolutionPath(Iterator[Solution], Generic[Solution]):
    """An iterator over one solution for each value of a `setting`. It keeps a `row` for each that it gave."""

    def __init__(
        self, solutions: Iterator[Solution], setting: str, row: Callable[[Solution], Mapping[str, object]]
    ) -> None:
        self._solutions, self._setting, self._row = solutions, setting, row
        self._rows: list[Mapping[str, object]] = []

    def __next__(self) -> Solution:
        solution = next(self._solutions)
        self._rows.append(self._row(solution))
        return solution

    def __repr__(self) -> str:
        return f"<Path over {self._setting}: {len(self._rows)} solved so far; iterate, or call to_frame()>"

    def to_frame(self) -> pd.DataFrame:
        """Solves the rest, and gives a row for every solution."""
        deque(self, maxlen=0)
        return pd.DataFrame(self._rows).dropna(axis="columns", how="all")
