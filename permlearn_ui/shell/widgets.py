"""Settings whose controls are Streamlit's widgets, and whose values live in the page's address."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from permlearn_core import InputError
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Derived, Settings, Words
from permlearn_plots.views.settings import Control, Place
from permlearn_ui.shell.address import Address
from permlearn_ui.shell.progress import ProgressRow
from permlearn_ui.shell.visit import Visit

Value = TypeVar("Value")

_SHOW_BY_TONE: Mapping[str, Callable[[str], object]] = {
    "text": st.markdown,
    "heading": partial(st.subheader, anchor=False),
    "caption": st.caption,
    "info": st.info,
    "warning": st.warning,
}


class Widgets(Settings):
    """`boxes` draw the upload boxes that a view may ask for, by kind."""

    def __init__(self, address: Address, boxes: Mapping[str, Callable[[], object]]) -> None:
        self.address, self.visit, self._boxes = address, Visit.current(), boxes
        super().__init__(address.texts, self.visit.data)
        self.work = ProgressRow(self.visit, lambda: self.publish(complete=False))
        self.outdated = False
        """Whether a control has changed since the page was drawn."""
        self._open: dict[Place, list[DeltaGenerator]] = {}

    def read(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        value = super().read(name, parse, default)
        if self.refused.pop(name, None) is not None:
            del self.address.texts[name]
        elif self.address.unread.get(name) == self.texts.get(name):
            self.address.unread.pop(name, None)
        return value

    def publish(self, complete: bool = True) -> None:
        """Until the view is `complete`, there is no telling which settings it uses."""
        opened = [self.controls[name] for name in self.address.opening if name in self.controls]
        defaults = {control.name: control.spell(control.default) for control in opened}
        self.address.publish(self.used if complete else self.texts, self.work.private, defaults)

    def change(self, changes: Mapping[str, str | None]) -> None:
        self.address.unread, self.outdated = {}, True
        self.address.update(changes)

    def button(self, label: str, changes: Mapping[str, str | None], icon: str, place: Place = "side") -> None:
        with self._room(place):
            st.button(label, icon=f":material/{icon}:", on_click=self.change, args=(changes,))

    def upload(self, kind: str) -> Derived[Any] | None:
        with self._room("here"), st.container():
            self._boxes[kind]()
        return super().upload(kind)

    def new_line(self) -> None:
        """Controls above the picture go side by side, in a row that begins where the first is asked for."""
        self._open.pop("main", None)

    def _room(self, place: Place) -> AbstractContextManager[object]:
        if place == "here":
            self.new_line()
            return nullcontext()
        if place == "side":
            self._open.pop("half", None)
            return st.sidebar
        if place == "main":
            if "main" not in self._open:
                self._open["main"] = [st.container(horizontal=True, vertical_alignment="bottom")]
            return self._open["main"][0]
        if not self._open.get("half"):
            self._open["half"] = list(st.sidebar.columns(2, gap="xsmall"))
        return self._open["half"].pop(0)

    def _show_note(self, words: Words) -> None:
        with self._room("side"):
            show_words(words)

    def _show_control(self, control: Control[Value], value: Value) -> None:
        key = f"{self.address.page}.{control.name}"

        def record(chosen: Any) -> None:
            self.address.unread, self.outdated = {}, True
            if control.resets:
                self.address.update(dict.fromkeys(control.resets))
            text = None if chosen == control.default else control.spell(chosen)
            self.address.write(control.name, text, self.work.private and control.kind in ("text", "moves"))

        if control.kind == "moves":
            with self._room(control.place):
                _show_moves(control, value, key, record)
            return
        # Assigning on every run would wipe what the visitor is halfway through typing.
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        with self._room(control.place):
            _widget(control)(key=key, help=control.help, on_change=lambda: record(st.session_state[key]))


def _widget(control: Control[Any]) -> Callable[..., object]:
    label, (least, most, step) = control.label, control.span
    keys, label_of = list(control.options), control.options.__getitem__
    match control.kind:
        case "menu":
            return partial(st.selectbox, label, keys, format_func=label_of)
        case "tabs":
            row = partial(st.segmented_control, required=True, label_visibility="collapsed")
            return partial(row, label, keys, format_func=lambda key: for_markdown(label_of(key)))
        case "several":
            return partial(st.multiselect, label, keys, format_func=label_of)
        case "switch":
            return partial(st.toggle, label)
        case "text" if control.lines > 1:
            return partial(
                st.text_area, label, height=46 + 22 * control.lines, placeholder=control.placeholder
            )
        case "text":
            return partial(st.text_input, label, placeholder=control.placeholder)
        case "slider" if least < most:
            return partial(st.slider, label, least, most, step=step)
    if control.default is None:
        return partial(st.number_input, label, least, most, None, step, "%g", placeholder=control.placeholder)
    return partial(st.number_input, label, least, most, step=step, disabled=least == most)


def _show_moves(control: Control[Any], moves: Any, key: str, record: Callable[[Any], None]) -> None:
    def submit() -> None:
        longer = [*moves, st.session_state[key].strip() or " "]  # So that an empty move is refused too.
        try:
            control.parse(control.spell(longer))
        except InputError as error:
            st.session_state[f"{key}:refusal"] = error.on_screen
        else:
            record(longer)

    with st.form(f"{key}:form", border=False), st.container(horizontal=True, vertical_alignment="center"):
        box = partial(st.text_area, height=68, label_visibility="collapsed")
        box(control.label, key=key, placeholder=control.placeholder)
        st.form_submit_button("Make the move", type="primary", on_click=submit)
        st.form_submit_button("Undo", on_click=record, args=(moves[:-1],), disabled=not moves)
        st.form_submit_button("Start over", on_click=record, args=([],), disabled=not moves)
    if refusal := st.session_state.pop(f"{key}:refusal", None):
        show_error(InputError(refusal))


def show_words(words: Words) -> None:
    _SHOW_BY_TONE[words.tone](words.text)


def show_error(error: InputError) -> None:
    st.error(for_markdown(error.on_screen), icon=":material/error:")
