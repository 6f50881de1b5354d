"""Markdown as HTML for files that need no server. Raw HTML stays text, and `$...$` becomes MathML."""

import html
import re
from xml.etree.ElementTree import tostring

from latex2mathml.converter import convert_to_element
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

_ACTIVE_ATTRIBUTES = ("href", "style", "class", "id", "xmlns")
r"""What commands such as `\href` and `\style` would let a formula do beyond showing itself."""


def to_mathml(formula: str, block: bool = False) -> str:
    r"""Raises `ValueError` for LaTeX that cannot be drawn.

    >>> to_mathml(r"\eta < 1")
    '<math display="inline"><mrow><mi>η</mi><mo>&lt;</mo><mn>1</mn></mrow></math>'
    """
    try:
        root = convert_to_element(formula, display="block" if block else "inline")
    except Exception as error:  # The library's errors have no class in common.
        raise ValueError("something in it is missing or out of place") from error
    for node in root.iter():
        if node.tag != "mtext" and re.fullmatch(r"\\[a-zA-Z]+", node.text or ""):
            raise ValueError(f"{node.text} is not a known command")
        # The library writes characters as references, and its own serialiser would undo all escaping.
        node.text = html.unescape(node.text or "")
        for name in _ACTIVE_ATTRIBUTES:
            node.attrib.pop(name, None)
    return tostring(root, encoding="unicode", method="html")


def _formula(formula: str, looks: dict[str, bool]) -> str:
    try:
        return to_mathml(formula, looks["display_mode"])
    except ValueError:
        return f"<code>{html.escape(formula)}</code>"


def with_mathematics() -> MarkdownIt:
    """Dollars are read as the dashboard reads them."""
    return MarkdownIt("js-default").use(
        dollarmath_plugin, allow_labels=False, double_inline=True, renderer=_formula
    )


MARKDOWN = with_mathematics()
