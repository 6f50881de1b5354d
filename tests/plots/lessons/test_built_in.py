"""What the built-in lessons say is true. Here are the claims that their `Check:` lines cannot express."""

import io
import math
from contextlib import redirect_stdout
from fractions import Fraction
from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest

from permlearn_core import permutations, spectral
from permlearn_core.spectral import experiments
from permlearn_plots.lessons import Course, card_of, check_lesson, right_answer
from permlearn_plots.views.derived import Worker

LESSONS = Course.read().lessons
WORKER = Worker()
ANSWERS = {
    "1": ["Under 20"],
    "2": ["Under 20", "Not a fraction"],
    "3": ["More often"],
    "4": ["Doubles"],
    "5": ["Never"],
    "6": ["Below 0"],
    "7": ["The full 7"],
    "8": ["Shrink, but stay"],
    "9": ["Smaller"],
    "10": ["Barely moves"],
    "11": ["Over 4 times"],
}


@pytest.fixture(autouse=True)
def _shared_work():
    with WORKER.at_work():
        yield


@cache
def engine(lesson, part):
    """The variables of the code that the step's page offers: the engine's results, with no view between."""
    settings, (shown,) = LESSONS[str(lesson)].step(part).show()
    variables = {"settings": settings.texts, "frame": next(map(settings.frame, shown.players), None)}
    with redirect_stdout(io.StringIO()):
        exec(shown.snippet(settings.frame), variables)
    return SimpleNamespace(**variables)


def says(lesson, part, *phrases):
    text = " ".join(card_of(LESSONS[str(lesson)], part).text.split())
    assert [phrase for phrase in phrases if phrase not in text] == []


def test_the_lessons_keep_their_numbers():
    assert list(LESSONS) == list(ANSWERS)
    words = ["stand in", "Sinkhorn", "not Hedge", "Why hedge", "proof", "Tracking", "Rank", "Negative", "Tau"]
    assert all(
        word in LESSONS[str(number)].title
        for number, word in enumerate([*words, "basis", "not seeing"], start=1)
    )


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_is_short_true_and_answers_what_it_asks(name):
    lesson = LESSONS[name]
    assert list(map(str, check_lesson(lesson))) == []
    assert 3 <= len(lesson.steps) <= 7
    cards = {part: card_of(lesson, part) for part in range(1, len(lesson.steps) + 1)}
    assert all(len(card.text) < 350 for card in cards.values())
    asked = {part: card.asks for part, card in cards.items() if card.asks}
    assert [prompt.options[right_answer(lesson, part) - 1] for part, prompt in asked.items()] == ANSWERS[name]


def test_a_matrix_stands_in_for_a_lottery():
    run = engine(1, 1).run
    says(1, 1, f"{run.n} items", f"{math.factorial(run.n):,} ways", f"{run.n**2} numbers", f"at {1 / run.n}")
    assert np.allclose(run.weights(0), 1 / run.n)
    assert (run.weights(len(run)).argmax(1) == run.best_permutation).all()

    matrix, terms = engine(1, 2).matrix, engine(1, 3).terms
    assert math.factorial(len(matrix)) == 120
    assert np.allclose([matrix.sum(0), matrix.sum(1)], 1)
    assert np.allclose(terms.rebuilt(len(terms)), matrix)
    assert (np.diff([np.count_nonzero(terms.remainder(k)) for k in range(len(terms) + 1)]) < 0).all()

    trial = engine(1, 5).run.trial(int(engine(1, 5).settings["trial"]) - 1)
    other = permutations.decompose(trial.before, "any")
    paid = trial.loss[np.arange(run.n), other.permutations].sum(axis=1)
    says(1, 5, f"**{other.weights @ paid:.3f}**".replace(".", r"\."))


