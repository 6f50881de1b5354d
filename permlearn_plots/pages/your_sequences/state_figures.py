"""Figures of hidden states: their moves, their symbols, one sequence's posterior, and the evidence."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from permlearn_core.arrays import Ints
from permlearn_core.spectral.findings.states import States
from permlearn_plots.drawing.style import BLUE, GREY, ORANGE, axis, dots, figure, line, tint
from permlearn_plots.pages.your_sequences.pictures import (
    MOST_COLUMNS,
    PALETTE,
    Colours,
    labels,
    named_ticks,
    whole_ticks,
)
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_names, shortener

_LEAST_DRAWN = 0.1
_MOST_LABELLED_MOVES = 16
_MOST_NAMED_EVENTS = 40
_NODE = 0.17
_WIDTH = 1.5


def titles(states: States, most: int | None = None) -> list[str]:
    names = _short_names(states, most) if most else states.names
    return [f"{number}: {name}" for number, name in enumerate(names, 1)]


def _short_names(states: States, most: int) -> list[str]:
    """A state is named after its symbols, which must stay as different as they were."""
    return short_names(map(shortener(states.model.alphabet, most), states.names), most)


def colours_of(states: States, colours: Colours) -> list[str]:
    """A state takes the colour of its likeliest symbol, unless a commoner state has."""
    wanted = [colours.of(states.model.alphabet[code]) for code in states.emissions.argmax(axis=1)]
    used = len(colours.symbols)
    spare = [colour for colour in (*PALETTE[used:], *PALETTE[:used]) if colour not in wanted] or [GREY]
    taken: list[str] = []
    for colour in wanted:
        taken.append(spare[sum(own in spare for own in taken) % len(spare)] if colour in taken else colour)
    return taken


def diagram(states: States, palette: Sequence[str]) -> Panel:
    """The states on a ring, as complex numbers, with the end among them if there is one."""
    leaving = states.moves * (1 - np.eye(states.count, states.count + 1))
    leaving /= np.maximum(leaving.sum(axis=1, keepdims=True), 1e-12)
    ends = bool(states.ended.any())
    turns = np.exp(1j * np.pi * (1 - 2 * np.arange(states.count + ends) / (states.count + ends)))
    places = _WIDTH * turns.real + 1j * turns.imag
    names, notes = [*map(for_plotly, titles(states, 60)), "the end"], []
    for name, share, stay in zip(_short_names(states, 22), states.shares, states.stays, strict=True):
        stays = f"stays {stay:,.{int(stay < 10)}f}" if stay < 1e4 else "never left"
        notes.append(f"<b>{for_plotly(name)}</b><br>{share:.0%}, {stays}")
    sides = [
        "middle left"
        if turn.real < -0.3
        else "middle right"
        if turn.real > 0.3
        else "top center"
        if turn.imag > 0
        else "bottom center"
        for turn in turns
    ]
    sizes = [*(18 + 26 * np.sqrt(states.shares)), 16][: len(places)]
    marker = {"size": sizes, "color": [*palette, GREY], "opacity": 1, "line": {"width": 0}}
    beside = {"mode": "markers+text", "text": [*notes, "the end"], "textposition": sides, "cliponaxis": False}
    nodes = dots(
        places.real, places.imag, "States", marker, hoverinfo="skip", textfont={"size": 11}, **beside
    )
    numbers = dots(places.real[: states.count], places.imag[: states.count], "Numbers", {}, hoverinfo="skip")
    numbers |= {
        "mode": "text",
        "text": list(map(str, range(1, states.count + 1))),
        "textfont": {"color": "white"},
    }
    drawn = figure(
        *_arrows(places, leaving[:, : len(places)], names, palette),
        nodes,
        numbers,
        xaxis={"visible": False, "range": [-2.9, 2.9], "fixedrange": True},
        yaxis={"visible": False, "range": [-1.45, 1.45], "fixedrange": True},
        margin={"l": 4, "r": 4, "b": 4},
        showlegend=False,
    )
    return Panel(
        "moves",
        f"Where each state leads when it is left: moves over {_LEAST_DRAWN:.0%}",
        drawn,
        300,
        1.3,
        460,
    )


def _arrows(
    places: Any, leaving: Any, names: Sequence[str], palette: Sequence[str]
) -> Iterator[dict[str, Any]]:
    moves, along = np.argwhere(leaving >= _LEAST_DRAWN), np.linspace(0, 1, 41)
    for source, target in moves.tolist():
        first, last, share = places[source], places[target], leaving[source, target]
        # Bowed to one side, so that the two ways between a pair of states stay apart.
        curve = first + (last - first) * (along + 0.45j * along * (1 - along))
        curve = curve[(abs(curve - first) > _NODE) & (abs(curve - last) > _NODE)]
        if len(curve) < 2:
            continue
        texts = [""] * len(curve)
        texts[len(curve) // 3] = f"{share:.0%}" if len(moves) <= _MOST_LABELLED_MOVES else ""
        head = {"symbol": "arrow", "angleref": "previous", "size": [0] * (len(curve) - 1) + [9 + 5 * share]}
        move = f"Leaving {names[source]}, {share:.0%} go to {names[target]}"
        yield line(curve.real, curve.imag, "Move", palette[source]) | {
            "mode": "lines+markers+text",
            "line": {"color": tint(palette[source], 0.6), "width": 0.8 + 3.5 * share},
            "marker": head | {"color": palette[source], "opacity": 1, "line": {"width": 0}},
            "text": texts,
            "textfont": {"size": 10},
            "hovertemplate": f"{move}<extra></extra>",
        }


def emissions(states: States, colours: Colours) -> Panel:
    table = colours.pooled(pd.DataFrame(states.emissions, columns=list(states.model.alphabet)))
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "x": table[symbol].to_numpy().round(4),
            "name": name,
            "text": [brief if share > 0.12 else "" for share in table[symbol]],
            "marker": {"color": colours.of(str(symbol))},
            "textposition": "inside",
            "insidetextanchor": "middle",
            "textangle": 0,
            "hovertemplate": "%{fullData.name}: %{x:.1%}<extra></extra>",
        }
        for symbol, name, brief in zip(
            table, labels(table.columns, 60), labels(table.columns, 14), strict=True
        )
    ]
    drawn = figure(
        *bars,
        barmode="stack",
        xaxis={"range": [0, 1], "tickformat": ".0%", "showgrid": False},
        yaxis=named_ticks([f"State {number + 1} " for number in range(states.count)], autorange="reversed"),
        margin={"b": 24},
        showlegend=False,
    )
    return Panel("emissions", "What each state emits", drawn, 300)


def posterior(states: States, path: Ints, index: int, first: int, palette: Sequence[str], name: str) -> Panel:
    """One sequence from its event `first`: each state's chance as bars, under its likeliest path."""
    span = slice(first, first + MOST_COLUMNS)
    chances, symbols = states.posterior(index)[span], states.sample[index][span]
    places, names = np.arange(len(symbols)) + first + 1, list(map(for_plotly, titles(states, 60)))
    events = [for_plotly(symbol) for symbol in map(shortener(states.sample.alphabet, 60), symbols)]
    bars = [
        {
            "type": "bar",
            "x": places,
            "y": chances[:, state].round(4),
            "name": names[state],
            "hovertext": events,
            "marker": {"color": palette[state]},
            "hovertemplate": "Event %{x}, %{hovertext}: %{y:.1%} in state %{fullData.name}<extra></extra>",
        }
        for state in range(states.count)
    ]
    path = path[span]
    marker = {"symbol": "square", "size": 8, "color": [palette[state] for state in path]}
    hover = {
        "hovertext": [f"On the likeliest path: {names[state]}" for state in path],
        "hoverinfo": "text",
    }
    xaxis = axis("Position", **whole_ticks(len(places)))
    if len(places) <= _MOST_NAMED_EVENTS:
        ticks = list(map(shortener(states.sample.alphabet, 12), symbols))
        xaxis = named_ticks(ticks) | {"tickvals": places, "tickfont": {"size": 10}}
    drawn = figure(
        *bars,
        dots(places, np.full(len(places), 1.08), "Likeliest path", marker, **hover),
        barmode="stack",
        bargap=0.08,
        xaxis=xaxis,
        yaxis={"range": [0, 1.14], "tickvals": [0, 0.5, 1, 1.08], "ticktext": ["0%", "50%", "", "path"]},
        showlegend=False,
    )
    return Panel("posterior", f"How sure each state is, in the sequence “{name}”", drawn, 260)


