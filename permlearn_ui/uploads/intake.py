"""Taking in a visitor's file. It stays in their session, and a bad file never displaces a good one."""

import uuid
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeAlias, TypeVar

import streamlit as st
from starlette.formparsers import MultiPartParser
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.uploaded_file_manager import UploadedFile

from permlearn_core import InputError
from permlearn_core.tables import Question, Reading
from permlearn_core.tables.files import MOST_BYTES, File
from permlearn_plots.inputs.files import MEMORY_A_BYTE, Options, as_own
from permlearn_plots.text import for_markdown, shortened
from permlearn_plots.views import Derived, derive, own
from permlearn_ui.shell.address import Address
from permlearn_ui.shell.visit import Visit, release_uploads
from permlearn_ui.shell.widgets import show_error
from permlearn_ui.uploads.preview import in_words

Data = TypeVar("Data")
Reader: TypeAlias = Callable[..., tuple[Reading[Data], str]]
"""From a file, options and any other arguments to the reading, and Python that makes its value."""

PASTED = "pasted.txt"
_SKETCHED_BYTES = 2**18

# Streamlit's web server would otherwise pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * MOST_BYTES


@dataclass(frozen=True, eq=False)
class Loaded(Generic[Data]):
    source: Derived[File]
    options: Options
    reading: Reading[Data]


