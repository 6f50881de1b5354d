"""What views show, as one HTML file that opens and plays with no server and no network."""

import html
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from plotly.offline import get_plotlyjs

from permlearn_core import InputError
from permlearn_plots.exports import embedded, naming
from permlearn_plots.markdown import MARKDOWN
from permlearn_plots.player import assets
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Figures,
    Folded,
    Link,
    Listing,
    Page,
    Part,
    Player,
    Settings,
    Shown,
    Words,
)

_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: blob:"


def report(page: Page, settings: Settings) -> bytes:
    """The page's findings, every one of its views, and where their data came from."""
    sections = {"": page.lead(settings)} if page.lead else {}
    for view in page.views.values():
        try:
            sections[view.label] = view.show(settings)
        except InputError as error:
            sections[view.label] = Shown([Words(for_markdown(error.on_screen), "warning")])
    if own := [settings.data[kind] for kind in page.reads if kind in settings.data]:
        sections["The data"] = Shown([Words(for_markdown(each.origin)) for each in own])
    return to_html(naming.title_of(page, settings, whole=True), sections, settings.frame)


def to_html(title: str, sections: Mapping[str, Shown], frame_of: Callable[[Player], int]) -> bytes:
    """`sections` go by their headings, and each player opens at `frame_of` it."""
    body = "\n".join(section(heading, shown, frame_of) for heading, shown in sections.items())
    here = Path(__file__)
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{html.escape(title)}</title>
<style>{assets.styles(here.with_suffix(".css"))}</style>
<main><h1>{html.escape(title)}</h1>
{body}
</main>
<script>{get_plotlyjs()}</script>
<script type="module">{assets.script(here.with_suffix(".js"))}</script>
</html>
""".encode()


def section(
    heading: str,
    shown: Shown,
    frame_of: Callable[[Player], int],
    link_of: Callable[[Link], str] = lambda _: "",
    most_bytes: int = embedded.MOST_BYTES,
) -> str:
    """HTML for what a view shows. `link_of` draws a link, where there is somewhere for it to lead."""

    def parts_of(parts: Sequence[Part]) -> str:
        return "\n".join(map(part_of, parts))

    def part_of(part: Part) -> str:
        match part:
            case Words(tone="heading"):
                return f"<h3>{MARKDOWN.renderInline(part.text)}</h3>"
            case Words():
                return f'<div class="{part.tone}">{MARKDOWN.render(part.text)}</div>'
            case Listing():
                spell = f"{{:,.{part.digits}f}}".format
                table = part.table.to_html(index=False, border=0, na_rep="", float_format=spell)
                return f'<div class="table">{table}</div>'
            case Figures():
                return embedded.still(part.rows)
            case Player():
                return embedded.playing(part.movie, frame_of(part), most_bytes)
            case Columns():
                shares = part.shares or [1] * len(part.columns)
                columns = "".join(
                    f'<div style="flex-grow: {share}">{parts_of(column)}</div>'
                    for share, column in zip(shares, part.columns, strict=True)
                )
                return f'<div class="columns">{columns}</div>'
            case Folded():
                return _folded(part.label, parts_of(part.parts))
            case Link():
                return link_of(part)
        return ""  # Downloads need the server.

    pieces = [f"<h2>{html.escape(heading)}</h2>"] if heading else []
    pieces += [MARKDOWN.render(shown.caption), parts_of(shown.parts)]
    if shown.code:
        code = html.escape(shown.snippet(frame_of))
        pieces.append(_folded("The code that reproduces this", f"<pre>{code}</pre>"))
    return "\n".join(pieces)


def _folded(label: str, content: str) -> str:
    return f"<details><summary>{MARKDOWN.renderInline(label)}</summary>{content}</details>"
