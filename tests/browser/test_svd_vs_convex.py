import numpy as np
from playwright.sync_api import expect

from permlearn_core import examples
from permlearn_core.spectral import BasisRecipe, experiments
from permlearn_core.spectral.experiments import Comparison, Setup


def test_tau_repaints_during_the_drag_with_the_engines_numbers(visitor):
    visitor.open("/svd_vs_convex")
    comparison = Setup().comparison()
    path, best = list(comparison.convex_points())[::-1], experiments.in_hindsight(comparison.svd_points())
    tau, mouse = visitor.scrubber("Tau"), visitor.page.mouse
    box = tau.bounding_box()
    mouse.move(box["x"] + 0.4 * box["width"], box["y"] + box["height"] / 2)
    mouse.down()
    ranks = []
    for share in (0.15, 0.5, 0.85):
        mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=4)
        frame = int(tau.input_value())
        visitor.expect_frame("Tau", frame)
        point = path[frame - 1]
        assert (
            visitor.readouts().items()
            >= {
                "L1 error: convex": f"{point.score.error:.4g}",
                f"Best SVD, rank {best.rank}": f"{best.score.error:.4g}",
                "Rank of B": str(point.rank),
                "Duality gap": f"{point.convergence.error:.1e}",
            }.items()
        )
        np.testing.assert_allclose(visitor.plotted("spectrum", 0, "y")[:-1], point.singular_values, rtol=1e-5)
        expect(visitor.page.locator("[data-panel=spectrum] .scatterlayer .point")).to_have_count(point.rank)
        learned = np.fmax(visitor.plotted("values", 1, "y"), -visitor.plotted("values", 2, "y"))
        np.testing.assert_allclose(learned, point.score.learned, rtol=1e-5)
        ranks.append(point.rank)
    mouse.up()
    assert ranks[0] > ranks[1] > ranks[2]


def test_the_rank_has_a_dial_of_its_own(visitor):
    visitor.open("/svd_vs_convex?tau=20")
    visitor.scrub("Rank", 1)
    visitor.page.wait_for_url("**rank=1*")
    visitor.settle()
    first = next(Setup().comparison().svd_points())
    assert visitor.readouts()["L1 error: SVD"] == f"{first.score.error:.4g}"
    assert visitor.link() == {"tau": "20", "rank": "1"}


def test_the_live_view_plays_to_the_whole_sample(visitor):
    visitor.open("/svd_vs_convex?view=live&size=2000&basis=symbols")
    steps = list(experiments.growing_sample(Setup(size=2_000, basis=BasisRecipe("symbols")).comparison()))
    visitor.click("Play")
    visitor.expect_frame("Sample size", len(steps))
    np.testing.assert_allclose(
        visitor.plotted("errors", "SVD", "y"), [step.svd.score.error for step in steps], rtol=1e-5
    )
    np.testing.assert_allclose(10 ** visitor.plotted("block", 0, "z"), steps[-1].hankel.H, rtol=1e-5)


def test_phonemes_are_scored_on_held_out_words(visitor):
    visitor.open("/svd_vs_convex?target=phonemes&substrings=30&tau=20")
    point = list(Comparison.on_data(examples.phonemes(), 30, 14_000).convex_points())[-20]
    assert visitor.readouts()["Held-out perplexity: convex"] == f"{point.score.error:.4g}"
    assert visitor.readouts()["Next-symbol error"].startswith(f"{point.score.next_symbol_error:.1%}")


def test_a_sweep_can_be_stopped_and_a_click_opens_a_target(visitor):
    visitor.page.goto(visitor.url + "/svd_vs_convex?view=targets&targets=200")
    # A real click waits for the page to stop moving, which on a busy machine can outlast the sweep.
    visitor.page.get_by_test_id("stMain").get_by_role("button", name="Stop").dispatch_event("click")
    visitor.settle()
    errors = visitor.plotted("errors", "Convex", "y")
    assert f"{len(errors)} of 200, stopped" in visitor.text()
    place = int(errors.argmax())
    setup = experiments.many_targets(Setup(basis=BasisRecipe("symbols")), 200, vary_shape=True)[place]
    result = experiments.contests([setup])[0]
    assert f"seed {setup.seed}" in visitor.hover("errors", result.least_singular_value, errors[place])
    visitor.page.mouse.down()
    visitor.page.mouse.up()
    expect(visitor.scrubber("Tau")).to_be_visible(timeout=30_000)
    visitor.settle()
    assert f"Convex {result.hindsight['convex']:.4g} at rank" in visitor.text()
    visitor.click("Many targets", role="radio")
    np.testing.assert_array_equal(visitor.plotted("errors", "Convex", "y")[: len(errors)], errors)


def test_the_home_page_leads_to_real_data_and_settings_survive_a_change_of_page(visitor):
    visitor.open("/?present=1")
    expect(visitor.page.locator(".js-plotly-plot")).to_have_count(2)
    visitor.click("Which airline is on time", role="link")
    assert "Trial 1 of 365" in visitor.text()
    assert visitor.link()["present"] == "1"
    visitor.page.get_by_text("Present", exact=True).click()
    visitor.type("Seed", 4)
    visitor.click("PermLearn", role="link")
    visitor.page.get_by_test_id("stHeader").get_by_text("Permutations").click()
    visitor.page.get_by_text("Trials", exact=True).click()
    visitor.settle()
    assert visitor.link() == {"data": "airlines", "trial": "1", "seed": "4"}