@dataclass(eq=False)
class Intake(Generic[Data]):
    """One upload box: the newest file, the visitor's options for it, and the last data that could be read.

    Views find that data in their settings, under the intake's `name`.
    """

    name: str
    source: Derived[File] | None = None
    options: Options = field(default_factory=dict)
    loaded: Loaded[Data] | None = None
    error: InputError | None = None
    sketches: Mapping[str, str] = field(default_factory=dict)
    """For each answer to the question in `error`, the start of what it would give."""
    _pasted: str = ""
    _tried: str = ""
    _box: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Names the boxes. Under a new name, the upload box is empty and the paste box has `_pasted`."""

    @classmethod
    def named(cls, name: str) -> "Intake[Data]":
        intake: Intake[Data] = Visit.current().intakes.setdefault(name, cls(name))
        return intake

    @property
    def file(self) -> File | None:
        return self.source.value if self.source else None

    def upload_box(self, label: str, template: str, help: str, suffix: str = "csv") -> None:
        """The box is emptied as soon as it has a file, and the file gets an x of ours.

        Streamlit's own x looks the same as half of a replacement, and is lost on a change of page.
        """
        key = f"{self.name}:upload:{self._box}"

        def receive() -> None:
            # A run that is cut short calls this again, with a stand-in for the file that was released.
            if isinstance(upload := st.session_state.get(key), UploadedFile):
                self._take(File(upload.getvalue(), upload.name))
                release_uploads()
            self._box = uuid.uuid4().hex

        st.file_uploader(label, key=key, on_change=receive, help=help)
        if self.source:
            name = for_markdown(shortened(self.source.origin, 24))
            st.button(f"Remove {name}", f"{self.name}:remove", on_click=self._remove, icon=":material/close:")
        st.download_button(
            "Template",
            template,
            f"template.{suffix}",
            key=f"{self.name}:template",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )

    def paste_box(self, example: str) -> None:
        key = f"{self.name}:paste:{self._box}"

        def receive() -> None:
            self._pasted = st.session_state[key]
            if self._pasted.strip():
                self._take(File(self._pasted.encode(errors="replace"), PASTED))
            elif self.source and self.source.origin == PASTED:
                self._remove()

        # Streamlit itself forgets a widget when the page changes.
        st.session_state.setdefault(key, self._pasted)
        st.text_area("Or paste it", placeholder=example, height=104, key=key, on_change=receive)
        if (file := self.file) and file.name == PASTED:
            meaning = f"The code at the foot of the page reads it as {PASTED}."
            st.download_button(
                "Save what I pasted", lambda: file.data, PASTED, help=meaning, on_click="ignore"
            )

    def read(self, reader: Reader[Data], *arguments: object) -> Loaded[Data] | None:
        """The newest data that could be read. A fault in the newest file is left in `error`."""
        if not self.source:
            return None
        attempt = derive(reader, self.source, self.options, *arguments, label="Reading the file")
        if attempt.key != self._tried:
            try:
                reading, code = attempt.value
            except InputError as error:
                self.error = error.with_traceback(None)
                start = derive(_start_of, self.source)
                self.sketches = {
                    label: _sketch(reader, start, {**self.options, **answer}, arguments)
                    for label, answer in getattr(error, "answers", {}).items()
                }
            else:
                if self.loaded and self.loaded.source is not self.source:
                    Visit.current().drop_results()
                self.loaded, self.error = Loaded(self.source, self.options, reading), None
                Visit.current().data[self.name] = as_own(self.source.value, reading, code)
            self._tried = attempt.key
        return self.loaded

    def show_fault(self) -> None:
        """The error, or the question with a button for each answer."""
        if self.error is None:
            return
        if isinstance(self.error, Question):
            st.warning(for_markdown(self.error.on_screen), icon=":material/help:")
            with st.container(key=f"answers-{self.name}", gap=None):
                for number, (label, options) in enumerate(self.error.answers.items()):
                    with st.container(horizontal=True, vertical_alignment="center"):
                        key = f"{self.name}:answer:{number}"
                        st.button(
                            for_markdown(shortened(label, 140)), key, on_click=self.choose, args=(options,)
                        )
                        st.caption(for_markdown(self.sketches.get(label, "")))
        else:
            show_error(self.error)
        if self.loaded:
            with st.container(horizontal=True, vertical_alignment="center"):
                name = for_markdown(shortened(self.loaded.source.origin, 60))
                st.caption(f"Still showing {name}, as last read.", width="content")
                st.button("Go back to it", f"{self.name}:back", on_click=self._go_back, type="tertiary")

    def choose(self, options: Options) -> None:
        """None hands an option back to the reader."""
        self.options = {
            name: value for name, value in {**self.options, **options}.items() if value is not None
        }

    def _take(self, file: File) -> None:
        self.source, self.options = own(file, memory=MEMORY_A_BYTE * len(file.data), origin=file.name), {}

    def _remove(self) -> None:
        """The newest file, with its data. If it could not be read, the one before it is back in use."""
        if self.loaded and self.loaded.source is self.source:
            self.loaded = None
            del Visit.current().data[self.name]
        self.source, self.options, self.error, self.sketches = None, {}, None, {}
        Visit.current().drop_results()
        self._go_back()

    def _go_back(self) -> None:
        if self.loaded:
            self.source, self.options = self.loaded.source, self.loaded.options


def _start_of(file: File) -> File:
    """Enough to try an answer on. A large workbook or array cannot be cut short, and is not tried."""
    is_whole = len(file.data) <= _SKETCHED_BYTES
    lines = b"" if file.is_workbook or file.is_array else file.data[:_SKETCHED_BYTES].rpartition(b"\n")[0]
    return file if is_whole else File(lines, file.name)


def _sketch(reader: Reader[Any], file: Derived[File], options: Options, arguments: Sequence[object]) -> str:
    """The first trial or sequence under these options, with any further question given its first answer."""
    for _ in range(2):
        try:
            data = derive(reader, file, options, *arguments, label="Trying the answers").value[0].value
            return next((f"{label}: {words}" for label, words in in_words(data)), "")
        except Question as question:
            options = {**options, **next(iter(question.answers.values()))}
        except InputError:
            break
    return ""


def upload_row() -> DeltaGenerator:
    """One line for a page's main box, above the picture: the sidebar is closed on a phone."""
    return st.container(horizontal=True, vertical_alignment="center", key="upload-row")


def offer_to_forget() -> None:
    """A button that forgets all of the visitor's data, on every page."""

    def forget() -> None:
        Visit.current().forget()
        Address.forget_private()

    if any(intake.source for intake in Visit.current().intakes.values()):
        st.button("Forget my data", icon=":material/delete:", on_click=forget)


def say_if_unread(intake: Intake[Any]) -> None:
    if intake.source and not intake.loaded:
        st.caption("**What follows is not your file, which has yet to be read.**")
