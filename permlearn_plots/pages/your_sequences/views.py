"""What a visitor's sequences show: the findings, and a tab for each question."""

from permlearn_plots.pages.your_sequences import ahead, models, overview, states, types, unusual
from permlearn_plots.views import Page, View

PAGE = Page(
    "Your sequences",
    {
        "overview": View("Overview", overview.show, "open each tab, then drop in a file of your own."),
        "states": View("States", states.show, "click a sequence to see how sure each of its states is."),
        "types": View("Types", types.show, "compare the groups of another column."),
        "unusual": View("Unusual", unusual.show, "point at a cross to see what was expected there."),
        "next": View("Next", ahead.show, "pick other symbols, and see what follows them."),
        "models": View("Models", models.show, "add Auto to the methods, and see what it gains."),
    },
    lead=overview.lead,
    reads=["sequences", "test", "model"],
    opening={"view": "overview"},
    default_view="models",
)
