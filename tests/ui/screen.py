"""Runs a page without a browser, and collects every frame, table and line of text that it would show."""

import io
import re
from contextlib import ExitStack, redirect_stdout
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages
from unittest.mock import patch
from urllib.parse import parse_qsl

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

import permlearn_ui
from permlearn_ui import player
from permlearn_ui.player import wire
from permlearn_ui.takeaway import to_csv

_PAGES = Path(__file__).parents[2] / "pages"
_NUMBER = re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]\d+)?")
_MOST_FRAMES = 20
_MODULES = [import_module(found.name) for found in walk_packages(permlearn_ui.__path__, "permlearn_ui.")]
_USERS_OF_TAKE_AWAY = [module for module in _MODULES if hasattr(module, "take_away")]


class Screen:
    def __init__(self, link, **session):
        name, _, query = link.partition("?")
        self.app = AppTest.from_file(str(_PAGES / f"{name}.py"), default_timeout=60)
        self.app.query_params.update(parse_qsl(query, keep_blank_values=True))
        for key, value in {"routed": True, **session}.items():
            self.app.session_state[key] = value
        self.run()

    def run(self):
        self.frames, self.panels, self.code, self.tables = [], {}, "", {}
        with ExitStack() as patches:
            patches.enter_context(patch.multiple(player, play=self._play, show=self._show))
            # Looking through every installed package for components would take most of each test's time.
            patches.enter_context(patch.object(BidiComponentManager, "discover_and_register_components"))
            for views in _USERS_OF_TAKE_AWAY:
                patches.enter_context(patch.object(views, "take_away", self._take_away))
            self.app.run()
        assert [(error.message, error.stack_trace) for error in self.app.exception] == []

    def _play(self, controls, movie, name):
        """The first frames and the last, packed as for the browser."""
        leading = min(_MOST_FRAMES, movie.count - 1)
        self.frames = [*movie.frames(0, leading), *movie.frames(movie.count - 1, movie.count)]
        wire.pack({}, self.frames)
        self._show(name, *movie.rows)

    def _show(self, name, *rows, on_click=None):
        wire.describe(rows)
        self.panels = {panel.name: panel for row in rows for panel in row}

    def _take_away(self, code, tables, movie=None):
        self.code, self.tables = code, tables

    @property
    def messages(self):
        """Errors, warnings and notes, without Markdown's escapes."""
        boxes = [*self.app.error, *self.app.warning, *self.app.info]
        return " ".join(box.value for box in boxes).replace("\\", "")

    @property
    def text(self):
        parts = [element.value for element in (*self.app.markdown, *self.app.caption)]
        parts += [table.value.to_string() for table in self.app.table]
        for frame in self.frames:
            parts += [frame.position, frame.caption, *frame.readouts.values()]
        return " ".join([*parts, self.messages])

    def check_take_away(self):
        """Every table has rows, and the snippet prints numbers, all of which are on screen."""
        assert self.tables
        assert all(to_csv(make()).count(b"\n") > 1 for make in self.tables.values())
        with redirect_stdout(io.StringIO()) as output:
            exec(self.code, {})
        printed = set(_NUMBER.findall(output.getvalue()))
        assert printed
        assert printed - set(_NUMBER.findall(self.text)) == set()
