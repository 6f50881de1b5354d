import re
from urllib.parse import urlencode

import pytest

from permlearn_core import checks
from permlearn_ui.lessons import LESSONS
from permlearn_ui.lessons.guide import Place
from tests.ui.screen import Screen

PLACES = [Place(number, part + 1) for number, lesson in LESSONS.items() for part in range(len(lesson.steps))]


class LessonScreen(Screen):
    """Sees only the frame that the player rests on, and tells the card from the page under it."""

    def _play(self, controls, movie, name):
        number = controls.settings.read(name, lambda text: checks.whole_number(int(text), name, 1), None)
        frame = movie.start if number is None else number - 1
        assert frame < movie.count
        self.frames = list(movie.frames(frame, frame + 1))
        self._show(name, *movie.rows)

    @property
    def link(self):
        return dict(self.app.query_params)

    @property
    def card(self):
        return self.app.markdown[1].value

    @property
    def under_card(self):
        titles = [panel.title for panel in self.panels.values()]
        for frame in self.frames:
            titles += [*frame.readouts, *(change.get("title", "") for change in frame.changes.values())]
        return " ".join([self.text.replace(self.card, ""), *titles])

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
