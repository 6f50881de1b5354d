import re
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

from benchmarks import driving
from permlearn_core import permutations
from permlearn_plots.lessons import Course
from tests.browser.visitor import Visitor

OWN = """# Tea & <b>juice</b>
/trials?view=run&data=own&learner=permelearn&trial=3

Data: drinks.csv

<img src=x onerror=alert(1)> The regret is $R = {{Regret so far}}$. See [lesson 4](/?lesson=4&part=3).

Question: Is it above 100?
- Yes, if {{Regret so far}} > 100
- No, if {{Regret so far}} <= 100
"""
DRINKS = "first,second,third\nTea,Juice,</script>\nTea,</script>,Juice\nJuice,Tea,</script>\n"
CARD = ".card:not([hidden])"
DRAWN = '#view[aria-busy="false"] .js-plotly-plot'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Written by the command, which must not need Streamlit."""
    root = tmp_path_factory.mktemp("export")
    (root / "Week é.md").write_text(OWN, encoding="utf-8")
    (root / "drinks.csv").write_text(DRINKS)
    site = root / "my course" / "v1"
    program = (
        "import sys; sys.modules['streamlit'] = None; from permlearn_ui import launcher; launcher.main()"
    )
    subprocess.run(
        [sys.executable, "-c", program, "export", site, "--lessons", root], cwd=driving.ROOT, check=True
    )
    return site


@pytest.fixture
def reader(context, site):
    reader = Visitor(context.new_page(), site.as_uri())
    reader.page.on("console", lambda message: message.type == "error" and reader.faults.append(message.text))
    yield reader
    reader.leave()


def show(reader, path):
    reader.page.goto(f"{reader.url}/{path}")
    reader.page.wait_for_selector(DRAWN)


def press(reader, label):
    reader.page.locator(CARD).get_by_role("button", name=label, exact=True).click()


def first_run():
    losses = permutations.SOURCES["noisy"].make(10, 100, 0.3, "distance", 0)
    return permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)


def test_the_site_is_small_and_holds_no_path_of_this_machine(site):
    files = [path.read_bytes() for path in site.rglob("*") if path.is_file()]
    assert sum(map(len, files)) < 40e6
    assert not any(
        str(folder).encode() in file for file in files for folder in (site.parents[1], driving.ROOT)
    )


def test_every_step_has_its_picture(site):
    for name, lesson in Course.read().lessons.items():
        page = (site / f"lesson-{name}.html").read_text(encoding="utf-8")
        assert page.count('class="card"') == len(lesson.steps)
        assert all(
            b"<permlearn-plot" in (site / view).read_bytes() for view in re.findall('data-view="(.*?)"', page)
        )


def test_next_leads_through_the_steps_and_on_to_the_next_lesson(reader):
    show(reader, "index.html")
    last_two = list(Course.read().lessons.values())[-2:]
    reader.page.get_by_role("link", name=last_two[0].label).click()
    for lesson in last_two:
        expect(reader.page.locator("h1")).to_have_text(lesson.heading, timeout=30_000)
        for part in range(1, len(lesson.steps) + 1):
            expect(reader.page.locator(CARD)).to_contain_text(f"Step {part} of {len(lesson.steps)}")
            reader.page.wait_for_selector(DRAWN)
            reader.page.locator(f"{CARD} .onward").click()
    reader.page.get_by_role("link", name="Reference", exact=True).click()
    expect(reader.page.locator("mfrac").first).to_be_visible()


def test_a_player_scrubs_and_a_hover_shows_the_arithmetic(reader):
    show(reader, "index.html?lesson=1")
    reader.scrub("Trial", 60)
    trial = first_run().trial(59)
    assert f"{trial.expected_loss:.3f}" in reader.readouts().values()
    story = reader.hover("after", 2, 2)
    item, position, weight = re.search(
        r"(\d+) at position (\d+).*new weight (\S+)", story, re.DOTALL
    ).groups()
    assert float(weight) == pytest.approx(trial.after[int(item) - 1, int(position) - 1], rel=1e-3, abs=0)


def test_a_prediction_gets_its_verdict_and_survives_back_and_a_reload(reader):
    card = reader.page.locator(CARD)
    show(reader, "lesson-2.html#part=2")
    press(reader, "Over 100")
    expect(card.get_by_role("status")).to_have_text(
        "✗ You said “Over 100”, but it is “Under 20”.", use_inner_text=True
    )
    press(reader, "Next")
    expect(card.get_by_role("status")).to_have_text("The answer is “Not a fraction”.", use_inner_text=True)
    reader.page.reload()
    press(reader, "Back")
    expect(card).to_contain_text("within a billionth? ✗ You said “Over 100”", use_inner_text=True)
    reader.page.go_back()
    expect(card).to_contain_text("Step 4 of")


def test_a_varied_setting_moves_and_no_other_control_is_shown(reader):
    show(reader, "lesson-4.html#part=3")
    press(reader, "1,600")
    # The leader loses 3 a trial to the best permutation, and half as much again in the first.
    expect(reader.page.locator("#view table")).to_contain_text(f"{3 * 1600 + 1.5:,.2f}")
    expect(reader.page.get_by_text("The text describes 400.")).to_be_visible()
    assert reader.page.locator("#view :is(input, select, textarea, button, a):not(.pl-player *)").count() == 0


def test_a_teachers_lesson_has_its_data_and_its_text_stays_text(reader):
    show(reader, "index.html")
    reader.page.get_by_role("link", name="Tea & <b>juice</b>").click()
    reader.expect_frame("Trial", 3)
    card = reader.page.locator(CARD)
    expect(card).to_contain_text("<img src=x onerror=alert(1)>")
    assert card.locator("math").text_content().removeprefix("R=") in reader.readouts().values()
    assert "</script>" in reader.page.locator(".pl-board").text_content()
    assert card.get_by_role("status", include_hidden=True).inner_text() == ""
    press(reader, "No")
    expect(card.get_by_role("status")).to_have_text("✓ Yes: “No”.", use_inner_text=True)
    card.get_by_role("link", name="lesson 4").click()
    expect(card).to_contain_text("Step 3 of 5")


@pytest.fixture
def host(site):
    """A plain web server with the site deep under it, and a page that frames a step in a sandbox."""
    frame = (
        '<iframe src="my%20course/v1/lesson-2.html#part=2" sandbox="allow-scripts" width="1200" height="700">'
    )
    (site.parents[1] / "index.html").write_text(f'<link rel="icon" href="data:,">{frame}</iframe>')
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site.parents[1])
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_step_works_in_an_iframe_under_any_path(context, host):
    reader = Visitor(context.new_page(), host)
    reader.page.goto(host)
    frame = reader.page.frame_locator("iframe")
    frame.get_by_role("button", name="Under 20").click()
    expect(frame.locator(CARD)).to_contain_text("✓ Yes", use_inner_text=True)
    expect(frame.locator(".pl-player")).to_have_attribute("data-frame", "13", timeout=30_000)
    frame.get_by_role("button", name="Step back").click()
    expect(frame.locator(".pl-player")).to_have_attribute("data-frame", "12")
    reader.leave()


@pytest.mark.deployment
def test_the_site_works_in_firefox(firefox_tab, site, host):
    tab = firefox_tab
    tab.open(f"{site.as_uri()}/lesson-1.html")
    tab.wait_for('.pl-player[data-frame="1"]')
    tab.click('[aria-label="Step forward"]')
    tab.wait_for('.pl-player[data-frame="2"]')
    assert f"{first_run().expected_loss[1]:.3f}" in tab.text(".pl-readouts")
    tab.hover('[data-panel="after"] .nsewdrag')
    assert "new weight" in tab.text(".hovertext")

    tab.open(f"{host}/my%20course/v1/lesson-1.html#part=2")
    tab.click(f'{CARD} [data-guess="3"]')
    assert tab.text(f"{CARD} [data-after]:not([hidden])").startswith("✗ You said “Over 100”")
    tab.wait_for('[data-panel="remainder"] .js-plotly-plot')
    assert all(url.startswith((site.as_uri(), host, "data:", "blob:")) for url in tab.browser.requests)
