import re
from urllib.parse import urlencode

import pytest

from permlearn_ui.lessons import LESSONS
from permlearn_ui.lessons.guide import Place
from tests.ui.screen import Screen

PLACES = [Place(number, part + 1) for number, lesson in LESSONS.items() for part in range(len(lesson.steps))]


class LessonScreen(Screen):
    """Tells the card from the page under it."""

    @property
    def card(self):
        return self.app.markdown[1].value

    @property
    def under_card(self):
        titles = [panel.title for panel in self.panels.values()]
        for frame in self.resting_frames:
            titles += [*frame.readouts, *(change.get("title", "") for change in frame.changes.values())]
        return " ".join([self.text.replace(self.card.replace("\\", ""), ""), *titles])

    def press(self, key):
        self.app.button(key=f"lesson-{key}").click()
        self.run()


def opened(place, **changes):
    return LessonScreen(f"{place.step.scene.page}?{urlencode(place.texts | changes)}")


@pytest.mark.parametrize("place", PLACES, ids=lambda place: f"{place.lesson}.{place.part}")
def test_a_step_is_true_and_quotes_its_page(place):
    screen, card = opened(place), place.card()
    assert card.claims
    assert [claim for claim, holds in card.claims.items() if not holds] == []
    assert (screen.link, list(screen.app.error), list(screen.app.warning)) == (place.texts, [], [])
    assert screen.card.endswith(card.text)
    for quoted in re.findall(r"\*\*(.+?)\*\*", card.text):
        assert re.search(rf"(?<![\d.]){re.escape(quoted)}(?!\.?\d)", screen.under_card), quoted
    assert 2 <= len(re.findall(r"[.?](?: |$)", card.text)) <= 3


@pytest.mark.parametrize("number", LESSONS)
def test_a_lesson_is_short_and_answers_what_it_asks(number):
    asks = [bool(place.card().question) for place in PLACES if place.lesson == number]
    assert 3 <= len(asks) <= 6
    assert any(asks)
    assert not asks[-1]


def test_a_link_that_names_only_the_step_sets_it_up():
    assert LessonScreen("balancing?lesson=2&part=4&present=1").link == Place(2, 4).texts | {"present": "1"}


@pytest.mark.parametrize(("guess", "verdict"), [(1, "✓ *Yes: “Under 20”"), (3, "✗ *You said “Over 100”")])
def test_a_prediction_is_checked_on_the_next_step_and_kept_in_the_link(guess, verdict):
    screen = opened(Place(2, 2))
    screen.press(f"guess-{guess}")
    assert screen.card.startswith(verdict)
    assert LessonScreen(f"balancing?{urlencode(screen.link)}").card == screen.card
    screen.press("back")
    assert screen.link == Place(2, 2).texts


def test_a_link_keeps_the_students_changes_and_reset_undoes_them():
    screen = opened(Place(2, 1))
    screen.app.number_input(key="balancing.most").set_value(5)
    screen.run()
    again = LessonScreen(f"balancing?{urlencode(screen.link)}")
    assert (again.link, again.messages) == (Place(2, 1).texts | {"most": "5", "changed": "1"}, "")
    next(button for button in again.app.sidebar.button if button.label == "Reset").click()
    again.run()
    assert again.link == Place(2, 1).texts


def test_a_step_changed_to_the_pages_defaults_is_not_set_up_again():
    link = {"lesson": "2", "part": "4", "changed": "1"}
    screen = LessonScreen(f"balancing?{urlencode(link)}")
    assert (screen.link, screen.messages) == (link, "")


def test_leaving_keeps_the_picture():
    screen = opened(Place(2, 4))
    screen.press("leave")
    assert screen.link == Place(2, 4).step.scene.settings
    assert "Lesson" not in screen.text


@pytest.mark.parametrize(
    ("query", "dropped", "kept"),
    [
        ("lesson=99&part=2", "lesson=99, part=2", {}),
        ("lesson=two", "lesson=two", {}),
        ("part=2", "part=2", {}),
        ("lesson=4&most=5", "lesson=4", {"most": "5"}),
        ("lesson=2&part=0", "part=0", Place(2).texts),
        ("lesson=2&part=3&guess=4", "guess=4", Place(2, 3).texts),
        ("lesson=2&guess=1", "guess=1", Place(2).texts),
    ],
)
def test_a_mangled_place_is_dropped_with_a_notice(query, dropped, kept):
    screen = LessonScreen(f"balancing?{query}")
    assert screen.messages.endswith(f"dropped: {dropped}")
    assert screen.link == kept
