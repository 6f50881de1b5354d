"""The panels that show one trial: the ranking, W before, the loss, W after, the components and the regret."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from permlearn_core.arrays import Floats, Ints
from permlearn_core.permutations import LeadingTerms, Rankings, Run, Trial, Update
from permlearn_plots.drawing import matrices
from permlearn_plots.drawing.regret import regret_panel
from permlearn_plots.drawing.style import GREEN, GREY, figure, tint
from permlearn_plots.pages.trials.captions import mixed_from
from permlearn_plots.pages.trials.components import LEADING, components_changes, components_panel
from permlearn_plots.pages.trials.orders import OrderStrip
from permlearn_plots.pages.trials.outcome import Showdown, ranking_changes, ranking_panel
from permlearn_plots.player import HoverLayers, Logs, Panel
from permlearn_plots.text import for_plotly

_MOST_MARKED = 30
_MOST_NUMBERED = 8
_UPPER_HEIGHT, _LOWER_HEIGHT = 240, 175


@dataclass(frozen=True)
class TrialBoard:
    """With `close_up`, small matrices show their entries, which is too slow for fast playback.

    With `terms`, the components are a strip over the whole run, and without, pictures of this trial's own.
    """

    run: Run
    colour: str
    close_up: bool = False
    terms: LeadingTerms | None = None

    @cached_property
    def rows(self) -> Ints:
        return matrices.leading_items(self.run.best_permutation)

    @property
    def columns(self) -> int:
        return min(self.run.shape.m, matrices.MOST_DRAWN)

    @cached_property
    def _items(self) -> list[str]:
        return [self.run.items[row] for row in self.rows]

    @cached_property
    def _names(self) -> np.ndarray:
        return matrices.name_column(self._items)

    @cached_property
    def _places(self) -> np.ndarray | None:
        """None where they are only numbered."""
        places = self.run.places[: self.columns]
        return None if matrices.are_numbered(places) else np.array([list(map(for_plotly, places))], object)

    @cached_property
    def _strip(self) -> OrderStrip | None:
        return OrderStrip(self.terms, self.run.shape) if self.terms else None

    @property
    def _rankings(self) -> Rankings | None:
        return self.run.source.rankings

    @property
    def _numbered(self) -> bool:
        return self.close_up and max(self.run.shape.size) <= _MOST_NUMBERED and not self._covers

    @property
    def _covers(self) -> bool:
        return self.run.feedback == "chosen"

    @property
    def _compares_rankings(self) -> bool:
        """Not for a learner whose items can collide, nor for one that never sees the ranking."""
        is_fair = self.run.comparator == "permutation" and not self._covers
        return self._rankings is not None and is_fair and not self.close_up

    def panels(self) -> list[list[Panel]]:
        run, weights = self.run, matrices.weight_colours(self.run.shape.m)
        marked = "; the draw is green" if len(self.rows) <= _MOST_MARKED else ""
        losses = matrices.loss_colours() | matrices.colour_bar()
        upper = [ranking_panel(run.n, _UPPER_HEIGHT)] if self._compares_rankings else []
        upper.append(self._matrix_panel("before", f"Chances W before{marked}", weights, first=True))
        if self._covers:
            upper.append(self._matrix_panel("loss", "Loss L; grey is unseen", losses))
            upper.append(self._matrix_panel("estimates", "Mean loss seen so far", losses))
        else:
            upper.append(self._matrix_panel("loss", "Loss L of each choice", losses))
        upper.append(self._matrix_panel("after", "Chances W after", weights | matrices.colour_bar()))
        lower = (
            self._strip.panels(len(run), _LOWER_HEIGHT)
            if self._strip
            else [components_panel(len(self.rows), self.columns, _LOWER_HEIGHT, mixed_from(run))]
        )
        return [upper, [*lower, regret_panel(run, self.colour, _LOWER_HEIGHT)]]

    def _matrix_panel(self, name: str, title: str, colours: dict[str, Any], first: bool = False) -> Panel:
        n, longest = len(self.rows), max(len(self.rows), self.columns)
        dot = {"color": GREEN, "size": min(3 + 80 / longest, 14), "line": {"color": "white", "width": 1}}
        marks: dict[str, Any] = {"mode": "markers", "marker": dot}
        numbers = {}
        if self._numbered:
            marks = {"mode": "lines", "line": {"color": GREEN, "width": 2.5}}
            numbers = {"texttemplate": "%{z:.2f}", "textfont": {"size": min(90 / longest, 16)}}
        crowded = {"tickfont": {"size": 12}} if n > 12 else {}
        rows = matrices.item_axis(self._items, automargin=False, visible=first, **crowded)
        named = 16 + 6.5 * max(map(len, rows["ticktext"]))
        left = named if first else 5
        drawn = figure(
            matrices.heatmap(colours, hoverongaps=False, **numbers),
            {"type": "scatter", "hoverinfo": "skip", "x": [], "y": [], **marks},
            xaxis=matrices.place_axis(self.run.places[: self.columns], automargin=False),
            yaxis=rows,
            margin={"l": left, "r": 4 if first else 40, "t": 9, "b": 42, "autoexpand": False},
            plot_bgcolor=tint(GREY, 0.35),
            showlegend=False,
        )
        cells = 30 * longest if self._numbered else 145
        around = left + 4 if first else 45
        share, least = (175 + around) / 220, round(max(cells, 145) + around)
        alone: dict[str, Any] = {"yaxis": {"visible": True}, "margin": {"l": named, "r": 40}}
        return Panel(name, title, drawn, _UPPER_HEIGHT, share, least, alone)

    def showdown(self, trial: Trial) -> Showdown | None:
        if self._rankings is None or not self._compares_rankings:
            return None
        return Showdown.of(self._rankings, trial.t, trial.prediction)

    def changes(self, trial: Trial) -> dict[str, dict[str, Any]]:
        """The whole trial at once."""
        # The components come first, since finding them also draws the prediction.
        if self._strip:
            mixture = self._strip.changes(trial.t, trial.before)
        else:
            mixture = {"components": components_changes(trial.draw(LEADING), self.rows, self.columns)}
        before, after = self._crop(trial.before), self._crop(trial.after)
        if trial.update and not trial.update.share:
            # The same logarithms as the hover uses, so that each matrix travels once.
            before, after = (
                Logs(self._crop(trial.update.log_old)),
                Logs(self._crop(trial.update.log_balanced)),
            )
        absent = np.zeros(len(self.rows), dtype=np.bool_)
        if self._rankings is not None:
            absent = (self._rankings.start[trial.t] == self._rankings.stop[trial.t])[self.rows]
        loss = self._crop(trial.seen)
        if absent.any() or self.run.shape.forbidden is not None:
            loss = np.where(absent[:, None] | ~self._crop(self.run.shape.usable), np.nan, loss)
        marks, arithmetic = self._marks(trial.prediction, ~absent), self._arithmetic(trial)
        # A dot would hide the only cells that a learner with covered losses gets to see.
        loss_marks = {} if self._covers else marks
        changes = {
            "before": {"data[0].z": before} | arithmetic | marks,
            "loss": {"data[0].z": loss} | self.plain_hover(None, "loss") | loss_marks,
            "after": {"data[0].z": after} | arithmetic,
            "regret": {"cursor": trial.t + 1},
        }
        if self._covers:
            means = trial.estimates if trial.estimates is not None else np.full_like(trial.loss, np.nan)
            changes["estimates"] = {"data[0].z": self._crop(means)} | self.plain_hover(None, "mean loss seen")
        if showdown := self.showdown(trial):
            changes["ranking"] = ranking_changes(showdown, self.run.items)
        return changes | mixture

    def _marks(self, prediction: Ints, present: np.ndarray) -> dict[str, Any]:
        if len(self.rows) > _MOST_MARKED:
            return {}
        x: Any = prediction[self.rows][present] + 1
        y: Any = np.flatnonzero(present) + 1
        if self._numbered:
            x, y = matrices.boxes(x - 0.48, y - 0.48, 0.96, 0.96)
        return {"data[1].x": x, "data[1].y": y}

    def _crop(self, matrix: np.ndarray) -> Any:
        return matrix[self.rows, : self.columns]

    def plain_hover(self, matrix: Floats | None, noun: str) -> dict[str, Any]:
        """Of `matrix`, or else of what is drawn."""
        if matrix is None:
            return self._hover([(f"{noun} %{{z:.4g}}", np.zeros((1, self.columns)))])
        return self._hover([(f"{noun} {{}}", self._crop(matrix))])

    def multiplied(self, update: Update) -> dict[str, Any]:
        """The changes that show W between multiplying and balancing."""
        product = Logs(self._crop(update.log_multiplied))
        hover = self._hover([*self._multiplication(update), ("= <b>multiplied weight {}</b>", product)])
        return {"data[0].z": product, "title": "W multiplied, not yet balanced"} | hover

    def _multiplication(self, update: Update) -> list[tuple[Any, ...]]:
        lines: list[tuple[Any, ...]] = [("old weight {}", Logs(self._crop(update.log_old)))]
        if update.exponent != 1:
            pull = "" if update.log_anchor is None else ", drawn towards even weights,"
            power = f"to the power {update.exponent:.4g} (new η ÷ old η){pull} = {{}}"
            lines.append((power, Logs(self._crop(update.log_kept))))
        loss = "estimated loss" if self._covers else "loss"
        factor = f"× exp(−η {update.eta:.4g} × {loss} {{}}) = × {{}}"
        return [*lines, (factor, self._crop(update.loss), Logs(self._crop(update.log_multiplier)))]

    def _arithmetic(self, trial: Trial) -> dict[str, Any]:
        update, after = trial.update, self._crop(trial.after)
        if update is None:
            note = "This learner does not multiply the entries of W."
            return self._hover(
                [("old weight {}", self._crop(trial.before)), ("new weight {}", after), (note,)]
            )
        balanced = Logs(self._crop(update.log_balanced))
        lines = [
            *self._multiplication(update),
            ("× row factor {}", Logs(update.log_row[self.rows, None])),
            ("× column factor {}", Logs(update.log_column[None, : self.columns])),
        ]
        if update.share:
            even = f"/ {self.run.n}" if self.run.shape.is_square else "× its even weight"
            lines.append(("= balanced weight {}", balanced))
            lines.append((f"× (1 − {update.share:.4g}) + {update.share:.4g} {even}, the share",))
        return self._hover([*lines, ("= <b>new weight {}</b>", after if update.share else balanced)])

    def _hover(self, lines: list[tuple[Any, ...]]) -> dict[str, Any]:
        """Each line is its text, and then a layer for each {} in it."""
        heading: tuple[Any, ...] = ("<b>{}</b> at position %{x}", self._names)
        if self._places is not None:
            heading = ("<b>{}</b> at {}", self._names, self._places)
        template = "<br>".join(text for text, *_ in [heading, *lines])
        layers = [layer for _, *own in [heading, *lines] for layer in own]
        for place in range(len(layers)):
            template = template.replace("{}", f"%{{customdata[{place}]}}", 1)
        return {
            "data[0].hovertemplate": template + "<extra></extra>",
            "data[0].customdata": HoverLayers(layers),
        }
