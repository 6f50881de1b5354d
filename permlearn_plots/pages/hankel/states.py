"""The state diagram of a small probabilistic automaton. Points in the plane are complex numbers."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from permlearn_core.arrays import Bools
from permlearn_core.spectral import Automaton
from permlearn_plots.drawing.style import BLUE, GREY, RED, figure, line, tint

_Points = NDArray[np.complex128]

_MOST_LINES = 3
_ARROWS_A_STATE = 2
_ALONG = np.linspace(0, 1, 41)


class StateDiagram:
    """States on a ring, with an arrow wherever some symbol leads from one to another."""

    def __init__(self, model: Automaton) -> None:
        self.model, n = model, model.states
        turn = np.pi if n < 3 else np.pi / 2 + np.pi / n * (n % 2 == 0) + 2 * np.pi / n * (n == 3)
        self._outward = np.exp(1j * (turn - 2 * np.pi * np.arange(n) / n))
        self._centres = self._outward * (n > 1)
        self._radius = 0.36 if n <= 4 else 0.6 * np.sin(np.pi / n)
        weights = model.operators.sum(axis=0)
        self._joined = weights > 0
        self._pruned = n > 4 and self._joined.sum() > _ARROWS_A_STATE * n
        if self._pruned:
            self._joined &= np.argsort(np.argsort(-weights)) < _ARROWS_A_STATE
        self._curves = {(i, j): self._curve(i, j) for i, j in np.argwhere(self._joined).tolist()}
        crosses = any(not self._are_near(i, j) for i, j in self._curves)
        self._labelled = not crosses and (model.operators > 0).sum(axis=0).max() <= _MOST_LINES

    @property
    def title(self) -> str:
        subject = f"Each state's {_ARROWS_A_STATE} likeliest moves" if self._pruned else "The states"
        key = "an arrow has a symbol and its chance" if self._labelled else "point at a dot for the chances"
        return f"{subject}; {key}"

    def figure(self) -> go.Figure:
        """Trace 1 takes the result of `arrows`, to pick some out."""
        rings = _one_line([centre + self._radius * np.exp(2j * np.pi * _ALONG) for centre in self._centres])
        hidden = {"visible": False, "fixedrange": True}
        reach = np.concatenate([rings[~np.isnan(rings)], *self._curves.values()])
        return figure(
            line(*self.arrows(self._joined), "Moves", GREY, hoverinfo="skip")
            | {"line": {"color": GREY, "width": 1.3}},
            line([None], [None], "This symbol", RED, hoverinfo="skip"),
            line(
                rings.real,
                rings.imag,
                "States",
                BLUE,
                hoverinfo="skip",
                fill="toself",
                fillcolor=tint(BLUE, 0.12),
            ),
            self._state_labels(),
            self._arrow_labels(),
            xaxis=hidden | {"range": [reach.real.min() - 0.45, reach.real.max() + 0.45]},
            yaxis=hidden
            | {
                "range": [reach.imag.min() - 0.25, reach.imag.max() + 0.5 * self._labelled + 0.1],
                "scaleanchor": "x",
            },
            margin={"l": 0, "r": 0, "t": 0, "b": 0},
            showlegend=False,
        )

    def arrows(self, chosen: Bools) -> tuple[Any, Any]:
        """x and y of the arrows that `chosen` (n, n) marks."""
        strokes = []
        for (i, j), curve in self._curves.items():
            if chosen[i, j]:
                back = 0.11 * (curve[-3] - curve[-1]) / abs(curve[-3] - curve[-1])
                strokes += [curve, curve[-1] + back * np.array([np.exp(0.4j), 0, np.exp(-0.4j)])]
        points = _one_line(strokes)
        return points.real, points.imag

    def _are_near(self, i: int, j: int) -> bool:
        return abs(i - j) in (0, 1, self.model.states - 1)

    def _curve(self, i: int, j: int) -> _Points:
        start, end = self._centres[i], self._centres[j]
        if i == j:
            ring = 0.6 * np.exp(2j * np.pi * _ALONG)
            points = start + self._radius * self._outward[i] * (1.2 - ring)
        else:
            # Opposite arrows bow to opposite sides.
            bow = (
                (0.7 if self._joined[j, i] and self._are_near(i, j) else 0.2)
                * 1j
                * (end - start)
                * _ALONG
                * (1 - _ALONG)
            )
            points = start + (end - start) * _ALONG + bow
        outside: _Points = points[np.minimum(abs(points - start), abs(points - end)) >= self._radius]
        return outside

    def _state_labels(self) -> dict[str, Any]:
        details = []
        for start, stop in zip(self.model.initial, self.model.final, strict=True):
            stops = stop > 0 and not self.model.endless
            details.append(
                (f"<br>start {start:.2g}" if start else "") + (f"<br>stop {stop:.2g}" if stops else "")
            )
        roomy = self.model.states <= 5
        texts = [f"<b>{state}</b>{detail * roomy}" for state, detail in enumerate(details, 1)]
        return _labels(
            self._centres, texts, [f"State {state}{detail}" for state, detail in enumerate(details, 1)]
        )

    def _arrow_labels(self) -> dict[str, Any]:
        places, texts, hovers = [], [], []
        for (i, j), curve in self._curves.items():
            weights = zip(self.model.alphabet, self.model.operators[:, i, j], strict=True)
            text = "<br>".join(f"<b>{symbol}</b> {weight:.2g}" for symbol, weight in weights if weight)
            chord = self._centres[j] - self._centres[i]
            aside = self._outward[i] if i == j else 1j * chord / abs(chord)
            middle = curve[len(curve) // 2]
            bows_inward = self.model.states > 2 and (aside * middle.conjugate()).real < 0
            if bows_inward and self._joined[j, i]:
                aside = -aside  # Labels would collide inside the ring, so this one goes between the pair.
            clearance = 0.27 * aside.real + 1j * (0.12 + 0.07 * text.count("<br>")) * aside.imag
            places.append(middle + clearance * self._labelled)
            texts.append(text if self._labelled else "●")
            hovers.append(f"From state {i + 1} to state {j + 1}<br>{text}")
        return _labels(np.array(places, dtype=np.complex128), texts, hovers)


def _labels(places: _Points, texts: list[str], hovers: list[str]) -> dict[str, Any]:
    where = {"x": places.real, "y": places.imag}
    return {
        "type": "scatter",
        "mode": "text",
        **where,
        "text": texts,
        "hovertext": hovers,
        "hoverinfo": "text",
    }


def _one_line(strokes: list[_Points]) -> _Points:
    gap = np.array([complex(np.nan, np.nan)])
    return np.concatenate([gap, *(np.append(stroke, gap) for stroke in strokes)])
