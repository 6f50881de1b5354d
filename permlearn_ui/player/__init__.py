"""One generic player. Python builds the figures and says what changes; a short script only draws."""

from permlearn_ui.player.component import play, show
from permlearn_ui.player.movie import Cells, Frame, Logs, Movie, Panel

__all__ = ["Cells", "Frame", "Logs", "Movie", "Panel", "play", "show"]
