"""A page's settings, as the text that stands in its URL. They outlive a change of page."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

import streamlit as st

Value = TypeVar("Value")

PRESENTER = "present"
"""The one setting that follows the visitor from page to page, and that a reset leaves alone."""
_LONGEST_IN_URL = 4_000


@dataclass
class Settings:
    """The one source of truth that the widgets and the URL both mirror. Defaults are not stored."""

    page: str
    texts: dict[str, str] = field(default_factory=dict)
    epoch: int = 0
    """Counts the times that settings were changed other than through their own widgets."""
    ahead_of_browser: bool = False
    """Whether the browser's URL may be older than these settings, and so is not to be believed."""
    _published: dict[str, str] = field(default_factory=dict)
    _used: set[str] = field(default_factory=set)
    _from_link: dict[str, str] = field(default_factory=dict)

    @classmethod
    def enter(cls, page: str) -> "Settings":
        """The settings of `page` for a new run; a link, or the browser's Back button, replaces them."""
        settings: Settings = st.session_state.setdefault(f"settings:{page}", cls(page))
        link = st.query_params.to_dict()
        arrived = st.session_state.get("current_page") != page
        navigated = link != settings._published and not settings.ahead_of_browser
        if (arrived and link) or (navigated and not arrived):
            settings.texts.clear()
            settings.update(link)
            settings._from_link = link
        if arrived and PRESENTER not in link:
            settings.write(PRESENTER, "1" if st.session_state.get("presenting") else None)
        st.session_state["current_page"] = page
        settings._used = set()
        return settings

    def read(self, name: str, parse: Callable[[str], Value], default: Value) -> Value:
        """The setting, or `default` if it is unset or `parse` raises `ValueError`."""
        self._used.add(name)
        if name not in self.texts:
            return default
        try:
            value = parse(self.texts[name])
        except ValueError:
            del self.texts[name]
            return default
        self._from_link.pop(name, None)
        return value

    def write(self, name: str, text: str | None) -> None:
        """Record what the visitor chose; `None` stands for the default."""
        self.ahead_of_browser = True
        if text is None:
            self.texts.pop(name, None)
        else:
            self.texts[name] = text

    def update(self, texts: Mapping[str, str | None]) -> None:
        """Move some controls and players, as from a button's callback."""
        for name, text in texts.items():
            self.write(name, text)
        self.epoch += 1

    def replace(self, texts: Mapping[str, str]) -> None:
        """Put everything else back to its default."""
        self.texts = {name: text for name, text in self.texts.items() if name == PRESENTER}
        self.update(texts)

    def take_dropped(self) -> dict[str, str]:
        """What the arrival link held that this run could not use. It is reported once."""
        dropped, self._from_link = self._from_link, {}
        return dropped

    def publish(self) -> None:
        """Write the settings in use into the URL."""
        left_out = self.too_long()
        shown = {name: text for name, text in self.texts.items() if name in self._used - left_out}
        if shown != st.query_params.to_dict():
            st.query_params.from_dict(shown)
        self._published, self.ahead_of_browser = shown, False

    def too_long(self) -> set[str]:
        """The settings in use that would make a URL too long for a server to accept."""
        return {name for name in self._used if len(self.texts.get(name, "")) > _LONGEST_IN_URL}

    @property
    def has_controls(self) -> bool:
        return bool(self._used - {PRESENTER})
