"""The built-in lessons and a teacher's own, by the names that links know them by."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from permlearn_plots.lessons.cards import check_lesson
from permlearn_plots.lessons.model import Lesson, Mistake, Passage
from permlearn_plots.lessons.reading import read_lesson
from permlearn_plots.pages import MENU
from permlearn_plots.views.derived import Worker

_BUILT_IN = Path(__file__).with_name("builtin")
OWN_TOPIC = "Lessons for this course"


@dataclass(frozen=True)
class Course:
    """A file that cannot be read is among the `mistakes`, by its lesson's name, and spoils no other."""

    lessons: Mapping[str, Lesson]
    mistakes: Mapping[str, Mistake]

    @classmethod
    def read(cls, folder: Path | None = None) -> "Course":
        """With the lessons in `folder`, if one is given. Files are read again only when one has changed.

        >>> Course.read().lessons["2"].heading
        'Lesson 2: Sinkhorn never finishes'
        """
        built_in = _read_folder(_BUILT_IN, ())
        if folder is None:
            return built_in
        own = _read_folder(folder, _stamps(folder), tuple(built_in.lessons))
        none = Mistake(f"{folder.name} has no lesson. Each is a text file whose name ends in .md.")
        return cls({**own.lessons, **built_in.lessons}, own.mistakes or ({} if own.lessons else {"": none}))

    @property
    def topics(self) -> dict[str, list[Lesson]]:
        """The teacher's own first, and the rest by the part of the menu in which they begin."""
        sections = {page: section for section, pages in MENU.items() for page in pages}
        topics: dict[str, list[Lesson]] = {}
        for lesson in self.lessons.values():
            topic = f"Lessons: {sections[lesson.steps[0].page].lower()}" if lesson.built_in else OWN_TOPIC
            topics.setdefault(topic, []).append(lesson)
        return topics

    def after(self, lesson: Lesson) -> Lesson | None:
        """A teacher's lessons lead on to each other, and so do the built-in ones."""
        series = [each for each in self.lessons.values() if each.built_in == lesson.built_in]
        return next(iter(series[series.index(lesson) + 1 :]), None)

    @property
    def own(self) -> list[Lesson]:
        return [lesson for lesson in self.lessons.values() if not lesson.built_in]

    def check_own(self) -> list[str]:
        """Compute the teacher's lessons, and say what is wrong in them."""
        found = list(self.mistakes.values())
        for lesson in self.own:
            with Worker().at_work():
                found += check_lesson(lesson)
        return list(dict.fromkeys(map(str, found)))


def _stamps(folder: Path) -> tuple[object, ...]:
    """Changes whenever a lesson does, or a data file beside it or one folder down."""
    stamps = []
    for path in sorted([*folder.glob("[!.]*"), *folder.glob("[!.]*/*")]):
        with suppress(OSError):  # An editor's own files come and go.
            known = path.stat()
            stamps.append((path, known.st_mtime_ns, known.st_size))
    return tuple(stamps)


@lru_cache(maxsize=4)
def _read_folder(folder: Path, _: object, taken: Sequence[str] = ()) -> Course:
    lessons: dict[str, Lesson] = {}
    mistakes: dict[str, Mistake] = {}
    built_in = folder == _BUILT_IN
    for path in sorted(filter(_is_lesson, folder.glob("*")), key=_natural_order):
        words = re.findall(r"\w+", path.stem.lower())
        name, top = words[0] if built_in else "-".join(words), Passage(path.name, 1, "")
        try:
            if not name or name in lessons or name in taken:
                raise top.mistake(
                    f"Links know a lesson by its file's name, and “{name}” is taken. Rename it."
                )
            if not built_in and not path.resolve().is_relative_to(folder.resolve()):
                raise top.mistake("This is a shortcut to a file outside the folder. Copy the file in.")
            lessons[name] = read_lesson(path, name, built_in)
        except Mistake as mistake:
            mistakes[name] = mistake
    return Course(lessons, mistakes)


def _is_lesson(path: Path) -> bool:
    aside = path.name.startswith((".", "_", "~")) or path.stem.lower() == "readme"
    return path.suffix.lower() == ".md" and path.is_file() and not aside


def _natural_order(path: Path) -> str:
    """So that week 10 comes after week 9."""
    return re.sub(r"\d+", lambda number: number[0].zfill(12), path.stem.casefold())
