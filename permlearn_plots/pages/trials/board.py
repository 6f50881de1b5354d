"""The panels that show one trial: W before, the loss, W after, the components and the regret."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import Run, Trial, Update
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.regret import regret_panel
from permlearn_plots.drawing.style import GREEN, figure
from permlearn_plots.pages.trials.components import LEADING, components_changes, components_panel
from permlearn_plots.player import HoverLayers, Logs, Panel

_MOST_MARKED = 30
_MOST_NUMBERED = 8
_CELL = "<b>%{customdata[0]}</b> at position %{x}<br>"


@dataclass(frozen=True)
class TrialBoard:
    """With `numbered`, small matrices show their entries, which is too slow for fast playback."""

    run: Run
    colour: str
    numbered: bool = False

    @cached_property
    def rows(self) -> Ints:
        return matrices.leading_items(self.run.best_permutation)

    @cached_property
    def _items(self) -> list[str]:
        return [self.run.items[row] for row in self.rows]

    @cached_property
    def _names(self) -> np.ndarray:
        return matrices.name_column(self._items)

    def panels(self) -> list[list[Panel]]:
        weights = matrices.weight_colours(self.run.n)
        marked = "; the draw is in green" if len(self.rows) <= _MOST_MARKED else ""
        return [
            [
                self._matrix_panel("before", f"W before the trial{marked}", weights, first=True),
                self._matrix_panel("loss", "Loss", matrices.loss_colours() | matrices.colour_bar()),
                self._matrix_panel("after", "W after the trial", weights | matrices.colour_bar()),
            ],
            [
                components_panel(len(self.rows), 205, self.run.comparator),
                regret_panel(self.run, self.colour, height=205),
            ],
        ]

    def _matrix_panel(self, name: str, title: str, colours: dict[str, Any], first: bool = False) -> Panel:
        n = len(self.rows)
        numbers = {"texttemplate": "%{z:.2f}"} if self.numbered and n <= _MOST_NUMBERED else {}
        ring = {"color": GREEN, "size": min(3 + 100 / n, 14), "line": {"color": "white", "width": 1}}
        if numbers:
            ring = {"symbol": "square-open", "color": GREEN, "size": 125 / n, "line": {"width": 2}}
        marks = {"type": "scatter", "mode": "markers", "marker": ring, "hoverinfo": "skip", "x": [], "y": []}
        crowded = {"tickfont": {"size": 12}} if n > 12 else {}
        rows = matrices.item_axis(self._items, automargin=False, visible=first, **crowded)
        left = 16 + 7 * max(map(len, rows["ticktext"])) if first else 5
        drawn = figure(
            matrices.heatmap(colours, hoverongaps=False, **numbers),
            marks,
            xaxis=matrices.position_axis(n, automargin=False),
            yaxis=rows,
            margin={"l": left, "r": 10 if first else 44, "t": 9, "b": 42, "autoexpand": False},
            showlegend=False,
        )
        return Panel(name, title, drawn, height=245, share=1 + (left - 39) / 340 * first, least_width=240)

    def changes(self, trial: Trial) -> dict[str, dict[str, Any]]:
        """The whole trial at once."""
        draw = trial.draw(LEADING)
        before, after = self._crop(trial.before), self._crop(trial.after)
        if trial.update and not trial.update.share:
            # The same logarithms as the hover uses, so that each matrix travels once.
            before, after = (
                Logs(self._crop(trial.update.log_old)),
                Logs(self._crop(trial.update.log_balanced)),
            )
        marked = np.arange(len(self.rows) if len(self.rows) <= _MOST_MARKED else 0)
        marks = {"data[1].x": draw.permutation[self.rows] + 1, "data[1].y": marked + 1} if len(marked) else {}
        arithmetic = self._arithmetic(trial)
        loss_hover = _hover(_CELL + "loss %{z:.4g}", self._names, np.zeros((1, len(self.rows))))
        return {
            "before": {"data[0].z": before} | arithmetic | marks,
            "loss": {"data[0].z": self._crop(trial.loss)} | loss_hover | marks,
            "after": {"data[0].z": after} | arithmetic,
            "components": components_changes(draw, self.rows),
            "regret": {"cursor": trial.t + 1},
        }

    def multiplied(self, update: Update) -> Logs:
        return Logs(self._crop(update.log_multiplied))

    def _crop(self, matrix: Floats) -> Any:
        return matrix[self.rows, : len(self.rows)]

    def _arithmetic(self, trial: Trial) -> dict[str, Any]:
        update, after = trial.update, self._crop(trial.after)
        if update is None:
            story = "old weight %{customdata[1]}<br>new weight %{customdata[2]}<br>"
            note = "This learner does not multiply the entries of W."
            return _hover(_CELL + story + note, self._names, self._crop(trial.before), after)

        layers = [
            self._names,
            Logs(self._crop(update.log_old)),
            self._crop(update.loss),
            Logs(self._crop(update.log_multiplier)),
            Logs(update.log_row[self.rows, None]),
            Logs(update.log_column[None, : len(self.rows)]),
            Logs(self._crop(update.log_balanced)),
        ]
        lines = ["old weight %{customdata[1]}"]
        if update.exponent != 1:
            layers.append(Logs(self._crop(update.log_kept)))
            pull = "" if update.log_anchor is None else ", drawn towards even weights,"
            lines.append(f"to the power {update.exponent:.4g} (new eta / old eta){pull} = %{{customdata[7]}}")
        lines += [
            f"× exp(−eta {update.eta:.4g} × loss %{{customdata[2]}}) = × %{{customdata[3]}}",
            "× row factor %{customdata[4]}",
            "× column factor %{customdata[5]}",
        ]
        if update.share:
            lines.append("= balanced weight %{customdata[6]}")
            lines.append(f"× (1 − {update.share:.4g}) + {update.share:.4g} / {self.run.n}, the share")
            layers.append(after)
        lines.append(f"= <b>new weight %{{customdata[{len(layers) - 1 if update.share else 6}]}}</b>")
        return _hover(_CELL + "<br>".join(lines), *layers)


def _hover(template: str, *layers: Any) -> dict[str, Any]:
    return {"data[0].hovertemplate": template + "<extra></extra>", "data[0].customdata": HoverLayers(layers)}
