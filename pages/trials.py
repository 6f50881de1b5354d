import streamlit as st

from permlearn_ui import games, player
from permlearn_ui.figures.matrices import MOST_DRAWN
from permlearn_ui.figures.style import colour_of
from permlearn_ui.figures.trial_board import TrialBoard
from permlearn_ui.figures.trials import run_movie, slow_motion
from permlearn_ui.shell import page
from permlearn_ui.takeaway import take_away

VIEWS = {"run": "The whole run", "slow": "One trial, slowly"}
OPENING_TRIAL = 10
SUGGESTION = "press space to play, then point at a cell of W to see its arithmetic."
REPORT = """
print("Final regret:", run.regret[-1])
print("W after the last trial:", run.weights(len(run)))
"""

with page("trials", "Trials", SUGGESTION) as controls:
    view = controls.choice("view", "View", VIEWS, tabs=True)
    with st.sidebar:
        source = games.choose_source(controls)
        learner = games.choose_learner(controls)
        seed = controls.seed()
    game = games.played(source, learner, seed)
    run = game.run
    board = TrialBoard(run, colour_of(learner.name), numbered=view != "run")
    if view == "slow":
        t = player.current_frame(controls.settings, "trial", len(run), OPENING_TRIAL - 1)
        player.play(controls, slow_motion(game.key, board, t), "stage")
    else:
        player.play(controls, run_movie(game.key, board, OPENING_TRIAL - 1), "trial")

    if run.n > MOST_DRAWN:
        st.caption(f"Of {run.n:,} items, the pictures show the {MOST_DRAWN} that the best order puts first.")
    if not run.convergence.converged:
        st.warning(f"In at least one trial, balancing {run.convergence}.")
    take_away(game.code + REPORT, games.tables(run))
