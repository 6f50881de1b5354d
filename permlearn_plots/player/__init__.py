"""One generic player. Python builds the figures and says what changes; a short script only draws."""

from permlearn_plots.player.movie import Frame, HoverLayers, Logs, Movie, Panel, stoppable

__all__ = ["Frame", "HoverLayers", "Logs", "Movie", "Panel", "stoppable"]
