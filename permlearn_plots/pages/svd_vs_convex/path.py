"""One method's path by itself, without the comparison that the page sets it in."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.convergence import Convergence
from permlearn_plots.drawing.style import axis, colour_of, figure, line
from permlearn_plots.pages.svd_vs_convex.dials import spectrum_panel, tau_axis
from permlearn_plots.pages.svd_vs_convex.wording import NAMES, spell_tau
from permlearn_plots.player import Frame, Movie, Panel

Stop = tuple[float, float, Floats, Convergence | None]
"""A tau, the value there, the singular values of B, and the solver's record."""


def path_movie(stops: Sequence[Stop], measure: str) -> Movie:
    """Frames run from small tau to large, as on the page."""
    taus, values, spectra, records = zip(*sorted(stops, key=lambda stop: stop[0]), strict=True)

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for place in range(start, stop):
            spectrum = np.append(spectra[place], np.nan)
            kept = {"data[0].x": np.arange(1, len(spectrum) + 1), "data[0].y": spectrum}
            readouts = {measure: f"{values[place]:.4g}", "Rank of B": str(len(spectra[place]))}
            changes: dict[str, Mapping[str, object]] = {"path": {"cursor": taus[place]}, "spectrum": kept}
            yield Frame(spell_tau(taus[place]), changes, f"The solver {records[place]}.", readouts)

    across = tau_axis("τ, the price of a state (fewer states →)", taus[0] / 1.5, taus[-1] * 1.5)
    spectrum = spectrum_panel("spectrum", "convex", "Singular values of B", spectra)
    panel = path_panel(taus, values, "convex", across, measure)
    row = [panel, replace(spectrum, height=panel.height)]
    return Movie(None, [row], len(taus), frames, "Tau", len(taus) // 2)


def path_panel(
    settings: Sequence[float], values: Sequence[float], method: str, across: dict[str, object], measure: str
) -> Panel:
    curve = line(settings, values, NAMES[method], colour_of(method), mode="lines+markers")
    drawn = figure(curve, xaxis=across, yaxis=axis(measure, type="log"))
    return Panel("path", f"{NAMES[method]}: {measure.lower()}", drawn)
