"""A learner's run, trial by trial."""

from dataclasses import replace
from functools import partial

import numpy as np

from permlearn_core import permutations
from permlearn_core.permutations import Losses, Run, read_move
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_plots.drawing.matrices import MOST_DRAWN, MOST_ROW_NAMES
from permlearn_plots.drawing.style import colour_of
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.learners import OFFERED
from permlearn_plots.pages.trials.board import TrialBoard
from permlearn_plots.pages.trials.movies import run_movie, slow_motion
from permlearn_plots.views import Derived, Page, Part, Player, Settings, Shown, View, Words, derive

_OPENING_TRIAL = 10
_NAMES = "ABCDEFGH"
_TRIAL_CODE = """
trial = run.trial(frame)  # trial.before, trial.loss and trial.after are the three matrices
print(f"Expected loss {trial.expected_loss:,.3f}, drawn {trial.sampled_loss:,.3f}")
print(f"Regret {run.regret[frame]:,.2f}")
"""
_SLOW_CODE = """
trial = run.trial({t})  # trial.before, trial.loss and trial.after are the three matrices
print(f"The first component has {{trial.draw().weights[0]:.1%}} of the weight")
"""


def whole_run(settings: Settings) -> Shown:
    stream, learner = games.choose_source(settings), games.choose_learner(settings)
    run = games.played(stream, learner, settings.seed())
    movie = run_movie(run.key, TrialBoard(run.value, colour_of(learner.name)), _OPENING_TRIAL - 1)
    return _shown(run, Player(movie, "trial", _TRIAL_CODE))


def one_trial(settings: Settings) -> Shown:
    stream, learner = games.choose_source(settings), games.choose_learner(settings)
    run = games.played(stream, learner, settings.seed())
    t = (
        settings.integer(
            "trial", "Trial to slow down", _OPENING_TRIAL, 1, len(run.value), help=explain("Trial")
        )
        - 1
    )
    movie = slow_motion(run.key, TrialBoard(run.value, colour_of(learner.name), numbered=True), t)
    trial = run.value.trial(t)
    readouts = {
        "Expected loss": f"{trial.expected_loss:,.3f}",
        "Loss of the draw": f"{trial.sampled_loss:,.3f}",
    }
    return replace(_shown(run, Player(movie, "stage"), _SLOW_CODE.format(t=t)), readouts=readouts)


def adversary(settings: Settings) -> Shown:
    n = settings.integer("size", "Items, n", 3, 2, len(_NAMES), help=explain("Item"), place="half")
    meaning = "The learner cannot see your losses ahead, so it is tuned to the worst case for this many."
    horizon = settings.integer(
        "horizon", "Trials", 20, 1, 10_000, help=explain("Trial", meaning), place="half"
    )
    items, motif = list(_NAMES[:n]), games.choose_motif(settings, n)
    learner, seed = games.choose_learner(settings), settings.seed()
    moves = settings.moves(
        f"moves{n}",
        "Your move",
        partial(read_move, items=items, motif=motif),
        [" ".join(items), " ".join([items[1], items[0], *items[2:]])],
        resets=["move"],
        placeholder=f"A ranking, best first, such as {' '.join(reversed(items))}, "
        f"or {n} lines of {n} losses from 0 to 1.",
    )
    if not moves:
        return Shown([Words("The learner has seen nothing yet. Make the first move.", "info")])
    code = (
        f"moves = {moves!r}\n"
        f"losses = [permutations.read_move(move, {items!r}, {motif!r}) for move in moves]\n"
        f"{learner.code(f'permutations.Spoiler({n}, {horizon})')}\n"
        f"run = permutations.play(learner, losses, seed={seed})"
    )
    run = derive(_play_moves, moves, items, motif, horizon, learner, seed, code=code)
    movie = run_movie(run.key, TrialBoard(run.value, colour_of(learner.name), numbered=True), len(moves) - 1)
    return _shown(run, Player(movie, "move", _TRIAL_CODE))


def _play_moves(
    moves: list[str], items: list[str], motif: Motif, horizon: int, learner: games.LearnerChoice, seed: int
) -> Run:
    losses = Losses.from_array(np.array([read_move(move, items, motif) for move in moves]), items)
    # Tuning to these very losses would be cheating, so the learner is tuned as against any adversary.
    tuned = OFFERED[learner.name].make(permutations.Spoiler(len(items), horizon), **learner.settings)
    return permutations.play(tuned, losses, seed)


def _shown(game: Derived[Run], player: Player, code: str = "") -> Shown:
    run, notes = game.value, []
    if run.n > MOST_DRAWN:
        notes = [f"Of {run.n:,} items, the pictures show the {MOST_DRAWN} that the best order puts first."]
    elif run.n > MOST_ROW_NAMES:
        notes = ["The rows are in the best order in hindsight, so learning shows as a diagonal."]
    parts: list[Part] = [player, *(Words(note, "caption") for note in notes), *games.unconverged(run)]
    return Shown(parts, game.code + code, games.tables(run))


PAGE = Page(
    "Trials",
    {
        "run": View(
            "The whole run",
            whole_run,
            "press space to play, then point at a cell of W to see its arithmetic.",
        ),
        "slow": View(
            "One trial, slowly",
            one_trial,
            "step forward through one trial: decompose, draw, pay, multiply, balance.",
        ),
        "adversary": View(
            "You are the adversary",
            adversary,
            "repeat one ranking, then try switching at every move. Which gets nearer the bound?",
        ),
    },
)
