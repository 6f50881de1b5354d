"""Names that differ only in their middle must be told apart wherever they are shortened."""

import re

import numpy as np
import pandas as pd
import pytest

from benchmarks.planted import planted, shuffled_strengths
from permlearn_core.permutations import Rankings
from permlearn_core.spectral import Sample
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Figures, Listing, Settings, Words
from permlearn_plots.views.derived import Worker, own

WITHOUT_ITS_MIDDLE = re.compile("S…E|S…?['\"]")


def long(middle):
    return f"{'S' * 70}{middle}{'E' * 70}"


def rankings():
    rng = np.random.default_rng(1)
    short = planted(rng, shuffled_strengths(rng, 2, 5, 3)[np.arange(60) // 30], 60)
    return Rankings.from_positions(short.start + 1, items=list(map(long, "abcde")))


def sequences():
    rng = np.random.default_rng(1)
    rows = [rng.choice(list("ab" if row % 2 else "cd"), rng.integers(5, 12)) for row in range(60)]
    return Sample.from_sequences([list(map(long, row)) for row in rows]).described(
        ids=list(map(long, range(60)))
    )


def texts_of(shown):
    yield shown.caption
    for part in shown:
        if isinstance(part, Words):
            yield part.text
        elif isinstance(part, Listing):
            cells = part.with_short_names(30).to_numpy().ravel().tolist()
            assert not any("S" * 30 in str(cell) for cell in cells)
            yield str(cells)
        elif isinstance(part, Figures):
            yield from (f"{panel.title} {panel.figure.to_dict()}" for row in part.rows for panel in row)
    for player in shown.players:
        yield from map(str, player.movie.frames(0, 3))


@pytest.mark.parametrize(
    ("page", "view"),
    [
        *(("your_rankings", view) for view in ("order", "camps", "changes", "next")),
        *(("your_sequences", view) for view in ("overview", "states", "types", "unusual", "next")),
        ("trials", "run"),
    ],
)
def test_no_name_loses_the_part_that_tells_it_from_the_others(page, view):
    data = {"sequences": own(sequences())} if page == "your_sequences" else {"rankings": own(rankings())}
    settings = Settings({"view": view, "data": "own"}, data)
    with Worker().at_work():
        text = "\n".join(texts_of(PAGES[page].choose_view(settings).show(settings)))
    assert "…aE" in text
    assert not WITHOUT_ITS_MIDDLE.search(text)


def test_a_listing_shortens_names_inside_its_cells_and_keeps_its_numbers():
    names = ["/shop/products/a", "/shop/products/ab", "/home"]
    table = pd.DataFrame({"path": [" → ".join(names), names[0]], "share": [0.25, 0.75]})
    short = Listing(table, names=names).with_short_names(12)
    assert short["path"].tolist() == ["/shop/…cts/a → /shop/…ts/ab → /home", "/shop/…cts/a"]
    assert short["share"].equals(table["share"])
