from permlearn_plots.views import Link, Words
from tests.ui.screen import Screen


def test_there_are_three_ways_in():
    parts = Screen("home").parts
    headings = [part.text for part in parts if isinstance(part, Words) and part.tone == "heading"]
    assert headings == ["Watch it learn", "Take a lesson", "Bring your data"]
    links = [part for part in parts if isinstance(part, Link)]
    assert {"trials", "svd_vs_convex", "your_rankings", "your_sequences"} <= {link.page for link in links}
    assert [link.settings["lesson"] for link in links if "lesson" in link.settings] == ["1", "7"]
