"""Which function draws which kind of result. Each page's `plots.py` says so, beside the page's figures."""

import inspect
import pkgutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any, TypeAlias, TypeVar, get_args, get_origin

from permlearn_core import InputError
from permlearn_plots.player import Movie, Panel
from permlearn_plots.views import Figures, Player, Settings, Shown, own
from permlearn_plots.views.derived import Worker

Picture: TypeAlias = Shown | Movie | Sequence[Sequence[Panel]]
Function = TypeVar("Function", bound=Callable[..., Picture])

_PAGES = "permlearn_plots.pages"


@dataclass(frozen=True)
class Drawer:
    """`kind` is a class, or `list[A]` or `dict[K, A]` for several results together."""

    kind: Any
    view: str
    title: str
    draw: Callable[..., Picture]

    def show(self, result: object, options: Mapping[str, object]) -> Shown:
        signature = inspect.signature(self.draw)
        try:
            signature.bind(result, **options)
        except TypeError as error:
            takes = ", ".join(list(signature.parameters)[1:]) or "no options"
            raise InputError(f"This plot of a {noun_of(self.kind)} takes {takes}: {error}.") from None
        with Worker().at_work():
            picture = self.draw(result, **options)
        if isinstance(picture, Shown):
            return picture
        return Shown(
            [Player(picture, "frame") if isinstance(picture, Movie) else Figures("figures", picture)]
        )


_drawers: list[Drawer] = []


def draws(kind: Any, title: str, view: str = "") -> Callable[[Function], Function]:
    """Have `plot(result, view, **options)` call the function with the result and the options."""

    def register(function: Function) -> Function:
        _drawers.append(Drawer(kind, view, title, function))
        return function

    return register


def shown_by(view: Callable[[Settings], Shown], data: Mapping[str, object], **settings: object) -> Shown:
    """What a page's view shows, given results as its `data` and the settings of a link. None is a default."""
    texts = {name: str(value) for name, value in settings.items() if value is not None}
    given = Settings(texts, {kind: own(value) for kind, value in data.items() if value is not None})
    shown = view(given)
    for name in given.refused:
        given.controls[name].parse(texts[name])  # Raises the reason.
    return shown


@cache
def drawers() -> list[Drawer]:
    for page in pkgutil.iter_modules(import_module(_PAGES).__path__):
        if page.ispkg and find_spec(module := f"{_PAGES}.{page.name}.plots"):
            import_module(module)
    return _drawers


def drawer_for(result: object, view: str) -> Drawer:
    fitting = {each.view: each for each in drawers() if _fits(result, each.kind)}
    if not fitting:
        known = ", ".join(sorted({noun_of(each.kind) for each in drawers()}))
        raise InputError(f"No page draws this {type(result).__name__}. These can be plotted: {known}.")
    if view not in fitting:
        named = ", ".join(map(repr, filter(None, fitting))) or "only the usual one"
        raise InputError(f"This {type(result).__name__} has no view {view!r}. It has {named}.")
    return fitting[view]


def noun_of(kind: Any) -> str:
    container = get_origin(kind)
    return f"{container.__name__} of {noun_of(get_args(kind)[-1])}" if container else str(kind.__name__)


def _fits(result: object, kind: Any) -> bool:
    if (container := get_origin(kind)) is None:
        return isinstance(result, kind)
    if not isinstance(result, Mapping if container is dict else list | tuple):
        return False
    members = list(result.values() if isinstance(result, Mapping) else result)
    return bool(members) and all(_fits(member, get_args(kind)[-1]) for member in members)
