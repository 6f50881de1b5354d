import math
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks import driving
from permlearn_core import examples, permutations
from tests.browser.visitor import Visitor


def engine_run(n=8, trials=200, learner="permelearn", **settings):
    losses = permutations.noisy_rankings(n, trials, noise=0.3, seed=0).losses("distance")
    return permutations.play(permutations.LEARNERS[learner].make(losses, **settings), losses, seed=0)


def assert_shows(visitor, run, number):
    visitor.expect_frame("Trial", number)
    rows = np.arange(run.n) if run.n <= 16 else np.argsort(run.best_permutation)
    trial = run.trial(number - 1)
    for panel, matrix in {"before": trial.before, "loss": trial.loss, "after": run.weights(number)}.items():
        np.testing.assert_allclose(visitor.plotted(panel, 0, "z"), matrix[rows], atol=1e-6)
    marks = visitor.plotted("loss", 1, "x").reshape(run.n, -1)[:, :4].mean(axis=1)  # Dots, or boxes' corners.
    np.testing.assert_allclose(marks, trial.draw().permutation[rows] + 1, atol=1e-5)
    assert visitor.readouts()["Regret so far"] == f"{run.regret[number - 1]:,.2f}"


def picture(visitor):
    return visitor.page.locator("[data-panel=after] .hm image").get_attribute("href")


def test_a_deep_link_to_a_cold_server_opens_the_whole_app(context):
    with driving.serving() as server:
        visitor = Visitor(context.new_page(), server.url)
        visitor.open("/trials?data=airlines&trial=200")
        losses = examples.airline_punctuality().losses("distance")
        run = permutations.play(permutations.PermELearn(12, eta=permutations.paper_eta(losses)), losses)
        assert_shows(visitor, run, 200)
        assert "2013-07-19" in visitor.text()
        expect(visitor.page.get_by_test_id("stHeader")).to_contain_text("Permutations")
        expect(visitor.page.get_by_role("dialog")).to_have_count(0)
        visitor.leave()


def test_stepping_scrubbing_and_playing_need_no_server(context):
    with driving.serving() as server:
        visitor = Visitor(context.new_page(), server.url)
        visitor.open("/trials?data=noisy")
    page, run = visitor.page, engine_run()
    assert_shows(visitor, run, 10)
    first_picture = picture(visitor)
    page.keyboard.press("ArrowRight")
    assert_shows(visitor, run, 11)
    assert picture(visitor) != first_picture
    page.keyboard.press("ArrowLeft")
    assert picture(visitor) == first_picture
    visitor.scrub("Trial", 196)
    page.keyboard.press("Space")
    assert_shows(visitor, run, 200)
    visitor.leave()


LOG_UPDATES = """() => {
  const { update } = Plotly;
  window.updated = [];
  Plotly.update = (plot, ...rest) => updated.push(plot.data[0].type) && update(plot, ...rest);
}"""


def test_a_step_redraws_the_matrices_without_a_whole_update_and_the_code_follows(visitor):
    visitor.open("/trials?data=noisy")
    visitor.page.evaluate(LOG_UPDATES)
    visitor.page.keyboard.press("ArrowRight")
    assert_shows(visitor, engine_run(), 11)
    assert visitor.page.evaluate("updated") == []
    visitor.page.get_by_text("Take it away").click()
    expect(visitor.page.get_by_test_id("stCode")).to_contain_text("frame = 10", timeout=30_000)


def test_buttons_step_and_pause_and_the_url_follows(visitor):
    visitor.open("/trials?trial=1")
    page = visitor.page
    page.get_by_role("button", name="Step forward").click()
    page.get_by_role("button", name="Step forward").click()
    page.get_by_role("button", name="Step back").click()
    visitor.expect_frame("Trial", 2)
    page.get_by_role("button", name="Play", exact=True).click()
    page.wait_for_function("document.querySelector('.pl-player').dataset.frame > 4")
    page.get_by_role("button", name="Pause").click()
    paused = int(visitor.scrubber("Trial").input_value())
    page.wait_for_url(f"**trial={paused}")
    visitor.type("Items, n", 5)
    assert visitor.link() == {"trial": str(paused), "n": "5"}
    assert_shows(visitor, engine_run(n=5), paused)
    page.go_back()
    visitor.settle()
    assert_shows(visitor, engine_run(), paused)
    visitor.click("Reset")
    assert visitor.link() == {"data": "airlines"}
    visitor.expect_frame("Trial", 10)


def test_a_long_run_arrives_in_windows_wherever_it_is_scrubbed(visitor):
    visitor.page.goto(visitor.url + "/trials?n=30&trials=2000")
    visitor.expect_frame("Trial", 10)
    run = engine_run(n=30, trials=2000)
    for number in (1900, 700):
        visitor.scrub("Trial", number)
        assert_shows(visitor, run, number)


# Streamlit imports a component's script from a Blob. This one waits until the test lets it go.
HOLD_SCRIPT = """window.Blob = class extends Blob {
  constructor(parts, options) {
    const hold = 'await new Promise(go => window.release = go);';
    super(parts.map(part => part.includes?.('class Player') ? hold + part : part), options);
  }
}"""


def test_figures_appear_when_their_data_changes_while_the_script_is_loading(visitor):
    page = visitor.page
    page.add_init_script(HOLD_SCRIPT)
    page.goto(visitor.url + "/trials?trials=20")
    page.wait_for_function("Boolean(window.release)")
    page.get_by_label("Items, n", exact=True).fill("5")
    page.keyboard.press("Enter")
    page.wait_for_url("**n=5*")
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")
    page.evaluate("release()")
    assert_shows(visitor, engine_run(n=5, trials=20), 10)


