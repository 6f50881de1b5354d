"""Sequences in colour: their shares over time, and the sequences themselves as rows."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from permlearn_core.arrays import Ints
from permlearn_core.spectral import END, Sample
from permlearn_core.spectral.findings.evidence import ids_of
from permlearn_core.spectral.sample import Codes
from permlearn_plots.drawing import style
from permlearn_plots.drawing.style import GREY, axis, figure
from permlearn_plots.player import Panel
from permlearn_plots.text import for_plotly, short_names

# The usual eight, and then more of Paul Tol's.
PALETTE = (
    *(style.BLUE, style.ORANGE, style.GREEN, style.RED, style.PINK, style.SKY, style.PURPLE, style.OLIVE),
    *("#882255", "#eedd66", "#44bb99", "#8c5a2b", "#ffaabb", "#4b3f9e", "#bbcc33", "#117733", "#aaddee"),
)
MOST_COLUMNS = 120
_ENDED = style.tint(GREY, 0.25)
_OTHERS = "⟨others⟩"
# A line of the key: its height, how many characters it takes, and their width in pixels.
_KEY_LINE, _KEY_CHARACTERS, _KEY_PIXELS = 21, 160, 6


def labels(names: Iterable[str], most: int = 24) -> list[str]:
    return list(map(for_plotly, short_names(names, most)))


def named_ticks(names: Sequence[str], most: int = 24, **more: Any) -> dict[str, Any]:
    """Ticks by place, since Plotly would take a symbol such as 007 for a number."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": labels(names, most)}
    return {"type": "linear", "zeroline": False, "showgrid": False, **ticks, **more}


@dataclass(frozen=True)
class Colours:
    """The symbols that have a colour of their own, in the order of the palette. The others share grey."""

    symbols: Sequence[str]

    @classmethod
    def by(cls, shares: "pd.Series[float]") -> "Colours":
        return cls(list(shares.drop(END, errors="ignore").nlargest(len(PALETTE)).index))

    def of(self, symbol: str) -> str:
        if symbol in self.symbols:
            return PALETTE[self.symbols.index(symbol)]
        return _ENDED if symbol == END else GREY

    def key(self, name: str, shown: Iterable[str]) -> list[Panel]:
        symbols = set(shown)
        texts = [symbol for symbol in self.symbols if symbol in symbols]
        texts += [*([_OTHERS] if symbols - {*texts, END} else []), *(symbols & {END})]
        return key(name, texts, list(map(self.of, texts)))

    def pooled(self, shares: pd.DataFrame) -> pd.DataFrame:
        """A column for each colour that has a share."""
        own = [symbol for symbol in self.symbols if symbol in shares]
        others = shares.drop(columns=[*own, END], errors="ignore").sum(axis=1).rename(_OTHERS)
        table = pd.concat([shares[own], others, shares.filter([END])], axis=1)
        return table.loc[:, table.max() > 1e-4]


def stacked(shares: pd.DataFrame, colours: Colours, across: str) -> go.Figure:
    """A column of shares for each row of the table. `across` names its index."""
    table = colours.pooled(shares)
    names = dict(zip(table, labels(table.columns), strict=True))
    bars = [
        {
            "type": "bar",
            "x": table.index.to_numpy(),
            "y": table[symbol].to_numpy().round(4),
            "name": names[symbol],
            "marker": {"color": colours.of(symbol), "line": {"width": 0}},
            "hovertemplate": f"{across} %{{x}}: %{{y:.1%}} %{{fullData.name}}<extra></extra>",
        }
        for symbol in table.columns
    ]
    return figure(
        *bars,
        barmode="stack",
        bargap=0,
        xaxis=axis(across, **whole_ticks(len(table))),
        yaxis={"range": [0, 1], "tickformat": ".0%", "showgrid": False},
        showlegend=False,
    )


def whole_ticks(count: int) -> dict[str, Any]:
    return {"tickformat": ",d", "showgrid": False, "zeroline": False, **({"dtick": 1} if count < 9 else {})}


