"""`plot`, and what it returns."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, TypeAlias

import plotly.graph_objects as go

from permlearn_core import InputError
from permlearn_core.checks import one_of, whole_number
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.exports import document
from permlearn_plots.notebook import output
from permlearn_plots.notebook.registry import drawer_for
from permlearn_plots.notebook.still import Still, composed
from permlearn_plots.player import Frame, Movie
from permlearn_plots.views import Columns, Figures, Folded, Part, Player, Shown

Frames: TypeAlias = int | Sequence[int] | None

_MOST_BYTES_IN_A_CELL = 16 * 2**20
_IMAGES = (".png", ".svg", ".pdf")


def plot(result: object, view: str = "", *, frame: Frames = None, **options: Any) -> "Plot":
    """Draw a result as its page does. As the last line of a notebook's cell, it shows itself.

    Some results have more than one `view`, and some views take `options`; docs/notebooks.md lists them.
    A player opens at `frame`, counted from 0, or from the end if that is negative. For several players,
    give a frame for each.

    >>> from permlearn_core import permutations
    >>> run = permutations.play(permutations.PermELearn(4), permutations.LeaderTrap(4, 30))
    >>> plot(run).figure(frame=-1, panel="after").data[0].z.shape
    (4, 4)
    """
    if isinstance(result, Iterator) and not (result := list(result)):
        raise InputError("These results have been used up. Make them again, and keep them as a list.")
    drawer = drawer_for(result, view)
    shown = replace(drawer.show(result, options), code="")
    return Plot(": ".join(filter(None, [drawer.title, _summary(result)])), shown, _frames(shown, frame))


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """What is `shown`, with the frame at which each of its players opens, by the player's setting."""

    title: str
    shown: Shown
    opening: Mapping[str, int]

    def __repr__(self) -> str:
        return f"<Plot: {self.title}. Outside a notebook, use .save(path) or .figure()>"

    def _repr_html_(self) -> str:
        drawn = document.section("", self.shown, self._frame_of, most_bytes=_MOST_BYTES_IN_A_CELL)
        return output.as_output(self.title, drawn)

    @property
    def panels(self) -> list[str]:
        """The names that `figure` takes."""
        boards = [part.movie if isinstance(part, Player) else part for part in self.shown]
        rows = [row for board in boards if isinstance(board, Movie | Figures) for row in board.rows]
        return [panel.name for row in rows for panel in row]

    def figure(self, frame: Frames = None, panel: str | None = None) -> go.Figure:
        """One frame as an ordinary Plotly figure: every panel as a subplot, or the one named."""
        if not self.panels:
            raise InputError("This result has nothing to draw. The plot itself says why, in words.")
        frames = self.opening if frame is None else _frames(self.shown, frame)
        moments = {
            player.setting: next(iter(player.movie.frames(number, number + 1)))
            for player, number in zip(self.shown.players, frames.values(), strict=True)
        }
        rows = _stills(self.shown.parts, moments)
        if panel is not None:
            one_of(panel, "panel", self.panels)
            rows = [[each for row in rows for each in row if each.panel.name == panel]]
        return composed(self.title, "; ".join(moment.position for moment in moments.values()), rows)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write .html, which plays offline, or one frame as .png, .svg or .pdf, which needs `kaleido`."""
        file = Path(path)
        if file.suffix.lower() in _IMAGES:
            self.figure().write_image(file)
        elif file.suffix.lower() in (".html", ".htm"):
            file.write_bytes(document.to_html(self.title, {"": self.shown}, self._frame_of))
        else:
            raise InputError(f"{file.name} must end in .html, or in one of {', '.join(_IMAGES)}.")

    def _frame_of(self, player: Player) -> int:
        return self.opening[player.setting]


def _summary(result: object) -> str:
    """From a result's short display, which names its data and says if a solver did not converge."""
    found = re.fullmatch(rf"<{re.escape(type(result).__name__)}: (.{{1,120}})>", repr(result))
    return found[1] if found else ""


def _frames(shown: Shown, frame: Frames) -> dict[str, int]:
    players = shown.players
    if frame is None:
        return {player.setting: min(player.movie.start, player.movie.count - 1) for player in players}
    numbers = frame if isinstance(frame, Sequence) else [frame] * max(len(players), 1)
    if len(numbers) != len(players):
        raise InputError(f"This plot has {counted(len(players), 'player')}, so frame cannot be {frame!r}.")
    counts = {player.setting: player.movie.count for player in players}
    return {
        setting: whole_number(number, "frame", -count, count - 1) % count
        for (setting, count), number in zip(counts.items(), numbers, strict=True)
    }


def _stills(parts: Sequence[Part], moments: Mapping[str, Frame]) -> list[list[Still]]:
    rows: list[list[Still]] = []
    for part in parts:
        match part:
            case Figures():
                rows += [[Still(panel, {}) for panel in row] for row in part.rows]
            case Player():
                changes = moments[part.setting].changes
                rows += [[Still(each, changes.get(each.name, {})) for each in row] for row in part.movie.rows]
            case Folded():
                rows += _stills(part.parts, moments)
            case Columns():
                columns = (_stills(column, moments) for column in part.columns)
                rows += [list(chain(*abreast)) for abreast in zip_longest(*columns, fillvalue=())]
    return rows
