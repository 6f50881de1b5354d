import io

import numpy as np

from benchmarks.uploads import upload
from permlearn_core import spectral

SYMBOLS = ["<b>x</b>", "![x](y)", "=1+1", "NA", "007"]
FILE = "\n".join(" ".join(SYMBOLS[k % 3 : 3 + k % 4]) for k in range(40))


def test_a_file_goes_from_upload_to_a_saved_model_and_stays_text(visitor):
    page = visitor.page
    visitor.open("/your_sequences?methods=ngram")
    upload(page, "visits.txt", FILE.encode())
    visitor.type("Prefix", "=1+1")

    train, test = spectral.hold_out(spectral.read_sequences(io.StringIO(FILE)))
    scored = spectral.score(train, test, "ngram")
    expected = scored.fit.model.next_symbol(["=1+1"]).sort_values(ascending=False, kind="stable")
    np.testing.assert_allclose(visitor.plotted("next", 0, "y"), expected, atol=1e-6)
    assert page.locator('[data-panel="next"] .xtick text').all_text_contents() == list(expected.index)
    shown = page.get_by_test_id("glide-cell-1-0").first.text_content()
    assert abs(float(shown) - scored.test.perplexity) < 1e-3
    assert page.get_by_test_id("stMain").locator("img, svg a, p a").count() == 0
    assert visitor.link() == {"methods": "ngram"}

    upload(page, "cut.train", b"2 2\n3 0 1\n1 0")
    assert "Line 2 announces 3 symbols and holds 2" in visitor.text()
    np.testing.assert_allclose(visitor.plotted("next", 0, "y"), expected, atol=1e-6)

    with page.expect_download() as download:
        page.get_by_role("button", name="Save this model").click()
    visitor.click("Forget my data")
    assert "visits.txt" not in visitor.text()
    upload(page, "model.json", download.value.path().read_bytes(), box=2)
    visitor.type("Prefix", "=1+1")
    assert "Your saved model: what comes next" in visitor.text()
    np.testing.assert_allclose(visitor.plotted("next", 0, "y"), expected, atol=1e-6)
