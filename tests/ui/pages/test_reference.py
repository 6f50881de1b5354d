import re
from urllib.parse import parse_qsl

import pytest

from permlearn_plots.glossary import GLOSSARY, explain
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Settings
from tests.ui.screen import Screen

DEFINITIONS = tuple(explain(term) for terms in GLOSSARY.values() for term in terms)
WIDGETS = ("selectbox", "multiselect", "number_input", "slider", "toggle", "text_input", "text_area")


@pytest.mark.parametrize(
    "link",
    [
        "trials?view=slow&trials=10&motif=mixed&learner=fixed_share",
        "trials?view=adversary&motif=typed",
        "balancing?view=ratio&matrix=random",
        "birkhoff?matrix=typed",
        "birkhoff?view=polytope&trials=5",
        "regret?trials=5",
        "regret?view=eta&trials=5",
        "hankel?view=rank&model=random&basis=frequent&strings=4",
        "hankel?view=cuts&model=typed&tries=1",
        "svd_vs_convex?size=100&length=1",
        "svd_vs_convex?view=targets&targets=1&size=100&basis=cuts&cuts=3",
    ],
)
def test_every_control_is_explained_in_the_glossarys_words(link):
    sidebar = Screen(link).app.sidebar
    controls = [widget for kind in WIDGETS for widget in getattr(sidebar, kind)]
    assert controls
    assert [widget.label for widget in controls if not widget.help.startswith(DEFINITIONS)] == []


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("your_rankings", "race,driver,place\n1,A,1\n1,B,2"),
        ("your_rankings", "first,second\nA,B\nB,A"),
        ("your_rankings", "day,crew,slot,loss\n1,A,8,0\n1,A,9,1\n1,B,8,1\n1,B,9,0"),
        ("your_sequences", "user,time,event\n" + "".join(f"{k % 3},{k},e{k % 2}\n" for k in range(12))),
    ],
)
def test_every_correction_is_explained_in_the_glossarys_words(name, data):
    page = Screen(f"{name}?learners=leader&methods=ngram")
    page.upload("data.csv", data)
    controls = [widget for kind in WIDGETS for widget in getattr(page.app.main, kind)]
    assert "Layout" in [widget.label for widget in controls]
    assert [widget.label for widget in controls if not widget.help.startswith(DEFINITIONS)] == []


@pytest.mark.parametrize("view", ["formulas", "notation", "glossary", "papers"])
def test_each_view_has_a_column_for_each_half(view):
    left, right = Screen(f"reference?view={view}").app.columns
    assert left.markdown[0].value.startswith("### Permutations\n")
    assert right.markdown[0].value.startswith("### Spectral learning\n")


def test_a_word_is_looked_up_with_its_own_entry_first():
    found = Screen("reference?find=RANK").app.sidebar.markdown[0].value
    assert explain("Nuclear norm") in found
    assert found.startswith(explain("Rank"))
    assert "does not have" in Screen("reference?find=zebra").text


def links_in_the_map():
    shown = PAGES["reference"].views["papers"].show(Settings())
    return re.findall(r"\]\((.+?)\)", " ".join(words.text for words in shown))


@pytest.mark.parametrize("link", links_in_the_map())
def test_every_link_from_the_papers_opens_a_picture_with_all_its_settings(link):
    screen = Screen(link)
    assert screen.panels
    assert screen.link == dict(parse_qsl(link.partition("?")[2]))
    assert not screen.app.error
