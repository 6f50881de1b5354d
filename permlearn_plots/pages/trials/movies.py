"""A run as a movie: a frame for each trial, or one trial in captioned slow motion."""

from collections.abc import Hashable, Iterator

import numpy as np

from permlearn_core.arrays import Floats
from permlearn_core.permutations import Draw, Run, Trial, Update
from permlearn_plots.pages.trials.board import TrialBoard
from permlearn_plots.pages.trials.components import LEADING, components_changes
from permlearn_plots.player import Frame, Movie
from permlearn_plots.text import shortened


def run_movie(key: Hashable, board: TrialBoard, start: int) -> Movie:
    run = board.run

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for trial in run.trials(first, stop):
            label, number = run.labels[trial.t], trial.t + 1
            named = "" if label == str(number) else f" · {shortened(label, 24)}"
            yield Frame(
                f"Trial {number:,} of {len(run):,}{named}", board.changes(trial), "", _readouts(run, trial)
            )

    return Movie(key, board.panels(), len(run), frames, "Trial", start)


def _readouts(run: Run, trial: Trial) -> dict[str, str]:
    readouts = {
        "Expected loss, W·L" + " (estimate)" * run.estimated: f"{trial.expected_loss:,.3f}",
        "Loss of the draw": f"{trial.sampled_loss:,.3f}",
        "Regret so far": f"{run.regret[trial.t]:,.2f}",
        "Bound on regret": "none" if run.bound is None else f"{run.bound[trial.t]:,.2f}",
    }
    if trial.eta is not None:
        readouts["Eta"] = f"{trial.eta:.4g}".replace("inf", "∞")
    return readouts


def slow_motion(key: Hashable, board: TrialBoard, t: int) -> Movie:
    """Each frame uncovers one more part of the trial's picture."""
    run, trial = board.run, board.run.trial(t)
    draw, whole = trial.draw(LEADING), board.changes(trial)
    blank = {"data[0].z": np.full((len(board.rows),) * 2, np.nan), "title": "Still to come"}
    unmarked: dict[str, list[float]] = {"data[1].x": [], "data[1].y": []}

    paid = whole | {"after": whole["after"] | blank}
    drawn = paid | {"loss": whole["loss"] | blank | unmarked}
    decomposed = drawn | {
        "before": whole["before"] | unmarked,
        "components": components_changes(draw, board.rows, reveal=False),
    }
    stages = [
        ("Decompose", decomposed, _decompose_caption(run, draw)),
        ("Draw", drawn, _draw_caption(draw)),
        (
            "Pay",
            paid,
            f"Only now is the loss shown. The draw pays for its {run.n} cells: {trial.sampled_loss:.3f}. "
            f"Averaged over all draws it pays W·L = {trial.expected_loss:.3f}, which is what regret counts.",
        ),
    ]
    if trial.update:
        multiplied = {"data[0].z": board.multiplied(trial.update), "title": "W multiplied, not yet balanced"}
        stages += [
            ("Multiply", whole | {"after": whole["after"] | multiplied}, _multiply_caption(trial.update)),
            ("Balance", whole, _balance_caption(run, trial.update, trial.after)),
        ]
    else:
        moved = np.abs(trial.after - trial.before).max()
        caption = f"This learner does not multiply W. By its own rule, entries move by up to {moved:.3g}."
        stages.append(("Update", whole, caption))
    frames = [
        Frame(f"{number}. {name} (trial {t + 1:,})", changes, caption)
        for number, (name, changes, caption) in enumerate(stages, start=1)
    ]
    return Movie((key, t), board.panels(), len(frames), lambda a, b: frames[a:b], "Stage", speed=0.25)


def _decompose_caption(run: Run, draw: Draw) -> str:
    sums = "rows and columns" if run.comparator == "permutation" else "rows"
    return (
        f"W[i, j] is the chance that item i gets position j. Its {sums} sum to 1, so it is a mixture of "
        f"{run.comparator}s. The first one peeled off has {draw.weights[0]:.1%} of the weight."
    )


def _draw_caption(draw: Draw) -> str:
    if draw.index is None:
        return "The prediction, in green, is drawn here without the decomposition. Its average is still W."
    return (
        f"One component is drawn, each with its weight as its chance. This time it is no. {draw.index + 1}, "
        f"with weight {draw.weight:.1%}. That permutation, in green, is the prediction."
    )


def _multiply_caption(update: Update) -> str:
    if not update.eta:
        return "At eta = 0 each weight is multiplied by 1, so nothing is learned."
    sums = np.exp(update.log_multiplied).sum(axis=1)
    retuned = (
        f"The rate has just changed, so each weight is first raised to the power {update.exponent:.3g}. "
    )
    return (
        f"{retuned * (update.exponent != 1)}Each weight is multiplied by exp(−{update.eta:.3g} × its loss), "
        f"so costly cells shrink most. The rows now sum to {_span(sums)}."
    )


def _balance_caption(run: Run, update: Update, after: Floats) -> str:
    if run.comparator == "mapping":
        return f"Only the rows are scaled to sum to 1. The columns sum to {_span(after.sum(axis=0))}."
    shared = f" Then a share of {update.share:.3g} of the uniform matrix is mixed in." if update.share else ""
    return (
        f"Rows and columns are scaled until all sum to 1 again.{shared} This is the W of the next trial. "
        "Point at a cell to see its arithmetic."
    )


def _span(sums: Floats) -> str:
    least, most = f"{sums.min():.3g}", f"{sums.max():.3g}"
    return least if least == most else f"between {least} and {most}"
