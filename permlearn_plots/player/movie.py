"""What the player is given: ordinary Plotly figures, and what changes in them from frame to frame."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import plotly.graph_objects as go
from numpy.typing import ArrayLike

from permlearn_core.progress import Report
from permlearn_core.pulse import Meter


@dataclass(frozen=True)
class Panel:
    """One figure. Panels in a row share its width by `share`, and wrap once narrower than `least_width`."""

    name: str
    title: str
    figure: go.Figure
    height: int = 260
    """In pixels on a screen 768 high; it grows with the screen."""
    share: float = 1
    least_width: int = 280
    narrow: Mapping[str, Mapping[str, object]] = field(default_factory=dict)
    """Changes to parts of the layout on a phone, where each panel stands alone."""


@dataclass(frozen=True)
class Logs:
    """Numbers given by their natural logarithms, so that 1e-900 survives the trip to the browser."""

    values: ArrayLike


@dataclass(frozen=True)
class HoverLayers:
    """A heatmap's `customdata`: 2-D layers, broadcast together, that `%{customdata[k]}` shows as text.

    The text is made only for the cell under the pointer, so it costs nothing during playback.
    """

    layers: Sequence[ArrayLike | Logs]


@dataclass(frozen=True)
class Frame:
    """One moment. Frames are reached in any order, so each sets everything that any other does.

    `changes` maps a panel's name to its new values, by path: `data[0].z`, `layout.xaxis.range`, `title`, or
    `cursor`, the x of a vertical line. A panel that changes only its title or cursor is not redrawn.
    NumPy arrays travel as 32-bit floats. `position`, `caption` and `readouts` are shown as plain text.
    """

    position: str
    changes: Mapping[str, Mapping[str, object]]
    caption: str = ""
    readouts: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Movie:
    """`frames(start, stop)` yields frames lazily, counted from 0; the player takes what it needs.

    Where reaching a frame can take long, it also takes `progress`, as a derived value's function does:
    see `stoppable`.
    """

    key: Hashable
    """Everything that the frames depend on. The browser keeps its frames while this stays the same."""
    rows: Sequence[Sequence[Panel]]
    count: int
    frames: Callable[[int, int], Iterable[Frame]]
    label: str
    """The scrubber's accessible name."""
    start: int = 0
    speed: float = 5
    """Frames a second, until the visitor picks another speed."""


def stoppable(frames: Callable[[int, int], Iterator[Frame]]) -> Callable[..., Iterator[Frame]]:
    """The same frames, with a `progress` that the engine's slow loops call while one is being made."""

    def metered(start: int, stop: int, progress: Report | None = None) -> Iterator[Frame]:
        coming = frames(start, stop)
        while True:
            with Meter(progress):  # Not across the yield, where the caller's own work goes on.
                frame = next(coming, None)
            if frame is None:
                return
            yield frame

    return metered
