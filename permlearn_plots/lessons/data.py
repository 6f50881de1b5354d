"""Data files beside a lesson. They go through the readers that uploads do."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from permlearn_core import InputError
from permlearn_core.tables import Question, Reading
from permlearn_core.tables.files import File, open_file
from permlearn_plots.inputs import files
from permlearn_plots.lessons.model import Mistake, Passage
from permlearn_plots.views import Derived

_READERS: Mapping[str, Callable[..., tuple[Reading[Any], str]]] = {
    "rankings": partial(files.read_trials, seed=0),
    "sequences": files.read_training,
    "matrix": files.read_weights,
}
_KIND_BY_PAGE = {"your_rankings": "rankings", "your_sequences": "sequences"}
_KIND_BY_SETTING = {("data", "own"): "rankings", ("target", "own"): "sequences", ("matrix", "file"): "matrix"}


def kind_shown(page: str, settings: Mapping[str, str]) -> str | None:
    """The kind of one's own data that a link would show."""
    chosen = (kind for (name, value), kind in _KIND_BY_SETTING.items() if settings.get(name) == value)
    return _KIND_BY_PAGE.get(page) or next(chosen, None)


class Shelf:
    """The files that a lesson has named so far. Each serves the later steps too, until another is named."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._latest: dict[str, Derived[Any]] = {}

    def data_for(
        self, link: Passage, kind: str | None, named: Passage | None, answers: Sequence[Passage]
    ) -> dict[str, Derived[Any]]:
        """For a step whose link shows that `kind`, and whose `Data:` line, if it has one, is `named`."""
        if named and not kind:
            raise named.mistake(
                "This step's link shows no file. Upload it, choose it on the page, and copy the link."
            )
        if answers and not named:
            raise answers[0].mistake("“Read as:” goes below a “Data:” line.")
        if named and kind:
            self._latest[kind] = _read_data(self._folder, named, kind, answers)
        if kind in self._latest:
            return {kind: self._latest[kind]}
        if kind and re.search("[?&](own=1|matrix=file)|=own", link.text):
            raise link.mistake(
                "This link showed a file of your own. Name it below, as in “Data: results.csv”."
            )
        return {}


def _read_data(folder: Path, named: Passage, kind: str, answers: Sequence[Passage]) -> Derived[Any]:
    """`answers` are to the questions that the reader asks about the file, in order."""
    try:
        path = (folder / named.text.strip('"').replace("\\", "/")).resolve()
        if not path.is_relative_to(folder.resolve()):
            raise named.mistake("A data file must be inside the lessons' folder. Copy it there.")
        if not path.is_file():
            raise named.mistake(f"There is no file “{named.text}” beside the lesson.")
        stamp = path.stat().st_mtime_ns
    except Mistake:
        raise
    except (OSError, RuntimeError, ValueError):
        raise named.mistake("This is not the name of a file that can be opened.") from None
    try:
        return _read(path, stamp, kind, tuple(answer.text for answer in answers))
    except Question as question:
        lines = " or ".join(f"“Read as: {label}”" for label in question.answers)
        source = answers[-1] if answers else named
        raise source.mistake(f"{path.name}: {question.on_screen} Below “Data:”, put {lines}.") from None
    except InputError as error:
        raise named.mistake(f"{path.name}: {error.on_screen}") from None


@lru_cache(maxsize=16)
def _read(path: Path, _stamp: int, kind: str, answers: Sequence[str]) -> Derived[Any]:
    file, options = File(open_file(path).data, path.name), dict[str, Any]()
    for answer in answers:
        try:
            _READERS[kind](file, options)
        except Question as question:
            if answer not in question.answers:
                raise
            options |= question.answers[answer]
        else:
            raise InputError(f"Nothing about it is in doubt, so leave out “Read as: {answer}”.")
    return files.as_own(file, *_READERS[kind](file, options))
