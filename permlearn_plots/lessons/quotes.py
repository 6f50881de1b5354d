"""Readouts quoted by name: `{{Regret so far}}`, `{{next: Regret so far}}` or `{{step 2: Regret so far}}`."""

import re
import unicodedata

from permlearn_plots.lessons.model import Lesson, Passage
from permlearn_plots.text import for_markdown

QUOTE = re.compile(r"\{\{(?:\s*(next|previous|step\s+\d{1,4})\s*:)?([^{}]+)\}\}", re.IGNORECASE)
SPANS = re.compile(
    r"\\.|(?P<ticks>`+).+?(?P=ticks)|(?P<dollars>\$\$?)(?P<formula>(?:\\.|(?!\n\s*\n)[^$\\])+)(?P=dollars)",
    re.DOTALL,
)
"""An escaped character, code or a formula: the stretches in which Markdown's usual rules do not hold."""
_MOST_LISTED = 40


def readout(lesson: Lesson, part: int, passage: Passage, quote: re.Match[str]) -> str:
    """The value of a quote in a passage of step `part`. Case, spaces and punctuation in a name are free."""
    where, name = (quote[1] or "").lower(), quote[2].strip()
    moves = {"": 0, "next": 1, "previous": -1}
    part = part + moves[where] if where in moves else int(where.split()[1])
    if not 1 <= part <= len(lesson.steps):
        raise passage.mistake(f"{quote[0]} quotes step {part}, and there is none.", quote.start())
    readouts = lesson.step(part).readouts()
    if name in readouts:
        return readouts[name]
    alike = [value for known, value in readouts.items() if _letters(known) == _letters(name)]
    if alike and _letters(name):
        return alike[0]
    listed = [f"{{{{{known}}}}} = {value}" for known, value in readouts.items()]
    listed[_MOST_LISTED:] = ["and more like these"] if listed[_MOST_LISTED:] else []
    offered = "; ".join(listed) or "none"
    raise passage.mistake(f"Step {part} has no readout “{name}”. It has {offered}.", quote.start())


def filled_in(lesson: Lesson, part: int, passage: Passage) -> str:
    """The passage as Markdown, with each quote replaced by its value, which stays text."""
    spans = list(SPANS.finditer(passage.text))

    def value(quote: re.Match[str]) -> str:
        span = next((span for span in spans if span.start() < quote.start() < span.end()), None)
        if span and span["ticks"]:
            return quote[0]
        text = readout(lesson, part, passage, quote)
        return _for_formula(text) if span and span["formula"] else for_markdown(text)

    return QUOTE.sub(value, passage.text).strip()


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _for_formula(text: str) -> str:
    r"""
    >>> print(_for_formula("-1,201.50"), _for_formula("6.3e-10"), _for_formula("2 of $4"))
    {-1{,}201.50} {6.3\times 10^{-10}} {\text{2 of 4}}
    """
    if number := re.fullmatch(r"(-?[\d,.]+)(?:e([-+]\d+))?(%?)", text):
        power = rf"\times 10^{{{int(number[2])}}}" if number[2] else ""
        return "{" + number[1].replace(",", "{,}") + power + number[3].replace("%", r"\%") + "}"
    return r"{\text{" + re.sub(r"[\\{}$%&#^_~]", "", text) + "}}"
