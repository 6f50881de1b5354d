"""From a Markdown file to a lesson. A line that holds only a link starts a step."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from permlearn_plots.lessons.data import Shelf, kind_shown
from permlearn_plots.lessons.model import Lesson, Option, Passage, Quiz, Step, Variation
from permlearn_plots.lessons.quotes import QUOTE, SPANS
from permlearn_plots.markdown import MARKDOWN, to_mathml
from permlearn_plots.pages import PAGES

PLACE = ("lesson", "part", "guess", "answers", "changed")
"""The settings in an address that belong to the lesson, and not to the page."""
MOST_VALUES = 8
_MOST_BYTES = 100_000
_NOT_OF_THE_VIEW = {*PLACE, "present", "own"}

_LINK = re.compile(r"\s*<?((?:https?://|localhost[:/]|/(?=[a-z_?]))\S+?)>?\s*")
_BROKEN_LINK = re.compile(rf"\s*<?(?:https?://\S*)?/(?:{'|'.join(PAGES)})\?\S+\s+\S")
_KEYWORD = re.compile(r"(predict|question|check|vary|data|read as):\s*(.*?)\s*", re.IGNORECASE)
_OPTION = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+(?:\[([ xX])\]\s*)?(.*?)\s*")
_CONDITION = re.compile(r"(.*[^,]),?\s+if\s+(.*\{\{.*)")


def read_lesson(path: Path, name: str, built_in: bool = False) -> Lesson:
    """Raises a `Mistake`. Those that only the views' results can show are left to `check_lesson`."""
    lines = _lines(path)
    first = next((line for line in lines if line.text.strip()), Passage(path.name, 1, ""))
    if not (title := re.fullmatch(r"#\s*([^#\s].*?)\s*", first.text)):
        raise first.mistake("A lesson begins with its title, as in “# Balancing a matrix”.")
    lines, code = lines[first.line :], _code_lines(lines)
    links = [
        place for place, line in enumerate(lines) if line.line not in code and _LINK.fullmatch(line.text)
    ]
    if not links:
        raise first.mistake("There is no step. Copy a link from the address bar onto a line of its own.")

    starts = [0, *(_heading_above(lines, link) for link in links[1:]), len(lines)]
    steps: list[Step] = []
    shelf = Shelf(path.parent)
    for link, (start, stop) in zip(links, pairwise(starts), strict=True):
        steps.append(_read_step(lines[link], lines[start:stop], code, shelf))
    if (quiz := steps[-1].quiz) and quiz.predicts:
        raise quiz.words.mistake("The next step answers a prediction, and there is none. Use “Question:”.")
    return Lesson(name, title[1], steps, built_in)


