"""A learner's run, trial by trial."""

from dataclasses import replace
from functools import partial

import numpy as np

from permlearn_core import permutations
from permlearn_core.permutations import Losses, Run, Trial, read_move
from permlearn_core.permutations.birkhoff.prediction import MOST_ITEMS_DECOMPOSED
from permlearn_core.permutations.losses.motifs import Motif
from permlearn_core.progress import Report
from permlearn_core.pulse import Meter
from permlearn_plots.drawing.grid import Grid
from permlearn_plots.drawing.matrices import MOST_DRAWN, MOST_ROW_NAMES
from permlearn_plots.drawing.style import colour_of
from permlearn_plots.glossary import explain
from permlearn_plots.inputs import games
from permlearn_plots.inputs.learners import OFFERED, name_of
from permlearn_plots.pages.trials.board import TrialBoard
from permlearn_plots.pages.trials.components import LEADING
from permlearn_plots.pages.trials.movies import run_movie, slow_motion
from permlearn_plots.text import for_markdown, short_names
from permlearn_plots.views import Derived, Figures, Page, Part, Player, Settings, Shown, View, Words, derive

_OPENING_TRIAL = 10
_NAMES = "ABCDEFGH"
_TRIAL_CODE = """
trial = run.trial(frame)  # trial.before, trial.loss and trial.after are the three matrices
print(f"Expected loss {trial.expected_loss:,.3f}, drawn {trial.sampled_loss:,.3f}")
print(f"Regret {run.regret[frame]:z,.2f}")
"""
_SLOW_CODE = """
trial = run.trial({t})  # trial.before, trial.loss and trial.after are the three matrices
print(f"The first component has {{trial.draw().weights[0]:.1%}} of the weight")
"""


def whole_run(settings: Settings) -> Shown:
    stream, learner = games.choose_source(settings), games.choose_learner(settings)
    game = games.played(stream, learner, settings.seed())
    run = game.value
    if not run.shape.is_square:
        task = f"gives {run.n:,} {stream.noun} their places"
    else:
        task = f"predicts an order of {run.n:,} {stream.noun}"
    sees = "sees only what its own choices cost" if run.feedback == "chosen" else "sees the result"
    caption = (
        f"In each trial {for_markdown(OFFERED[learner.name].label)} {task}, {sees}, and updates W, its "
        "chance of putting each one in each position."
    )
    return replace(show_run(game), caption=caption)


def show_run(game: Derived[Run]) -> Shown:
    run, terms = game.value, None
    if run.comparator == "permutation" and len(run) > 1 and max(run.shape.size) <= MOST_ITEMS_DECOMPOSED:
        terms = derive(permutations.leading_terms, game, label="Following the components").value
    movie = run_movie(game.key, TrialBoard(run, _colour(run), terms=terms), _OPENING_TRIAL - 1)
    return _shown(game, Player(movie, "trial", _TRIAL_CODE), "run")


def one_trial(settings: Settings) -> Shown:
    stream, learner = games.choose_source(settings), games.choose_learner(settings)
    run = games.played(stream, learner, settings.seed())
    count = len(run.value)
    t = settings.integer("trial", "Trial to slow down", _OPENING_TRIAL, 1, count, help=explain("Trial")) - 1
    return show_trial(run, t)


def show_trial(run: Derived[Run], t: int) -> Shown:
    trial = derive(_replay, run, t, label="Replaying the trial").value
    movie = slow_motion(run.key, TrialBoard(run.value, _colour(run.value), close_up=True), trial)
    readouts = {
        "Expected loss": f"{trial.expected_loss:,.3f}",
        "Loss of the draw": f"{trial.sampled_loss:,.3f}",
    }
    shown = _shown(run, Player(movie, "stage"), f"run, 'slow', trial={t}", _SLOW_CODE.format(t=t))
    return replace(shown, readouts=readouts)


def _replay(run: Run, t: int, progress: Report | None) -> Trial:
    with Meter(progress):
        trial = run.trial(t)
        trial.draw(LEADING)  # It can take long, and the trial keeps it.
    return trial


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
        [],
        resets=["move"],
        placeholder=f"A ranking, best first, such as {' '.join(reversed(items))}, "
        f"or {n} lines of {n} losses from 0 to 1.",
    )
    if not moves:
        return _before_any_move(items)
    code = (
        f"moves = {moves!r}\n"
        f"matrices = [permutations.read_move(move, {items!r}, {motif!r}) for move in moves]\n"
        f"losses = permutations.Losses.from_array(matrices, {items!r})\n"
        f"{learner.code(f'permutations.Spoiler({n}, {horizon})')}\n"
        f"run = permutations.play(learner, losses, seed={seed})"
    )
    run = derive(_play_moves, moves, items, motif, horizon, learner, seed, code=code)
    briefly = short_names(("; ".join(move.splitlines()) for move in moves), 40)
    listed = (f"**{number}.**\u00a0{for_markdown(move)}" for number, move in enumerate(briefly, start=1))
    return replace(show_close_up(run), caption="Your moves: " + "\u2003".join(listed))


def show_close_up(game: Derived[Run]) -> Shown:
    run = game.value
    movie = run_movie(game.key, TrialBoard(run, _colour(run), close_up=True), len(run) - 1)
    return _shown(game, Player(movie, "move", _TRIAL_CODE), "run, 'close'")


def _colour(run: Run) -> str:
    return colour_of(name_of(run.learner))


def _before_any_move(items: list[str]) -> Shown:
    n = len(items)
    hover = [[f"{item} at position {position}: 1/{n}" for position in range(1, n + 1)] for item in items]
    level = Grid(n, 700, 300, items=items).still("before", "Chances W", np.full((n, n), 1 / n), hover)
    invitation = (
        f"Make the first move: type the real ranking of {', '.join(items)}. The learner has seen nothing, so "
        "it gives each item the same chance of each position. You score by pushing its regret up."
    )
    return Shown([Words(invitation, "info"), Figures("start", [[level]])])


def _play_moves(
    moves: list[str], items: list[str], motif: Motif, horizon: int, learner: games.LearnerChoice, seed: int
) -> Run:
    losses = Losses.from_array(np.array([read_move(move, items, motif) for move in moves]), items)
    # Tuning to these very losses would be cheating, so the learner is tuned as against any adversary.
    tuned = OFFERED[learner.name].make(permutations.Spoiler(len(items), horizon), **learner.settings)
    return permutations.play(tuned, losses, seed)


def _shown(game: Derived[Run], player: Player, plot: str, code: str = "") -> Shown:
    run, notes = game.value, []
    if run.n > MOST_DRAWN:
        notes = [f"Of {run.n:,} items, the pictures show the {MOST_DRAWN} that the best order puts first."]
    elif run.n > MOST_ROW_NAMES:
        notes = ["The rows are in the best order in hindsight, so learning shows as a diagonal."]
    rankings = run.source.rankings
    if rankings is not None and rankings.field_sizes.min() < run.n:
        notes.append(
            "A grey row of the loss took no part in that trial. It costs nothing, wherever it is put."
        )
    if run.shape.forbidden is not None:
        notes.append("A forbidden pair is grey in the loss, and always has the chance 0.")
    parts: list[Part] = [player, *(Words(note, "caption") for note in notes), *games.unconverged(run)]
    return Shown(parts, game.code + code, games.tables(run), plot=plot)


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
    opening={"data": "airlines"},
)
