from permlearn_ui.shell import page
from permlearn_ui.views import svd_vs_convex as views

LABELS = {
    "tau": "Drag tau",
    "targets": "Many targets",
    "sizes": "Sample size",
    "loss": "Local loss",
    "baselines": "EM and n-grams",
}
VIEWS = {
    "tau": views.tau_path,
    "targets": views.targets,
    "sizes": views.sizes,
    "loss": views.local_loss,
    "baselines": views.baselines,
}
SUGGESTIONS = {
    "tau": "drag Tau to the right, and watch the singular values of B drop out one by one.",
    "targets": "click a point to open that target.",
    "sizes": "change the basis to single symbols, and compare the errors at the largest sample.",
    "loss": "compare the two charts: a lower local loss need not mean a lower error.",
    "baselines": "change the target to English phonemes, where simple baselines are strong.",
}

with page("svd_vs_convex", "SVD or convex?", SUGGESTIONS) as controls:
    VIEWS[controls.choice("view", "View", LABELS, tabs=True)](controls)
