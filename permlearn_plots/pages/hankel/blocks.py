"""Hankel blocks as heatmaps, and the movie in which a growing sample opens the gap in the spectrum."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.spectral import Hankel, spell
from permlearn_core.spectral.experiments import Recovery, least_states
from permlearn_core.spectral.sample import String
from permlearn_plots.drawing.matrices import MOST_ROW_NAMES, boxes, heatmap, item_axis, weight_colours
from permlearn_plots.drawing.style import GREY, RED, axis, colour_of, dots, figure, line, log_axis
from permlearn_plots.player import Frame, HoverLayers, Movie, Panel

_MOST_NUMBERED = 7
_MOST_VALUES = 12
_OPENING_SIZE = 1_000


def block_panel(
    name: str, title: str, exact: Hankel, hover: str, *more: dict[str, Any], height: int = 350
) -> Panel:
    """Shows `exact` until a frame changes it. In `hover`, `%{customdata[0]}` names the cell's string."""
    colours = weight_colours(20) | {"zmax": float(exact.H.max()) or 1.0}
    numbers = {"texttemplate": "%{z:.3~f}"} if max(exact.H.shape) <= _MOST_NUMBERED else {}
    gap = int(max(exact.H.shape) <= MOST_ROW_NAMES)
    cells = heatmap(colours, exact.H, xgap=gap, ygap=gap, hoverongaps=False, **numbers)
    cells |= {
        "customdata": _cell_names(exact)[..., None].tolist(),
        "hovertemplate": f"{hover}<extra></extra>",
    }
    prefixes, suffixes = (
        [spell(string) for string in side] for side in (exact.basis.prefixes, exact.basis.suffixes)
    )
    drawn = figure(
        cells,
        *more,
        xaxis=item_axis(suffixes, **axis("Suffix"), range=[0.5, len(suffixes) + 0.5]),
        yaxis=item_axis(prefixes, **axis("Prefix")),
        showlegend=False,
    )
    return Panel(name, title, drawn, height, least_width=300)


def _cell_names(hankel: Hankel) -> np.ndarray:
    basis = hankel.basis
    return np.array(
        [[f"{spell(p)} · {spell(s)} = <b>{spell(p + s)}</b>" for s in basis.suffixes] for p in basis.prefixes]
    )


def sample_movie(key: Hashable, recovery: Recovery, blocks: Sequence[Hankel], marked: String | None) -> Movie:
    """A frame for each of `blocks`. The cells that hold the string `marked` are outlined."""
    exact, names = recovery.exact, _cell_names(recovery.exact)
    rows, columns = np.nonzero(exact.cells_of(marked)) if marked is not None else (np.empty(0), np.empty(0))
    outline = line(*boxes(columns + 0.5, rows + 0.5, 1, 1), "Picked out", RED, hoverinfo="skip")

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for block in blocks[start:stop]:
            noise, clear = recovery.noise(block), recovery.above_noise(block)
            yield Frame(
                f"{block.size:,} strings",
                {
                    "sampled": {
                        "data[0].z": block.H,
                        "data[0].customdata": HoverLayers([names, np.char.mod("%d", block.counts)]),
                        "data[0].hovertemplate": (
                            f"%{{customdata[0]}}<br>counted %{{customdata[1]}} / {block.size:,} strings"
                            "<br>= %{z:.4~g}<extra></extra>"
                        ),
                    },
                    "spectrum": {"data[1].y": _spectrum(block), "data[2].y": np.full(2, noise)},
                },
                _caption(exact, clear, least_states(recovery.target)),
                {
                    "States in the model": str(recovery.target.states),
                    "Rank of the exact block": str(exact.rank),
                    "Rank of the sampled block": str(block.rank),
                    "Noise, |sampled − exact|₂": f"{noise:.3g}",
                    "Singular values above it": str(clear),
                },
            )

    row = [
        block_panel("exact", "Exact block", exact, "%{customdata[0]}<br>exactly %{z:.4~g}", outline),
        block_panel("sampled", "Sampled block, on the same colour scale", exact, "", outline),
        _spectrum_panel(exact, blocks),
    ]
    opening = sum((block.size or 0) < _OPENING_SIZE for block in blocks)
    return Movie(key, [row], len(blocks), frames, "Sample size", opening, speed=2)


def _caption(exact: Hankel, clear: int, needed: int) -> str:
    if not exact.rank:
        return "Every string in this block has probability 0, so it reveals no state. Enlarge the basis."
    if exact.rank == exact.basis.most_rank:
        return (
            f"The exact block has full rank, {exact.rank}, so no singular value is 0 and there is no gap to "
            "see. A larger basis would show whether there are more states."
        )
    if exact.rank < needed:
        return (
            f"The exact block has rank {exact.rank}, but the model needs {needed} states. This basis is "
            "incomplete, so even a clear gap counts too few. Enlarge the basis."
        )
    if clear < exact.rank:
        return (
            f"The exact block has rank {exact.rank}, but the noise hides {exact.rank - clear} of those "
            "singular values. This sample is too small to count the states by."
        )
    return (
        f"The singular values up to number {clear} stand above the noise, and the rest are noise alone. The "
        "gap after them gives the rank, and a larger sample widens it."
    )


def _spectrum(hankel: Hankel) -> Floats:
    values = hankel.singular_values[:_MOST_VALUES]
    return np.where(np.arange(len(values)) < hankel.rank, values, np.nan)


def _spectrum_panel(exact: Hankel, blocks: Sequence[Hankel]) -> Panel:
    values = _spectrum(exact)
    places, ends = np.arange(1, len(values) + 1), [0.5, len(values) + 0.5]
    top = 2 * (max(block.singular_values[0] for block in (exact, *blocks)) or 1)
    hover = {"hovertemplate": "no. %{x}: %{y:.3g}"}
    drawn = figure(
        dots(places, values, "Exact", {"color": GREY, "size": 14, "symbol": "circle-open"}, **hover),
        dots(places, values, "Sampled", {"color": colour_of("svd"), "size": 8}, **hover),
        line(ends, [None, None], "Noise", RED, "dash", hoverinfo="skip"),
        xaxis=axis("Place; zeros are not drawn", type="linear", range=ends, dtick=1),
        yaxis=log_axis("Singular value", np.nanmin([top * 2e-5, *values / 2]), top),
    )
    return Panel("spectrum", "Leading singular values", drawn, 350, least_width=300)
