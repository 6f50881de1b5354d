import numpy as np

from permlearn_core import permutations

MAGIC = [[16, 3, 2, 13], [5, 10, 11, 8], [9, 6, 7, 12], [4, 15, 14, 1]]


def test_peeling_rules_and_draws_show_the_engines_numbers(visitor):
    visitor.open("/birkhoff?matrix=magic")
    visitor.scrub("Term", 3)
    terms = permutations.decompose(MAGIC)
    drawn = np.nan_to_num(visitor.plotted("remainder", 0, "z").astype(float))
    np.testing.assert_allclose(drawn * terms.scale, terms.remainder(2), rtol=1e-6)
    assert visitor.readouts()["Weight peeled"] == f"{terms.weights[:3].sum():g} of 34"
    row, column = terms.bottlenecks[2] + 1
    weight = f"{terms.weights[2]:g}"
    assert f"{weight} left − {weight} for this term\n= 0" in visitor.hover("remainder", int(column), int(row))

    visitor.click("Which matching?", role="radio")
    counts = [len(permutations.decompose(MAGIC, rule)) for rule in permutations.RULES]
    assert visitor.plotted("counts", 0, "y").tolist() == [*counts, terms.term_limit]

    visitor.click("Drawing", role="radio")
    draws = permutations.sample_many(MAGIC, 10_000, np.random.default_rng(0))
    for frame, count in ((1, 1), (8, 100), (14, 10_000)):
        visitor.scrub("Draws", frame)
        np.testing.assert_allclose(visitor.plotted("mean", 0, "z"), draws.mean(count), rtol=1e-6)
        assert visitor.readouts()["Largest difference from W"] == f"{draws.error(count):.3g}"


def test_the_path_in_the_polytope_is_the_runs(visitor):
    visitor.open("/birkhoff?view=polytope&data=random&trials=20&eta=0.5&trial=16")
    losses = permutations.SOURCES["random"].make(3, 20)
    run = permutations.play(permutations.PermELearn(3, eta=0.5), losses)
    drawn = [visitor.plotted("hexagon", "Path so far", axis) for axis in "xy"]
    np.testing.assert_allclose(np.transpose(drawn), permutations.polytope_path(run).path[:16], atol=1e-6)
    np.testing.assert_allclose(visitor.plotted("weights", 0, "z"), run.weights(15), rtol=1e-6)
