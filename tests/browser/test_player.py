"""The keyboard, the window and the downloads, on whichever page shows them best."""

import pytest
from playwright.sync_api import expect


def plays_on_space(visitor):
    page = visitor.page
    page.keyboard.press("Space")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    expect(page.locator("[data-testid=stTopNavPopoverBody], [role=listbox]")).to_have_count(0)
    page.get_by_role("button", name="Pause").click()


def test_the_menu_opens_the_airlines_and_space_plays_after_any_menu(visitor):
    page = visitor.page
    visitor.open("/reference")
    page.get_by_test_id("stTopNavSection").first.click()
    page.get_by_test_id("stTopNavPopoverBody").get_by_text("Trials").click()
    visitor.expect_frame("Trial", 10)
    assert "2013-01-10" in visitor.text()
    plays_on_space(visitor)
    page.wait_for_url("**trial=*")
    assert visitor.link()["data"] == "airlines"
    visitor.choose("Learner", "Follow the leader")
    plays_on_space(visitor)


def test_the_slow_view_opens_on_the_trial_that_was_playing(visitor):
    visitor.open("/trials?n=3&trials=900")
    visitor.page.keyboard.press("Space")
    visitor.page.wait_for_function("document.querySelector('.pl-player').dataset.frame > 14")
    visitor.click("One trial, slowly", role="radio")
    assert int(visitor.page.get_by_label("Trial to slow down", exact=True).input_value()) > 14


def test_a_download_made_just_after_typing_has_what_was_typed(visitor):
    visitor.open("/balancing?matrix=typed")
    visitor.page.get_by_text("Take it away").click()
    visitor.page.get_by_label("Entries", exact=True).fill("9 1\n1 9")
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="Balanced matrix").click()
    first_row = download.value.path().read_text().splitlines()[1]
    assert [float(cell) for cell in first_row.split(",")] == pytest.approx([0.9, 0.1])


@pytest.mark.parametrize("link", ["/trials?trials=20", "/balancing", "/regret?view=bounds"])
def test_figures_grow_to_fill_a_tall_window(visitor, link):
    visitor.page.set_viewport_size({"width": 1440, "height": 1000})
    visitor.open(link)
    foot = visitor.page.get_by_test_id("stExpander").last.bounding_box()
    assert 950 < foot["y"] + foot["height"] < 1015


def test_no_learners_name_is_cut_short(visitor):
    visitor.open("/regret?trials=3&learners=self_tuning,fixed_share")
    cut = "names => names.filter(name => name.scrollWidth > name.clientWidth).map(name => name.textContent)"
    assert visitor.page.locator("[data-tag] > span").evaluate_all(cut) == []
    visitor.open("/trials?trials=3&learner=fixed_share")
    box = visitor.page.get_by_role("combobox", name="Learner")
    assert box.evaluate("box => box.scrollWidth <= box.clientWidth")
    box.click()
    expect(visitor.page.get_by_role("option", name="Fixed-share PermELearn")).to_be_visible()
    assert visitor.page.locator("[role=option] *").evaluate_all(cut) == []


def test_on_a_phone_the_buttons_are_off_the_figure_and_the_upload_box_is_in_view(visitor):
    visitor.page.set_viewport_size({"width": 390, "height": 844})
    visitor.open("/balancing")
    panel = visitor.page.locator("[data-panel=matrix]")
    buttons, figure = panel.locator(".modebar").bounding_box(), panel.locator(".pl-plot").bounding_box()
    assert buttons["y"] + buttons["height"] <= figure["y"] + 1
    for link in ("/balancing?matrix=file", "/your_rankings", "/your_sequences"):
        visitor.page.goto(visitor.url + link)
        box = visitor.page.get_by_test_id("stMain").get_by_test_id("stFileUploaderDropzone").first
        expect(box).to_be_in_viewport(timeout=30_000)


def test_new_data_is_drawn_into_the_same_figure(visitor):
    """Starting it afresh is slow, and freezes the tab when results come in quick succession."""
    visitor.open("/regret?view=race&trials=20&learners=leader")
    canvas = visitor.page.locator("[data-panel=race] .main-svg").first.element_handle()
    visitor.type("Trials", 30)
    assert len(visitor.plotted("race", "Follow the leader", "y")) == 30
    assert canvas.evaluate("node => node.isConnected")
