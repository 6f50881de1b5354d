"""What happened in a trial, or in one stage of it, in plain text."""

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations import Draw, Run, Trial, Update
from permlearn_core.permutations.rankings.words import ordinal
from permlearn_plots.drawing.spelling import counted
from permlearn_plots.pages.trials.outcome import Showdown
from permlearn_plots.text import short_name

_LONGEST_NAME = 24
_LEAST_CHANGE = 5e-5


def mixed_from(run: Run) -> str:
    """What the learner predicts."""
    return run.comparator if run.shape.is_square else "assignment"


def of_trial(run: Run, trial: Trial, showdown: Showdown | None) -> str:
    happened = _ranked(run, showdown) if showdown else _paid(run, trial)
    return f"{happened} {_learned(run, trial)}"


def _ranked(run: Run, showdown: Showdown) -> str:
    if len(showdown.items) < 2:
        return "Fewer than two items took part, so there was no order to predict."
    tipped, winner, worst = showdown.predicted.argmin(), showdown.first.argmin(), showdown.misses.argmax()

    def name(place: np.intp) -> str:
        return short_name(run.items[showdown.items[place]], run.items, _LONGEST_NAME)

    def result(place: np.intp) -> str:
        verb = "tied for" if showdown.last[place] > showdown.first[place] else "came"
        return f"{verb} {ordinal(showdown.first[place] + 1)}"

    field = (
        f"Only {len(showdown.items):,} of the {run.n:,} took part. " if len(showdown.items) < run.n else ""
    )
    if not showdown.misses.any():
        return f"{field}The learner predicted the whole order rightly."
    top = "rightly" if showdown.first[tipped] == 0 else f"but {name(winner)} {result(winner)}"
    return (
        f"{field}The learner put {name(tipped)} on top, {top}. Its worst miss: "
        f"{name(worst)} was put {ordinal(showdown.predicted[worst] + 1)} and {result(worst)}."
    )


def _paid(run: Run, trial: Trial) -> str:
    paid = trial.loss[np.arange(run.n), trial.prediction]
    item = int(paid.argmax())
    opening = (
        f"The learner saw only the {run.n:,} cells that it drew, which cost"
        if run.feedback == "chosen"
        else "The learner's draw cost"
    )
    if not paid.any():
        return f"{opening} nothing."
    dearest = _cell(run, item, trial.prediction[item])
    return f"{opening} {paid.sum():,.3g}. The dearest cell was {dearest}, at {paid[item]:.2g}."


def _learned(run: Run, trial: Trial) -> str:
    cell = np.unravel_index((trial.after - trial.before).argmax(), trial.after.shape)
    before, after = trial.before[cell], trial.after[cell]
    if after - before < _LEAST_CHANGE:
        return "W hardly changed."
    digits = 1 if after - before > 1e-3 else 2
    gainer = _cell(run, int(cell[0]), int(cell[1]))
    return f"The biggest gain in W: {gainer}, from {before:.{digits}%} to {after:.{digits}%}."


def _cell(run: Run, item: int, place: int) -> str:
    who = short_name(run.items[item], run.items, _LONGEST_NAME)
    where = short_name(run.places[place], run.places, _LONGEST_NAME)
    return f"{who} in {where.lower()}" if where == f"Position {place + 1}" else f"{who} in “{where}”"


def of_decomposing(run: Run, draw: Draw) -> str:
    sums = {
        "permutation": "Its rows and columns sum to 1",
        "mapping": "Its rows sum to 1",
        "assignment": "Its rows sum to 1, and no column to more than its seats",
    }[mixed_from(run)]
    return (
        f"Each cell of W is the chance that an item gets a position. {sums}, so it is a mixture of "
        f"{mixed_from(run)}s. The first one peeled off has {draw.weights[0]:.1%} of the weight."
    )


def of_drawing(draw: Draw) -> str:
    if draw.index is None:
        return "The prediction, in green, is drawn here without the decomposition. Its average is still W."
    return (
        f"One component is drawn, each with its weight as its chance. This time it is no. {draw.index + 1}, "
        f"with weight {draw.weight:.1%}. That one, in green, is the prediction."
    )


def of_paying(run: Run, trial: Trial) -> str:
    shown = "Only the cells drawn are uncovered" if run.feedback == "chosen" else "Only now is the loss shown"
    return (
        f"{shown}. The draw pays for its {counted(run.n, 'cell')}: {trial.sampled_loss:.3f}. "
        f"Averaged over all draws it pays W·L = {trial.expected_loss:.3f}, which is what regret counts."
    )


def of_multiplying(run: Run, update: Update) -> str:
    if not update.eta:
        return "At the learning rate η = 0 each weight is multiplied by 1, so nothing is learned."
    sums = np.exp(update.log_multiplied).sum(axis=1)
    if run.feedback == "chosen":
        opening, loss = "A loss seen stands for all the trials that miss that cell. ", "its estimated loss"
    elif update.exponent != 1:
        opening = (
            f"The rate has just changed, so each weight is first raised to the power {update.exponent:.3g}. "
        )
        loss = "its loss"
    else:
        opening, loss = "", "its loss"
    return (
        f"{opening}Each weight is multiplied by exp(−η × {loss}), at the learning rate η = {update.eta:.3g}, "
        f"so costly cells shrink most. The rows now sum to {_span(sums)}."
    )


def of_balancing(run: Run, update: Update, after: Floats) -> str:
    if run.comparator == "mapping":
        return f"Only the rows are scaled to sum to 1. The columns sum to {_span(after.sum(axis=0))}."
    goal = "all sum to 1" if run.shape.is_square else "each row sums to 1 and each column fits its seats"
    shared = f" Then a share of {update.share:.3g} of the even weights is mixed in." if update.share else ""
    return (
        f"Rows and columns are scaled until {goal} again.{shared} This is the W of the next trial. "
        "Point at a cell to see its arithmetic."
    )


def _span(sums: Floats) -> str:
    least, most = f"{sums.min():.3g}", f"{sums.max():.3g}"
    return least if least == most else f"between {least} and {most}"
