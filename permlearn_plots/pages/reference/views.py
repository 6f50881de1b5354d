"""Each view is a column for each topic. The Markdown files hold the words."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from permlearn_plots.glossary import GLOSSARY, explain
from permlearn_plots.views import Columns, Page, Settings, Shown, View, Words


def from_file(name: str, settings: Settings) -> Shown:
    text = Path(__file__).with_name(f"{name}.md").read_text(encoding="utf-8")
    return _side_by_side(settings, re.split(r"^(?=### )", text, flags=re.MULTILINE)[1:])


def glossary(settings: Settings) -> Shown:
    topics = ["\n\n".join([f"### {topic}", *map(explain, terms)]) for topic, terms in GLOSSARY.items()]
    return _side_by_side(settings, topics)


def _side_by_side(settings: Settings, sections: Sequence[str]) -> Shown:
    if wanted := settings.text("find", "Look up a word", "").strip().casefold():
        found = [term for terms in GLOSSARY.values() for term in terms if wanted in explain(term).casefold()]
        found.sort(key=lambda term: wanted not in term.casefold())  # Its own entry first.
        settings.note("\n\n".join(map(explain, found)) or "The glossary does not have that word.", "text")
    return Shown([Columns([[Words(section) for section in sections[side::2]] for side in (0, 1)])])


PAGE = Page(
    "Reference",
    {
        "formulas": View("Formulas", partial(from_file, "formulas")),
        "notation": View("Notation", partial(from_file, "notation")),
        "glossary": View("Glossary", glossary),
        "papers": View("Papers", partial(from_file, "papers"), "follow a link to see that result at work."),
    },
)
