"""What views are written with. A view is a plain function from `Settings` to what is `Shown`."""

from permlearn_plots.views.derived import Derived, code_of, derive, finished, growing, own
from permlearn_plots.views.page import Page, View
from permlearn_plots.views.settings import Settings
from permlearn_plots.views.shown import (
    Columns,
    Download,
    Figures,
    Folded,
    Link,
    Listing,
    Part,
    Player,
    Shown,
    Words,
)

__all__ = [
    "Columns",
    "Derived",
    "Download",
    "Figures",
    "Folded",
    "Link",
    "Listing",
    "Page",
    "Part",
    "Player",
    "Settings",
    "Shown",
    "View",
    "Words",
    "code_of",
    "derive",
    "finished",
    "growing",
    "own",
]
