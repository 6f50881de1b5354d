"""What SVD learns of a known target, as movies: rank by rank, and as an exact block grows."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from permlearn_core.spectral import L1Error, spell
from permlearn_core.spectral.experiments.completeness import Corner
from permlearn_core.spectral.experiments.recovery import Learned, Recovery
from permlearn_plots.drawing.matrices import heatmap
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.drawing.style import BLUE, GREY, RED, axis, colour_of, dots, figure, line, log_axis
from permlearn_plots.pages.hankel.blocks import block_panel
from permlearn_plots.player import Frame, Movie, Panel

_SVD = colour_of("svd")
_HEIGHT = 350
_MOST_NUMBERED = 24
_WORST_DRAWN = 10.0


def rank_movie(key: Hashable, recovery: Recovery, learned: Sequence[Learned], needed: int) -> Movie:
    """`learned` runs from rank 1 up, and `needed` is the rank of the target."""
    errors = np.array([each.error for each in learned])
    verdict = (
        f"this basis reaches only {recovery.exact.rank}, so no choice of rank can recover it"
        if recovery.exact.rank < needed
        else f"of those tried here rank {errors.argmin() + 1} has the least error"
    )

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for rank, each in enumerate(learned[start:stop], start + 1):
            yield Frame(
                f"Rank {rank}",
                {
                    "operators": _operators(each),
                    "values": _values(recovery, each),
                    "errors": {"cursor": rank},
                },
                f"The target has rank {needed}, and {verdict}. " + _negatives(recovery, each),
                _readouts(each),
            )

    scale = [[0, RED], [0.5, "#f1f5f9"], [1, BLUE]]
    colours = {"colorscale": scale, "zmin": -1, "zmax": 1}
    cells = {"xgap": 1, "ygap": 1, "hoverongaps": False, "texttemplate": "%{text}"}
    operators = figure(
        heatmap(colours, hovertemplate="%{customdata}: %{z:.4g}<extra></extra>", **cells),
        xaxis=axis("To learned state", showgrid=False, zeroline=False, dtick=1),
        yaxis=axis("From learned state", showgrid=False, zeroline=False, autorange="reversed"),
    )
    drawn = np.clip(errors, 1e-6, _WORST_DRAWN)
    ranks = np.arange(1, len(learned) + 1)
    curve = figure(
        line(ranks, drawn, "SVD", _SVD, text=[f"{error:.4g}" for error in errors])
        | {"mode": "lines+markers", "hovertemplate": "rank %{x}: %{text}<extra></extra>"},
        xaxis=axis("Rank", type="linear", range=[0.5, len(learned) + 0.5], dtick=-(-len(learned) // 8)),
        yaxis=log_axis("L1 error", drawn.min() / 1.5, drawn.max() * 1.5),
    )
    capped = f", drawn up to {_WORST_DRAWN:g}" if errors.max() > _WORST_DRAWN else ""
    row = [
        Panel("operators", "Learned operators; red is negative", operators, _HEIGHT, 0.9, 260),
        _values_panel(recovery),
        Panel("errors", f"Error at each rank{capped}", curve, _HEIGHT, 0.8, 240),
    ]
    return Movie(key, [row], len(learned), frames, "Rank", min(needed, len(learned)) - 1, speed=1)


def basis_movie(key: Hashable, recovery: Recovery, corners: Sequence[Corner], needed: int) -> Movie:
    """It opens on the largest corner that is still incomplete."""

    def frames(start: int, stop: int) -> Iterator[Frame]:
        for corner in corners[start:stop]:
            (rows, columns), rank = corner.hankel.H.shape, corner.hankel.rank
            shown = np.full(recovery.exact.H.shape, np.nan)
            shown[:rows, :columns] = corner.hankel.H
            verdict = (
                f"Incomplete: these prefixes and suffixes reveal {rank} of the {counted(needed, 'state')} "
                "needed. The statistics are exact, so no amount of data would remove the error."
                if rank < needed
                else "Complete: the block has the target's rank, so every probability is recovered."
            )
            yield Frame(
                f"A block of {rows} × {columns}",
                {"block": {"data[0].z": shown}, "values": _values(recovery, corner.learned)},
                verdict,
                {"Rank of the block": f"{rank} of {needed}"} | _readouts(corner.learned),
            )

    block = block_panel(
        "block", "The exact block so far", recovery.exact, "%{customdata[0]}<br>exactly %{z:.4~g}"
    )
    incomplete = sum(corner.hankel.rank < needed for corner in corners)
    rows = [[block, _values_panel(recovery)]]
    return Movie(key, rows, len(corners), frames, "Basis size", max(incomplete - 1, 0), speed=1)


def describe_error(l1: L1Error) -> str:
    total = r"The L1 error is $\sum_x \lvert \text{learned}(x) - \text{true}(x) \rvert$"
    if l1.endless:
        return f"{total}, over all beginnings $x$ of {l1.length} symbols."
    return f"{total}, over all strings $x$ up to length {l1.length}: {l1.mass:.1%} of the probability."


def _readouts(learned: Learned) -> dict[str, str]:
    return {
        "L1 error": f"{learned.error:.4g}",
        "Negative values": f"{learned.negatives} of the {len(learned.values)} shortest strings",
    }


def _negatives(recovery: Recovery, learned: Learned) -> str:
    if not learned.negatives:
        return "No string drawn gets a negative value, though nothing in the method forbids it."
    worst = int(learned.values.argmin())
    return (
        f"Nothing keeps the values positive: {spell(recovery.strings[worst])} gets "
        f"{learned.values[worst]:.3g}, where the truth is {recovery.truth[worst]:.3g}."
    )


def _operators(learned: Learned) -> dict[str, object]:
    """One below another, with an empty row between."""
    model, n = learned.automaton, learned.automaton.states
    grid = np.pad(model.operators, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, n)[:-1]
    rows = [(symbol, i) for symbol in model.alphabet for i in range(1, n + 2)][:-1]
    numbered = n <= 7 and len(grid) <= _MOST_NUMBERED
    return {
        "data[0].z": grid,
        "data[0].text": [
            [f"{cell:.2f}" if numbered and np.isfinite(cell) else "" for cell in row] for row in grid
        ],
        "data[0].customdata": [[f"B[{symbol}], from {i} to {j + 1}" for j in range(n)] for symbol, i in rows],
        "layout.yaxis.tickvals": [place * (n + 1) + (n + 1) / 2 for place in range(len(model.alphabet))],
        "layout.yaxis.ticktext": [f"B[{symbol}]" for symbol in model.alphabet],
    }


def _span(recovery: Recovery) -> tuple[float, float]:
    """The ends of both axes. A logarithmic axis has no 0, so whatever is smaller is drawn at the low end."""
    positive = recovery.truth[recovery.truth > 0] if recovery.truth.any() else np.ones(1)
    return max(float(positive.min()) / 30, 1e-9), 2 * float(positive.max())


def _values(recovery: Recovery, learned: Learned) -> dict[str, object]:
    sizes, negative = np.clip(np.abs(learned.values), *_span(recovery)), learned.values < 0
    hovers = [
        f"<b>{spell(string)}</b><br>true {true:.3g}<br>learned {value:.3g}"
        for string, true, value in zip(recovery.strings, recovery.truth, learned.values, strict=True)
    ]
    return {
        "data[1].y": np.where(negative, np.nan, sizes),
        "data[2].y": np.where(negative, sizes, np.nan),
        "data[1].text": hovers,
        "data[2].text": hovers,
    }


def _values_panel(recovery: Recovery) -> Panel:
    low, high = _span(recovery)
    truth = np.maximum(recovery.truth, low)

    def scale(title: str) -> dict[str, Any]:
        drawn = log_axis(title, low / 2, high * 1.5)
        ticks = [
            10.0**power for power in range(0, -9, -1 if high / low < 1e5 else -2) if 10.0**power > 4 * low
        ]
        floor = "0" if title.startswith("True") and low > 1e-9 else "≈0"
        return drawn | {"tickvals": [*ticks, low], "ticktext": [*(f"{tick:g}" for tick in ticks), floor]}

    hover = {"hovertemplate": "%{text}<extra></extra>"}
    drawn = figure(
        line([low, high], [low, high], "Equal", GREY, "dot", hoverinfo="skip"),
        dots(truth, truth, "Learned", {"color": _SVD, "size": 7, "opacity": 0.8}, **hover),
        dots(truth, truth, "Negative, by its size", {"color": RED, "size": 9, "symbol": "x"}, **hover),
        xaxis=scale("True probability"),
        yaxis=scale("Learned value"),
    )
    return Panel(
        "values", f"Learned against true, for {counted(len(truth), 'string')}", drawn, _HEIGHT, 1.3, 340
    )
