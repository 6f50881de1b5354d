"""The site's files: the home page, the reference and a page for each lesson, drawn by the pages' views."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from plotly.offline import get_plotlyjs

from permlearn_core import InputError
from permlearn_plots.exports import document
from permlearn_plots.exports.naming import file_name, settings_of
from permlearn_plots.lessons import Course, Lesson, Step
from permlearn_plots.markdown import MARKDOWN
from permlearn_plots.pages import PAGES
from permlearn_plots.player import assets
from permlearn_plots.site import markup
from permlearn_plots.site.folder import ASSETS, digest, write_files
from permlearn_plots.views import Folded, Link, Settings, Shown, Words
from permlearn_plots.views.derived import Worker

_HERE = Path(__file__).parent
_ELSEWHERE = '<p class="caption">The views named here open only where PermLearn itself is running.</p>'


def export_site(folder: Path, course: Course, announce: Callable[[str], object] = lambda _: None) -> int:
    """Write the site, and return its size in bytes. `announce` is given the title of each part as it begins.

    Raises `InputError`, and writes nothing, if a lesson has a mistake or another's file is in the way.
    """
    if mistakes := course.check_own():
        raise InputError("\n".join(mistakes))
    site = _Site(course)
    for lesson in course.lessons.values():
        announce(lesson.heading)
        with Worker().at_work():
            site.add_lesson(lesson)
    announce("The home page and the reference")
    with Worker().at_work():
        site.add_home()
        site.add_reference()
    write_files(folder, site.files)
    return sum(map(len, site.files.values()))


class _Site:
    def __init__(self, course: Course) -> None:
        self.course = course
        self.files: dict[str, bytes] = {}
        shared = Path(document.__file__)
        self._assets = {
            "styles": self._add_asset(
                "site.css", assets.styles(shared.with_suffix(".css"), _HERE / "site.css")
            ),
            "script": self._add_asset("site.js", (_HERE / "site.js").read_text(encoding="utf-8")),
            "player": self._add_asset("player.js", assets.script(shared.with_suffix(".js"))),
            "plotly": self._add_asset("plotly.js", get_plotlyjs()),
        }

    def add_lesson(self, lesson: Lesson) -> None:
        cards = [
            markup.card(lesson, part, self._add_views(step), self.course.after(lesson))
            for part, step in enumerate(lesson.steps, start=1)
        ]
        self._add_page(
            markup.lesson_file(lesson), lesson.heading, "\n".join([*cards, '<div id="view"></div>'])
        )

    def add_home(self) -> None:
        page = PAGES["home"]
        settings = Settings(page.opening)
        welcome = document.section(
            "", page.choose_view(settings).show(settings), settings.frame, self._follow
        )
        self._add_page(markup.HOME, page.title, markup.lesson_list(self.course) + self._placed(welcome))

    def add_reference(self) -> None:
        page = PAGES["reference"]
        files = [markup.REFERENCE, *(f"reference-{name}.html" for name in list(page.views)[1:])]
        labels = {file: view.label for file, view in zip(files, page.views.values(), strict=True)}
        for file, view in zip(files, page.views.values(), strict=True):
            words = document.section("", view.show(settings := Settings()), settings.frame)
            note = _ELSEWHERE if "<a data-link=" in words else ""
            self._add_page(file, page.title, markup.tabs(labels, file) + note + words)

    def _follow(self, link: Link) -> str:
        """What a link of the home page opens is exported too, unless it is a page for the reader's data."""
        page, label = PAGES[link.page], MARKDOWN.renderInline(link.label)
        if page.reads:
            return f'<p class="caption">{label} (only where PermLearn itself is running)</p>'
        if "lesson" in link.settings:
            file = markup.lesson_file(self.course.lessons[link.settings["lesson"]])
        else:
            settings = Settings(link.settings or page.opening)
            shown = page.choose_view(settings).show(settings)
            file = file_name(" ".join(["view", link.page, *link.settings.values()]), "html")
            self._add_page(file, page.title, self._placed(_drawn(settings, [shown])))
        return f"<p>{markup.link(file, label)}</p>"

    def _add_views(self, step: Step) -> dict[str, str]:
        variants = {"": {}, **step.variants()}
        return {key: self._add_view(_drawn(*step.show(changes))) for key, changes in variants.items()}

    def _placed(self, view: str) -> str:
        return f'<div id="view" data-view="{self._add_view(view)}"></div>'

    def _add_view(self, view: str) -> str:
        """As a script, which is the one kind of file that a page opened from disk may load as it goes."""
        return self._add_asset("view.js", f"document.currentScript.view = {json.dumps(view)};\n")

    def _add_asset(self, name: str, text: str) -> str:
        """Named for its content, so that no browser pairs a new page with a script that it has kept."""
        path = f"{ASSETS}/{name.replace('.', f'-{digest(text.encode())}.')}"
        self.files[path] = text.encode()
        return path

    def _add_page(self, file: str, title: str, body: str) -> None:
        self.files[file] = markup.page(title, body, self._assets, self.course)


def _drawn(settings: Settings, sections: Sequence[Shown]) -> str:
    """In place of the controls, which need the server, come their values in words, and the data's credits."""
    fixed = Folded("What this was computed from", [Words(settings_of(settings)), *settings.notes])
    return "\n".join(document.section("", shown, settings.frame) for shown in [*sections, Shown([fixed])])
