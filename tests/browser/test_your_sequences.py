import io
import re

import numpy as np
from playwright.sync_api import expect

from benchmarks.uploads import upload
from permlearn_core import spectral

SYMBOLS = ["<b>x</b>", "![x](y)", "=1+1", "NA", "007"]
FILE = "\n".join(" ".join(SYMBOLS[k % 3 : 3 + k % 4]) for k in range(40))


def test_a_file_goes_from_upload_to_a_saved_model_and_stays_text(visitor):
    page = visitor.page
    visitor.open("/your_sequences?view=next")
    upload(page, "visits.txt", FILE.encode())
    visitor.choose("After", "=1+1")

    model = spectral.learn_chain(spectral.read_sequences(io.StringIO(FILE)))
    expected = model.after(["=1+1"]).sort_values(ascending=False, kind="stable")
    np.testing.assert_allclose(visitor.plotted("next", 0, "y"), expected, atol=1e-6)
    assert page.locator('[data-panel="next"] .xtick text').all_text_contents() == list(expected.index)
    assert "=1+1" not in visitor.link().values()
    for tab in ("Overview", "States", "Types", "Unusual"):
        visitor.click(tab, role="radio")
        assert "<b>x</b>" in "".join(page.locator('[data-panel$="-key"]').all_text_contents())
        assert page.get_by_test_id("stMain").locator("img, svg a, p a").count() == 0
    visitor.click("Next", role="radio")

    with page.expect_download() as download:
        page.get_by_role("button", name="Save this model").click()
    visitor.open("/your_sequences?view=next")
    upload(page, "model.json", download.value.path().read_bytes(), box=2)
    visitor.choose("After", "=1+1")
    assert "What comes next (Your saved model)" in visitor.text()
    np.testing.assert_allclose(visitor.plotted("next", 0, "y"), expected, atol=1e-6)


def test_a_bad_file_put_in_place_of_a_good_one_loses_nothing(visitor):
    visitor.open("/your_sequences?view=unusual")
    upload(visitor.page, "visits.txt", FILE.encode())
    upload(visitor.page, "cut.train", b"2 2\n3 0 1\n1 0")
    assert "Line 2 announces 3 symbols and holds 2" in visitor.text()
    assert "40 sequences of 5 kinds of event" in visitor.text()


def test_pointing_at_an_event_tells_its_state_and_a_click_shows_its_sequence(visitor):
    visitor.open("/your_sequences?view=states")
    event, state = visitor.hover("labelled", 1, 30).split("\n")
    assert re.fullmatch(r"State \d: .+, \d+% sure", state)
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    name = event.split(",")[0]
    expect(visitor.page.locator('[data-panel="posterior"] figcaption')).to_contain_text(
        f"“{name}”", timeout=30_000
    )
