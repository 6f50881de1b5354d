from html.parser import HTMLParser

import pytest

from permlearn_plots.exports import document
from permlearn_plots.markdown import MARKDOWN
from permlearn_plots.pages import PAGES
from permlearn_plots.text import for_markdown
from permlearn_plots.views import Settings


def markup_in(text):
    """The names of its tags and attributes."""
    names, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: names.update([tag, *dict(attributes)])
    parser.feed(text)
    return names


def test_every_formula_of_the_reference_is_drawn_in_a_report():
    page = (
        document.report(PAGES["reference"], Settings())
        .decode()
        .partition("<main>")[2]
        .partition("</main>")[0]
    )
    assert {"math", "mfrac", "msqrt"} <= markup_in(page)
    assert ("$" in page, "\\" in page, "<mi>&amp;</mi>" in page) == (False, False, False)


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)>",
        r"$\text{<img src=x onerror=alert(1)>}$",
        r"$\text{&lt;script&gt;}$",
        r"$\href{javascript:alert(1)}{x} \style{position:fixed}{y}$",
        r'$\color{" onclick="alert(1)}x$',
        r"$$\nosuch <script>$$",
        "[x](javascript:alert(1)) [y](/trials?n=4) [z](//example.org)",
    ],
)
def test_markup_in_words_and_formulas_stays_text(text):
    assert not markup_in(MARKDOWN.render(text)) & {"script", "img", "href", "style", "onclick", "onerror"}


def test_dollars_in_a_name_are_no_formula():
    assert MARKDOWN.renderInline(for_markdown("$5 and $6")) == "$5 and $6"
