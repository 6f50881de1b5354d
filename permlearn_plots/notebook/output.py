"""A cell's output. One output in a notebook carries plotly.js and the player, and the rest use that copy."""

import html
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from plotly.offline import get_plotlyjs

from permlearn_plots import exports
from permlearn_plots.exports.embedded import deflated
from permlearn_plots.player import assets

_CARRIER = "_permlearn_carrier"
_ABSENT = (
    "If no plot appears here, trust this notebook. If its first plot was cleared, restart the kernel and run "
    "it again."
)


def as_output(title: str, drawn: str) -> str:
    heading = f"<p><b>{html.escape(title)}</b></p>"
    library = _library() if _must_carry() else ""
    # The classes keep MathJax from reading a user's dollar signs as formulas.
    return (
        f'<div class="pl-guest tex2jax_ignore mathjax_ignore">{heading}'
        f'<p class="pl-absent">{_ABSENT}</p>{drawn}{library}</div>'
    )


@cache
def _library() -> str:
    """Compressed, which also hides it from the tools that rewrite a notebook's HTML."""
    here = Path(__file__)
    player = assets.script(Path(exports.__file__).with_name("document.js"))
    # plotly.js leaves itself in `module`. The page's own RequireJS and `Plotly` are left alone.
    script = (
        f"const module = {{ exports: {{}} }}, define = undefined, theirs = window.Plotly;\n"
        f"{get_plotlyjs()};\n"
        f"const Plotly = module.exports; window.Plotly = theirs ?? Plotly;\n{player}"
    )
    loader = here.with_suffix(".js").read_text(encoding="utf-8")
    styles = assets.styles(here.with_suffix(".css"))
    arguments = f'"{deflated(script.encode())}", "{deflated(styles.encode())}"'
    return f"<script data-permlearn-library>{{\n{loader}\nloadPlayer({arguments});\n}}</script>"


@dataclass
class _Carrier:
    """Follows which cell's output has the library, since running or deleting that cell removes it."""

    shell: Any
    running: str = ""
    cell: str | None = None

    def before_cell(self, info: Any) -> None:
        if self.shell.user_ns.get(_CARRIER) is not self:
            return
        self.running = info.cell_id or info.raw_cell
        deleted = _request_metadata(self.shell).get("deletedCells", ())
        if self.cell == self.running or self.cell in deleted:
            self.cell = None

    def after_cell(self, _: object) -> None:
        """The other cells' plots will need the library when the notebook is next opened."""
        if self.shell.user_ns.get(_CARRIER) is self and self.cell is None:
            self.cell = self.running
            self.shell.display_pub.publish({"text/html": _library(), "text/plain": ""})


def _must_carry() -> bool:
    shell: Any = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
    if not hasattr(shell, "kernel") or "google.colab" in sys.modules:  # Colab keeps each output apart.
        return True
    # Among the user's variables, because Quarto reuses a kernel for its next document after `%reset`.
    if _CARRIER not in shell.user_ns:
        request = shell.get_parent()["content"]
        carrier = _Carrier(shell, _request_metadata(shell).get("cellId") or request.get("code", ""))
        shell.push({_CARRIER: carrier}, interactive=False)
        shell.events.register("pre_run_cell", carrier.before_cell)
        shell.events.register("post_run_cell", carrier.after_cell)
    carrier = shell.user_ns[_CARRIER]
    if carrier.cell is not None:
        return False
    carrier.cell = carrier.running
    return True


def _request_metadata(shell: Any) -> dict[str, Any]:
    return dict(shell.get_parent().get("metadata") or {})
