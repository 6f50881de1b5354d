from contextlib import chdir
from urllib.parse import urlencode

import pytest

from permlearn_plots.inputs import learners
from tests.ui.screen import Screen

ODD = "<b>*a*, $x$ 'b'.py"
ODD_KEY = "%3Cb%3E%2Aa%2A%2C%20%24x%24%20%27b%27.py"
FILES = {
    ODD: "class A(Uniform): pass",
    "leader.py": "class A(Uniform):\n def update(self, loss): assert self.n != 7, '**seven**'",
    "broken.py": "import absent_library",
    "_helper.py": "",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("homework")
    for name, code in FILES.items():
        (folder / name).write_text(f"from permlearn_core.permutations import Uniform\n{code}")
    verdicts = list(learners.enrol(folder))
    assert [verdict.endswith("plays.") for verdict in verdicts] == [True, False, True]
    yield folder
    learners.ENROLLED.clear()
    learners.REFUSED.clear()


def test_the_leaderboard_ranks_the_class_and_reports_each_failure(folder):
    screen = Screen("regret?view=leaderboard&n=7&trials=10")
    table = screen.shown.tables["Leaderboard"]().set_index("learner")
    assert table.loc[ODD].tolist() == pytest.approx(table.loc["Uniform guessing"].tolist())
    assert table.loc["leader.py"].isna().tolist() == [False, True, True, True, True, False, False]
    assert table.loc["Follow the leader"].notna().all()
    assert "broken.py cannot play. Line 2: ModuleNotFoundError" in screen.messages
    assert r"\*\*seven\*\*" in screen.app.warning[-1].value
    assert "&lt;b&gt;*a*, &#36;x&#36; 'b'.py" in screen.panels["leaderboard"].figure.layout.yaxis.ticktext
    with chdir(folder.parent):
        screen.check_take_away()


def test_a_race_goes_on_without_a_learner_that_fails(folder):
    racers = urlencode({"learners": f"leader,leader.py,{ODD_KEY}"})
    screen = Screen(f"regret?view=race&n=7&trials=10&seeds=2&{racers}")
    assert "leader.py is out of this race. In trial 1" in screen.messages
    assert screen.table("Learner")["Learner"].tolist() == ["Follow the leader", ODD]
    assert not any("<b>" in (trace.name or "") for trace in screen.panels["race"].figure.data)
    with chdir(folder.parent):
        screen.check_take_away()


def test_trials_plays_a_students_learner(folder):
    screen = Screen("trials?learner=leader.py&n=4&trials=12")
    assert len(screen.frames) == 12
    assert "load_learner" in screen.app.code[-1].value
    assert str(folder.parent) not in screen.app.code[-1].value
    assert "AssertionError: **seven**" in Screen("trials?learner=leader.py&n=7").messages
