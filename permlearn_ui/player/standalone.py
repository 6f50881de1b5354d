"""A movie as one HTML file that plays offline, for slides or a course site."""

import html
from base64 import b64encode

from plotly.offline import get_plotlyjs

from permlearn_ui.player import wire
from permlearn_ui.player.assets import PLAYER_SCRIPTS, source
from permlearn_ui.player.movie import Movie

MOST_BYTES = 60 * 2**20
MOST_FRAMES = 10_000


def to_html(movie: Movie, title: str) -> bytes:
    """A movie past `MOST_BYTES` or `MOST_FRAMES` is cut short, and the file says so."""
    frames = iter(movie.frames(0, min(movie.count, MOST_FRAMES)))
    windows: list[bytes] = []
    count = 0
    while count < min(movie.count, MOST_FRAMES) and sum(map(len, windows)) < MOST_BYTES:
        windows.append(wire.pack({"start": count}, frames))
        count += len(wire.header_of(windows[-1])["frames"])
    header = wire.movie_header(movie) | {"count": count, "frame": 0, "epoch": 0}
    cut = f"<p>This file holds the first {count:,} of {movie.count:,} frames.</p>" * (count < movie.count)
    messages = "".join(
        f'<script type="text/plain">{b64encode(message).decode()}</script>'
        for message in [wire.pack(header), *windows]
    )
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{html.escape(title)}</title>
<style>{source("standalone.css", "player.css")}</style>
<main><h1>{html.escape(title)}</h1>{cut}</main>
{messages}
<script>{get_plotlyjs()}</script>
<script type="module">{source(*PLAYER_SCRIPTS, "standalone.js")}</script>
</html>
""".encode()
