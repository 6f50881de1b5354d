import pytest

from permlearn_ui.uploads.rankings import TEMPLATE
from tests.ui.screen import Screen

RESULTS = "year,race,driver,place,points\n1,1,A,1,0\n1,1,B,2,5\n2,2,B,1,1\n2,2,C,2,7\n2,3,B,1,1\n2,3,C,2,7\n"
GAINS = "day,crew,slot,profit\n1,A,8,10\n1,A,10,50\n1,B,8,40\n1,B,10,20\n"


@pytest.fixture
def page():
    return Screen("your_rankings?seed=3")


def order(page):
    return page.table("place")["item"].tolist()


@pytest.mark.parametrize(
    ("name", "data", "answers"),
    [
        (None, None, []),
        ('it\'s "x") + (1.csv', TEMPLATE, []),
        ("votes.soi", "# NUMBER ALTERNATIVES: 3\n9: 1,2\n7: 3,1\n4: 2", []),
        ("twice.csv", "A,B,A\nB,A,C\nC,A,B", ["Keep its best place; They came after those listed"]),
        ("gains.csv", GAINS, ["Rescale: they are gains"]),
    ],
)
def test_the_snippet_reproduces_the_tables(page, tmp_path, name, data, answers):
    if name:
        page.upload(name, data)
        for answer in answers:
            page.click(answer)
        assert "Example" not in page.text
    made = page.run_snippet(tmp_path)
    assert all(item in made["printed"] for item in order(page))
    assert "found" not in made or made["found"].order == order(page)


def test_columns_direction_and_trials_can_be_corrected(page):
    page.upload("results.csv", RESULTS)
    page.click("They came after those listed")
    assert "In trial 1, “A” came first" in page.text
    page.set("selectbox", "Rank or score", "points")
    page.set("selectbox", "Direction", "higher")
    assert "In trial 1, “B” came first" in page.text
    page.set("selectbox", "Direction", "lower")
    page.set("number_input", "From trial", 2)
    assert order(page) == ["B", "C"]
    page.click("Undo my answers and corrections")
    page.set("selectbox", "Keep rows by", "year")
    page.set("multiselect", "Values to keep", ["1"])
    assert order(page) == ["A", "B"]


def test_a_bad_file_leaves_the_data_and_its_corrections(page):
    page.upload("results.csv", RESULTS)
    page.click("They came after those listed")
    page.set("selectbox", "Direction", "higher")
    before = order(page)
    page.upload("bad.csv", 'a,"b')
    assert "Line 1 cannot be split" in page.text
    assert order(page) == before
    page.click("Go back to it")
    assert "cannot be split" not in page.text
    assert page.widget("selectbox", "Direction").value == "higher"


def test_preflib_is_shuffled_and_says_so(page):
    page.upload("votes.soi", "# NUMBER ALTERNATIVES: 3\n9: 1,2\n7: 3,1\n4: 2")
    assert "shuffled by seed 3" in page.text


def test_a_link_keeps_its_learners_on_every_tab():
    screen = Screen("your_rankings?learners=leader")
    assert (screen.link, screen.messages) == ({"learners": "leader"}, "")
