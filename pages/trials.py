import streamlit as st

from permlearn_ui import player
from permlearn_ui.figures.matrices import MOST_DRAWN, MOST_ROW_NAMES
from permlearn_ui.figures.style import colour_of
from permlearn_ui.figures.trial_board import TrialBoard
from permlearn_ui.figures.trials import run_movie, slow_motion
from permlearn_ui.glossary import explain
from permlearn_ui.inputs import adversary, games
from permlearn_ui.shell import page
from permlearn_ui.takeaway import take_away

VIEWS = {"run": "The whole run", "slow": "One trial, slowly", "adversary": "You are the adversary"}
OPENING_TRIAL = 10
SUGGESTIONS = {
    "run": "press space to play, then point at a cell of W to see its arithmetic.",
    "slow": "step forward through one trial: decompose, draw, pay, multiply, balance.",
    "adversary": "repeat one ranking, then try switching at every move. Which gets nearer the bound?",
}
REPORT = """
last = run.trial(len(run) - 1)  # last.before, last.loss and last.after are the three matrices
print(f"Expected loss {last.expected_loss:,.3f}, drawn {last.sampled_loss:,.3f}")
print(f"Regret {run.regret[-1]:,.2f}")
"""


def show(game: games.Game, movie: player.Movie, setting: str) -> None:
    player.play(controls, movie, setting)
    if game.run.n > MOST_DRAWN:
        st.caption(
            f"Of {game.run.n:,} items, the pictures show the {MOST_DRAWN} that the best order puts first."
        )
    elif game.run.n > MOST_ROW_NAMES:
        st.caption("The rows are in the best order in hindsight, so learning shows as a diagonal.")
    if not game.run.convergence.converged:
        st.warning(f"In at least one trial, balancing {game.run.convergence}.")
    take_away(game.code + REPORT, games.tables(game.run), movie)


with page("trials", "Trials", SUGGESTIONS) as controls:
    view = controls.choice("view", "View", VIEWS, tabs=True)
    with st.sidebar:
        if view == "adversary":
            items, motif, horizon = adversary.choose_game(controls)
        else:
            source = games.choose_source(controls)
        learner = games.choose_learner(controls)
        seed = controls.seed()
    colour = colour_of(learner.name)

    if view == "run":
        game = games.played(source, learner, seed)
        show(game, run_movie(game.key, TrialBoard(game.run, colour), OPENING_TRIAL - 1), "trial")
    elif view == "slow":
        game = games.played(source, learner, seed)
        with st.sidebar:
            trial = controls.integer(
                "trial", "Trial to slow down", OPENING_TRIAL, 1, len(game.run), help=explain("Trial")
            )
        show(game, slow_motion(game.key, TrialBoard(game.run, colour, numbered=True), trial - 1), "stage")
    elif moves := adversary.moves_so_far(controls, items, motif):
        game = adversary.played(moves, items, motif, horizon, learner, seed)
        show(game, run_movie(game.key, TrialBoard(game.run, colour, numbered=True), len(moves) - 1), "move")
    else:
        st.info("The learner has seen nothing yet. Make the first move.")
