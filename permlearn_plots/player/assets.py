"""The player's script and styles. There is no build step: the files are simply joined."""

from functools import cache
from pathlib import Path

_HERE = Path(__file__).parent
_SCRIPTS = ("wire.js", "reel.js", "redraw.js", "image.js", "panel.js", "player.js")


def script(host: Path) -> str:
    """The player, followed by the script that joins it to its surroundings."""
    return _joined(*(_HERE / name for name in _SCRIPTS), host)


def styles(*before: Path) -> str:
    return _joined(*before, _HERE / "player.css")


@cache
def _joined(*paths: Path) -> str:
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)