def test_sinkhorn_never_finishes():
    matrix, history = engine(2, 3).matrix, engine(2, 3).history
    errors = history.errors
    assert np.allclose(errors[1:-1] / errors[2:], 5.8, rtol=0.015)
    assert errors[-1] < 1e-9 < errors[-2]
    says(2, 3, "about 5.8")

    (a, b), (c, d) = (map(Fraction, row) for row in matrix.tolist())
    assert a * d / (b * c) == 2  # No square, so the limit is no fraction.
    assert np.allclose(
        history.log_products(np.array([0, 1])) - history.log_products(np.array([1, 0])), math.log(2)
    )
    says(2, 4, f"{math.sqrt(2) / (1 + math.sqrt(2)):.6f}")

    slow = engine(2, 5)
    assert permutations.balance(slow.matrix).matrix.diagonal().min() > 0.98
    newton = permutations.balancing_history(slow.matrix, "newton")
    assert (newton.errors[-1] < 1e-9, slow.history.convergence.converged) == (True, False)


def test_permelearn_is_not_hedge():
    matrix = engine(3, 2).matrix
    heavy, light = np.exp(permutations.permutation_products(matrix).log_products)
    says(3, 2, f"are {heavy:g} and {light:g}")
    balanced = permutations.balance(matrix).matrix
    assert (balanced[0, 0] / balanced[0, 1]) ** 2 == pytest.approx(heavy / light)

    matrix = engine(3, 3).matrix
    says(3, 3, f"{len(matrix)} items", f"{math.factorial(len(matrix))} products")
    assert f"{math.factorial(20):.1e}" == "2.4e+18"
    assert (
        permutations.hedge_marginals(matrix).diagonal() > permutations.balance(matrix).matrix.diagonal()
    ).all()

    losses = permutations.SOURCES["noisy"].make(6, 100, 0.3, "distance", 0)
    assert permutations.LEARNERS["hedge"].tuned["eta"](losses) < permutations.paper_eta(losses)


def test_sizes_are_as_the_words_have_them():
    def setting(lesson, part, name):
        return int(LESSONS[str(lesson)].step(part).settings[name])

    assert (setting(4, 2, "n"), setting(4, 2, "trials"), setting(4, 3, "trials")) == (6, 100, 400)
    says(4, 4, f"keeps {setting(4, 4, 'n')} permutations")
    says(4, 5, f"With {setting(4, 5, 'n')} items")
    assert setting(8, 3, "size") == 100 * setting(8, 2, "size")
    assert setting(9, 4, "size") == 10 * setting(9, 3, "size")
    says(9, 2, f"the target has {setting(9, 2, 'states')}")
    assert setting(10, 3, "size") == 100 * setting(10, 2, "size") == 100 * setting(10, 6, "size") == 100_000


def test_the_proof_holds_in_every_trial():
    assert engine(5, 1).run.trial(1).update.eta > 0
    run, progress, setback = engine(5, 4).run, engine(5, 4).progress, engine(5, 4).frame
    assert progress.balancing.min() > -1e-7
    assert (progress.multiplication >= progress.lower_bound - 1e-7).all()
    assert run.expected_loss[setback] < run.trial(setback).loss[np.arange(run.n), run.best_permutation].sum()
    assert progress.divergence[0] == pytest.approx(run.n * math.log(run.n))
    assert progress.divergence.min() >= 0
    assert progress.lower_bound.sum() <= progress.divergence[0]
    limit = (progress.divergence[0] + 0.5 * run.best_loss) / -math.expm1(-0.5)
    says(5, 5, f"at most **{limit:.2f}**".replace(".", r"\."))


def test_fixed_share_recovers_where_permelearn_does_not():
    def by_stretch(run):
        """The mean loss over the later half of each target's time."""
        return run.expected_loss.reshape(4, 2, -1)[:, 1].mean(axis=1)

    plain, shared, start = engine(6, 2).run, engine(6, 4).run, engine(6, 2).run.expected_loss[0]
    assert (engine(6, 1).frame + 1, engine(6, 2).frame + 1, len(plain)) == (50, 150 + 40, 4 * 50)
    says(6, 1, f"from {start:.3f}")
    assert by_stretch(plain)[-1] > start
    assert by_stretch(shared).max() < 0.6 * start
    says(6, 4, f"is {shared.weights(190).min():.3f} rather")
    assert f"{plain.weights(190).min():.0e}" == "7e-16"

    standings = engine(6, 5).standings
    late = {name: np.diff(standing.mean_regret)[-50:].mean() for name, standing in standings.items()}
    assert late["fixed_share"] > 3 * late["permelearn"]


