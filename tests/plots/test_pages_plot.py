"""Each view's code ends in a `plot` that draws what the view shows."""

import ast
import io
from contextlib import redirect_stdout
from urllib.parse import parse_qsl

import numpy as np
import plotly.graph_objects as go
import pytest

from permlearn_core import examples
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Figures, Settings
from permlearn_plots.views.derived import Worker

SMALL = (
    "n=4&trials=12&seeds=2&seed=1&moves3=A B C|C A B&tries=3&draws=2&targets=2&samples=1&states=2"
    "&sequences=300&substrings=12&methods=svd,ngram&types=2&labels=path&sequence=3"
)
OTHERWISE = {
    "svd_vs_convex": "size=300",
    "hankel": "size=300",
    "balancing": "matrix=small&method=newton",
    "birkhoff": "matrix=shifts&rule=any",
    "trials": "learner=fixed_share&trial=5",
}
# These are drawn from a result alone, which does not know the page's words, colours or times for it.
ONLY_THE_SAME_NUMBERS = {"both", "bandit", "next"}
TIMED = {"seconds"}
VIEWS = [(page, view) for page in PAGES.keys() - {"home", "reference"} for view in PAGES[page].views]


VISITS = examples.shop_visits


def few_visits():
    return VISITS().take(np.arange(150))


def drawn(shown, frames):
    """Each panel's figure and title, and what the frames on screen change."""
    boards = [*(part for part in shown if isinstance(part, Figures)), *(each.movie for each in shown.players)]
    panels = [panel for board in boards for row in board.rows for panel in row if panel.name not in TIMED]
    moments = [
        next(iter(player.movie.frames(frame, frame + 1)))
        for player, frame in zip(shown.players, frames, strict=True)
    ]
    return panels, [(moment.position, moment.caption, moment.readouts) for moment in moments]


@pytest.mark.parametrize(("page", "view"), sorted(VIEWS))
def test_the_code_draws_what_the_view_shows(page, view, monkeypatch):
    for example in ("shop_visits", "phonemes"):
        monkeypatch.setattr(examples, example, few_visits)
    settings = Settings(dict(parse_qsl(f"{SMALL}&{OTHERWISE.get(page, '')}")))
    with Worker().at_work():
        shown = PAGES[page].views[view].show(settings)
    *statements, last = ast.parse(shown.snippet(settings.frame)).body
    assert ast.unparse(last).startswith("plot(")
    with redirect_stdout(io.StringIO()):
        exec(compile(ast.Module(statements, []), "snippet", "exec"), variables := {})
    plotted = eval(ast.unparse(last), variables)

    expected, moments = drawn(shown, map(settings.frame, shown.players))
    panels, own_moments = drawn(plotted.shown, plotted.opening.values())
    assert expected
    assert own_moments == moments
    assert [panel.name for panel in panels] == [panel.name for panel in expected]
    for panel, original in zip(panels, expected, strict=True):
        if view not in ONLY_THE_SAME_NUMBERS:
            assert (panel.title, panel.figure.to_json()) == (original.title, original.figure.to_json())
        elif panel.name != "ahead" and panel.figure.data:
            np.testing.assert_array_equal(panel.figure.data[0].y, original.figure.data[0].y)
    figure = plotted.figure()
    assert len(go.Figure(figure.to_dict()).data) >= sum(len(panel.figure.data) for panel in panels)
