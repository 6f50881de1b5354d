"""The player's scripts and styles. There is no build step: the files are simply joined."""

from functools import cache
from pathlib import Path

PLAYER_SCRIPTS = ("wire.js", "reel.js", "redraw.js", "panel.js", "player.js")


@cache
def source(*names: str) -> str:
    return "\n".join(Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
