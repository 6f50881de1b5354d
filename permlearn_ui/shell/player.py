"""The player as a Streamlit component. The browser asks for windows of frames and says where it stopped."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import plotly
import streamlit as st
from streamlit.components.v1 import declare_component

from permlearn_plots.player import assets, wire
from permlearn_plots.views import Derived, Figures, Player
from permlearn_plots.views.derived import reporting
from permlearn_ui.shell.progress import heartbeat
from permlearn_ui.shell.tasks import QuietWorker
from permlearn_ui.shell.widgets import Widgets

# The first window is short, so that the picture comes at once; the rest stream in behind it.
_FIRST_WINDOW_SECONDS = 0.1
_WINDOW_SECONDS = 0.3


def show(widgets: Widgets, figures: Figures) -> None:
    key = f"figures-{figures.name}"

    def clicked() -> None:
        point = st.session_state[key].get("click")
        if isinstance(point, int) and 0 <= point < len(figures.clicks):
            widgets.change(figures.clicks[point])

    header = wire.still_header(figures.rows) | {"clickable": bool(figures.clicks)}
    _mount(key, wire.pack(header | _library()), on_click_change=clicked)


def play(widgets: Widgets, player: Player, on_frame: Callable[[], object]) -> None:
    """`on_frame` is called whenever the frame that the player rests on may have changed."""
    header = wire.movie_header(player.movie) | {"setting": player.setting, "opening": widgets.address.opening}
    _window(widgets, player, header)[1].value  # noqa: B018 - Here it can show its progress, and be stopped.
    _stream(widgets, player, header, on_frame)


@st.fragment
def _stream(
    widgets: Widgets, player: Player, header: dict[str, object], on_frame: Callable[[], object]
) -> None:
    address = widgets.address
    if (
        widgets.outdated
    ):  # Streamlit sent the change along with a player's report, and so ran only that player.
        address.ahead_of_browser = True
        st.rerun()

    def record() -> None:
        request = _request(widgets, player)
        if request.get("moved") and request["epoch"] == address.epoch:
            address.write(player.setting, str(int(request["frame"]) + 1))
            widgets.publish()

    start, window = _window(widgets, player, header)
    with QuietWorker(widgets.visit, heartbeat).at_work():
        frames = window.value
    answers = _request(widgets, player).get("request")
    moment = {"frame": widgets.frame(player), "epoch": address.epoch, "start": start, "answers": answers}
    _mount(_key(widgets, player), wire.pack(header | moment | _library(), frames), on_view_change=record)
    on_frame()


def _window(widgets: Widgets, player: Player, header: dict[str, object]) -> tuple[int, Derived[wire.Window]]:
    """Where the frames that the browser needs next begin, and those frames, which visitors share."""
    movie, request = player.movie, _request(widgets, player)
    start, stop, seconds = widgets.frame(player), movie.count, _FIRST_WINDOW_SECONDS
    if request.get("id") == header["id"]:
        start, stop = (min(max(int(end), 0), movie.count) for end in request["wanted"])
        seconds = _WINDOW_SECONDS

    def compute(_: object, progress: Any) -> wire.Window:
        return wire.window_of(reporting(movie.frames, progress)(start, stop) if start < stop else (), seconds)

    # A movie may hold anything that the page has computed, so it inherits from all of that.
    key, work = wire.fingerprint(header["id"], start, stop), widgets.work
    return start, Derived(key, work.private, compute, label="Drawing the frames", memory=work.memory)


def _key(widgets: Widgets, player: Player) -> str:
    return f"player-{widgets.address.page}-{player.setting}"


def _request(widgets: Widgets, player: Player) -> dict[str, Any]:
    return dict(st.session_state.get(_key(widgets, player), {}).get("view") or {})


def _library() -> dict[str, object]:
    # Declaring a component is how Streamlit is made to serve plotly.js from the installed package, offline.
    served = declare_component("plotly", path=Path(plotly.__file__).with_name("package_data"))
    return {"library": f"component/{served.name}/plotly.min.js"}


def _mount(key: str, data: bytes, **callbacks: Callable[[], None]) -> None:
    component = st.components.v2.component(
        "permlearn_player",
        js=assets.script(Path(__file__).with_suffix(".js")),
        css=assets.styles(),
        isolate_styles=False,
    )
    component(key=key, data=data, default=None, width="stretch", height="content", **callbacks)
