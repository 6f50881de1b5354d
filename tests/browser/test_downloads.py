import struct
from xml.etree import ElementTree

import numpy as np
import pytest
from playwright.sync_api import expect

from permlearn_plots.drawing.style import figure, line
from permlearn_plots.exports import document, embedded
from permlearn_plots.player import Frame, Movie, Panel
from permlearn_plots.views import Player, Shown
from tests.browser.visitor import Visitor

TITLE = "<b>Costs</b> in $ and $"


def frames(start, stop):
    for t in range(start, stop):
        yield Frame(f"Day {t + 1}", {"costs": {"data[0].y": np.array([t, 2 * t]), "cursor": 0.5}})


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """Frames 481 to 520 of 1,000, opening at 501."""
    monkeypatch.setattr(embedded, "MOST_FRAMES", 40)
    panel = Panel("costs", TITLE, figure(line([0, 1], [0, 0], "Cost", "red")))
    shown = Shown([Player(Movie("key", [[panel]], 1000, frames, "Day"), "day")])
    (tmp_path / "costs.html").write_bytes(document.to_html("Costs", {"": shown}, lambda _: 500))
    return tmp_path / "costs.html"


@pytest.fixture
def reader(context, saved):
    reader = Visitor(context.new_page(), saved.as_uri())
    reader.page.goto(saved.as_uri())
    reader.expect_frame("Day", 501)
    yield reader
    reader.leave()


def words_in(svg):
    return ["".join(text.itertext()) for text in ElementTree.parse(svg).iterfind(".//{*}text")]


def test_a_long_movie_is_cut_to_the_stretch_around_its_frame(reader):
    assert reader.plotted("costs", 0, "y").tolist() == [500, 1000]
    assert "holds frames 481 to 520 of 1,000" in reader.page.inner_text("main")
    reader.scrub("Day", 481)
    reader.page.keyboard.press("ArrowLeft")
    reader.page.keyboard.press("ArrowRight")
    reader.expect_frame("Day", 482)
    reader.scrub("Day", 520)
    assert reader.plotted("costs", 0, "y").tolist() == [519, 1038]
    expect(reader.page.locator(".pl-player")).to_have_attribute("data-loaded", "true")


def test_a_figure_downloads_as_svg_and_png_with_its_title(reader):
    files = {}
    for kind in ("SVG", "PNG"):
        reader.page.locator(".pl-plot").hover()
        with reader.page.expect_download() as download:
            reader.page.get_by_role("button", name=f"Download as {kind}").click()
        files[kind] = download.value.path()
        assert download.value.suggested_filename == f"b_costs_b_in_and_day_501.{kind.lower()}"
    assert {f"{TITLE}Day 501", "1,000"} <= set(words_in(files["SVG"]))
    size = [2 * float(ElementTree.parse(files["SVG"]).getroot().get(side)) for side in ("width", "height")]
    assert struct.unpack(">II", files["PNG"].read_bytes()[16:24]) == pytest.approx(size, abs=2)


@pytest.mark.deployment
def test_a_file_plays_and_saves_a_figure_in_firefox(firefox_tab, saved):
    tab = firefox_tab
    tab.open(saved.as_uri())
    tab.wait_for('.pl-player[data-frame="501"]')
    tab.press("ArrowRight")
    tab.wait_for('.pl-player[data-frame="502"]')
    tab.hover(".pl-plot")
    tab.click('[aria-label="Download as SVG"]')
    assert f"{TITLE}Day 502" in words_in(tab.downloaded("b_costs_b_in_and_day_502.svg"))
