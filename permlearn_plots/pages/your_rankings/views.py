"""What a visitor's rankings or losses show: a few sentences, and then a tab for each question."""

from collections.abc import Callable

import pandas as pd

from permlearn_core.permutations import Losses
from permlearn_plots.pages.your_rankings import figures, inputs
from permlearn_plots.pages.your_rankings.camps import camps
from permlearn_plots.pages.your_rankings.changes import changes
from permlearn_plots.pages.your_rankings.learners import learners
from permlearn_plots.pages.your_rankings.order import order
from permlearn_plots.pages.your_rankings.upcoming import upcoming
from permlearn_plots.text import for_markdown
from permlearn_plots.views import (
    Columns,
    Derived,
    Figures,
    Listing,
    Page,
    Part,
    Settings,
    Shown,
    View,
    Words,
    derive,
    finished,
)

_QUESTIONS: dict[str, Callable[[Settings], Derived[inputs.Finding]]] = {
    "Order": inputs.order,
    "Camps": inputs.camps,
    "Changes": inputs.changes,
    "Next": inputs.forecast,
}
_MOST_NAMED = 6


def findings(settings: Settings) -> Shown:
    data = inputs.data_of(settings)
    settings.read("learners", str, "")  # The report plays them, so a link keeps them on every tab.
    if isinstance(data.value, Losses):
        sentences = {
            "Order": derive(_best_in_words, data),
            "Changes": inputs.sentence(inputs.changes(settings)),
        }
    else:
        sentences = {question: inputs.sentence(find(settings)) for question, find in _QUESTIONS.items()}
    known = dict(zip(sentences, finished(list(sentences.values()), "Findings"), strict=False))
    # A finding on its way keeps its line, so that the tabs below stay where they are.
    lines = [f"**{question}.** {known.get(question, '…')}" for question in sentences]
    example: list[Part] = [] if data.private else [Words(f"Example. {data.origin}", "caption")]
    return Shown([*example, Words("  \n".join(lines))])


def _best_assignment(losses: Losses) -> pd.DataFrame:
    best = losses.best_permutation()
    table = pd.DataFrame({"item": losses.items, "place": [losses.places[place] for place in best]})
    table["mean loss"] = losses.total()[range(losses.n), best] / len(losses)
    return table.iloc[best.argsort(kind="stable")]


def _best_in_words(losses: Losses) -> str:
    table = _best_assignment(losses)
    pairs = ", ".join(
        f"{item} at {place}" for item, place in zip(table["item"][:_MOST_NAMED], table["place"], strict=False)
    )
    rest = f", and {len(table) - _MOST_NAMED:,} more" if len(table) > _MOST_NAMED else ""
    return for_markdown(f"The least total loss, {losses.best_loss():,.2f}, comes from {pairs}{rest}.")


def order_of_losses(settings: Settings) -> Shown:
    data = inputs.data_of(settings)
    table, means = derive(_best_assignment, data).value, derive(_mean_losses, data).value
    shown = inputs.items_shown(settings, len(table))
    panel = figures.losses_panel(means.loc[table["item"]], shown)
    return Shown(
        [
            Columns(
                [[Figures("losses", [[panel]])], [Listing(table, 3, names=[*table["item"], *table["place"]])]]
            )
        ],
        f"{data.code}\nprint(data.shape.named(data.best_permutation()), round(data.best_loss(), 2))",
        {"Order": table.copy, "Mean losses": lambda: means.reset_index(allow_duplicates=True)},
        caption="These are loss matrices, so the best order is the assignment with the least total loss.",
        plot=f"data{inputs.shown_code(len(table), shown)}",
    )


def _mean_losses(losses: Losses) -> pd.DataFrame:
    return pd.DataFrame(
        losses.total() / len(losses), pd.Index(losses.items, name="item"), list(losses.places)
    )


def _not_for_losses(settings: Settings) -> Shown:
    return Shown([Words("This tab needs rankings, and your file holds loss matrices.", "info")])


def _by_kind(
    of_rankings: Callable[[Settings], Shown], of_losses: Callable[[Settings], Shown] = _not_for_losses
) -> Callable[[Settings], Shown]:
    def show(settings: Settings) -> Shown:
        return (of_losses if isinstance(inputs.data_of(settings).value, Losses) else of_rankings)(settings)

    return show


PAGE = Page(
    "Your rankings",
    {
        "order": View(
            "Order",
            _by_kind(order, order_of_losses),
            "drop a file of your own into the box, or paste a few rankings.",
        ),
        "camps": View(
            "Camps", _by_kind(camps), "upload a survey, and compare the groups of one of its columns."
        ),
        "changes": View("Changes", changes, "follow other items, and see who moves at each dotted line."),
        "next": View("Next", _by_kind(upcoming), "pick three entrants, and see their likeliest orders."),
        "learners": View("Learners", learners, "change the motif, and open the same game in Trials."),
    },
    lead=findings,
    reads=["rankings"],
)
