import contextlib
import io

import numpy as np
import pytest

from benchmarks.planted import planted, shuffled_strengths
from permlearn_core import examples
from permlearn_core.permutations import Losses, Rankings
from permlearn_plots.exports import document
from permlearn_plots.exports.tables import to_csv
from permlearn_plots.pages import PAGES
from permlearn_plots.views import Figures, Link, Listing, Settings, Words
from permlearn_plots.views.derived import Worker, own

PAGE = PAGES["your_rankings"]


def survey():
    """Two camps, which are also the first and second halves, and the two towns."""
    rng, half = np.random.default_rng(1), np.arange(120) // 60
    known = {"town": np.where(half, "<b>Ayr", "item"), "row": np.arange(120)}
    return planted(rng, shuffled_strengths(rng, 2, 6, 3)[half], 120, field=5, columns=known)


DATA = {
    "survey": survey,
    "one trial": lambda: Rankings.from_positions([[1, 2]], items=["item", "trial"]),
    "tally of ties": lambda: Rankings.from_positions([[1, 1, 1]] * 20, timed=False),
    "many items": lambda: planted(np.random.default_rng(2), np.linspace(-3, 3, 70), 14, field=30),
    "losses": lambda: Losses.from_array(np.array(list(examples.carrier_slots()))[:20, :3, :3]),
}


def show(view, data, **texts):
    settings = Settings({"view": view, **texts}, {"rankings": own(data)})
    with Worker().at_work():
        return PAGE.choose_view(settings).show(settings)


def run(shown, data):
    variables = {"data": data}
    with contextlib.redirect_stdout(io.StringIO()):
        exec(shown.snippet(None), variables)
    return variables


def panel(shown, name):
    rows = [row for part in shown if isinstance(part, Figures) for row in part.rows]
    return next(each.figure for row in rows for each in row if each.name == name)


def words(shown):
    return " ".join(part.text for part in shown if isinstance(part, Words)).replace("\\", "")


@pytest.mark.parametrize("kind", DATA)
def test_every_tab_has_its_tables_and_code_and_goes_into_the_report(kind):
    data = DATA[kind]()
    settings = Settings({"learners": "leader"}, {"rankings": own(data)})
    with Worker().at_work():
        report = document.report(PAGE, settings).decode()
        for view in PAGE.views.values():
            shown = view.show(settings)
            assert shown.parts
            assert all(to_csv(make()).count(b"\n") > 1 for make in shown.tables.values())
            run(shown, data)
    assert all(f"<h2>{view.label}</h2>" in report for view in PAGE.views.values())
    assert "<b>Ayr" not in report


def test_the_findings_lead_in_words():
    with Worker().at_work():
        lead = words(PAGE.lead(Settings({}, {"rankings": own(survey())})))
    assert "into 2 camps" in lead
    assert "changed once, at trial 61" in lead


def test_ties_and_disagreements_are_marked():
    tied = show("order", Rankings.from_positions([[1, 2, 3], [2, 1, 3]], items=["Tea", "Juice", "Water"]))
    assert next(part for part in tied if isinstance(part, Listing)).table["place"].tolist() == [
        "1=",
        "1=",
        "3",
    ]
    split = show("order", Rankings.from_positions([[1, 2, 3, 4]] * 6 + [[4, 1, 2, 3]] * 4, "ABCD"))
    methods = [part.table for part in split if isinstance(part, Listing)][-1].set_index("item")
    assert methods["Kemeny"][["A", "B", "D"]].str.split().tolist() == [["1", "▲1"], ["2", "▼1"], ["4"]]


def test_the_groups_of_a_column_are_compared_and_the_code_does_the_same():
    data = survey()
    shown = show("camps", data)
    groups = run(shown, data)["groups"]
    assert groups.summary in words(shown)
    np.testing.assert_array_equal(panel(shown, "groups").data[0]["z"], groups.to_frame())


def test_the_visitor_picks_the_entrants():
    data = survey()
    shown = show("next", data, entrants="2,5,6")
    chances = run(shown, data)["chances"]
    assert chances.index.tolist() == ["item 0001", "item 0004", "item 0005"]
    np.testing.assert_array_equal(panel(shown, "next").data[0]["z"], chances.sort_values(1, ascending=False))


def test_opening_in_trials_keeps_the_motif_and_charges_nothing_for_absence():
    data, motif = survey(), {"motif": "mixed", "second": "mismatch", "mix": "0.25"}
    link = next(part for part in show("learners", data, learners="leader", **motif) if isinstance(part, Link))
    settings = Settings(link.settings, {"rankings": own(data)})
    with Worker().at_work():
        code = PAGES[link.page].choose_view(settings).show(settings).code
    assert "data.losses({'distance': 0.75, 'mismatch': 0.25})" in code
    assert not data.losses({"distance": 0.75, "mismatch": 0.25})[0][~data.took_part[0]].any()