@dataclass(frozen=True)
class Rows:
    """Row r shows the events `firsts[r]` to `lasts[r]`, from 0 and exclusive, of sequence `owners[r]`."""

    sample: Sample
    owners: Ints
    firsts: Ints
    lasts: Ints

    @classmethod
    def spread(cls, sample: Sample, most: int, among: Ints | None = None) -> "Rows":
        """Up to `most` sequences, evenly spaced and sorted by their symbols. A few long ones are wrapped."""
        among = np.arange(len(sample)) if among is None else among
        chosen = among[np.linspace(0, len(among) - 1, min(most, len(among))).round().astype(np.intp)]
        width = min(max(int(np.quantile(sample.lengths, 0.95, method="higher")), 1), MOST_COLUMNS)
        chosen = np.array(sorted(chosen, key=lambda index: _codes(sample, index)[:width].tolist()), np.intp)
        lines = np.clip(-(-sample.lengths[chosen] // width), 1, max(most // (2 * len(among) or 1), 1))
        owners = np.repeat(chosen, lines)
        firsts = (np.arange(len(owners)) - np.repeat(lines.cumsum() - lines, lines)) * width
        return cls(sample, owners, firsts, np.minimum(firsts + width, sample.lengths[owners]))

    @property
    def spans(self) -> list[tuple[int, slice]]:
        return list(
            zip(self.owners.tolist(), map(slice, self.firsts.tolist(), self.lasts.tolist()), strict=True)
        )

    def by_symbol(self, colours: Colours) -> dict[str, Any]:
        place_of = {symbol: place for place, symbol in enumerate(colours.symbols)}
        places = np.array([place_of.get(symbol, len(PALETTE)) for symbol in self.sample.alphabet])
        cells = [places[_codes(self.sample, owner)[span]] for owner, span in self.spans]
        return self.heatmap(cells, [*PALETTE, GREY])

    def heatmap(
        self, cells: Sequence[Ints], palette: Sequence[str], notes: Sequence[Sequence[str]] | None = None
    ) -> dict[str, Any]:
        """`cells` index `palette`. Pointing at one names its event and note, and a click gives its row."""
        width, ids = max(max(map(len, cells)), 1), ids_of(self.sample)
        table, texts = (
            np.full((len(cells), width), np.nan, np.float32),
            np.full((len(cells), width), "", object),
        )
        names = labels(self.sample.alphabet, 60)
        for row, ((owner, span), name) in enumerate(
            zip(self.spans, labels(ids[self.owners], 40), strict=True)
        ):
            codes = _codes(self.sample, owner)[span].tolist()
            table[row, : len(codes)] = cells[row]
            texts[row, : len(codes)] = [
                f"{name}, event {span.start + place + 1}: {names[code]}{notes[row][place] if notes else ''}"
                for place, code in enumerate(codes)
            ]
        edges = np.linspace(0, 1, len(palette) + 1).tolist()
        return {
            "type": "heatmap",
            "z": table,
            "x0": 1,
            "dx": 1,
            "zmin": -0.5,
            "zmax": len(palette) - 0.5,
            "colorscale": [[edge, own] for at, own in enumerate(palette) for edge in edges[at : at + 2]],
            "showscale": False,
            "hoverongaps": False,
            "hovertext": texts.tolist(),
            "hoverinfo": "text",
            "customdata": [[row] * width for row in range(len(cells))],
            "xgap": 1 if width <= 30 and len(cells) <= 30 else 0,
            "ygap": 2 if len(cells) <= 30 else 0,
        }


def rows_figure(heatmap: dict[str, Any], *more: dict[str, Any], **layout: Any) -> go.Figure:
    axes = {
        "xaxis": axis("Position", **whole_ticks(heatmap["z"].shape[1])),
        "yaxis": {"visible": False, "autorange": "reversed"},
    }
    return figure(heatmap, *more, **{**axes, "margin": {"l": 8}, "showlegend": False, **layout})


def key(name: str, texts: Sequence[str], colours: Sequence[str]) -> list[Panel]:
    """A row that says what the colours of the figures below it stand for."""
    lines, used = [""], 0
    for text, colour in zip(short_names(texts, 30), colours, strict=True):
        width = len(text) + 4
        if used + width > _KEY_CHARACTERS:
            lines, used = [*lines, ""], 0
        lines[-1] += (
            f'<span style="color:{colour};font-size:16px">■</span> {for_plotly(text)}&nbsp;&nbsp;&nbsp;'
        )
        used += width
    place = {"xref": "paper", "yref": "paper", "x": 0, "y": 0.5, "xanchor": "left", "yanchor": "middle"}
    words = {"text": "<br>".join(lines), "showarrow": False, "align": "left", **place}
    hidden = {"visible": False, "fixedrange": True}
    drawn = figure(annotations=[words], xaxis=hidden, yaxis=hidden, margin=dict.fromkeys("lrtb", 0))
    widest = used if len(lines) == 1 else _KEY_CHARACTERS
    return [Panel(f"{name}-key", "", drawn, _KEY_LINE * len(lines) + 4, least_width=_KEY_PIXELS * widest)]


def _codes(sample: Sample, index: int) -> Codes:
    return sample.codes[sample.offsets[index] : sample.offsets[index + 1]]