@pytest.mark.parametrize("learner", ["permelearn", "self_tuning", "fixed_share"])
def test_the_hovered_arithmetic_multiplies_out_to_the_engines_weight(visitor, learner):
    visitor.open(f"/trials?learner={learner}&trials=20&trial=3")
    visitor.page.keyboard.press("ArrowRight")
    label = visitor.hover("after", 3, 2)
    number = r"([\d.]+(?:e[-+]\d+)?)"

    def read(pattern, default=None):
        found = re.search(pattern.replace("#", number), label)
        return float(found[1]) if found else default

    run = engine_run(trials=20, learner=learner)
    assert "Item 2 at position 3" in label
    assert read("old weight #") == pytest.approx(run.weights(3)[1, 2], rel=1e-3)
    assert read("new weight #") == pytest.approx(run.weights(4)[1, 2], rel=1e-3)
    product = read("old weight #") ** read("power #", 1) * math.exp(-read("−η #") * read("loss #"))
    product *= read("row factor #") * read("column factor #")
    share = read(r"\(1 − #", 0)
    assert (1 - share) * product + share / 8 == pytest.approx(read("new weight #"), rel=3e-3)


def test_slow_motion_uncovers_one_trial(visitor):
    visitor.open("/trials?view=slow&trial=4&trials=20")
    trial = engine_run(trials=20).trial(3)
    assert np.isnan(visitor.plotted("loss", 0, "z")).all()
    visitor.scrub("Stage", 3)
    assert f"W·L = {trial.expected_loss:.3f}" in visitor.text()
    visitor.scrub("Stage", 4)
    multiplied = trial.before * np.exp(-trial.eta * trial.loss)
    np.testing.assert_allclose(visitor.plotted("after", 0, "z"), multiplied, atol=1e-6)
    assert visitor.hover("after", 3, 2).endswith(f"= multiplied weight {multiplied[1, 2]:.4g}")
    corners = visitor.plotted("loss", 1, "x").reshape(8, -1)[:, :4]
    assert np.abs(corners - corners.round()).min() > 0.45  # On the cells' edges, clear of the digits.
    visitor.scrub("Stage", 5)
    np.testing.assert_allclose(visitor.plotted("after", 0, "z"), trial.after, atol=1e-6)


def test_the_visitor_plays_the_adversary_and_can_undo(visitor):
    visitor.open("/trials?view=adversary")
    box = visitor.page.get_by_label("Your move")
    for move in ("c a b", "1 0 0\n0 1/2 0\n0 0 2"):
        box.fill(move)
        visitor.click("Make the move")
    assert "row 3, column 3" in visitor.text()
    assert box.input_value().endswith("0 0 2")
    box.fill("1 0 0\n0 1/2 0\n0 0 1")
    visitor.click("Make the move")

    losses = [permutations.motif("distance", 3)[[1, 2, 0]], np.diag([1, 0.5, 1])]
    run = permutations.play(permutations.PermELearn(3, eta=permutations.tuned_eta(3, 3 * 20)), losses)
    assert_shows(visitor, run, 2)
    visitor.click("Undo")
    assert_shows(visitor, run, 1)


def test_a_mangled_link_says_what_it_dropped_and_keeps_the_rest(visitor):
    visitor.open("/trials?n=5&noise=7&learner=![x](http://127.0.0.1:1/x.png)&trials=20")
    assert visitor.link() == {"n": "5", "trials": "20"}
    warning = visitor.page.get_by_test_id("stAlert")
    expect(warning).to_contain_text("noise=7, learner=![x](http")
    expect(warning.locator("a, img")).to_have_count(0)


def test_a_downloaded_run_plays_offline(visitor, tmp_path):
    visitor.open("/trials?trials=30")
    visitor.scrub("Trial", 17)
    visitor.page.wait_for_url("**trial=17*")
    visitor.settle()
    visitor.page.get_by_text("Take it away").click()
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="offline HTML").click()
    download.value.save_as(tmp_path / "run.html")
    visitor.url = tmp_path.as_uri()
    visitor.page.goto(visitor.url + "/run.html")
    visitor.expect_frame("Trial", 17)
    assert download.value.suggested_filename == "trials_the_whole_run_noisy_rankings_distance_permelearn.html"
    assert visitor.page.title() == "Trials · The whole run · Noisy rankings · Distance · PermELearn"
    assert "Trials: 30" in visitor.page.inner_text("main")
    visitor.scrub("Trial", 30)
    assert_shows(visitor, engine_run(trials=30), 30)


def test_keys_reach_the_player_after_a_click_but_stay_with_a_control_reached_by_tab(visitor):
    visitor.open("/trials")
    visitor.click("One trial, slowly", role="radio")
    visitor.page.keyboard.press("ArrowRight")
    expect(visitor.page.locator(".pl-player")).to_have_attribute("data-frame", "2")

    visitor.page.get_by_text("Present", exact=True).click()
    visitor.settle()
    visitor.page.keyboard.press("Space")
    expect(visitor.page.get_by_role("button", name="Pause")).to_be_visible()
    assert visitor.link()["present"] == "1"

    visitor.page.keyboard.press("Tab")
    visitor.page.get_by_role("switch", name="Present").focus()
    visitor.page.keyboard.press("Space")
    visitor.settle()
    assert "present" not in visitor.link()
