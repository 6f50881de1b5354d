"""A page is a title and one or more views."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from permlearn_plots.views.settings import Settings
from permlearn_plots.views.shown import Shown

VIEW = "view"


@dataclass(frozen=True)
class View:
    """`label` is its tab's, and `suggestion` completes "Try: "."""

    label: str
    show: Callable[[Settings], Shown]
    suggestion: str = ""


@dataclass(frozen=True)
class Page:
    """`views` go by their names in links."""

    title: str
    views: Mapping[str, View]
    lead: Callable[[Settings], Shown] | None = None
    """The findings above the tabs of a page about data. Such a page offers a report of all its views."""
    reads: Sequence[str] = ()
    """The kinds of the visitor's data that its report names as its sources."""
    opening: Mapping[str, str] = field(default_factory=dict)
    """What the menu, Reset and a link with no settings open. Any other link starts from the defaults."""
    default_view: str = ""
    """That of a link which has settings but names no view, if it is not the first."""

    def choose_view(self, settings: Settings) -> View:
        labels = {name: view.label for name, view in self.views.items()}
        if len(labels) == 1:
            return self.view_in({})
        return self.views[settings.choice(VIEW, "View", labels, self.default_view, kind="tabs", place="here")]

    def view_in(self, texts: Mapping[str, str]) -> View:
        return self.views.get(texts.get(VIEW, "")) or self.views[self.default_view or next(iter(self.views))]
