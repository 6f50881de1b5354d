from permlearn_ui import regret_views as views
from permlearn_ui.shell import page

LABELS = {"race": "A race", "eta": "The learning rate", "proof": "The proof", "hedge": "Not Hedge"}
VIEWS = {"race": views.race, "eta": views.rates, "proof": views.proof, "hedge": views.hedge}
SUGGESTION = "change the data to the trap for the leader, and see who still keeps up."

with page("regret", "Regret", SUGGESTION) as controls:
    VIEWS[controls.choice("view", "View", LABELS, tabs=True)](controls)
