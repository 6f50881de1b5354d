"""What a view reads: settings as the text of a link, each asked for with the control that would set it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeAlias, TypeVar

from permlearn_core import checks
from permlearn_plots.glossary import explain
from permlearn_plots.views.derived import Derived
from permlearn_plots.views.shown import Player, Tone, Words

Value = TypeVar("Value")
Kind: TypeAlias = Literal["menu", "tabs", "several", "box", "slider", "switch", "text", "moves"]
Place: TypeAlias = Literal["side", "half", "main", "here"]
"""In the sidebar, on half a line of it, in a row above the picture, or on a line of its own there."""

MOST_SEED = 2**31 - 1
_BETWEEN_MOVES = "|"


@dataclass(frozen=True)
class Control(Generic[Value]):
    """One setting. `parse` reads it from a link or raises `ValueError`, and `spell` is its reverse."""

    kind: Kind
    name: str
    label: str
    default: Value
    parse: Callable[[str], Value]
    spell: Callable[[Any], str] = str
    help: str | None = None
    place: Place = "side"
    options: Mapping[str, str] = field(default_factory=dict)
    span: tuple[float, float, float] = (0, 1, 1)
    """The least, the most and the step."""
    lines: int = 1
    placeholder: str = ""
    resets: Sequence[str] = ()
    """Other settings, which a change to this one puts back to their defaults."""


class Settings:
    """`texts` are a link's settings, and `data` is someone's own, by kind, such as "rankings".
    `plot` also puts finished results there, which a view then draws in place of working out its own.

    Asking for a setting also declares its control, which the dashboard draws there and then.

    >>> settings = Settings({"n": "12", "seed": "many"})
    >>> settings.integer("n", "Items", 8, 2, 100), settings.seed(), settings.refused
    (12, 0, {'seed': 'many'})
    """

    def __init__(
        self, texts: Mapping[str, str] | None = None, data: Mapping[str, Derived[Any]] | None = None
    ) -> None:
        self.texts = {} if texts is None else texts
        self.data = {} if data is None else data
        self.controls: dict[str, Control[Any]] = {}
        self.notes: list[Words] = []
        self.used: set[str] = set()
        self.refused: dict[str, str] = {}

    def read(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        """A setting that has no control. It is `default` if unset, or if `parse` raises `ValueError`."""
        self.used.add(name)
        try:
            return parse(self.texts[name]) if name in self.texts else default
        except ValueError:
            self.refused[name] = self.texts[name]
            return default

    def ask(self, control: Control[Value]) -> Value:
        """A setting may be asked for again, and still has one control."""
        value = self.read(control.name, control.parse, control.default)
        if control.name not in self.controls:
            self.controls[control.name] = control
            self._show_control(control, value)
        return value

    def note(self, text: str, tone: Tone = "caption") -> None:
        """Markdown, among the controls."""
        if (words := Words(text, tone)) not in self.notes:
            self.notes.append(words)
            self._show_note(words)

    def button(self, label: str, changes: Mapping[str, str | None], icon: str, place: Place = "side") -> None:
        """A button that changes settings. None puts one back to its default."""

    def upload(self, kind: str) -> Derived[Any] | None:
        """`data[kind]`, with a box for its file among the controls."""
        return self.data.get(kind)

    def _show_control(self, control: Control[Value], value: Value) -> None:
        """Only the dashboard has anywhere to show it."""

    def _show_note(self, words: Words) -> None:
        """As above."""

    def frame(self, player: Player) -> int:
        """The frame that it rests on, from 0. Links count from 1."""
        name, movie = player.setting, player.movie
        number = self.read(name, lambda text: checks.whole_number(int(text), name, 1), movie.start + 1)
        return min(number, movie.count) - 1

    def choice(
        self, name: str, label: str, options: Mapping[str, str], default: str | None = None, **looks: Any
    ) -> str:
        """One key of `options`, which maps keys to labels. `looks` are always fields of `Control`."""
        parse, kind = lambda text: checks.one_of(text, name, options), looks.pop("kind", "menu")
        return self.ask(
            Control(kind, name, label, default or next(iter(options)), parse, options=options, **looks)
        )

    def choices(
        self, name: str, label: str, options: Mapping[str, str], default: Sequence[str], **looks: Any
    ) -> list[str]:
        def parse(text: str) -> list[str]:
            return [checks.one_of(key, name, options) for key in dict.fromkeys(text.split(",")) if key]

        return self.ask(
            Control("several", name, label, list(default), parse, ",".join, options=options, **looks)
        )

    def pick(self, name: str, label: str, names: Sequence[str], default: int = 0, **looks: Any) -> int:
        """The index of one of some names from the data. A link holds the index, never the name."""
        return int(self.choice(name, label, _numbered(names), str(default + 1), **looks)) - 1

    def picks(
        self, name: str, label: str, names: Sequence[str], default: Sequence[int] = (), **looks: Any
    ) -> list[int]:
        chosen = self.choices(name, label, _numbered(names), [str(index + 1) for index in default], **looks)
        return [int(number) - 1 for number in chosen]

    def integer(
        self, name: str, label: str, default: int, least: int, most: int, step: int = 1, **looks: Any
    ) -> int:
        def parse(text: str) -> int:
            return checks.whole_number(int(text), name, least, most)

        kind, within = looks.pop("kind", "box"), min(max(default, least), most)
        return self.ask(Control(kind, name, label, within, parse, span=(least, most, step), **looks))

    def fraction(self, name: str, label: str, default: float, **looks: Any) -> float:
        """A slider from 0 to 1."""
        parse = _number_within(name, 0, 1)
        return self.ask(Control("slider", name, label, default, parse, span=(0.0, 1.0, 0.01), **looks))

    def number(
        self, name: str, label: str, least: float, most: float, step: float = 0.1, **looks: Any
    ) -> float | None:
        """A number that may be left blank. Its `placeholder` says what happens then."""
        parse, span = _number_within(name, least, most), (float(least), float(most), step)
        return self.ask(Control[float | None]("box", name, label, None, parse, span=span, **looks))

    def flag(self, name: str, label: str, **looks: Any) -> bool:
        """A switch that starts off."""

        def parse(text: str) -> bool:
            return checks.one_of(text, name, ("0", "1")) == "1"

        return self.ask(Control("switch", name, label, False, parse, lambda on: str(int(on)), **looks))

    def text(self, name: str, label: str, default: str, **looks: Any) -> str:
        """What is typed while someone's own data is on the page stays out of links."""
        return self.ask(Control("text", name, label, default, str, **looks))

    def moves(
        self, name: str, label: str, check: Callable[[str], object], default: Sequence[str], **looks: Any
    ) -> list[str]:
        """Moves in a game, which are typed one at a time. `check` raises `InputError` at a bad one."""

        def parse(text: str) -> list[str]:
            moves = [move for move in text.split(_BETWEEN_MOVES) if move]
            for move in moves:
                check(move)
            return moves

        def spell(moves: Sequence[str]) -> str:
            return _BETWEEN_MOVES.join(move.replace(_BETWEEN_MOVES, "\n") for move in moves)

        return self.ask(Control("moves", name, label, list(default), parse, spell, place="here", **looks))

    def seed(self, name: str = "seed", **looks: Any) -> int:
        return self.integer(name, "Seed", 0, 0, MOST_SEED, help=explain("Seed"), **looks)


def _numbered(names: Sequence[str]) -> dict[str, str]:
    return {str(number): name for number, name in enumerate(names, 1)}


def _number_within(name: str, least: float, most: float) -> Callable[[str], float]:
    return lambda text: checks.number(float(text), name, least, most)
