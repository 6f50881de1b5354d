"""What a view shows, as plain data. The dashboard and the offline files each draw it in their own way."""

import ast
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import pandas as pd

from permlearn_plots.player import Movie, Panel
from permlearn_plots.text import shortener

Tone: TypeAlias = Literal["text", "heading", "caption", "info", "warning"]
Tables: TypeAlias = Mapping[str, Callable[[], pd.DataFrame]]

_INSTALL = "# PermLearn is not on PyPI. To install it, run `pip install .` in a clone of its repository."
_IMPORTS = (
    {"io": "import io"},
    {"np": "import numpy as np", "pd": "import pandas as pd"},
    {
        **{name: f"from permlearn_core import {name}" for name in ("examples", "permutations", "spectral")},
        **{name: f"from permlearn_core.spectral import {name}" for name in ("BasisRecipe", "experiments")},
        "Setup": "from permlearn_core.spectral.experiments import Setup",
        "plot": "from permlearn_plots import plot",
    },
)


@dataclass(frozen=True)
class Words:
    """Markdown, so anything from a visitor goes through `for_markdown`."""

    text: str
    tone: Tone = "text"


@dataclass(frozen=True)
class Figures:
    """Still figures. A click on a point whose `customdata` is k changes the settings by `clicks[k]`."""

    name: str
    rows: Sequence[Sequence[Panel]]
    clicks: Sequence[Mapping[str, str | None]] = ()


@dataclass(frozen=True)
class Player:
    """A movie that rests on the frame in `setting`. `code` prints its numbers, given the variable `frame`."""

    movie: Movie
    setting: str
    code: str = ""


@dataclass(frozen=True)
class Listing:
    """A table, without its index. Cells stay text, and fractions are shown to `digits` places."""

    table: pd.DataFrame
    digits: int = 2
    brief: bool = False
    """A few rows to read like text, where others get a grid that sorts and scrolls."""
    names: Sequence[str] = ()
    """The data's names that the cells may hold, alone or among other words."""

    def with_short_names(self, most: int) -> pd.DataFrame:
        if all(len(name) <= most for name in self.names):
            return self.table
        shorten = shortener(self.names, most)
        return self.table.map(lambda cell: shorten(cell) if isinstance(cell, str) else cell)


@dataclass(frozen=True)
class Link:
    """To another page, with some of its settings. `icon` is the name of a Material symbol."""

    label: str
    page: str
    settings: Mapping[str, str] = field(default_factory=dict)
    icon: str = "arrow_forward"


@dataclass(frozen=True)
class Download:
    """`make` runs only on the click."""

    label: str
    file_name: str
    make: Callable[[], str | bytes]


@dataclass(frozen=True)
class Columns:
    """Side by side where there is room, with equal widths unless there are `shares`."""

    columns: Sequence[Sequence["Part"]]
    shares: Sequence[float] = ()


@dataclass(frozen=True)
class Folded:
    """Hidden until the reader opens it."""

    label: str
    parts: Sequence["Part"]


Part: TypeAlias = Words | Figures | Player | Listing | Link | Download | Columns | Folded


@dataclass(frozen=True)
class Shown:
    """`parts` go down the page, and `code` and `tables` are there to be taken away.

    Values go into `code` by `repr`, so that a visitor's text stays text. A table is made only on the click.
    """

    parts: Sequence[Part]
    code: str = ""
    tables: Tables = field(default_factory=dict)
    readouts: Mapping[str, str] = field(default_factory=dict)
    """The numbers on screen by name, beside those of a player's frame. Lesson files quote both by name."""
    caption: str = ""
    """The sentence above the picture, in Markdown: what is on screen, and what it shows."""
    plot: str = ""
    """The arguments with which `plot` draws the same, from the variables of `code`. The frame is added."""

    def __iter__(self) -> Iterator[Part]:
        """Every part, however it is nested."""
        return _flattened(self.parts)

    @property
    def players(self) -> list[Player]:
        return [part for part in self if isinstance(part, Player)]

    def snippet(self, frame_of: Callable[[Player], int]) -> str:
        """A whole program: the imports, `code`, and what each player adds for its frame, and the plot."""
        frames = (
            f"frame = {frame_of(player)}  # the one on screen, counted from 0\n{player.code.strip()}"
            for player in self.players
            if player.code
        )
        return f"{_INSTALL}\n{with_imports(self.code, *frames, self._plotting(frame_of))}"

    def _plotting(self, frame_of: Callable[[Player], int]) -> str:
        numbers = [frame_of(player) for player in self.players]
        frame = f", frame={numbers[0] if len(numbers) == 1 else numbers}" if numbers else ""
        advice = '# In a notebook this shows itself. Elsewhere, add .save("plot.html") or .figure()'
        return f"{advice}\nplot({self.plot}{frame})" if self.plot else ""


def with_imports(*pieces: str) -> str:
    """
    >>> print(with_imports("print(np.pi, 'io')"))
    import numpy as np
    <BLANKLINE>
    print(np.pi, 'io')
    """
    code = "\n".join(piece.strip("\n") for piece in pieces if piece)
    used = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    groups = ("\n".join(line for name, line in group.items() if name in used) for group in _IMPORTS)
    return "\n\n".join(filter(None, [*groups, code]))


def _flattened(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        if isinstance(part, Columns):
            yield from _flattened([inner for column in part.columns for inner in column])
        elif isinstance(part, Folded):
            yield from _flattened(part.parts)
        else:
            yield part
