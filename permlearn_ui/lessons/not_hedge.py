"""From the same weights, balancing and Hedge over all permutations predict differently."""

import math

import numpy as np

from permlearn_core import permutations
from permlearn_core.arrays import Floats
from permlearn_ui.lessons.model import Card, Lesson, Quiz
from permlearn_ui.lessons.scene import NOISE, Scene
from permlearn_ui.lessons.sinkhorn import PAPERS_EXAMPLE

lesson = Lesson("PermELearn is not Hedge")


def _predictions(scene: Scene) -> tuple[Floats, Floats]:
    """PermELearn's and Hedge's."""
    return permutations.balance(scene.matrix).matrix, permutations.hedge_marginals(scene.matrix)


def _hedge_lead(scene: Scene) -> float:
    balanced, hedged = _predictions(scene)
    return round(float(hedged[0, 0] - balanced[0, 0]), 6)


@lesson.step("balancing", PAPERS_EXAMPLE, most=200, step=1)
def same_weights(scene: Scene) -> Card:
    balanced, _ = _predictions(scene)
    return Card(
        "PermELearn balances these weights, and puts item 1 first with chance "
        f"**{balanced[0, 0]:.6g}**. Hedge would list both permutations, multiply the weights on each, and "
        "draw in proportion to the products.",
        {"there are two permutations": len(scene.matrix) == 2},
        Quiz(
            "How often does Hedge put item 1 first?",
            {
                "Less often": lambda then: _hedge_lead(then) < 0,
                "Just as often": lambda then: _hedge_lead(then) == 0,
                "More often": lambda then: _hedge_lead(then) > 0,
            },
        ),
    )


@lesson.step("regret", PAPERS_EXAMPLE, view="hedge")
def two_answers(scene: Scene) -> Card:
    balanced, hedged = _predictions(scene)
    heavy, light = np.exp(permutations.permutation_products(scene.matrix).log_products)
    odds = balanced[0, 0] / balanced[0, 1]
    return Card(
        f"The products are **{heavy:g}** and **{light:g}**, so Hedge's odds are {heavy / light:g} to 1, a "
        f"chance of **{hedged[0, 0]:.4g}**. Balancing spreads that ratio over two cells, so its odds are "
        f"√{heavy / light:g} to 1, a chance of **{balanced[0, 0]:.4g}**.",
        {"the odds are the square root": math.isclose(odds**2, heavy / light, rel_tol=1e-6)},
    )


@lesson.step("regret", view="hedge", matrix="typed", cells="8 1 1 2\n2 6 1 1\n1 2 7 1\n1 1 2 5")
def larger(scene: Scene) -> Card:
    balanced, hedged = _predictions(scene)
    products = permutations.permutation_products(scene.matrix)
    return Card(
        f"With {len(balanced)} items Hedge adds up **{len(products.chances)}** products, and with 20 it "
        f"would face {math.factorial(20):.1e} of them. It backs the heavy diagonal harder: "
        f"**{hedged[0, 0]:.4g}** against **{balanced[0, 0]:.4g}** in the first cell. So balancing is no "
        "short cut to Hedge, but another algorithm.",
        {"Hedge is surer all down the diagonal": (hedged.diagonal() > balanced.diagonal()).all()},
    )


@lesson.step("regret", NOISE, data="noisy", n=6, trials=100, learners="permelearn,hedge", seeds=3)
def race(scene: Scene) -> Card:
    ours, theirs = scene.bound("permelearn"), scene.bound("hedge")
    return Card(
        f"PermELearn has the better guarantee: a bound of **{ours:,.2f}** here, against Hedge's "
        f"**{theirs:,.2f}**. A whole permutation can lose up to n in a trial, so Hedge is tuned to "
        f"learn more slowly. On these rankings its regret is **{scene.regret('hedge'):,.2f}**, and "
        f"PermELearn's **{scene.regret('permelearn'):,.2f}**.",
        {
            "the bound is better": ours < theirs,
            "Hedge's rate is lower": permutations.LEARNERS["hedge"].tuned["eta"](scene.losses)
            < permutations.paper_eta(scene.losses),
        },
    )
