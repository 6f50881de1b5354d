"""What a lesson file says, with the line on which it says each thing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from permlearn_core import InputError
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Derived, Listing, Settings, Shown
from permlearn_plots.views.settings import Control

_MOST_ROWS_QUOTED = 100


class Mistake(InputError):
    """In a lesson file. The message begins with the file and the line."""


@dataclass(frozen=True)
class Passage:
    """Some of a file's text, which begins on `line`."""

    file: str
    line: int
    text: str

    def mistake(self, reason: str, offset: int = 0) -> Mistake:
        """`offset` is a place in the text."""
        line = self.line + self.text.count("\n", 0, offset)
        return Mistake(f"{self.file}, line {line}: {reason}")


@dataclass(frozen=True)
class Option:
    """It is the right answer if it is `marked`, or if its `condition` holds."""

    words: Passage
    condition: Passage | None = None
    marked: bool = False


@dataclass(frozen=True)
class Quiz:
    """The verdict on a prediction waits for the next step, whose picture shows the answer."""

    words: Passage
    options: Sequence[Option]
    predicts: bool


@dataclass(frozen=True)
class Variation:
    """A setting whose `values` are computed ahead, so that it moves with no server."""

    source: Passage
    setting: str
    values: Sequence[str]


@dataclass(frozen=True)
class Choices:
    """`labels` go by a setting's values, as in a link, and `own` is the step's value."""

    setting: str
    label: str
    labels: Mapping[str, str]
    own: str


@dataclass(frozen=True, eq=False)
class Step:
    """`settings` are those of its link, and `data` comes from files beside the lesson, by kind."""

    link: Passage
    page: str
    settings: Mapping[str, str]
    words: Passage
    quiz: Quiz | None = None
    checks: Sequence[Passage] = ()
    variation: Variation | None = None
    data: Mapping[str, Derived[Any]] = field(default_factory=dict)
    _readouts: dict[str, str] = field(default_factory=dict)
    _controls: dict[str, Control[Any]] = field(default_factory=dict)

    def show(self, changes: Mapping[str, str] | None = None) -> tuple[Settings, list[Shown]]:
        """What the page shows for the link: its findings if it leads with some, and then the view."""
        page, settings = PAGES[self.page], Settings({**self.settings, **(changes or {})}, self.data)
        source = self.variation.source if changes and self.variation else self.link
        try:
            shown = [*([page.lead(settings)] if page.lead else []), page.choose_view(settings).show(settings)]
        except Mistake:
            raise
        except InputError as error:
            raise source.mistake(error.on_screen) from None
        for player in (player for each in shown for player in each.players):
            rests_on = str(settings.frame(player) + 1)
            if not changes and settings.texts.get(player.setting, rests_on) != rests_on:
                settings.refused[player.setting] = rests_on
        # Another value of one setting may well leave others without a use.
        unused = () if changes else sorted(self.settings.keys() - settings.used)
        if lost := [*settings.refused, *unused]:
            pairs = ", ".join(f"{name}={settings.texts[name]}" for name in lost)
            raise source.mistake(f"The page cannot use {pairs}. Set it up, and copy from the address bar.")
        return settings, shown

    def readouts(self) -> Mapping[str, str]:
        """The view's numbers by name, with its player at the frame that the link gives."""
        if not self._readouts:
            settings, sections = self.show()
            found = {name: value for shown in sections for name, value in shown.readouts.items()}
            for player in (player for shown in sections for player in shown.players):
                number = settings.frame(player)
                for frame in player.movie.frames(number, number + 1):
                    found |= frame.readouts
            for table in (part for shown in sections for part in shown if isinstance(part, Listing)):
                found |= {name: value for name, value in _cells(table).items() if name not in found}
            self._controls.update(settings.controls)
            self._readouts.update(found)
        return self._readouts

    def choices(self) -> Choices | None:
        """The control that its variation stands for."""
        if not (variation := self.variation):
            return None
        self.readouts()
        controls = self._controls
        if not (control := controls.get(variation.setting)):
            names = ", ".join(controls) or "none"
            raise variation.source.mistake(f"The view has no setting “{variation.setting}”. It has {names}.")
        own = control.parse(self.settings[control.name]) if control.name in self.settings else control.default
        values = []
        for text in variation.values:
            try:
                values.append(control.parse(text))
            except ValueError:
                span = "{:g} to {:g}".format(*control.span) if control.kind in ("box", "slider") else "0 or 1"
                allowed = ", ".join(control.options) or span
                raise variation.source.mistake(
                    f"{control.name} cannot be “{text}”. It takes {allowed}."
                ) from None
        if own is None:
            raise variation.source.mistake(f"Give {control.name} a value in the step's link too.")
        if own not in values:
            values = sorted([own, *values]) if isinstance(own, int | float) else [own, *values]
        labels = {control.spell(value): _label(control, value) for value in values}
        return Choices(control.name, control.label, labels, control.spell(own))

    def variants(self) -> dict[str, dict[str, str]]:
        """What to pass to `show` for each choice but the step's own, by its value."""
        if not (choices := self.choices()):
            return {}
        return {value: {choices.setting: value} for value in choices.labels if value != choices.own}


def _cells(listing: Listing) -> dict[str, str]:
    """By names such as "place of Tea". The first column of words names the rows, or else the very first."""
    table = listing.table.head(_MOST_ROWS_QUOTED)
    if table.empty:
        return {}
    key = next(
        (at for at, cell in enumerate(table.iloc[0]) if isinstance(cell, str) and cell[:1].isalpha()), 0
    )
    return {
        f"{column} of {row[key]}": f"{cell:,.{listing.digits}f}" if isinstance(cell, float) else str(cell)
        for row in table.itertuples(index=False)
        for at, (column, cell) in enumerate(zip(table.columns, row, strict=True))
        if at != key
    }


def _label(control: Control[Any], value: object) -> str:
    match value:
        case bool():
            return "On" if value else "Off"
        case int() | float():
            return f"{value:,.10g}"
        case list():
            return ", ".join(_label(control, each) for each in value)
    return control.options.get(str(value), str(value))


@dataclass(frozen=True, eq=False)
class Lesson:
    """`name` stands for it in links: a built-in lesson's number, or the name of a teacher's file."""

    name: str
    title: str
    steps: Sequence[Step]
    built_in: bool = False

    @property
    def heading(self) -> str:
        return f"Lesson {self.name}: {self.title}" if self.built_in else self.title

    @property
    def label(self) -> str:
        """In a list of lessons."""
        return f"{self.name}. {self.title}" if self.built_in else self.title

    def step(self, part: int) -> Step:
        """Parts count from 1, as in links."""
        return self.steps[part - 1]
