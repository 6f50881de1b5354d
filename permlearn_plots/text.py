"""Keeping text as text, wherever markup would be read."""

import html
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")


def for_markdown(text: str) -> str:
    """For Streamlit's labels and messages, which render Markdown, LaTeX, emoji codes and bare links."""
    # Links and emoji codes are found after escapes are undone; an invisible word joiner breaks them.
    unlinked = re.sub(r"(:(?=\S)|@|(?<=www)(?=\.))", "\\1\u2060", text, flags=re.IGNORECASE)
    return _PUNCTUATION.sub(r"\\\1", unlinked)


def for_plotly(text: str) -> str:
    """For Plotly's labels and hover text, which render some HTML and fill in `%{...}`."""
    return html.escape(text, quote=False).replace("%", "&#37;").replace("$", "&#36;")


def shortened(text: str, most: int) -> str:
    """At most so many characters, from both ends. For a name, use `short_names` or `short_name`."""
    end = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - end]}…{text[len(text) - end :]}"


def short_names(names: Iterable[str], most: int) -> list[str]:
    """Each in at most so many characters, and as different from the others as it was in full.

    >>> short_names(["/shop/products/a", "/shop/products/b", "/home"], 12)
    ['/shop/…cts/a', '/shop/…cts/b', '/home']
    >>> short_names(["/shop/red/products/list", "/shop/blue/products/list", "/shop/red/offers/list"], 11)
    ['…red/produ…', '…blue/prod…', '…red/offer…']
    """
    names, alike = list(names), defaultdict(list)
    for name in dict.fromkeys(names):
        alike[shortened(name, most)].append(name)
    short: dict[str, str] = {}
    taken = {name for name in names if len(name) <= most}
    for plain, group in alike.items():
        # Names with the same ends are shown from where they part.
        parting = next(
            (at for at, letters in enumerate(zip(*group, strict=False)) if len(set(letters)) > 1), 0
        )
        for name in group:
            rest = name[parting:] if len(name) - parting < most else f"{name[parting : parting + most - 2]}…"
            shown = stem = f"…{rest}" if group[1:] else plain
            number = 1
            while shown in taken and len(name) > most:
                number += 1
                shown = f"{stem[: most - len(str(number)) - 2]}…#{number}"
            short[name] = shown if len(name) > most else name
            taken.add(short[name])
    return [short[name] for name in names]


def short_name(name: str, among: Iterable[str], most: int) -> str:
    """One name by itself, which cannot be taken for another of those `among` which it stands.

    >>> short_name("/shop/red/products/list", ["/shop/blue/products/list", "/home"], 11)
    '…red/produ…'
    """
    if len(name) <= most:
        return name
    start, end = name[: most // 2], name[len(name) - (most - 1) // 2 :]
    alike = [other for other in among if other.startswith(start) and other.endswith(end)]
    return short_names([*alike, name], most)[-1]


def shortener(names: Sequence[str], most: int) -> Callable[[str], str]:
    """A function that shortens these names wherever they stand in a text.

    >>> shortener(["/shop/products/a", "/shop/products/b"], 12)("/home, /shop/products/b")
    '/home, /shop/…cts/b'
    """
    short = dict(zip(names, short_names(names, most), strict=True))
    long = sorted((name for name in short if len(name) > most), key=len, reverse=True)
    pattern = re.compile("|".join(map(re.escape, long)) or "(?!)")
    return lambda text: short.get(text) or pattern.sub(lambda found: short[found[0]], text)
