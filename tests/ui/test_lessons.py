from urllib.parse import parse_qsl, urlencode

import pytest

from permlearn_plots.lessons import Course, card_of
from permlearn_ui.launcher import LESSONS_VARIABLE
from permlearn_ui.lessons.place import Place
from tests.ui.screen import Screen

LESSONS = Course.read().lessons
PLACES = [Place(lesson, part + 1) for lesson in LESSONS.values() for part in range(len(lesson.steps))]
ONE_OF_EACH_VIEW = list({(place.step.page, place.step.settings["view"]): place for place in PLACES}.values())


class LessonScreen(Screen):
    def target(self, label):
        link = next(each.proto for each in self.app.get("page_link") if each.proto.label == label)
        return f"{link.page}?{link.query_string}"

    def follow(self, label):
        """In a new session, as after a reload: the address has to hold everything."""
        return LessonScreen(self.target(label))

    @property
    def chosen(self):
        links = [each.proto for each in self.app.get("page_link")]
        return [link.label for link in links if "radio_button_checked" in link.icon]


def sinkhorn(part=1, guesses=None):
    return Place(LESSONS["2"], part, guesses or {})


def opened(place, **changes):
    return LessonScreen(f"{place.step.page}?{urlencode(place.texts | changes)}")


@pytest.mark.parametrize("place", ONE_OF_EACH_VIEW, ids=lambda place: f"{place.lesson.name}.{place.part}")
def test_a_step_opens_as_written(place):
    screen = opened(place)
    assert (screen.link, list(screen.app.error), list(screen.app.warning)) == (place.texts, [], [])
    assert card_of(place.lesson, place.part).text in [each.value for each in screen.app.markdown]


@pytest.mark.parametrize("settings", ["", "&matrix=typed&most=200"])
def test_a_link_that_names_the_step_and_changes_nothing_sets_it_up(settings):
    screen = LessonScreen(f"balancing?lesson=2&part=4&present=1{settings}")
    assert screen.link == sinkhorn(4).texts | {"present": "1"}


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("Under 20", "✓ Yes: “Under 20”"),
        ("Over 100", "✗ You said “Over 100”"),
        ("Next", "The answer is “Under"),
    ],
)
def test_a_prediction_is_repeated_and_checked_on_the_next_step(label, verdict):
    assert f"within a billionth? **{verdict}" in opened(sinkhorn(2)).follow(label).text


def test_the_cards_back_keeps_every_prediction():
    last = opened(sinkhorn(2)).follow("Over 100").follow("A fraction").follow("Next")
    fourth = last.follow("Back")
    assert "You said “A fraction”" in fourth.text
    third = fourth.follow("Back")
    assert ("You said “Over 100”" in third.text, third.chosen) == (True, ["A fraction"])
    assert third.follow("Back").chosen == ["Over 100"]


def test_a_link_followed_while_the_page_fills_in_is_not_lost():
    screen = opened(sinkhorn(1))
    screen.settings.address.ahead_of_browser = True
    screen.app.query_params = dict(parse_qsl(screen.target("Next").partition("?")[2]))
    screen.run()
    assert "Step 2 of" in screen.text


def test_a_link_keeps_the_students_changes_and_reset_undoes_them():
    screen = opened(sinkhorn())
    screen.app.number_input(key="balancing.most").set_value(5)
    screen.run()
    again = LessonScreen(f"balancing?{urlencode(screen.link)}")
    assert (again.link, again.messages) == (sinkhorn().texts | {"most": "5", "changed": "1"}, "")
    again.click("Reset")
    assert again.link == sinkhorn().texts


def test_a_step_changed_to_the_pages_defaults_is_not_set_up_again():
    link = {"lesson": "2", "part": "4", "changed": "1"}
    screen = LessonScreen(f"balancing?{urlencode(link)}")
    assert (screen.link, screen.messages) == (link, "")


def test_a_presenter_has_the_steps_control_on_the_card():
    screen = opened(Place(LESSONS["4"], 3), present="1")
    screen.click("1,600")
    assert (screen.link["trials"], screen.link["changed"]) == ("1600", "1")


def test_leaving_keeps_the_picture():
    screen = opened(sinkhorn(4, {2: 1, 3: 2}))
    screen.click("Leave")
    assert screen.link == sinkhorn(4).step.settings
    assert "Lesson" not in screen.text


@pytest.mark.parametrize(
    ("query", "dropped", "kept"),
    [
        ("lesson=99&part=2", "lesson=99, part=2", {}),
        ("lesson=two", "lesson=two", {}),
        ("part=2", "part=2", {}),
        ("lesson=4&most=5", "lesson=4", {"most": "5"}),
        ("lesson=2&part=0", "part=0", sinkhorn().texts),
        ("lesson=2&part=3&guess=4", "guess=4", sinkhorn(3).texts),
        ("lesson=2&guess=1", "guess=1", sinkhorn().texts),
        ("lesson=2&answers=1-1", "answers=1-1", sinkhorn().texts),
        ("lesson=2&answers=2", "answers=2", sinkhorn().texts),
    ],
)
def test_a_mangled_place_is_dropped_with_a_notice(query, dropped, kept):
    screen = LessonScreen(f"balancing?{query}")
    assert screen.messages.endswith(f"dropped: {dropped}")
    assert screen.link == kept


OWN = """# My *own* lesson
/balancing?matrix=typed&cells=1+3%0A1+3&step=1
The worst sum is off by {{Worst sum is off by}}.

Question: Is that over 10?
- Yes, if {{Worst sum is off by}} > 10
- No, if {{Worst sum is off by}} <= 10
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv(LESSONS_VARIABLE, str(tmp_path))
    (tmp_path / "Week 1.md").write_text(OWN)
    return tmp_path


def test_a_teachers_lesson_is_listed_and_answers_its_question_in_place(folder):
    screen = LessonScreen("home").follow(r"My \*own\* lesson")
    assert (screen.link["lesson"], "off by 5." in screen.text, "but it is" in screen.text) == (
        "week-1",
        True,
        False,
    )
    screen.click("Yes")
    assert "You said “Yes”, but it is “No”" in LessonScreen(f"balancing?{urlencode(screen.link)}").text


def test_a_lessons_file_stands_in_for_an_upload_until_the_lesson_is_left(folder):
    (folder / "drinks.csv").write_text("Tea,Juice,Water\nTea,Water,Juice\nJuice,Tea,Water\n")
    (folder / "drinks.md").write_text("# Drinks\n/your_rankings?own=1\nData: drinks.csv\nYours.")
    screen = LessonScreen("your_rankings?lesson=drinks")
    again = LessonScreen(f"your_rankings?{urlencode(screen.link)}")
    assert ("Juice" in again.text, "no longer here" in again.text, "changed" in again.link) == (
        True,
        False,
        False,
    )
    assert not again.app.file_uploader
    again.click("Leave")
    assert ("Juice" in again.text, again.visit.data) == (False, {})


@pytest.mark.parametrize(("old", "new", "line"), [("{{Worst", "{{Best", 3), ("/balancing", "/balance", 2)])
def test_a_mistake_made_while_serving_is_shown_with_its_line(folder, old, new, line):
    assert not LessonScreen("balancing?lesson=week-1").app.error
    (folder / "Week 1.md").write_text(OWN.replace(old, new, 1))
    assert f"Week 1.md, line {line}: " in LessonScreen("balancing?lesson=week-1").messages
    assert not LessonScreen("balancing?lesson=2").app.error