def _lines(path: Path) -> list[Passage]:
    """With comments left out, and every line keeping its number."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise Passage(path.name, 1, "").mistake(f"A lesson may have up to {_MOST_BYTES // 1000} kB.")
        text = path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        raise Passage(path.name, 1, "").mistake(f"It cannot be opened: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = Passage(path.name, error.object.count(b"\n", 0, error.start) + 1, "")
        raise line.mistake("This is not UTF-8 text. Save the file as plain text, in UTF-8.") from None
    text = re.sub(r"\r\n?", "\n", text)
    text = re.sub(r"<!--.*?-->", lambda comment: "\n" * comment[0].count("\n"), text, flags=re.DOTALL)
    return [Passage(path.name, number, line) for number, line in enumerate(text.split("\n"), start=1)]


def _code_lines(lines: Sequence[Passage]) -> set[int]:
    tokens = MARKDOWN.parse("\n".join(line.text for line in lines))
    return {line + 1 for token in tokens if token.type == "fence" and token.map for line in range(*token.map)}


def _heading_above(lines: Sequence[Passage], link: int) -> int:
    """Where a step begins: at the heading just above its link, if there is one."""
    above = next(place for place in reversed(range(link)) if lines[place].text.strip())
    return above if re.match(r"#+ ", lines[above].text) else link


def _read_step(link: Passage, lines: Sequence[Passage], code: set[int], shelf: Shelf) -> Step:
    said: dict[str, list[Passage]] = {}
    options: list[Option] = []
    prose, listing = [], False
    for line in lines:
        text = ""
        if line.line in code:
            text, listing = line.text, False
        elif keyword := _KEYWORD.fullmatch(line.text):
            word = keyword[1].lower()
            if not keyword[2]:
                raise line.mistake(f"Nothing follows “{keyword[1]}:” on this line.")
            said.setdefault(word, []).append(replace(line, text=keyword[2]))
            listing = word in ("predict", "question")
        elif listing and (option := _OPTION.fullmatch(line.text)):
            options.append(_read_option(replace(line, text=option[2]), marked=option[1] in ("x", "X")))
        elif _BROKEN_LINK.match(line.text):
            raise line.mistake("This line has a space after its link. Give a step's link a line of its own.")
        elif line is not link and line.text.strip():
            text, listing = line.text, False
        prose.append(text)

    asked = _only([*said.get("predict", ()), *said.get("question", ())], "question")
    if asked and len(options) < 2:
        raise asked.mistake("List two or more answers right below the question, each starting with “- ”.")
    varied = _only(said.get("vary", ()), "“Vary:” line")
    page, settings = _read_link(link)
    named = _only(said.get("data", ()), "“Data:” line")
    return Step(
        link,
        page,
        settings,
        _checked(replace(lines[0], text="\n".join(prose))),
        Quiz(_checked(asked), options, "predict" in said) if asked else None,
        said.get("check", ()),
        _read_variation(varied) if varied else None,
        shelf.data_for(link, kind_shown(page, settings), named, said.get("read as", ())),
    )


def _only(passages: Sequence[Passage], noun: str) -> Passage | None:
    if len(passages) > 1:
        raise max(passages, key=lambda passage: passage.line).mistake(f"A step may have only one {noun}.")
    return passages[0] if passages else None


def _read_link(line: Passage) -> tuple[str, dict[str, str]]:
    """The host and any path before the page's name are those of the teacher's server, and play no part."""
    try:
        link = urlsplit(line.text.strip().strip("<>"))
    except ValueError:
        raise line.mistake("This link is damaged. Copy it from the address bar again.") from None
    last = link.path.rstrip("/").rpartition("/")[2]
    page = last or ("home" if link.hostname in (None, "localhost", "127.0.0.1") else link.hostname)
    if page not in PAGES:
        raise line.mistake(
            f"A link on a line of its own starts a step, but there is no page “{page}”. The pages are "
            f"{', '.join(PAGES)}. To link to somewhere else, write [some words](the link)."
        )
    pairs = parse_qsl(link.query, keep_blank_values=True)
    if page == "home" and "lesson" in dict(pairs):
        raise line.mistake(
            "This link opens a lesson. Open it, and copy the link that the address bar then has."
        )
    settings = {name: text for name, text in pairs if name not in _NOT_OF_THE_VIEW}
    return page, settings or dict(PAGES[page].opening)


def _read_option(line: Passage, marked: bool) -> Option:
    if not line.text:
        raise line.mistake("This answer is empty.")
    if conditional := _CONDITION.fullmatch(line.text):
        words, condition = (replace(line, text=text) for text in conditional.groups())
        return Option(_checked(words), condition, marked)
    return Option(_checked(line), marked=marked)


def _read_variation(line: Passage) -> Variation:
    setting, _, listed = line.text.partition("=")
    values = [value.strip() for value in listed.split(";" if ";" in listed else ",") if value.strip()]
    if not 1 <= len(values) <= MOST_VALUES:
        raise line.mistake(
            f"Name a setting of the link and up to {MOST_VALUES} values, as in “n = 4, 8, 16”."
        )
    return Variation(line, setting.strip(), values)


def _checked(words: Passage) -> Passage:
    for reason, offset in _faults(words.text):
        raise words.mistake(reason, offset)
    return words


def _faults(text: str) -> Iterator[tuple[str, int]]:
    """What could not be shown as it was meant, and where."""
    text = QUOTE.sub(lambda quote: "0" * len(quote[0]), text)
    for span in SPANS.finditer(text):
        try:
            if span["formula"]:
                to_mathml(span["formula"])
        except ValueError as error:
            yield f"This formula cannot be drawn: {error}. For a dollar sign, write \\$.", span.start()
    plain = SPANS.sub(lambda span: " " * len(span[0]), text)
    if half := re.search(r"\{\{|\}\}", plain):
        yield "A readout's name goes between two pairs of braces, as in {{Regret so far}}.", half.start()
    if picture := re.search(r"!\[", plain):
        yield "A lesson cannot hold a picture, since it would be fetched from elsewhere.", picture.start()
