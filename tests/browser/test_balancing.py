import numpy as np
from playwright.sync_api import expect

from permlearn_core import permutations

PAPERS_EXAMPLE = [[1 / 2, 1 / 2], [1 / 2, 1]]


def test_half_steps_show_exact_fractions_sums_and_arithmetic(visitor):
    visitor.open("/balancing")
    visitor.scrub("Step", 4)
    before, step = list(permutations.balancing_steps(PAPERS_EXAMPLE))[2:4]
    np.testing.assert_allclose(visitor.plotted("matrix", 0, "z"), step.matrix, rtol=1e-6)
    np.testing.assert_allclose(visitor.plotted("matrix", 2, "z")[0], step.column_sums, rtol=1e-6)
    assert str(step.fractions[0][0]) in visitor.text()
    assert visitor.readouts()["Worst sum is off by"] == f"{step.error:.3g}"
    arithmetic = f"{before.matrix[0, 0]:.4g} ÷ row sum {before.row_sums[0]:.4g}\n= {step.matrix[0, 0]:.4g}"
    assert arithmetic in visitor.hover("matrix", 1, 1)

    visitor.page.wait_for_url("**step=4")
    visitor.click("What stays put", role="radio")
    visitor.expect_frame("Step", 4)
    ratio = permutations.product_ratio(PAPERS_EXAMPLE, [0, 1], [1, 0])
    assert visitor.readouts()["First ÷ second"] == f"{ratio:.6g}"


def test_a_typed_matrix_survives_a_mistake_and_goes_into_the_link(visitor):
    visitor.open("/balancing?view=eps")
    visitor.click("Edit this matrix")
    visitor.type("Entries", "1/3 2\n1 oops")
    expect(visitor.page.get_by_test_id("stAlert")).to_contain_text("oops")
    expect(visitor.page.get_by_label("Entries", exact=True)).to_have_value("1/3 2\n1 oops")

    visitor.type("Entries", "1/3 2\n1 1/7")
    assert visitor.link() == {"view": "eps", "matrix": "typed", "cells": "1/3 2\n1 1/7"}
    visitor.scrub("Eps", 5)
    stop = permutations.stop_early([[1 / 3, 2], [1, 1 / 7]], eps=0.01)
    assert "ε = 0.01" in visitor.text()
    assert visitor.readouts()["Extra loss a trial, at worst"] == f"{stop.prediction.extra_loss():.3g}"
    np.testing.assert_allclose(visitor.plotted("averaged", 0, "z"), stop.prediction.expected, rtol=1e-6)


def test_an_uploaded_matrix_is_balanced_and_stays_out_of_the_link(visitor):
    visitor.open("/balancing?matrix=file")
    content = b"%%MatrixMarket matrix coordinate real general\n2 2 4\n1 1 9\n1 2 1\n2 1 1\n2 2 4\n"
    file = {"name": "mine.mtx", "mimeType": "text/plain", "buffer": content}
    visitor.page.locator("input[type=file]").set_input_files(file)
    limit = permutations.balance([[9, 1], [1, 4]]).matrix[0, 0]
    expect(visitor.page.locator(".pl-readouts")).to_contain_text(f"{limit:.6g}", timeout=30_000)
    assert visitor.link() == {"matrix": "file", "own": "1"}
