"""Taking in a visitor's file. It stays in their session, and a bad file never displaces a good one."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any, Generic, TypeAlias, TypeVar

import streamlit as st
from starlette.formparsers import MultiPartParser

from permlearn_core import InputError, permutations
from permlearn_core.arrays import Floats
from permlearn_core.tables import MOST_BYTES, File, Question, Reading
from permlearn_core.tables.reading import as_arguments
from permlearn_ui.inputs.own_data import Kind, OwnData, keep
from permlearn_ui.shell import show_error
from permlearn_ui.text import for_markdown, shortened
from permlearn_ui.work import drop_private

Data = TypeVar("Data")
Options: TypeAlias = Mapping[str, Any]
Reader: TypeAlias = Callable[[File, Options], tuple[Reading[Data], str]]
"""Returns the reading, and a Python expression that gives its value."""

PASTED = "pasted.txt"
STAND_IN = "**What follows is not your file, which has yet to be read.** "

# Streamlit's web server would otherwise pass any upload over 1 MB through a temporary file.
MultiPartParser.spool_max_size = 2 * MOST_BYTES

_MATRIX_TEMPLATE = "1/2,1/4,1/4\n1/4,1/2,1/4\n1/4,1/4,1/2\n"


@dataclass(frozen=True, eq=False)
class Loaded(Generic[Data]):
    file: File
    options: Options
    reading: Reading[Data]
    code: str

    @cached_property
    def own(self) -> OwnData[Data]:
        return OwnData(self.reading.value, self.code)

    @property
    def in_words(self) -> str:
        return " ".join([f"{self.file.name}:", self.reading.summary, *self.reading.notes])


@dataclass(eq=False)
class Intake(Generic[Data]):
    """One upload box: the newest file, the visitor's options for it, and the last data that could be read."""

    name: str
    file: File | None = None
    options: Options = field(default_factory=dict)
    loaded: Loaded[Data] | None = None
    error: InputError | None = None
    _typed: dict[str, str] = field(default_factory=dict)
    _tried: object = None
    _boxes: int = 0

    @classmethod
    def named(cls, name: str) -> "Intake[Data]":
        intake: Intake[Data] = st.session_state.setdefault(f"intake:{name}", cls(name))
        return intake

    def upload_box(self, label: str, template: str, help: str, suffix: str = "csv") -> None:
        key = f"{self.name}:upload:{self._boxes}"

        def receive() -> None:
            if upload := st.session_state.get(key):
                self.file, self.options = File(upload.getvalue(), upload.name), {}

        st.file_uploader(label, key=key, on_change=receive, help=help)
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
        def receive(text: str) -> None:
            if text.strip():
                self.file, self.options = File(text.encode(errors="replace"), PASTED), {}

        self.text_box(
            "paste", partial(st.text_area, "Or paste it", placeholder=example, height=104), "", receive
        )

    def text_box(
        self,
        name: str,
        box: Callable[..., object],
        opening: str,
        receive: Callable[[str], None] | None = None,
    ) -> str:
        """Text that is kept with the data. Streamlit itself forgets a widget when the page changes."""
        key = f"{self.name}:{name}:{self._boxes}"

        def record() -> None:
            self._typed[name] = st.session_state[key]
            if receive:
                receive(self._typed[name])

        st.session_state.setdefault(key, self._typed.get(name, opening))
        return str(box(key=key, on_change=record))

    def read(self, reader: Reader[Data], depends_on: Hashable = None) -> Loaded[Data] | None:
        """The newest data that could be read. A fault in the newest file is left in `error`."""
        attempt = (self.file, self.options, depends_on)
        if self.file and attempt != self._tried:
            try:
                with st.spinner("Reading the file"):
                    reading, code = reader(self.file, self.options)
                self.loaded, self.error = Loaded(self.file, self.options, reading, code), None
            except InputError as error:
                error.__cause__ = error.__context__ = None  # Tracebacks would keep the parsed file alive.
                self.error = error.with_traceback(None)
            self._tried = attempt
        return self.loaded

    def show_fault(self) -> None:
        """The error, or the question with a button for each answer."""
        if self.error is None:
            return
        if isinstance(self.error, Question):
            st.warning(for_markdown(self.error.on_screen), icon=":material/help:")
            with st.container(horizontal=True, key=f"answers-{self.name}"):
                for number, (label, options) in enumerate(self.error.answers.items()):
                    text, key = for_markdown(shortened(label, 70)), f"{self.name}:answer:{number}"
                    st.button(text, key, on_click=self.choose, args=(options,))
        else:
            show_error(self.error)
        if self.loaded:
            with st.container(horizontal=True, vertical_alignment="center"):
                name = for_markdown(shortened(self.loaded.file.name, 60))
                st.caption(f"Still showing {name}, as last read.", width="content")
                st.button("Go back to it", f"{self.name}:back", on_click=self._go_back, type="tertiary")

    def choose(self, options: Options) -> None:
        """None hands an option back to the reader."""
        self.options = {
            name: value for name, value in {**self.options, **options}.items() if value is not None
        }

    def forget(self) -> None:
        self.file, self.options, self.loaded, self.error, self._tried = None, {}, None, None, None
        self._typed, self._boxes = {}, self._boxes + 1

    def _go_back(self) -> None:
        if self.loaded:
            self.file, self.options = self.loaded.file, self.loaded.options


def share(
    intake: Intake[Any], kind: Kind, pages: Mapping[str, str], setting: str, *others: Intake[Any]
) -> None:
    """Offer the data to the other `pages`, by name and title, whose `setting` picks their source.

    A button forgets it again, along with the `others`.
    """

    def forget() -> None:
        for each in (intake, *others):
            each.forget()
        keep(kind, None)
        drop_private()

    if intake.loaded:
        keep(kind, intake.loaded.own)
        for name, title in pages.items():
            label, icon = f"Open in {title}", ":material/arrow_forward:"
            st.page_link(f"pages/{name}.py", label=label, icon=icon, query_params={setting: "own"})
    if intake.file and intake.file.name == PASTED:
        meaning = f"The code at the foot of the page reads it as {PASTED}."
        st.download_button("Save what I pasted", intake.file.data, PASTED, help=meaning, on_click="ignore")
    if intake.file:
        st.button("Forget my data", icon=":material/delete:", on_click=forget)


def call_code(function: str, file: File, options: Options) -> str:
    """Names and options go in by `repr`, so that they stay text."""
    return f"{function}({file.name!r}{', ' * bool(options)}{as_arguments(options)})"


def uploaded_matrix() -> OwnData[Floats] | None:
    """An upload box for a matrix. None until a file has been read."""
    intake: Intake[Floats] = Intake.named("matrix")
    intake.upload_box("Matrix file", _MATRIX_TEMPLATE, "CSV, xlsx, NumPy .npy or Matrix Market .mtx.")
    loaded = intake.read(_read_matrix)
    intake.show_fault()
    return loaded.own if loaded else None


def _read_matrix(file: File, options: Options) -> tuple[Reading[Floats], str]:
    matrix = permutations.read_matrix(file, **options)
    if matrix.min() < 0:
        raise Question(
            f"The matrix has {(matrix < 0).sum():,} negative entries, and weights cannot be negative.",
            {"Use absolute values": {"absolute": True}},
        )
    return Reading(matrix, "", options), call_code("permutations.read_matrix", file, options)
