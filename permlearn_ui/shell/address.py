"""A page's settings, as the text that stands in its URL. They outlive a change of page."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import streamlit as st

PRESENTER = "present"
"""The one setting that follows the visitor from page to page, and that a reset leaves alone."""
OWN = "own"
"""As a name or a value, says that the page showed a visitor's own data, which a link cannot bring back."""
_LONGEST_IN_URL = 4_000
_MOST_LAG = 10


@dataclass
class Address:
    """The one source of truth that the widgets and the URL both mirror. Defaults are not stored."""

    page: str
    opening: Mapping[str, str] = field(default_factory=dict)
    """What a URL with no settings stands for."""
    texts: dict[str, str] = field(default_factory=dict)
    epoch: int = 0
    """Counts the times that settings were changed other than through their own widgets."""
    ahead_of_browser: bool = False
    """Whether the browser's URL may be older than these settings, and so is not to be believed."""
    unread: dict[str, str] = field(default_factory=dict)
    """What the arrival link held that no run could use. It is reported until something is changed."""
    _published: dict[str, str] = field(default_factory=dict)
    _since_arrival: list[dict[str, str]] = field(default_factory=list)
    """The last few URLs that a lagging browser may still have. Any other is a link that was just followed."""
    _private: set[str] = field(default_factory=set)

    @classmethod
    def enter(cls, page: str, opening: Mapping[str, str]) -> "Address":
        """The settings of `page` for a new run; a link, or the browser's Back button, replaces them."""
        new = cls(page, opening, dict(opening))
        address: Address = st.session_state.setdefault("addresses", {}).setdefault(page, new)
        link = st.query_params.to_dict()
        arrived = st.session_state.get("current_page") != page
        lagging = address.ahead_of_browser and link in address._since_arrival
        navigated = link != address._published and not lagging
        if (arrived and link) or (navigated and not arrived):
            address.texts.clear()
            address.update({**address._meaning(link), OWN: None})
            address.unread, address._since_arrival = link, [dict(link)]
        elif arrived:
            address.unread, address._since_arrival = {}, [{}]
        if arrived and PRESENTER not in link:
            address.write(PRESENTER, "1" if st.session_state.get("presenting") else None)
        st.session_state["current_page"] = page
        return address

    @staticmethod
    def forget_private() -> None:
        for address in st.session_state.get("addresses", {}).values():
            address.update(dict.fromkeys(address._private))
            address.unread = {}

    def write(self, name: str, text: str | None, private: bool = False) -> None:
        """`None` stands for the default, and a `private` text stays out of the URL."""
        self.ahead_of_browser = True
        self._private = self._private | {name} if private else self._private - {name}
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
        """Put everything else back to its default. With no `texts`, the page is as it opens."""
        self.update({**dict.fromkeys(self.texts.keys() - {PRESENTER}), **self._meaning(texts)})

    def publish(self, used: Collection[str], shows_own_data: bool, defaults: Mapping[str, str]) -> None:
        """Write the settings in use into the URL. `defaults` are those of the settings in `opening`."""
        left_out = self._private | self.too_long(used)
        shown = {name: text for name, text in self.texts.items() if name in used and name not in left_out}
        if shows_own_data and OWN not in shown.values():
            shown[OWN] = "1"
        if _is_bare(shown):  # That would stand for the opening, so here the defaults are spelled out.
            self.texts.update(defaults)
            shown |= defaults
        if shown != self._meaning(st.query_params.to_dict()):
            st.query_params.from_dict(shown)
        self._published, self.ahead_of_browser = st.query_params.to_dict(), False
        if self._published not in self._since_arrival:
            self._since_arrival = [*self._since_arrival[-_MOST_LAG:], self._published]

    def _meaning(self, link: Mapping[str, str]) -> dict[str, str]:
        return {**self.opening, **link} if _is_bare(link) else dict(link)

    def too_long(self, used: Collection[str]) -> set[str]:
        """The settings in use that would make a URL too long for a server to accept."""
        return {name for name in used if len(self.texts.get(name, "")) > _LONGEST_IN_URL}


def _is_bare(link: Mapping[str, str]) -> bool:
    return link.keys() <= {PRESENTER}
