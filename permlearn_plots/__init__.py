"""From the engine's results to figures, players and offline files. Nothing here needs a server."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from permlearn_plots.notebook.plots import plot

__all__ = ["plot"]


def __getattr__(name: str) -> object:
    """Plotly, pandas and the engine are loaded only for those who plot."""
    if name != "plot":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from permlearn_plots.notebook.plots import plot

    return plot
