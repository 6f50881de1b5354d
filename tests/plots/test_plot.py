import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from permlearn_core import InputError, permutations, spectral
from permlearn_core.spectral import experiments
from permlearn_plots import plot

NAMES = ["<b>x</b>", "$y$", "z"]


@pytest.fixture(scope="module")
def run():
    losses = permutations.Losses.from_array(np.random.default_rng(0).random((12, 3, 3)), NAMES)
    return permutations.play(permutations.PermELearn(3, eta=0.7), losses)


def test_importing_is_quick_and_plotting_needs_no_streamlit():
    program = """
import sys, permlearn_plots
assert not {"numpy", "plotly"} & set(sys.modules)
from permlearn_core.permutations import LeaderTrap, Uniform, play
permlearn_plots.plot(play(Uniform(2), LeaderTrap(2, 3))).figure()
assert "streamlit" not in sys.modules"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_figure_holds_its_frame_and_stays_text(run):
    after = plot(run, frame=2).figure(-1, panel="after")
    np.testing.assert_allclose(after.data[0].z, run.weights(12))
    assert "Trial 12 of 12" in after.layout.title.text
    name, old_weight = after.data[0].customdata[0][1][:2]
    assert (name, old_weight) == ("&lt;b&gt;x&lt;/b&gt;", f"{run.weights(11)[0, 1]:.4g}")
    np.testing.assert_allclose(plot(run, frame=2).figure(panel="loss").data[0].z, run.source[2])


def test_each_panel_of_a_figure_has_a_place_of_its_own(run):
    plotted = plot(run, frame=4)
    figure = plotted.figure()
    boxes = {
        (figure.layout[f"xaxis{trace.xaxis[1:]}"].domain, figure.layout[f"yaxis{trace.yaxis[1:]}"].domain)
        for trace in figure.data
    }
    assert len(boxes) >= len(plotted.panels) > 3
    for one in boxes:
        overlapping = [
            other
            for other in boxes
            if all(a[0] < b[1] and b[0] < a[1] for a, b in zip(one, other, strict=True))
        ]
        assert overlapping == [one]
    regret = next(trace for trace in figure.data if trace.name == "Regret")
    np.testing.assert_allclose(regret.y, run.regret)
    assert [(cursor.x0, cursor.x1) for cursor in figure.layout.shapes if cursor.xref == regret.xaxis] == [
        (5, 5)
    ]


def test_a_race_may_have_any_names():
    learners = {"<i>mine</i>": lambda source: permutations.Uniform(source.n)}
    standings = permutations.race(learners, lambda seed: permutations.LeaderTrap(3, 5), seeds=1)
    assert "&lt;i&gt;mine&lt;/i&gt;" in [trace.name for trace in plot(standings).figure().data]


def test_results_that_pages_draw_only_in_part_have_plots_too():
    target = spectral.random_automaton(2, 2, np.random.default_rng(0))
    recovery = experiments.Recovery.of(target, spectral.BasisRecipe("symbols"))
    np.testing.assert_allclose(plot(recovery.exact).figure().data[0].z, recovery.exact.H)
    sample = recovery.sample.take(np.arange(60))
    assert plot(spectral.fit(sample, "svd")).figure().data
    assert plot(sample).panels == plot(spectral.summarise(sample)).panels
    assert plot(experiments.random_cuts(target, tries=2)).panels == ["cuts"]


def test_a_balanced_matrix_plays_from_its_input_to_itself_with_its_names():
    weights = pd.DataFrame([[4.0, 0], [3, 3], [1, 4]], ["Ann", "Bo", "Cy"], ["Early", "Late"])
    balanced = permutations.balance(weights, rows=1, columns=[2, 1])
    first, last = (plot(balanced).figure(frame, "matrix") for frame in (0, -1))
    np.testing.assert_allclose(np.array(first.data[0].text, float), weights)
    np.testing.assert_allclose(np.array(last.data[0].text, float), balanced.matrix, atol=1e-3)
    assert last.layout.yaxis.ticktext == ("Ann", "Bo", "Cy")
    assert "start at 0" in plot(permutations.balance([[1, 1], [0, 1]])).shown.parts[-1].text
    without_bo = permutations.balance(weights, rows=[1, 0, 2], columns=[2, 1])
    assert plot(without_bo).figure(panel="matrix").layout.yaxis.ticktext == ("Ann", "Cy")


def test_a_few_draws_and_a_bare_matrix_have_plots():
    chances = np.full((3, 3), 1 / 3)
    draws = permutations.sample_many(chances, 7, np.random.default_rng(0))
    assert plot(draws).figure().layout.title.text.endswith("7 draws")
    assert plot(chances).panels == ["matrix", "errors"]
    for weights in (chances, chances + np.diag([1, 2, 3])):
        assert plot(permutations.stop_early(weights, 0.01)).figure().data


def test_a_tau_path_plays_by_itself():
    comparison = experiments.Setup(2, 2, 200).comparison()
    relaxation = comparison.relaxation
    path = relaxation.path(relaxation.taus(count=5, decades=3))
    drawn = plot(path)
    *_, least = relaxation.path(relaxation.taus(count=5, decades=3))
    np.testing.assert_allclose(drawn.figure(0, "spectrum").data[0].y[:-1], least.singular_values)
    with pytest.raises(InputError, match="used up"):
        plot(path)
    table = comparison.to_frame().groupby("method")["error"].agg(list)
    assert list(plot(comparison.svd_points()).figure().data[0].y) == table["svd"]
    assert list(plot(comparison.convex_points()).figure().data[0].y) == table["convex"][::-1]


def test_results_show_themselves_briefly():
    target = spectral.random_automaton(2, 2, np.random.default_rng(0))
    recovery = experiments.Recovery.of(target, spectral.BasisRecipe("symbols"))
    scored = spectral.score(*spectral.hold_out(recovery.sample.take(np.arange(40))), "ngram")
    (contest,) = experiments.contests([experiments.Setup(2, 2, 100)])
    for result in (recovery, recovery.learn(recovery.exact, rank=1), scored, contest):
        assert re.fullmatch(rf"<{type(result).__name__}: .{{20,90}}>", repr(result))
    assert contest.to_frame().loc["svd", "hindsight"] == contest.hindsight["svd"]
    assert len(scored.to_frame()) == 1
    first = plot(scored.fit.model).figure(panel="next").data[0].y
    assert first[0] == pytest.approx(scored.fit.model.next_symbol([]).max())


def test_a_saved_file_is_headed_for_its_result(run, tmp_path):
    plot(run).save(tmp_path / "run.html")
    assert "<title>A run, trial by trial: PermELearn, 12 trials" in (tmp_path / "run.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda run: plot("run"), "No page draws this str.*Run"),
        (lambda run: plot([]), "No page draws this list"),
        (lambda run: plot(run, "fast"), "no view 'fast'.*'slow'"),
        (lambda run: plot(run, "slow", day=3), "takes trial"),
        (lambda run: plot(run, "slow", trial=12), "trial must be"),
        (lambda run: plot(run, frame=12), "frame must be"),
        (lambda run: plot(run, frame=[1, 2]), "has 1 player"),
        (lambda run: plot(run).figure(panel="absent"), "before"),
        (
            lambda run: plot(permutations.find_camps(permutations.noisy_rankings(4, 3, 0.3))).figure(),
            "nothing",
        ),
        (lambda run: plot(run).save("run.txt"), r"must end in \.html"),
    ],
)
def test_a_mistake_says_what_would_work(run, call, message):
    with pytest.raises(InputError, match=message):
        call(run)
