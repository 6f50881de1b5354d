"""Markdown as HTML for files that need no server. Raw HTML stays text, and `$...$` becomes MathML."""

import html
import re
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

_ACTIVE_ATTRIBUTES = ("href", "style", "class", "id", "xmlns")
r"""What commands such as `\href` and `\style` would let a formula do beyond showing itself."""


def to_mathml(formula: str, block: bool = False) -> str:
    r"""Raises `ValueError` for LaTeX that cannot be drawn.

    >>> to_mathml(r"\eta < 1")
    '<math display="inline"><mrow><mi>η</mi><mo>&lt;</mo><mn>1</mn></mrow></math>'
    """
    formula = formula.replace("{aligned}", "{align*}")  # The library knows only the second.
    try:
        root = convert_to_element(formula, display="block" if block else "inline")
    except Exception as error:  # The library's errors have no class in common.
        raise ValueError("something in it is missing or out of place") from error
    for node in root.iter():
        if node.tag != "mtext" and re.fullmatch(r"\\[a-zA-Z]+", node.text or ""):
            raise ValueError(f"{node.text} is not a known command")
        # The library writes characters as references, and its own serialiser would undo all escaping.
        node.text = html.unescape(node.text or "")
        if node.tag == "mi" and re.fullmatch("[a-z]{2,}", node.text):  # Or n ln n would be one word.
            node.tag, node.attrib = "mo", {"lspace": "0.17em", "rspace": "0.17em"}
        for name in _ACTIVE_ATTRIBUTES:
            node.attrib.pop(name, None)
    return tostring(root, encoding="unicode", method="html")


def _formula(formula: str, looks: dict[str, bool]) -> str:
    try:
        return to_mathml(formula, looks["display_mode"])
    except ValueError:
        return f"<code>{html.escape(formula)}</code>"


def _open_link(renderer: RendererHTML, tokens: Sequence[Token], place: int, *more: Any) -> str:
    """A link into the dashboard would lead nowhere, so its words stay plain, and its address is set aside."""
    attributes = tokens[place].attrs
    if not str(attributes["href"]).startswith(("http://", "https://", "mailto:")):
        attributes["data-link"] = attributes.pop("href")
    return renderer.renderToken(tokens, place, *more)


# Dollars are read as the dashboard reads them.
MARKDOWN = MarkdownIt("js-default").use(
    dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula
)
MARKDOWN.add_render_rule("link_open", _open_link)
