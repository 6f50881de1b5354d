"""Three ways in, and a picture of each of the two ideas."""

from itertools import islice

from permlearn_core import examples, permutations
from permlearn_core.spectral.experiments import Setup
from permlearn_plots.pages.home.figures import spectrum_panel, weights_panel
from permlearn_plots.player import Panel
from permlearn_plots.views import Columns, Figures, Link, Page, Part, Settings, Shown, View, Words, derive

_DAYS = 90
_TAUS = 26
_WAYS_IN: list[list[Part]] = [
    [
        Words("Watch it learn", "heading"),
        Words("Press play, stop anywhere, and point at any number."),
        Link(
            "Which airline is on time? Learn an order",
            "trials",
            {"data": "airlines", "trial": "1"},
            "play_circle",
        ),
        Link("What lies behind these strings? Learn states", "svd_vs_convex", icon="play_circle"),
    ],
    [
        Words("Take a lesson", "heading"),
        Words("About ten minutes each. You predict, and then see."),
        Link("Start with orders: lesson 1", "home", {"lesson": "1"}, "school"),
        Link("Start with hidden states: lesson 7", "home", {"lesson": "7"}, "school"),
    ],
    [
        Words("Bring your data", "heading"),
        Words("Drop in a spreadsheet, and read what it shows."),
        Link("Your rankings: races, ballots, tastings", "your_rankings", icon="upload_file"),
        Link("Your sequences: clicks, events, words", "your_sequences", icon="upload_file"),
    ],
]


def welcome(_: Settings) -> Shown:
    weights, spectrum = derive(_pictures).value
    orders: list[Part] = [
        Figures("weights", [[weights]]),
        Words(
            "Rather than weigh every order, the learner keeps each airline's chance of each place. "
            + examples.CREDITS["airline_punctuality"],
            "caption",
        ),
    ]
    states: list[Part] = [
        Figures("spectrum", [[spectrum]]),
        Words(
            "Rather than guess how many hidden states lie behind some sequences, charge a price for them. "
            "Those that explain only noise go first.",
            "caption",
        ),
    ]
    return Shown(
        [Columns(_WAYS_IN), Columns([orders, states])],
        caption="See how a computer learns **the best order of things**, and **the hidden states behind "
        "sequences**.",
    )


def _pictures() -> tuple[Panel, Panel]:
    losses = examples.airline_punctuality().losses("distance")
    run = permutations.play(permutations.LEARNERS["permelearn"].make(losses), losses)
    return weights_panel(run, _DAYS), spectrum_panel(
        list(islice(Setup().comparison().convex_points(), _TAUS))
    )


PAGE = Page("PermLearn", {"welcome": View("Welcome", welcome)})
