from permlearn_ui.inputs.model_choice import choose_model
from permlearn_ui.shell import page
from permlearn_ui.views import hankel as views

LABELS = {
    "product": "The model",
    "block": "The Hankel block",
    "rank": "Choose the rank",
    "basis": "Is the basis complete?",
    "cuts": "Random cuts",
    "tradeoff": "How large a basis?",
}
VIEWS = {
    "product": views.product,
    "block": views.block,
    "rank": views.rank,
    "basis": views.basis,
    "cuts": views.cuts,
    "tradeoff": views.tradeoff,
}
SUGGESTIONS = {
    "product": "step through the string, and point at the result to see its arithmetic.",
    "block": "drag the sample size from end to end, and watch the gap in the singular values open.",
    "rank": "drag the rank past the target's, and watch the red crosses: they are negative probabilities.",
    "basis": "drag to the right, and watch the points fall on the line once the basis is complete.",
    "cuts": "change the model to “Counting to four”, whose states are harder to reach.",
    "tradeoff": "change the statistic to Substring, and see whether a larger basis still pays.",
}

with page("hankel", "Hankel", SUGGESTIONS) as controls:
    view = controls.choice("view", "View", LABELS, tabs=True)
    VIEWS[view](controls, choose_model(controls))
