"""Runs the dashboard without a browser, and collects what its views show."""

import io
import re
from contextlib import chdir, nullcontext, redirect_stdout
from pathlib import Path
from unittest.mock import patch
from urllib.parse import parse_qsl

from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest

from permlearn_plots.exports.tables import to_csv
from permlearn_plots.views import Figures, Listing
from permlearn_ui.shell import parts, player
from permlearn_ui.shell.visit import Visit

_APP = str(Path(__file__).parents[2] / "app.py")
_NUMBER = re.compile(r"\d(?:[\d,]*\d)?(?:\.\d+)?(?:e[-+]\d+)?")
_MOST_FRAMES = 20


class Screen:
    """`link` is such as "trials?n=4", and `data` is the visitor's own, by kind."""

    def __init__(self, link, **data):
        name, _, query = link.partition("?")
        self.app = AppTest.from_file(_APP, default_timeout=120).switch_page(f"pages/{name}.py")
        self.app.query_params.update(parse_qsl(query, keep_blank_values=True))
        self.visit, self.files = Visit(data), {}
        self.app.session_state["routed"], self.app.session_state["visit"] = True, self.visit
        self.run()

    def run(self):
        self._shown, self.settings, show = [], None, parts.show

        def watch(widgets, page, shown):
            # A page runs again as its results fill in.
            self._shown, self.settings = (
                [*self._shown, shown] if widgets is self.settings else [shown],
                widgets,
            )
            show(widgets, page, shown)

        with (
            patch.object(parts, "show", watch),
            patch.object(player, "_mount"),
            # Looking through every installed package for components would take most of each test's time.
            patch.object(BidiComponentManager, "discover_and_register_components"),
        ):
            self.app.run()
        assert [(error.message, error.stack_trace) for error in self.app.exception] == []

    def upload(self, name, data, box=0):
        self.files[name] = data if isinstance(data, bytes) else data.encode()
        self.app.file_uploader[box].set_value((name, self.files[name], "application/octet-stream"))
        self.run()

    def widget(self, kind, label):
        return next(each for each in getattr(self.app, kind) if _plain(each.label) == label)

    def click(self, label):
        self.widget("button", label).click()
        self.run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    @property
    def link(self):
        return dict(self.app.query_params)

    @property
    def shown(self):
        """By the view, without the findings above the tabs."""
        return self._shown[-1]

    @property
    def parts(self):
        return [part for shown in self._shown for part in shown]

    @property
    def players(self):
        return [each for shown in self._shown for each in shown.players]

    @property
    def panels(self):
        boards = [part for part in self.parts if isinstance(part, Figures)] + [
            each.movie for each in self.players
        ]
        return {panel.name: panel for board in boards for row in board.rows for panel in row}

    @property
    def frames(self):
        """The first player's first frames, and its last."""
        movie = self.players[0].movie
        return [
            *movie.frames(0, min(_MOST_FRAMES, movie.count - 1)),
            *movie.frames(movie.count - 1, movie.count),
        ]

    @property
    def resting_frames(self):
        resting = [(each.movie, self.settings.frame(each)) for each in self.players]
        return [frame for movie, number in resting for frame in movie.frames(number, number + 1)]

    def table(self, column):
        return next(part.table for part in self.parts if isinstance(part, Listing) and column in part.table)

    @property
    def messages(self):
        """Errors, warnings and notes."""
        return _plain(" ".join(box.value for box in (*self.app.error, *self.app.warning, *self.app.info)))

    @property
    def text(self):
        """All that can be read without touching anything."""
        words = [element.value for element in (*self.app.markdown, *self.app.caption)]
        words += [part.table.to_string() for part in self.parts if isinstance(part, Listing)]
        for frame in self.resting_frames:
            words += [frame.position, frame.caption, *frame.readouts.values()]
        return " ".join([*map(_plain, words), self.messages])

    def run_snippet(self, folder=None):
        """The snippet's variables, after running it beside the uploaded files. Its output is `printed`."""
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        variables = {}
        with chdir(folder) if folder else nullcontext(), redirect_stdout(io.StringIO()) as output:
            exec(self.app.code[-1].value, variables)
        return variables | {"printed": output.getvalue()}

    def check_take_away(self, folder=None):
        """Every table has rows, and the snippet prints numbers, all of which are on screen."""
        assert self.shown.tables
        assert all(to_csv(make()).count(b"\n") > 1 for make in self.shown.tables.values())
        printed = set(_NUMBER.findall(self.run_snippet(folder)["printed"]))
        assert printed
        assert printed - set(_NUMBER.findall(self.text)) == set()


def _plain(markdown):
    return markdown.replace("\\", "").replace("\u2060", "")
