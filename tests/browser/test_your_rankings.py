import io

import numpy as np
from playwright.sync_api import expect

from benchmarks.uploads import upload
from permlearn_core import permutations

NAMES = ["<a href=x>y</a>", "![x](y)", "=1+1", "NA", "007"]
FILE = "\n".join(",".join(np.random.default_rng(t % 5).permutation(NAMES)) for t in range(12))


def test_a_file_goes_from_upload_to_result_and_stays_text(visitor, context, tmp_path):
    page = visitor.page
    visitor.open("/your_rankings?motif=mismatch")
    assert page.locator('[data-panel="ranges"]').bounding_box()["y"] < 400
    upload(page, "![f](g).csv", FILE.encode())

    found = permutations.consensus(permutations.read_rankings(io.StringIO(FILE)))
    best_order = found.summary
    assert best_order in visitor.text()
    np.testing.assert_allclose(visitor.plotted("shares", 0, "z"), found.place_shares(), atol=1e-6)
    assert page.locator('[data-panel="ranges"] .ytick text').all_text_contents() == found.order
    assert page.get_by_test_id("stMain").locator("img, svg a, p a").count() == 0
    assert visitor.link() == {"motif": "mismatch", "own": "1"}

    upload(page, "bad.csv", b"A,B,A\nB,A,C")
    assert "Line 1 lists “A” twice" in visitor.text()
    assert best_order in visitor.text()

    with page.expect_download() as download:
        page.get_by_role("button", name="Report").click()
    download.value.save_as(tmp_path / "report.html")
    report, requests = context.new_page(), []
    report.on("request", lambda request: requests.append(request.url))
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator(".js-plotly-plot").first.locator(".ytick text")).to_have_text(found.order)
    assert report.locator("table").first.locator("td:nth-child(2)").all_inner_texts() == found.order
    assert report.locator("img, svg a").count() == 0
    buttons = report.locator(".modebar-btn").evaluate_all("all => all.map(each => each.dataset.title)")
    assert {title.split()[0] for title in buttons} == {"Download", "Reset"}
    assert [url for url in requests if not url.startswith("data:")] == [report.url]
    report.close()

    visitor.click("Learners", role="radio")
    visitor.click("Open in Trials", role="link")
    assert visitor.link()["motif"] == "mismatch"
    assert set(page.locator(".ytick text").all_text_contents()) >= set(NAMES)


def test_pasted_text_gets_a_question_and_survives_a_change_of_page(visitor):
    visitor.open("/your_rankings?view=learners&learners=leader")
    visitor.type("Or paste it", "2 3 1\n2 3 1")
    visitor.click("2 rows list the items")
    assert "2 comes first" in visitor.text()
    visitor.click("Open in Trials", role="link")
    visitor.page.go_back()
    visitor.settle()
    assert "2 comes first" in visitor.text()
    assert visitor.page.get_by_label("Or paste it").input_value() == "2 3 1\n2 3 1"
