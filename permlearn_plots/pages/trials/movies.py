"""A run as a movie: a frame for each trial, or one trial in captioned slow motion."""

from collections.abc import Hashable, Iterator

import numpy as np

from permlearn_core.permutations import Run, Trial
from permlearn_plots.pages.trials import captions
from permlearn_plots.pages.trials.board import TrialBoard
from permlearn_plots.pages.trials.components import LEADING, components_changes
from permlearn_plots.player import Frame, Movie, stoppable
from permlearn_plots.text import shortened


def run_movie(key: Hashable, board: TrialBoard, start: int) -> Movie:
    run = board.run

    def frames(first: int, stop: int) -> Iterator[Frame]:
        for trial in run.trials(first, stop):
            label, number = run.labels[trial.t], trial.t + 1
            named = "" if label == str(number) else f" · {shortened(label, 24)}"
            changes, caption = board.changes(trial), captions.of_trial(run, trial, board.showdown(trial))
            position = f"Trial {number:,} of {len(run):,}{named}"
            yield Frame(position, changes, caption, _readouts(run, trial))

    return Movie(key, board.panels(), len(run), stoppable(frames), "Trial", start)


def _readouts(run: Run, trial: Trial) -> dict[str, str]:
    expected = "Expected loss, W·L (estimate)" if run.estimated else "Expected loss, W·L"
    bound = "Bound on mean regret" if run.feedback == "chosen" else "Bound on regret"
    readouts = {
        expected: f"{trial.expected_loss:,.3f}",
        "Loss of the draw": f"{trial.sampled_loss:,.3f}",
        "Regret so far": f"{run.regret[trial.t]:z,.2f}",
        bound: "none" if run.bound is None else f"{run.bound[trial.t]:,.2f}",
    }
    if trial.eta is not None:
        readouts["Learning rate, η"] = f"{trial.eta:.4g}".replace("inf", "∞")
    return readouts


def slow_motion(key: Hashable, board: TrialBoard, trial: Trial) -> Movie:
    """Each frame uncovers one more part of the trial's picture, and its hover tells of nothing later."""
    run, draw, whole = board.run, trial.draw(LEADING), board.changes(trial)
    blank = {"data[0].z": np.full((len(board.rows), board.columns), np.nan), "title": "Still to come"}
    unmarked: dict[str, list[float]] = {"data[1].x": [], "data[1].y": []}

    later = {name: whole[name] | blank for name in ("estimates", "after") if name in whole}
    paid = whole | later | {"before": whole["before"] | board.plain_hover(trial.before, "weight")}
    drawn = paid | {"loss": whole["loss"] | blank | unmarked}
    decomposed = drawn | {
        "before": paid["before"] | unmarked,
        "components": components_changes(draw, board.rows, board.columns, reveal=False),
    }
    stages = [
        ("Decompose", decomposed, captions.of_decomposing(run, draw)),
        ("Draw", drawn, captions.of_drawing(draw)),
        ("Pay", paid, captions.of_paying(run, trial)),
    ]
    if update := trial.update:
        multiplied = whole | {"before": paid["before"], "after": board.multiplied(update)}
        stages += [
            ("Multiply", multiplied, captions.of_multiplying(run, update)),
            ("Balance", whole, captions.of_balancing(run, update, trial.after)),
        ]
    else:
        moved = np.abs(trial.after - trial.before).max()
        caption = f"This learner does not multiply W. By its own rule, entries move by up to {moved:.3g}."
        stages.append(("Update", whole, caption))
    frames = [
        Frame(f"{number}. {name} (trial {trial.t + 1:,})", changes, caption)
        for number, (name, changes, caption) in enumerate(stages, start=1)
    ]
    return Movie((key, trial.t), board.panels(), len(frames), lambda a, b: frames[a:b], "Stage", speed=0.25)
