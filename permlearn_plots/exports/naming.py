"""Titles and file names that say what a download holds."""

import re

from permlearn_plots.text import for_markdown, shortened
from permlearn_plots.views import Page, Settings
from permlearn_plots.views.settings import Control

_MENUS_IN_A_TITLE = 3
_LONGEST_NAME = 100


def title_of(page: Page, settings: Settings, whole: bool = False) -> str:
    """The page, its view unless the `whole` page is meant, and its first menus, such as the data."""
    own = [settings.data[kind].origin for kind in page.reads if kind in settings.data]
    menus = [each for each in settings.controls.values() if each.kind == "menu" and each.place == "side"]
    chosen = own or [_chosen(settings, each) for each in menus[: 1 if whole else _MENUS_IN_A_TITLE]]
    view = [] if whole or len(page.views) == 1 else [page.view_in(settings.texts).label]
    return " · ".join([page.title, *view, *(shortened(each, 60) for each in chosen)])


def settings_of(settings: Settings) -> str:
    """The controls that have been asked for, with their values, in Markdown."""
    controls = [each for each in settings.controls.values() if each.kind not in ("tabs", "switch")]
    values = ((each.label, shortened(_chosen(settings, each), 60)) for each in controls)
    return for_markdown(" · ".join(f"{label}: {value}" for label, value in values if value))


def file_name(title: str, suffix: str) -> str:
    """
    >>> file_name("Trials · ../votes 2024.csv", "html")
    'trials_votes_2024_csv.html'
    """
    words = re.findall(r"\w+", title.lower())
    return f"{'_'.join(words)[:_LONGEST_NAME]}.{suffix}"


def _chosen(settings: Settings, control: Control[object]) -> str:
    value = settings.read(control.name, control.parse, control.default)
    if value is None:
        return control.placeholder
    parts = map(str, value if isinstance(value, list) else [value])
    return " ".join(", ".join(control.options.get(part, part) for part in parts).split())
