"""The two ideas, with a picture of each."""

from itertools import islice

from permlearn_core import examples, permutations
from permlearn_core.spectral.experiments import Setup
from permlearn_plots.pages.home.figures import spectrum_panel, weights_panel
from permlearn_plots.player import Panel
from permlearn_plots.views import Columns, Figures, Link, Page, Part, Settings, Shown, View, Words, derive

_DAYS = 90
_TAUS = 26


def welcome(_: Settings) -> Shown:
    weights, spectrum = derive(_pictures).value
    orders: list[Part] = [
        Words("Learning an order", "heading"),
        Words(
            "There are n! ways to order n items. PermELearn keeps only n² numbers, the chance of each item "
            "in each position. After every trial it shrinks the cells that lost, and rebalances the rest."
        ),
        Figures("weights", [[weights]]),
        Link(
            "**Watch it learn from real flights**",
            "trials",
            {"data": "airlines", "trial": "1"},
            "play_circle",
        ),
    ]
    states: list[Part] = [
        Words("Learning hidden states", "heading"),
        Words(
            "How many hidden states lie behind some sequences? The SVD method must be given a whole number. "
            "The convex relaxation charges a price, tau, on the nuclear norm, and the number follows."
        ),
        Figures("spectrum", [[spectrum]]),
        Link("**Drag tau, and compare the two**", "svd_vs_convex", icon="tune"),
    ]
    return Shown(
        [Columns([orders, states]), Words(examples.CREDITS["airline_punctuality"], "caption")],
        caption="Two hard, discrete learning problems, and one trick that they share: **swap the discrete "
        "choice for a matrix in a convex set.** Then no local optimum can trap the search, and it is quick.",
    )


def _pictures() -> tuple[Panel, Panel]:
    losses = examples.airline_punctuality().losses("distance")
    run = permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
    return weights_panel(run, _DAYS), spectrum_panel(
        list(islice(Setup().comparison().convex_points(), _TAUS))
    )


PAGE = Page("PermLearn", {"welcome": View("Welcome", welcome)})
