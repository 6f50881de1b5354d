from playwright.sync_api import expect

from permlearn_ui.lessons.guide import Place


def test_a_lesson_is_walked_across_pages_in_presenter_mode(visitor):
    card = visitor.page.locator(".st-key-lesson")
    visitor.open("/?present=1")
    visitor.click("PermELearn is not Hedge", role="link")
    visitor.expect_frame("Step", 1)
    assert "/balancing?" in visitor.page.url

    visitor.click("Just as often")
    expect(card).to_contain_text("You said “Just as often”, but it is “More often”")
    visitor.settle()
    assert "/regret?" in visitor.page.url
    assert visitor.link() == Place(3, 2, guess=2).texts | {"present": "1"}
    assert card.bounding_box()["height"] < 140

    visitor.page.go_back()
    expect(card).to_contain_text("Step 1 of")
    visitor.settle()
    assert visitor.link() == Place(3).texts | {"present": "1"}
    assert "dropped" not in visitor.text()


def test_a_lesson_on_the_projector_keeps_its_pictures_on_screen(visitor):
    visitor.open("/?lesson=9&part=3&present=1")
    board = visitor.page.locator(".pl-board").bounding_box()
    assert board["y"] + board["height"] <= visitor.page.viewport_size["height"] + 5
