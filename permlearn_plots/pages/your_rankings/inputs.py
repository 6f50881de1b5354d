"""The data on /your_rankings, and each finding that is derived from it."""

from collections.abc import Callable
from typing import Any, Protocol, TypeVar

from permlearn_core import permutations
from permlearn_core.permutations import Camps, Changes, Consensus, Forecast, Losses, Rankings
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_plots.drawing.matrices import MOST_DRAWN
from permlearn_plots.inputs import games
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Derived, Settings, derive

Result = TypeVar("Result")

USUALLY_SHOWN = 20
_COPIES_OF_THE_TRIALS = 4


class Finding(Protocol):
    @property
    def summary(self) -> str: ...


def data_of(settings: Settings) -> Derived[Rankings | Losses]:
    return settings.data.get("rankings") or games.example("airlines")


def order(settings: Settings) -> Derived[Consensus]:
    return _finding(settings, permutations.consensus, "found", "Finding the order")


def camps(settings: Settings) -> Derived[Camps]:
    return _finding(settings, permutations.find_camps, "camps", "Looking for camps")


def changes(settings: Settings) -> Derived[Changes]:
    return _finding(settings, permutations.find_changes, "changes", "Looking for changes")


def forecast(settings: Settings) -> Derived[Forecast]:
    return _finding(settings, permutations.forecast, "ahead", "Forecasting")


def sentence(finding: Derived[Finding]) -> Derived[str]:
    """In Markdown. Saying how sure a finding is can be work of its own."""
    return derive(_summarise, finding, label=finding.label)


def items_shown(settings: Settings, n: int) -> int:
    """How many of the leading items the figures show."""
    if n <= USUALLY_SHOWN:
        return n
    meaning = "The figures show this many of the leading items. The tables and the CSV files have them all."
    return settings.integer(
        "shown", "Items in the figures", USUALLY_SHOWN, 2, min(n, MOST_DRAWN), 5, help=meaning
    )


def shown_code(n: int, shown: int) -> str:
    """What `items_shown` gave, as an option of `plot`."""
    return "" if shown == min(n, USUALLY_SHOWN) else f", shown={shown}"


def _finding(settings: Settings, find: Callable[..., Result], variable: str, label: str) -> Derived[Result]:
    if variable in settings.data:
        return settings.data[variable]
    data, seed = data_of(settings), settings.seed()
    code = f"{variable} = permutations.{find.__name__}(data, seed={seed})"
    memory = games.memory_to_play(data.value.n, _COPIES_OF_THE_TRIALS * len(data.value))
    return derive(_find, find.__name__, data, seed, code=code, label=label, memory=memory)


def _find(name: str, data: Rankings | Losses, seed: int, progress: Report | None) -> Any:
    return getattr(permutations, name)(data, seed=seed, progress=progress)


def _summarise(finding: Finding, progress: Report | None) -> str:
    with Meter(progress):
        return for_markdown(finding.summary)
