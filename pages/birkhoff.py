from permlearn_ui import birkhoff_views as views
from permlearn_ui.shell import page

LABELS = {
    "peel": "Peeling",
    "rules": "Which matching?",
    "draws": "Drawing",
    "polytope": "Inside the polytope",
}
VIEWS = {"peel": views.peeling, "rules": views.rules, "draws": views.drawing, "polytope": views.polytope}
SUGGESTION = "step forward, and watch a matrix come apart into a few permutations."

with page("birkhoff", "Birkhoff", SUGGESTION) as controls:
    VIEWS[controls.choice("view", "View", LABELS, tabs=True)](controls)
