"""The player as a Streamlit component. The browser asks for windows of frames and says where it stopped."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from permlearn_core import checks
from permlearn_ui.controls import Controls
from permlearn_ui.player import wire
from permlearn_ui.player.assets import PLAYER_SCRIPTS, source
from permlearn_ui.player.movie import Movie, Panel
from permlearn_ui.settings import Settings

# The first window is short, so that the picture comes at once; the rest stream in behind it.
_FIRST_WINDOW_SECONDS = 0.1
_WINDOW_SECONDS = 0.3


def play(controls: Controls, movie: Movie, name: str) -> None:
    """Show `movie`. The frame it rests on is the setting `name`, counted from 1."""
    _stream(controls.settings, movie, name, wire.movie_header(movie) | {"setting": name})


def show(name: str, *rows: Sequence[Panel], on_click: Callable[[Any], None] | None = None) -> None:
    """Show still figures. `on_click` gets the `customdata` of a clicked point, which is not to be trusted."""
    key = f"figures-{name}"
    described = wire.describe(rows)
    header = {"id": wire.fingerprint(described), "rows": described, "count": 0, "clickable": bool(on_click)}

    def clicked() -> None:
        if on_click and (point := st.session_state[key].get("click")) is not None:
            on_click(point)

    _mount(key, wire.pack(header | _library()), on_click_change=clicked)


@st.fragment
def _stream(settings: Settings, movie: Movie, name: str, header: dict[str, object]) -> None:
    key = f"player-{settings.page}-{name}"

    def view() -> dict[str, Any]:
        return dict(st.session_state.get(key, {}).get("view") or {})

    def record() -> None:
        if view().get("moved") and view()["epoch"] == settings.epoch:
            settings.write(name, str(int(view()["frame"]) + 1))
            settings.publish()

    number = settings.read(name, lambda text: checks.whole_number(int(text), name, 1), movie.start + 1)
    frame = min(number, movie.count) - 1
    start, stop, seconds = frame, movie.count, _FIRST_WINDOW_SECONDS
    if view().get("id") == header["id"]:
        start, stop = (min(max(int(end), 0), movie.count) for end in view()["wanted"])
        seconds = _WINDOW_SECONDS
    frames = movie.frames(start, stop) if start < stop else ()
    moment = {"frame": frame, "epoch": settings.epoch, "start": start, "answers": view().get("request")}
    _mount(key, wire.pack(header | moment | _library(), frames, seconds), on_view_change=record)


def _library() -> dict[str, object]:
    # Declaring a component is how Streamlit is made to serve plotly.js from the installed package, offline.
    served = declare_component("plotly", path=Path(plotly.__file__).with_name("package_data"))
    return {"library": f"component/{served.name}/plotly.min.js"}


def _mount(key: str, data: bytes, **callbacks: Callable[[], None]) -> None:
    component = st.components.v2.component(
        "permlearn_player",
        js=source(*PLAYER_SCRIPTS, "component.js"),
        css=source("player.css"),
        isolate_styles=False,
    )
    component(key=key, data=data, default=None, width="stretch", height="content", **callbacks)