def test_rank_counts_states():
    gap, few, faint, twins = (engine(7, part) for part in range(2, 6))
    assert (gap.sampled.size, gap.sampled.H.shape) == (100_000, (7, 7))
    drops = gap.sampled.singular_values[:-1] / gap.sampled.singular_values[1:]
    assert drops.argmax() + 1 == gap.recovery.exact.rank
    says(7, 2, f"factor of {drops.max():.0f}")
    says(7, 3, f"only {few.sampled.size} strings")
    says(7, 4, f"is {faint.recovery.exact.singular_values[1]:.3g}", f"At {faint.sampled.size} strings")
    assert gap.recovery.above_noise(gap.recovery.sampled(faint.sampled.size)) == 3
    assert (twins.target.operators[:, 1] == twins.target.operators[:, 2]).all()
    assert twins.target.final[1] == twins.target.final[2]


def test_learned_values_go_below_zero():
    assert engine(8, 1).target.operators.min() >= 0
    small, large, twins = (engine(8, part) for part in range(2, 5))
    assert small.learned.automaton.operators.min() < 0
    assert np.isclose(small.learned.values, small.recovery.truth, rtol=0.5).mean() > 0.5
    assert not large.recovery.truth[large.learned.values < 0].any()

    recovery = twins.recovery
    says(8, 4, f"true rank, {recovery.exact.rank},", f"at rank {twins.frame + 1} ")
    assert recovery.truth.min() > 0
    assert recovery.learn(recovery.sampled(1000), recovery.exact.rank).negatives == 0
    floored = spectral.fit(recovery.sample.take(np.arange(1000)), "svd").model
    assert np.isfinite(floored.log_probability(recovery.strings)).all()


def test_tau_has_settings_between_the_ranks():
    path = list(engine(9, 2).comparison.convex_points())[::-1]
    cheap, chosen, best = path[engine(9, 2).frame], path[engine(9, 3).frame], experiments.in_hindsight(path)
    assert cheap.local_loss < best.local_loss
    assert chosen.singular_values[-1] < cheap.singular_values[chosen.rank - 1] / 2


def test_the_basis_decides_what_is_learned():
    target = engine(10, 1).target
    assert target.states == int(engine(10, 2).settings["rank"]) == 4
    assert all((target.value("a" * k) > 0) == (k % 4 == 0) for k in range(13))
    more = engine(10, 3)
    assert more.recovery.truth[more.learned.values == 0].any()

    short, complete = (engine(10, part).corners[engine(10, part).frame].hankel for part in (4, 5))
    assert short.basis == more.recovery.exact.basis
    reached = target.forward_vectors(short.basis.prefixes).any(axis=0)
    left = target.backward_vectors(short.basis.suffixes).any(axis=0)
    assert ((~reached).sum(), (~left).sum(), (reached & left).sum()) == (1, 1, short.rank)
    says(10, 4, f"reach state {reached.argmin() + 1}", f"from state {left.argmin() + 1}")
    says(10, 5, f"string, {spectral.spell(complete.basis.prefixes[-1])},")


def test_a_surprise_is_counted_by_one_over_its_chance():
    run = engine(11, 5).run
    says(11, 1, f"these {run.n**2} cells", f"the {run.n**2 - run.n} that")
    trial = run.trial(int(engine(11, 5).settings["trial"]) - 1)
    seen, estimate = ~np.isnan(trial.seen), trial.update.loss
    assert seen.mean() == 1 / 4
    # An unseen cell holds its baseline, which is the same for all but the least likely.
    baseline = np.minimum(estimate[~seen].max(), trial.before / trial.eta)
    np.testing.assert_allclose(estimate, baseline + seen * (trial.loss - baseline) / trial.before)
