"""Widgets whose values live in a page's settings, and so in its URL."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import streamlit as st

from permlearn_core import checks
from permlearn_ui.glossary import explain
from permlearn_ui.settings import Settings

Value = TypeVar("Value")


@dataclass(frozen=True)
class Controls:
    """Each method draws one widget in the current container. `name` is its name in the URL."""

    settings: Settings

    def choice(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: str | None = None,
        *,
        help: str | None = None,
        tabs: bool = False,
    ) -> str:
        """One key of `options`, which maps keys to labels. With `tabs`, a row of buttons."""
        widget: Callable[..., object] = st.selectbox
        if tabs:
            widget = partial(st.segmented_control, required=True, label_visibility="collapsed")
        return self._bind(
            name,
            partial(widget, label, list(options), format_func=options.get, help=help),
            lambda text: checks.one_of(text, name, options),
            default or next(iter(options)),
        )

    def choices(
        self,
        name: str,
        label: str,
        options: Mapping[str, str],
        default: Sequence[str],
        *,
        help: str | None = None,
    ) -> list[str]:
        def parse(text: str) -> list[str]:
            return [checks.one_of(key, name, options) for key in dict.fromkeys(text.split(",")) if key]

        widget = partial(st.multiselect, label, list(options), format_func=options.__getitem__, help=help)
        return self._bind(name, widget, parse, list(default), ",".join)

    def integer(
        self,
        name: str,
        label: str,
        default: int,
        least: int,
        most: int,
        *,
        step: int = 1,
        help: str | None = None,
        slider: bool = False,
    ) -> int:
        widget: Callable[..., object] = st.slider if slider and least < most else st.number_input
        return self._bind(
            name,
            partial(widget, label, least, most, step=step, help=help),
            lambda text: checks.whole_number(int(text), name, least, most),
            min(max(default, least), most),
        )

    def fraction(self, name: str, label: str, default: float, *, help: str | None = None) -> float:
        """A slider from 0 to 1."""
        widget = partial(st.slider, label, 0.0, 1.0, step=0.01, help=help)
        return self._bind(name, widget, lambda text: checks.number(float(text), name, 0, 1), default)

    def number(
        self,
        name: str,
        label: str,
        least: float,
        most: float,
        *,
        blank: str,
        step: float = 0.1,
        help: str | None = None,
    ) -> float | None:
        """A number that may be left blank; `blank` says what happens then."""
        box = partial(st.number_input, label, float(least), float(most), None, step, "%g", placeholder=blank)
        return self._bind(
            name, partial(box, help=help), lambda text: checks.number(float(text), name, least, most), None
        )

    def flag(self, name: str, label: str, *, help: str | None = None) -> bool:
        """A switch that starts off."""
        return self._bind(
            name,
            partial(st.toggle, label, help=help),
            lambda text: checks.one_of(text, name, ("0", "1")) == "1",
            False,
            lambda on: str(int(on)),
        )

    def text(self, name: str, label: str, default: str, *, lines: int = 1, help: str | None = None) -> str:
        """Short text for the teaching pages. It goes into the URL, so never a visitor's own data."""
        box: Callable[..., object] = (
            partial(st.text_area, height=46 + 22 * lines) if lines > 1 else st.text_input
        )
        return self._bind(name, partial(box, label, help=help), str, default)

    def seed(self, name: str = "seed") -> int:
        return self.integer(name, "Seed", 0, 0, 2**31 - 1, help=explain("Seed"))

    def _bind(
        self,
        name: str,
        widget: Callable[..., object],
        parse: Callable[[str], Value],
        default: Value,
        spell: Callable[[Any], str] = str,
    ) -> Value:
        key = f"{self.settings.page}.{name}"

        def record() -> None:
            chosen = st.session_state[key]
            self.settings.write(name, None if chosen == default else spell(chosen))

        value = self.settings.read(name, parse, default)
        # Assigning on every run would wipe what the visitor is halfway through typing.
        if key not in st.session_state or st.session_state[key] != value:
            st.session_state[key] = value
        widget(key=key, on_change=record)
        return value
