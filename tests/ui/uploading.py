"""Runs a data page without a browser, with files uploaded to it."""

import io
from contextlib import chdir, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from streamlit.testing.v1 import AppTest

from permlearn_ui import player

_APP = str(Path(__file__).parents[2] / "app.py")


class DataPage:
    def __init__(self, name, **link):
        self.app = AppTest.from_file(_APP, default_timeout=60).switch_page(f"pages/{name}.py")
        self.app.session_state["routed"] = True
        self.app.query_params.update(link)
        self.files = {}
        self.run()

    def run(self):
        with patch.object(player, "show"):
            self.app.run()
        assert [(error.message, error.stack_trace) for error in self.app.exception] == []

    def upload(self, name, data, box=0):
        self.files[name] = data if isinstance(data, bytes) else data.encode()
        self.app.file_uploader[box].set_value((name, self.files[name], "application/octet-stream"))
        self.run()

    def widget(self, kind, label):
        return next(each for each in getattr(self.app, kind) if each.label.replace("\\", "") == label)

    def click(self, label):
        self.widget("button", label).click()
        self.run()

    def set(self, kind, label, value):
        self.widget(kind, label).set_value(value)
        self.run()

    @property
    def text(self):
        parts = (*self.app.markdown, *self.app.caption, *self.app.error, *self.app.warning, *self.app.info)
        return " ".join(part.value for part in parts).replace("\\", "").replace("\u2060", "")

    def table(self, column):
        return next(table.value for table in self.app.dataframe if column in table.value)

    def run_snippet(self, folder):
        """The snippet's variables, after running it beside the uploaded files."""
        for name, data in self.files.items():
            (folder / name).write_bytes(data)
        variables = {}
        with chdir(folder), redirect_stdout(io.StringIO()):
            exec(self.app.code[0].value, variables)
        return variables
