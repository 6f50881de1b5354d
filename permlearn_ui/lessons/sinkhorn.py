"""Balancing by Sinkhorn's steps comes ever closer to a limit that it cannot reach."""

import math
from fractions import Fraction

import numpy as np

from permlearn_core import permutations
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import Scene

lesson = Lesson("Sinkhorn never finishes")

PAPERS_EXAMPLE = {"matrix": "typed", "cells": "1/2 1/2\n1/2 1"}


def _ratio(scene: Scene) -> Fraction:
    """The product down the diagonal over the product across it."""
    (a, b), (c, d) = (map(Fraction, row) for row in scene.matrix.tolist())
    return a * d / (b * c)


def _limit_is_a_fraction(scene: Scene) -> bool:
    return all(math.isqrt(part) ** 2 == part for part in _ratio(scene).as_integer_ratio())


def _half_steps(scene: Scene) -> int:
    return len(scene.history()) - 1


@lesson.step("balancing", PAPERS_EXAMPLE, most=2, step=2)
def rows(scene: Scene) -> Card:
    step = scene.history().step(scene.frame("step"))
    least, most = sorted(step.column_sums)
    return Card(
        "To balance a matrix is to scale its rows and columns until they all sum to 1. Sinkhorn's method "
        "starts by dividing each row by its sum, as here. The rows are now right, but the columns sum to "
        f"{least:.3g} and {most:.3g}: they are off by **{step.error:.3g}**.",
        {"the rows are right": np.allclose(step.row_sums, 1), "the columns are not": least < 1 < most},
    )


@lesson.step("balancing", PAPERS_EXAMPLE, most=2, step=3)
def columns(scene: Scene) -> Card:
    history, t = scene.history(), scene.frame("step")
    return Card(
        "So divide each column by its sum. That spoils the rows, though only by "
        f"**{history.errors[t]:.3g}**. And so on: rows, columns, rows, columns.",
        {
            "the columns are right": np.allclose(history.step(t).column_sums, 1),
            "the rows are spoilt, by less": 0 < history.errors[t] < history.errors[t - 1],
        },
        Quiz(
            "How many half-steps to get within a billionth?",
            {
                "Under 20": lambda then: _half_steps(then) < 20,
                "20 to 100": lambda then: 20 <= _half_steps(then) <= 100,
                "Over 100": lambda then: _half_steps(then) > 100,
            },
        ),
    )


@lesson.step("balancing", PAPERS_EXAMPLE, most=200, step=13)
def closer(scene: Scene) -> Card:
    errors = scene.history().errors
    factor = errors[-2] / errors[-1]
    return Card(
        f"Each half-step divides the error by about {factor:.1f}, so the blue line is straight on this "
        f"logarithmic scale. Dividing never gets to 0: we stop after **{_half_steps(scene)}** only because "
        f"**{errors[-1]:.3g}** is close enough.",
        {
            "the factor is steady": np.allclose(errors[1:-1] / errors[2:], factor, rtol=0.01),
            "the last error is the first under a billionth, and is not 0": 0 < errors[-1] < 1e-9 < errors[-2],
        },
        Quiz(
            "Every step gives fractions. What is the limit?",
            {
                "A fraction": _limit_is_a_fraction,
                "Not a fraction": lambda then: not _limit_is_a_fraction(then),
            },
        ),
    )


@lesson.step("balancing", PAPERS_EXAMPLE, view="ratio", most=200, step=4)
def why(scene: Scene) -> Card:
    ratio, history = _ratio(scene), scene.history()
    limit = permutations.balance(scene.matrix).matrix[0, 0]
    ratios = np.exp(history.log_products(np.array([0, 1])) - history.log_products(np.array([1, 0])))
    return Card(
        f"Step along: the green product stays **{ratio}** times the orange one. A balanced "
        f"matrix with x on its diagonal therefore needs x² = {ratio}(1 − x)², so "
        f"x = √{ratio} / (1 + √{ratio}) ≈ {limit:.4f}. "
        "No fraction equals that, so no step can be the last.",
        {
            "the ratio stays put": np.allclose(ratios, float(ratio)),
            "the formula gives the limit": math.isclose(limit, 1 / (1 + ratio**-0.5), rel_tol=1e-6),
            "the limit is no fraction": not _limit_is_a_fraction(scene),
        },
    )


@lesson.step("balancing", matrix="typed", cells="1 1\n1/10000 1", most=200, step=201)
def crawling(scene: Scene) -> Card:
    plain, newton = scene.history(), scene.history("newton")
    return Card(
        "Close enough can take a long time when the limit is nearly a permutation, which is where a "
        f"learner's matrix is heading. After **{_half_steps(scene)}** half-steps this one is still off by "
        f"**{plain.errors[-1]:.3g}**. Newton's method, in pink, is within {newton.convergence.tolerance:g} "
        f"after **{len(newton) - 1}** steps, so PermLearn turns to it when Sinkhorn stalls.",
        {
            "nearly a permutation": permutations.balance(scene.matrix).matrix.diagonal().min() > 0.98,
            "only Newton gets there": newton.convergence.converged and not plain.convergence.converged,
        },
    )
