import numpy as np

from permlearn_core.spectral import BasisRecipe
from permlearn_core.spectral.experiments import TEACHING_MODELS, Recovery
from permlearn_core.spectral.experiments.recovery import SAMPLE_SIZES


def test_an_edited_model_is_multiplied_out_and_kept_in_the_link(visitor):
    visitor.open("/hankel?model=typed&string=ab")
    text = "start: 1 0; a: 0.2 0.4; 0 0; b: 0 0; 0.5 0; stop: 0.4 0.5"
    visitor.type("Weights", text)
    visitor.scrub("Symbol", 3)
    assert visitor.readouts()["P(ab)"] == "0.08"
    assert visitor.hover("product", 1, 6) == "0.2 × 0.4\n+ 0 × 0.5\n= 0.08"
    assert visitor.link()["weights"] == text


def test_scrubbing_the_sample_and_the_rank_shows_the_engines_numbers(visitor):
    recovery = Recovery.of(TEACHING_MODELS["three"].automaton(), BasisRecipe("length", 2))
    visitor.open("/hankel?view=block")
    visitor.scrub("Sample size", SAMPLE_SIZES.index(200) + 1)
    sampled = recovery.sampled(200)
    np.testing.assert_allclose(visitor.plotted("sampled", 0, "z"), sampled.H, rtol=1e-6)
    np.testing.assert_allclose(
        visitor.plotted("spectrum", "Sampled", "y")[:3].astype(float), sampled.singular_values[:3], rtol=1e-6
    )
    assert f"a · b = ab\ncounted {sampled.counts[1, 2]:.0f} / 200 strings" in visitor.hover("sampled", 3, 2)

    visitor.click("Choose the rank", role="radio")
    visitor.scrub("Rank", 5)
    learned = recovery.learn(recovery.sampled(1000), 5)
    assert visitor.readouts()["L1 error"] == f"{learned.error:.4g}"
    operators = visitor.plotted("operators", 0, "z")[:5].astype(float)
    np.testing.assert_allclose(operators, learned.automaton.operators[0], rtol=1e-5)
    crosses = visitor.plotted("values", 2, "y").astype(float)
    assert np.isfinite(crosses).tolist() == (learned.values < 0).tolist()
