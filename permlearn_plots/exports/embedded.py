"""Figures and players as HTML that carries its own frames. `document.js` brings it to life."""

import zlib
from base64 import b64encode
from collections.abc import Mapping, Sequence

from permlearn_plots.player import Movie, Panel, wire

MOST_BYTES = 60 * 2**20
MOST_FRAMES = 10_000

_FRAMES_WEIGHED = 4


def still(rows: Sequence[Sequence[Panel]]) -> str:
    return _element(wire.still_header(rows), {})


def playing(movie: Movie, frame: int, most_bytes: int = MOST_BYTES) -> str:
    """It opens at `frame`. Of a long movie it holds the stretch around that, and says so."""
    held = _stretch(movie, frame, most_bytes)
    frames, start, windows = iter(movie.frames(held.start, held.stop)), held.start, {}
    while start < held.stop:
        window = wire.window_of(frames)
        windows[start] = deflated(wire.pack({"start": start}, window))
        start += window.count
    header = wire.movie_header(movie) | {"first": held.start, "count": held.stop, "frame": frame, "epoch": 0}
    cut = f"<p>To stay small, this holds frames {held.start + 1:,} to {held.stop:,} of {movie.count:,}.</p>"
    return _element(header, windows) + (cut if len(held) < movie.count else "")


def deflated(data: bytes) -> str:
    return b64encode(zlib.compress(data, 3)).decode()


def _stretch(movie: Movie, frame: int, most_bytes: int) -> range:
    """As many frames as take about `most_bytes` before they are compressed."""
    near = wire.window_of(movie.frames(frame, min(frame + _FRAMES_WEIGHED, movie.count)))
    affordable = most_bytes * near.count // (len(near.frames) + len(near.floats))
    count = max(1, min(affordable, MOST_FRAMES, movie.count))
    first = min(max(frame - count // 2, 0), movie.count - count)
    return range(first, first + count)


def _element(header: Mapping[str, object], windows: Mapping[int, str]) -> str:
    scripts = [f'<script type="text/plain">{deflated(wire.pack(header))}</script>']
    scripts += [
        f'<script type="text/plain" data-start="{at}">{text}</script>' for at, text in windows.items()
    ]
    return f'<permlearn-plot class="pl-host" style="display: block">{"".join(scripts)}</permlearn-plot>'
