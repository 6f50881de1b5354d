from permlearn_ui.shell import page
from permlearn_ui.views import birkhoff as views

LABELS = {
    "peel": "Peeling",
    "rules": "Which matching?",
    "draws": "Drawing",
    "polytope": "Inside the polytope",
}
VIEWS = {"peel": views.peeling, "rules": views.rules, "draws": views.drawing, "polytope": views.polytope}
SUGGESTIONS = {
    "peel": "step forward, and watch a matrix come apart into a few permutations.",
    "rules": "choose a random matrix with 30 rows, and see how far the rules part.",
    "draws": "drag from 1 draw to 10,000, and watch the mean become W.",
    "polytope": "press play, then change the learner to fixed share, which can leave a corner.",
}

with page("birkhoff", "Birkhoff", SUGGESTIONS) as controls:
    VIEWS[controls.choice("view", "View", LABELS, tabs=True)](controls)