def evidence(states: States, spectrum: pd.DataFrame) -> list[Panel]:
    ranks, noise = spectrum.index.to_numpy(), spectrum["noise"].to_numpy()
    values = {"type": "bar", "x": ranks, "y": spectrum["singular value"].to_numpy(), "name": "Singular value"}
    drawn = figure(
        values | {"marker": {"color": ORANGE}},
        line([0.5, len(ranks) + 0.5], noise[:1].repeat(2), "Noise", GREY, "dash"),
        xaxis=axis("Rank", dtick=1),
        yaxis={"range": [0, 1.02], "hoverformat": ".3f"},
    )
    above = int((spectrum["singular value"] > noise).sum())
    panels = [Panel("hankel", f"The Hankel spectrum: {above} of {len(ranks)} above the noise", drawn, 200)]
    if states.choice and len(scores := states.choice.scores) > 1:
        drawn = figure(
            line(scores.index.to_numpy(), scores.to_numpy(), "Score", BLUE, mode="lines+markers"),
            dots([states.count], [scores[states.count]], "Shown", {"size": 13, "color": BLUE}),
            xaxis=axis("States", **whole_ticks(len(scores))),
            yaxis={"tickformat": ",.0f"},
            showlegend=False,
        )
        panels.append(Panel("scores", "What the states explain, less their price", drawn, 200))
    return panels
