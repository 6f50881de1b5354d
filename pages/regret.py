from permlearn_ui.shell import page
from permlearn_ui.views import regret as views

LABELS = {"race": "A race", "eta": "The learning rate", "proof": "The proof", "hedge": "Not Hedge"}
VIEWS = {"race": views.race, "eta": views.rates, "proof": views.proof, "hedge": views.hedge}
SUGGESTIONS = {
    "race": "change the data to the trap for the leader, and see who still keeps up.",
    "eta": "change the data to the trap for the leader, where a large rate is punished.",
    "proof": "step through the trials: the progress made never falls short of the promise.",
    "hedge": "point at a cell of each matrix, to see how the same weights give two answers.",
}

with page("regret", "Regret", SUGGESTIONS) as controls:
    VIEWS[controls.choice("view", "View", LABELS, tabs=True)](controls)
