"""The HTML of the site's pages. `site.js` shows one step of a lesson at a time."""

import html
import json
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from permlearn_plots.lessons import Course, Lesson, Prompt, card_of, right_answer, verdict
from permlearn_plots.lessons.model import Choices
from permlearn_plots.markdown import MARKDOWN

HOME, REFERENCE = "index.html", "reference.html"
# Browsers differ on whether a page opened from disk counts its neighbours as 'self'.
_POLICY = (
    "default-src 'none'; script-src 'self' file:; style-src 'self' file: 'unsafe-inline'; img-src data: blob:"
)


def lesson_file(lesson: Lesson) -> str:
    return f"lesson-{lesson.name}.html"


def link(file: str, label: str, attributes: str = "") -> str:
    """`label` is HTML."""
    return f'<a href="{quote(file)}"{attributes}>{label}</a>'


def page(title: str, body: str, assets: Mapping[str, str], course: Course) -> bytes:
    """`assets` are the paths of the styles, the script and plotly.js, which the script loads when needed."""
    lessons = html.escape(json.dumps({name: lesson_file(each) for name, each in course.lessons.items()}))
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{assets["styles"]}">
<script defer src="{assets["script"]}" data-plotly="{assets["plotly"]}" data-player="{assets["player"]}"
  data-lessons="{lessons}"></script>
<main class="pl-page">
<header>
<h1>{html.escape(title)}</h1><nav>{link(HOME, "All lessons")}{link(REFERENCE, "Reference")}</nav>
</header>
<noscript><p class="warning">The pictures and the steps of a lesson need JavaScript.</p></noscript>
{body}
</main>
</html>
""".encode()


def lesson_list(course: Course) -> str:
    def topic(name: str, lessons: Sequence[Lesson]) -> str:
        items = "".join(f"<li>{link(lesson_file(each), html.escape(each.label))}</li>" for each in lessons)
        return f"<section><h2>{html.escape(name)}</h2><ul>{items}</ul></section>"

    return (
        f'<div class="lessons" id="lessons">{"".join(topic(*each) for each in course.topics.items())}</div>'
    )


def tabs(labels: Mapping[str, str], current: str) -> str:
    """`labels` go by their files."""
    links = (
        link(file, html.escape(label), ' aria-current="page"' if file == current else "")
        for file, label in labels.items()
    )
    return f'<nav class="tabs">{"".join(links)}</nav>'


def card(lesson: Lesson, part: int, views: Mapping[str, str], following: Lesson | None) -> str:
    """`views` are the scripts that hold the step's picture: its own under "", and one for each choice."""
    said, choices = card_of(lesson, part), lesson.step(part).choices()
    words = [MARKDOWN.render(said.text)]
    if said.settles:
        verdicts = _verdicts(lesson, part - 1, said.settles)
        words.insert(0, f"<p>{MARKDOWN.renderInline(said.settles.text)} {verdicts}</p>")
    if said.asks:
        words.append(_question(lesson, part, said.asks))
    if choices:
        words.append(_choices(choices, views))
    return f"""<section class="card" data-part="{part}" data-view="{views[""]}" hidden>
<div class="words">{"".join(words)}</div>
{_moves(part, len(lesson.steps), following)}
</section>"""


def _question(lesson: Lesson, part: int, prompt: Prompt) -> str:
    onward = part + 1 if prompt.predicts else part
    options = "".join(
        f'<button data-guess="{guess}" data-go="{onward}">{MARKDOWN.renderInline(option)}</button>'
        for guess, option in enumerate(prompt.options, start=1)
    )
    verdicts = "" if prompt.predicts else _verdicts(lesson, part, prompt)
    return f'<div class="row"><span>{MARKDOWN.renderInline(prompt.asking)}</span>{options}{verdicts}</div>'


def _verdicts(lesson: Lesson, part: int, prompt: Prompt) -> str:
    """One for each guess, and for a prediction one for none, which is numbered 0."""
    right = right_answer(lesson, part)
    guesses = range(0 if prompt.predicts else 1, len(prompt.options) + 1)
    said = {guess: MARKDOWN.renderInline(verdict(prompt, right, guess or None)) for guess in guesses}
    each = (f'<strong data-after="{guess}" hidden>{words}</strong>' for guess, words in said.items())
    return f'<span role="status" data-asked="{part}">{"".join(each)}</span>'


def _choices(choices: Choices, views: Mapping[str, str]) -> str:
    label, own = html.escape(choices.label), html.escape(choices.labels[choices.own])
    buttons = "".join(
        f'<button data-choice="{html.escape(key)}" data-view="{views[key]}">{html.escape(text)}</button>'
        for value, text in choices.labels.items()
        for key in ["" if value == choices.own else value]
    )
    note = f'<span class="caption changed" hidden>The text describes {own}.</span>'
    return f'<div class="row" role="group" aria-label="{label}"><span>{label}:</span>{buttons}{note}</div>'


def _moves(part: int, parts: int, following: Lesson | None) -> str:
    back = f'<button data-go="{part - 1}">Back</button>' if part > 1 else ""
    if part < parts:
        onward = f'<button class="onward" data-go="{part + 1}">Next</button>'
    elif following:
        onward = link(lesson_file(following), "Next lesson", ' class="onward"')
    else:
        onward = link(HOME, "All lessons", ' class="onward"')
    count = f'<span class="caption">Step {part} of {parts}</span>'
    return f'<div class="moves"><div class="row">{back}{onward}</div>{count}</div>'
