"""A doubly stochastic matrix is all that a learner needs of a distribution over permutations."""

import math

import numpy as np

from permlearn_core import permutations
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import NOISE, Scene

lesson = Lesson("n² numbers stand in for n! permutations")

GAME = {"data": "noisy", "n": 10, "trials": 100, **NOISE}
MATRIX = {
    "matrix": "typed",
    "cells": ".42 .23 .11 .17 .07\n.25 .36 .2 .06 .13\n.09 .21 .44 .14 .12\n"
    ".19 .04 .15 .38 .24\n.05 .16 .1 .25 .44",
}


def _terms(scene: Scene) -> int:
    return len(permutations.decompose(scene.matrix))


@lesson.step("trials", GAME, trial=1)
def too_many(scene: Scene) -> Card:
    n = scene.run.n
    return Card(
        f"{n} items can be put in order in {math.factorial(n):,} ways, too many to keep a weight for each. "
        f"This learner keeps {n * n} numbers instead: W holds the chance of each item in each position, and "
        f"every cell starts at {1 / n:g}. Press play, and watch W settle on an order.",
        {
            "W starts level": np.allclose(scene.run.weights(0), 1 / n),
            "W settles": (scene.run.weights(len(scene.run)).argmax(1) == scene.run.best_permutation).all(),
        },
    )


@lesson.step("birkhoff", MATRIX, view="draws", draws=1)
def one_draw(scene: Scene) -> Card:
    n = len(scene.matrix)
    return Card(
        "But the learner has to name one whole permutation, like the one outlined on this smaller W. So it "
        "needs a lottery over permutations whose average is exactly W.",
        {"W is doubly stochastic": np.allclose([scene.matrix.sum(0), scene.matrix.sum(1)], 1)},
        Quiz(
            f"How many of the {math.factorial(n)} permutations will it take?",
            {
                "Under 20": lambda then: _terms(then) < 20,
                "20 to 100": lambda then: 20 <= _terms(then) <= 100,
                "Over 100": lambda then: _terms(then) > 100,
            },
        ),
    )


@lesson.step("birkhoff", MATRIX, term=1)
def peeling(scene: Scene) -> Card:
    terms = permutations.decompose(scene.matrix)
    filled = [np.count_nonzero(terms.remainder(k)) for k in range(len(terms) + 1)]
    return Card(
        f"It takes **{len(terms)}**. Step forward: pick a permutation through cells that are not empty, and "
        f"take away as much of it as you can, here **{terms.weights[0]:.4g}**. Each term empties a cell and "
        f"the sums tie the cells together, so this size never needs more than **{terms.term_limit}**.",
        {
            "each term empties a cell": (np.diff(filled) < 0).all(),
            "the terms make W, within the limit": terms.residual < 1e-9 and len(terms) <= terms.term_limit,
        },
    )


@lesson.step("birkhoff", MATRIX, view="draws", draws=14)
def many_draws(scene: Scene) -> Card:
    count = 10_000
    draws = permutations.sample_many(scene.matrix, count, np.random.default_rng(0))
    return Card(
        f"Now draw from that lottery **{count:,}** times. Only **{_terms(scene)}** different permutations "
        f"ever come up, yet their mean is within **{draws.error(count):.3g}** of W in every cell.",
        {"just the terms come up": len(np.unique(draws.permutations, axis=0)) == _terms(scene)},
    )


@lesson.step("trials", GAME, view="slow", trial=10, stage=3)
def enough(scene: Scene) -> Card:
    trial = scene.run.trial(scene.frame("trial"))
    terms = permutations.decompose(trial.before, "any")
    paid = trial.loss[np.arange(scene.run.n), terms.permutations].sum(axis=1)
    return Card(
        "The mean is all that matters, because a permutation's loss is a sum over its cells. This draw paid "
        f"**{trial.sampled_loss:.3f}**, but any lottery with mean W pays W·L = **{trial.expected_loss:.3f}** "
        "on average. That is why n² numbers are enough.",
        {
            "another lottery pays the same": math.isclose(
                terms.weights @ paid, trial.expected_loss, rel_tol=1e-6
            )
        },
    )
