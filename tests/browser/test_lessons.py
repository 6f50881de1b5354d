import pytest
from playwright.sync_api import expect

from permlearn_plots.lessons import Course
from permlearn_ui.lessons.place import Place

LESSONS = Course.read().lessons


def test_a_lesson_is_walked_across_pages_in_presenter_mode(visitor):
    card = visitor.page.locator(".st-key-lesson")
    visitor.open("/?present=1")
    visitor.click("PermELearn is not Hedge", role="link")
    visitor.expect_frame("Step", 1)
    assert "/balancing?" in visitor.page.url

    visitor.click("Just as often", role="link")
    expect(card).to_contain_text("You said “Just as often”, but it is “More often”")
    visitor.settle()
    assert "/regret?" in visitor.page.url
    assert visitor.link() == Place(LESSONS["3"], 2, {1: 2}).texts | {"present": "1"}
    assert card.bounding_box()["height"] < 140


def test_back_retraces_a_lesson_step_by_step_after_a_reload(visitor):
    card = visitor.page.locator(".st-key-lesson")
    visitor.open("/?lesson=1")
    for label, part in (("Next", 2), ("Over 100", 3)):
        card.get_by_role("link", name=label).click()
        expect(card).to_contain_text(f"Step {part} of", timeout=30_000)
        visitor.settle()
    visitor.page.reload()
    visitor.settle()
    expect(card).to_contain_text("You said “Over 100”")

    for part in (2, 1):
        visitor.page.go_back()
        expect(card).to_contain_text(f"Step {part} of", timeout=30_000)
        visitor.settle()
        assert visitor.link() == Place(LESSONS["1"], part).texts
        assert "dropped" not in visitor.text()

    visitor.page.go_back()  # To an entry that the opening link left, which must not lead forward again.
    expect(visitor.page.locator("h1")).to_have_text("PermLearn", timeout=30_000)
    visitor.settle()
    assert (visitor.link(), "dropped" in visitor.text()) == ({}, False)


@pytest.mark.parametrize("step", ["9&part=3", "1&part=3", "5&part=5"])
def test_a_lesson_on_a_small_projector_keeps_its_pictures_on_screen(visitor, step):
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    visitor.open(f"/?lesson={step}&present=1")
    for board in visitor.page.locator(".pl-board").all():
        expect(board).to_be_in_viewport(ratio=0.98)
    if step.startswith("5"):
        expect(visitor.page.get_by_text("Over all trials")).to_be_in_viewport(ratio=1)
