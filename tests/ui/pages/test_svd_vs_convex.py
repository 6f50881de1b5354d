import pytest

from permlearn_core.spectral import Sample
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Settings, own
from tests.ui.screen import Screen

VIEWS = ["tau", "targets&targets=2", "sizes&samples=1", "loss", "baselines", "live", "limit"]
SMALL = "size=300&basis=symbols"


@pytest.mark.parametrize(
    "settings",
    [
        *(f"view={view}&{SMALL}" for view in VIEWS),
        *(f"view={view}&target=phonemes&substrings=10&sequences=200" for view in ("tau", "norms", "bases")),
    ],
)
def test_the_snippet_prints_what_is_on_screen(settings):
    Screen(f"svd_vs_convex?{settings}").check_take_away()


@pytest.mark.parametrize("view", VIEWS)
def test_ten_strings_from_the_smallest_target_give_a_picture(view):
    screen = Screen(f"svd_vs_convex?view={view}&size=10&states=1&symbols=1&basis=length&length=0")
    assert screen.panels
    assert not screen.app.error


@pytest.mark.parametrize(
    "settings", ["basis=cuts&statistic=prefix", "basis=frequent&statistic=substring&target=hmm", "basis=list"]
)
def test_every_basis_and_statistic_converges(settings):
    screen = Screen(f"svd_vs_convex?size=500&{settings}")
    assert screen.frames
    assert "not converged" not in screen.text


@pytest.mark.parametrize("view", ["targets", "sizes", "norms", "bases"])
def test_a_view_leaves_the_chosen_data_as_it_is(view):
    texts = {"target": "own", "targets": "1", "samples": "1", "size": "50", "substrings": "5"}
    settings = Settings(texts, {"sequences": own(Sample.from_sequences(["abab", "ab", "b"] * 9))})
    shown = PAGES["svd_vs_convex"].views[view].show(settings)
    assert not settings.refused
    assert "own" in settings.controls["target"].options
    said = " ".join(getattr(part, "text", "") for part in shown)
    assert ("“Your data” is not used here" in said) == (view in ("targets", "sizes"))


def test_both_methods_share_one_error_scale_and_the_sentence_names_the_winner():
    shown = PAGES["svd_vs_convex"].views["tau"].show(Settings({"seed": "2"}))
    left, right = (player.movie.rows[0][0].figure.layout.yaxis.range for player in shown.players)
    svd, convex = (float(shown.readouts[f"Best {method} error"]) for method in ("svd", "convex"))
    assert left == right
    assert f"convex wins by {1 - convex / svd:.0%}" in shown.caption


@pytest.mark.parametrize(
    ("settings", "cause"),
    [("length=6", "1,093 strings"), ("basis=list&list=az", "'z' is not in the alphabet")],
)
def test_what_cannot_be_drawn_is_explained(settings, cause):
    assert cause in Screen(f"svd_vs_convex?{settings}").messages
